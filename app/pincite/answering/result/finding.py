"""What was concluded, before it is checked and worded."""

import math
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.answers import AnswerTable, Choice, Citation, Outcome
from pincite.domain.ledgers import LedgerQuery
from pincite.domain.numbers import numbers_in

Pieces = tuple[str | Citation, ...]


class Sentence(NamedTuple):
    """Words, with each citation where its mark will stand."""

    pieces: Pieces
    computed: frozenset[Decimal] = frozenset()
    """The numbers in it that code worked out, rather than read."""
    is_extract: bool = False
    """Its words come from running text, so the `quote` right limits how many may be shown."""

    @property
    def citations(self) -> list[Citation]:
        return [piece for piece in self.pieces if isinstance(piece, Citation)]

    @property
    def words(self) -> str:
        return "".join(piece for piece in self.pieces if isinstance(piece, str))


def stated(*pieces: str | Citation, is_extract: bool = False) -> Sentence:
    """A sentence that code has worded, so that its numbers need no check."""
    return Sentence(pieces, frozenset(numbers_in(Sentence(pieces).words)), is_extract)


class Term(NamedTuple):
    """An operand of a calculation."""

    name: str
    value: Decimal
    unit: str
    citation: Citation


class Working(NamedTuple):
    formula: str
    expression: str
    result: Decimal
    terms: tuple[Term, ...]


@dataclass
class Finding:
    outcome: Outcome
    sentences: list[Sentence] = field(default_factory=list)
    verdict: bool | None = None
    value: Decimal | None = None
    unit: str | None = None
    working: Working | None = None
    table: AnswerTable | None = None
    query: LedgerQuery | None = None
    quotations: list[Citation] = field(default_factory=list)
    """Shown word for word after the sentences, where the policy allows."""
    background: list[Citation] = field(default_factory=list)
    """Cited without a mark: the rows of a total, or what a decline came across."""
    rows: dict[str, Citation] = field(default_factory=dict)
    """Where each phrase of the plan was found."""
    assumptions: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    stop_reason: str = ""
    settled: bool = False
    """No further searching could change it."""
    confidence: float | None = None
    understood: str = ""
    kind: str = ""
    remembered: str = ""
    """These three are of the reading that it came from."""
    beyond_scope: list[Citation] = field(default_factory=list)
    """The amendments outside the scope that a warning tells of."""
    is_worded: bool = False
    """The model has put a clause into its own words, which may have dropped an exception."""

    @property
    def citations(self) -> list[Citation]:
        """In the order of their marks."""
        marked = (citation for sentence in self.sentences for citation in sentence.citations)
        terms = (term.citation for term in self.working.terms) if self.working else ()
        return list(dict.fromkeys([*marked, *self.quotations, *terms, *self.background]))


def joined(findings: list[Finding]) -> Finding:
    """One finding for a question in several parts. It is answered only if they all are."""
    first = findings[0]
    whole = replace(next((f for f in findings if f.outcome != "answered"), first), verdict=None, sentences=[])
    for finding in findings:
        verdict = [] if finding.verdict is None else [Sentence(("Yes." if finding.verdict else "No.",))]
        whole.sentences += [*verdict, *finding.sentences]
    whole.quotations = [citation for finding in findings for citation in finding.quotations]
    whole.background = [citation for finding in findings for citation in finding.background]
    whole.assumptions = [assumption for finding in findings for assumption in finding.assumptions]
    whole.gaps = [gap for finding in findings for gap in finding.gaps]
    whole.beyond_scope = [citation for finding in findings for citation in finding.beyond_scope]
    measured = [finding.confidence for finding in findings if finding.confidence is not None]
    whole.confidence = math.prod(measured) if len(measured) == len(findings) else None
    whole.understood = "; ".join(filter(None, (finding.understood for finding in findings)))
    whole.query = next((finding.query for finding in findings if finding.query), None)
    whole.table = next((finding.table for finding in findings if finding.table), None)
    return whole


class UnsettledError(Exception):
    """Ends a line of inquiry with something other than an answer."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding
