"""Turn the positioned words of a page into paragraphs and tables. Rules and shading are not needed."""

import re
from collections.abc import Iterable
from itertools import pairwise

from pincite.domain.documents import Block, Box, Cell
from pincite.readers.layout.entries import entries_in
from pincite.readers.layout.line_numbers import without_line_numbers
from pincite.readers.layout.lines import Line, Word, box_around, build_lines, reading_order
from pincite.readers.layout.paragraphs import build_paragraphs, join_lines
from pincite.readers.layout.table_headers import Span, column_headers
from pincite.readers.layout.table_lines import TableLine, Value, split_line
from pincite.readers.tables.context import units_note
from pincite.readers.tables.rows import DraftRow, table_block
from pincite.readers.tables.statement_kinds import is_caption

_MOST_LINES_WITHOUT_FIGURES = 8
_MOST_HEADER_LINES = 8
_WORDS_IN_PROSE = 9
_UNFINISHED = re.compile(r"(?:[,;&/(-]|\b(?:and|or|of|to|for|from|in|on|by|the|with|before|at|per|under|as))$", re.I)


def page_blocks(words: Iterable[Word], page_width: float) -> list[Block]:
    lines = without_line_numbers(build_lines(words))
    blocks: list[Block] = []
    while entries := entries_in(lines):
        blocks += [*_blocks(lines[: entries.start], page_width), entries.block]
        lines = lines[entries.end :]
    return blocks + _blocks(lines, page_width)


def _blocks(lines: list[Line], page_width: float) -> list[Block]:
    return [block for region in reading_order(lines, page_width) for block in _region_blocks(region)]


def _region_blocks(lines: list[Line]) -> list[Block]:
    split = [split_line(line) for line in lines]
    right_margin = max((line.right for line in lines), default=0.0)
    blocks: list[Block] = []
    done = index = 0
    while index < len(lines):
        if not split[index].is_data:
            index += 1
            continue
        end = _body_end(split, index)
        columns = _columns([line for line in split[index:end] if line.is_data])
        top, body = _header_range(split, done, index, columns)
        if end - index > 1 or (top < body and len(columns) > 1) or len(columns) > 2:
            blocks += build_paragraphs(lines[done:top], right_margin)
            headers, corner = column_headers(lines[top:body], columns)
            blocks += _tables(headers, _rows(split[body:end], columns), corner, box_around(lines[top:end]))
            done = end
        index = end
    return blocks + build_paragraphs(lines[done:], right_margin)


def _tables(headers: list[str], rows: list[DraftRow], corner: str, box: Box) -> list[Block]:
    """A row of scales, as where "Number" gives way to "£000", starts a table under the same periods."""
    for place, row in enumerate(rows[1:-1], 1):
        if len(row.cells) > 1 and all(cell.number is None and units_note(cell.text) for cell in row.cells):
            rescaled = [
                f"{header.removesuffix(units_note(header) or 'Number').strip()} {cell.text}".strip()
                for header, cell in zip(headers, row.cells, strict=True)
            ]
            return [
                table_block(headers, rows[:place], corner, box),
                *_tables(rescaled, rows[place + 1 :], row.label, box),
            ]
    return [table_block(headers, rows, corner, box)]


def _body_end(lines: list[TableLine], first: int) -> int:
    """The body runs on through headings and wrapped labels, up to prose or the next table's header."""
    last = first
    values_left = min(value.left for value in lines[first].values)
    values_right = lines[first].values[0].right
    for index in range(first + 1, len(lines)):
        current, above = lines[index], lines[index - 1].line
        if current.line.top - above.bottom > 3.5 * above.height or index - last > _MOST_LINES_WITHOUT_FIGURES:
            break
        if current.is_data:
            last = index
            values_left = min(values_left, current.values[0].left)
        elif current.values:
            wraps_text_cell = any(value.cell.number is None for value in lines[last].values)
            if not wraps_text_cell or any(value.cell.number is not None for value in current.values):
                break
        elif current.line.right > values_right or current.line.left > values_left - 40:
            break
    if last + 1 < len(lines) and _ends_label(lines[last], lines[last + 1]) and lines[last + 1].line.right < values_left:
        last += 1
    return last + 1


def _columns(lines: list[TableLine]) -> list[Span]:
    """Columns are where figures overlap. Words add a column only where no figure stands."""
    values = [(value, row) for row, line in enumerate(lines) for value in line.values]
    figures = [(value, row) for value, row in values if value.cell.number is not None]
    columns = _clusters(figures)
    words = [(v, row) for v, row in values if not any(v.left < right and left < v.right for left, right, _ in columns)]
    merged: list[tuple[float, float, set[int]]] = []
    for left, right, rows in sorted(columns + _clusters(words), key=lambda column: column[0]):
        # A centred dash can miss the figures above it, but never shares their row.
        if merged and left - merged[-1][1] < 1.6 * lines[0].line.height and not rows & merged[-1][2]:
            before = merged.pop()
            left, right, rows = before[0], max(right, before[1]), rows | before[2]
        merged.append((left, right, rows))
    return [(left, right) for left, right, _ in merged]


def _clusters(values: list[tuple[Value, int]]) -> list[tuple[float, float, set[int]]]:
    clusters: list[tuple[float, float, set[int]]] = []
    for value, row in sorted(values, key=lambda item: item[0].left):
        if clusters and value.left < clusters[-1][1]:
            left, right, rows = clusters.pop()
            rows.add(row)
            clusters.append((left, max(right, value.right), rows))
        else:
            clusters.append((value.left, value.right, {row}))
    return clusters


def _header_range(lines: list[TableLine], floor: int, first: int, columns: list[Span]) -> tuple[int, int]:
    """Where the header starts, and where the body does: headings may stand between it and the first figure."""
    labels_end = columns[0][0]
    body = first
    while body > floor and first - body < 4 and not lines[body - 1].values and lines[body - 1].line.right < labels_end:
        body -= 1
    top = body
    while top > floor and body - top < _MOST_HEADER_LINES:
        line, below = lines[top - 1].line, lines[top].line
        gap = (below.top - line.bottom) / line.height
        opening = line.segments[0]
        is_full = len(opening.words) >= _WORDS_IN_PROSE and len(line.segments) == 1 and opening.left < labels_end
        is_prose = (is_full or opening.left < labels_end - 110) and opening.right > columns[0][1]
        is_stub = line.right < labels_end - 20
        inside = is_stub and gap < 0.3 and top - 1 > floor and lines[top - 2].line.right > labels_end
        if is_prose or gap > (3.0 if top == body else 1.6) or (is_stub and not inside) or is_caption(line.text):
            break
        top -= 1
    while top < body and (lines[top].line.right < labels_end or lines[top].line.text.lower() == "(unaudited)"):
        top += 1
    if top < body:
        return top, body
    # With no header, only the line just above can belong to the table.
    start = first - 1 if body < first and not is_caption(lines[first - 1].label) else first
    return start, start


def _ends_label(row: TableLine, below: TableLine) -> bool:
    if below.values or not below.label:
        return False
    step = (below.line.top - row.line.top) / row.line.height
    return step < 0.8 or (step < 1.5 and (below.label[0].islower() or bool(_UNFINISHED.search(row.label))))


def _starts_label(above: TableLine, row: TableLine, labels_end: float) -> bool:
    if above.label.endswith(":"):
        return False
    step = (row.line.top - above.line.top) / above.line.height
    if not row.label or row.label[0].islower() or _UNFINISHED.search(above.label):
        return step < 2
    first_word = row.line.segments[0].words[0]
    would_not_fit = above.label_right + first_word[2] - first_word[0] > labels_end - 25
    return step < 1.4 and would_not_fit and len(above.label) > 30


def _rows(lines: list[TableLine], columns: list[Span]) -> list[DraftRow]:
    rows = [DraftRow(lines[0].label, _cells(lines[0].values, columns), lines[0].line.left)]
    for above, line in pairwise(lines):
        cells = _cells(line.values, columns)
        if not rows[-1].cells and _starts_label(above, line, columns[0][0]):
            rows[-1] = DraftRow(join_lines([rows[-1].label, line.label]).strip(), cells, rows[-1].indent)
        elif rows[-1].cells and _ends_label(above, line):
            rows[-1] = rows[-1]._replace(label=join_lines([rows[-1].label, line.label]).strip())
        else:
            rows.append(DraftRow(line.label, cells, line.line.left))
    return rows


def _cells(values: list[Value], columns: list[Span]) -> tuple[Cell, ...]:
    if not values:
        return ()
    if len(values) == len(columns):
        return tuple(value.cell for value in values)
    cells = [Cell()] * len(columns)
    for value in values:
        overlaps = [min(value.right, right) - max(value.left, left) for left, right in columns]
        column = overlaps.index(max(overlaps))
        # Two values in one column are kept as text: neither is trusted as its figure.
        cells[column] = Cell(f"{cells[column].text} {value.cell.text}") if cells[column].text else value.cell
    return tuple(cells)
