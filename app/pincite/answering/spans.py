"""Check a short answer that the model picked out against the text that it claims to come from."""

import re
from decimal import Decimal

from pincite.answering.snippets import Snippet
from pincite.answering.working import unit_name
from pincite.domain.numbers import CURRENCY_SIGNS, DIGITS, SCALES, SIGN, numbers_in, scale_named
from pincite.domain.periods import DATE
from pincite.retrieval.question import Question
from pincite.retrieval.ranking import asks_why
from pincite.retrieval.terms import terms

_ASKS_NUMBER = re.compile(
    r"\bhow (?:much|many|long|large|big|high)\b|\bwhat (?:percent|amount|share of|is the number)|多少", re.I
)
_ASKS_DESCRIPTION = re.compile(
    r"\b(?:what|which|who)(?: \w+){0,3} (?:are|were)\b|\b(?:describe|explain|summari[sz]e|list|nature|purpose|agenda"
    r"|happens?|changes|risks|say about)\b|^how (?!much|many|long|often|soon|large|big|high)",
    re.I,
)
_FIRST_PERSON = re.compile(r"\b([Dd]o|[Aa]m) I\b")
_MOVES = r"(?:increas|decreas|ris|fall|improv|declin|worsen|grow|shrink|up|down|higher|lower)\w*"
_EITHER_OR = re.compile(rf"\b{_MOVES} or {_MOVES}", re.I)
_NUMBER_WORDS = dict(
    zip(
        """one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty sixty ninety""".split(),
        (*range(1, 13), 15, 20, 30, 60, 90),
        strict=True,
    )
)
_QUANTITY = re.compile(
    rf"(?P<sign>{SIGN})? ?(?P<digits>{DIGITS})\)? ?(?P<scale>{'|'.join(SCALES)})?"
    r" ?(?P<unit>%|percent|(?:business |working |calendar )?(?:hour|day|week|month|year)s?)?",
    re.I,
)


def asks_for_number(question: Question) -> bool:
    return bool(question.scale or question.percent or _ASKS_NUMBER.search(question.core))


def offers_a_choice(question: Question) -> bool:
    """ "Did costs rise or fall?" has the form of a yes/no question but not the answer of one."""
    return bool(_EITHER_OR.search(question.core))


def asks_for_span(question: Question) -> bool:
    """A name, number or date, rather than an account of something."""
    return asks_for_number(question) or not (
        asks_why(question) or offers_a_choice(question) or _ASKS_DESCRIPTION.search(question.core)
    )


def of_anyone(question: str) -> str:
    """A policy speaks of staff, and the model will not assume that "I" am one of them."""
    return _FIRST_PERSON.sub(lambda found: "does one" if found[1].lower() == "do" else "is one", question)


def grounded(span: str, evidence: list[Snippet], question: Question) -> Snippet | None:
    """The snippet that holds every number and word of the span, apart from words of the question itself."""
    asked = set(terms(question.core))
    claimed = set(terms(span)) - asked
    if not claimed and not numbers_in(span):
        return None
    for snippet in evidence:
        if numbers_in(span) <= numbers_in(snippet.for_model) and claimed <= set(terms(snippet.for_model)):
            return snippet
    return None


def stated_value(span: str, source: Snippet, question: Question) -> tuple[Decimal, str | None] | None:
    """The one quantity in a span, with the scale that the source prints beside it."""
    if re.search(DATE, span, re.I):
        return None
    written = list(_QUANTITY.finditer(span))
    if not written:
        words = [word for word in re.findall(r"[a-z]+", span.lower()) if word in _NUMBER_WORDS]
        unit = re.search(r"(?:hour|day|week|month|year)s?", span)
        number = sum(_NUMBER_WORDS[word] for word in words)
        return (Decimal(number), unit[0] if unit else None) if words and asks_for_number(question) else None
    if len({found["digits"] for found in written}) > 1 and not asks_for_number(question):
        return None
    found = next((f for f in _QUANTITY.finditer(source.text) if f["digits"] == written[0]["digits"]), written[0])
    number = Decimal(found["digits"].replace(",", ""))
    if found["unit"]:
        return number, "%" if found["unit"].lower() == "percent" else found["unit"].lower()
    table = source.passage.table
    scale = SCALES.get((found["scale"] or "").lower()) or (table and scale_named(table.units)) or 1
    if not found["sign"] and scale == 1 and not asks_for_number(question):
        return None
    asked = question.scale or scale
    return number * scale / asked, unit_name(asked, CURRENCY_SIGNS.get((found["sign"] or "").upper(), "")) or None
