"""The one confidence: the measured chance that a reading gives the right answer. It decides the outcome."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pincite.answering.investigation import Investigation
from pincite.answering.readings.types import Proposal, Reading
from pincite.answering.score.linear import chance, log_odds
from pincite.inference.trained import provenance

CONFIDENCE = "confidence"
_SOURCES = ("text", "figure", "ledger")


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
            features = features_of(source, log_odds(proposed), log_odds(kinds.source[source]), rival)
            weighed.append(Weighed(reading, chance(CONFIDENCE, "answer", features), source, features))
    return sorted(weighed, key=lambda one: -one.confidence)


def features_of(source: str, proposed: float, is_its_kind: float, rival: float) -> dict[str, float]:
    """Each proposer has an offset and a slope of its own, on top of those that all share."""
    features = {"proposed": proposed, "source": is_its_kind, "rival": rival}
    for name in _SOURCES:
        features |= (
            {name: 1.0, f"{name} proposed": proposed} if name == source else {name: 0.0, f"{name} proposed": 0.0}
        )
    return features


def with_second_opinion(confidence: float, agreement: float) -> float:
    """`agreement` is the chat model's log-odds that the reading is right."""
    return chance(CONFIDENCE, "second opinion", {"first": log_odds(confidence), "second": agreement})
