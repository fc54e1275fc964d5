"""Read OpenDocument spreadsheets, which store each cell's displayed text beside its value."""

from pathlib import Path

from pincite.domain.documents import Cell, Content
from pincite.domain.errors import UnreadableFileError
from pincite.domain.numbers import decimal_marks, parse_local_cell
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.office.packages import Element, open_package, parse_part
from pincite.readers.sheets.cell_formats import shown
from pincite.readers.sheets.sheet import MISSING, Sheet, sheet_content
from pincite.readers.sheets.text_cells import type_text_cells
from pincite.readers.tables.dates import is_ambiguous_date, parse_date

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)


def read_ods(path: Path) -> Content:
    with open_package(path) as package:
        manifest = "META-INF/manifest.xml"
        if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
            raise UnreadableFileError("it is encrypted; save a copy without the password")
        root = parse_part(package, "content.xml")
    hiding = {
        style.get("{urn:oasis:names:tc:opendocument:xmlns:style:1.0}name")
        for style in root.iterfind("{*}automatic-styles/{*}style")
        if any(part.get(_TABLE + "display") == "false" for part in style)
    }
    sheets: list[Sheet] = []
    room = limits.CELLS
    for table in root.iter(_TABLE + "table"):
        sheets.append(_sheet(table, room))
        sheets[-1].hidden |= table.get(_TABLE + "style-name") in hiding
        room -= sum(map(len, sheets[-1].rows.values()))
    notices = [f"Sheet {n}: {notice}" for n, sheet in enumerate(sheets, 1) for notice in type_text_cells(sheet, ".")]
    return sheet_content(sheets, notices)


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", "1"))


def _sheet(table: Element, room: int) -> Sheet:
    lines = table.iter(_TABLE + "table-row", _TABLE + "table-column")
    sheet = Sheet(table.get(_TABLE + "name", ""), hidden=any(line.get(_TABLE + "visibility") for line in lines))
    row = 0
    for element in table.iter(_TABLE + "table-row"):
        cells: dict[int, Cell] = {}
        column, height = 0, _count(element, "rows-repeated")
        for source in element:
            width = _count(source, "columns-repeated")
            if source.tag == _TABLE + "table-cell" and (cell := _cell(source, sheet)).text:
                room -= width * height
                limits.require(limits.CELLS - room, limits.CELLS, "cells or more")
                cells.update(dict.fromkeys(range(column, column + width), cell))
                down, across = _count(source, "rows-spanned"), _count(source, "columns-spanned")
                if down * across > 1:
                    sheet.merged.append((row, column, row + down - 1, column + across - 1))
            column += width
        if cells:
            sheet.rows.update({line: dict(cells) for line in range(row, row + height)})
        row += height
    return sheet


def _cell(source: Element, sheet: Sheet) -> Cell:
    for gap in source.iter(_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"):
        gap.text = " "
    text = squeeze(scrub(" ".join("".join(p.itertext()) for p in source.iterchildren(_TEXT + "p"))))
    kind, value = source.get(_OFFICE + "value-type"), source.get(_OFFICE + "value")
    if source.get(_TABLE + "formula") and not len(source) and value is None and kind != "string":
        return MISSING
    if text.startswith(("#", "Err:")) or value is None:
        day = source.get(_OFFICE + "date-value", "")[:10]
        if day and is_ambiguous_date(text):
            sheet.day_first = parse_date(text, True) == parse_date(day)
        return Cell(text or day)
    if kind == "percentage":
        marks = decimal_marks(text)
        return parse_local_cell(text, "," if "," in text else ".") if marks else shown(float(value), "0.00%")
    return shown(float(value), f'"{source.get(_OFFICE + "currency", "")}"')
