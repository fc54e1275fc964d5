"""Gather a ledger's rows from its pages: its entries, its totals, and the headings that they stand under."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pincite.domain.documents import Cell, Page, Row, Table
from pincite.retrieval.ledgers import DAY, header_of, header_words, is_ledger

_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?totals?(?: (?:for|of) .*)?:?|.* (?:sub)?total:?|summe|gesamt|[合总小]计",
    re.I,
)
_RESTATES = re.compile(
    r"(?:(?:opening|closing|beginning|starting|start|ending|end|previous|new|initial|final) balance"
    r"|(?:balance )?(?:(?:brought|carried) (?:forward|down)|[bc]/f(?:wd)?)|balance forward"
    r"|(?:period |current |total |debit |credit )?turnover|net (?:change|movement)|total (?:debits|credits)"
    r"|(?:anfangs|end|schluss)(?:saldo|bestand)|(?:alter|neuer) (?:saldo|kontostand)|saldovortrag)"
    r"(?: (?:as (?:at|of) |at |on |for |from )?(?:.*\d.*|(?:the )?period))?:?",
    re.I,
)
_RESULT = re.compile(
    r"total\b.*|(?:gross|net|operating)(?: \w+)? (?:profit|income|loss|margin|result|surplus|assets|earnings)\b.*"
    r"|ebit(?:da)?|(?:surplus|deficit|profit)\b.*",
    re.I,
)
_NAMES_ITS_SECTION = re.compile(r"^(?:sub ?)?total (?:for |of )?| (?:sub)?total$| with sub accounts$")
_FIRST_TO_MARK_TOTALS = 5
"""In what an earlier reader stored, only its label tells a total."""
_LONGEST_SUMMING_LABEL = 60


class Line(NamedTuple):
    page: int
    number: int
    """In a spreadsheet, the row's own. Else its place in its page's table."""
    cells: Sequence[Cell]
    is_total: bool = False
    heading: str = ""


@dataclass
class Gathered:
    head: Table
    context: str
    """The words around it on its first page."""
    lines: list[Line] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def continues_with(self, table: Table, page: int, *, opens_page: bool) -> bool:
        head = self.head
        has_same_header = any(table.columns) and [*map(header_of, table.columns)] == [*map(header_of, head.columns)]
        if table.lines or head.lines:
            # Only the rest of a long table starts a page with no sheet name above it.
            is_repeated = has_same_header and table.sheet == head.sheet and _is_dated(table)
            return (opens_page or is_repeated) and table.letters == head.letters
        if self.lines and page - self.lines[-1].page > 1:
            return False
        if head.is_entries and not table.is_entries:
            return _is_dated(table) and not any(DAY.match(header) for header in table.columns)
        return (has_same_header or not any(table.columns)) and len(table.columns) == len(head.columns)

    def take(self, page: int, table: Table, *, has_marks: bool) -> None:
        is_placed = self.head.is_entries and not table.is_entries
        if table.lines and table.title != self.head.title and (own := table.title.partition(":")[2].strip()):
            self._start_block(page, table, own)
        for number, row in zip(table.lines or range(1, len(table.rows) + 1), table.rows, strict=True):
            cells = self._placed(row) if is_placed and row.cells else (Cell(row.label), *row.cells)
            if not row.cells:
                self.lines.append(Line(page, number, (), heading=row.label))
            elif row.label != table.corner or tuple(cell.text for cell in row.cells) != table.columns:
                is_total = row.is_total if has_marks and table.lines else _is_total(row, cells)
                self.lines.append(Line(page, number, cells, is_total))

    def _start_block(self, page: int, table: Table, title: str) -> None:
        """A header that is repeated under each account's name makes one table of each account."""
        if not any(line.heading for line in self.lines[:1]):
            first = self.context.splitlines()[-1] if self.context else ""
            self.lines.insert(0, Line(page, 0, (), heading=first))
        if title != next(line.heading for line in reversed(self.lines) if not line.cells):
            self.lines.append(Line(page, table.lines[0], (), heading=title))

    def _placed(self, row: Row) -> list[Cell]:
        """On a page without the header, a cell belongs to the column that it stands under."""
        edges = {at: cell.box for line in self.lines[-200:] for at, cell in enumerate(line.cells) if cell.box}
        cells = [Cell(row.label), *[Cell()] * len(self.head.columns)]
        for cell in row.cells:
            if (box := cell.box) and edges:
                at = min(edges, key=lambda at: min(abs(edges[at][0] - box[0]), abs(edges[at][2] - box[2])))
                cells[at] = Cell(f"{cells[at].text} {cell.text}") if cells[at].text else cell
        return cells


def _is_dated(table: Table) -> bool:
    rows = [[row.label, *(cell.text for cell in row.cells[:2])] for row in table.rows[:20] if row.cells]
    return 3 * sum(any(map(DAY.match, row)) for row in rows) >= max(len(rows), 1)


def _is_total(row: Row, cells: Sequence[Cell]) -> bool:
    first = row.label or next((cell.text for cell in cells if cell.text), "")
    # "Total Energies" is a supplier if its row is as full as the others.
    opens_total = first[:6].lower() == "total " and (len(cells) < 4 or sum(not c.text for c in cells) > 1)
    return (row.is_total and not DAY.match(row.label)) or opens_total or bool(_TOTAL.fullmatch(first))


def gathered(pages: Iterable[Page], reader_version: int) -> list[Gathered]:
    found: list[Gathered] = []
    current = None
    for page in pages:
        for index, table in ((index, block.table) for index, block in enumerate(page.blocks) if block.table):
            if current and current.continues_with(table, page.number, opens_page=not index):
                pass
            elif is_ledger(table) or (table.lines and table.columns and (any(table.columns) or _is_dated(table))):
                above = (block.text for block in page.blocks[:index] if not block.table or len(block.table.rows) < 12)
                found.append(current := Gathered(table, "\n".join(above)))
            elif current and current.head.is_entries:
                continue  # A box of totals or of rates may stand between two parts of a statement.
            else:
                current = None
            if current:
                current.take(page.number, table, has_marks=reader_version >= _FIRST_TO_MARK_TOTALS)
    return [table for table in found if any(line.cells and not line.is_total for line in table.lines)]


def as_entries(lines: Sequence[Line], day: int, amounts: Sequence[int], texts: Sequence[int]) -> list[Line]:
    """The lines of a dated list, with an entry of two lines made one. `amounts` leaves out a running balance."""
    tidy: list[Line] = []
    heading_shapes: set[tuple[bool, ...]] = set()
    restating = {text for at in texts for text in _texts(lines, at) if _restates(text)}
    for line in lines:
        cells, last = line.cells, tidy[-1] if tidy else None
        if not cells or line.is_total:
            tidy.append(line)
            continue
        is_dated, has_amount = bool(DAY.search(cells[day].text)), any(cells[at].text for at in amounts)
        if restating and any(cells[at].text in restating for at in texts):
            # A real posting may have "Opening balance" as its memo, beside its type and its account.
            is_posted = is_dated and has_amount and sum(bool(cells[at].text) for at in texts) > 3
            tidy.append(line._replace(is_total=not is_posted))
            continue
        follows = last and last.cells and not last.is_total and line.number - last.number in (1, 2, 3)[: 1 + has_amount]
        if is_dated or (has_amount and not (last and follows and not any(last.cells[at].text for at in amounts))):
            tidy.append(line)
            continue
        shape = tuple(bool(cell.text) for cell in cells)
        if last and follows and (has_amount or not (shape in heading_shapes or cells[day].text)):
            tidy[-1] = last._replace(cells=[_joined(*pair) for pair in zip(last.cells, cells, strict=True)])
        else:
            heading_shapes.add(shape)
            words = (cell.text for at, cell in enumerate(cells) if cell.text and (at in texts or at <= day))
            tidy.append(line._replace(cells=(), heading=" ".join(words)))
    return tidy


def _texts(lines: Sequence[Line], column: int) -> set[str]:
    return {line.cells[column].text for line in lines if line.cells}


def _restates(text: str) -> bool:
    return len(text) < _LONGEST_SUMMING_LABEL and bool(_RESTATES.fullmatch(text))


def _joined(first: Cell, second: Cell) -> Cell:
    return Cell(f"{first.text} {second.text}") if first.text and second.text else first if first.text else second


def as_statement(lines: Sequence[Line], amounts: Sequence[int], holds_balances: bool) -> list[Line]:
    """The lines of a table with no dates, such as a budget. A result, such as "Gross profit", counts as a total."""
    has_totals = any(line.is_total for line in lines)
    has_sections = any(line.heading or line.cells[0].text.endswith(":") for line in lines if line.heading or line.cells)
    tidy = []
    for line in lines:
        label = line.cells[0].text if line.cells else ""
        if label.endswith(":") and 2 * sum(bool(line.cells[at].text) for at in amounts) < len(amounts):
            tidy.append(line._replace(cells=(), heading=label.rstrip(":"), is_total=False))
        else:
            # In a balance sheet the year's income is a part of the equity.
            is_result = _RESULT.fullmatch(label) and not (holds_balances and "income" in label.lower())
            tidy.append(line._replace(is_total=True) if is_result and has_totals and has_sections else line)
    return tidy


def sections(lines: Sequence[Line]) -> list[tuple[str, str]]:
    """For each line that has cells, the nearest and the outermost of the headings that it stands under."""
    if not any(line.heading for line in lines):
        return []
    closed = {_closes(line) for line in lines if line.is_total}
    found, stack = [], list[tuple[str, str]]()
    for line in lines:
        if not line.cells:
            # A heading that no total names ends at the next one.
            while stack and stack[-1][1] not in closed:
                stack.pop()
            stack.append((line.heading.rstrip(":"), header_words(line.heading)))
            continue
        found.append((stack[-1][0], stack[0][0]) if stack else ("", ""))
        keys = [key for _, key in stack] if line.is_total else []
        if keys and (name := _closes(line)) in keys:
            del stack[len(keys) - 1 - keys[::-1].index(name) :]
    return found


def _closes(line: Line) -> str:
    return _NAMES_ITS_SECTION.sub("", header_words(next((cell.text for cell in line.cells if cell.text), "")))
