"""The figure in a sentence that the model worded, read again from the text that it cites."""

import re
from decimal import Decimal

from pincite.answering.result.numbers import unit_name
from pincite.answering.text.snippets import Snippet
from pincite.domain.numbers import CURRENCY_SIGNS, DIGITS, SCALES, SIGN, numbers_in, scale_named
from pincite.domain.text import NUMBER_WORDS
from pincite.retrieval.periods import periods_in
from pincite.retrieval.question import Question, without

_TIME = r"(?:business |working |calendar )?(?:hour|day|week|month|year)s?"
_QUANTITY = re.compile(
    rf"(?P<sign>{SIGN})? ?(?<![\w.])(?P<digits>{DIGITS})\)? ?(?P<scale>{'|'.join(SCALES)})?"
    rf"[ -]?(?P<unit>%|percent|{_TIME})?",
    re.I,
)
_IN_WORDS = re.compile(rf"\b(?:(\w+ty)-)?({'|'.join(NUMBER_WORDS)})[ -]({_TIME})", re.I)


def stated_value(text: str, source: Snippet, question: Question) -> tuple[Decimal, str | None] | None:
    """The one quantity that the question did not give, with the scale that the source prints beside it."""
    text = without(text, [period[:2] for period in periods_in(text)])
    asked = numbers_in(question.text)
    written = [found for found in _QUANTITY.finditer(text) if not numbers_in(found["digits"]) <= asked]
    if not written:
        spelt = _IN_WORDS.search(text.lower())
        return (Decimal(NUMBER_WORDS.get(spelt[1], 0) + NUMBER_WORDS[spelt[2]]), spelt[3]) if spelt else None
    marked = [found for found in written if found["sign"] or found["scale"] or found["unit"]] or written
    if len({found["digits"] for found in marked}) > 1:
        return None
    found = next((f for f in _QUANTITY.finditer(source.text) if f["digits"] == marked[0]["digits"]), marked[0])
    number = Decimal(found["digits"].replace(",", ""))
    if unit := found["unit"] or marked[0]["unit"]:
        return number, "%" if unit.lower() == "percent" else unit.lower()
    table = source.passage.table
    scale = SCALES.get((found["scale"] or "").lower()) or (table and scale_named(table.units)) or 1
    wanted = question.scale or scale
    return number * scale / wanted, unit_name(wanted, CURRENCY_SIGNS.get((found["sign"] or "").upper(), "")) or None
