"""The chat model reads the clause that the trained reader was unsure of."""

import math

from pincite.answering.chat.calls import Model
from pincite.answering.evidence.clauses import read_together
from pincite.answering.investigation import Investigation
from pincite.answering.question.roles import as_read
from pincite.answering.readings.text import Verdict

_STRONGEST = 6.0
_WITHOUT_ODDS = math.log(9)
"""A model passes the self-test with nine right in ten, so its bare word is worth no more than that."""


def agreement(investigation: Investigation, reading: Verdict) -> float:
    """Its log-odds for the same verdict. It is not told what the first reader said."""
    run = investigation.run
    run.move("answer", "model", f"Have the language model read {reading.place}.", counts=False)
    asked = as_read(investigation.question.text, reading.paper.roles, investigation.thread.lately)
    text = read_together([reading.clause, *reading.also[:1]])
    margin = Model(run).margin("verdict", f"Text: {text}\n\nQuestion: {asked}", without_odds=_WITHOUT_ODDS)
    margin = min(max(margin, -_STRONGEST), _STRONGEST)
    return margin if reading.is_yes else -margin
