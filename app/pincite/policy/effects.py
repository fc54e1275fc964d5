"""What a change of policy does to whom."""

from collections.abc import Collection, Iterator, Mapping

from pincite.domain.rights import ACTIONS, SEE, TEXT_CLASSES, DocumentRights, RightsChange
from pincite.policy.policy import Rights, Version
from pincite.policy.review import accounts_in
from pincite.policy.rules import Rule
from pincite.policy.targets import GlobSet, containers_of

_Tally = tuple[tuple[str, ...], int, int]
"""Actions, documents and pages."""


def effects(before: Version, after: Version, page_counts: Mapping[str, int]) -> Iterator[RightsChange]:
    copies = {*before.followed, *after.followed, *after.aliases} & page_counts.keys()
    tallies: dict[object, tuple[_Tally, _Tally]] = {}
    for account, kind in (dict(accounts_in(before)) | dict(accounts_in(after))).items():
        old, new = before.rights(account), after.rights(account)
        # The members of a role are mostly bound by the same rules, so each set is worked out once.
        was, now = ({rule.meaning: rule for rule in rights.rules} for rights in (old, new))
        if (key := (frozenset(was), frozenset(now))) not in tallies:
            changed = [(was | now)[meaning] for meaning in was.keys() ^ now.keys()]
            touched = {name: page_counts[name] for name in copies | _matching(changed, page_counts)}
            tallies[key] = _gained(old, new, touched), _gained(new, old, touched)
        gained, lost = tallies[key]
        if gained[1]:
            yield RightsChange(account.name, kind, "gains", *gained)
        if lost[1]:
            yield RightsChange(account.name, kind, "loses", *lost)


def _matching(rules: list[Rule], documents: Collection[str]) -> set[str]:
    if not rules:
        return set()
    globs = GlobSet((reading.target.glob, rule.effect) for rule in rules for reading in rule.readings)
    return {name for name in documents if any(map(globs.matching, (name, *containers_of(name))))}


def _gained(old: Rights, new: Rights, page_counts: Mapping[str, int]) -> _Tally:
    actions: set[str] = set()
    documents = pages = 0
    for name, count in page_counts.items():
        if (was := old.on(name)) == (now := new.on(name)):
            continue
        starts = sorted({zone.first_page for zone in (*was.zones, *now.zones) if zone.first_page <= count})
        changed = 0
        for start, end in zip(starts, [*starts[1:], count + 1], strict=False):
            if gained := _gained_on(start, was, now):
                actions |= gained
                changed += end - start
        documents += bool(changed)
        pages += changed
    return tuple(sorted(actions)), documents, pages


def _gained_on(page: int, was: DocumentRights, now: DocumentRights) -> set[str]:
    classes = was.hidden_classes(page) if was.allows("read", page) else frozenset()
    candidates = (*ACTIONS, *(f"{SEE}{name}" for name in (classes | TEXT_CLASSES if "*" in classes else classes)))
    return {action for action in candidates if now.allows(action, page) and not was.allows(action, page)}
