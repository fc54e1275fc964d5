"""A query over a ledger as a person writes it, by the names of its columns, and what it comes to."""

from typing import Literal, get_args

from msgspec import Struct

from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.ledgers import DateRole, Ledger, LedgerQuery, NumberRole, Operation, TextRole

ROLES = (*get_args(DateRole), *get_args(NumberRole), *get_args(TextRole), "number", "text")
"""Those that a person may give a column."""


class Pivot(Struct, frozen=True, omit_defaults=True):
    """It names no column by its place, so it runs again on another file with the same headers."""

    tables: tuple[str, ...]
    """Each a document, DOCUMENT#SHEET, a folder or a glob."""
    operation: Operation = "sum"
    measure: str = ""
    """A column, or "A - B", "A + B" or "A / B". Empty means the ledger's amount."""
    where: tuple[str, ...] = ()
    """Each as "COLUMN OP VALUE"."""
    by: tuple[str, ...] = ()
    """Each a column; or day, month, quarter, year or age; or both, as in "Paid on:month"."""
    top: int = 0
    bottom: int = 0
    having: str = ""
    """A test of each group's result, such as "> 1000"."""
    show: Literal["", "share", "change"] = ""
    """Each group's share of the total, or its change from the one before. Without groups, the last filter's share."""
    against: tuple[str, ...] = ()
    """Filters to compare with, in place of those on the same columns."""


class QueryResult(Struct, frozen=True):
    value: int | float | None
    """Of all the rows together."""
    table: AnswerTable | None
    rows: int
    """How many were counted."""
    citations: tuple[Citation, ...]
    unit: str
    understood_as: str
    notes: tuple[str, ...]
    pivot: Pivot
    query: LedgerQuery
    """`ledger_rows` gives the rows behind it, or behind one row of its table."""
    ledger: Ledger
    trace: str = ""
