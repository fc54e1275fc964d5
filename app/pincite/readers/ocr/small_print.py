"""Finds the lines of print that the detector has passed over, as it does below about four points."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from pincite.readers.ocr.engine import Image, Quad

_DARKER_THAN_PAPER = 35
_LINES_ON_A_PAGE = 120
"""The body of a line of small print is no taller than this share of the page."""
_WIDEST_SPACE = 1 / 200
_NARROWEST_LINE = 1 / 25
_LEAST_FILL = 0.2
_LEAST_VARIETY = 0.15
_LEAST_CHANGE = 0.06


def unread_lines(image: Image, read: Sequence[Quad]) -> list[Quad]:
    """Rows of letter-like ink outside what has been read. Rules, dots, specks and line drawings make none."""
    side = max(image.shape)
    darkness = cv2.subtract(np.full_like(image, np.median(image[::16, ::16])), image)
    for quad in read:
        cv2.fillConvexPoly(darkness, quad.round().astype(np.int32), [0])
    # Most rows are blank by now. One is kept after each run of inked rows, so that marks stay apart.
    is_inked = darkness.max(axis=1) > _DARKER_THAN_PAPER
    if not is_inked.any():
        return []
    rows = np.flatnonzero(is_inked | np.roll(is_inked, 1))
    darkness = darkness[rows]
    _, labels, marks, _ = cv2.connectedComponentsWithStats((darkness > _DARKER_THAN_PAPER).astype(np.uint8))
    widths, heights, areas = (marks[:, part] for part in (cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT, cv2.CC_STAT_AREA))
    fill = areas / np.maximum(widths * heights, 1)
    is_dot = (fill > 0.7) & (widths <= 1.5 * heights) & (heights <= 1.5 * widths)
    is_print = (fill >= _LEAST_FILL) & (heights > 1)
    is_print[0] = False
    space = np.ones((1, int(side * _WIDEST_SPACE) + 1), np.uint8)
    joined = cv2.morphologyEx(is_print[labels].astype(np.uint8), cv2.MORPH_CLOSE, space)
    count, patches, boxes, _ = cv2.connectedComponentsWithStats(joined)
    # A blurred "o" is a dot too, so dots are told from letters by their company.
    dotted, lettered = (np.bincount(patches[(is_print & kind)[labels]], minlength=count) for kind in (is_dot, ~is_dot))
    return [
        _padded(left, int(rows[top]) + start, width, end - start)
        for left, top, width, height, _ in boxes[lettered > dotted].tolist()
        if width >= max(side * _NARROWEST_LINE, height)
        for start, end in _lines_in(darkness[top : top + height, left : left + width])
        if end - start <= side / _LINES_ON_A_PAGE
    ]


def _lines_in(patch: Image) -> Iterator[tuple[int, int]]:
    """Close lines run together, but the rows through their letters' bodies are the darkest."""
    rows = patch.mean(axis=1)
    edges = np.flatnonzero(np.diff(rows > 0.6 * rows.max(), prepend=False, append=False)).tolist()
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        along = patch[start:end].mean(axis=0)
        inked = along[along > _DARKER_THAN_PAPER / 2]
        if len(inked) > 2 * (step := end - start) and not _is_rule(inked, step):
            yield start, end


def _is_rule(darkness: Image, letter_width: int) -> bool:
    """Along print the darkness changes from letter to letter. Along a rule it is even, or changes only slowly."""
    change = np.median(np.abs(darkness[letter_width:] - darkness[:-letter_width]))
    return bool(darkness.std() < _LEAST_VARIETY * darkness.mean() or change < _LEAST_CHANGE * darkness.mean())


def _padded(left: int, top: int, width: int, body: int) -> Quad:
    start, end, upper, lower = left - body, left + width + body, top - 0.75 * body, top + 1.6 * body
    return np.array([[start, upper], [end, upper], [end, lower], [start, lower]])
