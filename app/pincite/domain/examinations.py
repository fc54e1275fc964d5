"""Audit tests of a ledger or a set of accounts, and samples drawn from a ledger."""

import datetime
from typing import Literal, get_args

from msgspec import Struct

from pincite.domain.answers import Citation
from pincite.domain.books import Number

AuditTest = Literal["duplicates", "weekend", "round", "late", "gaps", "unbalanced", "benford", "casting"]
SampleMethod = Literal["random", "monetary"]
TESTS: tuple[AuditTest, ...] = get_args(AuditTest)


class Thresholds(Struct, frozen=True):
    round_to: int = 1000
    """An amount is round if it is a multiple of this."""
    late_days: int = 14
    """How long after its date a row may be entered."""
    period_end: datetime.date | None = None
    """What is dated or entered after it is late. By default only the dates are held against the ledger's own title."""


class Flagged(Struct, frozen=True):
    """One finding of a test."""

    test: AuditTest
    what: str
    amount: Number | None
    citations: tuple[Citation, ...]


class Tested(Struct, frozen=True):
    test: AuditTest
    how: str
    """What was looked for and in which columns, or why the test could not be made."""
    findings: int | None
    """None if it could not be made."""


class DigitCount(Struct, frozen=True):
    digit: int
    count: int
    share: float
    expected: float


class Examination(Struct, frozen=True):
    name: str
    documents: tuple[str, ...]
    findings: tuple[Flagged, ...]
    tests: tuple[Tested, ...]
    digits: tuple[DigitCount, ...] = ()
    """How often each first digit occurs, if Benford's law was tested."""
    notes: tuple[str, ...] = ()
    trace: str = ""


class Drawn(Struct, frozen=True):
    row: int
    """Its place among the ledger's rows, counted from 1."""
    what: str
    date: datetime.date | None
    amount: Number | None
    cells: tuple[str, ...]
    citations: tuple[Citation, ...]
    is_certain: bool = False
    """It is so large that every monetary sample of this size has it."""


class Sample(Struct, frozen=True):
    name: str
    documents: tuple[str, ...]
    method: SampleMethod
    seed: int
    columns: tuple[str, ...]
    items: tuple[Drawn, ...]
    population: int
    """How many rows could be drawn."""
    measure: str = ""
    total: Number | None = None
    """Of the population's amounts, without their signs."""
    interval: Number | None = None
    notes: tuple[str, ...] = ()
    trace: str = ""
