"""What is mechanical in a question about figures: its words, its periods however they are typed, and its amounts."""

import re
from collections.abc import Collection, Iterator, Sequence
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
from pincite.retrieval.figure_lines import line_terms
from pincite.retrieval.periods import PeriodMention, periods_in
from pincite.retrieval.question import SCALE_WORDS, Question, unit_spans, without
from pincite.retrieval.terms import stems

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
_PIECE = re.compile(r"\d+(?:[.,]\d+)+|(?:non[- ])?[^\W_]+(?:&[^\W_]+)*|[%?,/+$£€.:;()§¶¤]| - ")
_MARKS = {"§": "C", "¶": "Y", "¤": "U", " - ": ":"}
_CLAUSE_ENDS = frozenset("^?,.:;()")
_SLASHED = re.compile(r"(?<![\w/])([A-Za-z])/([A-Za-z])(?![\w/])")
_EARLIER_WORDS = 50
_LONGEST_RANGE = 15


class Said(NamedTuple):
    """One question of a thread."""

    pieces: tuple[str, ...]
    """Stems and stops between "^" and "$". A company is "C", a period "Y", a unit "U" and a number "N"."""
    places: tuple[tuple[str, int], ...]
    """Each term, with its place among the pieces."""
    periods: tuple[Period, ...]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(word for word, _ in self.places))


class Asked(NamedTuple):
    question: Question
    turns: tuple[Said, ...]
    """This question, and then those before it, the latest first."""
    words: tuple[str, ...]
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
    turns = (_said(question.text, question, years), *(_said(_opening(t), question, years) for t in earlier[::-1]))
    words = turns[0].words
    return Asked(
        question,
        turns,
        words,
        frozenset(line_terms(" ".join(_NAME.findall(question.text)))).intersection(words),
        tuple(dict.fromkeys(periods)),
        frozenset(baselines),
        _span(text, mentions, periods, [c.fiscal_year or 0 for c in cards if c.quarter in (None, 4)]),
        _amounts(rest, words),
        "percent" in text.lower() or "%" in text,
    )


def phrasing(turns: Sequence[Said], labelled: Collection[str] = ()) -> list[str]:
    """A question's pieces, alone and in twos and threes. "" stands for any question.

    Each run of the words that a label accounts for becomes "X", which leaves the words that tell the arithmetic.
    """
    (own, *before), hidden = turns, sorted(at for word, at in turns[0].places if word in labelled)
    # Whether people type a question mark says nothing of what they ask.
    kept = ["X" if at in hidden else piece for at, piece in enumerate(own.pieces) if piece != "?"]
    pieces = [piece for last, piece in pairwise(["", *kept]) if piece != "X" or last != "X"]
    found = ["", *pieces, *map(" ".join, pairwise(pieces)), f"turns {min(len(before), 3)}"]
    found += [f"{a} {b} {c}" for a, b, c in zip(pieces, pieces[1:], pieces[2:], strict=False) if b.islower()]
    found += [f"{min(pieces.count(mark), 3)} of {mark}" for mark in "CYNX"]
    if before:
        # A short follow-up asks for the same arithmetic as the question before it.
        found += [f"{'short' if len(own.pieces) < 9 else 'long'} after {piece}" for piece in before[0].pieces]
        found += [f"follows {piece}" for piece in pieces]
    return list(dict.fromkeys(found))


def surroundings(said: Said) -> Iterator[tuple[str, list[str]]]:
    """Each word, with what stands around it. That tells the thing asked for from courtesies and asides."""
    pieces = ("^", *said.pieces, "$")
    ends = [at for at, piece in enumerate(pieces) if piece in _CLAUSE_ENDS]
    sentences = [at for at in ends if pieces[at] in "^?."]
    for word, place in said.places:
        at = place + 1
        far_before, before, _, after, far_after = pieces[at - 2 : at + 3]
        clause = max(end for end in ends if end < at) + 1
        start = max(end for end in sentences if end < at)
        sentence = pieces[start : min((end for end in sentences if end > at), default=len(pieces)) + 1]
        found = ["", f"before {before}", f"before {far_before} {before}", f"near {far_before}", f"after {after}"]
        found += [f"after {after} {far_after}", f"pair {before} {word}", f"pair {word} then {after}"]
        found += [f"opens {pieces[clause]}", f"opens {pieces[clause]} {pieces[clause + 1]}"]
        found += [f"in {start > 1} {[mark in sentence for mark in 'CY?']}", f"among {len(said.places).bit_length()}"]
        yield word, found + [f"behind {piece}" for piece in dict.fromkeys(pieces[max(clause, at - 5) : at])]


def is_a_share(amount: Amount, asked: Asked) -> bool:
    """ "Half" is 50 only as the bound of a percentage."""
    return any(Decimal(_SHARES[word]) == amount.value for word in asked.words if word in _SHARES)


def _opening(text: str) -> str:
    return " ".join(text.split()[:_EARLIER_WORDS])


def _said(text: str, question: Question, years: Sequence[int]) -> Said:
    for mention in question.mentions:
        # A follow-up has its company from an earlier turn, which gave the first words of the name.
        first, *others = [re.escape(word) for word in re.findall(r"\w+", mention.name) if line_terms(word)] or ["§"]
        name = re.escape(question.text[mention.start : mention.end]) or first + "".join(f"(?: {w})?" for w in others)
        text = re.sub(rf"(?<!\w){name}(?!\w)(?:['’]s)?", " § ", text, flags=re.I)
    text = _with_whole_years(text, years)
    periods = _with_bare_months(text)
    for period in periods[::-1]:
        text = f"{text[: period.start]} ¶ {text[period.end :]}"
    for start, end in unit_spans(text)[::-1]:
        text = text if "percent" in line_terms(text[start:end]) else f"{text[:start]} ¤ {text[end:]}"
    # In capitals, "US" is no stop word.
    found = _PIECE.findall(_SLASHED.sub(r"\1\2", text).replace(" US ", " U.S. ").lower())
    pieces = [_MARKS.get(piece) or ("N" if piece[0].isdigit() else piece) for piece in found]
    places = [(term, at) for at, piece in enumerate(found, 1) for term in line_terms(piece)]
    return Said(("^", *stems(pieces), "$"), tuple(places), tuple(period.period for period in periods))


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
