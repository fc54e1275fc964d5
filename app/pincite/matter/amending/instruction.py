"""One thing that an amendment tells the reader to do."""

from datetime import date
from typing import Literal, NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.documents import Block
from pincite.matter.structure import Address

Action = Literal[
    "words", "restate", "revise", "append", "prepend", "add", "delete", "value", "qualify", "own term", "unclear"
]
"""`revise` sets out new words and does not say how much they replace. An `own term` names no clause."""


class Part(NamedTuple):
    """Such as the last two sentences."""

    unit: Literal["sentence", "paragraph"]
    first: int
    """Counted from 0, or from the end if it is negative."""
    length: int = 1

    def of(self, total: int) -> range:
        start = self.first + total if self.first < 0 else self.first
        return range(start, start + self.length) if 0 <= start <= total - self.length else range(0)


class Instruction(NamedTuple):
    action: Action
    citations: tuple[Citation, ...]
    text: str
    """As the amendment words it, with any new text."""
    effective: date | None = None
    target: Address = ()
    term: str = ""
    caption: str = ""
    """The heading by which it names a clause."""
    old: str = ""
    new: str = ""
    part: Part | None = None
    everywhere: bool = False
    body: tuple[Block, ...] = ()
    is_new_number: bool = False
    """The target is the number that an added clause is to have, not the clause that it follows."""
    document: str = ""
    """The name that it gives to the document that it changes, such as "Supply Agreement"."""
    doubt: str = ""
    """Why it is not applied unless a person accepts it."""
    place: tuple[int, ...] = ()
    """Its page, its block and its turn in that block, which no redaction changes."""
    id: str = ""
