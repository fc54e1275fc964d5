"""Read tables whose cells are boxed in by lines. The lines show wrapped text and merged cells, as words cannot."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import pymupdf
from msgspec.structs import replace

from pincite.domain.documents import Block, Box
from pincite.readers.layout.lines import Word, build_lines
from pincite.readers.layout.page import page_blocks
from pincite.readers.layout.paragraphs import join_lines
from pincite.readers.tables.cells import cell_blocks, spanned, typed
from pincite.readers.tables.rows import is_figure

_SLACK = 3.0
_FAINTEST = 0.9
_MOST_RULES = 400

Place = tuple[int, int]


class Rule(NamedTuple):
    place: float
    start: float
    end: float


class Grid(NamedTuple):
    level: list[Rule]
    upright: list[Rule]


def ruled_grids(page: pymupdf.Page, matrix: pymupdf.Matrix) -> list[Grid]:
    level, upright = [], []
    for left, top, right, bottom in _strokes(page, matrix):
        if bottom - top <= _SLACK < right - left:
            level.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= _SLACK < bottom - top:
            upright.append(Rule((left + right) / 2, top, bottom))
    level, upright = _joined(level), _joined(upright)
    grids: list[Grid] = []
    for rule in upright if len(level) + len(upright) < _MOST_RULES else ():
        crossing = {other for other in level if _meets(rule, other) and _meets(other, rule)}
        touched = [grid for grid in grids if crossing.intersection(grid.level)]
        grids = [grid for grid in grids if grid not in touched]
        joined = crossing.union(*(grid.level for grid in touched))
        grids.append(Grid(sorted(joined), sorted([rule, *(other for grid in touched for other in grid.upright)])))
    return [grid for grid in grids if len(_edges(grid.level)) >= 3 and len(_edges(grid.upright)) >= 3]


def _strokes(page: pymupdf.Page, matrix: pymupdf.Matrix) -> Iterator[Box]:
    a, b, c, d, e, f = (matrix[index] for index in range(6))
    for path in page.get_cdrawings():
        is_stroked = "s" in path["type"] and min(path.get("color") or (1,)) < _FAINTEST
        if not is_stroked and min(path.get("fill") or (1,)) >= _FAINTEST:
            continue
        boxes = [path["rect"]] if not is_stroked and path["items"][0][0] != "re" else []
        for kind, *points in path["items"]:
            if kind == "l" and is_stroked:
                boxes.append((*points[0], *points[1]))
            elif kind in ("re", "qu"):
                x0, y0, x1, y1 = box = points[0] if kind == "re" else (*points[0][0], *points[0][3])
                boxes += (
                    [(x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1)] if is_stroked else [box]
                )
        for x0, y0, x1, y1 in boxes:
            xs, ys = (a * x0 + c * y0 + e, a * x1 + c * y1 + e), (b * x0 + d * y0 + f, b * x1 + d * y1 + f)
            yield min(xs), min(ys), max(xs), max(ys)


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Many programs draw a line one cell at a time."""
    edges = _edges(pieces)
    rules: list[Rule] = []
    for piece in sorted(piece._replace(place=edges[bisect(edges, piece.place) - 1]) for piece in pieces):
        if rules and rules[-1].place == piece.place and piece.start <= rules[-1].end + _SLACK:
            rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
        else:
            rules.append(piece)
    return rules


def _edges(rules: Iterable[Rule], ends: Iterable[float] = ()) -> list[float]:
    edges: list[float] = []
    for place in sorted([*(rule.place for rule in rules), *ends]):
        if not edges or place - edges[-1] > _SLACK:
            edges.append(place)
    return edges


def _meets(rule: Rule, other: Rule) -> bool:
    return rule.start - _SLACK <= other.place <= rule.end + _SLACK


def with_ruled_tables(words: list[Word], page_width: float, grids: Sequence[Grid]) -> list[Block]:
    blocks = page_blocks(words, page_width)
    tables: list[Block] = []
    for grid in grids:
        # The outer lines are often left out.
        xs = _edges(grid.upright, (min(r.start for r in grid.level), max(r.end for r in grid.level)))
        ys = _edges(grid.level, (min(r.start for r in grid.upright), max(r.end for r in grid.upright)))
        inside = {w for w in words if xs[0] < (w[0] + w[2]) / 2 < xs[-1] and ys[0] < (w[1] + w[3]) / 2 < ys[-1]}
        ruled = _tables(grid, xs, ys, inside)
        if not all(any(_is_same_table(block, table) for block in blocks) for table in ruled):
            tables += ruled
            words = [word for word in words if word not in inside]
    if not tables:
        return blocks
    blocks = page_blocks(words, page_width)
    for table in tables:
        left, top, right, _ = table.box or (0, 0, 0, 0)
        below = (i for i, b in enumerate(blocks) if b.box and b.box[1] > top and b.box[0] < right and left < b.box[2])
        blocks.insert(next(below, len(blocks)), table)
    return blocks


def _is_same_table(plain: Block, ruled: Block) -> bool:
    """Then the lines add nothing, and the table built from words also knows its indented headings."""
    return plain.table is not None and plain.text == ruled.text


def _owners(grid: Grid, xs: list[float], ys: list[float]) -> dict[Place, Place]:
    """For each square of the grid, the top left square of the cell that it is part of."""

    def is_drawn(rules: list[Rule], place: float, middle: float) -> bool:
        return any(abs(rule.place - place) <= _SLACK and rule.start <= middle <= rule.end for rule in rules)

    owners: dict[Place, Place] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        level = [rule for rule in grid.level if abs(rule.place - top) <= _SLACK]
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not is_drawn(grid.upright, left, (top + bottom) / 2):
                owners[row, column] = owners[row, column - 1]
            elif row and not is_drawn(level, top, (left + right) / 2):
                owners[row, column] = owners[row - 1, column]
            else:
                owners[row, column] = row, column
    return owners


def _tables(grid: Grid, xs: list[float], ys: list[float], words: set[Word]) -> list[Block]:
    """Nothing where the lines do not part every figure from the next, or box in a chart or a form."""
    owners = _owners(grid, xs, ys)
    held: dict[Place, list[Word]] = {}
    for word in words:
        square = bisect(ys, (word[1] + word[3]) / 2) - 1, bisect(xs, (word[0] + word[2]) / 2) - 1
        held.setdefault(owners[square], []).append(word)
    texts: dict[Place, str] = {}
    for owner, own_words in held.items():
        lines = build_lines(own_words)
        if sum(is_figure(typed(segment.text)) for line in lines for segment in line.segments) > 1:
            return []
        texts[owner] = join_lines([line.text for line in lines])
    if len(texts) < max(4, 0.25 * len(set(owners.values()))):
        return []
    columns = sorted({column for _, column in texts})
    rows, boxes = [], []
    for row in sorted({row for row, _ in texts}):
        line: list[str] = []
        while len(line) < len(columns):
            owner = owners[row, columns[len(line)]]
            text = texts.get(owner, "")
            width = max(1, sum(owners[row, column] == owner for column in columns[len(line) :]))
            line += spanned("" if owner[0] < row and is_figure(typed(text)) else text, len(line), width)
        rows.append(line[: len(columns)])
        boxes.append([_box(xs[column], ys[row], xs[column + 1], ys[row + 1]) for column in columns])
    # Words in a single box under each header are more often a list than one wrapped row.
    has_figures = any(is_figure(typed(text)) for text in texts.values())
    if len(columns) < 2 or len(rows) < (2 if has_figures else 3):
        return []
    return [replace(block, box=_box(xs[0], ys[0], xs[-1], ys[-1])) for block in cell_blocks(rows, boxes=boxes)]


def _box(left: float, top: float, right: float, bottom: float) -> Box:
    return round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)
