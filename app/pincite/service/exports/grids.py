"""Rows under a header, as XLSX or CSV. Text never becomes a formula."""

import csv
import io
import os
from collections.abc import Collection, Sequence
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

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
_MONEY = "#,##0.00;-#,##0.00"
_ROWS_MEASURED = 1000
_WIDEST_PICTURE = 720
_POINTS_A_PIXEL = 0.75
_TALLEST_ROW = 400
_PIXELS_A_CHARACTER = 7


class Money(NamedTuple):
    amount: float
    is_bold: bool = False


class Bold(NamedTuple):
    text: str


class Picture(NamedTuple):
    png: bytes


Value = str | float | date | Money | Bold | Picture | None


class Grid(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    is_a_list: bool = True
    """Its rows are alike, so they can be filtered."""


def money(amount: float | None) -> Money | None:
    return None if amount is None else Money(amount)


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


def _plain(value: Value) -> str | float | date | None:
    return None if isinstance(value, Picture) else value[0] if isinstance(value, Money | Bold) else value


def _csv(grid: Grid) -> bytes:
    def inert(text: str) -> str:
        return "'" + text if _looks_like_formula(text) else text

    file = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at semicolons would start a cell in the middle of a text.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [inert(storable(value)) if isinstance(value, str) else value for value in map(_plain, row)]
        for row in (grid.header, *grid.rows)
    )
    # Without the byte order mark, Excel does not read the file as UTF-8.
    return file.getvalue().encode("utf-8-sig")


def _workbook(grids: Sequence[Grid]) -> bytes:
    from openpyxl import Workbook

    if any(len(grid.rows) >= _MOST_ROWS for grid in grids):
        raise UsageError("There are more rows than a workbook can hold. Export to .csv instead.")
    workbook = Workbook(write_only=True)
    workbook.properties.creator = "Pincite"
    for grid in grids:
        _fill(workbook.create_sheet(grid.title), grid)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _fill(sheet: Any, grid: Grid) -> None:
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    rows: list[Sequence[Value]] = [[*map(Bold, grid.header)], *grid.rows]
    for at, column in enumerate(zip_longest(*rows[:_ROWS_MEASURED]), 1):
        sheet.column_dimensions[get_column_letter(at)].width = max(map(_width, column))
    if grid.is_a_list:
        sheet.freeze_panes = "B2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(grid.header))}{len(rows)}"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(name="Calibri", size=11, bold=True)
    for number, row in enumerate(rows, 1):
        cells: list[Cell | None] = []
        for at, value in enumerate(row, 1):
            if isinstance(value, Picture):
                place_picture(sheet, value, get_column_letter(at), number)
            if (plain := _plain(value)) in (None, ""):
                cells.append(None)
                continue
            cells.append(cell := WriteOnlyCell(sheet))
            if isinstance(plain, str):
                text = storable(plain)[:_LONGEST_CELL]
                cell.value, cell.data_type = text, "s"
                # Without the prefix, editing the cell would turn its text into a formula.
                cell.quotePrefix = _looks_like_formula(text)
            else:
                cell.value = plain
            cell.alignment = wrapped
            if isinstance(value, Money):
                cell.number_format = _MONEY
            if isinstance(value, Bold) or (isinstance(value, Money) and value.is_bold):
                cell.font = bold
        sheet.append(cells)


def _width(value: Value) -> float:
    if isinstance(value, Picture):
        return _WIDEST_PICTURE / _PIXELS_A_CHARACTER + 2
    return min(len(f"{value.amount:,.2f}" if isinstance(value, Money) else str(_plain(value))) + 4, _WIDEST_COLUMN)


def place_picture(sheet: Any, picture: Picture, letter: str, row: int) -> None:
    from openpyxl.drawing.image import Image

    image = Image(io.BytesIO(picture.png))
    scale = min(1, _WIDEST_PICTURE / image.width, _TALLEST_ROW / _POINTS_A_PIXEL / image.height)
    image.width, image.height = round(image.width * scale), round(image.height * scale)
    sheet.row_dimensions[row].height = image.height * _POINTS_A_PIXEL + 6
    sheet.add_image(image, f"{letter}{row}")
