"""A ledger is a table of like rows, in a spreadsheet or over many pages. These types describe and query one."""

import re
from datetime import date
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from pincite.domain.errors import UsageError

Kind = Literal["text", "number", "date", "balance"]
"""A `balance` runs on from row to row, so it is never added up."""
DateRole = Literal["date", "due", "settled", "entered", "period"]
NumberRole = Literal["amount", "net", "tax", "gross", "debit", "credit", "signed", "quantity", "balance"]
TextRole = Literal[
    "party", "account", "category", "department", "description", "reference", "user", "status", "side", "currency"
]
Role = DateRole | NumberRole | TextRole | Literal["", "basis", "section", "file"]
"""`net` and `gross` are before and after tax. `debit` is also money paid out, and `side` marks a row as one."""
Grain = Literal["day", "month", "quarter", "year"]
Test = (
    Literal["is", "is not", "has", "has not", "<", "<=", ">", ">=", "between"]
    | Literal["blank", "filled", "unreadable", "weekend", "round"]
)
Operation = Literal["sum", "average", "median", "count", "distinct", "rows", "duplicates", "opening", "closing"]
Step = Literal["value", "day", "month", "quarter", "year", "age"]
_WORD = re.compile(r"[^\W_]+")
UNDATED = 1904
"""The year of months that are given with none."""
AGES = ("Not yet", "1 to 30 days", "31 to 60 days", "61 to 90 days", "Over 90 days")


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
    role: Role = ""
    grain: Grain = "day"
    """A month, quarter or year is kept as its first day. A financial year stands as the year that it is named after."""
    is_derived: bool = False
    """It is not printed: a heading above the rows, the file's name, or an amount with its sign."""
    other_names: tuple[str, ...] = ()
    """Its headers in the ledger's other files, where those differ."""
    negative: int = 0
    """How many of its numbers are below zero."""


class Source(Struct, frozen=True):
    """One table of a document."""

    document: str
    position: int
    sheet: str = ""
    first: date | None = None
    last: date | None = None
    """Of the period that its name gives."""
    label: str = ""
    """Its value in the column that names each row's file."""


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
    amount: int | None = None
    """The column of each row's one amount, with its sign where the ledger has two sides."""
    void: int = 0
    """How many rows are left out because they were reverted, declined or cancelled."""
    repeated: int = 0
    """How many rows are left out because an earlier file has them too."""
    sources: tuple[Source, ...] = ()
    """All its tables, where it is made of several with the same columns."""
    is_by_period: bool = False
    """Its periods were printed as columns, and have been made into rows."""
    holds_balances: bool = False
    """Its figures stand at a date, so those of several periods are never added up."""
    year_end: int = 0
    """The month with which its title or its columns end a financial year."""
    layout: str = ""
    """The same for all tables with the same headers."""
    given: tuple[tuple[int, str], ...] = ()
    """The roles that a person has set for this layout, by column."""
    doubts: tuple[str, ...] = ()
    is_cover: bool = False
    """It seems only to describe the list under it, so it is used only where a query names it or its columns."""

    @property
    def name(self) -> str:
        """With its sheet, unless that says nothing."""
        documents = list(dict.fromkeys(source.document for source in self.sources))
        if len(documents) > 1:
            return f"{documents[0]} and {len(documents) - 1} like file{'s' if documents[2:] else ''}"
        return table_name(self.document, "" if self.sources[1:] else self.sheet)

    @property
    def runs_both_ways(self) -> bool:
        """Its one amount is positive for money in and negative for money out, and not just for the odd credit."""
        if self.amount is None or self.with_role("date") is None or self.with_role("signed") is not None:
            return False
        return 4 * self.columns[self.amount].negative > self.columns[self.amount].filled

    def with_role(self, *roles: Role) -> int | None:
        """The first column that has the first of these roles that any has."""
        return next((i for role in roles for i, column in enumerate(self.columns) if column.role == role), None)

    def currency_of(self, amount: int) -> int | None:
        """The column that names its currency. "Billing Amount" goes with "Billing Currency", and not with another."""
        own = set(_WORD.findall(self.columns[amount].name.lower()))
        named = (at for at, column in enumerate(self.columns) if column.role == "currency")
        return max(named, key=lambda at: len(own & set(_WORD.findall(self.columns[at].name.lower()))), default=None)

    def query(self, operation: Operation, columns: tuple[int, ...]) -> "LedgerQuery":
        others = tuple(Source(source.document, source.position) for source in self.sources[1:])
        return LedgerQuery(self.document, self.position, operation, columns, others=others, by_period=self.is_by_period)


def table_name(document: str, sheet: str) -> str:
    sheet = sheet.strip("'")
    is_telling = sheet and sheet not in document and sheet != "Sheet1"
    return f"{document} ({sheet})" if is_telling else document


class Mention(Struct, frozen=True):
    """Words of a question that may name values of a column."""

    column: int
    words: tuple[int, ...]
    """Their places in the question."""
    values: tuple[str, ...]
    likeness: float
    """How closely the least alike of the words is spelt."""
    share: float
    """How much of the best value they name."""
    passed_over: int = 0
    """How many other values hold these words too."""
    is_in_order: bool = True
    rank: int = 0
    """Among the values that have these words. -1 is all of them together."""
    is_part: bool = False
    """`values` are words that its values contain."""
    is_total: bool = False
    looked_up: str = ""
    """Where the words name a value in a list of this column's values, such as of suppliers: which, and in what list."""


class Match(Struct, frozen=True):
    """A ledger that a question may be about."""

    ledger: Ledger
    mentions: tuple[Mention, ...]
    in_name: tuple[float, ...]
    """How well the ledger's name, its title or a column of one value has each word of the question."""
    rarity: tuple[float, ...]
    """For each word, 1 if no other ledger's name has it, and less the more of them do. 0 if none does."""
    closed: tuple[Source, ...] = ()
    """Documents that are named like its files, and that the user may not read whole."""


class Condition(Struct, frozen=True):
    column: int
    test: Test
    operands: tuple[str, ...] = ()
    """Numbers in digits and dates in ISO 8601. `between` takes one pair or several."""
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
    others: tuple[Source, ...] = ()
    """More tables with the same columns. The ledger then has one more column, which names each row's file."""
    by_period: bool = False
    """Columns that are periods are first made into rows."""
    added: tuple[int, ...] = ()
    """More columns that are added to the first."""
    year_end: int = 12
    """The month with which the years and quarters of its groups end."""
    is_negated: bool = False
    """The measure's sign is turned, so that money out counts as positive."""


class Report(Struct, frozen=True):
    """A query, alone or compared with another of the same ledger."""

    query: LedgerQuery
    against: LedgerQuery | None = None
    comparison: Literal["", "share", "difference", "growth"] = ""
    summary: Literal["", "average", "count", "columns"] = ""
    """The average or the number of its groups, or each of the columns that it adds up."""
    verdict: Literal["", "any", "more", "less"] = ""
    """What a yes or no is to say: that there is such a row, or that the result is above or below zero."""


class NoPeriodsError(UsageError):
    """A table has no columns of periods to make into rows."""


class UnlikeTablesError(UsageError):
    """Tables that were named together have other columns."""


class Entry(Struct, frozen=True):
    """One row."""

    page: int
    place: str
    """In a spreadsheet, such as Sheet!A7:F7."""
    cells: tuple[str, ...]
    values: tuple[str, ...]
    """Each number in digits and each date in ISO 8601; else empty."""
    quote: str | None
    document: str = ""


class Place(Struct, frozen=True):
    """The cells of one table that were counted."""

    document: str
    page: int
    cells: str
    """As a spreadsheet would list them."""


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
    places: tuple[Place, ...] = ()
    is_net: bool = False
    unreadable: str = ""
    """A cell that could change the result and has no usable value. Nothing else is then given."""
    skipped: str = ""
    """The first amount that holds no figure, such as #REF!, and was counted as blank."""


class LedgerRows(Struct, frozen=True):
    """The rows behind an answer."""

    documents: tuple[str, ...]
    columns: tuple[LedgerColumn, ...]
    entries: tuple[Entry, ...]
    count: int
