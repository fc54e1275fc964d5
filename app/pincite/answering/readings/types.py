"""What every proposer writes, and the one way in which it is run."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import ClassVar, NamedTuple

from pincite.answering.investigation import Investigation
from pincite.answering.result.checks import checked
from pincite.answering.result.finding import Finding, UnsettledError
from pincite.domain.answers import Citation


class Reading(ABC):
    """One way to understand a question, as a program over evidence that the gate has released."""

    kind: ClassVar[str]

    @property
    def is_always_offered(self) -> bool:
        """A decline lists it among the choices, however unlikely it is held to be."""
        return False

    @abstractmethod
    def describe(self) -> str:
        """In plain words and with no quotation: the answer's `understood_as`, and the label of a choice."""

    @abstractmethod
    def run(self, investigation: Investigation) -> Finding:
        """It declines only what cannot be computed, such as a sum of two currencies."""

    def closest(self, investigation: Investigation) -> list[Citation]:
        """What to show when it is not sure enough to be the answer."""
        with suppress(UnsettledError):
            return self.run(investigation).citations
        return []

    def remembered(self) -> str:
        """What a follow-up may build on. It is released with the answer, so it holds no quotation."""
        return ""


class Proposal(NamedTuple):
    reading: Reading
    chance: float
    """That it gives the right answer, by its proposer's own trained model."""


def execute(reading: Reading, investigation: Investigation) -> Finding:
    try:
        finding = reading.run(investigation)
    except UnsettledError as unsettled:
        finding = unsettled.finding
    investigation.keep_cited(finding.citations)
    finding = checked(finding, investigation.evidence, investigation.asked)
    finding.understood, finding.kind, finding.remembered = reading.describe(), reading.kind, reading.remembered()
    return finding
