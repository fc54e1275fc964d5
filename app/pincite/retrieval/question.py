"""Link what is mechanical in a question: its companies, periods and units. What it means is the plan's business."""

import re
from collections.abc import Iterable

from msgspec import Struct

from pincite.domain.documents import Statement
from pincite.domain.numbers import CURRENCY_CODES, SCALES
from pincite.domain.periods import Period
from pincite.domain.text import NUMBER_WORDS, squeeze
from pincite.retrieval.names import Directory, Mention
from pincite.retrieval.periods import periods_in

Span = tuple[int, int]

STATEMENTS: dict[Statement, str] = {
    "balance": r"balance sheets?|statements? of financial (?:position|condition)",
    "cash_flow": r"cash ?flows? statements?|statements? of cash ?flows?",
    "income": r"income statements?|statements? of (?:income|operations|earnings)|P&L(?: statement)?"
    r"|profit and loss(?: account)?",
}
_SHORT_SCALES = {"k": 10**3, "000": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "bn": 10**9, "b": 10**9}
SCALE_WORDS = SCALES | _SHORT_SCALES
_CURRENCY = rf"(?:{'|'.join(CURRENCY_CODES)}|US\$|[$€£])"
_UNIT = re.compile(
    rf"(?:\b(?:in|as an?) (?:terms of |units of )?|\bhow many |(?=[$€£]))"
    rf"(?:(?P<currency>{_CURRENCY})? ?['’]?(?P<scale>{'|'.join(sorted(SCALE_WORDS, key=len, reverse=True))})s?"
    r"(?: (?:of )?(?:dollars|euros|pounds))?|(?P<percent>percent(?:s|age)?(?: terms)?|%))(?! of|\w)",
    re.I,
)
_PLACES = re.compile(r"\b(\w+) decimal|nearest (?:whole|integer)", re.I)


class Question(Struct, frozen=True):
    text: str
    topic: str
    """The text without its companies, periods and units."""
    mentions: tuple[Mention, ...] = ()
    """One for each company, however often it is named."""
    periods: tuple[Period, ...] = ()
    statements: tuple[Statement, ...] = ()
    scale: int | None = None
    currency: str = ""
    percent: bool = False
    places: int | None = None


def without(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return squeeze("".join(characters))


def unit_spans(text: str) -> list[Span]:
    return [unit.span() for unit in _UNIT.finditer(text)]


def parse_question(text: str, directory: Directory) -> Question:
    text = squeeze(text)
    named, periods, units = directory.mentions(text), periods_in(text), list(_UNIT.finditer(text))
    places = _PLACES.search(text)
    decimals = (places[1] or "0").lower() if places else ""
    return Question(
        text=text,
        topic=without(text, [*(mention[:2] for mention in named), *(p[:2] for p in periods), *unit_spans(text)]),
        mentions=tuple({frozenset(mention.documents): mention for mention in named}.values()),
        periods=tuple(mention.period for mention in periods),
        statements=tuple(kind for kind, pattern in STATEMENTS.items() if re.search(pattern, text, re.I)),
        scale=next((SCALE_WORDS[unit["scale"].lower()] for unit in units if unit["scale"]), None),
        currency=next((code for code in CURRENCY_CODES if re.search(rf"\bin {code}\b", text)), ""),
        percent=any(unit["percent"] for unit in units),
        places=min(int(decimals), 10) if decimals.isdecimal() else NUMBER_WORDS.get(decimals),
    )
