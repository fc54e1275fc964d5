"""One thing that an amendment tells the reader to do."""

from datetime import date
from typing import Literal, NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.documents import Block
from pincite.matter.structure import Address

Action = Literal[
    "words", "restate", "revise", "append", "prepend", "add", "delete", "renumber", "value", "qualify", "own term",
    "unclear",
]  # fmt: skip
"""`revise` sets out new words and does not say how much they replace. An `own term` names no clause."""
PartUnit = Literal["sentence", "paragraph", "table", "heading", "introduction", "recital", "rest", "occurrence", "end"]


class Part(NamedTuple):
    """Such as the last two sentences."""

    unit: PartUnit
    first: int = 0
    """Counted from 0, or from the end if it is negative."""
    length: int = 1
    words: str = ""
    """Those by which it is known, if it is not counted."""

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
    may_be_reversed: bool = False
    """Its wording does not say which are the old words, so the agreement must."""
    body: tuple[Block, ...] = ()
    is_new_number: bool = False
    """The target is the number that an added clause is to have, not the clause that it follows."""
    renumbers: bool = False
    """The other clauses are to make room for it."""
    becomes: Address = ()
    """The number that a renumbered clause is to have."""
    is_ordered: bool = False
    """Its sentence has a verb of amending, so it cannot merely stand beside the clause."""
    document: str = ""
    """The name that it gives to the document that it changes, such as "Supply Agreement"."""
    doubt: str = ""
    """Why it is not applied unless a person accepts it."""
    place: tuple[int, ...] = ()
    """Its page, its block and its turn in that block, which no redaction changes."""
    id: str = ""
