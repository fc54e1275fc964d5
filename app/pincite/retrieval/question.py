"""Take a question apart: what is asked, about whom and when, and how the answer is wanted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from pincite.domain.documents import Statement
from pincite.domain.numbers import CURRENCY_CODES, SCALES
from pincite.domain.periods import DATE, MONTH, ORDINAL, YEAR, Period, parse_period
from pincite.domain.text import squeeze
from pincite.retrieval.names import Directory, Mention
from pincite.retrieval.terms import terms

_FISCAL = rf"(?:(?:(?:fiscal|financial|calendar)(?: years?)? ?|years? |[FC]Y ?)?{YEAR}|FY? ?['’]?\d\d)(?![\d,.]?\d)"
_PART = (
    rf"(?:Q[1-4]|[1-4]Q|H1|first half|{ORDINAL}[ -](?:fiscal )?quarter"
    r"|(?:first )?(?:three|six|nine|twelve|\d\d?)[ -](?:months|weeks)(?: end(?:ed|ing))?)"
)
_PERIOD = re.compile(
    rf"(?<![A-Za-z\d$.])(?:(?:{_PART}|quarter end(?:ed|ing))(?: of| in|,)?(?: the)? ?['’]?)?"
    rf"(?:{DATE}|{MONTH},? (?:of )?{YEAR}|{_FISCAL})(?: ?Q[1-4]\b)?"
    rf"|\b(?:Q[1-4]|{ORDINAL}[ -]quarters?|{ORDINAL}(?= (?:and|to) (?:the )?{ORDINAL} quarter))\b"
    rf"|\b{MONTH} \d\d?\b(?![,.]\d)",
    re.I,
)
_SENTENCE_BREAK = re.compile(r"(?<=\?) +|(?<=[\w)%][\w)%]\.)(?<!Inc\.)(?<!Co\.)(?<!vs\.)(?<!No\.) +(?=[A-Z])")
_STATEMENTS: dict[Statement, str] = {
    "balance": r"balance sheets?|statements? of financial (?:position|condition)",
    "cash_flow": r"cash ?flows? statements?|statements? of cash ?flows?",
    "income": r"income statements?|statements? of (?:income|operations|earnings)|P&L(?: statement)?|profit and loss",
}
_ANY_STATEMENT = "(?:" + "|".join(_STATEMENTS.values()) + ")"
_ASKS = re.compile(
    r"(?:^|[:,;] *)(?:what|which|who|how|why|when|where|is|are|was|were|do|does|did|has|have|had)\b", re.I
)
_COMMANDS = re.compile(r"(?:please )?(?:calculate|compute|find|list|show|give|tell|compare|explain|describe)\b", re.I)
_ABOUT_THE_ANSWER = re.compile(
    rf"^if\b|\b(?:answer|respon[sd]e?|round(?:ed)?|question|assume|you are|judgments?|decimal)\b|{_ANY_STATEMENT}", re.I
)
_SOURCE_CLAUSE = re.compile(
    rf"^(?:[^,?:]*(?:{_ANY_STATEMENT}|\b(?:information|data|details|filings?)\b)[^,?:]*,(?: and [^,?:]*,)? +)(?=\w)",
    re.I,
)
_SOURCE_TAIL = re.compile(
    rf",? (?:(?:as |that is |directly )?(?:shown|reported|stated|outlined|listed) )?"
    rf"(?:in|on|from|per|using|according to|based on) (?:the |its |their )?(?:consolidated )?{_ANY_STATEMENT}",
    re.I,
)
_SCALE = rf"(?:(?:{'|'.join(CURRENCY_CODES)}|US\$|[$€£]) ?)?(?:{'|'.join(SCALES)})s?(?: of (?:dollars|euros|pounds))?"
_PERCENT = r"(?:units of )?percent(?:s|age)?(?: terms)?|%"
_UNIT_ASKED = re.compile(
    rf"\b(?:in|as an?) (?:terms of )?(?:(?P<scale>{_SCALE})|(?P<percent>{_PERCENT}))(?! of|\w)", re.I
)
_PLACES = re.compile(r"\b(one|two|three|four|zero|\d) decimal|nearest (?:whole|integer)", re.I)
_ASIDE = re.compile(r" ?\((?:in |as an? |round|formerly )[^()]*\)", re.I)
_DEFINITIONS = (
    re.compile(r"(?P<name>[^:?]+?)(?: here)? (?:is|are) (?:defined|calculated|computed) as:? (?P<body>.+)", re.I),
    re.compile(r"(?:define|calculate|compute) (?P<name>.+?) as:? (?P<body>.+)", re.I),
    re.compile(r"(?:where )?(?P<name>[\w &-]{2,40}?) ?(?:=| means | equals ) ?(?P<body>.+)", re.I),
)
_NUMBER_WORDS = ["zero", "one", "two", "three", "four"]
_LONGEST_QUESTION = 2000


class PeriodMention(NamedTuple):
    start: int
    end: int
    period: Period


class Question(Struct, frozen=True):
    text: str
    core: str
    """The part that asks, without instructions on sources and format."""
    topic: str
    """The core without its companies and periods."""
    mentions: tuple[Mention, ...] = ()
    """One for each company, however often it is named."""
    anonymous: str = ""
    """The core without its companies."""
    impersonal: str = ""
    """The core as a report would put it: about "the company", and with no period."""
    periods: tuple[Period, ...] = ()
    definitions: tuple[tuple[str, str], ...] = ()
    statements: tuple[Statement, ...] = ()
    scale: int | None = None
    currency: str = ""
    percent: bool = False
    places: int | None = None


def periods_in(text: str) -> list[PeriodMention]:
    """Each period, completed from its neighbour: "June 30 and December 31, 2019", "Q4 2019 and 2018"."""
    found = [PeriodMention(m.start(), m.end(), parse_period(_spaced(m[0]))) for m in _PERIOD.finditer(text)]
    for index in range(len(found) - 1):
        first, second = found[index], found[index + 1]
        if not re.fullmatch(r" ?(?:,|and|, and|to|-|–) ?(?:the )?", text[first.end : second.start]):
            continue
        a, b = first.period, second.period
        if a.year is None:
            found[index] = first._replace(period=Period(b.year, a.quarter, a.month, a.day, a.months))
        elif text[second.start : second.end].isdigit():
            found[index + 1] = second._replace(period=Period(b.year, a.quarter, a.month, None, a.months))
    return found


def _spaced(period: str) -> str:
    period += " quarter" * bool(re.fullmatch(ORDINAL, period, re.I))
    return re.sub(r"(?<=\d\d)(?=Q)|(?<=Q\d)(?=\S)", " ", period, flags=re.I)


def without(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return squeeze(text)


def parse_question(text: str, directory: Directory) -> Question:
    text = squeeze(text)[:_LONGEST_QUESTION]
    parts = _SENTENCE_BREAK.split(text)
    definitions = {part: found for part in parts if (found := _definition(part))}
    core = " ".join(map(_bare, _asking([part for part in parts if part not in definitions]))) or text
    named = directory.mentions(core)
    mentions = list({frozenset(m.documents): m for m in named or directory.mentions(text)}.values())
    periods = periods_in(core)
    spans = [(m.start, m.end) for m in named] + [(p.start, p.end) for p in periods]
    units = list(_UNIT_ASKED.finditer(text))
    scale = next((unit["scale"].lower() for unit in units if unit["scale"]), "")
    places = _PLACES.search(text)
    decimals = (places[1] or "zero").lower() if places else None
    return Question(
        text=text,
        core=core,
        topic=without(core, spans),
        mentions=tuple(mentions),
        anonymous=without(
            core, [_with_preposition(core, m) if len(mentions) == 1 else (m.start, m.end) for m in named]
        ),
        impersonal=_impersonal(core, named) if len(mentions) == 1 else core,
        periods=tuple(mention.period for mention in periods or periods_in(text)),
        definitions=tuple(definitions.values()),
        statements=tuple(kind for kind, pattern in _STATEMENTS.items() if re.search(pattern, text, re.I)),
        scale=next((size for word, size in SCALES.items() if word in scale), None),
        currency=next((code for code in CURRENCY_CODES if re.search(rf"\bin {code}\b", text)), ""),
        percent=any(unit["percent"] for unit in units),
        places=None if decimals is None else int(decimals) if decimals.isdigit() else _NUMBER_WORDS.index(decimals),
    )


def _impersonal(core: str, named: list[Mention]) -> str:
    for mention in sorted(named, reverse=True, key=lambda mention: mention.start):
        is_possessive = re.search(r"['’]s?$", core[mention.start : mention.end])
        core = core[: mention.start] + ("the company's" if is_possessive else "the company") + core[mention.end :]
    marked = _PERIOD.sub("\0", core)
    return squeeze(
        re.sub(r"(?: (?:as|of|in|for|at|from|during|the|end))* ?\0(?:(?:,| and| to)+ \0)*", "", marked, flags=re.I)
    )


def _with_preposition(core: str, mention: Mention) -> tuple[int, int]:
    """ "The margin of Acme" loses its "of" with the name; "the cost of Acme's debt" keeps it."""
    is_possessive = re.search(r"['’]s?$", core[mention.start : mention.end])
    before = core[: mention.start]
    return len(before if is_possessive else re.sub(r"\b(?:for|at|by|of)(?: the)? $", "", before)), mention.end


def _definition(part: str) -> tuple[str, str] | None:
    found = None if part.endswith("?") else next(filter(None, (pattern.match(part) for pattern in _DEFINITIONS)), None)
    if not found or re.match(r"an? (?:%|percent|proportion|share)", found["body"]):
        return None
    return found["name"].strip(), _SOURCE_TAIL.sub("", found["body"]).strip(" .")


def _asking(parts: list[str]) -> Iterator[str]:
    """The sentences that ask something, or failing those, the ones that are not about the answer's form."""
    questions = [part for part in parts if part.endswith("?") or (_ASKS.match(part) and len(parts) > 1)]
    others = [part for part in parts if not _ABOUT_THE_ANSWER.search(part)]
    commands = [part for part in parts if _COMMANDS.match(part)]
    # A question like "How long is it?" leans on the sentences before it; a full one does not need them.
    context = [] if sum(len(terms(part)) for part in questions) > 2 else others
    yield from [part for part in parts if part in questions or part in context] or commands[:1] or parts[:1]


def _bare(part: str) -> str:
    introduction, colon, rest = part.partition(": ")
    if colon and _ABOUT_THE_ANSWER.search(introduction):
        part = rest
    part = _SOURCE_CLAUSE.sub("", part) if _ASKS.search(part.partition(",")[1] + part.partition(",")[2]) else part
    part = _UNIT_ASKED.sub("", _ASIDE.sub("", part))
    return squeeze(re.sub(r"[ ,]+\?", "?", part))


def without_source(text: str) -> str:
    """Drop "as shown in the balance sheet", which says where to look and not what for."""
    return _SOURCE_TAIL.sub("", text)
