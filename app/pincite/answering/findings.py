"""What a lane has concluded, before it is checked and shown."""

from dataclasses import dataclass, field
from decimal import Decimal

from pincite.domain.answers import Calculation, Citation, Outcome


@dataclass
class Finding:
    outcome: Outcome
    text: str = ""
    citations: list[Citation] = field(default_factory=list)
    value: Decimal | None = None
    unit: str | None = None
    calculation: Calculation | None = None
    computed: set[Decimal] = field(default_factory=set)
    """The numbers in `text` that code worked out, rather than read."""
    assumptions: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    stop_reason: str = ""
    settled: bool = False
    """No further searching could change it."""
    quoted_in_text: bool = False
    """The quotations are appended to `text`, where the policy allows."""

    def cite(self, citation: Citation) -> str:
        """The mark for a citation, which is added if it is new."""
        if citation not in self.citations:
            self.citations.append(citation)
        return f"[{self.citations.index(citation) + 1}]"


class UnsettledError(Exception):
    """Ends a line of inquiry with something other than an answer."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding
