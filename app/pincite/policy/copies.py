"""A deny follows content: it also closes the same bytes under another name, until an administrator releases them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from pincite.domain.rights import ACTIONS, WHOLE_DOCUMENT_ACTIONS
from pincite.policy.rules import Rule, Statement
from pincite.policy.targets import LAST_PAGE, GlobSet, containers_of, fold

# The others concern a place, and an administrator must stay able to remove or release a copy.
_FOLLOWING_ACTIONS = sorted(ACTIONS - WHOLE_DOCUMENT_ACTIONS)
_Named = tuple[str, str]


class Deny(NamedTuple):
    """A rule as it bears on one document."""

    rule: Rule
    pages: tuple[tuple[int, int], ...]
    source: str
    """The name that the rule matches."""

    @property
    def key(self) -> str:
        """What a release is filed under. It outlives a change of line number."""
        return fold(str(self.rule))

    def implies(self, other: "Deny") -> bool:
        mine, theirs = self.rule, other.rule
        return (
            mine.subject == theirs.subject and mine.action in ("*", theirs.action) and self.pages in ((), other.pages)
        )

    def anywhere(self) -> list[Rule]:
        """The same deny for a document of any name."""
        ranges = ",".join(f"{first}-{'' if last == LAST_PAGE else last}" for first, last in self.pages)
        actions = _FOLLOWING_ACTIONS if self.rule.action == "*" else [self.rule.action]
        return [Rule(self.rule.subject, f"**#{ranges}".rstrip("#"), action, "deny") for action in actions]


Followed = Mapping[str, tuple[Deny, ...]]
"""For each document, the denies that reach it only through its content."""


class Denies:
    def __init__(self, statements: Sequence[Statement]) -> None:
        rules = (each for each in statements if isinstance(each, Rule) and each.effect == "deny")
        self._readings = [
            (r, read.target) for r in rules if r.action not in WHOLE_DOCUMENT_ACTIONS for read in r.readings
        ]
        self._globs = GlobSet((target.glob, "deny") for _, target in self._readings)

    def on(self, name: str) -> list[Deny]:
        own = (self._readings[place] for place in self._globs.matching(name))
        outer = (
            self._readings[place] for container in containers_of(name) for place in self._globs.matching(container)
        )
        return [*(Deny(rule, target.pages, name) for rule, target in own), *(Deny(rule, (), name) for rule, _ in outer)]

    def singles_out(self, name: str) -> bool:
        return any(not deny.rule.target.is_whole_home for deny in self.on(name))

    def followed(
        self, sources: Iterable[_Named], receivers: Iterable[_Named], releases: Collection[tuple[str, str, str]]
    ) -> Followed:
        """Each is a name with the hash of its content."""
        if not self._readings:
            return {}
        names: dict[str, list[str]] = {}
        for name, sha256 in sorted(sources):
            names.setdefault(sha256, []).append(name)
        by_content: dict[str, Collection[Deny]] = {}
        followed: dict[str, tuple[Deny, ...]] = {}
        for name, sha256 in sorted(receivers):
            if names.get(sha256, [name]) == [name]:
                continue
            if sha256 not in by_content:
                denies = (deny for source in reversed(names[sha256]) for deny in self.on(source))
                by_content[sha256] = {(deny.rule, deny.pages, _format(deny.source)): deny for deny in denies}.values()
            own = self.on(name)
            for deny in by_content[sha256]:
                if (name, sha256, deny.key) not in releases and not any(each.implies(deny) for each in own):
                    # Under another ending, the same bytes may be cut into other pages.
                    there = deny if _format(name) == _format(deny.source) else deny._replace(pages=())
                    followed[name] = (*followed.get(name, ()), there)
        return followed


def _format(name: str) -> str:
    return fold(name.rpartition(".")[2])
