"""Rest a finding on a clause: quote it with its exceptions, and tell of every amendment that touches it."""

from collections.abc import Iterator, Sequence

from pincite.answering.evidence.clauses import Clause
from pincite.answering.evidence.papers import Paper
from pincite.answering.investigation import Investigation
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.domain.answers import Citation
from pincite.domain.text import listed, shorten, squeeze
from pincite.matter import in_force
from pincite.matter.counting import written
from pincite.matter.files import Contract
from pincite.matter.qualifications import definitions_used
from pincite.matter.structure import Paragraph, named

_MOST_EXCEPTIONS = 3
_LONGEST_DEFINITION = 900
_LONGEST_WARNING = 400


def rest_on(
    finding: Finding, investigation: Investigation, paper: Paper, clause: Clause, parts: Sequence[Paragraph] = ()
) -> Finding:
    """`parts` are the clause's words to quote, if not all."""
    exceptions = paper.exceptions(clause)[:_MOST_EXCEPTIONS]
    cited = paper.citations(clause, parts)
    finding.quotations += [*quotable(cited), *(c for other in exceptions for c in quotable(paper.citations(other)))]
    finding.quotations += _definitions(paper, clause, " ".join([investigation.asked, *_said(finding)]))
    finding.background += cited
    if message := paper.messages.get(clause):
        to = listed([person.name for person in message.recipients[:3]]) or "others"
        day = f" on {written(message.day)}" if message.day else ""
        finding.sentences.append(stated(f"{message.sender} wrote this to {to}{day}. ", *cited))
        if message.is_quoted:
            finding.assumptions.append(f"{message.document} only quotes this, from {message.sender.name}'s message.")
    return with_history(finding, investigation, paper, [p for one in (clause, *exceptions) for p in one.whole])


def with_history(
    finding: Finding, investigation: Investigation, paper: Paper, paragraphs: Sequence[Paragraph]
) -> Finding:
    finding.assumptions += paper.notes
    if contract := paper.contract:
        histories = paper.history(paragraphs)
        finding.sentences[:0] = _outside(finding, investigation, contract, histories)
        _tell_of_edits(finding, histories)
        unplaced = (
            edit.document for edit in contract.text.edits if edit.status == "not applied" and not edit.originals
        )
        finding.assumptions += [
            f"{name} makes a change that could not be placed in {paper.document.name}. Read it too."
            for name in dict.fromkeys(unplaced)
        ]
        finding.assumptions += contract.warnings
    finding.quotations = list(dict.fromkeys(finding.quotations))
    return finding


def quotable(citations: Sequence[Citation]) -> list[Citation]:
    """Of amended words the amendment is quoted, and the words that it replaced are only cited."""
    return [citation for citation in citations if citation.document == citations[0].document]


def _said(finding: Finding) -> list[str]:
    return [sentence.words for sentence in finding.sentences]


def _definitions(paper: Paper, clause: Clause, said: str) -> list[Citation]:
    own = [at for at, paragraph in enumerate(paper.paragraphs) if paragraph == clause.whole[-1]]
    found = [paper.paragraphs[other] for at in own for other in definitions_used(paper.paragraphs, at, said)]
    defining = (Clause((p,), (p,)) for p in found if len(p.text) <= _LONGEST_DEFINITION and p not in clause.whole)
    return [citation for one in defining for citation in quotable(paper.citations(one))]


def _tell_of_edits(finding: Finding, histories: Sequence[in_force.Clause]) -> None:
    for edit in dict.fromkeys(edit for history in histories for edit in history.edits):
        words = edit.instruction.citations
        if edit.status == "not applied":
            doubt = f"{edit.document} changes {edit.subject} in a way that could not be applied with certainty."
            finding.sentences.append(stated(f"Warning: {doubt} ", *words[:1]))
        elif not any(edit.history in said for said in _said(finding)):
            finding.assumptions.append(f"{edit.history}.")
        if edit.status in ("not applied", "beside the clause"):
            finding.quotations += words


def _outside(
    finding: Finding, investigation: Investigation, contract: Contract, histories: Sequence[in_force.Clause]
) -> Iterator[Sentence]:
    if not contract.outside:
        return
    files, name = investigation.files, contract.document.name
    finding.assumptions += [f"{d.name} amends {name}, but is outside the scope." for d in contract.outside]
    whole = files.contract(contract.document, contract.text.as_of, with_outside=True)
    originals = {paragraph for history in histories for paragraph in history.originals}
    for edit in whole.text.edits[::-1]:
        is_in_force = edit.status != "not yet in force"
        if edit.document not in files.documents and is_in_force and originals.intersection(edit.originals):
            cited = edit.instruction.citations
            words = files.extract(shorten(squeeze(" ".join(c.quote or "" for c in cited)), _LONGEST_WARNING), cited)
            finding.beyond_scope += files.shown(cited)
            place = named(edit.address) or "this"
            yield stated(f"Warning: {edit.document}, which is outside the scope, changes {place}: {words}")
