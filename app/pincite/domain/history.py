"""The trace as a reader is shown it."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from pincite.domain.answers import Answer


class RunSummary(Struct, frozen=True):
    id: str
    started: datetime
    user: str
    acting_as: str | None
    command: str
    outcome: str | None
    seconds: float | None
    question: str | None


class ShownRecord(Struct, frozen=True):
    seq: int
    time: datetime
    run: str
    event: str
    user: str
    acting_as: str | None
    facts: dict[str, Any]
    pages: dict[str, list[int]]
    text: dict[str, Any] | None
    """None where it is withheld or erased."""


class RecordedAnswer(Struct, frozen=True):
    answer: Answer
    documents: dict[str, str]
    """The SHA-256 that each cited document had."""
    models: dict[str, str]
    policy_changed: bool


class Check(Struct, frozen=True):
    subject: str
    holds: bool
    detail: str


class Recheck(Struct, frozen=True):
    """An earlier answer, held against the library of today."""

    run: str
    holds: bool
    """Every citation and the arithmetic."""
    checks: tuple[Check, ...]
    changes: tuple[str, ...]
