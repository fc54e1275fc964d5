"""Dates as ledgers write them."""

import re
from collections.abc import Iterable
from datetime import date

MONTH_NAMES = "January February March April May June July August September October November December".split()
_MONTHS = {form.lower(): number for number, name in enumerate(MONTH_NAMES, 1) for form in (name, name[:3], name[:4])}
_TIME = r"(?:[T, ]+\d{1,2}:\d\d.{0,16})?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?{_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_TIME}")
_NAMED = re.compile(
    r"(?:[a-z]+, )?(?:(\d\d?)(?:st|nd|rd|th|\.)?[- ]([a-z]+)\.?|([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?),?[- ](\d{4}|\d\d)"
    + _TIME,
    re.I,
)


def parse_date(text: str, day_first: bool | None = None) -> date | None:
    """None if it is no date, or if it could be two and `day_first` does not say which."""
    if found := _YEAR_FIRST.fullmatch(text):
        return _date(found[1], int(found[2]), int(found[3]))
    if found := _NAMED.fullmatch(text):
        return _date(found[5], _MONTHS.get((found[2] or found[3]).lower(), 0), int(found[1] or found[4]))
    if found := _YEAR_LAST.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        order = _own_order(found)
        order = day_first if order is None else order
        if order is not None or first == second:
            return _date(found[4], second, first) if order else _date(found[4], first, second)
    return None


def is_ambiguous_date(text: str) -> bool:
    return bool(_YEAR_LAST.fullmatch(text)) and parse_date(text) is None and parse_date(text, True) is not None


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What the dates among these texts show, if they agree."""
    orders = {_own_order(found) for text in texts if (found := _YEAR_LAST.fullmatch(text))} - {None}
    return orders.pop() if len(orders) == 1 else None


def _own_order(found: re.Match[str]) -> bool | None:
    if int(found[3]) > 12:
        return False
    # Nobody writes the month first with dots.
    return True if int(found[1]) > 12 or found[2] == "." else None


def _date(year: str, month: int, day: int) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return date(century + int(year), month, day)
    except ValueError:
        return None
