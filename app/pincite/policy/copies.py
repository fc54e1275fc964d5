"""Rules as they bear on content, which they follow to other names and pages until an administrator releases it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.rights import ACTIONS, WHOLE_DOCUMENT_ACTIONS
from pincite.policy.rules import Rule, Statement
from pincite.policy.targets import LAST_PAGE, GlobSet, containers_of, fold

# The others concern a place, and an administrator must stay able to remove or release a copy.
_FOLLOWING_ACTIONS = sorted(ACTIONS - WHOLE_DOCUMENT_ACTIONS)

Ranges = tuple[tuple[int, int], ...]


class Deny(NamedTuple):
    """What a rule keeps back of one document. An allow on some pages keeps back the others."""

    rule: Rule
    pages: Ranges
    """None stands for all."""
    source: str
    """The name that the rule matches."""
    after: str = ""
    """The id of the document's former edition, if the pages have moved since."""

    @property
    def line(self) -> str:
        """It outlives a change of line number."""
        return fold(str(self.rule))

    @property
    def key(self) -> str:
        """What a release is filed under."""
        return f"{self.line} after {self.after}" if self.after else self.line

    def implies(self, other: "Deny") -> bool:
        mine, theirs = self.rule, other.rule
        is_wider = mine.subject == theirs.subject and mine.action in ("*", theirs.action)
        return is_wider and mine.effect == "deny" and self.pages in ((), other.pages)

    def anywhere(self) -> list[Rule]:
        """The same deny for a document of any name."""
        actions = _FOLLOWING_ACTIONS if self.rule.action == "*" else [self.rule.action]
        return [on_any_name(Rule(self.rule.subject, "**", action, "deny"), self.pages) for action in actions]


Followed = Mapping[str, tuple[Deny, ...]]
"""For each document, what is kept back only because of its content."""


def on_any_name(rule: Rule, pages: Ranges) -> Rule:
    ranges = ",".join(f"{first}-{'' if last == LAST_PAGE else last}" for first, last in pages)
    return replace(rule, resource=f"**#{ranges}".rstrip("#"))


def numbers_in(pages: Ranges, count: int) -> frozenset[int]:
    return frozenset(n for first, last in pages or [(1, count)] for n in range(first, min(last, count) + 1))


def ranges_of(numbers: Iterable[int]) -> Ranges:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(sorted(numbers)), lambda at: at[1] - at[0]))
    return tuple((run[0], run[-1]) for run in runs)


def outside(pages: Ranges) -> Ranges:
    gaps, start = [], 1
    for first, last in sorted(pages):
        if start < first:
            gaps.append((start, first - 1))
        start = max(start, last + 1)
    return (*gaps, (start, LAST_PAGE)) if start <= LAST_PAGE else tuple(gaps)


class Denies:
    def __init__(self, statements: Sequence[Statement]) -> None:
        rules = [each for each in statements if isinstance(each, Rule) and each.action not in WHOLE_DOCUMENT_ACTIONS]
        self._readings = [(r, read.target) for r in rules if r.effect == "deny" for read in r.readings]
        self._globs = GlobSet((target.glob, "deny") for _, target in self._readings)
        self._page_allows = [r for r in rules if r.effect == "allow" and r.target.pages and outside(r.target.pages)]
        self._allow_globs = GlobSet((rule.target.glob, "allow") for rule in self._page_allows)
        self._by_name: dict[str, list[Deny]] = {}
        self.are_specific = any(not target.is_whole_home for _, target in self._readings)
        """Whether any binds some documents and not others. Only such a deny has anywhere to follow."""

    def on(self, name: str, alias: str | None = None) -> list[Deny]:
        if name not in self._by_name:
            own = (self._readings[place] for place in self._globs.matching(name))
            outer = (self._readings[place] for each in containers_of(name) for place in self._globs.matching(each))
            self._by_name[name] = [
                *(Deny(rule, target.pages, name) for rule, target in own),
                *(Deny(rule, (), name) for rule, _ in outer),
            ]
        return self._by_name[name] + [deny._replace(source=name) for deny in (self.on(alias) if alias else ())]

    def singles_out(self, name: str, alias: str | None = None) -> bool:
        return self.are_specific and any(not deny.rule.target.is_whole_home for deny in self.on(name, alias))

    def page_rules(self, name: str) -> list[Deny]:
        allows = (self._page_allows[place] for place in self._allow_globs.matching(name))
        return [
            *(deny for deny in self.on(name) if deny.pages),
            *(Deny(r, outside(r.target.pages), name) for r in allows),
        ]
