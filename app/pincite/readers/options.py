"""What the caller may tell a reader."""

from collections.abc import Callable
from typing import NamedTuple


class MostlyScannedError(Exception):
    """The file would take a long time, and the caller wants to put such files off."""


class Options(NamedTuple):
    password: str | None = None
    force_ocr: bool = False
    on_progress: Callable[[], None] = lambda: None
    """Called after each slow page, so that a long scan is not taken for a hang."""
    depth: int = 0
    """How many documents this one is merged into."""
    on_page: Callable[[int], None] = lambda _: None
    """Called with the number of a PDF's page before it is read, and with 0 after the last."""
    bad_pages: tuple[int, ...] = ()
    """Those on which an earlier try crashed or hung."""
    puts_off_scans: bool = False
    """Raise `MostlyScannedError` before any OCR is done, unless only a few pages need it."""
