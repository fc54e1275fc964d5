"""What a PDF page paints, from a listing that costs much less than drawing it."""

import re
from functools import lru_cache
from typing import NamedTuple

import pymupdf

from pincite.domain.documents import Box
from pincite.readers.pdf.overlays import turn_of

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
    turns: dict[int, int | None]
    """The `turn_of` each block of text that is not level, by its place among the blocks of text."""
    rules: list[Box]
    squares: list[Box]
    """Outlines of the size of a tick box."""
    small_shapes: list[Box]


@lru_cache(maxsize=1024)
def _lightness(colour: int) -> float:
    red, green, blue = pymupdf.sRGB_to_rgb(colour)
    return float(0.3 * red + 0.59 * green + 0.11 * blue)


def _ink(style: str) -> float | None:
    """None for text that is not painted."""
    found = _COLOUR.search(style)
    return _lightness(int(found[1], 16)) if found else None


def page_marks(page: pymupdf.Page, text: pymupdf.TextPage) -> Marks:
    """`text` must have been made with TEXT_COLLECT_VECTORS."""
    html = text.extractHTML()
    styles = {plain or styled for plain, styled in set(_SPAN_STYLE.findall(html))}
    inks = [_ink(style) for style in styles]
    suspect = any(ink is None or ink > _DARK_INK for ink in inks) or any(s.startswith(("0.", "1.")) for s in styles)
    written: list[tuple[float, float, float, float]] = []
    uprights: set[int] = set()
    outlines, has_free_strokes = 0, False
    turns, rules, small = {}, [], []
    squares: list[Box] = []
    for block in text.extractDICT()["blocks"]:
        left, top, right, bottom = block["bbox"]
        kind = block["type"]
        if kind == _TEXT:
            # All the lines of a block run one way.
            if block["lines"] and (turn := turn_of(block["lines"][0]["dir"])) != 0:
                turns[len(written)] = turn
            written.append((left + 2, top + 3, right - 2, bottom - 3))
        elif kind == _SHAPE and bottom - top <= _THICKEST_RULE:
            if right - left > _THICKEST_RULE and _lightness(block["color"]) < _FAINTEST_RULE:
                rules.append((left, top, right, bottom))
        elif kind == _SHAPE:
            lightness = _lightness(block["color"])
            if right - left <= _THICKEST_RULE:
                if lightness < _FAINTEST_RULE and bottom - top > 2 * _THICKEST_RULE:
                    uprights.add(round(left / 4))
                continue
            if right - left < _LARGEST_BOX and bottom - top < _LARGEST_BOX and lightness < _FAINTEST_RULE:
                small.append((left, top, right, bottom))
                is_square = abs(right - left - bottom + top) < 1.5 and right - left > _SMALLEST_BOX
                if is_square and block["stroked"] and block["isrect"]:
                    squares.append(small[-1])
            if block["stroked"]:
                has_free_strokes |= not block["isrect"]
                outlines += 1 if block["isrect"] else 4 * (bottom - top > 20)
            suspect = (
                suspect
                or lightness < _LIGHT_FILL
                or any(y0 < bottom and top < y1 and x0 < right and left < x1 for x0, y0, x1, y1 in written)
            )
    if has_free_strokes:
        _add_strokes(page, rules, small)
    has_grid = len(uprights) + 2 * min(outlines, 1) >= 3 or outlines >= 4
    is_special = any(pattern.search(html) for pattern in (_RAISED_MARK, _SYMBOLS, _RIGHT_TO_LEFT))
    return Marks(None in inks, suspect, has_grid, is_special, turns, rules, squares, small)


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
