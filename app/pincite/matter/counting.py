"""Count a period from a date, and say by which convention."""

from calendar import monthrange
from datetime import date, timedelta
from typing import Literal, NamedTuple

from pincite.domain.dates import MONTH_NAMES
from pincite.domain.holidays import public_holidays

Direction = Literal["before", "after"]
_DAYS_IN = {"day": 1, "week": 7}
_MONTHS_IN = {"month": 1, "year": 12}
_SATURDAY, _LONGEST_YEARS = 5, 999


class Period(NamedTuple):
    number: int
    unit: str
    """Day, clear day, business day, week, month or year."""

    def __str__(self) -> str:
        return f"{self.number} {self.unit}{'s' * (self.number != 1)}"


class Counted(NamedTuple):
    day: date
    conventions: list[str]


def period_of(duration: str) -> Period | None:
    """Of a duration as `values` writes it. Hours cannot be counted from a date."""
    number, _, unit = duration.partition(" ")
    unit = unit.removesuffix("s").replace("working", "business")
    is_known = unit in (*_DAYS_IN, *_MONTHS_IN, "business day", "clear day")
    return Period(int(number), unit) if is_known and 0 < int(number) <= _LONGEST_YEARS else None


def written(day: date) -> str:
    return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"


def count(start: date, period: Period, direction: Direction, country: str = "") -> Counted:
    """`country` is the one whose public holidays are no business days, such as "GB-ENG"."""
    holidays = public_holidays(country)
    step = -1 if direction == "before" else 1
    if period.unit in _MONTHS_IN:
        day = _months_on(start, step * period.number * _MONTHS_IN[period.unit])
        rule = "Months are calendar months, counted to the same day of the month"
        conventions = [f"{rule}, or to its last day if it is shorter." if day.day != start.day else f"{rule}."]
    elif period.unit == "business day":
        day, passed = start, []
        for _ in range(period.number):
            day += timedelta(step)
            while day.weekday() >= _SATURDAY or day in holidays:
                passed += [f"{written(day)} ({holidays[day]})"] if day.weekday() < _SATURDAY else []
                day += timedelta(step)
        conventions = [
            "Business days are Monday to Friday, without the day counted from.",
            _of_holidays(country, passed),
        ]
    elif period.unit == "clear day":
        day = start + timedelta(step * (period.number + 1))
        conventions = ["Clear days leave out both the first day and the last."]
    else:
        day = start + timedelta(step * period.number * _DAYS_IN[period.unit])
        conventions = ["Days are calendar days, without the day counted from."]
    if day.weekday() >= _SATURDAY:
        conventions.append(
            f"{written(day)} is a {('Saturday', 'Sunday')[day.weekday() - _SATURDAY]}; it was not moved."
        )
    elif day in holidays:
        conventions.append(f"{written(day)} is a public holiday ({holidays[day]}); it was not moved.")
    return Counted(day, conventions)


def _of_holidays(country: str, passed: list[str]) -> str:
    if not country:
        return "Public holidays are not known, since the settings name no `country`: each one moves the date by a day."
    return f"Public holidays in {country} that are left out: {', '.join(passed) or 'none'}."


def last_day(start: date, term: Period, times: int = 1) -> date:
    """Of a term that includes its first day."""
    day = count(start, term._replace(number=term.number * times), "after").day
    return day if term.unit in _MONTHS_IN and day.day != start.day else day - timedelta(1)


def _months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
