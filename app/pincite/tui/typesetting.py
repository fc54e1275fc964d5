"""Set a page as lines of a given width, with tables as tables, and say where its highlight falls."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile, zip_longest

from textual.content import Content
from textual.geometry import Region

from pincite.domain.documents import Page, Row, Table
from pincite.service.highlights import Highlights
from pincite.tui.literal import BANDED, MARKED, MUTED, literal, one_line

_GAP = 2
_NARROWEST_LABEL = 18
_WIDEST_FIGURE = 16
_TALLEST_PINNED = 4
_RULE = "$foreground 30%"
_STYLES = {"heading": "bold $text-primary", "margin": MUTED}


@dataclass
class Setting:
    lines: list[Content] = field(default_factory=list)
    mark: Region | None = None
    """The start of the highlight."""
    context: int = 0
    """The line above the highlight from which it is best read: its table's header."""

    headers: list[tuple[range, list[Content]]] = field(default_factory=list)
    """Each table's header, with the lines for which it must stay in view."""

    def note_mark(self, x: int, width: int, context: int) -> None:
        if self.mark is None:
            self.mark, self.context = Region(x, len(self.lines), width, 1), context


def set_page(page: Page, highlights: Highlights, width: int, notes: Mapping[int, str] | None = None) -> Setting:
    """`notes` stand over the blocks that have those positions."""
    setting = Setting()
    for index, block in enumerate(page.blocks):
        if index:
            setting.lines.append(Content())
        if notes and index in notes:
            setting.lines += _wrapped(one_line(notes[index], "bold $text-warning"), width)
        if block.table:
            cell = highlights.cell[1:] if highlights.cell and highlights.cell[0] == index else None
            _set_table(setting, block.table, highlights.rows.get(index, ()), cell, width)
            continue
        text = literal(block.text, _STYLES.get(block.kind, ""))
        for start, end in highlights.spans.get(index, ()):
            text = text.stylize(MARKED, start, end)
        for line in _wrapped(text, width):
            if any(span.style == MARKED for span in line.spans):
                setting.note_mark(0, 1, len(setting.lines))
            setting.lines.append(line)
    return setting


def _set_table(
    setting: Setting, table: Table, marked_rows: Collection[int], marked_cell: tuple[int, int] | None, width: int
) -> None:
    shared, headers = _shared_heading(table.columns)
    rows = [[_label(row), *(one_line(cell.text) for cell in row.cells)] for row in table.rows]
    header = [one_line(text, "bold") for text in (table.corner, *headers)]
    widths = _widths(header, rows, width)
    right = [False, *(_holds_figures(table, column) for column in range(len(headers)))]
    total, top = sum(widths) + _GAP * (len(widths) - 1), len(setting.lines)
    rule = Content.styled("─" * total, _RULE)
    setting.lines.append(rule)
    if shared:
        room = max(total - widths[0] - _GAP, min(len(shared), total))
        setting.lines += [line.right(total) for line in _wrapped(one_line(shared, "bold"), room)]
    header_top, header_lines = len(setting.lines), _row_lines(header, widths, right) if any(header) else []
    if header_lines:
        setting.lines += [*header_lines, rule]
    for number, cells in enumerate(rows):
        column = marked_cell[1] + 1 if marked_cell and marked_cell[0] == number else 0
        if column:
            cells[column] = cells[column].stylize(MARKED)
        drawn = _row_lines(cells, widths, right) if len(cells) > 1 else _wrapped(cells[0], total)
        if number in marked_rows:
            setting.note_mark(sum(widths[:column]) + _GAP * column, widths[column], top)
            drawn = [line.stylize_before(BANDED) for line in drawn]
        setting.lines += drawn
    if 0 < len(header_lines) <= _TALLEST_PINNED:
        setting.headers.append((range(header_top + 1, len(setting.lines) - len(header_lines)), header_lines))
    setting.lines.append(rule)


def _label(row: Row) -> Content:
    return one_line(row.label, "" if row.cells else "bold").pad_left(min(len(row.parents), 2))


def _holds_figures(table: Table, column: int) -> bool:
    cells = [row.cells[column] for row in table.rows if column < len(row.cells) and row.cells[column].text]
    return 2 * sum(cell.number is not None for cell in cells) >= len(cells)


def _shared_heading(columns: Sequence[str]) -> tuple[str, list[str]]:
    """ "Years ended December 31," is said once, over the years."""
    words = [column.split() for column in columns]
    if len(words) < 2:
        return "", list(columns)
    alike = takewhile(lambda nth: len(set(nth)) == 1, zip(*(column[:-1] for column in words), strict=False))
    count = len(list(alike))
    return " ".join(words[0][:count]), [" ".join(column[count:]) for column in words]


def _widths(header: list[Content], rows: list[list[Content]], room: int) -> list[int]:
    """Words wrap and figures never do, so a table of many columns stays wider than the room."""
    wanted, least = [], []
    for column, title in enumerate(header):
        body = max((row[column].cell_length for row in rows if len(row) > max(column, 1)), default=0)
        word = max((Content(word).cell_length for word in title.plain.split()), default=0)
        wanted.append(max(body, title.cell_length, 1))
        least.append(max(min(max(body, word), _WIDEST_FIGURE if column else _NARROWEST_LABEL), 1))
    widths, spare = least, room - sum(least) - _GAP * (len(header) - 1)
    while spare > 0 and widths != wanted:
        widths[max(range(len(widths)), key=lambda column: wanted[column] - widths[column])] += 1
        spare -= 1
    return widths


def _row_lines(cells: list[Content], widths: list[int], right: list[bool]) -> list[Content]:
    columns = [_wrapped(cell, width) for cell, width in zip(cells, widths, strict=False)]
    return [
        Content(" " * _GAP).join(
            _padded(piece, width, to_right) for piece, width, to_right in zip(pieces, widths, right, strict=False)
        )
        for pieces in zip_longest(*columns, fillvalue=Content())
    ]


def _padded(text: Content, width: int, to_right: bool) -> Content:
    space = max(width - text.cell_length, 0)
    return text.pad_left(space) if to_right else text.pad_right(space)


def _wrapped(text: Content, width: int) -> list[Content]:
    if text.cell_length <= width and "\n" not in text.plain:
        return [text]
    indent = min(len(text) - len(text.plain.lstrip(" ")), 2)
    return [line.rstrip().pad_left(indent) for line in text[indent:].wrap(max(width - indent, 2))]
