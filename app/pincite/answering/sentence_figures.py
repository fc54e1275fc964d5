"""Amounts stated in running text, where the sentence ties each one to a period beyond doubt."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from pincite.answering.figures import Figure
from pincite.domain.library import Document, Passage
from pincite.domain.numbers import CURRENCY_SIGNS, DIGITS, SCALES, SIGN
from pincite.domain.periods import Period
from pincite.domain.text import sentences
from pincite.retrieval.question import periods_in

AMOUNT = re.compile(rf"(?P<sign>{SIGN}) ?(?P<digits>{DIGITS})(?: ?(?P<scale>{'|'.join(SCALES)}))?", re.I)
_MOVEMENT = re.compile(
    r"\b(?:(?:in|de)creased?|rose|fell|grew|declined?|up|down|reduc\w+)(?: by| of)?(?: \w+ly)? $", re.I
)
_CLAUSE = re.compile(r", (?:including|which|excluding)\b.*,")
_VERB = re.compile(r"\b(?:was|were|is|are|amounted|totall?ed|(?:in|de)creased|rose|fell|grew|declined|of)\b", re.I)


def sentence_figures(document: Document, passage: Passage) -> Iterator[Figure]:
    if passage.table:
        return
    for index, sentence in enumerate(s for line in passage.text.splitlines() for s in sentences(line)):
        amounts = [found for found in AMOUNT.finditer(sentence) if not _MOVEMENT.search(sentence[: found.start()])]
        periods = [mention.period for mention in periods_in(sentence)]
        if not amounts or len(amounts) != max(1, len(periods)) or len(set(periods)) < len(periods):
            continue
        # What the amounts are of stands before the first of them; words between two amounts may name something else.
        subject = _VERB.sub(" ", _CLAUSE.sub(" ", sentence[: amounts[0].start()]))[-160:]
        gaps = [sentence[a.end() : b.start()] for a, b in pairwise(amounts)]
        if any(len(gap.split()) > 9 for gap in gaps):
            continue
        for place, (amount, period) in enumerate(zip(amounts, periods or [Period()], strict=True)):
            yield Figure(
                document,
                passage.page,
                Decimal(amount["digits"].replace(",", "")),
                sentence,
                row=subject,
                title=passage.heading,
                period=period,
                scale=SCALES.get((amount["scale"] or "").lower(), 1),
                scale_known=True,
                currency=CURRENCY_SIGNS[amount["sign"].upper()],
                box=passage.box,
                position=(passage.position, index, place),
                in_table=False,
            )
