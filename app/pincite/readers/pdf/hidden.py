"""Find the text of a PDF page that a person would not see, by looking at the page as it is drawn.

Three looks, each dearer and rarer than the last: a thumbnail, a strip around the suspects, and every character.
"""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import Literal

import numpy as np
import pymupdf
from numpy.typing import NDArray

from pincite.domain.documents import Box
from pincite.readers.layout.lines import Word
from pincite.readers.pdf.characters import Character

Pixels = NDArray[np.uint8]
Fate = Literal["seen", "unseen", "blacked out"]

BLACKED_OUT = "█████"
SKETCH_ZOOM = 0.5
_CLOSE_ZOOM = 2.0
_LONGEST_SIDE = 4000
_LEAST_CONTRAST = 14
_DARK, _WHITE = 70, 240
_SMALLEST_HEIGHT = 1.6
_ACROSS = np.linspace(0, 1, 7)
_DOWN = np.array([0.42, 0.62])


class Picture:
    """A page, or a part of one, drawn in grey."""

    def __init__(self, drawing: pymupdf.DisplayList, zoom: float, clip: pymupdf.Rect | None = None) -> None:
        self.zoom = min(zoom, _LONGEST_SIDE / max(drawing.rect.width, drawing.rect.height, 1))
        matrix = pymupdf.Matrix(self.zoom, self.zoom)
        drawn = drawing.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY, alpha=False, clip=clip)
        self.pixels: Pixels = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)
        self._left, self._top = drawn.x, drawn.y

    def part(self, left: float, top: float, right: float, bottom: float) -> Pixels:
        x, y = max(0, round(left * self.zoom) - self._left), max(0, round(top * self.zoom) - self._top)
        width, height = max(2, round((right - left) * self.zoom)), max(2, round((bottom - top) * self.zoom))
        return self.pixels[y : y + height, x : x + width]


def may_hide_text(drawing: pymupdf.DisplayList, sketch: Picture, words: Sequence[Word]) -> bool:
    suspects = [word for word in _suspects(sketch, words) if any(map(str.isalnum, word[4]))]
    if not suspects:
        return False
    left, top, right, bottom, _ = zip(*suspects, strict=True)
    strip = Picture(drawing, _CLOSE_ZOOM, pymupdf.Rect(min(left), min(top), max(right), max(bottom)) & drawing.rect)
    return any(_looks_hidden(strip, word) for word in suspects)


def _suspects(sketch: Picture, words: Sequence[Word]) -> list[Word]:
    """The words that are tiny, or whose middle is blank or partly solid dark."""
    if not words or not sketch.pixels.size:
        return []
    boxes = np.fromiter(chain.from_iterable([word[:4] for word in words]), np.float32).reshape(-1, 4) * sketch.zoom
    widths, heights = boxes[:, 2:3] - boxes[:, 0:1], boxes[:, 3:4] - boxes[:, 1:2]
    inset = np.minimum(1.0, widths / 6)
    height, width = sketch.pixels.shape
    x = (boxes[:, 0:1] + inset + (widths - 2 * inset) * _ACROSS).astype(np.intp).clip(0, width - 1)
    y = (boxes[:, 1:2] + heights * _DOWN).astype(np.intp).clip(0, height - 1)
    samples = sketch.pixels.ravel()[y.T[:, None, :] * width + x.T[None, :, :]]
    # Ink blurs to a middle grey in a thumbnail, so a short word can be even without being hidden.
    is_even = (samples.max(axis=1) - samples.min(axis=1)).max(axis=0) < _LEAST_CONTRAST / 2
    is_blank = is_even & ((widths[:, 0] > 4) | (samples.min(axis=(0, 1)) > _WHITE))
    is_dark = (samples.max(axis=0) < _DARK / 2).any(axis=0) | (is_even & (samples.max(axis=(0, 1)) < _DARK))
    is_tiny = heights[:, 0] < _SMALLEST_HEIGHT * sketch.zoom
    return [words[index] for index in np.flatnonzero(is_blank | is_dark | is_tiny).tolist()]


def _looks_hidden(picture: Picture, word: Word) -> bool:
    left, top, right, bottom, _ = word
    height, inset = bottom - top, min(1.0, (right - left) / 8)
    band = picture.part(left + inset, top + 0.3 * height, right - inset, bottom - 0.25 * height)
    if height < _SMALLEST_HEIGHT or not band.size:
        return height < _SMALLEST_HEIGHT
    solid = (band.max(axis=0) < _DARK).tobytes()
    return (
        bool(np.ptp(band, axis=1).max() < _LEAST_CONTRAST)
        or b"\1" * max(3, round(0.7 * height * picture.zoom)) in solid
    )


class Sight:
    """Looks at every character of a page. `marked` areas await redaction."""

    def __init__(self, drawing: pymupdf.DisplayList, marked: Sequence[pymupdf.Rect], *, over_a_scan: bool) -> None:
        self._picture = Picture(drawing, _CLOSE_ZOOM)
        self._marked = marked
        self._over_a_scan = over_a_scan
        self.found_hidden = False

    def visible(self, line: list[Character]) -> list[Character]:
        """The line with a space for what is unseen, and a bar for what is blacked out."""
        shown: list[Character] = []
        for is_space, group in groupby(line, lambda character: character.text.isspace()):
            word = list(group)
            fates: list[Fate] = ["seen"] * len(word) if is_space else self._fates(word, line)
            for fate, pairs in groupby(zip(word, fates, strict=True), lambda pair: pair[1]):
                run = [character for character, _ in pairs]
                self.found_hidden |= fate != "seen"
                shown += run if fate == "seen" else _in_place_of(run, fate)
        return shown

    def _fates(self, word: list[Character], line: list[Character]) -> list[Fate]:
        fates = [self._fate(character, line) for character in word]
        letters = [fate for fate, character in zip(fates, word, strict=True) if character.text.isalnum()]
        if letters and "seen" not in letters:
            return [letters[0]] * len(fates)
        # A comma or a thin letter can miss the place looked at. Hidden text comes in runs.
        hidden = sum(fate != "seen" for fate in letters)
        if hidden < 2 and not any(pymupdf.Rect(c.box).intersects(area) for c in word for area in self._marked):
            return ["seen"] * len(fates)
        return [
            fate if character.text.isalnum() or not index else fates[index - 1]
            for index, (fate, character) in enumerate(zip(fates, word, strict=True))
        ]

    def _fate(self, character: Character, line: list[Character]) -> Fate:
        left, top, right, bottom = character.box
        if any(area.contains(pymupdf.Point((left + right) / 2, (top + bottom) / 2)) for area in self._marked):
            return "blacked out"
        width, height = right - left, bottom - top
        patch = self._picture.part(left + 0.1 * width, top + 0.3 * height, right - 0.1 * width, bottom - 0.25 * height)
        if not patch.size or width <= 0:
            return "seen"
        darkest, lightest = int(patch.min()), int(patch.max())
        if lightest - darkest < _LEAST_CONTRAST and lightest < _DARK:
            return "blacked out"
        if self._over_a_scan:
            return "seen"
        style = character.style
        is_white = min(pymupdf.sRGB_to_rgb(style.colour)) > _WHITE
        is_white_on_white = is_white and self._is_on_white([other for other in line if other.style is style])
        is_unseen = not style.alpha or max(height, style.size) < _SMALLEST_HEIGHT or is_white_on_white
        return "unseen" if is_unseen or lightest - darkest < _LEAST_CONTRAST else "seen"

    def _is_on_white(self, run: list[Character]) -> bool:
        behind = self._picture.part(*_box_around(run))
        return bool(behind.size) and float((behind > _WHITE).mean()) > 0.65


def _box_around(run: list[Character]) -> Box:
    left, top, right, bottom = zip(*(character.box for character in run), strict=True)
    return min(left), min(top), max(right), max(bottom)


def _in_place_of(run: list[Character], fate: Fate) -> list[Character]:
    texts = [" "] if fate == "unseen" else [" ", *BLACKED_OUT, " "]
    return [run[0]._replace(text=text, box=_box_around(run)) for text in texts]
