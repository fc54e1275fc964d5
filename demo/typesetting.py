"""Just enough typesetting to print a report the way filings are printed."""

from collections.abc import Sequence
from pathlib import Path

import pymupdf

LEFT, RIGHT, SIZE, LEADING = 60, 552, 10, 14
COLUMN_WIDTH = 85


class Pdf:
    def __init__(self, running_header: str = "") -> None:
        self._document = pymupdf.open()
        self._running_header = running_header
        self.new_page()

    def new_page(self) -> None:
        self._page = self._document.new_page(width=612, height=792)
        self._y = 80
        if self._running_header:
            self._page.insert_text((LEFT, 36), self._running_header, fontsize=8)
            self._page.insert_text((303, 765), str(self._page.number + 1), fontsize=8)

    def heading(self, text: str) -> None:
        self._y += 8
        self._page.insert_text((LEFT, self._y), text, fontsize=12, fontname="hebo")
        self._y += 24

    def paragraph(self, text: str) -> None:
        line = ""
        for word in text.split():
            if pymupdf.get_text_length(f"{line} {word}", fontsize=SIZE) > RIGHT - LEFT:
                self._line(line)
                line = ""
            line = f"{line} {word}".strip()
        self._line(line)
        self._y += 10

    def table(self, rows: Sequence[Sequence[str]], *, over: str = "") -> None:
        """No rules, every other row shaded, and "$" at the far left of its column. Leading spaces indent a label."""
        count = max(map(len, rows)) - 1
        if over:
            middle = RIGHT - count * COLUMN_WIDTH / 2
            self._page.insert_text(
                (middle - pymupdf.get_text_length(over, fontsize=SIZE) / 2, self._y), over, fontsize=SIZE
            )
            self._y += LEADING
        for index, (label, *values) in enumerate(rows):
            if index % 2:
                self._page.draw_rect((LEFT, self._y - 10, RIGHT, self._y + 4), color=None, fill=(0.85, 0.93, 1))
            for column, value in enumerate(values):
                right = RIGHT - (count - 1 - column) * COLUMN_WIDTH
                if value.startswith("$"):
                    self._page.insert_text((right - COLUMN_WIDTH + 18, self._y), "$", fontsize=SIZE)
                number = value.removeprefix("$")
                self._page.insert_text(
                    (right - pymupdf.get_text_length(number, fontsize=SIZE), self._y), number, fontsize=SIZE
                )
            self._line(label.strip(), indent=5 * (len(label) - len(label.lstrip())))
        self._y += 16

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._document.save(path, no_new_id=True)

    def _line(self, text: str, indent: int = 0) -> None:
        self._page.insert_text((LEFT + indent, self._y), text, fontsize=SIZE)
        self._y += LEADING
