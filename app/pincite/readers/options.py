"""What the caller may tell a reader."""

from collections.abc import Callable
from typing import NamedTuple


class Options(NamedTuple):
    password: str | None = None
    force_ocr: bool = False
    on_progress: Callable[[], None] = lambda: None
    """Called after each slow page, so that a long scan is not taken for a hang."""
    depth: int = 0
    """How many documents this one is merged into."""
