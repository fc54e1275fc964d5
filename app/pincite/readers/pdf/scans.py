"""Decide whether a PDF page needs OCR."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pymupdf

from pincite.readers.layout.lines import Word
from pincite.readers.pdf.hidden import Picture

FEW_WORDS = 40
"""A stamp, a header and a footer."""
_LEGEND_BAND = 0.22
_LARGE_PICTURE_PIXELS = 250_000
_LEAST_OUTLINED_LETTERS = 60
_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff\x00-\x08\x0e-\x1f\x80-\x9f]")
_MISREAD_NUMBER = re.compile(r"\d[IlOZ]\d|[IlOZ]\d[IlOZ\d]\d|\d\d[IlO](?![A-Za-z])|\d[,.]\d?[IlOS]\d")
_NOT_LETTERS = bytes(code for code in range(256) if not (code < 128 and chr(code).isalpha()))
# Without the brackets and stars of "[***]", which fills the pages of published contracts.
_NOT_SYMBOLS = bytes(code for code in range(256) if chr(code) not in "!\"#&'+;<=>?@\\^`{}~")


class Pictures(NamedTuple):
    cover: float = 0.0
    """The share of the page under pictures that look like print on paper."""
    has_text_layer: bool = False
    """Its text is invisible or behind a picture of the page, as an earlier OCR leaves it."""
    has_outlined_text: bool = False


def may_be_a_scan(picture_pixels: int, word_count: int) -> bool:
    return word_count < FEW_WORDS or picture_pixels >= _LARGE_PICTURE_PIXELS


def survey(page: pymupdf.Page, sketch: Picture) -> Pictures:
    marks = [(kind, pymupdf.Rect(box)) for kind, box, *_ in page.get_bboxlog()]
    whole = page.rect * page.derotation_matrix
    pictures = [(i, box & whole) for i, (kind, box) in enumerate(marks) if kind in ("fill-image", "fill-imgmask")]
    area = max(whole.get_area(), 1)
    cover = sum(box.get_area() for _, box in pictures if _is_print(sketch, box * page.rotation_matrix)) / area
    large = [(order, box) for order, box in pictures if box.get_area() > 0.05 * area]
    texts = [(order, kind, box) for order, (kind, box) in enumerate(marks) if kind.endswith("-text")]
    layered = sum(
        box.get_area()
        for order, kind, box in texts
        if any(picture.intersects(box) and (kind == "ignore-text" or later > order) for later, picture in large)
    )
    is_layer = (
        layered > 0.5 * sum(box.get_area() for _, _, box in texts) and sum(b.get_area() for _, b in large) > 0.5 * area
    )
    letters = sum(kind == "fill-path" and 2 < box.height < 30 and box.width < 8 * box.height for kind, box in marks)
    return Pictures(min(cover, 1.0), is_layer, letters >= _LEAST_OUTLINED_LETTERS)


def _is_print(sketch: Picture, box: pymupdf.Rect) -> bool:
    """Mostly one light tone, with something on it. A photograph is not."""
    import numpy

    pixels = sketch.part(box.x0, box.y0, box.x1, box.y1)
    if not pixels.size:
        return False
    paper = float(numpy.percentile(pixels[::2, ::2], 75))
    return paper > 140 and float((pixels > paper - 45).mean()) > 0.55 and float(pixels.min()) < paper - 25


def is_mostly_picture(pictures: Pictures, word_count: int) -> bool:
    if not word_count:
        return pictures.cover > 0.04 or pictures.has_outlined_text
    return word_count < FEW_WORDS and pictures.cover > 0.4


def legend_around_a_scan(pictures: Pictures, words: Sequence[Word], height: float) -> list[Word]:
    """The words of stamps and legends at the head and foot of a scan, if the page has hardly any others."""
    if pictures.cover <= 0.5:
        return []
    legend = [word for word in words if word[3] < _LEGEND_BAND * height or word[1] > (1 - _LEGEND_BAND) * height]
    return legend if len(words) - len(legend) < FEW_WORDS // 2 else []


def is_garbage(text: str) -> bool:
    """A font with no usable character map yields unknown characters, symbols, or letters of no language."""
    sample = text[:1500]
    if not sample.isprintable() or "\ufffd" in sample:
        unmapped = len(_UNMAPPED.findall(sample))
        if unmapped > 10 and unmapped > 0.3 * len(sample):
            return True
    plain = sample.encode("ascii", "ignore")
    letters = plain.translate(None, _NOT_LETTERS)
    if len(plain) > 60 and len(plain.translate(None, _NOT_SYMBOLS)) > 0.25 * len(plain) and len(set(plain)) > 20:
        return True
    vowels = len(letters) - len(letters.translate(None, b"aeiouyAEIOUY"))
    is_prose = len(letters) > max(80, 0.7 * len(sample)) and len(set(letters)) > 15
    rare = len(letters) - len(letters.translate(None, b"jkqvwzJKQVWZ"))
    return is_prose and (vowels < 0.2 * len(letters) or rare > 0.25 * len(letters))


def is_poor_ocr(text: str) -> bool:
    return bool(_MISREAD_NUMBER.search(text))
