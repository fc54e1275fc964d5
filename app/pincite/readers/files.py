"""Read a file of any format, and finish what its reader made of it."""

from pathlib import Path

from msgspec.structs import replace

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.readers.cards.card import make_card
from pincite.readers.formats import SPREADSHEETS, format_of, read_as
from pincite.readers.layout.hyphens import with_whole_words
from pincite.readers.layout.structure import mark_margins, outline_from_headings
from pincite.readers.notices import pages_named
from pincite.readers.office.passwords import unlocked
from pincite.readers.options import Options
from pincite.readers.tables.context import own_dollar, with_context
from pincite.readers.tables.decimal_marks import with_decimal_commas
from pincite.readers.tables.totals import with_totals

READER_VERSION = 8
"""Raise this when reading improves: `add` then reads unchanged files again."""

_WITH_MARGINS = ("pdf", "image", "html", "mhtml", "text")
_PAGES_FOR_A_SHEET_CARD = 3


def read_file(path: Path, options: Options | None = None) -> Content:
    options = options or Options()
    with unlocked(path, options.password) as plain:
        kind = format_of(plain)
        content = read_as(kind, plain, options)
    pages = list(content.pages)
    if not any(page.blocks for page in pages):
        cause = ", and OCR found none" if any(page.ocr for page in pages) else ""
        raise UnreadableFileError(" ".join([f"it holds no text{cause}.", *content.notices]).rstrip("."))
    if kind in SPREADSHEETS:
        card = make_card(pages[:_PAGES_FOR_A_SHEET_CARD], path.stem)
        return Content(content.pages, content.outline, card, content.notices)
    pages = with_whole_words(pages)
    pages = with_context(with_decimal_commas(mark_margins(pages) if kind in _WITH_MARGINS else pages))
    pages = [replace(page, blocks=tuple(map(_with_totals, page.blocks))) if page.tables else page for page in pages]
    # A handful of bookmarks in a long document is a list of attachments, not an outline.
    has_outline = len(content.outline) > len(pages) / 25
    outline = content.outline if has_outline else outline_from_headings(pages)
    card = replace(make_card(pages, path.stem), dollar=own_dollar(pages))
    return Content(tuple(pages), outline, card, (*content.notices, *_ocr_notices(pages)))


def _with_totals(block: Block) -> Block:
    return replace(block, table=with_totals(block.table)) if block.table else block


def _ocr_notices(pages: list[Page]) -> list[str]:
    messages = (
        ([page.number for page in pages if page.ocr and page.blocks], "Read by OCR: {}."),
        ([page.number for page in pages if page.ocr and not page.blocks], "OCR found no text on {}."),
        ([p.number for p in pages if p.ocr and p.has_unread_print], "Some print is too small or faint for OCR on {}."),
        ([page.number for page in pages if any(b.doubtful for b in page.blocks)], "OCR doubts a digit on {}."),
    )
    return [message.format(pages_named(numbers)) for numbers, message in messages if numbers]
