"""What the readers of workbooks share."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pincite.domain.documents import Cell, Content
from pincite.domain.text import scrub, squeeze
from pincite.readers.footnotes import joined_runs
from pincite.readers.sheets.cell_formats import day_is_first, format_scale, is_masked, shown
from pincite.readers.sheets.sheet import Sheet, column_letter, sheet_content
from pincite.readers.sheets.text_cells import type_text_cells

_REFERENCE = re.compile(r"\$?\b([A-Z]{1,3})\$?\d+")
_ONLY_ADDS = re.compile(r"(?:ROUND\(|SUM\(|SUBTOTAL\(|[A-Z]{1,3}(?=\d)|[\d+,;:()\s=])+")
_OVER_A_TABLE_COLUMN = re.compile(r"(?:SUM|SUBTOTAL)\((?:\d+[,;])?\w*\[[^\]@#]+\]\)")


class Run(NamedTuple):
    text: str
    is_struck: bool = False
    is_raised: bool = False


def put_text(sheet: Sheet, row: int, column: int, runs: Iterable[Run]) -> None:
    kept = []
    for run in runs:
        if run.is_struck and run.text.strip():
            sheet.struck.add((row, column))
        kept += [] if run.is_struck else [(run.text, run.is_raised)]
    if text := squeeze(scrub(joined_runs(kept).replace("\r", " "))):
        sheet.rows.setdefault(row, {})[column] = Cell(text)


def put_value(sheet: Sheet, row: int, column: int, value: object, code: str, *, is_struck: bool = False) -> None:
    if is_struck:
        sheet.struck.add((row, column))
    elif (cell := shown(value, code)).text:
        sheet.rows.setdefault(row, {})[column] = cell
        sheet.hidden |= is_masked(code)
        if "," in code and (scale := format_scale(value, code)):
            sheet.scaled[row, column] = scale


def sums_its_column(formula: str, column: int) -> bool:
    """Whether a formula only adds up other cells of the column that it stands in."""
    formula = formula.upper().replace("$", "")
    if _OVER_A_TABLE_COLUMN.fullmatch(formula):
        return formula.startswith("SUBTOTAL")
    letters = _REFERENCE.findall(formula)
    # "=B4+B5" may as well be the next term of a series; the figures then decide.
    adds = "SUM(" in formula or "SUBTOTAL(" in formula or len(letters) > 2
    return adds and set(letters) == {column_letter(column)} and bool(_ONLY_ADDS.fullmatch(formula))


def date_order(codes: set[str]) -> bool | None:
    orders = set(map(day_is_first, codes)) - {None}
    return orders.pop() if len(orders) == 1 else None


def workbook_content(sheets: list[Sheet]) -> Content:
    notices = [f"Sheet {n}: {notice}" for n, sheet in enumerate(sheets, 1) for notice in type_text_cells(sheet, ".")]
    return sheet_content(sheets, notices)
