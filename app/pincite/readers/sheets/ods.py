"""Read OpenDocument spreadsheets, which store each cell's displayed text beside its value."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

from pincite.domain.dates import is_ambiguous_date, parse_date
from pincite.domain.documents import Content
from pincite.domain.errors import UnreadableFileError
from pincite.domain.numbers import decimal_marks, parse_local_cell
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.office.packages import Element, open_package, parse_part
from pincite.readers.sheets.sheet import MISSING, Sheet
from pincite.readers.sheets.workbook import Run, put_text, put_value, sums_its_column, workbook_content

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text", "style")
)
_AROUND_THE_DIGITS = re.compile(r"(\D*)(\d(?:[\d.,'’\s]*\d)?)(\D*)")

Looks = Mapping[str | None, Run]
"""For each style, whether its text is struck and whether it is raised."""


def read_ods(path: Path) -> Content:
    with open_package(path) as package:
        manifest = "META-INF/manifest.xml"
        if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
            raise UnreadableFileError("it is encrypted; save a copy without the password")
        root = parse_part(package, "content.xml")
    hiding = {
        style.get(_STYLE + "name")
        for style in root.iterfind("{*}automatic-styles/{*}style")
        if any(part.get(_TABLE + "display") == "false" for part in style)
    }
    looks = {
        style.get(_STYLE + "name"): Run(
            "",
            any(text.get(f"{_STYLE}text-line-through-{part}", "none") != "none" for part in ("style", "type")),
            bool(re.match("super|[1-9]", text.get(_STYLE + "text-position", ""))),
        )
        for style in root.iterfind("{*}automatic-styles/{*}style")
        for text in style.iterfind("{*}text-properties")
    }
    sheets: list[Sheet] = []
    room = limits.CELLS
    for table in root.iter(_TABLE + "table"):
        sheets.append(_sheet(table, room, looks))
        sheets[-1].hidden |= table.get(_TABLE + "style-name") in hiding
        room -= sum(map(len, sheets[-1].rows.values()))
    return workbook_content(sheets)


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", "1"))


def _sheet(table: Element, room: int, looks: Looks) -> Sheet:
    lines = table.iter(_TABLE + "table-row", _TABLE + "table-column")
    sheet = Sheet(table.get(_TABLE + "name", ""), hidden=any(line.get(_TABLE + "visibility") for line in lines))
    columns = table.iter(_TABLE + "table-column")
    column_styles = [
        c.get(_TABLE + "default-cell-style-name")
        for c in columns
        for _ in range(min(_count(c, "columns-repeated"), 1024))
    ]
    row = 0
    for element in table.iter(_TABLE + "table-row"):
        column, height = 0, _count(element, "rows-repeated")
        for source in element:
            width = _count(source, "columns-repeated")
            if source.tag == _TABLE + "table-cell":
                style = source.get(_TABLE + "style-name") or next(iter(column_styles[column : column + 1]), None)
                _put(sheet, row, column, source, looks.get(style, Run("")), looks)
            if cell := sheet.rows.get(row, {}).get(column):
                room -= width * height
                limits.require(limits.CELLS - room, limits.CELLS, "cells or more")
                for place in product(range(row, row + height), range(column, column + width)):
                    sheet.rows.setdefault(place[0], {})[place[1]] = cell
                    sheet.scaled |= {place: sheet.scaled[row, column]} if (row, column) in sheet.scaled else {}
                down, across = _count(source, "rows-spanned"), _count(source, "columns-spanned")
                if down * across > 1:
                    sheet.merged.append((row, column, row + down - 1, column + across - 1))
            column += width
        row += height
    return sheet


def _runs(element: Element, look: Run, looks: Looks) -> Iterator[Run]:
    is_gap = element.tag in (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break", _TEXT + "p")
    look = looks.get(element.get(_TEXT + "style-name"), look)
    yield look._replace(text=" " * is_gap + (element.text or ""))
    for child in element:
        yield from _runs(child, look, looks)
        yield look._replace(text=child.tail or "")


def _put(sheet: Sheet, row: int, column: int, source: Element, look: Run, looks: Looks) -> None:
    for note in source.iterchildren(_OFFICE + "annotation"):
        paragraphs = ("".join(p.itertext()) for p in note.iter(_TEXT + "p"))
        sheet.comments[row, column] = note.findtext("{*}creator", ""), " ".join(paragraphs)
    runs = [run for paragraph in source.iterchildren(_TEXT + "p") for run in _runs(paragraph, look, looks)]
    text = squeeze(scrub("".join(run.text for run in runs)))
    kind, value, formula = (
        source.get(_OFFICE + "value-type"),
        source.get(_OFFICE + "value"),
        source.get(_TABLE + "formula"),
    )
    if formula and sums_its_column(re.sub(r"^of:|[\[\].]", "", formula), column):
        sheet.summing_rows.add(row)
    if formula and not len(source) and value is None and kind != "string":
        sheet.rows.setdefault(row, {})[column] = MISSING
    elif text.startswith(("#", "Err:")) or value is None or look.is_struck:
        day = source.get(_OFFICE + "date-value", "")[:10]
        if day and is_ambiguous_date(text):
            sheet.day_first = parse_date(text, True) == parse_date(day)
        put_text(sheet, row, column, runs or [Run(day)])
    elif kind == "percentage" and decimal_marks(text):
        sheet.rows.setdefault(row, {})[column] = parse_local_cell(text, "," if "," in text else ".")
    else:
        code = "0.00%" if kind == "percentage" else _format_shown(text, float(value), source.get(_OFFICE + "currency"))
        put_value(sheet, row, column, float(value), code)


def _format_shown(text: str, value: float, currency: str | None) -> str:
    """The number format that would show this value as this text."""
    found = _AROUND_THE_DIGITS.fullmatch(text.replace('"', ""))
    if not found:
        return f"[${currency}]0" if currency else "General"
    readings = [abs(float(parse_local_cell(found[2], mark).number or 0)) for mark in decimal_marks(found[2])]
    fits = (n for n in range(4) if any(abs(abs(value) / 1000**n - shown) <= 0.51 and shown for shown in readings))
    digits = "0" + "," * next(fits, 0)
    before, after = found[1].strip(" -−("), found[3].rstrip(" -)")
    return f"[${currency}]{digits}" if currency and digits == "0" else f'"{before}"{digits}"{after}"'
