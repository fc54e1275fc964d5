"""The outcome with which an investigation ends, and its reason: a pure function of where it stands."""

from typing import NamedTuple

from pincite.answering.result.finding import Finding
from pincite.domain.answers import Outcome

BARREN_ROUNDS = 2


class Standing(NamedTuple):
    open_needs: int
    barren_rounds: int = 0
    """Rounds in a row that brought nothing new."""
    disagreement: bool = False
    closed_source: bool = False
    """A likely source is known to the user but may not be read."""
    budget_left: bool = True
    cancelled: bool = False


def ended(standing: Standing, reason: str = "") -> Finding:
    """An empty finding with the outcome of a standing from which there is no further move."""
    outcome, usual_reason = _outcome(standing)
    return Finding(outcome, stop_reason=reason or usual_reason)


def answered() -> Finding:
    return ended(Standing(0))


def declined(*gaps: str, reason: str = "", settled: bool = False) -> Finding:
    finding = ended(Standing(1), reason)
    finding.gaps, finding.settled = list(gaps), settled
    return finding


def _outcome(standing: Standing) -> tuple[Outcome, str]:
    if standing.cancelled:
        return "cancelled", "Stopped by the user."
    if standing.disagreement:
        return "conflict", "The sources disagree and none supersedes the other."
    if not standing.open_needs:
        return "answered", "Every need is covered and the sources agree."
    if not standing.budget_left:
        return "budget", "What is left of the budget would not cover reading and answering."
    if standing.closed_source:
        return "denied", "What is needed may be in text that you are not allowed to read."
    if standing.barren_rounds >= BARREN_ROUNDS:
        return "insufficient", "Two rounds brought nothing new."
    return "insufficient", "The evidence does not support an answer."
