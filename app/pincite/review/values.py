"""Dates, durations and amounts as contracts write them, read by code."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from pincite.domain.numbers import CURRENCY_CODES, DIGITS, SCALES, SIGN
from pincite.domain.periods import MONTH, YEAR, month_number

_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORD_VALUES = {word: n for n, word in enumerate(_UNITS, 1)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_WORD = "(?:" + "|".join([*_WORD_VALUES, "hundred"]) + r")\b"
_DURATION = re.compile(
    rf"\b(?:(?P<words>{_WORD}(?:[ -](?:and )?{_WORD})*)(?: ?\((?P<both>\d+)\))?|(?P<digits>\d+)\)?(?: \([a-z -]+\))?)"
    r"[ -]?(?:(?:full|consecutive|additional|calendar|contract) )?(?P<unit>(?:business |working )?(?:hour|day"
    r"|week|month|year))s?\b"
    r"|\b(?:from )?(?P<rolling>year|month)[ -]to[ -](?:year|month)\b",
    re.I,
)
_DAY = r"(?P<day>\d{1,2})(?: ?(?:st|nd|rd|th))?"
_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\b(?P<month>{MONTH}) ?{_DAY} ?[,.]? ?(?P<year>{YEAR})\b",
        rf"\b{_DAY}(?: day)?(?: of)?[ -](?P<month>{MONTH})[,.]?(?: of)?[ -]?(?P<year>{YEAR})\b",
        rf"\b(?P<year>{YEAR})(?:-| ?年 ?)(?P<month>\d\d?)(?:-| ?月 ?)(?P<day>\d\d?)(?!\d)",
    )
]
_NUMERIC_DATE = re.compile(rf"(?<![\d/.])(\d\d?)([/.-])(\d\d?)\2({YEAR}|(?<=/)\d\d)(?![\d/])")
_CODE, _SCALE = "|".join(CURRENCY_CODES), "|".join(SCALES)
_AMOUNT = re.compile(
    rf"(?:{SIGN}|\b(?:{_CODE})) ?(?:{DIGITS})(?: (?:{_SCALE}))?"
    rf"|(?:{DIGITS})\)? ?(?:%|percent\b|(?:(?:{_SCALE}) )?(?:dollars|euros|pounds|{_CODE})\b)",
    re.I,
)


class Value(NamedTuple):
    start: int
    end: int
    text: str | None
    """None for a date such as 03/04/2020, which reads two ways."""


def dates_in(text: str) -> list[Value]:
    return sorted({*_written_dates(text), *_numeric_dates(text)}, key=lambda value: value.start)


def _written_dates(text: str) -> Iterator[Value]:
    for found in (found for pattern in _DATES for found in pattern.finditer(text)):
        month = int(found["month"]) if found["month"].isdigit() else month_number(found["month"])
        if day := _day(int(found["year"]), month, int(found["day"])):
            yield Value(*found.span(), day)


def _numeric_dates(text: str) -> Iterator[Value]:
    for found in _NUMERIC_DATE.finditer(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        year += 0 if year > 99 else 1900 if year > 69 else 2000
        if readings := {_day(year, first, second), _day(year, second, first)} - {None}:
            yield Value(*found.span(), readings.pop() if len(readings) == 1 else None)


def _day(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def durations_in(text: str) -> list[Value]:
    values = []
    for found in _DURATION.finditer(text):
        written = found["both"] or found["digits"]
        count = 1 if found["rolling"] else int(written) if written else _number(found["words"])
        unit = (found["rolling"] or found["unit"]).lower()
        values.append(Value(*found.span(), f"{count} {unit}{'s' * (count != 1)}"))
    return values


def _number(words: str) -> int:
    total = 0
    for word in re.findall(r"[a-z]+", words.lower()):
        total = max(total, 1) * 100 if word == "hundred" else total + _WORD_VALUES.get(word, 0)
    return total


def amounts_in(text: str) -> list[Value]:
    return [Value(*found.span(), found[0].replace(")", "")) for found in _AMOUNT.finditer(text)]


READERS = {"date": dates_in, "duration": durations_in, "amount": amounts_in}
