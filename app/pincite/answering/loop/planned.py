"""The driver for a small model: proposers offer readings, and the measured confidence decides."""

from collections.abc import Callable, Sequence

from pincite.answering.investigation import Investigation
from pincite.answering.readings.types import Proposal, Reading, execute
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import declined

Proposer = Callable[[Investigation], list[Proposal]]


def best_of(investigation: Investigation, proposers: Sequence[Proposer]) -> tuple[Finding, Reading | None]:
    proposals = [proposal for propose in proposers for proposal in propose(investigation)]
    if not proposals:
        return declined("Nothing that I found speaks of it."), None
    best = max(proposals, key=lambda proposal: proposal.chance)
    finding = execute(best.reading, investigation)
    finding.confidence = best.chance
    return finding, best.reading
