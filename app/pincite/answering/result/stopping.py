"""When to stop, and with which outcome: a pure function of the evidence so far."""

from typing import NamedTuple

from pincite.answering.result.finding import Finding
from pincite.domain.answers import Outcome

BARREN_ROUNDS = 2


class Standing(NamedTuple):
    open_needs: int
    barren_rounds: int = 0
    """Rounds in a row that brought nothing new."""
    moves_left: bool = True
    disagreement: bool = False
    closed_source: bool = False
    """A likely source is known to the user but may not be read."""
    budget_left: bool = True
    cancelled: bool = False


def stop(standing: Standing) -> tuple[Outcome, str] | None:
    """The outcome and its reason, or None to go on."""
    if standing.cancelled:
        return "cancelled", "Stopped by the user."
    if standing.disagreement:
        return "conflict", "The sources disagree and none supersedes the other."
    if not standing.open_needs:
        return "answered", "Every need is covered and the sources agree."
    if not standing.budget_left:
        return "budget", "What is left of the budget would not cover reading and answering."
    if standing.moves_left and standing.barren_rounds < BARREN_ROUNDS:
        return None
    if standing.closed_source:
        return "denied", "What is needed may be in text that you are not allowed to read."
    if standing.barren_rounds >= BARREN_ROUNDS:
        return "insufficient", "Two rounds brought nothing new."
    return "insufficient", "The evidence does not support an answer."


def ended(standing: Standing, reason: str = "") -> Finding:
    """An empty finding with the outcome of a standing from which there is no further move."""
    verdict = stop(standing._replace(moves_left=False))
    assert verdict is not None
    return Finding(verdict[0], stop_reason=reason or verdict[1])


def answered() -> Finding:
    return ended(Standing(0))


def declined(*gaps: str, reason: str = "", settled: bool = False, barren_rounds: int = 0) -> Finding:
    finding = ended(Standing(1, barren_rounds), reason)
    finding.gaps, finding.settled = list(gaps), settled
    return finding
