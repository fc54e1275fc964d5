"""Read CSV and TSV, whatever separates the fields."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from pincite.domain.documents import Cell, Content
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.notices import some
from pincite.readers.sheets.sheet import Sheet, sheet_content
from pincite.readers.sheets.text_cells import type_text_cells

_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;]*\r?\n', re.I)
_KEPT_AS_TEXT = re.compile(r'="(.*)"')


def read_delimited(text: str, name: str) -> Content:
    csv.field_size_limit(limits.TEXT_BYTES)
    declared = _DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda mark: _fit(text[:200_000], mark))
    sheet, widths, count = Sheet(name), {}, 0
    for row, fields in enumerate(_records(text, separator)):
        limits.require(count := count + len(fields), limits.CELLS, "cells or more")
        if cells := {column: Cell(clean) for column, field in enumerate(fields) if (clean := _cleaned(field))}:
            sheet.rows[row], widths[row] = cells, len(fields)
    notices = type_text_cells(sheet, "" if separator == ";" else ".")
    usual = Counter(widths.values()).most_common(1)[0][0] if widths else 0
    if usual > 1 and (long := [str(row + 1) for row, cells in sheet.rows.items() if max(cells) >= usual]):
        notices.append(f"Row {some(long)} has more fields than most rows, so its values may be in the wrong columns.")
    return sheet_content([sheet], notices)


def _cleaned(field: str) -> str:
    text = squeeze(field if field.isprintable() else scrub(field.replace("\r", " ")))
    return found[1] if text.startswith("=") and (found := _KEPT_AS_TEXT.fullmatch(text)) else text


def _records(text: str, separator: str) -> list[list[str]]:
    # A quotation mark that is never closed would silently swallow every row after it.
    reader = csv.reader(io.StringIO(text + "\n\x1e", newline=""), delimiter=separator, skipinitialspace=True)
    *records, last = reader
    if last != ["\x1e"]:
        raise UnreadableFileError(f"a quotation mark in row {len(records) + 1} is never closed")
    return records


def _fit(sample: str, separator: str) -> float:
    """How many rows split into the same number of fields. Commas also stand in numbers, so they count for less."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(fields) for fields in islice(reader, 200) if len(fields) > 1)
    if separator != ",":
        return max(widths.values(), default=0)
    is_one_column = all(re.fullmatch(r"[^,]*|\W*[\d. ]+,\d\d?\W*", line) for line in sample.splitlines()[:200])
    return (
        -1 if is_one_column and "," not in sample.partition("\n")[0] else 0.9 * max(widths.values(), default=0) + 0.01
    )
