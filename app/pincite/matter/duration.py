"""What a sentence says of how long something lasts: a last day, or a length and what it runs from."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from pincite.domain.dates import YEAR, dates_in, parse_date
from pincite.matter.counting import Period, period_of
from pincite.matter.values import durations_in
from pincite.matter.wording import plain_words, runs

OF_NOTICE = re.compile(r"(?i)['’]?s?['’]? (?:(?:prior|advance|written) )*(?:notice|before|prior to|in advance)")
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_ANNIVERSARY = re.compile(
    rf"(?i)(?P<eve>day (?:immediately )?(?:prior to|before|preceding) the )?"
    rf"(?:\b(?P<word>{'|'.join(_ORDINALS)})|(?P<digits>\d+) ?(?:st|nd|rd|th)\)?)(?: \([^)]{{1,8}}\))? (?:annual "
    rf"|year )?anniversary"
)
ENDS = re.compile(
    r"(?i)(?:\b(?:end|expir|terminat|conclud|cease)\w*(?: date\W{0,2}(?: (?:means|shall \w+|is"
    r"|of))?)?(?: automatically)?"
    r"(?: at [^,;]{0,30}?)?,?(?: on| as of)?|\buntil|\btill|\bthrough|\bthru|\d,? (?:to|[-–])|\b(?:date|extended|up) to"
    r"|\b(?:earlier|earliest|later|first)\b.*(?:\(\w{1,3}\)|\bof|\bor|\band))(?: and including)?:?(?: the)? $"
)
_NAMED_END = re.compile(r"(?i)[^.;()]{0,12}\([^()]{0,20}(?:expir\w+|termination|end) date")
_BEGINS = re.compile(
    r"(?i)\b(?:from|(?:commenc|begin|start|effect|force)\w*(?: effective)?(?: (?:on|as of|from"
    r"|upon))?)(?: and including)?:?(?: the)? $"
)
_GOES_ON = re.compile(
    r"(?i)\brenew|\bsuccessive|\bautomatically (?:be )?extend|\badditional\b|\bprovided\b|year to year"
)
_FURTHER = re.compile(r"(?i)\b(?:successive|additional|further|subsequent|renewal)\b")
_NAMES_THE_TERM = re.compile(
    r"(?i)\([^()]{0,30}(?:term|period)\W*\)|(?:term|period)\W* (?:shall )?means?\b|^\W*terms?\b"
)
_SAYS_IT_LASTS = re.compile(
    r"(?i)\b(?:agreement|lease|contract|licen[cs]e|term|venture|appointment)\b[^.;]{0,60}?\b(?:commenc|begin|start|continu"
    r"|remain|last|run|expir|(?:be|is) (?:valid|effective|in (?:full )?(?:force|effect)|for))"
)
_OUTLIVES = re.compile(
    r"(?i)\b(?:after|following|from|upon) (?:the |any |such |its )?(?:date of )?(?:terminat|expir)|\bsurviv"
    r"|\bduring the term"
)
_RUNS_FROM = re.compile(
    r"(?i:\b(?:from|after|following|anniversary(?: date)? of|(?:commenc|begin|start|effective)\w* (?:on|upon"
    r"|as of|with))"
    r"(?: and including)? )(?P<what>[^,;.(]{3,70})"
)
_ITS_OWN_START = re.compile(
    r"(?i)\b(?:effective date|date (?:here|there|first|of this|of the agreement|set forth|written|above|and year|last)"
    r"|execut|sign|this (?:date|agreement)|(?:such|that|its) date)|^the (?:commencement|start|agreement|contract) date"
)
_ANOTHER_S_START = re.compile(r"the (?:[A-Z]\w+ )+Effective Date")
_ITS_DATE = re.compile(r"(?i)the date (?:hereof|of this (?:agreement|contract|lease))")
_ROUNDED = re.compile(r"(?i)\b(?:last day|end) of the (?:calendar )?(month|year) (?:in|during) which\b")
_YEAR_END = re.compile(rf"(?i)\bend of (?:the (?:calendar )?year )?({YEAR})\b")
_CHOICE = re.compile(r"(?i)\b(?:earlier|earliest|later|latest|first|last) (?:of|to occur)\b|\bwhichever\b")


class Lasting(NamedTuple):
    last: date | None = None
    length: Period | None = None
    first: date | None = None
    runs_from: str = ""
    """The named day or the event that the length is counted from, unless that is the contract's own start."""
    to_anniversary: bool = False
    is_a_choice: bool = False
    """It ends on the earlier or the later of this and something else."""
    is_from_its_date: bool = False
    """It is counted from the date that the contract bears, whenever that takes effect."""
    rounded_to: str = ""
    """It runs on to the end of that "month" or "year"."""
    has_other_length: bool = False
    at: int = 0
    """Where the day or the length stands in the sentence."""


def periods_in(text: str) -> Iterator[tuple[Period, int, int]]:
    for value in durations_in(text):
        if value.text and (period := period_of(value.text)):
            yield period, value.start, value.end


def lasting(text: str, day_first: bool | None = None) -> Lasting | None:
    days = [
        (one, day) for one in dates_in(text) if (day := one.day or parse_date(text[one.start : one.end], day_first))
    ]
    lengths = [
        (start, end, period, text[end:].startswith(" anniversary"))
        for period, start, end in periods_in(text)
        if _is_a_first_term(text, start, end)
    ]
    lengths += [
        (found.start(), found.end(), _years(found), not found["eve"])
        for found in _ANNIVERSARY.finditer(text)
        if _years(found).number
    ]
    ends = [
        (d.start, day)
        for d, day in days
        if ENDS.search(text[max(0, d.start - 200) : d.start]) or _NAMED_END.match(text, d.end)
    ]
    ends += [(found.start(), date(int(found[1]), 12, 31)) for found in _YEAR_END.finditer(text)]
    if not (lengths or ends):
        return None
    # What follows the first term is about its renewal.
    opening = min([*(start for start, *_ in lengths), *(start for start, _ in ends)])
    stop = goes_on.start() if (goes_on := _GOES_ON.search(text, opening)) else len(text)
    is_a_choice = bool(_CHOICE.search(text, 0, stop))
    first = next((day for one, day in days if one.start < stop and _BEGINS.search(text[: one.start][-60:])), None)
    if last := next(((start, day) for start, day in ends if start < stop and day != first), None):
        return Lasting(last[1], None, first, is_a_choice=is_a_choice, at=last[0])
    if not lengths:
        return None
    at, end, length, to_anniversary = min(lengths, key=lambda found: found[0])
    to_anniversary = to_anniversary or any(is_so and own == length for start, _, own, is_so in lengths if start < stop)
    since = _RUNS_FROM.search(text, max(0, end - len("anniversary")), min(stop, end + 110)) or _RUNS_FROM.search(
        text, 0, end
    )
    what = since["what"].strip() if since and not (first and since.end() > text.find(str(first.year)) - 20) else ""
    is_own = (
        not what or _ITS_OWN_START.search(what) or any(dates_in(text[since.start() : since.end() + 8]) if since else ())
    )
    is_own = is_own and not _ANOTHER_S_START.match(what)
    is_from_its_date = bool(since and since.start() >= end - len("anniversary") and _ITS_DATE.match(since["what"]))
    rounded = _ROUNDED.search(text, 0, end)
    has_other_length = any(own != length for start, _, own, _ in lengths if start < stop) and not is_a_choice
    return Lasting(
        None,
        length,
        first,
        "" if is_own else what,
        to_anniversary,
        is_a_choice,
        is_from_its_date,
        rounded[1].lower() if rounded else "",
        has_other_length,
        at,
    )


def _is_a_first_term(text: str, start: int, end: int) -> bool:
    return not (
        OF_NOTICE.match(text, end)
        or _FURTHER.search(text[max(0, start - 40) : end])
        or " to " in text[start:end].replace("-", " ")
    )


def may_give_a_term(text: str) -> bool:
    return bool(_SAYS_IT_LASTS.search(text[:300]) or _NAMES_THE_TERM.search(text))


def term_features(text: str, caption: str, said: Lasting, place: float) -> set[str]:
    """`place` is how far through the contract the sentence stands."""
    words = plain_words(text)
    kind = "a last day" if said.last else f"a length in {said.length.unit}s" if said.length else "no end"
    own = {kind, f"place {int(place * 5)}", f"words {min(len(words) // 25, 5)}"}
    signs = {"names the term": _NAMES_THE_TERM, "says that it lasts": _SAYS_IT_LASTS, "outlives it": _OUTLIVES}
    own |= {sign for sign, pattern in signs.items() if pattern.search(text)}
    own |= {"from one day to another"} if said.first and said.last else set()
    before = plain_words(text[: said.at])
    own |= runs(before[-6:], "after ") | (runs(words[len(before) :][:12], "before ") if said.at else set())
    return (
        own
        | runs(words[max(0, len(before) - 40) :][:70])
        | runs(words[:8], "opens ")
        | runs(plain_words(caption), "caption ")
    )


def _years(found: re.Match[str]) -> Period:
    return Period(
        _ORDINALS.index(found["word"].lower()) + 1 if found["word"] else min(int(found["digits"][:4]), 999), "year"
    )
