"""What is mechanical in a question about figures: its periods, however they are typed, and its amounts."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.dates import MONTH, YEAR, month_number
from pincite.domain.documents import Card
from pincite.domain.numbers import DIGITS, SIGN
from pincite.domain.periods import Period
from pincite.domain.text import NUMBER_WORDS
from pincite.figures.worked import Amount
from pincite.retrieval.periods import PeriodMention, periods_in
from pincite.retrieval.question import SCALE_WORDS, Question, unit_spans, without
from pincite.retrieval.terms import stems, terms

_COUNT = rf"(\d\d?|{'|'.join(NUMBER_WORDS)})"
_SOME_YEARS = re.compile(rf"\b{_COUNT}[ -](?:(?:fiscal|financial) )?y(?:ea)?rs?\b", re.I)
_TWELVE_MONTHS = re.compile(r"\b(?:[LT]TM|(?:last|trailing|rolling|past) (?:twelve|12)[ -]months)\b", re.I)
_SPLIT_YEAR = re.compile(r"\b(?:FY ?)?(20\d\d)/(\d\d)\b(?!/)", re.I)
_SHORT_YEAR = re.compile(
    rf"(?:(?<=[A-Za-z])[ -]|(?<=[QH]\d) |(?<=\d and ))['’]?(\d\d)\b"
    rf"(?![/%]|[.,]\d|,? ?{YEAR}|[ -](?:{MONTH}|%|per ?cent|m(?:illion|onth)|b(?:illion|n)|day|week|year|pence|cent))",
    re.I,
)
_BARE_MONTH = re.compile(rf"\b(?!may\b(?<!May)){MONTH}", re.I)
_RANGE = re.compile(r" ?(?:[-–]|to|thr(?:ough|u)(?: to)?|until|and) ?", re.I)
_BASELINE = re.compile(r"\b(?:than|from|vs?|versus|against|over|on|since|compared \w+|relative to)\b\D{0,16}$", re.I)
_AMOUNT = re.compile(
    rf"(?<![\w.-])(?P<sign>{SIGN})? ?(?P<digits>{DIGITS})"
    rf"(?: ?(?P<scale>{'|'.join(filter(str.isalpha, SCALE_WORDS))})\b|[xp]\b)?(?![\w-])(?! decimal)",
    re.I,
)
_MULTIPLES = {"doubl": "2", "twice": "2", "tripl": "3", "trebl": "3", "quadrupl": "4", "half": "0.5", "halv": "0.5"}
_SHARES = {"half": "50", "major": "50", "third": "33.33", "quarter": "25", "fifth": "20", "doubl": "100"}
_NAME = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z][a-z]\w+|\b\w+(?=['’]s\b)")
_PIECE = re.compile(r"\w+(?:[.,]\d+)*|[%?,/+$£€]")
_A_YEAR = re.compile(rf"(?:fy|ye)?{YEAR}|(?:fy|ye)\d\d")
_SLASHED = re.compile(r"(?<![\w/])([A-Za-z])/([A-Za-z])(?![\w/])")
_EARLIER_TURNS = 3
_EARLIER_WORDS = 22
_LONGEST_RANGE = 15


class Asked(NamedTuple):
    question: Question
    text: str
    """With the questions before it, the latest first."""
    words: tuple[str, ...]
    earlier_words: tuple[tuple[str, ...], ...]
    names: frozenset[str]
    """The terms that are written as names but are no company of the library."""
    periods: tuple[Period, ...]
    """In the order of the question."""
    baselines: frozenset[Period]
    """Those that follow a word such as "than" or "from"."""
    span: tuple[Period, ...]
    """Every year or month of a range that it may name, the earliest first."""
    amounts: tuple[Amount, ...]
    says_percent: bool


def read_figures_question(question: Question, earlier: Sequence[str], cards: Sequence[Card]) -> Asked:
    """`cards` are those of the likely sources, which say what "22" or "the last three years" can mean."""
    years = [card.fiscal_year for card in cards if card.fiscal_year]
    text = _with_whole_years(question.text, years)
    mentions = _with_bare_months(text)
    periods = _completed([mention.period for mention in mentions])
    baselines = {p for mention, p in zip(mentions, periods, strict=False) if _BASELINE.search(text[: mention.start])}
    if _TWELVE_MONTHS.search(text) and years:
        year, quarter = max((card.fiscal_year or 0, card.quarter or 4) for card in cards)
        periods = [replace(period, months=12) for period in periods] or [Period(year, quarter, months=12)]
    rest = without(text, [*(mention[:2] for mention in mentions), *unit_spans(text)])
    before = [" ".join(turn.split()[:_EARLIER_WORDS]) for turn in earlier[::-1][:_EARLIER_TURNS]]
    words = _words(question.topic)
    return Asked(
        question,
        " || ".join([text, *before]),
        words,
        tuple(_words(without(turn, (mention[:2] for mention in periods_in(turn)))) for turn in before),
        frozenset(terms(" ".join(_NAME.findall(question.text)))).intersection(words),
        tuple(dict.fromkeys(periods)),
        frozenset(baselines),
        _span(text, mentions, periods, [c.fiscal_year or 0 for c in cards if c.quarter in (None, 4)]),
        _amounts(rest, words),
        "percent" in text.lower() or "%" in text,
    )


def phrasing(text: str) -> list[str]:
    """The words of `Asked.text` and their pairs, with years and numbers made alike. "" stands for any question."""
    own, *before = (
        [
            "^",
            *stems(
                [
                    w if w.isalpha() else "Y" if _A_YEAR.fullmatch(w) else "N" if w[0].isalnum() else w
                    for w in _PIECE.findall(turn.lower())
                ]
            ),
            "$",
        ]
        for turn in text.split(" || ")
    )
    found = ["", *own, *map(" ".join, pairwise(own)), f"years {min(own.count('Y'), 3)}", f"turns {len(before)}"]
    if before:
        # A short follow-up asks for the same arithmetic as the question before it.
        found += [f"{'short' if len(own) < 9 else 'long'} after {word}" for word in before[0]]
        found += [f"follows {word}" for word in own]
    return list(dict.fromkeys(found))


def _words(topic: str) -> tuple[str, ...]:
    # In capitals, "US" is no stop word.
    return tuple(dict.fromkeys(terms(_SLASHED.sub(r"\1\2", topic).replace(" US ", " U.S. "))))


def _with_whole_years(text: str, years: Sequence[int]) -> str:
    def whole(found: re.Match[str]) -> str:
        is_near = any(-2 <= year - 2000 - int(found[1]) <= 3 for year in years)
        return f" 20{found[1]}" if is_near else found[0]

    def closing(found: re.Match[str]) -> str:
        return f"20{found[2]}" if int(found[1]) - 1999 == int(found[2]) else found[0]

    return _SHORT_YEAR.sub(whole, _SPLIT_YEAR.sub(closing, text))


def _with_bare_months(text: str) -> list[PeriodMention]:
    mentions = periods_in(text)
    bare = [
        PeriodMention(*found.span(), Period(month=month_number(found[0])))
        for found in _BARE_MONTH.finditer(text)
        if not any(mention.start <= found.start() < mention.end for mention in mentions)
    ]
    return sorted([*mentions, *bare], key=lambda mention: mention.start)


def _completed(periods: list[Period]) -> list[Period]:
    """In "Q2 sales for 2024 and 2023" the years are the quarter's, and no periods of their own."""
    parts = [period for period in periods if not period.year]
    years = list(dict.fromkeys(period.year for period in periods if period.year))
    if not parts or not years:
        return periods
    placed = [period for period in periods if period.year and period != Period(period.year)]
    whole = [replace(part, year=year) for year in (years[:1] if placed else years) for part in parts]
    return sorted([*whole, *placed], key=lambda period: period.order) if placed else whole


def _span(text: str, mentions: list[PeriodMention], periods: list[Period], on_file: list[int]) -> tuple[Period, ...]:
    for first, last in pairwise(mentions):
        if _RANGE.fullmatch(text[first.end : last.start]):
            start, end = sorted((first.period, last.period), key=lambda period: period.order)
            if start.year and end.year and 1 < end.year - start.year <= _LONGEST_RANGE:
                return tuple(replace(end, year=year) for year in range(start.year, end.year + 1))
            if start.month and end.month and start.year in (None, end.year) and not end.day:
                return tuple(replace(end, month=month) for month in range(start.month, end.month + 1))
    latest = max([period.year for period in periods if period.year] or on_file, default=0)
    if (some := _SOME_YEARS.search(text)) and latest:
        count = int(some[1]) if some[1].isdigit() else NUMBER_WORDS[some[1].lower()]
        return tuple(Period(latest - back) for back in reversed(range(min(count, _LONGEST_RANGE))))
    return ()


def _amounts(text: str, words: Sequence[str]) -> tuple[Amount, ...]:
    found = [
        Amount(
            Decimal(amount["digits"].replace(",", "")),
            SCALE_WORDS[amount["scale"].lower()] if amount["scale"] else 1 if amount["sign"] else None,
        )
        for amount in _AMOUNT.finditer(text)
    ]
    found += [Amount(Decimal(NUMBER_WORDS[word])) for word in text.lower().split() if word in NUMBER_WORDS]
    found += [Amount(Decimal(known[word])) for known in (_MULTIPLES, _SHARES) for word in words if word in known]
    return tuple(dict.fromkeys(found))
