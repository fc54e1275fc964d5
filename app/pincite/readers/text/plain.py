"""Read plain text. A form feed starts a page, and columns lined up with spaces make a table."""

import re

from pincite.domain.documents import Content, Page
from pincite.domain.text import scrub
from pincite.readers.layout.lines import Word
from pincite.readers.layout.page import page_blocks
from pincite.readers.layout.placement import with_boxes

_CHARACTER_WIDTH, _LINE_HEIGHT = 4.0, 10.0
_EMPTY_LINE_HEIGHT = 17.0  # Enough to keep the sentence above a table out of its header.


def read_plain(text: str) -> Content:
    return Content(tuple(_page(number, page) for number, page in enumerate(text.rstrip().split("\f"), 1)))


def _page(number: int, text: str) -> Page:
    words: list[Word] = []
    top = 0.0
    for line in text.splitlines():
        found = list(re.finditer(r"\S+", scrub(line.replace("\t", "  \t").expandtabs())))
        bottom = top + (_LINE_HEIGHT if found else _EMPTY_LINE_HEIGHT)
        words += [(w.start() * _CHARACTER_WIDTH, top, w.end() * _CHARACTER_WIDTH, bottom, w[0]) for w in found]
        top = bottom
    width = max((word[2] for word in words), default=1.0)
    # The positions were made up for the layout and point at nothing.
    return Page(number, tuple(with_boxes(block, lambda _: None) for block in page_blocks(words, width)))
