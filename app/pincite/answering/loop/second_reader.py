"""The chat model reads the clause that the trained reader was unsure of."""

import math

from pincite.answering.chat.calls import Model
from pincite.answering.evidence.clauses import read_together
from pincite.answering.investigation import Investigation
from pincite.answering.question.roles import as_read
from pincite.answering.readings.text import ClauseReading, Span, Verdict

_STRONGEST = 6.0
_WITHOUT_ODDS = math.log(9)
"""A model passes the self-test with nine right in ten, so its bare word is worth no more than that."""


def opinion_on(reading: ClauseReading) -> str:
    """Which of the confidence's parts weighs it."""
    return "second verdict" if isinstance(reading, Verdict) else "second reading"


def agreement(investigation: Investigation, reading: ClauseReading) -> float:
    """Its log-odds that the reading is right. It is not told the first reader's verdict."""
    run = investigation.run
    run.move("answer", "model", f"Have the language model read {reading.place}.", counts=False)
    asked = as_read(investigation.question.text, reading.paper.roles, investigation.thread.lately)
    text, check = reading.clause.text, "\n\nDoes the text give the answer to this question?"
    if isinstance(reading, Verdict):
        text, check = read_together([reading.clause, *reading.also[:1]]), ""
    elif reading.kind == Span.kind and isinstance(reading, Span):
        check = f"\n\nProposed answer: {reading.words}\n\nIs the proposed answer right?"
    margin = Model(run).margin("verdict", f"Text: {text}\n\nQuestion: {asked}{check}", without_odds=_WITHOUT_ODDS)
    margin = min(max(margin, -_STRONGEST), _STRONGEST)
    return -margin if isinstance(reading, Verdict) and not reading.is_yes else margin
