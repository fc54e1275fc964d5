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
    for source, own in proposals.items():
        rival = max((one.chance for other, theirs in proposals.items() if other != source for one in theirs), default=0)
        for reading, proposed in own:
            features = {
                "proposed": log_odds(proposed),
                "source": log_odds(kinds.source[source]),
                "plain": log_odds(kinds.job["plain"]),
                "rival": rival,
            }
            weighed.append(Weighed(reading, chance(CONFIDENCE, source, features), source, features))
    return sorted(weighed, key=lambda one: -one.confidence)


def with_second_opinion(confidence: float, agreement: float) -> float:
    """`agreement` is the chat model's log-odds that the reading is right."""
    return chance(CONFIDENCE, "second opinion", {"first": log_odds(confidence), "second": agreement})
