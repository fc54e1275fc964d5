"""The one confidence: the measured chance that a reading gives the right answer. It decides the outcome."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pincite.answering.investigation import Investigation
from pincite.answering.question.kinds import likeliest
from pincite.answering.readings.text import ClauseReading, Verdict
from pincite.answering.readings.types import Proposal, Reading
from pincite.answering.score.linear import chance, log_odds
from pincite.inference.trained import provenance
from pincite.retrieval.choice import REPORTS

CONFIDENCE = "confidence"


class Weighed(NamedTuple):
    reading: Reading
    confidence: float
    source: str
    features: dict[str, float]

    @property
    def is_sure(self) -> bool:
        return self.confidence >= threshold(self.source)


def threshold(name: str) -> float:
    """Under the name of a source is the confidence from which its readings are answered."""
    return provenance(CONFIDENCE).thresholds[name]


def weigh(investigation: Investigation, proposals: Mapping[str, Sequence[Proposal]]) -> list[Weighed]:
    """The best first. `proposals` are by source: each proposer knows only its own, and here they meet."""
    kinds, weighed = investigation.kinds, []
    investigation.run.relies_on(CONFIDENCE)
    measured = {source: [_measured(investigation, source, one) for one in own] for source, own in proposals.items()}
    best = {source: max(own, key=lambda one: one.confidence) for source, own in measured.items() if own}
    agreeing = {"text", "figure"} if _share_a_page(investigation, best) else set()
    for source, own in measured.items():
        # Text and numbers do not answer the same question, but a report and a ledger may.
        rivals = (other for other in best if (other == "text") != (source == "text") and {other, source} != agreeing)
        is_for_the_rival = kinds.source["text"] if source != "text" else 1 - kinds.source["text"]
        say = max(0.0, is_for_the_rival - threshold("rival source")) / (1 - threshold("rival source"))
        unopposed = 1 - say * max((best[other].confidence for other in rivals), default=0.0)
        weighed += [one._replace(confidence=one.confidence * unopposed) for one in own]
    return sorted(
        weighed, key=lambda one: (not (agreeing and _is_the_figure_wanted(investigation, one)), -one.confidence)
    )


def stands_against_text(investigation: Investigation, weighed: Sequence[Weighed]) -> bool:
    """No reading of text could mark the best of these down or overtake it, so none need be proposed."""
    source = investigation.kinds.source
    if not (weighed and weighed[0].is_sure) or source["text"] > threshold("rival source"):
        return False
    return weighed[0].source == likeliest(source) == "ledger" or _is_the_figure_wanted(investigation, weighed[0])


def _measured(investigation: Investigation, source: str, proposal: Proposal) -> Weighed:
    reading, proposed = proposal
    if source != "text":  # The rankers of figures and ledgers are calibrated by their own recipes.
        return Weighed(reading, proposed, source, {})
    is_of_a_report = isinstance(reading, ClauseReading) and reading.paper.document.card.kind in REPORTS
    features = {"proposed": log_odds(proposed), "source": log_odds(investigation.kinds.source[source])}
    features |= {"report": float(is_of_a_report), "report verdict": float(is_of_a_report and type(reading) is Verdict)}
    return Weighed(reading, chance(CONFIDENCE, source, features), source, features)


def _is_the_figure_wanted(investigation: Investigation, one: Weighed) -> bool:
    """It has a value and a unit, which the same page's words lack. A contract's words have its conditions, though."""
    if one.source != "figure" or not one.is_sure or likeliest(investigation.kinds.source) != "figure":
        return False
    cited = (investigation.documents[citation.document] for citation in one.reading.closest(investigation))
    return all(document.card.kind != "contract" for document in cited)


def _share_a_page(investigation: Investigation, best: Mapping[str, Weighed]) -> bool:
    """Then they have most likely found the same figure, and are no rivals."""
    if "text" not in best or "figure" not in best:
        return False
    text, figure = (
        {(c.document, c.page) for c in best[one].reading.closest(investigation)} for one in ("text", "figure")
    )
    return bool(text & figure)


def with_second_opinion(part: str, confidence: float, agreement: float) -> float:
    """`agreement` is the chat model's log-odds that the reading is right."""
    return chance(CONFIDENCE, part, {"first": log_odds(confidence), "second": agreement})
