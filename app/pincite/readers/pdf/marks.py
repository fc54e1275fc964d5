"""What a PDF page paints, from a listing that costs much less than drawing it."""

import re
from functools import lru_cache
from typing import NamedTuple

import pymupdf

_TEXT, _SHAPE = 0, 3
_THICKEST_RULE = 3.0
_DARK_INK, _LIGHT_FILL, _FAINTEST_RULE = 150, 175, 225
_COLOUR = re.compile(r"color: ?#(\w{6})")
_SPAN_STYLE = re.compile(r';font-size:([^"]*)">(?!\s*<)|;font-size:([^"]*)"><[bist]')


class Marks(NamedTuple):
    has_unpainted_text: bool
    may_hide_text: bool
    """False where all text is dark and of a normal size, with nothing over it and nothing dark behind it."""
    may_have_grid: bool


@lru_cache(maxsize=1024)
def _lightness(description: str) -> float | None:
    found = _COLOUR.search(description)
    return found and sum(weight * part for weight, part in zip((0.3, 0.59, 0.11), bytes.fromhex(found[1]), strict=True))


def page_marks(text: pymupdf.TextPage) -> Marks:
    """`text` must have been made with TEXT_COLLECT_VECTORS."""
    styles = {plain or styled for plain, styled in set(_SPAN_STYLE.findall(text.extractHTML()))}
    inks = [_lightness(style) for style in styles]
    suspect = any(ink is None or ink > _DARK_INK for ink in inks) or any(s.startswith(("0.", "1.")) for s in styles)
    written: list[tuple[float, float, float, float]] = []
    uprights: set[int] = set()
    outlines = 0
    for left, top, right, bottom, description, _, kind in text.extractBLOCKS():
        if kind == _TEXT:
            written.append((left + 2, top + 3, right - 2, bottom - 3))
        elif kind == _SHAPE and bottom - top > _THICKEST_RULE:
            lightness = _lightness(description) or 0
            if right - left <= _THICKEST_RULE:
                if lightness < _FAINTEST_RULE and bottom - top > 2 * _THICKEST_RULE:
                    uprights.add(round(left / 4))
                continue
            if "stroked" in description:
                outlines += 1 if "is-rect: true" in description else 4 * (bottom - top > 20)
            suspect = (
                suspect
                or lightness < _LIGHT_FILL
                or any(y0 < bottom and top < y1 and x0 < right and left < x1 for x0, y0, x1, y1 in written)
            )
    return Marks(None in inks, suspect, len(uprights) + 2 * min(outlines, 1) >= 3 or outlines >= 4)
