"""Dates, durations and amounts as contracts write them, read by code."""

import re
from typing import NamedTuple

from pincite.domain import dates
from pincite.domain.numbers import CURRENCY_CODES, DIGITS, SCALES, SIGN

_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORD_VALUES = {word: n for n, word in enumerate(_UNITS, 1)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_WORD = "(?:" + "|".join([*_WORD_VALUES, "hundred"]) + r")\b"
_DURATION = re.compile(
    rf"\b(?:(?P<words>{_WORD}(?:[ -](?:and )?{_WORD})*)(?: ?\((?:(?P<both>\d+)|[Il])\))?"
    rf"|(?P<digits>\d+)\)?(?: \([a-z -]+\))?)"
    r"[ -]?(?:(?:full|consecutive|additional|calendar|contract) ){0,2}(?P<unit>(?:business |working "
    r"|clear )?(?:hour|day"
    r"|week|month|year))s?\b"
    r"|\b(?:from )?(?P<rolling>year|month)[ -]to[ -](?:year|month)\b",
    re.I,
)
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
    return [Value(start, end, day.isoformat() if day else None) for start, end, day in dates.dates_in(text)]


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
