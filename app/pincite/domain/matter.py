"""What is worked out about a matter: amendments, differences between drafts, a chronology and key dates."""

import datetime
from typing import Literal

from msgspec import Struct

from pincite.domain.answers import Citation
from pincite.domain.documents import BlockKind

EditKind = Literal[
    "words replaced", "restated", "deleted", "added", "definition changed", "renumbered", "qualified", "own terms",
    "unclear",
]  # fmt: skip
NOT_QUOTABLE = "The policy does not let you quote it; see the page cited."
Ruling = Literal["accepted", "corrected", "rejected"]
EditStatus = Literal["applied", "not yet in force", "beside the clause", "not applied"]


class ChangeDecision(Struct, frozen=True):
    """What a person made of a change."""

    ruling: Ruling
    user: str
    time: datetime.datetime
    clause: str = ""
    text: str | None = None
    """How a corrected clause reads. None for a user who may not see both documents whole."""


class Amendment(Struct, frozen=True):
    """One change that an amendment or side letter makes to an agreement."""

    clause: str
    change: EditKind
    status: EditStatus
    effective: datetime.date | None
    old: str | None
    new: str | None
    citations: tuple[Citation, ...]
    """The words that make the change, then the agreement's own clause if it has one."""
    id: str = ""
    words: str = ""
    """As the amendment words it."""
    reason: str = ""
    """Why it was not applied."""
    decision: ChangeDecision | None = None
    paragraphs: tuple[int, ...] = ()
    """Where it shows in the contract's `text`."""


class Suggestion(Struct, frozen=True):
    """How the chat model reads a change. Nothing follows from it unless a person makes it their correction."""

    change: str
    """The change's id."""
    clause: str
    old: str
    new: str
    """The whole clause, or nothing if it is to be deleted."""


class AmendedContract(Struct, frozen=True):
    document: str
    as_of: datetime.date
    amended_by: tuple[str, ...]
    changes: tuple[Amendment, ...]
    text: tuple[str, ...]
    """The paragraphs in force on `as_of`. What was not worked in stands beside its clause, in square brackets."""
    warnings: tuple[str, ...] = ()
    layout: tuple[BlockKind, ...] = ()
    """The kind of each paragraph."""
    annexes: tuple[str, ...] = ()
    """The exhibits and order forms that are filed apart from it."""


class Difference(Struct, frozen=True):
    clause: str
    change: Literal["added", "removed", "changed", "moved"]
    old: str | None
    new: str | None
    citations: tuple[Citation, ...]
    """In the old document, then in the new."""
    matters: tuple[str, ...] = ()
    """Its amounts, dates, periods, parties, negations and obligations that change, such as "amount: £5 → £6"."""


class RedlineParagraph(Struct, frozen=True):
    number: str
    old: str
    new: str
    is_heading: bool = False


class Comparison(Struct, frozen=True):
    old: str
    new: str
    differences: tuple[Difference, ...]
    redline: tuple[RedlineParagraph, ...] = ()
    """Both documents whole. Empty for a user who may not quote them."""
    warnings: tuple[str, ...] = ()


class TimelineEntry(Struct, frozen=True):
    date: datetime.date
    who: str
    what: str
    citations: tuple[Citation, ...]
    to: str = ""
    thread: str = ""
    """A message's subject without its RE: and FW:."""
    sent: datetime.datetime | None = None
    """By the sender's clock."""
    precision: Literal["day", "month"] = "day"
    """An event that is dated only by its month stands on the first of it."""

    @property
    def when(self) -> str:
        return f"{self.date:%Y-%m}" if self.precision == "month" else str(self.date)


class Timeline(Struct, frozen=True):
    entries: tuple[TimelineEntry, ...]
    warnings: tuple[str, ...] = ()


class KeyDate(Struct, frozen=True):
    date: datetime.date
    document: str
    what: str
    working: str
    """How it was counted. Empty for a date that the contract states."""
    citations: tuple[Citation, ...]
    doubt: str = ""
    """Why it must be checked before anyone relies on it."""


class RegisterEntry(Struct, frozen=True):
    """Where one contract stands today."""

    document: str
    parties: tuple[str, ...]
    starts: datetime.date | None
    ends: datetime.date | None
    """The end of the current term, or of the last one."""
    renews: str
    """For how long at a time, if it renews by itself."""
    next: KeyDate | None
    """Its first end of term or last day for notice that has not passed."""
    doubt: str = ""
    clause: str = ""
    """The sentence that seems to give its term, if no end could be worked out."""
    citations: tuple[Citation, ...] = ()
    """Of that sentence."""


class KeyDates(Struct, frozen=True):
    dates: tuple[KeyDate, ...]
    warnings: tuple[str, ...] = ()
    register: tuple[RegisterEntry, ...] = ()
    """What falls due first is first."""
