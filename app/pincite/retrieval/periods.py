"""Find the periods that a question or a sentence names."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.dates import DATE, MONTH, YEAR
from pincite.domain.periods import ORDINAL, Period, parse_period

_FISCAL = (
    rf"(?:(?:(?:fiscal|financial|calendar)(?: years?)? ?|years? |[FC]Y ?|YE ?)?{YEAR}|(?:FY?|YE) ?['’]?\d\d)"
    r"(?![\d,.]?\d)"
)
_HALF = r"(?:H[12]|(?:first|second|1st|2nd)[ -]half)"
_PART = (
    rf"(?:Q[1-4]|[1-4]Q|{_HALF}|{ORDINAL}[ -](?:fiscal )?quarter"
    r"|(?:first )?(?:three|six|nine|twelve|\d\d?)[ -](?:months|weeks)(?: end(?:ed|ing)| to)?(?: Q[1-4])?)"
)
_NUMERIC_DATE = r"\d\d?/\d\d?/(?:\d{4}|\d\d)\b"
_PERIOD = re.compile(
    rf"(?<![A-Za-z\d$.])(?:(?:{_PART}|quarter end(?:ed|ing))(?: of| in|,)?(?: the)? ?['’]?)?"
    rf"(?:{DATE}|{_NUMERIC_DATE}|{MONTH},? (?:of )?{YEAR}|{_FISCAL})(?: ?(?:Q[1-4]|H[12])\b)?"
    rf"|\b(?:Q[1-4]|{_HALF}|{ORDINAL}[ -]quarters?|{ORDINAL}(?= (?:and|to) (?:the )?{ORDINAL} quarter))\b"
    rf"|\b{MONTH} \d\d?\b(?![,.]\d)",
    re.I,
)
_JOINT = re.compile(r" ?(?:,|and|, and|to|-|–) ?(?:the )?")


class PeriodMention(NamedTuple):
    start: int
    end: int
    period: Period


def periods_in(text: str) -> list[PeriodMention]:
    """Each period, completed from its neighbour: "June 30 and December 31, 2019", "Q4 2019 and 2018"."""
    found = [PeriodMention(m.start(), m.end(), _parsed(m[0])) for m in _PERIOD.finditer(text)]
    for index in range(len(found) - 1):
        first, second = found[index], found[index + 1]
        if not _JOINT.fullmatch(text[first.end : second.start]):
            continue
        if first.period.year is None:
            found[index] = first._replace(period=replace(first.period, year=second.period.year))
        elif text[second.start : second.end].isdigit():
            found[index + 1] = second._replace(period=replace(first.period, year=second.period.year))
    return found


def _parsed(written: str) -> Period:
    if numeric := re.search(_NUMERIC_DATE, written):
        first, second, year = map(int, numeric[0].split("/"))
        year += 2000 * (year < 100)
        month, day = sorted((first, second))
        # Only the year is certain in 01/02/2024.
        return Period(year, None, month, day) if 1 <= month <= 12 < day <= 31 else Period(year)
    written += " quarter" * bool(re.fullmatch(ORDINAL, written, re.I))
    written = re.sub(r"(?<=\d\d)(?=[QH])|(?<=[QH]\d)(?=\S)", " ", written, flags=re.I)
    return parse_period(re.sub(r"\bYE", "FY", written, flags=re.I))
