"""Read the older Excel format, XLS."""

import io
import re
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

import xlrd

from pincite.domain.documents import Content
from pincite.domain.errors import UnreadableFileError
from pincite.readers.sheets.sheet import Sheet
from pincite.readers.sheets.workbook import Run, date_order, put_text, put_value, workbook_content

_RAISED = 1
_ELAPSED = re.compile(r"(?i)\[(?:h+|m+|s+)\]")


def read_xls(path: Path) -> Content:
    try:
        book = xlrd.open_workbook(str(path), formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise UnreadableFileError("it is damaged, or not an Excel workbook") from error
    return workbook_content([_sheet(source, book) for source in book.sheets()])


def _sheet(source: Any, book: Any) -> Sheet:
    lines = [*source.rowinfo_map.values(), *source.colinfo_map.values()]
    sheet = Sheet(source.name, hidden=bool(source.visibility) or any(line.hidden for line in lines))
    sheet.merged = [(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
    sheet.comments = {place: (note.author, note.text) for place, note in source.cell_note_map.items()}
    fonts, codes = dict(enumerate(book.font_list)), set()
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            style = book.xf_list[cell.xf_index]
            if cell.ctype == xlrd.XL_CELL_TEXT:
                starts = [(0, style.font_index), *source.rich_text_runlist_map.get((row, column), ()), (None, 0)]
                runs = [_run(cell.value[start:end], fonts.get(font)) for (start, font), (end, _) in pairwise(starts)]
                put_text(sheet, row, column, runs)
            elif cell.ctype not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                number_format = book.format_map.get(style.format_key)
                codes.add(code := (number_format and number_format.format_str) or "")
                is_struck = _run("", fonts.get(style.font_index)).is_struck
                put_value(sheet, row, column, _value(cell, book.datemode, code), code, is_struck=is_struck)
    sheet.day_first = date_order(codes)
    return sheet


def _run(text: str, font: Any) -> Run:
    return Run(text, bool(font.struck_out), font.escapement == _RAISED) if font else Run(text)


def _value(cell: Any, date_mode: int, code: str) -> object:
    if cell.ctype in (xlrd.XL_CELL_DATE, xlrd.XL_CELL_NUMBER) and _ELAPSED.search(code) and abs(cell.value) < 10**8:
        return timedelta(days=cell.value)
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:
        return xlrd.xldate_as_datetime(cell.value, date_mode)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
