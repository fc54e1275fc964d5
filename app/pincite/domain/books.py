"""A reconciliation of two lists, and a tie-out of a draft against its sources."""

from datetime import date
from typing import Literal

from msgspec import Struct

from pincite.domain.answers import Citation

MatchStatus = Literal["matched", "differs", "left_only", "right_only"]
TieStatus = Literal["agrees", "differs", "not_found"]
Number = int | float


class MatchKey(Struct, frozen=True):
    """Each pair names a column on the left and one on the right. None is to be proposed, and ("", "") is not used."""

    reference: tuple[str, str] | None = None
    amount: tuple[str, str] | None = None
    """A column, or one less another, as in "Debit - Credit"."""
    date: tuple[str, str] | None = None
    days: int = 5
    opposite_signs: bool | None = None
    """The right side's amounts are turned round, as a bank's are against a cash book's."""

    def __str__(self) -> str:
        pairs = (("reference", self.reference), ("amount", self.amount), ("date", self.date))
        parts = {name: f"{name} {pair[0]} = {pair[1]}" for name, pair in pairs if pair and pair[0]}
        ends = {"amount": " with its sign turned" * bool(self.opposite_signs), "date": f" within {self.days} days"}
        return "; ".join(part + ends.get(name, "") for name, part in parts.items())


class Item(Struct, frozen=True):
    document: str
    page: int
    place: str | None
    reference: str
    date: date | None
    amount: Number
    name: str = ""


class Pairing(Struct, frozen=True):
    status: MatchStatus
    left: Item | None
    right: Item | None
    citations: tuple[Citation, ...]
    difference: Number = 0
    """Left less right."""
    note: str = ""


class Side(Struct, frozen=True):
    name: str
    documents: tuple[str, ...]
    items: int
    total: Number
    references: tuple[str, ...]
    """The columns that the key could use, as are `amounts` and `dates`."""
    amounts: tuple[str, ...]
    dates: tuple[str, ...]
    left_out: tuple[str, ...] = ()


class Subtotal(Struct, frozen=True):
    status: MatchStatus
    items: int
    difference: Number


class Reconciliation(Struct, frozen=True):
    key: MatchKey
    left: Side
    right: Side
    pairings: tuple[Pairing, ...]
    """Those that differ, then those on one side only, then those that match."""
    subtotals: tuple[Subtotal, ...]
    difference: Number
    """The left total less the right, which the subtotals add up to."""
    unit: str = ""
    trace: str = ""


class TiedFigure(Struct, frozen=True):
    figure: str
    """As printed."""
    text: str
    status: TieStatus
    source_value: Number | None
    """In the figure's own scale."""
    citations: tuple[Citation, ...]
    at: Citation
    """Where the draft has it."""
    read_as: str = ""
    source_text: str = ""
    note: str = ""


class TieOut(Struct, frozen=True):
    document: str
    figures: tuple[TiedFigure, ...]
    notes: tuple[str, ...] = ()
    trace: str = ""
