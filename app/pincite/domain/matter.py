"""What is worked out about a matter: amendments, differences between drafts, a chronology and key dates."""

import datetime
from typing import Literal

from msgspec import Struct

from pincite.domain.answers import Citation

EditKind = Literal["words replaced", "restated", "deleted", "added", "definition changed", "qualified", "unclear"]
EditStatus = Literal["applied", "not yet in force", "beside the clause", "not applied"]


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


class AmendedContract(Struct, frozen=True):
    document: str
    as_of: datetime.date
    amended_by: tuple[str, ...]
    changes: tuple[Amendment, ...]
    text: tuple[str, ...]
    """The paragraphs in force on `as_of`."""
    warnings: tuple[str, ...] = ()


class Difference(Struct, frozen=True):
    clause: str
    change: Literal["added", "removed", "changed", "moved"]
    old: str | None
    new: str | None
    citations: tuple[Citation, ...]
    """In the old document, then in the new."""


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


class KeyDates(Struct, frozen=True):
    dates: tuple[KeyDate, ...]
    warnings: tuple[str, ...] = ()
