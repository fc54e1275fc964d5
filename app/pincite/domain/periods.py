"""Reporting periods, in column headers and in questions."""

import re
from datetime import date

from msgspec import Struct

from pincite.domain.dates import MONTH, MONTHS, YEAR, find_date, month_number

ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
ORDINAL = "(?:" + "|".join(ORDINALS) + ")"

_MONTH = re.compile(rf"\b(?!(?-i:may) [a-z]){MONTH}", re.I)
_DAY_OF_MONTH = re.compile(rf"\b{MONTH} ?(\d\d?)\b|\b(\d\d?) {MONTH}", re.I)
_YEAR = re.compile(rf"(?<![\d,.$])({YEAR})(?!\d{{2}}|[,.]\d{{3}})|\bFY? ?['’]?(\d\d)(?!\d)", re.I)
_QUARTER = re.compile(rf"(?<![a-z])Q([1-4])(?!\d(?!\d))|\b([1-4])Q|\b({ORDINAL})[ -](?:fiscal )?(?:quarter|qtr)", re.I)
_SECOND_HALF = re.compile(r"\bH2\b|\b(?:second|2nd)[ -]half", re.I)
_LENGTHS = (
    (3, re.compile(r"\b(?:three|3)[ -]months?|\b(?:1[234]|thirteen|fourteen|twelve)[ -]weeks?|\bquarters? end", re.I)),
    (6, re.compile(r"\b(?:six|6)[ -]months?|\b(?:2[467]|twenty-six)[ -]weeks?|half[ -]year|[ -]half|\bH[12]\b", re.I)),
    (9, re.compile(r"\b(?:nine|9)[ -]months?|\b(?:3[69]|40|thirty-nine)[ -]weeks?", re.I)),
    (12, re.compile(r"\b(?:twelve|12)[ -]months?|\b(?:5[23]|fifty-t\w+)[ -]weeks?|\byears?[ -]end|full[ -]year", re.I)),
)


class Period(Struct, frozen=True, omit_defaults=True):
    """As much of a period as its wording gives."""

    year: int | None = None
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    months: int | None = None
    """Its length. It ends with `quarter` or `month`, or else starts with the year."""

    def __bool__(self) -> bool:
        return bool(self.year or self.quarter or self.month or self.months)

    def __str__(self) -> str:
        year = str(self.year or "")
        if self.month:
            end = " ".join(filter(None, [str(self.day or ""), MONTHS[self.month - 1].title(), year]))
            return f"{self.months} months ended {end}" if self.months else end
        if self.months == 6 and self.quarter in (None, 2, 4):
            return f"H{(self.quarter or 2) // 2} {year}".strip()
        if self.quarter:
            length = f"{self.months} months to " if self.months not in (None, 3) else ""
            return f"{length}Q{self.quarter} {year}".strip()
        return f"{self.months} months of {year}" if self.months and self.months != 12 else year

    @property
    def order(self) -> tuple[int, int, int]:
        return self.year or 0, self.month or 3 * (self.quarter or 4), self.day or 0

    def may_end_with(self, other: "Period") -> bool:
        """They agree in each part that both of them give."""
        ends = ((one.year, one.quarter, one.month, one.day) for one in (self, other))
        return all(own == theirs for own, theirs in zip(*ends, strict=True) if own and theirs)


def fiscal_year_ending(end: date) -> int:
    """A 52-week year that runs a few days into January still belongs to the year before."""
    return end.year - 1 if end.month == 1 and end.day <= 7 else end.year


def years_in(text: str) -> list[int]:
    return [int(full) if full else 2000 + int(short) for full, short in _YEAR.findall(text)]


def parse_period(text: str) -> Period:
    """The period of a header or phrase. One that names two years, like "2022 vs 2021", has no year."""
    years = set(years_in(text))
    month = day = quarter = None
    if exact := find_date(text):
        month, day = exact.month, exact.day
    elif named := _MONTH.search(text):
        month = month_number(named[0])
        if numbered := _DAY_OF_MONTH.search(text):
            day = int(numbered[1] or numbered[2])
    if found := _QUARTER.search(text):
        quarter = int(found[1] or found[2] or ORDINALS[found[3].lower()])
    elif _SECOND_HALF.search(text):
        quarter = 4
    months = next((length for length, pattern in _LENGTHS if pattern.search(text)), 3 if quarter else None)
    return Period(years.pop() if len(years) == 1 else None, quarter, month, day, months)
