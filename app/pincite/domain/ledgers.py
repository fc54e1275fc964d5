"""A ledger is a table of like rows, in a spreadsheet or over many pages. These types describe and query one."""

from datetime import date
from decimal import Decimal
from typing import Literal

from msgspec import Struct

Kind = Literal["text", "number", "date", "balance"]
"""A `balance` runs on from row to row, so it is never added up."""
Test = Literal["is", "is not", "has", "has not", "<", "<=", ">", ">=", "between", "blank", "filled"]
Operation = Literal["sum", "average", "count", "distinct", "rows", "duplicates", "opening", "closing"]
Step = Literal["value", "month", "quarter", "year", "age"]
AGES = ("Not yet", "1 to 30 days", "31 to 60 days", "61 to 90 days", "Over 90 days")


class Named(Struct, frozen=True):
    """Words of a question that name values of a column."""

    start: int
    end: int
    shown: str
    values: tuple[str, ...] = ()
    """Empty where `shown` is only a part of several values."""
    is_whole: bool = False
    alike: tuple[str, ...] = ()
    """Values that are nearly the same, and are not among those named."""
    holders: tuple[str, ...] = ()
    """The values that `shown` is a part of, if they are few."""


class LedgerColumn(Struct, frozen=True):
    name: str
    kind: Kind
    filled: int = 0
    distinct: int = 0
    commonest: tuple[str, ...] = ()
    first: date | None = None
    last: date | None = None
    unit: str = ""
    scale: int = 1
    role: Literal["", "currency", "basis", "section", "net", "gross", "settled"] = ""
    """`net` and `gross` are before and after tax, and `settled` is the date of payment."""
    named: tuple[Named, ...] = ()


class Ledger(Struct, frozen=True):
    document: str
    position: int
    """Among the document's ledgers."""
    sheet: str
    title: str
    columns: tuple[LedgerColumn, ...]
    rows: int
    pages: tuple[int, int]
    totals: int = 0
    """How many rows are left out because they add up others."""

    @property
    def name(self) -> str:
        """With its sheet, unless that only repeats the file's name."""
        sheet = self.sheet.strip("'")
        return f"{self.document} ({sheet})" if sheet and sheet not in self.document else self.document


class Join(Struct, frozen=True):
    """A table with one row for each value of a key. Its columns are numbered on from the ledger's."""

    document: str
    position: int
    column: int
    key: int


class Condition(Struct, frozen=True):
    column: int
    test: Test
    operands: tuple[str, ...] = ()
    """Numbers in digits and dates in ISO 8601."""
    other: int | None = None
    """A column to compare with instead."""


class Grouping(Struct, frozen=True):
    column: int
    step: Step = "value"
    as_of: date | None = None


class LedgerQuery(Struct, frozen=True):
    document: str
    position: int
    operation: Operation
    columns: tuple[int, ...]
    """A sum or a ranking is of the first, less the second if there is one."""
    conditions: tuple[Condition, ...] = ()
    groups: tuple[Grouping, ...] = ()
    order: Literal["", "top", "bottom"] = ""
    limit: int = 0
    bound: Condition | None = None
    """On each group's result."""
    join: Join | None = None


class Entry(Struct, frozen=True):
    """One row."""

    page: int
    place: str
    """In a spreadsheet, such as Sheet!A7:F7."""
    cells: tuple[str, ...]
    values: tuple[str, ...]
    """Each number in digits and each date in ISO 8601; else empty."""
    quote: str | None


class Total(Struct, frozen=True):
    labels: tuple[str, ...]
    value: Decimal | None
    rows: int
    units: tuple[str, ...] = ()
    subtracted: Decimal | None = None


class Tally(Struct, frozen=True):
    rows: int = 0
    """How many pass the conditions."""
    whole: Total | None = None
    groups: tuple[Total, ...] = ()
    group_count: int = 0
    entries: tuple[Entry, ...] = ()
    """The first of the rows."""
    place: str = ""
    """The cells counted, as a spreadsheet would list them."""
    is_net: bool = False
    unjoined: int = 0
    """Rows whose key the joined table lacks."""
    unreadable: str = ""
    """A cell that could change the result and has no usable value. Nothing else is then given."""


class LedgerRows(Struct, frozen=True):
    """The rows behind an answer."""

    documents: tuple[str, ...]
    columns: tuple[LedgerColumn, ...]
    entries: tuple[Entry, ...]
    count: int
