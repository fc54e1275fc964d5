"""Type a table that arrives as a grid of text, as in HTML or Markdown."""

import re
from collections.abc import Sequence

from pincite.domain.dates import MONTH, YEAR
from pincite.domain.documents import Block, Cell
from pincite.domain.numbers import CURRENCY_SIGNS, parse_cell
from pincite.domain.periods import parse_period
from pincite.readers.tables.context import units_note
from pincite.readers.tables.rows import DraftRow, is_figure, table_block

Grid = list[list[str]]

_MOST_HEADER_ROWS = 6
_SPANS_ALL = re.compile(rf"\b(?:{MONTH}|{YEAR}|end(?:ed|ing)|fiscal|years?)\b", re.I)


def grid_blocks(rows: Sequence[Sequence[str]], header_rows: int | None = None) -> list[Block]:
    """One table, or several where a new header starts. A spanning header must be repeated in each of its cells."""
    width = max(map(len, rows), default=0)
    grid = [[*row, *[""] * (width - len(row))] for row in rows if any(row)]
    if width < 2 or not grid:
        return [Block(row[0]) for row in grid]
    depth = min(header_rows or _header_depth(grid), len(grid) - 1)
    restart = next((i for i in range(depth + 1, len(grid) - 1) if _restarts(grid, i, depth)), None)
    if restart is None:
        return [_block(grid, depth)]
    return [_block(grid[:restart], depth), *grid_blocks(grid[restart:])]


def _has_figure(row: list[str]) -> bool:
    return any(is_figure(parse_cell(text)) for text in row[1:])


def _header_depth(grid: Grid) -> int:
    first_data = next((index for index, row in enumerate(grid) if _has_figure(row)), None)
    if first_data is None or first_data > _MOST_HEADER_ROWS:
        return 1
    depth = max((index + 1 for index in range(first_data) if any(grid[index][1:])), default=0)
    # Below the first header row, a labelled row of words is data unless it names periods or units.
    for index in range(1, depth):
        row = grid[index]
        is_full = all(row) and all(grid[index - 1][1:])
        if is_full and not any(parse_period(text) or units_note(text) or text in ("%", "$") for text in row):
            return index
    return depth


def _restarts(grid: Grid, index: int, depth: int) -> bool:
    values = [text for text in grid[index][1:] if text]
    if not depth or not values or _has_figure(grid[index]) or not _has_figure(grid[index - 1]):
        return False
    return all(parse_period(text) for text in values) and (not grid[index][0] or len(values) > 1)


def _block(grid: Grid, depth: int) -> Block:
    header, body = grid[:depth], [_join_signs(row) for row in grid[depth:]]
    kept = [column for column in range(1, len(grid[0])) if any(row[column] for row in body)]
    kept = kept or list(range(1, len(grid[0])))
    levels = _spread([[_over(row, column, kept) for column in kept] for row in header])
    columns = [" ".join(dict.fromkeys(filter(None, (level[i] for level in levels)))) for i in range(len(kept))]
    drafts = []
    for row in body:
        cells = tuple(parse_cell(row[column]) if row[column] else Cell() for column in kept)
        drafts.append(DraftRow(row[0], cells if any(cell.text for cell in cells) else ()))
    return table_block(columns, drafts, " ".join(dict.fromkeys(row[0] for row in header if row[0])))


def _join_signs(row: list[str]) -> list[str]:
    """Filings put "$", ")" and "%" in cells of their own."""
    joined = list(row)
    for index in range(1, len(joined)):
        if joined[index] in CURRENCY_SIGNS and index + 1 < len(joined) and joined[index + 1]:
            joined[index : index + 2] = "", joined[index] + joined[index + 1]
        elif joined[index] in (")", "%", ")%") and index > 1 and joined[index - 1]:
            joined[index - 1 : index + 1] = joined[index - 1] + joined[index], ""
    return joined


def _over(row: list[str], column: int, kept: list[int]) -> str:
    """A column's header, which may stand over the dropped sign column to its left."""
    return row[column] or (row[column - 1] if column > 1 and column - 1 not in kept else "")


def _spread(levels: Grid) -> Grid:
    """Where the spans of an upper level were lost, give each of its headers an equal share of the columns."""
    spread = []
    for depth, level in enumerate(levels):
        named = [(column, text) for column, text in enumerate(level) if text]
        lower = [" ".join(row[column] for row in levels[depth + 1 :]).strip() for column in range(len(level))]
        size = _group_size(lower, named)
        if len(named) == 1 and (units_note(named[0][1]) or (_SPANS_ALL.search(named[0][1]) and all(lower))):
            level = [named[0][1]] * len(level)
        elif size:
            level = [named[i // size][1] if i // size < len(named) else "" for i in range(len(level))]
        spread.append(level)
    return spread


def _group_size(lower: list[str], named: list[tuple[int, str]]) -> int:
    if len(named) < 2 or not any(lower):
        return 0
    shapes = [re.sub(r"\W", "", text) for text in lower]
    for size in range(len(lower) // len(named), 1, -1):
        in_own_group = all(column // size == group for group, (column, _) in enumerate(named))
        repeats = shapes[: size * len(named)] == shapes[:size] * len(named)
        if repeats or (in_own_group and size * len(named) == len(lower)):
            return size
    return 0
