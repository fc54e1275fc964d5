"""A review: a grid of documents by questions. Cells and decisions are stored as JSON, so only add fields."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from pincite.domain.answers import Citation

ColumnType = Literal["text", "date", "duration", "amount", "yes_no"]
Status = Literal["found", "not_found", "unsure", "denied"]
Action = Literal["confirmed", "corrected", "flagged"]


class Column(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    type: ColumnType
    question: str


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


class ReviewProgress(Struct, frozen=True):
    cell: ReviewCell
    done: int
    total: int
    seconds_left: float | None
