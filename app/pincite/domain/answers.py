"""An answer, and the events that lead up to it. `Answer` is the JSON that `ask` prints."""

from typing import Literal

from msgspec import Struct

from pincite.domain.documents import Box
from pincite.domain.ledgers import LedgerQuery
from pincite.domain.library import Hit

Outcome = Literal["answered", "insufficient", "conflict", "denied", "budget", "cancelled"]
LaneName = Literal["fast", "deep"]
State = Literal["plan", "find source", "inspect", "locate", "read", "answer"]

REVIEW_NEEDED = "A review is needed."
"""The `stop_reason` of an answer that offers one."""

EXIT_STATUS: dict[Outcome, int] = {
    "answered": 0,
    "insufficient": 3,
    "conflict": 3,
    "budget": 3,
    "denied": 4,
    "cancelled": 130,
}


class CellReference(Struct, frozen=True):
    row: str
    column: str


class Citation(Struct, frozen=True):
    document: str
    page: int
    quote: str | None = None
    cell: CellReference | None = None
    box: Box | None = None
    gives_orders: bool = False
    """The passage cited addresses a model or a terminal."""
    place: str | None = None
    """In a file with no fixed pages: cells such as Sheet!B7, a clause or a heading."""
    address: tuple[int, int, int] | None = None
    """Where the cell is: its table's place among the page's blocks, its row and its column, each counted from 0."""


class Operand(Struct, frozen=True):
    name: str
    value: float
    unit: str
    citation: int
    """Counted from 1, like the marks in the answer."""


class Calculation(Struct, frozen=True):
    formula: str
    """In words."""
    expression: str
    """With the operands filled in. `pincite calculate` gives the result again from this."""
    result: float
    operands: tuple[Operand, ...]


class Usage(Struct, frozen=True):
    seconds: float = 0.0
    steps: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


class AnswerTable(Struct, frozen=True):
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int | float | None, ...], ...]
    """Each starts with its label, which names the unit. None is a figure that was not found."""
    is_trend: bool = False
    """The columns are periods, in order."""


class Choice(Struct, frozen=True):
    """One reading of an ambiguous question. Pass it as `Request.choice` to have that reading answered."""

    label: str
    documents: tuple[str, ...] = ()
    phrase: str = ""
    cell: Citation | None = None
    """The cell that `phrase` is to mean."""
    reading: str = ""
    """The `understood_as` of the reading that is to be answered."""


class Turn(Struct, frozen=True):
    """What a follow-up needs of an answer."""

    question: str
    """As it can be understood alone."""
    formula: str = ""
    parties: tuple[str, ...] = ()
    rows: tuple[tuple[str, int], ...] = ()
    """Each phrase of the formula, with the mark of the citation that it was read from."""
    is_figure: bool = False
    """The formula is all that was asked, and was answered."""
    kind: str = ""
    reading: str = ""
    """The reading that was answered, in a form that the proposer of its `kind` can build on."""


class Answer(Struct, frozen=True):
    trace: str
    lane: LaneName
    route_reason: str
    outcome: Outcome
    stop_reason: str
    answer: str
    value: int | float | None = None
    unit: str | None = None
    calculation: Calculation | None = None
    citations: tuple[Citation, ...] = ()
    gaps: tuple[str, ...] = ()
    usage: Usage = Usage()
    assumptions: tuple[str, ...] = ()
    question: str = ""
    understood_as: str = ""
    table: AnswerTable | None = None
    choices: tuple[Choice, ...] = ()
    turn: Turn | None = None
    beyond_scope: tuple[Citation, ...] = ()
    """The amendments outside the scope that a warning in the answer tells of."""
    query: LedgerQuery | None = None
    """What was put to a ledger. `ledger_rows` gives the rows behind it."""
    confidence: float | None = None
    """The measured chance that the answer is right, or None where none was measured."""


class Request(Struct, frozen=True):
    question: str
    lane: Literal["auto", "fast", "deep"] = "auto"
    scope: tuple[str, ...] = ()
    max_steps: int | None = None
    max_seconds: float | None = None
    search_only: bool = False
    """For measuring what the other four tools add."""
    earlier: tuple[Answer, ...] = ()
    """The thread so far, oldest first."""
    choice: Choice | None = None
    may_review: bool = False
    """A question for every contract starts its review at once, rather than offer it as a choice."""


class Routed(Struct, frozen=True):
    lane: LaneName
    reason: str


class EvidenceFound(Struct, frozen=True):
    hits: tuple[Hit, ...]


class Moved(Struct, frozen=True):
    """One step of a lane, announced before it is taken."""

    state: State
    tool: str
    reason: str
    covered: tuple[str, ...]
    open: tuple[str, ...]
    usage: Usage
    max_steps: int


Event = Routed | EvidenceFound | Moved
