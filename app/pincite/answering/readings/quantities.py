"""The figure in the words that answer a question."""

import re
from decimal import Decimal

from pincite.answering.result.numbers import unit_name
from pincite.domain.numbers import CURRENCY_SIGNS, DIGITS, SCALES, SIGN
from pincite.domain.periods import years_in
from pincite.matter.values import dates_in, durations_in
from pincite.retrieval.question import SCALE_WORDS, without

_SCALE = "|".join(sorted(filter(str.isalpha, SCALE_WORDS | SCALES), key=len, reverse=True))
_QUANTITY = re.compile(
    rf"(?P<sign>{SIGN})? ?(?<![\w.])(?P<digits>{DIGITS})\)? ?(?:(?P<scale>{_SCALE})\b)? ?(?P<percent>%|per ?cent)?",
    re.I,
)


def quantity_in(span: str, scale: int | None = None) -> tuple[Decimal | None, str | None]:
    """The value and its unit, if there is just one. `scale` is the one that the question asks for."""
    span = without(span, [value[:2] for value in dates_in(span)])
    durations = durations_in(span)
    amounts = list(_QUANTITY.finditer(without(span, [value[:2] for value in durations])))
    amounts = [one for one in amounts if one["sign"] or one["scale"] or one["percent"]] or amounts
    # In a phrase, a bare year says when and not how much.
    amounts = [
        one
        for one in amounts
        if len(span.split()) == 1 or not years_in(one[0].strip()) or one[0].strip() != one["digits"]
    ]
    if len({one["digits"] for one in amounts}) == 1:
        found = amounts[0]
        number = Decimal(found["digits"].replace(",", ""))
        if found["percent"]:
            return number, "%"
        if found["sign"] or not durations:
            printed = SCALE_WORDS.get((found["scale"] or "").lower(), 1)
            currency = CURRENCY_SIGNS.get((found["sign"] or "").upper(), "")
            return number * printed / (scale or printed), unit_name(scale or printed, currency) or None
    if len({value.text for value in durations}) == 1:
        count, _, unit = (durations[0].text or "").partition(" ")
        return Decimal(count), unit
    return None, None
