"""The periods that a question names, as runs of days. Quarters and years are the calendar's."""

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.dates import MONTH, YEAR, month_number, parse_date
from pincite.domain.periods import Period, parse_period
from pincite.retrieval.periods import periods_in

_NUMERIC = re.compile(r"(?<![\w./-])(?:\d\d?[/.]\d\d?[/.](?:\d{4}|\d\d)|\d{4}-\d\d-\d\d)(?![\w/-])")
_SHORT_MONTH = re.compile(rf"\b({MONTH})(?:-| ?['’])(\d\d)\b", re.I)
_YEARLESS = re.compile(rf"\b(?:(\d\d?)(?:st|nd|rd|th)?(?: of)? )?({MONTH})(?!,? (?:of )?{YEAR}|,? ?\d\d?\b)", re.I)
_RELATIVE = re.compile(
    r"\b(?:(?P<which>this|last|previous|past|next) (?:(?P<count>\d{1,3}) )?(?P<unit>day|week|month|quarter|year)s?"
    r"|(?P<to_date>ytd|year[ -]to[ -]date))\b",
    re.I,
)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class UnclearDateError(Exception):
    """A date that could be two."""


class Days(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        first, last = self
        if first == last:
            return f"{first.day} {first:%B %Y}"
        if first.day > 1 or last != month_end(last):
            return f"{first.day} {first:%B %Y} to {last.day} {last:%B %Y}"
        count = len(self.months)
        if count == 12 and first.month == 1:
            return str(first.year)
        if count == 3 and first.month % 3 == 1:
            return f"Q{last.month // 3} {last.year}"
        return (
            f"{first:%B %Y}"
            if count == 1
            else f"{first:{'%B' if first.year == last.year else '%B %Y'}} to {last:%B %Y}"
        )

    @property
    def months(self) -> tuple[date, ...]:
        """The first day of each."""
        count = (self.last.year - self.first.year) * 12 + self.last.month - self.first.month + 1
        return tuple(months_on(self.first, step) for step in range(count))

    def meets(self, first: date | None, last: date | None) -> bool:
        return first is not None and last is not None and self.first <= last and first <= self.last


class Span(NamedTuple):
    start: int
    end: int
    days: Days
    is_assumed: bool = False
    """It was counted from the last day of the books."""
    is_to_date: bool = False


def months_on(day: date, count: int) -> date:
    """The first of the month so many months on."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, 1)


def month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def days_of(period: Period, year: int) -> Days:
    """`year` stands in if the period has none."""
    year = period.year or year
    if period.month and period.day and not period.months:
        day = date(year, period.month, min(period.day, month_end(date(year, period.month, 1)).day) or 1)
        return Days(day, day)
    end = date(year, period.month or 3 * (period.quarter or 0) or period.months or 12, 1)
    return Days(months_on(end, 1 - (period.months or (1 if period.month else 12))), month_end(end))


def spans_in(text: str, today: date) -> list[Span]:
    spans: list[Span] = []
    for span in _candidates(text, today):
        if not any(span.start < other.end and other.start < span.end for other in spans):
            spans.append(span)
    return sorted(spans)


def _candidates(text: str, today: date) -> Iterator[Span]:
    for found in _NUMERIC.finditer(text):
        if (day := parse_date(found[0])) is None:
            raise UnclearDateError(f"{found[0]} is not one certain date. Write it as YYYY-MM-DD.")
        yield Span(*found.span(), Days(day, day))
    for found in _SHORT_MONTH.finditer(text):
        yield Span(*found.span(), days_of(Period(month=month_number(found[1])), 2000 + int(found[2])))
    mentions = [mention for mention in periods_in(text) if mention.period]
    years = [(mention.start, mention.period.year) for mention in mentions if mention.period.year]
    undated = [mention for mention in mentions if not mention.period.year]
    yield from (Span(m.start, m.end, days_of(m.period, today.year)) for m in mentions if m.period.year)
    for start, end, period in [*_months_alone(text), *undated]:
        stated = next((year for at, year in years if at > start), years[-1][1] if years else None)
        days = days_of(period, stated or today.year)
        is_ahead = not stated and days.first > today + timedelta(62)
        yield Span(start, end, days_of(period, today.year - 1) if is_ahead else days, not stated)
    for found in _RELATIVE.finditer(text):
        yield Span(*found.span(), _relative(found, today), is_assumed=True, is_to_date=bool(found["to_date"]))


def _months_alone(text: str) -> Iterator[tuple[int, int, Period]]:
    for found in _YEARLESS.finditer(text):
        is_a_verb = found[0].lower() == "may" and not re.search(r"\b(?:in|for|of|since|to) $", text[: found.start()])
        if not is_a_verb or (found[0] == "May" and found.start()):
            period = replace(parse_period(found[2]), day=int(found[1]) if found[1] else None)
            yield found.start(), found.end() - found[0].endswith("."), period


def _relative(found: re.Match[str], today: date) -> Days:
    if found["to_date"]:
        return Days(date(today.year, 1, 1), today)
    which, unit, count = found["which"].lower(), found["unit"].lower(), int(found["count"] or 1) or 1
    if unit not in _MONTHS_IN:
        length = timedelta(count * (7 if unit == "week" else 1))
        return (
            Days(today + timedelta(1), today + length)
            if which == "next"
            else Days(today - length + timedelta(1), today)
        )
    size = _MONTHS_IN[unit]
    current = months_on(today, -((today.month - 1) % size))
    first = months_on(current, size if which == "next" else -size * (count - 1 if found["count"] else which != "this"))
    return Days(first, month_end(months_on(first, size * count - 1)))


def respelt(text: str, spans: Sequence[Span]) -> str:
    """With each period in the one spelling that a query can copy."""
    for span in reversed(spans):
        text = f"{text[: span.start]}{span.days}{text[span.end :]}"
    return text
