"""Read a picture of a page: turn it upright, straighten it, and lay out the words that OCR finds."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean, median
from typing import Any

import cv2
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pincite.domain.documents import Block, Box, Page
from pincite.domain.text import scrub
from pincite.readers.layout.lines import Word
from pincite.readers.layout.page import page_blocks
from pincite.readers.layout.placement import with_boxes
from pincite.readers.ocr.engine import Character, Image, Quad, cut_out, find_lines, recognise, recognise_quickly
from pincite.readers.ocr.small_print import unread_lines

_FIRST_SIDE, _CLOSER_SIDE = 1120, 1600
_LEAST_LINE_PIXELS = 15
_LEAST_LEGIBLE_PIXELS = 6
_MOST_SMALL_LINES = 200
_TWO_LINES = 1.6
_SLIGHT_TILT = 5
_SURELY_UPRIGHT = 0.97
_LEAST_LINE_CONFIDENCE = 0.6
_SURE_LETTER = 0.8
_SURE_SIGN = 0.97
_SURE_DIGIT = 0.99
_CERTAIN_DIGIT = 0.999
"""Nearly every clean digit reaches this. The quick recogniser is believed about no other."""
_SURE_SMALL_LINE = 0.95
_LOOSE_MARGIN = 0.1
_ABOVE_A_DOT = 0.55
"""A share of a line's height, from its top."""
_NUMBER = re.compile(r"\d+(?:[,.]\d+)*")
_WITH_SIGNS = re.compile(r"[^\s\d]?\d+[^\s\d]?")
# A letter that looks like a digit, among digits, is a misreading however sure the model was.
_LOOK_ALIKE = re.compile(r"\d[,.]?[OolIS|][,.]?\d|^\W*[OlI][,.]?\d\d")


def read_picture(image: Image, number: int, points_per_pixel: float) -> Page:
    """Boxes are in points on the picture as it was given."""
    quads = find_lines(image, _FIRST_SIDE)
    upright, transform = _rotated(image, tilt := _tilt(image, quads))
    if abs(tilt) < _SLIGHT_TILT and _is_large_print(quads, _FIRST_SIDE / max(image.shape)) and not _run_together(quads):
        quads = [quad @ transform[:, :2].T + transform[:, 2] for quad in quads]
    else:
        quads = find_lines(upright, _CLOSER_SIDE)
    lines = [(quad, line) for quad in quads if _confidence(line := _read_line(upright, quad)) >= _LEAST_LINE_CONFIDENCE]
    passed_over = unread_lines(upright, [quad for quad, _ in lines])
    tried = ((quad, _read_line(upright, quad)) for quad in passed_over[:_MOST_SMALL_LINES])
    small = [(quad, line) for quad, line in tried if _confidence(line) >= _SURE_SMALL_LINE]
    has_unread_print = len(small) < len(passed_over) or any(_confidence(line) < _SURE_LETTER for _, line in lines)
    # A watermark or a rubber stamp runs at a slant.
    stamps = [
        Block(scrub("".join(c.text for c in line)).strip(), "margin") for quad, line in lines if _is_slanted(quad)
    ]
    lines = [(quad, line) for quad, line in lines if not _is_slanted(quad)]
    if not lines and not small:
        return Page(number, tuple(stamps), ocr=True, has_unread_print=has_unread_print)
    usual_height = median(_size(quad)[1] for quad, _ in lines or small)
    words, doubts = [], []
    for quad, line in (*lines, *small):
        for (left, top, right, bottom), characters in _words(quad, line, usual_height):
            text = scrub("".join(character.text for character in characters))
            scale = points_per_pixel
            word: Word = (left * scale, top * scale, right * scale, bottom * scale, text)
            words += [word] if text else []
            doubts += [word] if _is_doubtful(text, characters) else []
    back = cv2.invertAffineTransform(transform) * [1, 1, points_per_pixel]
    blocks = (_with_doubts(block, doubts) for block in page_blocks(words, upright.shape[1] * points_per_pixel))
    placed = (with_boxes(block, lambda box: _moved(box, back)) for block in blocks)
    return Page(number, (*placed, *stamps), ocr=True, has_unread_print=has_unread_print)


def _is_large_print(quads: Sequence[Quad], zoom: float) -> bool:
    """Finding lines costs by the pixel, so only small print is looked at again more closely."""
    return bool(quads) and median(_size(quad)[1] for quad in quads) * zoom >= _LEAST_LINE_PIXELS


def _run_together(quads: Sequence[Quad]) -> bool:
    """From afar, the figures of closely set rows merge into one box, as tall as two lines and not much wider."""
    sizes = list(map(_size, quads))
    usual = median(height for _, height in sizes)
    return any(height > _TWO_LINES * usual and width < 3 * height for width, height in sizes)


def _is_slanted(quad: Quad) -> bool:
    (width, height), (across, down) = _size(quad), quad[1] - quad[0]
    return width > 2 * height and abs(float(down)) > 0.2 * abs(float(across))


def _size(quad: Quad) -> tuple[float, float]:
    return float(np.linalg.norm(quad[1] - quad[0])), float(np.linalg.norm(quad[3] - quad[0]))


def _confidence(line: Sequence[Character]) -> float:
    return fmean(character.confidence for character in line) if line else 0.0


def _read_line(image: Image, quad: Quad) -> list[Character]:
    width, height = _size(quad)
    if height >= 4 * width or height < _LEAST_LEGIBLE_PIXELS:
        return []
    if _is_sure(line := recognise_quickly(picture := _without_leader(cut_out(image, quad)))):
        return line
    line = recognise(picture)
    margin = round(_LOOSE_MARGIN * len(picture))
    if _weakest(line) >= _SURE_LETTER or _is_sure(line) or not margin:
        return line
    # A line that was found from afar has wide margins, which leave its letters smaller than they need be.
    closer = recognise(picture[margin:-margin])
    return closer if len(closer) >= len(line) and _weakest(closer) > _weakest(line) else line


def _without_leader(line: Image) -> Image:
    """Before a row of dots the model drops letters, and reads "Total assets....." as "Total aset.."."""
    paper, height = int(np.median(line[::2, ::4])), len(line)
    ink = line < (paper + int(line.min())) / 2
    letters = np.flatnonzero(ink[round(0.15 * height) : round(_ABOVE_A_DOT * height)].any(axis=0))
    end = int(letters[-1]) + 1 if len(letters) else line.shape[1]
    dots = np.flatnonzero(np.diff(ink[round(_ABOVE_A_DOT * height) :, end:].any(axis=0).view(np.int8)) > 0)
    if len(dots) > 1:
        line[:, end + dots[0] :] = paper
    return line


def _is_sure(line: Sequence[Character]) -> bool:
    """Of every letter, and surer still of a number. Which kind of apostrophe it is does not matter."""
    text = "".join(character.text[0] for character in line)
    least = [_SURE_LETTER if letter.isalnum() else 0 for letter in text]
    for pattern, confidence in ((_WITH_SIGNS, _SURE_SIGN), (_NUMBER, _CERTAIN_DIGIT)):
        for found in pattern.finditer(text):
            least[found.start() : found.end()] = [confidence] * len(found[0])
    if any(character.confidence < needed for character, needed in zip(line, least, strict=True)):
        return False
    return _confidence(line) >= _SURE_SMALL_LINE


def _weakest(line: Sequence[Character]) -> float:
    return min((character.confidence for character in line if not character.text.isspace()), default=0.0)


def _tilt(image: Image, quads: Sequence[Quad]) -> float:
    """By how many degrees the page must turn anticlockwise for its lines to run from left to right."""
    quads = [quad for quad in quads if max(_size(quad)) > 2.5 * min(_size(quad))]
    if not quads:
        return 0.0
    if sum(height - width for width, height in map(_size, quads)) > 0:
        quads = [np.roll(quad, -1, axis=0) for quad in quads]
    longest = sorted(quads, key=lambda quad: -_size(quad)[0] / _size(quad)[1])[:25]
    angle = median(float(np.degrees(np.arctan2(*(quad[1] - quad[0])[::-1]))) for quad in longest)
    samples = [line[:, : 10 * line.shape[0]] for line in (cut_out(image, quad) for quad in longest[:5])]
    opening = [character for line in samples[:2] for character in recognise_quickly(line) or recognise(line)]
    if len(opening) > 20 and _confidence(opening) > _SURELY_UPRIGHT:
        return _refined(image, angle)
    as_it_is, turned = (
        sum(c.confidence**4 for line in samples for c in recognise(np.rot90(line, quarters).copy()))
        for quarters in (0, 2)
    )
    return _refined(image, angle) + (180 if turned > as_it_is else 0)


def _refined(image: Image, angle: float) -> float:
    """Across a wide table, half a degree moves a figure to the next row. Level rows make the sharpest profile."""
    step = max(1, max(image.shape) // 1200)
    edges = np.abs(np.diff(image[::step, ::step].astype(np.int16), axis=int(abs(angle) < 45))) > 60
    rows, columns = np.nonzero(edges)
    if not len(rows):
        return angle
    jitter = np.random.default_rng(0).random((2, len(rows)))  # Or the pixel grid itself would favour no tilt.
    y, x = rows + jitter[0], columns + jitter[1]

    def sharpness(degrees: float) -> float:
        heights = y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))
        return float((np.bincount((heights - heights.min()).astype(int)).astype(float) ** 2).sum())

    return max((round(angle, 1) + twentieth / 20 for twentieth in range(-30, 31)), key=sharpness)


def _rotated(image: Image, degrees: float) -> tuple[Image, NDArray[Any]]:
    height, width = image.shape
    transform = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ transform.T
    transform[:, 2] = -corners.min(axis=0)
    size = np.ptp(corners, axis=0).round().astype(int).tolist()
    paper = [float(np.median(image[::16, ::16]))]
    return cv2.warpAffine(image, transform, size, flags=cv2.INTER_CUBIC, borderValue=paper), transform


def _words(quad: Quad, line: list[Character], usual_height: float) -> Iterator[tuple[Box, list[Character]]]:
    """Boxes shaped like a PDF's, which is what the layout is tuned on."""
    left, right = float(quad[:, 0].min()), float(quad[:, 0].max())
    middle, found_height = float(quad[:, 1].mean()), _size(quad)[1]
    # The detector pads a line by an amount that depends on its length.
    height = 0.85 * (usual_height if 0.5 * usual_height < found_height < 1.4 * usual_height else found_height)
    groups: list[list[Character]] = [[]]
    for character in line:
        gap = (character.place - groups[-1][-1].place) * (right - left) if groups[-1] else 0
        if character.text.isspace() or gap > 1.5 * height:
            groups.append([])
        if not character.text.isspace():
            groups[-1].append(character)
    end = None
    for group in filter(None, groups):
        first, last = (left + character.place * (right - left) for character in (group[0], group[-1]))
        start, stop = first - _half_width(group[0]) * height, last + _half_width(group[-1]) * height
        if end is not None and start - end < height:
            start = end + 0.25 * height
        end = max(stop, start + 0.1 * height)
        yield (start, middle - height / 2, end, middle + height / 2), group


def _half_width(character: Character) -> float:
    return 0.4 if character.text >= "\u2e80" or character.text in "—%MW" else 0.22


def _is_doubtful(text: str, characters: list[Character]) -> bool:
    if not any(character.text.isdigit() for character in characters):
        return False
    telling = (c for c in characters if c.text.isdigit() or (len(text) < 16 and c is not characters[-1]))
    is_unsure = any(c.confidence < (_SURE_DIGIT if c.text.isdigit() else _SURE_SIGN) for c in telling)
    return is_unsure or bool(_LOOK_ALIKE.search(text))


def _with_doubts(block: Block, doubts: list[Word]) -> Block:
    def holds_one(box: Box | None) -> bool:
        middles = (((word[0] + word[2]) / 2, (word[1] + word[3]) / 2) for word in doubts)
        return box is not None and any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for x, y in middles)

    if not holds_one(block.box):
        return block
    if block.table is None:
        return replace(block, doubtful=True)
    rows = tuple(
        replace(row, cells=tuple(replace(cell, doubtful=holds_one(cell.box)) for cell in row.cells))
        for row in block.table.rows
    )
    return replace(block, doubtful=True, table=replace(block.table, rows=rows))


def _moved(box: Box, transform: NDArray[Any]) -> Box:
    corners = np.array([[x, y, 1] for x in box[::2] for y in box[1::2]]) @ transform.T
    (left, top), (right, bottom) = corners.min(axis=0).round(1).tolist(), corners.max(axis=0).round(1).tolist()
    return left, top, right, bottom
