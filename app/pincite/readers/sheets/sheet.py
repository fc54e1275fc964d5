"""Find the titles, headers and tables on spreadsheets, and cut long tables into pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise

from msgspec.structs import replace

from pincite.domain.dates import parse_date
from pincite.domain.documents import Block, Cell, Content, OutlineEntry, Page, Table
from pincite.domain.numbers import scale_named
from pincite.domain.periods import parse_period
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.notices import STRUCK_TEXT, runs, some
from pincite.readers.sheets.ledger_rows import with_group_names, with_ledger_totals
from pincite.readers.tables.cells import header_depth, joined_headers
from pincite.readers.tables.context import units_note, with_context
from pincite.readers.tables.rows import DraftRow, is_figure, table_block
from pincite.readers.tables.totals import with_totals
from pincite.retrieval.ledgers import DAY

MISSING = Cell("[no value saved]")
"""A formula that was never calculated."""
_EMPTY = Cell()
_LONGEST_WHOLE_TABLE = 200
_ROWS_PER_PAGE = 100
_LONGEST_COVER = 40

Place = tuple[int, int]
Rows = dict[int, dict[int, Cell]]
"""The cells that hold something, by row and column, both counted from 0."""


@dataclass
class Sheet:
    name: str
    rows: Rows = field(default_factory=dict)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)
    """First row, first column, last row, last column."""
    hidden: bool = False
    """The sheet, or some of its rows or columns."""
    day_first: bool | None = None
    struck: set[Place] = field(default_factory=set)
    """The cells from which struck-through text was left out."""
    scaled: dict[Place, str] = field(default_factory=dict)
    """The cells whose format divides them, with the word for that scale."""
    summing_rows: set[int] = field(default_factory=set)
    """The rows in which a formula adds up other rows."""
    comments: dict[Place, tuple[str, str]] = field(default_factory=dict)
    """Each one's author and text."""


def column_letter(column: int) -> str:
    return (column_letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - 64, letters, 0) - 1


def sheet_content(sheets: Iterable[Sheet], notices: Sequence[str] = ()) -> Content:
    pages: list[Page] = []
    outline, missing, hidden, found = [], [], [], list(notices)
    for position, sheet in enumerate(sheets, 1):
        name = squeeze(scrub(sheet.name)).replace(":", " ") or f"Sheet{position}"
        missing += [
            f"{column_letter(column)}{row + 1} of sheet {position}"
            for row, cells in sheet.rows.items()
            for column, cell in cells.items()
            if cell is MISSING
        ]
        hidden += [str(position)] * sheet.hidden
        grouped: list[str] = []
        outline.append(OutlineEntry(name, len(pages) + 1))
        pages += _pages(sheet, name, len(pages) + 1, grouped)
        found += [STRUCK_TEXT] * bool(sheet.struck and STRUCK_TEXT not in found)
        if grouped:
            found.append(f"Sheet {position}: blank cells in column {some(grouped)} take the name given above them.")
    if missing:
        found.append(
            f"Formulas with no saved value are read as missing: {some(missing)}. Recalculate and save the file."
        )
    if hidden:
        found.append(
            f"Sheet {some(hidden)} is hidden, or has hidden rows, columns or values. They are read like the rest."
        )
    return Content(tuple(pages), tuple(outline), notices=tuple(found))


def _pages(sheet: Sheet, name: str, first_number: int, grouped: list[str]) -> list[Page]:
    """The columns in which names were filled down are added to `grouped`."""
    if not sheet.rows:
        return [Page(first_number)]
    _show_currencies(sheet)
    _fill_merged(sheet)
    parts = [piece for band in _side_by_side(sheet.rows) for part in _stacked(band) for piece in _at_new_periods(part)]
    blocks = [Block(name, "heading"), *(block for part in parts for block in _blocks(part))]
    pages: list[list[Block]] = [[]]
    for block in with_context([Page(first_number, tuple(blocks))])[0].blocks:
        if block.table is None:
            pages[-1].append(block)
            continue
        title = block.table.title.removeprefix(name).strip()
        table = replace(block.table, title=f"{name}: {title}".strip(), day_first=sheet.day_first)
        if not table.units and scale_named(table.corner):
            table = replace(table, units=table.corner)
        table = with_ledger_totals(_with_scales(table, sheet), {row + 1 for row in sheet.summing_rows})
        table, columns = with_group_names(table)
        grouped += [table.letters[column] for column in columns]
        table = with_totals(table) if len(table.rows) <= _LONGEST_WHOLE_TABLE and not _is_a_list(table) else table
        size = _ROWS_PER_PAGE if len(table.rows) > _LONGEST_WHOLE_TABLE else _LONGEST_WHOLE_TABLE
        for start in range(0, len(table.rows), size):
            piece = replace(table, rows=table.rows[start : start + size], lines=table.lines[start : start + size])
            if start:
                pages.append([])
            pages[-1].append(Block(piece.as_text(), "table", table=piece))
    _add_comments(pages, sheet)
    return [Page(number, tuple(held)) for number, held in enumerate(pages, first_number)]


def _is_a_list(table: Table) -> bool:
    """Its rows are entries, with words beside their labels, where a statement's have only figures."""
    entries = [row for row in table.rows if row.cells]
    wordy = sum(any(cell.text and cell.number is None for cell in row.cells) for row in entries)
    return 2 * wordy > len(entries)


def _show_currencies(sheet: Sheet) -> None:
    """Where formats give several currencies, a bare figure would not say which it is in."""
    units = {cell.unit for cells in sheet.rows.values() for cell in cells.values()} - {"", "%"}
    for cells in sheet.rows.values() if len(units) > 1 else ():
        for column, cell in cells.items():
            if cell.unit in units and re.fullmatch(r"-?[\d.]+", cell.text):
                cells[column] = replace(cell, text=f"{cell.text} {cell.unit}")


def _with_scales(table: Table, sheet: Sheet) -> Table:
    """A figure that its format has divided says by how much, unless a note over it does."""
    if not sheet.scaled or (scale_named(table.units) or 1) > 1:
        return table
    numbers = [_column_number(letter) for letter in table.letters[1:]]

    def with_scale(cell: Cell, word: str | None, labels: str) -> Cell:
        return replace(cell, text=f"{cell.text.split()[0]} {word}") if word and not units_note(labels) else cell

    rows = (
        replace(
            row,
            cells=tuple(
                with_scale(cell, sheet.scaled.get((line - 1, number)), f"{header} | {row.label}")
                for cell, number, header in zip(row.cells, numbers, table.columns, strict=False)
            ),
        )
        for line, row in zip(table.lines, table.rows, strict=True)
    )
    return replace(table, rows=tuple(rows))


def _add_comments(pages: list[list[Block]], sheet: Sheet) -> None:
    """Each on the page that holds its row, so that a rule which closes the page covers it."""
    page_of = {line: held for held in pages for block in held if block.table for line in block.table.lines}
    for (row, column), (author, text) in sorted(sheet.comments.items()):
        by = f" by {author}" * bool(author.strip())
        page_of.get(row + 1, pages[0]).append(
            Block(squeeze(scrub(f"Comment on {column_letter(column)}{row + 1}{by}: {text}")))
        )


def _fill_merged(sheet: Sheet) -> None:
    """Words apply to every cell they are merged over. Figures count once, and a title stays a title."""
    rows = sheet.rows
    right_edge, bottom_edge = max(map(max, rows.values())), max(rows)
    alone = {row for row, cells in rows.items() if len(cells) == 1}
    left_edge = min(map(min, rows.values()))
    filled = 0
    for top, left, bottom, right in sheet.merged:
        cell = rows.get(top, {}).get(left)
        if cell is None or is_figure(cell):
            continue
        is_label = left == left_edge
        for row in range(top, (top if is_label and top in alone else min(bottom, bottom_edge)) + 1):
            columns = range(left, (left if is_label else min(right, right_edge)) + 1)
            limits.require(filled := filled + len(columns), limits.CELLS, "merged cells")
            if row in rows:
                rows[row].update(dict.fromkeys(columns, cell))


def _side_by_side(rows: Rows) -> list[Rows]:
    """An empty column parts two tables if labels of its own follow it; otherwise it is only spacing."""
    groups = runs({column for cells in rows.values() for column in cells})
    starts = [groups[0][0]]
    for first, last in groups[1:]:
        edge = [cells[first] for cells in rows.values() if first in cells]
        has_labels = sum(cell.number is None for cell in edge) >= max(2, 0.8 * len(edge))
        figures = {column for cells in rows.values() for column, cell in cells.items() if is_figure(cell)}
        if has_labels and figures & set(range(first + 1, last + 1)) and figures & set(range(starts[-1], first)):
            starts.append(first)
    if len(starts) == 1:
        return [rows]
    return [
        {row: kept for row, cells in rows.items() if (kept := {c: v for c, v in cells.items() if start <= c < end})}
        for start, end in zip(starts, [*starts[1:], groups[-1][1] + 1], strict=True)
    ]


def _stacked(rows: Rows) -> Iterator[Rows]:
    """Empty rows part two tables only if a new header follows them."""
    part: Rows = {}
    has_body = False
    pending: Rows = {}
    for first, last in runs(rows):
        run = {row: rows[row] for row in range(first, last + 1)}
        wide = [cells for cells in run.values() if len(cells) > 1]
        if not wide:
            pending |= run
            continue
        if has_body and len(run) > 1 and _is_header(wide[0], wide[1:], next(reversed(part.values()))):
            yield part
            part, has_body = {}, False
        part |= pending | run
        pending = {}
        has_body = has_body or len(wide) > 1 or any(map(is_figure, wide[0].values()))
    yield from filter(None, [part, pending])


def _at_new_periods(part: Rows) -> Iterator[Rows]:
    """A row of years or quarters among the figures heads a new table, even with no empty row above it."""
    piece: Rows = {}
    has_figures = False
    for row, cells in sorted(part.items()):
        values = [cells[column] for column in sorted(cells)[1:]]
        if any(map(is_figure, values)):
            has_figures = True
        elif has_figures and len(values) > 1 and all(len(c.text) < 12 and parse_period(c.text) for c in values):
            years = [cell.number for cell in values if cell.number is not None]
            if all(abs(after - before) == 1 for before, after in pairwise(years)) and not parse_date(
                values[0].text, True
            ):
                yield piece
                piece, has_figures = {}, False
        piece[row] = cells
    yield piece


def _is_header(cells: dict[int, Cell], below: list[dict[int, Cell]], above: dict[int, Cell]) -> bool:
    if any(is_figure(cell) or cell is MISSING for cell in cells.values()) or parse_date(cells[min(cells)].text, True):
        return False
    return bool(below) and any(is_figure(cell) for row in (above, *below[:5]) for cell in row.values())


def _blocks(part: Rows) -> list[Block]:
    numbers = sorted(part)
    widest = max(map(len, part.values()))
    left = min(map(min, part.values()))
    opening = (i for i, row in enumerate(numbers) if _opens_table(part, numbers[i : i + 6], left, widest))
    start = _under_a_cover(part, numbers) or next(opening, None)
    if start is None:
        return [Block(_line(part[row])) for row in numbers]
    titles = [
        Block(_line(part[row]), "heading" if len(_line(part[row])) < 130 else "paragraph") for row in numbers[:start]
    ]
    numbers = numbers[start:]
    columns = sorted({column for row in numbers for column in part[row]})
    limits.require(len(columns) * len(numbers), 4 * limits.CELLS, "cells in one table")
    top = [[part[row].get(column, _EMPTY).text for column in columns] for row in numbers[:8]]
    depth = header_depth(top) or int(_has_numbered_columns(top))
    corner, *headers = joined_headers(top[:depth], len(columns))
    drafts = []
    for row in numbers[depth:]:
        label, *cells = (part[row].get(column, _EMPTY) for column in columns)
        drafts.append(DraftRow(label.text, tuple(cells) if any(cell.text for cell in cells) else ()))
    block = table_block(headers, drafts, corner)
    assert block.table
    lines, letters = tuple(row + 1 for row in numbers[depth:]), tuple(map(column_letter, columns))
    return [*titles, replace(block, table=replace(block.table, lines=lines, letters=letters))]


def _under_a_cover(part: Rows, numbers: list[int]) -> int:
    """Where the header of a dated list is, if narrower lines stand above it, such as the account and its balance."""
    widest = 0
    for at, row in enumerate(numbers[:_LONGEST_COVER]):
        cells, below = part[row], [part[number] for number in numbers[at + 1 : at + 9]]
        is_header = len(cells) > max(widest, 2) and not any(is_figure(c) or DAY.match(c.text) for c in cells.values())
        dated = (
            column
            for column in cells
            if 2 * sum(bool(DAY.match(r.get(column, _EMPTY).text)) for r in below) > len(below)
        )
        if is_header and next(dated, None) is not None:
            is_upper_header = at and numbers[at - 1] == row - 1 and _heads_columns(part[row - 1], min(cells))
            return 0 if is_upper_header else at
        widest = max(widest, len({cell.text for cell in cells.values()}))
    return 0


def _heads_columns(cells: dict[int, Cell], left: int) -> bool:
    """A row with no label of its own, such as "Amount" over "Debit" and "Credit"."""
    return left not in cells and not any(is_figure(cell) for cell in cells.values())


def _line(cells: dict[int, Cell]) -> str:
    return " ".join(dict.fromkeys(cells[column].text for column in sorted(cells)))


def _opens_table(part: Rows, rows: list[int], left: int, widest: int) -> bool:
    """Whether the first of these rows is more than a title, or a line such as "Exported: 3 May"."""
    cells = part[rows[0]]
    if len(cells) == 1:
        ((column, cell),) = cells.items()
        # A lone period over one column's own header is the period of the whole table.
        if parse_period(cell.text) and any(column in part[row] for row in rows[1:2]):
            return False
        return left not in cells and widest > 1 and rows[1:2] == [rows[0] + 1] and len(part[rows[1]]) > 1
    if left in cells and len(cells) == 2 < widest:
        full = next((part[row] for row in rows[1:] if len(part[row]) > 2), {})
        is_preamble = left in full and not any(map(is_figure, full.values())) and len(full) == widest
        return not is_preamble
    return True


def _has_numbered_columns(top: list[list[str]]) -> bool:
    """A header such as "Region, 1, 2, 3" or "Item, 2023, Q1" holds numbers that are no figures."""
    named = [text for text in top[0][1:] if text]
    counts_up = named == [str(number) for number in range(1, len(named) + 1)] and len(named) > 3
    periods = all(parse_period(text) and not re.fullmatch(r"[\d.,]{5,}", text) for text in named)
    return len(top) > 1 and bool(named) and (counts_up or periods)
