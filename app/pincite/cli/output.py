"""Printing. Document text and file names are scrubbed, so that they cannot drive the terminal."""

import signal
import sys
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import msgspec

from pincite.domain.errors import DeniedError
from pincite.domain.library import Denial
from pincite.domain.text import scrub


def show(text: str = "") -> None:
    print(scrub(text), flush=True)


def note(text: str) -> None:
    print(scrub(text), file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    show(msgspec.json.encode(value).decode())


def refused(denial: Denial, as_json: bool) -> int:
    if as_json:
        show_json({"outcome": "denied", "reason": str(denial)})
    note(f"pincite: {denial}")
    return DeniedError.exit_status


def columns(rows: Sequence[Sequence[object]], *, right_from: int | None = None) -> str:
    """Rows lined up. Columns from `right_from` on are aligned right, as figures are."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = [(cell, " " * (width - _width(cell))) for cell, width in zip(row, widths, strict=True)]
        parts = [
            pad + cell if right_from is not None and i >= right_from else cell + pad
            for i, (cell, pad) in enumerate(padded)
        ]
        lines.append("  ".join(parts).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


@contextmanager
def stop_on_interrupt() -> Iterator[Callable[[], bool]]:
    """The first Ctrl-C asks the work to stop, so that it can record why. A second does not wait."""
    asked = threading.Event()

    def interrupted(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    previous = signal.signal(signal.SIGINT, interrupted)
    try:
        yield asked.is_set
    finally:
        signal.signal(signal.SIGINT, previous)
