"""A reconciliation of two lists, and a tie-out of a draft against its sources."""

import datetime
from typing import Literal

from msgspec import Struct

from pincite.domain.answers import Citation

MatchStatus = Literal["matched", "differs", "left_only", "right_only"]
TieStatus = Literal["agrees", "differs", "not_found"]
Number = int | float
MatchBasis = Literal["", "reference", "name", "amount", "batch", "person"]
Cause = Literal["", "sign", "transposed", "decimal", "fee", "digit", "double", "reversed"]
MarkAction = Literal["match", "unmatch", "reset", "accept", "note", "prepare", "review", "reopen"]
UNUSED = ("", "")


class MatchKey(Struct, frozen=True):
    """Each pair names a column on the left and one on the right. None is to be proposed, and ("", "") is not used."""

    reference: tuple[str, str] | None = None
    amount: tuple[str, str] | None = None
    """A column, or one less another, as in "Debit - Credit"."""
    date: tuple[str, str] | None = None
    days: int = 5
    opposite_signs: bool | None = None
    """The right side's amounts are turned round, as a bank's are against a cash book's."""
    name: tuple[str, str] | None = None
    opening: tuple[Number | None, Number | None] = (None, None)
    """The balances, for a side that does not state its own. Both are signed as the left side is."""
    after: tuple[str, str] | None = None
    """The two sides of the signed reconciliation whose open items are brought forward."""

    def __str__(self) -> str:
        pairs = (("reference", self.reference), ("amount", self.amount), ("date", self.date), ("name", self.name))
        parts = {name: f"{name} {pair[0]} = {pair[1]}" for name, pair in pairs if pair and pair[0]}
        ends = {"amount": " with its sign turned" if self.opposite_signs else "", "date": f" within {self.days} days"}
        return "; ".join(part + ends.get(name, "") for name, part in parts.items())


class Item(Struct, frozen=True, gc=False):
    document: str
    page: int
    place: str | None
    reference: str
    date: datetime.date | None
    amount: Number
    name: str = ""
    id: str = ""
    """It starts with L or R, and lasts as long as the row says the same."""
    brought_forward: bool = False


class Pairing(Struct, frozen=True, gc=False):
    status: MatchStatus
    left: Item | None
    right: Item | None
    citations: tuple[Citation, ...]
    difference: Number = 0
    """Left less right."""
    note: str = ""
    suggested: bool = False
    """It rests on too little to stand until a person accepts it."""
    basis: MatchBasis = ""
    cause: Cause = ""
    """What may explain a difference or an open row."""
    group: int = 0
    """The lines of one batch have the same number. Any other has 0."""
    comment: str = ""
    """A person's."""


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
    opening: Number | None = None
    closing: Number | None = None
    """The opening balance and the total."""
    brought_forward: Number = 0
    """The total of the last period's open items, which `total` does not include."""
    period: tuple[datetime.date, datetime.date] | None = None
    doubts: tuple[str, ...] = ()


class Subtotal(Struct, frozen=True):
    status: MatchStatus
    items: int
    difference: Number


class SignOff(Struct, frozen=True):
    role: Literal["preparer", "reviewer"]
    user: str
    time: datetime.datetime
    comment: str
    trace: str
    is_current: bool
    """False if the rows or the matches have changed since."""


class Reconciliation(Struct, frozen=True):
    key: MatchKey
    left: Side
    right: Side
    pairings: tuple[Pairing, ...]
    """Those that differ, then those on one side only, then those that match."""
    subtotals: tuple[Subtotal, ...]
    difference: Number
    """The left total less the right, each with what it brought forward. The subtotals add up to it."""
    unit: str = ""
    trace: str = ""
    after: str = ""
    """The reconciliation whose open items were brought forward."""
    sign_offs: tuple[SignOff, ...] = ()
    digest: str = ""
    """Of every row with its status and comment. It is what a sign-off signs."""

    @property
    def suggestions(self) -> int:
        """A batch counts as one."""
        return len({one.group or -at - 1 for at, one in enumerate(self.pairings) if one.suggested})


class Mark(Struct, frozen=True):
    """What a person decides. `accept` with no items accepts every suggested match."""

    action: MarkAction
    items: tuple[str, ...] = ()
    """By `Item.id`."""
    comment: str = ""
    digest: str = ""
    """If given, the mark is refused unless the reconciliation still has this digest."""


class OpenPart(Struct, frozen=True):
    """The rows of one table that were open when a reconciliation was signed."""

    side: int
    document: str
    sheet: str
    key: MatchKey
    ids: tuple[str, ...] = ()
    comments: tuple[tuple[str, str], ...] = ()


class Decided(Struct, frozen=True):
    """A mark as it is stored: add fields with defaults, never rename one."""

    action: MarkAction
    user: str
    time: datetime.datetime
    trace: str
    key: MatchKey
    sheets: tuple[str, str]
    caller: str = ""
    groups: tuple[tuple[str, ...], ...] = ()
    comment: str = ""
    digest: str = ""
    hidden: tuple[str, ...] = ()
    """The classes of text that its author could not see."""
    open_parts: tuple[OpenPart, ...] = ()
    closing: tuple[Number | None, Number | None] = (None, None)
    ends: datetime.date | None = None

    @property
    def signature(self) -> str:
        return self.user if self.caller in ("", self.user) else f"{self.caller} as {self.user}"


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
    offset: int = 0
    """Where the figure starts in `text`."""


class TieOut(Struct, frozen=True):
    document: str
    figures: tuple[TiedFigure, ...]
    notes: tuple[str, ...] = ()
    trace: str = ""
