"""Read Excel workbooks: XLSX with openpyxl, and the older XLS with xlrd."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

from pincite.domain.documents import Cell, Content
from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits
from pincite.readers.office.packages import open_package
from pincite.readers.sheets.cell_formats import day_is_first, shown
from pincite.readers.sheets.sheet import MISSING, Sheet, sheet_content
from pincite.readers.sheets.text_cells import type_text_cells

# openpyxl's streaming mode reports none of these, and its other mode holds gigabytes for a long ledger.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f[ >/]")
_HIDDEN = re.compile(rb'<(?:\w+:)?(?:row|col) [^>]*hidden="(?:1|true)"')


def read_xlsx(path: Path) -> Content:
    import openpyxl

    with open_package(path) as package, path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            book: Any = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        except (KeyError, OSError, ValueError) as error:
            raise UnreadableFileError("it is damaged, or not an Excel workbook") from error
        sheets: list[Sheet] = []
        settings = package.read("xl/workbook.xml") if "xl/workbook.xml" in package.namelist() else b""
        awaits_calculation = b'fullCalcOnLoad="1"' in settings
        count = 0
        for source in book.worksheets:
            xml = package.read(source._worksheet_path)
            limits.require(count := count + xml.count(b"</c>"), limits.CELLS, "cells or more")
            sheets.append(_xlsx_sheet(source, xml, awaits_calculation))
    return _finished(sheets)


def _xlsx_sheet(source: Any, xml: bytes, awaits_calculation: bool) -> Sheet:
    from openpyxl.utils.cell import coordinate_to_tuple

    sheet = Sheet(source.title, hidden=source.sheet_state != "visible" or bool(_HIDDEN.search(xml)))
    source.reset_dimensions()  # Some programs declare a size that is wrong.
    codes = set()
    for row in source.iter_rows():
        for cell in row:
            if cell.value is not None:
                codes.add(code := cell.number_format or "")
                _put(sheet, cell.row - 1, cell.column - 1, shown(cell.value, code))
    # A formula whose result is text may have been calculated as empty.
    named = (
        re.search(rb'\br="(\w+)"', attributes) for attributes in _FORMULA.findall(xml) if b't="str"' not in attributes
    )
    formulas = [coordinate_to_tuple(place[1].decode()) for place in named if place]
    saved = [sheet.rows.get(line - 1, {}).get(column - 1, MISSING) for line, column in formulas]
    # Some programs cannot calculate, save 0 for every formula, and ask Excel to put it right.
    are_placeholders = awaits_calculation and all(cell is MISSING or cell.number == 0 for cell in saved)
    for (line, column), value in zip(formulas, saved, strict=True):
        sheet.rows.setdefault(line - 1, {})[column - 1] = MISSING if are_placeholders else value
    for area in _MERGED.findall(xml):
        (top, left), (bottom, right) = map(coordinate_to_tuple, area.decode().split(":"))
        sheet.merged.append((top - 1, left - 1, bottom - 1, right - 1))
    sheet.day_first = _date_order(codes)
    return sheet


def read_xls(path: Path) -> Content:
    import xlrd

    try:
        book = xlrd.open_workbook(str(path), formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        locked = "encrypted" in str(error)
        raise UnreadableFileError(
            "it is encrypted; save a copy without the password" if locked else "it is damaged, or not an Excel workbook"
        ) from error
    sheets = []
    for source in book.sheets():
        lines = [*source.rowinfo_map.values(), *source.colinfo_map.values()]
        sheet = Sheet(source.name, hidden=bool(source.visibility) or any(line.hidden for line in lines))
        sheet.merged = [(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
        codes = set()
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row)):
                style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                codes.add(code := (style and style.format_str) or "")
                _put(sheet, row, column, shown(_xls_value(cell, book.datemode), code))
        sheet.day_first = _date_order(codes)
        sheets.append(sheet)
    return _finished(sheets)


def _xls_value(cell: Any, date_mode: int) -> object:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:
        return xlrd.xldate_as_datetime(cell.value, date_mode)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def _put(sheet: Sheet, row: int, column: int, cell: Cell) -> None:
    if cell.text:
        sheet.rows.setdefault(row, {})[column] = cell


def _date_order(codes: set[str]) -> bool | None:
    orders = set(map(day_is_first, codes)) - {None}
    return orders.pop() if len(orders) == 1 else None


def _finished(sheets: list[Sheet]) -> Content:
    notices = [f"Sheet {n}: {notice}" for n, sheet in enumerate(sheets, 1) for notice in type_text_cells(sheet, ".")]
    return sheet_content(sheets, notices)
