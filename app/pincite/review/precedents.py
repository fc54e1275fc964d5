"""What a person has decided in a column guides a second reading of the column's other cells."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pincite.domain.reviews import ReviewCell
from pincite.retrieval.terms import terms

_NEGATION = re.compile(r"(?i)\b(?:not|no|neither|never|nothing|without|except|unless)\b")
_SAME_CLAUSE, _SAME_SUBJECT = 0.6, 0.3


class Precedent(NamedTuple):
    clause: str
    present: bool

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.present} {self.clause}".encode()).hexdigest()[:16]

    def likeness(self, text: str) -> float:
        ours, theirs = set(terms(self.clause)), set(terms(text))
        return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)

    def governs(self, text: str) -> bool:
        """One "not" reverses a clause and hardly changes its words."""
        negations = (sorted(_NEGATION.findall(side.lower())) for side in (self.clause, text))
        return self.likeness(text) >= _SAME_CLAUSE and next(negations) == next(negations)


def precedents_in(cells: Iterable[ReviewCell]) -> list[Precedent]:
    return [
        Precedent(cell.citations[0].quote, bool(cell.present))
        for cell in cells
        if cell.decision and cell.decision.action != "flagged" and cell.citations and cell.citations[0].quote
    ]


def guiding(cell: ReviewCell, paragraphs: Sequence[str], precedents: Sequence[Precedent]) -> Precedent | None:
    """The precedent that gives reason to read a cell again, if any does."""
    cited = cell.citations[0].quote or "" if cell.citations else ""
    if ruling := [precedent for precedent in precedents if cited and precedent.governs(cited)]:
        is_agreed = len({precedent.present for precedent in ruling}) == 1
        return ruling[0] if is_agreed and ruling[0].present != cell.present else None
    scored = [(max(map(p.likeness, paragraphs), default=0), p) for p in precedents if p.present and not cell.present]
    likeness, nearest = max(scored, default=(0, None))
    return nearest if likeness >= _SAME_SUBJECT else None
