"""A question as the planner sees it: periods and amounts in one spelling, which the plan can only copy."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from pincite.answering.plan.formula import Number
from pincite.domain.library import Document
from pincite.domain.numbers import DIGITS, SIGN
from pincite.domain.periods import Period
from pincite.domain.text import NUMBER_WORDS, scrub, squeeze
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.names import Directory
from pincite.retrieval.periods import periods_in
from pincite.retrieval.question import SCALE_WORDS, Question, parse_question, unit_spans, without

_COUNT = rf"(\d\d?|{'|'.join(NUMBER_WORDS)})"
_YEARS = r"[ -](?:(?:fiscal|financial) )?y(?:ea)?rs"
_LAST_YEARS = re.compile(rf"\b(?:last|past|latest) {_COUNT}{_YEARS}\b", re.I)
_YEARS_TO = re.compile(rf"\b{_COUNT}{_YEARS} (?:to|through|ended|ending)(?: in)? $", re.I)
_LAST_YEAR = re.compile(r"\b(?:last|latest|most recent) (?:(?:fiscal|financial) )?year\b", re.I)
_TWELVE_MONTHS = re.compile(
    r"\b(?:[LT]TM|(?:last|trailing|rolling|past) (?:twelve|12)[ -]months)\b(?P<to> (?:to|ended|as of|at|through))?",
    re.I,
)
_SHORT_YEAR = re.compile(r"(?<=[a-z] )['’]?(\d\d)\W*$", re.I)
_AMOUNT = re.compile(
    rf"(?<![\w.])(?P<sign>{SIGN})? ?(?P<digits>{DIGITS})"
    rf"(?: ?(?P<scale>{'|'.join(filter(str.isalpha, SCALE_WORDS))})\b)?(?![\w-])",
    re.I,
)
_NEGATION = re.compile(r"\b(?:not|never|no)\b|n['’]t\b", re.I)
_JOINT = re.compile(r" ?(?:[-–]|to|thr(?:ough|u)(?: to)?|until|and) ?", re.I)
_SLASHED = re.compile(r"(?<![\w/])[A-Za-z]/[A-Za-z](?![\w/])")
_WE = re.compile(r"\b(?:[Ww]e|[Oo]ur|us)\b")
PERCENT = re.compile(r"\bpercent(?!age points?)|%", re.I)


class Linked(Struct, frozen=True):
    question: Question
    shown: str
    """What the model reads."""
    periods: dict[str, Period]
    """By their spelling in `shown`."""
    numbers: dict[Decimal, Number]

    @property
    def asking(self) -> str:
        """Without the instructions after the question mark, which sway the model's view of what is asked."""
        asked, mark, rest = self.shown.partition("?")
        return self.shown if "?" in rest or any(spelling in rest for spelling in self.periods) else asked + mark

    @property
    def has_negation(self) -> bool:
        return bool(_NEGATION.search(re.sub(r"\([^()]*\)", "", self.shown).partition("?")[0]))

    @property
    def looks_back(self) -> bool:
        return bool(re.search(r"\b(?:previous\w*|prior|preceding|before|earlier|ago|last)\b", self.shown, re.I))

    @property
    def points_back(self) -> bool:
        """It has a pronoun that could stand for something earlier in a thread."""
        return bool(re.search(r"\b(?:that|this|those|these|it|they|them|same|one|both)\b", self.shown, re.I))

    @property
    def opens_a_period(self) -> bool:
        return bool(re.search(r"\b(?:start|beginning) of (?:the )?(?:fiscal )?(?:year )?\d{4}\b", self.shown, re.I))

    @property
    def ranges(self) -> list[tuple[str, str]]:
        """The ends of each run of years that is written with a dash, "to" or "through"."""
        ends = re.findall(r"\b(\d{4}) ?(?:-|–|to|through) ?(\d{4})\b", self.shown)
        return [
            (first, last)
            for first, last in ends
            if {first, last} <= set(self.periods) and 0 < int(last) - int(first) <= 30
        ]

    @property
    def has_neighbouring_periods(self) -> bool:
        """Only those can be the ends of a range."""
        text = self.question.text
        return any(_JOINT.fullmatch(text[a.end : b.start]) for a, b in pairwise(periods_in(text)))


def link(text: str, documents: Sequence[Document], firm: str = "") -> Linked:
    directory = Directory(documents)
    text = _SLASHED.sub(lambda short: short[0].replace("/", "").upper(), squeeze(scrub(text)))
    named = directory.mentions(text)
    if firm and (named or directory.mentions(firm)):
        text = _WE.sub(lambda word: f"{firm}'s" if word[0].lower() == "our" else firm, text)
        named = directory.mentions(text)
    sources = [document for mention in named for document in mention.documents] or list(documents)
    question = parse_question(_with_years(_with_explicit_periods(text, sources)), directory)
    mentions = periods_in(question.text)
    spellings = _spellings([mention.period for mention in mentions])
    shown = question.text
    for start, end, period in reversed(mentions):
        shown = f"{shown[:start]}{spellings[period]}{shown[end:]}"
    taken = [*(m[:2] for m in directory.mentions(question.text)), *(m[:2] for m in mentions)]
    return Linked(
        question,
        shown,
        {spelling: period for period, spelling in spellings.items()},
        _numbers(without(question.text, [*taken, *unit_spans(question.text)])),
    )


def _count(written: str) -> int:
    return int(written) if written.isdigit() else NUMBER_WORDS[written.lower()]


def _with_explicit_periods(text: str, sources: Sequence[Document]) -> str:
    """ "The last three years" are the last three on file."""
    for start, end, period in reversed(periods_in(text)):
        if period.year and (span := _YEARS_TO.search(text[:start])):
            text = f"{text[: span.start()]}{period.year - _count(span[1]) + 1} to {period.year}{text[end:]}"
    cards = [document.card for document in sources if document.card.kind in REPORTS and document.card.fiscal_year]
    latest = max((card.fiscal_year or 0 for card in cards if card.quarter in (None, 4)), default=0)
    if (twelve := _TWELVE_MONTHS.search(text)) and cards:
        year, quarter = max((card.fiscal_year or 0, card.quarter or 4) for card in cards)
        stated = next(iter(periods_in(text)), None)
        if stated and stated.start >= twelve.end():
            whole = replace(stated.period, months=12)
            return squeeze(f"{text[: twelve.start()]}{whole}{text[twelve.end() : stated.start]}{text[stated.end :]}")
        if not stated:
            return f"{text[: twelve.start()]}{Period(year, quarter, months=12)}{text[twelve.end() :]}"
    if not latest:
        return text
    text = _LAST_YEARS.sub(lambda span: f"{latest - _count(span[1]) + 1} to {latest}", text)
    if periods_in(text):
        return text
    short = _SHORT_YEAR.search(text)
    if short and any(card.fiscal_year == 2000 + int(short[1]) for card in cards):
        return f"{text[: short.start()]}20{text[short.start(1) :]}"
    # "This year" and "last year" in one question are two years, which the plan tells apart.
    return text if re.search(r"\bthis year", text, re.I) else _LAST_YEAR.sub(str(latest), text)


def _with_years(text: str) -> str:
    """In "Q2 sales for 2024" the year is the quarter's, and no period of its own."""
    mentions = periods_in(text)
    years = {mention.period.year for mention in mentions} - {None}
    if len(years) != 1 or all(mention.period.year for mention in mentions):
        return text
    year = years.pop()
    for start, end, period in reversed(mentions):
        spelt = "" if period == Period(year) else str(replace(period, year=year))
        text = f"{text[:start]}{spelt}{text[end:]}"
    return text


def _spellings(periods: list[Period]) -> dict[Period, str]:
    """A date is spelt as its year where that is enough to tell it from the others, which saves tokens."""
    spellings = {}
    for period in periods:
        alone = all(other == period or other.year != period.year for other in periods)
        is_date = period.year and period.day and period.months in (None, 12)
        spellings[period] = str(period.year) if is_date and alone else str(period)
    return spellings


def _numbers(text: str) -> dict[Decimal, Number]:
    numbers = {
        Decimal(NUMBER_WORDS[word]): None for word in re.findall(r"[a-z]+", text.lower()) if word in NUMBER_WORDS
    }
    scales: dict[Decimal, int | None] = dict(numbers)
    for amount in _AMOUNT.finditer(text):
        scale = SCALE_WORDS[amount["scale"].lower()] if amount["scale"] else 1 if amount["sign"] else None
        scales[Decimal(amount["digits"].replace(",", ""))] = scale
    return {value: Number(value, scale) for value, scale in scales.items()}
