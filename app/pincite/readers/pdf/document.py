"""Read a PDF from its words and their positions, and by OCR where it has no words to trust."""

import re
from functools import cache
from pathlib import Path

import pymupdf
from msgspec.structs import replace

from pincite.domain.documents import Block, Box, Content, OutlineEntry, Page
from pincite.domain.errors import PinciteError, UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.layout.direction import RIGHT_TO_LEFT, in_reading_order, runs_right_to_left
from pincite.readers.layout.hyphens import BREAK
from pincite.readers.layout.lines import Word
from pincite.readers.layout.page import page_blocks
from pincite.readers.layout.placement import with_boxes
from pincite.readers.notices import pages_named
from pincite.readers.options import MostlyScannedError, Options
from pincite.readers.pdf.forms import page_notes, with_comments
from pincite.readers.pdf.hidden import SKETCH_ZOOM, Picture, Sight, may_hide_text
from pincite.readers.pdf.marks import Marks, page_marks
from pincite.readers.pdf.repair import is_cut_short
from pincite.readers.pdf.rules import ruled_grids, with_ruled_tables
from pincite.readers.pdf.scans import (
    Pictures,
    is_garbage,
    is_mostly_picture,
    is_poor_ocr,
    legend_around_a_scan,
    may_be_a_scan,
    survey,
)
from pincite.readers.pdf.unmapped import UNMAPPED, has_unread_sign, with_minus_signs
from pincite.readers.pdf.words import Printed, printed_words

# Without TEXT_PRESERVE_LIGATURES, "ﬁ" comes out as "fi".
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_COLLECT_VECTORS | pymupdf.TEXT_LAZY_VECTORS
_OCR_ZOOM = 250 / 72
_PAGES_FOR_EACH_SCAN = 20
"""A long report with a picture for a cover is not worth putting off, and reading twice."""
_UNREAD_COVER = 0.2
_INNER_BREAK = re.compile(rf"(?<=[^\W\d]){BREAK}(?=[^\W\d])")
_PLACES_AN_OBJECT = re.compile(rb"Do(?<=\sDo)\b")
_UNREAD_PAGE = "[This page could not be read.]"
_LONGEST_MARGIN = 25
"""Words. More that run sideways are a table or a passage of their own."""


def read_pdf(path: Path, options: Options) -> Content:
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        with pymupdf.open(path, filetype="pdf") as document:
            _admit(document, path, options.password)
            reader = _Reader(options, has_labels=bool(document.get_page_labels()))
            pages = reader.pages(document)
            outline = tuple(
                OutlineEntry(squeeze(scrub(title)), page, level)
                for level, title, page in document.get_toc()
                if 1 <= page <= len(pages)
            )
            notices = (
                ["The file was damaged and has been repaired; pages may be missing."] if document.is_repaired else []
            )
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
        raise UnreadableFileError(f"it is damaged or not a PDF ({error})") from error
    return Content(pages, outline, notices=(*notices, *reader.notices()))


def _admit(document: pymupdf.Document, path: Path, password: str | None) -> None:
    if not document.is_pdf:
        raise UnreadableFileError("it is not a PDF, whatever its name says")
    if document.is_repaired and is_cut_short(document, path.read_bytes()):
        raise UnreadableFileError("it is cut short; copy or download it again")
    if document.needs_pass and not (password and document.authenticate(password)):
        raise UnreadableFileError("the password is wrong" if password else "it needs a password (--password-file)")
    limits.require(document.page_count, limits.PAGES, "pages")


class _BadPageError(Exception):
    """Its message is the cause."""


class _ScannedPageError(Exception):
    """The page needs OCR, which is left until the other pages are read."""


class _Reader:
    def __init__(self, options: Options, *, has_labels: bool) -> None:
        self._options = options
        self._has_labels = has_labels
        self._hiding: list[int] = []
        self._unread: list[int] = []
        self._struck: list[int] = []
        self._unsigned: list[int] = []
        self._failed: dict[str, list[int]] = {}

    def notices(self) -> list[str]:
        messages = (
            (self._hiding, "Hidden text (white, invisible, tiny or blacked out) is left out on {}."),
            (self._struck, "Struck-through text is left out on {}."),
            (self._unsigned, "A sign beside a figure has no character on {}; `add --ocr` may read it."),
            (self._unread, "Text in large pictures is not read on {}; `add --ocr` reads it."),
        )
        failures = [f"Nothing is read of {pages_named(pages)}: {cause}." for cause, pages in self._failed.items()]
        return failures + [message.format(pages_named(pages)) for pages, message in messages if pages]

    def pages(self, document: pymupdf.Document) -> tuple[Page, ...]:
        """A page that cannot be read says so in its place. The document fails only if all of them do."""
        numbers, pages, scanned = range(1, document.page_count + 1), {}, []
        for number in numbers:
            try:
                pages[number] = self._page_or_notice(document, number, may_ocr=not self._options.puts_off_scans)
            except _ScannedPageError:
                scanned.append(number)
            if len(scanned) > len(numbers) // _PAGES_FOR_EACH_SCAN:
                raise MostlyScannedError
        pages |= {number: self._page_or_notice(document, number, may_ocr=True) for number in scanned}
        self._options.on_page(0)
        if pages and sum(map(len, self._failed.values())) == len(pages):
            raise UnreadableFileError(next(iter(self._failed)))
        return tuple(pages[number] for number in numbers)

    def _page_or_notice(self, document: pymupdf.Document, number: int, *, may_ocr: bool) -> Page:
        self._options.on_page(number)
        try:
            return self._page(document, number, may_ocr=may_ocr)
        except _BadPageError as error:
            self._failed.setdefault(str(error), []).append(number)
            return Page(number, (Block(_UNREAD_PAGE),), has_unread_print=True)

    def _page(self, document: pymupdf.Document, number: int, *, may_ocr: bool) -> Page:
        if number in self._options.bad_pages:
            raise _BadPageError("it crashed or stalled the reader")
        try:
            source = document[number - 1]
            page = self._read(source, number, may_ocr=may_ocr)
            return replace(page, label=squeeze(scrub(source.get_label()))[:30]) if self._has_labels else page
        except (PinciteError, OSError, _BadPageError, _ScannedPageError):
            raise
        except Exception as error:  # Its message might quote the document.
            raise _BadPageError(f"it is damaged, or the reader failed on it ({type(error).__name__})") from error

    def _read(self, source: pymupdf.Page, number: int, *, may_ocr: bool) -> Page:
        pixels = _picture_sizes(source)
        if (largest := max(pixels, default=0)) > limits.PIXELS:
            raise _BadPageError(f"it has {largest:,} pixels in one picture, over the limit of {limits.PIXELS:,}")
        # The page is interpreted once, for its words, its shapes and its picture.
        drawing = source.get_displaylist()
        text = pymupdf.TextPage(drawing.get_textpage(_FLAGS))
        placed = text.extractWORDS()
        marks, notes = page_marks(source, text), page_notes(source)
        sketch = cache(lambda: Picture(drawing, SKETCH_ZOOM))
        pictures = survey(source, sketch()) if may_be_a_scan(sum(pixels), len(placed)) else Pictures()
        is_layer = pictures.has_text_layer
        is_suspect = bool(notes.redactions) or (marks.has_unpainted_text and not is_layer)
        sight = None
        if is_suspect or (
            (marks.may_hide_text or pixels) and may_hide_text(drawing, sketch(), [w[:5] for w in placed])
        ):
            sight = Sight(drawing, notes.redactions, over_a_scan=is_layer)
        printed = printed_words(text, placed, marks, notes, sight.visible if sight else None)
        self._hiding += [number] if sight and sight.found_hidden else []
        words = printed.words
        joined = " ".join([word[4] for word in words])
        if UNMAPPED in joined and not is_garbage(joined):
            printed = with_minus_signs(printed, text, drawing)
            self._unsigned += [number] if has_unread_sign(printed.words) else []
        is_unusable = is_poor_ocr(joined) if is_layer else is_mostly_picture(pictures, len(words))
        is_garbled = is_garbage(joined)
        legend = (
            [] if is_layer or is_garbled else legend_around_a_scan(pictures, printed.by_turn[0], source.rect.height)
        )
        if self._options.force_ocr or is_unusable or is_garbled or legend:
            if not may_ocr:
                raise _ScannedPageError
            blanked = [*notes.redactions, *(pymupdf.Rect(area) for area in (*printed.struck, *(w[:4] for w in legend)))]
            page = self._recognise(drawing, number, blanked)
            blocks = _around(list(page.blocks), page_blocks(_cleaned(legend), source.rect.width), source.rect.height)
        else:
            is_unread = pictures.cover > _UNREAD_COVER and not is_layer
            self._unread += [number] if is_unread else []
            page, blocks = (
                Page(number, ocr=is_layer, has_unread_print=is_unread),
                _blocks(source, printed, marks, joined),
            )
        self._struck += [number] if printed.struck else []
        return replace(page, blocks=tuple(with_comments(blocks, notes.comments) if notes.comments else blocks))

    def _recognise(self, drawing: pymupdf.DisplayList, number: int, blanked: list[pymupdf.Rect]) -> Page:
        from pincite.readers.ocr.picture import read_picture

        picture = Picture(drawing, _OCR_ZOOM)
        picture.pixels = picture.pixels.copy()
        for area in blanked:
            picture.part(area.x0, area.y0, area.x1, area.y1)[:] = 255
        page = read_picture(picture.pixels, number, 1 / picture.zoom)
        self._options.on_progress()
        return page


def _around(body: list[Block], legend: list[Block], height: float) -> list[Block]:
    head = [block for block in legend if block.box and block.box[1] < height / 2]
    return [*head, *body, *(block for block in legend if block not in head)]


def _picture_sizes(source: pymupdf.Page) -> list[int]:
    """Some files list all their pictures on every page, so the list counts only where something is placed."""
    is_placed = _PLACES_AN_OBJECT.search(source.read_contents())
    return [picture[2] * picture[3] for picture in source.get_images()] if is_placed else []


def _cleaned(words: list[Word]) -> list[Word]:
    """A soft hyphen inside a word may or may not be printed. Anywhere else it is a hyphen or a minus sign."""
    cleaned = []
    for word in words:
        parts = (scrub(part.replace(BREAK, "-")) for part in _INNER_BREAK.split(word[4]))
        cleaned += [(*word[:4], clean)] if (clean := squeeze(BREAK.join(parts))) else []
    return cleaned


def _blocks(source: pymupdf.Page, printed: Printed, marks: Marks, text: str) -> list[Block]:
    """The text that runs the way most of it does, then what runs any other way, then watermarks and stamps."""
    clean = list if text.isprintable() else _cleaned
    main, *others = sorted(printed.by_turn, key=lambda turn: -len(printed.by_turn[turn]))
    words = clean(printed.by_turn[main])
    if not main and not text.isascii() and RIGHT_TO_LEFT.search(text):
        blocks = _mixed_direction_blocks(source, words, runs_right_to_left(text))
    elif main:
        blocks = _turned_blocks(source, words, main)
    else:
        grids = ruled_grids(source, source.rotation_matrix) if marks.may_have_grid else []
        blocks = with_ruled_tables(words, source.rect.width, grids)
    for turn in others:
        words = clean(printed.by_turn[turn])
        if len(words) > _LONGEST_MARGIN or (words and not turn):
            aside = _turned_blocks(source, words, turn)
            blocks = blocks + aside if turn else aside + blocks
        elif words:
            blocks.append(_margin(words))
    return blocks + [_margin(words) for line in printed.overlays if (words := clean(line))]


def _margin(words: list[Word]) -> Block:
    left, top, right, bottom, texts = zip(*words, strict=True)
    return Block(" ".join(texts), "margin", _moved((min(left), min(top), max(right), max(bottom)), pymupdf.Identity))


def _turned_blocks(source: pymupdf.Page, words: list[Word], turn: int) -> list[Block]:
    matrix = pymupdf.Matrix(turn)
    turned = source.rect * matrix
    matrix *= pymupdf.Matrix(1, 0, 0, 1, -turned.x0, -turned.y0)
    upright = [(*_moved(word[:4], matrix), word[4]) for word in words]
    blocks = with_ruled_tables(upright, turned.width, ruled_grids(source, source.rotation_matrix * matrix))
    return [with_boxes(block, lambda box: _moved(box, ~matrix)) for block in blocks]


def _mixed_direction_blocks(source: pymupdf.Page, words: list[Word], is_right_to_left: bool) -> list[Block]:
    """A right-to-left page is laid out in a mirror, where its labels and indents stand on the left."""
    width = source.rect.width
    matrix = pymupdf.Matrix(-1, 0, 0, 1, width, 0) if is_right_to_left else pymupdf.Matrix(1, 1)
    grids = ruled_grids(source, source.rotation_matrix * matrix)
    blocks = with_ruled_tables(in_reading_order(words, width if is_right_to_left else None), width, grids)
    return [with_boxes(block, lambda box: _moved(box, matrix)) for block in blocks]


def _moved(box: Box, matrix: pymupdf.Matrix) -> Box:
    moved = pymupdf.Rect(box) * matrix
    return round(moved.x0, 2), round(moved.y0, 2), round(moved.x1, 2), round(moved.y1, 2)
