"""The trace, as values that any layer may hold. `Record` is the format on disk: see docs/trace-format.md."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

JSON: TypeAlias = "bool | int | float | str | Sequence[JSON] | Mapping[str, JSON] | None"
Count = Annotated[int, Meta(ge=0, le=2**62)]
MayRead = Callable[[Mapping[str, Sequence[int]]], bool]
"""Given every document and page that a run touched, whether the reader may see that run's text."""


class TextSeal(Struct, frozen=True):
    """Stands in the chain for text that is kept beside it."""

    sha256: str
    segment: Count
    offset: Count
    size: Annotated[int, Meta(ge=0, le=2**30)]


class Record(Struct, frozen=True, omit_defaults=True, kw_only=True):
    v: int
    seq: Count
    time: Annotated[datetime, Meta(tz=True)]
    run: str
    event: str
    user: str
    acting_as: str | None = None
    facts: dict[str, Any] = {}
    """Never quotes a document."""
    pages: dict[str, tuple[int, ...]] = {}
    """Each document concerned, with the pages released."""
    text: TextSeal | None = None
    prev: str


class Run(Struct, frozen=True):
    id: str
    started: datetime
    user: str
    acting_as: str | None
    command: str
    outcome: str | None
    """None while the run goes on, or if it was killed."""
    seconds: float | None
    pages: dict[str, tuple[int, ...]]
    """Everything that its records concern."""
    first: Record
    """Holds the question, for those who may read it."""


class TraceQuery(Struct, frozen=True, kw_only=True):
    """A record must meet every condition that is given."""

    user: str | None = None
    """The account, or the name it acted as."""
    document: str | None = None
    """A name, the end of a name after a slash, or a glob."""
    page: int | None = None
    since: datetime | None = None
    until: datetime | None = None
    """Exclusive. A time without a zone is local."""
    event: str | None = None
    tool: str | None = None
    """The fact `tool`, or else `command`."""
    outcome: str | None = None
    """The fact `outcome` or `decision`; "deny" and "denied" are one, as are "allow" and "allowed"."""
    text: str | None = None
    """A phrase in the record's text or in a document's name, whatever its case and spacing."""
    limit: int | None = 1000


class Finding(Struct, frozen=True):
    kind: Literal[
        "changed", "removed", "inserted", "reordered", "cut_off", "rewritten", "text", "format", "pack", "torn", "clock"
    ]
    seq: int | None
    message: str


class Verification(Struct, frozen=True):
    records: int
    """How many were found sound before the first problem."""
    key: str
    """The SHA-256 of the public key, to compare with one noted elsewhere."""
    problem: Finding | None = None
    warnings: tuple[Finding, ...] = ()
    erased: int = 0
    """Records whose text was erased by a recorded purge."""

    @property
    def ok(self) -> bool:
        return self.problem is None


class Erasure(Struct, frozen=True):
    runs: int
    records: int


class Hold(Struct, frozen=True):
    """A legal hold: the document can be neither removed nor replaced."""

    document: str
    reason: str
    user: str
    since: datetime
    copy_of: str = ""
    """For a hold that follows content: the document that it was placed on, or "?" if the reader may not know."""
    scope: str = ""
    """The folder or glob that it was placed on, which also covers what is added there later."""
