"""Put a finding into words: the answer first, then the quotations that the policy allows."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from pincite.answering.evidence.released import Evidence
from pincite.answering.result.finding import Finding, Sentence
from pincite.domain.answers import Calculation, Citation, Operand
from pincite.domain.text import scrub, squeeze
from pincite.gate.release.injection import gives_orders

_OPENINGS = {
    "insufficient": "Not enough evidence.",
    "denied": "Not answered: the policy closes a likely source.",
    "budget": "Not answered within the budget.",
    "cancelled": "Stopped before an answer.",
}
_LONGEST_UNQUOTED = 12


class Rendered(NamedTuple):
    text: str
    citations: list[Citation]
    calculation: Calculation | None
    warnings: list[str]


def render(finding: Finding, evidence: Evidence, may_quote: Callable[[str, int], bool]) -> Rendered:
    cited = finding.citations
    quotable = {place for place in dict.fromkeys((c.document, c.page) for c in cited) if may_quote(*place)}

    def mark(citation: Citation) -> str:
        return f"[{cited.index(citation) + 1}]"

    def is_quotable(citation: Citation) -> bool:
        return (citation.document, citation.page) in quotable

    def worded(sentence: Sentence) -> str:
        # A long extract is a quotation by another name.
        if sentence.is_extract and not all(map(is_quotable, sentence.citations)) and _is_long(sentence):
            marks = "".join(map(mark, sentence.citations))
            return f"The answer is on the pages cited, which the policy does not let you quote. {marks}"
        return "".join(piece if isinstance(piece, str) else mark(piece) for piece in sentence.pieces).strip()

    parts = [] if finding.verdict is None else ["Yes." if finding.verdict else "No."]
    parts += dict.fromkeys(map(worded, finding.sentences))
    marked = {citation for sentence in finding.sentences for citation in sentence.citations}
    parts += [mark(c) for c in finding.quotations if not is_quotable(c) and c not in marked]
    if finding.outcome in _OPENINGS:
        parts = [_OPENINGS[finding.outcome], *finding.gaps, *parts]
    parts += [f"“{squeeze(c.quote)}” {mark(c)}" for c in finding.quotations if c.quote and is_quotable(c)]
    flagged = [replace(c, gives_orders=any(map(gives_orders, evidence.holding(c)))) for c in cited]
    warnings = ["A cited passage tries to give orders to a program. It was read as text only."]
    return Rendered(
        scrub(" ".join(parts)),
        [c if is_quotable(c) else replace(c, quote=None) for c in flagged],
        _calculation(finding),
        warnings * any(citation.gives_orders for citation in flagged),
    )


def _is_long(sentence: Sentence) -> bool:
    return len(sentence.words.split()) > _LONGEST_UNQUOTED


def _calculation(finding: Finding) -> Calculation | None:
    if not (working := finding.working):
        return None
    cited = finding.citations
    operands = tuple(Operand(t.name, float(t.value), t.unit, cited.index(t.citation) + 1) for t in working.terms)
    return Calculation(working.formula, working.expression, float(working.result), operands)
