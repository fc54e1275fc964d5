"""The trace as a reader is shown it."""

from datetime import datetime
from typing import Any

from msgspec import Struct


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
