"""What a run was given, so that it can be checked against the rights of a later moment."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from pincite.domain.audit import Record
from pincite.domain.rights import DocumentRights
from pincite.gate.release.pages import closed_before
from pincite.policy.policy import Rights

HiddenFact = dict[str, dict[str, list[int]]]
"""For each thing kept back, the released pages that it was kept from, by document."""


def kept_back(allowed: DocumentRights, number: int) -> frozenset[str]:
    """The classes hidden on a page, and the closed earlier pages that its tables may not borrow from. 0 is the card."""
    hidden = allowed.hidden_classes(number or None)
    if len(allowed.zones) == 1:
        return hidden
    closed = set(closed_before(number, allowed))
    ends = ((zone.first_page, after.first_page - 1) for zone, after in pairwise(allowed.zones))
    return hidden | {f"pages {first}-{last}" for first, last in ends if first in closed}


def hidden_fact(pages: Mapping[str, Sequence[int]], rights: Rights) -> HiddenFact:
    fact: HiddenFact = {}
    for name, numbers in pages.items():
        for number in () if rights.on(name).is_unaltered else numbers or [0]:
            for hidden in sorted(kept_back(rights.on(name), number)):
                fact.setdefault(hidden, {}).setdefault(name, []).append(number)
    return fact


class Released:
    def __init__(self) -> None:
        self.documents: set[str] = set()
        self._hidden: dict[tuple[str, int], set[str]] = {}

    @classmethod
    def by(cls, records: Iterable[Record]) -> "Released":
        released = cls()
        for record in records:
            if record.event == "release":
                released.add(record.pages, record.facts.get("hidden", {}))
        return released

    @property
    def pages(self) -> dict[str, list[int]]:
        pages: dict[str, list[int]] = {name: [] for name in sorted(self.documents)}
        for name, number in sorted(self._hidden):
            pages[name] += [number] if number else []
        return pages

    def add(self, pages: Mapping[str, Sequence[int]], fact: HiddenFact) -> None:
        self.documents.update(pages)
        places = {hidden: {(name, n) for name, numbers in on.items() for n in numbers} for hidden, on in fact.items()}
        for place in ((name, number) for name, numbers in pages.items() for number in numbers or [0]):
            classes = {hidden for hidden, on in places.items() if place in on}
            self._hidden[place] = self._hidden.get(place, classes) & classes

    def is_open(self, rights: Rights) -> bool:
        """Whether these rights would release all of it again."""
        for (name, number), hidden in self._hidden.items():
            allowed = rights.on(name)
            if not (allowed.allows("read", number) if number else allowed.visible):
                return False
            if kept_back(allowed, number) - hidden:
                return False
        return True
