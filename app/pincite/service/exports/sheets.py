"""A calculation or a page's tables as an XLSX workbook. Text stays text, even when it starts with "="."""

import io
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font

from pincite.domain.answers import Answer
from pincite.domain.documents import Cell, Table
from pincite.service.display import outcomes
from pincite.service.exports.grids import Picture, place_picture
from pincite.service.exports.memos import storable
from pincite.service.exports.snips import Snips

_WIDEST_COLUMN = 60


class _Percent(NamedTuple):
    number: Decimal


class _Bold(NamedTuple):
    text: str


Value = str | float | Decimal | _Percent | _Bold | Picture | None
Rows = list[list[Value]]


def answer_workbook(answer: Answer, snips: Snips) -> bytes:
    rows: Rows = [[_Bold("Question"), answer.question]]
    if answer.understood_as:
        rows += [[_Bold("Understood as"), answer.understood_as]]
    rows += [[_Bold(outcomes.HEADLINES[answer.outcome]), outcomes.statement(answer)]]
    if answer.value is not None:
        rows += [[_Bold("Figure"), answer.value, answer.unit]]
    if calculation := answer.calculation:
        rows += [[], _header("Operand", "Value", "Unit", "Source")]
        rows += [[o.name, o.value, o.unit, f"[{o.citation}]"] for o in calculation.operands]
        rows += [[], [_Bold("Formula"), calculation.formula], [_Bold("With the figures"), calculation.expression]]
        rows += [[_Bold("Result"), calculation.result]]
    rows += [[_Bold("Assumption"), assumption] for assumption in answer.assumptions]
    rows += [[_Bold("Missing"), gap] for gap in answer.gaps]
    rows += [[_Bold("Trace"), answer.trace]]
    sources: Rows = [_header("Source", "Document", "Page", "Row", "Column", "Quotation")]
    sources += [
        [f"[{mark}]", c.document, c.page, c.cell.row if c.cell else None, c.cell.column if c.cell else None, c.quote]
        for mark, c in enumerate(answer.citations, 1)
    ]
    for row, citation in zip(sources[1:], answer.citations, strict=True):
        row += [Picture(snips[citation])] if citation in snips else []
    table: Rows = []
    if answer.table:
        table.append(_header(*answer.table.columns))
        table += [[*row] for row in answer.table.rows]
    return _workbook([*[("Table", table)] * bool(table), ("Answer", rows), ("Sources", sources)])


def tables_workbook(document: str, page: int, tables: Sequence[Table]) -> bytes:
    """One sheet for each table. Figures are as printed, in the scale that the table's note gives."""
    sheets: list[tuple[str, Rows]] = []
    for number, table in enumerate(tables, 1):
        rows: Rows = [[_Bold(table.title)], [table.units], _header(table.corner, *table.columns)]
        rows += [[row.label if row.cells else _Bold(row.label), *map(_value, row.cells)] for row in table.rows]
        sheets.append((f"Table {number}", [*rows, [], [f"Source: {document}, page {page}"]]))
    return _workbook(sheets)


def _header(*titles: str) -> list[Value]:
    return [_Bold(title) for title in titles]


def _value(cell: Cell) -> Value:
    if cell.number is None:
        return cell.text
    return _Percent(cell.number) if cell.unit == "%" else cell.number


def _workbook(sheets: Iterable[tuple[str, Rows]]) -> bytes:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "Pincite"
    for title, rows in sheets:
        sheet = workbook.create_sheet(title)
        for r, row in enumerate(rows, 1):
            for c, value in enumerate(row, 1):
                cell = sheet.cell(r, c)
                if isinstance(value, Picture):
                    place_picture(sheet, value, cell.column_letter, r)
                elif isinstance(value, _Percent):
                    cell.value, cell.number_format = value.number / 100, "0.0##%"
                elif isinstance(value, str | _Bold):
                    text = storable(value.text if isinstance(value, _Bold) else value)
                    cell.value, cell.data_type = text, "s"
                    # Without the prefix, editing the cell would turn its text into a formula.
                    cell.quotePrefix = text.lstrip().startswith(("=", "+", "-", "@"))
                    cell.font = Font(name="Calibri", size=11, bold=isinstance(value, _Bold))
                    cell.alignment = Alignment(wrap_text=True, vertical="top")
                    column = sheet.column_dimensions[cell.column_letter]
                    column.width = max(column.width, min(len(text) + 2, _WIDEST_COLUMN))
                else:
                    cell.value = value
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
