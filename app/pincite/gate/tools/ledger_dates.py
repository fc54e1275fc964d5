"""The dates of a ledger's column, however they are written."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import pairwise

from pincite.domain.dates import MONTH, day_comes_first, month_number, parse_date
from pincite.domain.days import Days, Written, days_named, periods_in, plainly_in
from pincite.domain.ledgers import Grain
from pincite.retrieval.ledgers import header_words

_PACKED = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0|[ T]?\d{6})?")
_SERIAL = re.compile(r"(?:3[7-9]|4\d)\d{3}(?:\.0)?")
"""A spreadsheet's count of days, from 2001 to 2036, in a cell that has lost its format."""
_SERIALS_START = date(1899, 12, 30)
_RUN_TOGETHER = re.compile(r"(\d\d?)([a-z]{3})(\d\d|\d{4})", re.I)
_YEARLESS = re.compile(rf"(?:[a-z]{{3}},? )?(?:(\d\d?)(?:st|nd|rd|th)?[ .-]*({MONTH})|({MONTH}) ?(\d\d?))", re.I)
_NUMERIC_YEARLESS = re.compile(r"(\d\d?)/(\d\d?)|(\d\d)\.(\d\d)\.")
_NAMES_A_DAY = re.compile(r"date|dat$|datum|\bdt\b|\bday\b|\bposted\b|\bcreated\b|fecha|日期")
_NAMES_A_PERIOD = re.compile(r"\b(?:year|yr|fy|bfy|month|period|quarter|qtr|jahr|gjahr|monat)\b")
_JOINS_A_RANGE = re.compile(r"\s*(?:to|through|until|bis|-|–|—)\s*", re.I)
_AFTER_A_STATEMENT = timedelta(20)
_LEAP_YEAR = 2000


def grain_of(header: str, sample: Sequence[str]) -> Grain | None:
    """None if most of the cells are neither days nor periods."""
    words, half = header_words(header), len(sample) / 2
    is_named = bool(_NAMES_A_DAY.search(words))
    if sum(bool(_day(text, True)) for text in sample if is_named or not _is_a_figure(text, header)) > half:
        return "day"
    is_yearless = [_YEARLESS.fullmatch(text) or (is_named and _NUMERIC_YEARLESS.fullmatch(text)) for text in sample]
    periods = [period for text in sample if (period := _period(text)) and period.year]
    # "Mar 24" is a month or a day.
    is_monthly = len(periods) > half and not (is_named and all(" " in text and len(text) < 7 for text in sample))
    if sum(map(bool, is_yearless)) > half and not is_monthly:
        return "day"
    if not is_monthly or not (_NAMES_A_PERIOD.search(words) or all(re.search("[a-zA-Z]|\\d-", t) for t in sample)):
        return None
    return "month" if periods[0].month else "quarter" if periods[0].part else "year"


def _is_a_figure(text: str, header: str) -> bool:
    """Without a header, only a date of eight digits is told from an amount."""
    return bool(_SERIAL.fullmatch(text)) or (text.isdigit() and bool(header))


def _period(text: str) -> Written | None:
    text = f"{text[:4]}-{text[4:]}" if len(text) == 6 and text.isdigit() else text.removesuffix(".0")
    whole = (
        [one for one in periods_in(text) if one.end - one.start == len(text) and not one.day] if len(text) < 24 else []
    )
    return max(whole, key=lambda one: bool(one.month), default=None)


def period_starts(texts: Sequence[str], grain: Grain) -> list[date | None]:
    starts: dict[str, date | None] = {}
    for text in set(texts):
        # 2011-12 is December in a column of months, and a financial year in one of years.
        period = next(iter(periods_in(text)), None) if grain == "year" and "-" in text else _period(text)
        days = period.days() if period else None
        starts[text] = days.first if days else None
    return [starts[text] for text in texts]


def months_of_years(texts: Sequence[str], years: Sequence[date | None]) -> list[date | None] | None:
    """A column of bare months beside a column of years. None if it is not that."""
    months = {
        t: month_number(t) if re.fullmatch(MONTH, t, re.I) else int(t) if t.isdecimal() else 0 for t in set(texts)
    }
    if not all(1 <= month <= 12 for text, month in months.items() if text):
        return None
    return [
        year.replace(month=months[text]) if year and text else None for text, year in zip(texts, years, strict=True)
    ]


def days_of(texts: Sequence[str], day_first: bool | None, context: str) -> list[date | None]:
    """`context` is the ledger's title, which may give the year that its dates lack, or show their order."""
    different = set(texts) - {""}
    covered = _covered(context)
    if day_first is None:
        day_first = day_comes_first(
            f"{t.rstrip('.')}{t[-1] if '.' in t else '/'}{_LEAP_YEAR}" if len(t) < 7 else t for t in different
        )
    if day_first is None and covered:
        fitting = [order for order in (True, False) if _all_within(different, order, covered)]
        day_first = fitting[0] if len(fitting) == 1 else None
    parsed = {text: _day(text, day_first) or _with_year(text, day_first, covered) for text in different}
    return [parsed.get(text) for text in texts]


def _all_within(texts: Collection[str], day_first: bool, covered: Days) -> bool:
    days = (_day(text, day_first) or _with_year(text, day_first, covered) for text in texts)
    return all(covered.first <= day <= covered.last for day in days if day)


def _covered(context: str) -> Days | None:
    """The period of a statement: a range of dates, or else the year up to the first date that it gives."""
    periods = plainly_in(context)
    for first, last in pairwise(periods):
        if last.year and _JOINS_A_RANGE.fullmatch(context[first.end : last.start]):
            return days_named(context[first.start : last.end])
    dated = [period for period in periods if period.year]
    named = next((period for period in dated if period.month), next(iter(dated), None))
    if not named or not (days := named.days()):
        return None
    return (
        Days(days.last - timedelta(365) + _AFTER_A_STATEMENT, days.last + _AFTER_A_STATEMENT)
        if days.length == 1
        else days
    )


def _day(text: str, day_first: bool | None) -> date | None:
    if _SERIAL.fullmatch(text):
        return _SERIALS_START + timedelta(int(text[:5]))
    if packed := _PACKED.fullmatch(text):
        text = "-".join(packed.groups())
    elif together := _RUN_TOGETHER.fullmatch(text):
        text = " ".join(together.groups())
    return parse_date(text, day_first)


def _with_year(text: str, day_first: bool | None, covered: Days | None) -> date | None:
    """The year that puts it in the period, or nearest to it."""
    if covered is None:
        return None
    if named := _YEARLESS.fullmatch(text):
        form = f"{named[1] or named[4]} {named[2] or named[3]} "
    elif _NUMERIC_YEARLESS.fullmatch(text):
        form = text if "." in text else f"{text}/"
    else:
        return None
    days = filter(
        None, (parse_date(f"{form}{year}", day_first) for year in range(covered.first.year - 1, covered.last.year + 2))
    )
    ranked = sorted((max(covered.first - day, day - covered.last, timedelta(0)), day) for day in days)
    is_doubtful = len(ranked) > 1 and ranked[0][0] == ranked[1][0]
    return ranked[0][1] if ranked and not is_doubtful else None


def once_a_day(texts: Sequence[str], days: Sequence[date | None], *, is_printed: bool) -> list[date | None]:
    """Where a statement gives each day once, the rows under it are of that day. Other blanks stay blank."""
    if all(texts) or not texts[0]:
        return list(days)
    known = [day for day in days if day]
    is_sorted = known in (sorted(known), sorted(known, reverse=True))
    # A journal dates each entry once, so its days repeat, but never on the next line.
    is_once = not any(above and above == below for above, below in pairwise(texts))
    if not (is_printed or (is_sorted and is_once and 5 * len(known) <= 4 * len(days))):
        return list(days)
    filled: list[date | None] = []
    for text, day in zip(texts, days, strict=True):
        filled.append(day if text else filled[-1])
    return filled
