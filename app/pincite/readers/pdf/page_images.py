"""Draw a page of a kept PDF or picture, with what may not be seen left out and what is cited marked."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pymupdf

from pincite.domain.documents import Box
from pincite.domain.errors import UnreadableFileError

_LONGEST_SIDE = 1584
_MARKER = (255, 236, 120)
_CUT = (150, 150, 150)
_AROUND = 36
"""Points kept above and below what a snip marks."""
_HEADER = 48
_QUOTE_ENDS = 40
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
_PICTURE_POINTS = 792
"""The boxes of a picture are measured as if its longest side were this long."""
ONE_THREAD = threading.Lock()  # PyMuPDF is not thread-safe.


class Mask(NamedTuple):
    """What may be drawn of a page that hides something."""

    shows: Callable[[str], bool]
    hidden_boxes: Sequence[Box]


class _Word(NamedTuple):
    area: pymupdf.Rect
    text: str


def page_image(
    path: Path,
    suffix: str,
    number: int,
    *,
    highlight: Sequence[Box] = (),
    quote: str | None = None,
    mask: Mask | None = None,
    headers: Sequence[Box] | None = None,
) -> bytes | None:
    """A PNG, or None where a mask cannot be trusted: on a scan, or where text lies over a picture.

    With `headers` it is a snip: only the marked lines, under the tops of these tables.
    """
    if suffix not in (".pdf", *_PICTURES):
        raise UnreadableFileError("only PDFs and pictures have one")
    if mask and suffix in _PICTURES:
        return None
    try:
        with ONE_THREAD, pymupdf.open(path, filetype=suffix[1:]) as document:
            if document.needs_pass:
                raise UnreadableFileError("it is locked with a password, which is not kept")
            page = document[number - 1]
            factor = max(page.rect.width, page.rect.height) / _PICTURE_POINTS if suffix in _PICTURES else 1
            tops = None if headers is None else [box[1] * factor for box in headers]
            return _draw(page, [pymupdf.Rect(box) * factor for box in highlight], quote, mask, tops)
    except (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase) as error:
        raise UnreadableFileError("its kept original is missing or damaged; add it again") from error


def _draw(
    page: pymupdf.Page,
    highlight: Sequence[pymupdf.Rect],
    quote: str | None,
    mask: Mask | None,
    tops: Sequence[float] | None,
) -> bytes | None:
    zoom = _LONGEST_SIDE / max(page.rect.width, page.rect.height)
    scale = pymupdf.Matrix(zoom, zoom)
    flags = pymupdf.TEXT_MEDIABOX_CLIP
    words = [_Word(pymupdf.Rect(w[:4]) * page.rotation_matrix, w[4]) for w in page.get_text("words", flags=flags)]
    image = page.get_pixmap(matrix=scale, alpha=False, annots=mask is None)
    if mask:
        pictures = [pymupdf.Rect(picture["bbox"]) * page.rotation_matrix for picture in page.get_image_info()]
        if not words or any(word.area.intersects(picture) for picture in pictures for word in words):
            return None
        cells = [_as_wide_as_its_column(box, mask.hidden_boxes) for box in mask.hidden_boxes]
        verdicts = [(word, mask.shows(word.text)) for word in words]
        words = [word for word, shown in verdicts if shown]
        image = _only(image, [word.area * scale for word in words])
        for area in [*cells, *(word.area for word, shown in verdicts if not shown)]:
            image.set_rect((area * scale).irect, (0, 0, 0))
    # Sought among the words drawn, so that a guess at a hidden value marks nothing.
    marked = [*highlight, *_areas_of(quote or "", words)]
    for area in marked:
        if not (pixels := (area * scale).irect & image.irect).is_empty:
            _mark(image, pixels)
    if tops is not None and marked:
        bands = [(area.y0 - _AROUND, area.y1 + _AROUND) for area in marked] + [(y - _AROUND, y + _HEADER) for y in tops]
        image = _bands_of(image, [(round(top * zoom), round(bottom * zoom)) for top, bottom in bands])
    return bytes(image.tobytes("png"))


def _bands_of(image: pymupdf.Pixmap, bands: Sequence[tuple[int, int]]) -> pymupdf.Pixmap:
    """A grey line stands for what is left out between two of them."""
    import numpy

    rows = numpy.frombuffer(image.samples, numpy.uint8).reshape(image.height, image.width, 3).copy()
    kept = numpy.zeros(image.height, bool)
    for top, bottom in bands:
        kept[max(top, 0) : max(bottom, 0)] = True
    for end in numpy.flatnonzero(kept[:-1] & ~kept[1:])[: -1 if not kept[-1] else None]:
        rows[end - 2 : end + 1] = _CUT
    return (
        pymupdf.Pixmap(pymupdf.csRGB, image.width, int(kept.sum()), rows[kept].tobytes(), False)
        if kept.any()
        else image
    )


def _as_wide_as_its_column(box: Box, boxes: Sequence[Box]) -> pymupdf.Rect:
    """A bar of the figure's own width would give away its number of digits."""
    column = [other for other in boxes if other[0] <= box[2] + 3 and box[0] <= other[2] + 3]
    return pymupdf.Rect(min(other[0] for other in column) - 1, box[1], max(other[2] for other in column) + 1, box[3])


def _only(image: pymupdf.Pixmap, areas: Sequence[pymupdf.Rect]) -> pymupdf.Pixmap:
    """Copying what may be seen, rather than covering what may not, also drops pictures and drawn lettering."""
    blank = pymupdf.Pixmap(image.colorspace, image.irect, False)
    blank.clear_with(255)
    for area in areas:
        blank.copy(image, area.irect)
    return blank


def _mark(image: pymupdf.Pixmap, pixels: pymupdf.IRect) -> None:
    import numpy

    rows = numpy.frombuffer(image.samples_mv, numpy.uint8).reshape(image.height, image.width, 3)
    part = rows[pixels.y0 - image.y : pixels.y1 - image.y, pixels.x0 - image.x : pixels.x1 - image.x]
    numpy.minimum(part, numpy.array(_MARKER, numpy.uint8), out=part)


def _areas_of(quote: str, words: Sequence[_Word]) -> list[pymupdf.Rect]:
    """Spacing and punctuation differ between a quotation and the page, so only letters and digits are compared."""
    pieces = [_letters(word.text) for word in words]
    owners = [place for place, piece in enumerate(pieces) for _ in piece]
    text, sought = "".join(pieces), _letters(quote)
    if not sought:
        return []
    # Where the file's order of words is not the reading order, the two ends still show the place.
    parts = [sought] if sought in text else [sought[:_QUOTE_ENDS], sought[-_QUOTE_ENDS:]]
    starts = ((text.find(part), len(part)) for part in parts)
    spans = (words[owners[start] : owners[start + size - 1] + 1] for start, size in starts if start >= 0)
    return [word.area + pymupdf.Rect(-1.5, 0, 1.5, 0) for span in spans for word in span]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
