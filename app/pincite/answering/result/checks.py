"""The last look before an answer is shown: its quotations were released, and its numbers were read or computed."""

from pincite.answering.evidence.released import Evidence
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import declined
from pincite.domain.numbers import numbers_in


def checked(finding: Finding, evidence: Evidence, question: str) -> Finding:
    """The finding if it passes. One that fails is withheld whole."""
    citations = finding.citations
    if finding.outcome not in ("answered", "conflict"):
        return finding
    if not citations:
        return _withheld("it had no citation")
    if not all(evidence.holding(citation) for citation in citations):
        return _withheld("a quotation was not in the text released")
    cited = {(citation.document, citation.page) for citation in citations}
    sources = [question, *(citation.quote or "" for citation in citations)]
    sources += [f"{name} {' '.join(evidence.documents[name].card.parties)}" for name, _ in cited]
    tables = [passage.table for key, passage in evidence.passages.items() if passage.table and key[:2] in cited]
    sources += [" ".join([*table.columns, *(p for row in table.rows for p in row.parents)]) for table in tables]
    allowed = numbers_in(" ".join(sources))
    if tables and any(numbers_in(sentence.words) - allowed - sentence.computed for sentence in finding.sentences):
        allowed |= {abs(figure.number) for figure in evidence.figures if figure.citation() in citations}
    if any(numbers_in(sentence.words) - allowed - sentence.computed for sentence in finding.sentences):
        return _withheld("a number in it was neither cited nor calculated")
    return finding


def _withheld(cause: str) -> Finding:
    return declined(f"An answer was withheld because {cause}.", reason="The answer failed its check.")
