"""Read Excel workbooks, in the usual and in the strict form."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from pincite.domain.documents import Content
from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits
from pincite.readers.office.packages import open_package, parse_part, related_parts
from pincite.readers.sheets.sheet import MISSING, Sheet
from pincite.readers.sheets.workbook import Run, date_order, put_text, put_value, sums_its_column, workbook_content
from pincite.readers.symbols import in_font

# openpyxl's streaming mode reports none of these, and its other mode holds gigabytes for a long ledger.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f(?=[ >/])[^>]*>([^<]*)")
_HIDDEN = re.compile(rb'<(?:\w+:)?(?:row|col) [^>]*hidden="(?:1|true)"')
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
# The built-in formats of East Asian and Thai editions, which openpyxl does not know.
_LOCAL_FORMATS = dict.fromkeys([*range(27, 32), 36, *range(50, 59), *range(71, 75), 77, 81], "yyyy-mm-dd")
_LOCAL_FORMATS |= dict.fromkeys([*range(32, 36), 75, 76], "hh:mm:ss")


def read_xlsx(path: Path) -> Content:
    with open_package(path) as package, path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        settings = package.read("xl/workbook.xml") if "xl/workbook.xml" in package.namelist() else b""
        source = _transitional(package) if _STRICT.search(settings) else file
        try:
            book: Any = openpyxl.load_workbook(source, read_only=True, data_only=True, keep_links=False, rich_text=True)
        except (KeyError, OSError, ValueError) as error:
            raise UnreadableFileError("it is damaged, or not an Excel workbook") from error
        sheets: list[Sheet] = []
        count = 0
        for worksheet in book.worksheets:
            xml = book._archive.read(worksheet._worksheet_path)
            limits.require(count := count + xml.count(b"</c>"), limits.CELLS, "cells or more")
            sheets.append(sheet := _sheet(book, worksheet, xml))
            _take_formulas(sheet, xml, awaits_calculation=b'fullCalcOnLoad="1"' in settings)
            sheet.comments = dict(_comments(package, worksheet._worksheet_path))
    return workbook_content(sheets)


def _transitional(package: zipfile.ZipFile) -> IO[bytes]:
    """The strict form differs in little but the names of its namespaces."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in (name for name in package.namelist() if name.endswith((".xml", ".rels"))):
            xml = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", package.read(name))
            target.writestr(name, xml.replace(b' conformance="strict"', b""))
    return copy


def _sheet(book: Any, source: Any, xml: bytes) -> Sheet:
    sheet = Sheet(source.title, hidden=source.sheet_state != "visible" or bool(_HIDDEN.search(xml)))
    codes = set()

    @cache
    def style(number: int) -> tuple[str, Any]:
        own = book._cell_styles[number]
        custom = own.numFmtId - BUILTIN_FORMATS_MAX_SIZE
        code = book._number_formats[custom] if custom >= 0 else (BUILTIN_FORMATS | _LOCAL_FORMATS).get(own.numFmtId, "")
        codes.add(code)
        return code, book._fonts[own.fontId]

    dates = book._date_formats | {n for n, own in enumerate(book._cell_styles) if own.numFmtId in _LOCAL_FORMATS}
    # The worksheet's own rows would lose the runs of a cell that holds its text itself.
    parser: Any = WorkSheetParser(
        io.BytesIO(xml), source._shared_strings, True, book.epoch, dates, book._timedelta_formats, rich_text=True
    )
    for _, cells in parser.parse():
        for cell in (cell for cell in cells if cell["value"] is not None):
            value, row, column = cell["value"], cell["row"] - 1, cell["column"] - 1
            code, font = style(cell["style_id"] or 0)
            if isinstance(value, str | CellRichText):
                put_text(sheet, row, column, _runs(value, font))
            else:
                put_value(sheet, row, column, value, code, is_struck=bool(font.strike))
    for area in _MERGED.findall(xml):
        (top, left), (bottom, right) = map(coordinate_to_tuple, area.decode().split(":"))
        sheet.merged.append((top - 1, left - 1, bottom - 1, right - 1))
    sheet.day_first = date_order(codes)
    return sheet


def _runs(value: Any, cell_font: Any) -> Iterator[Run]:
    for part in [value] if isinstance(value, str) else value:
        if isinstance(part, str):
            text, font, name = part, cell_font, cell_font.name
        else:
            text, font, name = part.text, part.font, part.font.rFont
        yield Run(in_font(unescape(text), name or ""), bool(font.strike), font.vertAlign == "superscript")


def _take_formulas(sheet: Sheet, xml: bytes, *, awaits_calculation: bool) -> None:
    places = []
    for attributes, formula in _FORMULA.findall(xml):
        # A formula whose result is text may have been calculated as empty.
        if b't="str"' not in attributes and (named := re.search(rb'\br="(\w+)"', attributes)):
            row, column = (number - 1 for number in coordinate_to_tuple(named[1].decode()))
            places += [] if (row, column) in sheet.struck else [(row, column)]
            sheet.summing_rows.update([row] if sums_its_column(formula.decode(), column) else ())
    saved = [sheet.rows.get(row, {}).get(column, MISSING) for row, column in places]
    # Some programs cannot calculate, save 0 for every formula, and ask Excel to put it right.
    are_placeholders = awaits_calculation and all(cell is MISSING or cell.number == 0 for cell in saved)
    for (row, column), value in zip(places, saved, strict=True):
        sheet.rows.setdefault(row, {})[column] = MISSING if are_placeholders else value


def _comments(package: zipfile.ZipFile, worksheet: str) -> Iterator[tuple[tuple[int, int], tuple[str, str]]]:
    """Excel also writes each threaded comment, with its replies, as a plain one."""
    for name in related_parts(package, worksheet).get("comments", {}).values():
        root = parse_part(package, name)
        authors = dict(enumerate(author.text or "" for author in root.iter("{*}author")))
        for comment in root.iter("{*}comment"):
            row, column = coordinate_to_tuple(comment.get("ref", "A1").partition(":")[0])
            author = authors.get(int(comment.get("authorId", "0")), "")
            text = unescape("".join(part.text or "" for part in comment.iter("{*}t")))
            if author.startswith("tc="):
                author, text = "", text.partition("Comment:")[2] or text
            yield (row - 1, column - 1), (author, text.removeprefix(f"{author}:"))
