"""What a PDF page paints, from a listing that costs much less than drawing it."""

import ctypes
import re
import sys
from functools import lru_cache
from typing import Any, NamedTuple

import pymupdf

from pincite.domain.documents import Box

_TEXT, _SHAPE = 0, 3
_THICKEST_RULE = 3.0
_DARK_INK, _LIGHT_FILL, _FAINTEST_RULE = 150, 175, 225
_COLOUR = re.compile(r"color: ?#(\w{6})")
_RAISED_MARK = re.compile(r"<sup>(?:<[bit]+>)*<span[^>]*> ?(?:\d[\d,; ]{0,8}|[a-hA-H](?:, ?\w)*)\)? ?<")
_ONLY_BULLETS = r"(?:&#x(?:(?:f0)?(?:b7|a7|20)|2022|a0);| )*<"
_SYMBOLS = re.compile(rf"font-family:(?:Symbol|Wingdings|Webdings|(?:ITC)?(?:Zapf)?Dingbats)[^>]*>(?!{_ONLY_BULLETS})")
_RIGHT_TO_LEFT = re.compile(r"&#x(?:[567][\da-f]{2}|f[b-e][1-9a-f][\da-f]);")
_SMALLEST_BOX, _LARGEST_BOX = 6, 18
_SPAN_STYLE = re.compile(r';font-size:([^"]*)">(?!\s*<)|;font-size:([^"]*)"><[bist]')


class Marks(NamedTuple):
    has_unpainted_text: bool
    may_hide_text: bool
    """False where all text is dark and of a normal size, with nothing over it and nothing dark behind it."""
    may_have_grid: bool
    has_special_text: bool
    """Raised marks, symbol fonts or right-to-left letters, which are read character by character."""
    squat_blocks: dict[int, int]
    """The blocks of text that are not so long and low that they must be level, and their places among those of text."""
    rules: list[Box]
    squares: list[Box]
    """Outlines of the size of a tick box."""
    small_shapes: list[Box]


@lru_cache(maxsize=1024)
def _lightness(description: str) -> float | None:
    found = _COLOUR.search(description)
    return found and sum(weight * part for weight, part in zip((0.3, 0.59, 0.11), bytes.fromhex(found[1]), strict=True))


def page_marks(page: pymupdf.Page, text: pymupdf.TextPage) -> Marks:
    """`text` must have been made with TEXT_COLLECT_VECTORS."""
    html = text.extractHTML()
    styles = {plain or styled for plain, styled in set(_SPAN_STYLE.findall(html))}
    inks = [_lightness(style) for style in styles]
    suspect = any(ink is None or ink > _DARK_INK for ink in inks) or any(s.startswith(("0.", "1.")) for s in styles)
    written: list[tuple[float, float, float, float]] = []
    uprights: set[int] = set()
    outlines, is_rotated, has_free_strokes = 0, bool(page.rotation), False
    squat, rules, small = {}, [], []
    squares: list[Box] = []
    for left, top, right, bottom, description, number, kind in _blocks_of(text):
        if kind == _TEXT:
            written.append((left + 2, top + 3, right - 2, bottom - 3))
            if is_rotated or (bottom - top > 0.1 * (right - left) and (bottom - top > 16 or len(description) < 6)):
                squat[number] = len(written) - 1
        elif kind == _SHAPE and bottom - top <= _THICKEST_RULE:
            if right - left > _THICKEST_RULE and (_lightness(description) or 0) < _FAINTEST_RULE:
                rules.append((left, top, right, bottom))
        elif kind == _SHAPE:
            lightness = _lightness(description) or 0
            if right - left <= _THICKEST_RULE:
                if lightness < _FAINTEST_RULE and bottom - top > 2 * _THICKEST_RULE:
                    uprights.add(round(left / 4))
                continue
            if right - left < _LARGEST_BOX and bottom - top < _LARGEST_BOX and lightness < _FAINTEST_RULE:
                small.append((left, top, right, bottom))
                is_square = abs(right - left - bottom + top) < 1.5 and right - left > _SMALLEST_BOX
                squares += (
                    small[-1:] if is_square and "stroked" in description and "is-rect: true" in description else ()
                )
            if "stroked" in description:
                has_free_strokes |= "is-rect: false" in description
                outlines += 1 if "is-rect: true" in description else 4 * (bottom - top > 20)
            suspect = (
                suspect
                or lightness < _LIGHT_FILL
                or any(y0 < bottom and top < y1 and x0 < right and left < x1 for x0, y0, x1, y1 in written)
            )
    if has_free_strokes:
        _add_strokes(page, rules, small)
    has_grid = len(uprights) + 2 * min(outlines, 1) >= 3 or outlines >= 4
    is_special = any(pattern.search(html) for pattern in (_RAISED_MARK, _SYMBOLS, _RIGHT_TO_LEFT))
    return Marks(None in inks, suspect, has_grid, is_special, squat, rules, squares, small)


def _blocks_of(text: pymupdf.TextPage) -> list[tuple[Any, ...]]:
    """PyMuPDF 2.2 counts one reference too many to each block, and so would keep 120 kB for a page of statements."""
    blocks: list[tuple[Any, ...]] = text.extractBLOCKS()
    sound = [(blocks,)]
    if pymupdf.VersionBind.split(".")[:2] == ["2", "2"]:
        for index in range(len(blocks)):
            if sys.getrefcount(blocks[index]) > sys.getrefcount(sound[0]):
                ctypes.pythonapi.Py_DecRef(ctypes.c_void_p(id(blocks[index])))
    return blocks


def _add_strokes(page: pymupdf.Page, rules: list[Box], small: list[Box]) -> None:
    """The listing gives a stroke that is not one straight line a box far larger than it is."""
    matrix = page.rotation_matrix

    def placed(*corners: float) -> Box:
        box = pymupdf.Rect(corners).normalize() * matrix
        return box.x0, box.y0, box.x1, box.y1

    for path in page.get_cdrawings():
        if path["type"] == "s" and min(path.get("color") or (1,)) < _FAINTEST_RULE / 255:
            left, top, right, bottom = path["rect"]
            if 1 < right - left < _LARGEST_BOX and 1 < bottom - top < _LARGEST_BOX:
                small.append(placed(left, top, right, bottom))
            ends = (item[1:] for item in path["items"] if item[0] == "l")
            rules += [placed(*a, *b) for a, b in ends if abs(a[1] - b[1]) < 1 and abs(a[0] - b[0]) > _THICKEST_RULE]
