"""A minus sign for which its font gives no character. It is known by its shape: one short level bar."""

import re
from collections.abc import Sequence

import numpy as np
import pymupdf

from pincite.domain.documents import Box
from pincite.readers.layout.lines import Word
from pincite.readers.pdf.characters import text_lines
from pincite.readers.pdf.hidden import Picture
from pincite.readers.pdf.words import Printed

UNMAPPED = "\ufffd"
_BY_A_FIGURE = re.compile(rf"[^\w\s]?{UNMAPPED}[$€£¥]?[\d.,]*%?|[\d.,]+{UNMAPPED}")
_ZOOM = 8.0
_FLATNESS = 2.5
_LEAST_CONTRAST = 60


def with_minus_signs(printed: Printed, text: pymupdf.TextPage, drawing: pymupdf.DisplayList) -> Printed:
    boxes = [c.box for line in text_lines(text) for c in line.characters if c.text == UNMAPPED]

    def mended(word: Word) -> Word:
        own = (
            box
            for box in boxes
            if word[0] < (box[0] + box[2]) / 2 < word[2] and word[1] < (box[1] + box[3]) / 2 < word[3]
        )
        box = next(own, None) if _BY_A_FIGURE.fullmatch(word[4]) else None
        return (*word[:4], word[4].replace(UNMAPPED, "-")) if box and _is_a_bar(drawing, box) else word

    return printed._replace(by_turn=printed.by_turn | {0: list(map(mended, printed.by_turn[0]))})


def has_unread_sign(words: Sequence[Word]) -> bool:
    return any(_BY_A_FIGURE.fullmatch(word[4]) and len(word[4]) > 1 for word in words)


def _is_a_bar(drawing: pymupdf.DisplayList, box: Box) -> bool:
    left, top, right, bottom = box
    # Its neighbours and the table's rules may reach into its box.
    across, down = (right - left) / 10, (bottom - top) / 6
    area = pymupdf.Rect(left + across, top + down, right - across, bottom - down) & drawing.rect
    if area.is_empty:
        return False
    pixels = Picture(drawing, _ZOOM, area).pixels.astype(int)
    ink = np.abs(pixels - np.median(pixels)) > _LEAST_CONTRAST
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return bool(rows.size and columns.size >= _FLATNESS * (rows[-1] - rows[0] + 1))
