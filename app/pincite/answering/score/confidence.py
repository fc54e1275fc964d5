"""The one confidence: the measured chance that a reading gives the right answer. It decides the outcome."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pincite.answering.investigation import Investigation
from pincite.answering.readings.types import Proposal, Reading
from pincite.answering.score.linear import chance, log_odds
from pincite.inference.trained import provenance

CONFIDENCE = "confidence"


class Weighed(NamedTuple):
    reading: Reading
    confidence: float
    source: str
    features: dict[str, float]


def threshold(name: str = "answer") -> float:
    return provenance(CONFIDENCE).thresholds[name]


def weigh(investigation: Investigation, proposals: Mapping[str, Sequence[Proposal]]) -> list[Weighed]:
    """The surest first. `proposals` are by source: each proposer knows only its own, and here they meet."""
    kinds, weighed = investigation.kinds, []
    investigation.run.relies_on(CONFIDENCE)
    best = {source: max((one.chance for one in own), default=0.0) for source, own in proposals.items()}
    for source, own in proposals.items():
        # Text and numbers do not answer the same question, but a report and a ledger may.
        rivals = (other for other in best if (other == "text") != (source == "text"))
        is_for_the_rival = kinds.source["text"] if source != "text" else 1 - kinds.source["text"]
        # A rival of an unlikely kind has often found the same figure in the same sentence.
        say = max(0.0, is_for_the_rival - threshold("rival source")) / (1 - threshold("rival source"))
        unopposed = 1 - say * max((best[other] for other in rivals), default=0.0)
        for reading, proposed in own:
            features = {"proposed": log_odds(proposed), "source": log_odds(kinds.source[source])}
            # The rankers of figures and ledgers are calibrated by their own recipes, on organisations held out.
            measured = chance(CONFIDENCE, source, features) if source == "text" else proposed
            weighed.append(Weighed(reading, measured * unopposed, source, features))
    return sorted(weighed, key=lambda one: -one.confidence)


def with_second_opinion(part: str, confidence: float, agreement: float) -> float:
    """`agreement` is the chat model's log-odds that the reading is right."""
    return chance(CONFIDENCE, part, {"first": log_odds(confidence), "second": agreement})
