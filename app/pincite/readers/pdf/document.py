"""Read a PDF from its words and their positions, and by OCR where it has no words to trust."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pymupdf
from msgspec.structs import replace

from pincite.domain.documents import Block, Box, Content, OutlineEntry, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.layout.lines import Word
from pincite.readers.layout.placement import with_boxes
from pincite.readers.notices import pages_named
from pincite.readers.options import Options
from pincite.readers.pdf.hidden import SKETCH_ZOOM, Picture, may_hide_text, visible_words
from pincite.readers.pdf.marks import Marks, page_marks
from pincite.readers.pdf.rules import ruled_grids, with_ruled_tables
from pincite.readers.pdf.scans import Pictures, is_garbage, is_mostly_picture, is_poor_ocr, may_be_a_scan, survey

# Without TEXT_PRESERVE_LIGATURES, "ﬁ" comes out as "fi".
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_COLLECT_VECTORS | pymupdf.TEXT_LAZY_VECTORS
_OCR_ZOOM = 250 / 72
_UNREAD_COVER = 0.2
_PLACES_AN_OBJECT = re.compile(rb"Do(?<=\sDo)\b")
_PAGES_BETWEEN_SIGNS_OF_LIFE = 500


def read_pdf(path: Path, options: Options) -> Content:
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        with pymupdf.open(path, filetype="pdf") as document:
            _admit(document, path, options.password)
            reader = _Reader(options, has_labels=bool(document.get_page_labels()))
            pages = tuple(reader.page(document[index]) for index in range(document.page_count))
            outline = tuple(
                OutlineEntry(squeeze(scrub(title)), page, level)
                for level, title, page in document.get_toc()
                if 1 <= page <= len(pages)
            )
            notices = ["The file was damaged and has been repaired; pages may be missing."] * document.is_repaired
            notices += ["It has embedded files, which are not read."] * bool(document.embfile_count())
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
        raise UnreadableFileError(f"it is damaged or not a PDF ({error})") from error
    return Content(pages, outline, notices=(*notices, *reader.notices()))


def _admit(document: pymupdf.Document, path: Path, password: str | None) -> None:
    if not document.is_pdf:
        raise UnreadableFileError("it is not a PDF, whatever its name says")
    if document.is_repaired and b"%%EOF" not in path.read_bytes().rstrip(b"\0 \r\n")[-4096:]:
        raise UnreadableFileError("it is cut short; copy or download it again")
    if document.needs_pass and not (password and document.authenticate(password)):
        raise UnreadableFileError("the password is wrong" if password else "it needs a password (--password-file)")
    limits.require(document.page_count, limits.PAGES, "pages")


class _Reader:
    def __init__(self, options: Options, *, has_labels: bool) -> None:
        self._options = options
        self._has_labels = has_labels
        self._hiding: list[int] = []
        self._unread: list[int] = []

    def notices(self) -> list[str]:
        messages = (
            (self._hiding, "Hidden text (white, invisible, tiny or blacked out) is left out on {}."),
            (self._unread, "Text in large pictures is not read on {}; `add --ocr` reads it."),
        )
        return [message.format(pages_named(pages)) for pages, message in messages if pages]

    def page(self, source: pymupdf.Page) -> Page:
        page = self._read(source, source.number + 1)
        if page.number % _PAGES_BETWEEN_SIGNS_OF_LIFE == 0:
            self._options.on_progress()
        return replace(page, label=squeeze(scrub(source.get_label()))[:30]) if self._has_labels else page

    def _read(self, source: pymupdf.Page, number: int) -> Page:
        pixels = _picture_sizes(source)
        limits.require(max(pixels, default=0), limits.PIXELS, "pixels in one picture")
        # The page is interpreted once, for its words, its shapes and its picture.
        drawing = source.get_displaylist()
        text = pymupdf.TextPage(drawing.get_textpage(_FLAGS))
        words: list[Word] = [word[:5] for word in text.extractWORDS()]
        marks = page_marks(text)
        marked = [note.rect * source.rotation_matrix for note in source.annots([pymupdf.mupdf.PDF_ANNOT_REDACT])]
        sketch = cache(lambda: Picture(drawing, SKETCH_ZOOM))
        pictures = survey(source, sketch()) if may_be_a_scan(sum(pixels), len(words)) else Pictures()
        is_layer = pictures.has_text_layer
        is_suspect = bool(marked) or (marks.has_unpainted_text and not is_layer)
        if is_suspect or ((marks.may_hide_text or pixels) and may_hide_text(drawing, sketch(), words)):
            kept, found = visible_words(drawing, text, marked, over_a_scan=is_layer)
            if found:
                words = kept
                self._hiding.append(number)
        joined = " ".join([word[4] for word in words])
        is_unusable = is_poor_ocr(joined) if is_layer else is_mostly_picture(pictures, len(words))
        if self._options.force_ocr or is_unusable or is_garbage(joined):
            return self._recognise(drawing, number, marked)
        if pictures.cover > _UNREAD_COVER and not is_layer:
            self._unread.append(number)
        if not joined.isprintable():
            words = [(*word[:4], clean) for word in words if (clean := squeeze(scrub(word[4])))]
        return Page(number, tuple(_blocks(source, words, _turn(source, text, words), marks)), ocr=is_layer)

    def _recognise(self, drawing: pymupdf.DisplayList, number: int, marked: list[pymupdf.Rect]) -> Page:
        from pincite.readers.ocr.picture import read_picture

        picture = Picture(drawing, _OCR_ZOOM)
        picture.pixels = picture.pixels.copy()
        for area in marked:
            picture.part(area.x0, area.y0, area.x1, area.y1)[:] = 255
        page = read_picture(picture.pixels, number, 1 / picture.zoom)
        self._options.on_progress()
        return page


def _picture_sizes(source: pymupdf.Page) -> list[int]:
    """Some files list all their pictures on every page, so the list counts only where something is placed."""
    sizes = [image[2] * image[3] for image in source.get_images()]
    return sizes if sizes and _PLACES_AN_OBJECT.search(source.read_contents()) else []


def _blocks(source: pymupdf.Page, words: list[Word], turn: int, marks: Marks) -> list[Block]:
    if not turn:
        grids = ruled_grids(source, source.rotation_matrix) if marks.may_have_grid else []
        return with_ruled_tables(words, source.rect.width, grids)
    matrix = pymupdf.Matrix(turn)
    turned = source.rect * matrix
    matrix *= pymupdf.Matrix(1, 0, 0, 1, -turned.x0, -turned.y0)
    upright = [(*_moved(word[:4], matrix), word[4]) for word in words]
    blocks = with_ruled_tables(upright, turned.width, ruled_grids(source, source.rotation_matrix * matrix))
    return [with_boxes(block, lambda box: _moved(box, ~matrix)) for block in blocks]


def _turn(source: pymupdf.Page, text: pymupdf.TextPage, words: list[Word]) -> int:
    """The degrees by which to turn a page whose text runs sideways or upside down, as a wide table's may."""
    sample = [word for word in words[:: len(words) // 20 + 1] if len(word[4]) > 3]
    if not source.rotation and 2 * sum(word[3] - word[1] > word[2] - word[0] for word in sample) <= len(sample):
        return 0
    lengths: Counter[int] = Counter()
    for line in (line for block in text.extractDICT()["blocks"] for line in block.get("lines", ())):
        direction = round(line["dir"][0]), round(line["dir"][1])
        lengths[{(0, -1): 90, (-1, 0): 180, (0, 1): 270}.get(direction, 0)] += sum(
            len(s["text"]) for s in line["spans"]
        )
    return max(lengths, key=lengths.__getitem__, default=0)


def _moved(box: Box, matrix: pymupdf.Matrix) -> Box:
    moved = pymupdf.Rect(box) * matrix
    return round(moved.x0, 2), round(moved.y0, 2), round(moved.x1, 2), round(moved.y1, 2)
