"""Build a table whose cell edges are known, as in Word or between ruled lines. No column is dropped or moved."""

from collections.abc import Sequence

from pincite.domain.dates import parse_date
from pincite.domain.documents import Block, Box, Cell
from pincite.domain.numbers import CURRENCY_SIGNS, decimal_marks, parse_local_cell
from pincite.domain.periods import parse_period
from pincite.readers.layout.paragraphs import text_block
from pincite.readers.tables.context import units_note
from pincite.readers.tables.grids import grid_blocks
from pincite.readers.tables.rows import DraftRow, is_figure, table_block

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


def starts_anew(grid: Sequence[Sequence[str]], index: int) -> bool:
    """Whether a row between two rows of figures is a new header, such as the next period's."""
    row = grid[index]
    if any(is_figure(typed(text)) for text in row[1:]) or not all(row[1:]) or list(row) == list(grid[0]):
        return False
    names_columns = row[0] in ("", grid[0][0]) or all(parse_period(text) and len(text) < 30 for text in row[1:])
    return names_columns and all(any(is_figure(typed(text)) for text in grid[index + step][1:]) for step in (-1, 1))


def joined_headers(header: Sequence[Sequence[str]], width: int) -> list[str]:
    return [" ".join(dict.fromkeys(row[column] for row in header if row[column])) for column in range(width)]


def cell_blocks(
    rows: Sequence[Sequence[str]], header_rows: int = 0, boxes: Sequence[Sequence[Box]] = ()
) -> list[Block]:
    """`boxes`, if given, has one for every cell, and no row may then be empty."""
    width = max(map(len, rows), default=0)
    grid = [[*row, *[""] * (width - len(row))] for row in rows if any(row)]
    if width < 2 or not grid:
        return [text_block(row[0]) for row in grid]
    depth = min(header_rows, len(grid) - 1) or header_depth(grid)
    if any(text in CURRENCY_SIGNS or text == ")" for row in grid[depth:] for text in row):
        return grid_blocks(grid, header_rows or None)  # Typeset like a filing, with signs in cells of their own.
    restart = next(
        (index for index in range(depth + 1, len(grid) - 1) if depth and starts_anew(grid, index)), len(grid)
    )
    rest = cell_blocks(grid[restart:], boxes=boxes[restart:])
    corner, *columns = joined_headers(grid[:depth], width)
    drafts = []
    for index, row in enumerate(grid[depth:restart], depth):
        cells = (typed(row[column], boxes[index][column] if boxes else None) for column in range(1, width))
        drafts.append(DraftRow(row[0], tuple(cells) if any(row[1:]) else ()))
    return [table_block(columns, drafts, corner), *rest]
