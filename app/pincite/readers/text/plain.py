"""Read plain text. A form feed starts a page, and columns lined up with spaces make a table."""

import codecs
import re

from pincite.domain.documents import Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub
from pincite.readers.layout.lines import Word
from pincite.readers.layout.page import page_blocks
from pincite.readers.layout.placement import with_boxes

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"""charset=["']?([\w-]+)""", re.I)
_CHARACTER_WIDTH, _LINE_HEIGHT = 4.0, 10.0
_EMPTY_LINE_HEIGHT = 17.0  # Enough to keep the sentence above a table out of its header.


def decode(data: bytes) -> str:
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    if not marked and data[:4096].rstrip(b"\0").count(0) > 1:
        # UTF-16 with no mark has a zero in every other byte, at least where the text is Latin.
        even, odd = (data[start:4096:2].count(0) / max(1, len(data[start:4096:2])) for start in (0, 1))
        if max(even, odd) < 0.5 or min(even, odd) > 0.02:
            raise UnreadableFileError("it is binary data, not text")
        marked = "utf-16-le" if odd > even else "utf-16-be"
    declared = _DECLARED.search(data[:2048])
    for encoding in filter(None, [marked, "utf-8", declared and declared[1].decode()]):
        try:
            return data.decode(encoding)
        except (UnicodeDecodeError, LookupError):
            continue
    from charset_normalizer import from_bytes

    # Short Western text fits many code pages equally, and Windows-1252 is by far the likeliest.
    mostly_ascii = sum(byte > 127 for byte in data[:20000]) < 0.15 * len(data[:20000])
    guess = from_bytes(data, cp_isolation=["cp1252"] if mostly_ascii else None).best() or from_bytes(data).best()
    if guess is None:
        raise UnreadableFileError("its text encoding cannot be recognised; save it as UTF-8")
    return str(guess)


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
