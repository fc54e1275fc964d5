"""Type the cells of a sheet that hold text, which is all of them in a CSV file."""

import re
from collections import defaultdict

from pincite.domain.dates import day_comes_first, is_ambiguous_date
from pincite.domain.numbers import parse_local_cell
from pincite.readers.notices import some
from pincite.readers.sheets.sheet import MISSING, Sheet, column_letter
from pincite.readers.tables.decimal_marks import is_ambiguous_number, marks_shown

_DATE_HEADER = re.compile(r"(?!to )(?:\w+ )?date|\w*datum|fecha", re.I)
_DAY_NUMBERS = range(25_569, 73_051)
"""1970 to 2099, as spreadsheets count."""


def type_text_cells(sheet: Sheet, usual_mark: str) -> list[str]:
    """Returns notices. The column decides the decimal mark, else the sheet, else `usual_mark` if there is one."""
    columns: dict[int, set[str]] = defaultdict(set)
    for cells in sheet.rows.values():
        for column, cell in cells.items():
            if cell.number is None and cell is not MISSING:
                columns[column].add(cell.text)
    shown = {column: marks_shown(texts) for column, texts in columns.items()}
    on_sheet = set().union(*shown.values())
    if sheet.day_first is None:
        sheet.day_first = day_comes_first(text for texts in columns.values() for text in texts)
    typed, untyped, assumed, undated = {}, [], [], []
    for column, texts in sorted(columns.items()):
        marks = shown[column] or on_sheet or set(usual_mark)
        ambiguous = set(filter(is_ambiguous_number, texts)) if len(shown[column]) != 1 else set()
        mark = min(marks) if len(marks) == 1 else ""
        typed[column] = {
            text: parse_local_cell(text, mark or min(marks_shown([text]), default="."))
            for text in texts
            if mark or text not in ambiguous
        }
        if ambiguous and not mark:
            untyped.append(column_letter(column))
        elif not on_sheet and any("." in text for text in ambiguous):
            assumed.append(column_letter(column))
        if sheet.day_first is None and any(map(is_ambiguous_date, texts)):
            undated.append(column_letter(column))
    for cells in sheet.rows.values():
        for column, cell in cells.items():
            if cell.number is None and cell is not MISSING:
                cells[column] = typed[column].get(cell.text, cell)
    dated = (column for column, texts in sorted(columns.items()) if any(map(_DATE_HEADER.fullmatch, texts)))
    counted = [column_letter(column) for column in dated if _holds_day_numbers(sheet, column)]
    return _notices(untyped, assumed, undated, counted)


def _holds_day_numbers(sheet: Sheet, column: int) -> bool:
    numbers = [cell.number for cells in sheet.rows.values() if (cell := cells.get(column)) and cell.number]
    return bool(numbers) and all(int(number) in _DAY_NUMBERS for number in numbers)


def _notices(untyped: list[str], assumed: list[str], undated: list[str], counted: list[str]) -> list[str]:
    messages = (
        (
            untyped,
            "Column {} has ambiguous numbers: a mark before three digits may be a decimal or a thousands separator. "
            "They are kept as text. Save the file without thousands separators, or as XLSX.",
        ),
        (assumed, "Column {} has ambiguous numbers: a point before three digits is read as a decimal point."),
        (counted, "Column {} shows its dates as numbers, which are not read as dates. Give it a date format."),
        (
            undated,
            "Column {} has ambiguous dates: day and month could be either way round. They are kept as text. "
            "Save them as YYYY-MM-DD.",
        ),
    )
    return [message.format(some(columns)) for columns, message in messages if columns]
