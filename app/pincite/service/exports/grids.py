"""Rows under a header, as XLSX or CSV. Text never becomes a formula."""

import csv
import io
import os
from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pincite.domain.errors import UsageError
from pincite.domain.text import listed
from pincite.service.exports.files import write_file
from pincite.service.exports.memos import storable
from pincite.system.outputs import require_replaceable

FORMATS = {".xlsx": "Excel workbook", ".csv": "Comma-separated values"}
_FORMULA_SIGNS = ("=", "+", "-", "@")
_WIDEST_COLUMN = 60
_LONGEST_CELL = 32_767
_MOST_ROWS = 1_048_576

Value = str | float | date | None


class Grid(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]


def check_destination(path: Path, formats: Collection[str] = FORMATS) -> None:
    """Refuse a file that could not be written, before the work that would fill it."""
    if path.suffix.lower() not in formats:
        raise UsageError(f"{path} cannot be written: its name must end in {listed(list(formats), 'or')}.")
    if not os.path.isdir(path.parent):
        raise UsageError(f"{path} cannot be written: there is no folder {path.parent}.")
    if os.path.isdir(path):
        raise UsageError(f"{path} cannot be written: it is a folder.")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise UsageError(f"{path} cannot be written: you may not write in {path.parent}.")
    require_replaceable(path)


def write_grids(path: Path, sheets: Sequence[Grid], flat: Grid) -> None:
    """A workbook holds `sheets`. A CSV file has room for one grid, so it holds `flat`."""
    write_file(path, _csv(flat) if path.suffix.lower() == ".csv" else _workbook(sheets))


def _looks_like_formula(text: str) -> bool:
    return text.lstrip().startswith(_FORMULA_SIGNS)


def _csv(grid: Grid) -> bytes:
    def inert(text: str) -> str:
        return "'" + text if _looks_like_formula(text) else text

    file = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at semicolons would start a cell in the middle of a text.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [inert(storable(value)) if isinstance(value, str) else value for value in row]
        for row in (grid.header, *grid.rows)
    )
    # Without the byte order mark, Excel does not read the file as UTF-8.
    return file.getvalue().encode("utf-8-sig")


def _workbook(grids: Sequence[Grid]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "Pincite"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(name="Calibri", size=11, bold=True)
    for grid in grids:
        if len(grid.rows) >= _MOST_ROWS:
            raise UsageError("There are more rows than a workbook can hold. Export to .csv instead.")
        sheet = workbook.create_sheet(grid.title)
        for r, row in enumerate((grid.header, *grid.rows), 1):
            for c, value in enumerate(row, 1):
                cell = sheet.cell(r, c)
                if isinstance(value, str) and value:
                    text = storable(value)[:_LONGEST_CELL]
                    cell.value, cell.data_type = text, "s"
                    # Without the prefix, editing the cell would turn its text into a formula.
                    cell.quotePrefix = _looks_like_formula(text)
                elif value != "":
                    cell.value = value
                cell.alignment = wrapped
                column = sheet.column_dimensions[cell.column_letter]
                column.width = max(column.width, min(len(str(value)) + 4, _WIDEST_COLUMN))
        for cell in sheet[1]:
            cell.font = bold
        sheet.freeze_panes = "B2"
        sheet.auto_filter.ref = sheet.dimensions
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
