"""Build a table whose cell edges are known, as in Word or between ruled lines. No column is dropped or moved."""

from collections.abc import Sequence

from pincite.domain.documents import Block, Box, Cell
from pincite.domain.numbers import CURRENCY_SIGNS, decimal_marks, parse_local_cell
from pincite.domain.periods import parse_period
from pincite.readers.dates import parse_date
from pincite.readers.grids import grid_blocks
from pincite.readers.paragraphs import text_block
from pincite.readers.table_context import units_note
from pincite.readers.table_rows import DraftRow, is_figure, table_block

_MOST_HEADER_ROWS = 6


def typed(text: str, box: Box | None = None) -> Cell:
    return parse_local_cell(text, (decimal_marks(text) or ".")[0], box) if text else Cell()


def spanned(text: str, column: int, width: int) -> list[str]:
    """A merged header stands over each of its columns, but a merged label or figure counts once."""
    return [text, *[""] * (width - 1)] if column == 0 or is_figure(typed(text)) else [text] * width


def header_depth(grid: Sequence[Sequence[str]]) -> int:
    """The first row is a header unless it has figures; later ones are if they complete it."""
    depth = 0
    for row in grid[: min(_MOST_HEADER_ROWS, len(grid) - 1)]:
        values = [text for text in row[1:] if text]
        if not values or any(is_figure(typed(text)) and text.strip("-–—") for text in values):
            break
        if depth and not _completes(grid[depth - 1], row):
            break
        depth += 1
    return depth


def _completes(above: Sequence[str], row: Sequence[str]) -> bool:
    has_label = bool(row[0]) and row[0] != above[0] and bool(above[0])
    if parse_date(row[0], True):
        return False
    divides = any(above[i] and above[i] == above[i + 1] and row[i] != row[i + 1] for i in range(1, len(row) - 1))
    if divides or all(units_note(text) or text in ("%", *CURRENCY_SIGNS) for text in row[1:] if text):
        return True
    if has_label:
        return not all(above[1:]) and all(parse_period(text) for text in row[1:] if text)
    return not row[0] or row[0] == above[0] or not all(above[1:]) or all(parse_period(t) for t in row[1:] if t)


def joined_headers(header: Sequence[Sequence[str]], width: int) -> list[str]:
    return [" ".join(dict.fromkeys(row[column] for row in header if row[column])) for column in range(width)]


def cell_blocks(rows: Sequence[Sequence[str]], header_rows: int = 0) -> list[Block]:
    width = max(map(len, rows), default=0)
    grid = [[*row, *[""] * (width - len(row))] for row in rows if any(row)]
    if width < 2 or not grid:
        return [text_block(row[0]) for row in grid]
    depth = min(header_rows, len(grid) - 1) or header_depth(grid)
    if any(text in CURRENCY_SIGNS or text == ")" for row in grid[depth:] for text in row):
        return grid_blocks(grid, header_rows or None)  # Typeset like a filing, with signs in cells of their own.
    corner, *columns = joined_headers(grid[:depth], width)
    drafts = [DraftRow(row[0], tuple(map(typed, row[1:])) if any(row[1:]) else ()) for row in grid[depth:]]
    return [table_block(columns, drafts, corner)]
