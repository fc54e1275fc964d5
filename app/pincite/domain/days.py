"""Runs of days, as the names of files, the headers of columns, filters and questions write them."""

import re
from calendar import monthrange
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from pincite.domain.dates import MONTH, MONTH_NAMES, YEAR, month_number

DECEMBER = 12

_NAME = "(?P<name>" + MONTH.replace(r"\b\.?", r"(?![a-z])\.?") + ")"
_SUFFIX = r"(?:st|nd|rd|th)"
_DAYS = rf"(?P<day>\d\d?){_SUFFIX}?(?: ?(?:-|–|to|through|thru|until|till|and) ?(?:the )?(?P<until>\d\d?){_SUFFIX}?)?"
_FULL = rf"(?P<year>{YEAR})"
_ANY_YEAR = rf"['’]?(?P<year>{YEAR}|\d\d)"
_FISCAL = r"(?P<fiscal>(?:fye?|ye|fiscal(?: year)?|financial year)[ _-]?)"
_OF_YEAR = rf"(?:(?:,? | of |[-/_])?{_FISCAL}?(?:(?P<opens>{YEAR}|\d\d)[-/–])?{_ANY_YEAR})?"
_NTH = r"(?P<nth>first|second|third|fourth|last|final|1st|2nd|3rd|4th)"
_FORMS = [
    re.compile(rf"(?<![^\W_])(?<![£$€#])(?<!\d[.,])(?:{form})(?![^\W_]|[.,]\d|%)", re.I)
    for form in (
        rf"{_FULL}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_ANY_YEAR}",
        rf"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_ANY_YEAR}",
        rf"{_NAME}(?:,? | of |[-/_])?{_ANY_YEAR}",
        rf"{_FULL}[ _-]{_NAME}",
        rf"{_DAYS}(?: of |[ -])?{_NAME}(?:,?[ -]?{_ANY_YEAR})?",
        rf"{_NAME} (?:the )?{_DAYS}(?:,? {_FULL})?",
        rf"(?P<opens>{YEAR}|\d\d(?=.\d\d(?!\d)))[-/–](?P<year>{YEAR}|\d\d)",
        rf"{_FISCAL}(?:(?P<opens>{YEAR}|\d\d)[-/–])?{_ANY_YEAR}",
        rf"{_FULL}[-/_.](?P<month>\d\d)",
        rf"(?P<month>\d\d?)(?:/|[-.](?=\d{{4}})){_ANY_YEAR}",
        r"(?P<day>\d\d?)/(?P<month>\d\d?)",
        r"(?P<month>\d\d?)/(?P<day>\d\d?)",
        rf"(?P<unit>q|h|qtr ?|quarter )(?P<nth>[1-4]){_OF_YEAR}",
        rf"{_NTH}[ -](?P<unit>quarter|qtr|half){_OF_YEAR}",
        rf"{_FISCAL}?{_ANY_YEAR}[ -]?(?P<unit>[qh])(?P<nth>[1-4])",
        rf"{_NTH} (?P<unit>half|week|fortnight) (?:of|in) {_NAME}(?: {_ANY_YEAR})?",
        rf"(?=\d\d?{_SUFFIX}|\d\d? ?(?:-|to) ?\d\d?{_SUFFIX}){_DAYS}",
        rf"(?P<nth>[1-4])(?P<unit>[qh]){_OF_YEAR}",
        r"(?:(?<=(?:19|20)\d\d[-–])|(?<=fy\d\d[-–]))(?P<year>\d\d)",
        _NAME,
        _FULL,
        r"['’](?P<year>\d\d)",
    )
]
_ORDINALS = {"fir": 1, "sec": 2, "thi": 3, "fou": 4, "las": 4, "fin": 4}


class Days(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        first, last = self
        if first.day == 1 and last.day == monthrange(last.year, last.month)[1]:
            is_years = (first.month, last.month) == (1, DECEMBER)
            ends = [str(day.year) if is_years else f"{MONTH_NAMES[day.month - 1]} {day.year}" for day in self]
        else:
            ends = [f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}" for day in self]
        return " to ".join(dict.fromkeys(ends))

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    def meets(self, other: "Days") -> bool:
        return self.first <= other.last and other.first <= self.last

    def holds(self, other: "Days") -> bool:
        return self.first <= other.first and other.last <= self.last


def months_from(year: int, month: int, count: int) -> Days:
    """`month` may lie outside 1 to 12, and then counts on into other years."""
    first, after = (divmod(12 * year + month - 1 + step, 12) for step in (0, count))
    return Days(date(first[0], first[1] + 1, 1), date(after[0], after[1] + 1, 1) - timedelta(1))


class Written(NamedTuple):
    """A period as far as its words give it. Words that read two ways give two of these."""

    start: int
    end: int
    year: int = 0
    month: int = 0
    day: int = 0
    until: int = 0
    """The last day, where it is several days of one month."""
    months: int = 12
    """Its length, unless it has a day."""
    part: int = 0
    """Which quarter or half of its year."""
    is_fiscal: bool = False

    def days(self, year_end: int = DECEMBER) -> Days | None:
        """A financial year ends with the month `year_end`, and is named after the year in which it ends."""
        if not self.year or (self.day and not self.month):
            return None
        if self.day:
            longest = monthrange(self.year, self.month)[1]
            ends = self.day, min(self.until or self.day, longest)
            return Days(*(date(self.year, self.month, day) for day in ends)) if self.day <= longest else None
        if self.month:
            return months_from(self.year, self.month, 1)
        opens = 1 + (year_end - DECEMBER if self.is_fiscal or self.part else 0)
        return months_from(self.year, opens + self.months * max(self.part - 1, 0), self.months)


@lru_cache(maxsize=4096)
def periods_in(text: str) -> tuple[Written, ...]:
    """In order. Where words read two ways, the likelier comes first."""
    found = [period for form in _FORMS for match in form.finditer(text) if (period := _written(match))]

    def is_swallowed(one: Written) -> bool:
        # The number before a month need not be its day, as in "top 3 March 2024".
        is_a_month = one.month and one.year and not one.day
        return any(
            other.start <= one.start
            and one.end <= other.end
            and other.end - other.start > one.end - one.start
            and not (is_a_month and other.end == one.end and text[other.start : one.start].strip().isdigit())
            for other in found
        )

    return tuple(sorted(dict.fromkeys(one for one in found if not is_swallowed(one)), key=lambda one: one.start))


def _year(digits: str | None) -> int:
    year = int(digits or -1)
    return 0 if year < 0 else year if year > 99 else year + (2000 if year < 60 else 1900)


def _written(match: re.Match[str]) -> Written | None:
    parts = {name: text for name, text in match.groupdict().items() if text}
    year, day, until = _year(parts.get("year")), int(parts.get("day", 0)), int(parts.get("until", 0))
    month = month_number(parts["name"]) if "name" in parts else int(parts.get("month", 0))
    is_valid = ("month" not in parts or 1 <= month <= DECEMBER) and ("day" not in parts or 1 <= day <= (until or 31))
    if not is_valid or until > 31 or ("opens" in parts and _year(parts["opens"]) != year - 1):
        return None
    period = Written(*match.span(), year, month, day, until, 1 if month else 12)
    if "unit" in parts:
        nth, unit = _ORDINALS.get(parts["nth"][:3].lower()) or int(parts["nth"][0]), parts["unit"][0].lower()
        if month:
            size = 7 if unit == "w" else 15
            last = monthrange(year or 2001, month)[1]
            first = last - 6 if unit == "w" and parts["nth"].lower() in ("last", "final") else size * nth - size + 1
            first = min(first, 16) if size == 15 else first
            return period._replace(day=first, until=31 if first == 16 else first + size - 1)
        period = period._replace(months=3, part=nth) if unit == "q" else period._replace(months=6, part=min(nth, 2))
    return period._replace(is_fiscal="fiscal" in parts or "opens" in parts)


def plainly_in(text: str) -> list[Written]:
    """The likelier reading of each period."""
    kept: list[Written] = []
    for period in periods_in(text):
        if not kept or period.start >= kept[-1].end:
            kept.append(period)
    return kept


def days_named(text: str, year_end: int = DECEMBER) -> Days | None:
    """From the first to the last day that a name or a title gives, as "April to June 2024" does."""
    spans, later = list[Days](), Written(0, 0)
    for period in reversed(plainly_in(text)):
        later = period._replace(year=period.year or later.year - (period.month > later.month > 0 and later.year > 0))
        spans += filter(None, [later.days(year_end)])
    return Days(min(span.first for span in spans), max(span.last for span in spans)) if spans else None


def without_periods(text: str) -> str:
    for period in reversed(plainly_in(text)):
        text = f"{text[: period.start]} {text[period.end :]}"
    return " ".join(text.split())
