"""A review: a grid of documents by questions. Cells and decisions are stored as JSON, so only add fields."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from pincite.domain.answers import Citation

ColumnType = Literal["text", "date", "duration", "amount", "yes_no"]
Status = Literal["found", "not_found", "unsure", "denied"]
Action = Literal["confirmed", "corrected", "flagged"]
Position = Literal["acceptable", "deviates", "missing", "unsure"]


class Column(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    type: ColumnType
    question: str
    accept: str | tuple[str, ...] = ()
    """In a playbook: Yes or No, or the values that will do."""
    at_least: str = ""
    at_most: str = ""
    optional: bool = False
    """A contract that is silent on the point is acceptable."""
    fallback: str = ""
    """The wording to propose when the term deviates or is missing."""

    @property
    def accepted(self) -> tuple[str, ...]:
        return tuple(filter(str.strip, (self.accept,) if isinstance(self.accept, str) else self.accept))

    @property
    def has_rule(self) -> bool:
        return bool(self.accepted or self.at_least or self.at_most)


class Decision(Struct, frozen=True):
    """What a person made of a cell."""

    action: Action
    user: str
    time: datetime
    comment: str = ""


class ReviewCell(Struct, frozen=True):
    document: str
    column: str
    status: Status
    present: bool | None = None
    value: str | None = None
    citations: tuple[Citation, ...] = ()
    searched: str = ""
    """What was looked for, when nothing was found."""
    note: str = ""
    """Such as the amendment that the value comes from."""
    decision: Decision | None = None
    chance: float | None = None
    """That the answer is Yes or that a value is stated, where a model weighed the clauses."""
    read_as: str | None = None
    """The trained column that the question was taken to mean."""
    position: Position | None = None
    """Where the column says what is acceptable."""


class ReviewProgress(Struct, frozen=True):
    cell: ReviewCell
    done: int
    total: int
    seconds_left: float | None
