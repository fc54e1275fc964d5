"""Dates, as prose and ledgers write them."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

MONTH_NAMES = "January February March April May June July August September October November December".split()
MONTHS = tuple(name[:3].lower() for name in MONTH_NAMES)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
YEAR = r"(?:19[5-9]\d|20\d\d)"
_DAY = r"\d{1,2}(?: ?(?:s ?t|n ?d|r ?d|t ?h))?"  # A raised ending often comes out of a PDF in two pieces.


def _written(year: str, marks: str) -> str:
    """The forms that cannot be read two ways. `marks` may part the numbers when the year is first."""
    return (
        rf"{MONTH} ?{_DAY} ?[,.]?[ -]?{year}|{_DAY}(?: day)?(?: of)?\.?[ -]{MONTH}[,.]?(?: of)?[ -]?{year}"
        rf"|(?=\d{{4}}){year}(?:[{marks}]| ?年) ?\d\d?(?:[{marks}]| ?月) ?\d\d?(?: ?日)?"
    )


DATE = rf"\b(?:{_written(YEAR, '-')})(?!\d)"
_DATE = re.compile(DATE, re.I)
_MONTH = re.compile(MONTH, re.I)
_NUMERIC = re.compile(rf"(?<![\d/.])(\d\d?)([/.-])(\d\d?)\2({YEAR}|(?<=/)\d\d)(?![\d/])")
# A whole cell can be nothing else, so it may have any year, a weekday and a time.
_CELL_YEAR, _TIME = r"(?:\d{4}|(?<!\d)\d\d)", r"(?:[T, ]+\d{1,2}:\d\d.{0,16})?"
_WRITTEN_CELL = re.compile(rf"(?:[a-z]+, )?({_written(_CELL_YEAR, './-')}){_TIME}", re.I)
_NUMERIC_CELL = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2({_CELL_YEAR}){_TIME}")


class Dated(NamedTuple):
    start: int
    end: int
    day: date | None
    """None for a date such as 03/04/2020, which reads two ways."""


def month_number(name: str) -> int:
    return MONTHS.index(name[:3].lower()) + 1


def find_date(text: str) -> date | None:
    """The first date that is written unambiguously."""
    return next((found.day for found in _written_in(text)), None)


def dates_in(text: str) -> list[Dated]:
    numeric = ((found, _readings(found)) for found in _NUMERIC.finditer(text))
    dated = [Dated(*found.span(), days.pop() if len(days) == 1 else None) for found, days in numeric if days]
    return sorted([*_written_in(text), *dated], key=lambda found: found.start)


def parse_date(text: str, day_first: bool | None = None) -> date | None:
    """A cell's date. None if it is no date, or if it could be two and `day_first` does not say which."""
    if found := _NUMERIC_CELL.fullmatch(text):
        own = _own_order(found)
        days = _readings(found, day_first if own is None else own)
        return days.pop() if len(days) == 1 else None
    return _written_date(found[1]) if (found := _WRITTEN_CELL.fullmatch(text)) else None


def is_ambiguous_date(text: str) -> bool:
    return bool(_NUMERIC_CELL.fullmatch(text)) and parse_date(text) is None and parse_date(text, True) is not None


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What the dates among these cells show, if they agree."""
    orders = {_own_order(found) for text in texts if (found := _NUMERIC_CELL.fullmatch(text))} - {None}
    return orders.pop() if len(orders) == 1 else None


def _written_in(text: str) -> Iterator[Dated]:
    return (Dated(*found.span(), day) for found in _DATE.finditer(text) if (day := _written_date(found[0])))


def _written_date(text: str) -> date | None:
    numbers = re.findall(r"\d+", text)
    if month := _MONTH.search(text):
        day, year = numbers if len(numbers) == 2 else (numbers[0][:-4] or "0", numbers[0][-4:])
        return _date(year, month_number(month[0]), int(day))
    return _date(numbers[0], int(numbers[1]), int(numbers[2]))


def _readings(found: re.Match[str], day_first: bool | None = None) -> set[date]:
    first, second = int(found[1]), int(found[3])
    readings = {True: _date(found[4], second, first), False: _date(found[4], first, second)}
    return {day for order, day in readings.items() if day and day_first in (None, order)}


def _own_order(found: re.Match[str]) -> bool | None:
    if int(found[3]) > 12:
        return False
    # No spreadsheet writes the month first with dots.
    return True if int(found[1]) > 12 or found[2] == "." else None


def _date(year: str, month: int, day: int) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return date(century + int(year), month, day)
    except ValueError:
        return None
