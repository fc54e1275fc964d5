"""Propose the reading for a question that is a job of its own, such as a summary or a comparison."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

from pincite.answering.chat.calls import Model
from pincite.answering.evidence.papers import Paper
from pincite.answering.investigation import Investigation
from pincite.answering.propose import books
from pincite.answering.propose.clauses import EFFORTS, Answered, answer_from, consult, form_wanted
from pincite.answering.propose.documents import Library
from pincite.answering.question.references import named_amendments, named_clause, named_drafts
from pincite.answering.question.roles import as_read
from pincite.answering.readings.changes import Amendments, Differences
from pincite.answering.readings.mail import Chronology, OneMessage
from pincite.answering.readings.quantities import quantity_in
from pincite.answering.readings.sections import Duties, NumberedClause, Summary, parties_bound
from pincite.answering.readings.several import EveryContract, MainTerms, SideBySide
from pincite.answering.readings.types import Proposal, Reading
from pincite.answering.score.clauses import WEIGHER, Consultation, find
from pincite.answering.score.confidence import threshold
from pincite.domain.errors import ModelMissingError
from pincite.inference.reply_forms import Questions
from pincite.inference.trained import provenance
from pincite.matter.messages import is_email
from pincite.matter.structure import address_of, references
from pincite.retrieval.terms import terms

_MOST_COMPARED = 6
_MESSAGES_READ = 12
_FEWEST_MAIN_TERMS = 2
_MAIN_TERMS = {
    "Term": "How long does this agreement last?",
    "Price": "How much is the price, fee or other main payment?",
    "Renewal": "For how long does this agreement renew?",
    "Termination": "On what notice can this agreement be terminated?",
    "Liability": "What is the cap on liability?",
    "Law": "Which law governs this agreement?",
}


def propose(library: Library, job: str) -> list[Proposal]:
    """None, if the library has nothing that such a job could be done on."""
    if job == "every":
        return _every(library)
    if job in ("reconcile", "tieout"):
        return (books.reconciliations if job == "reconcile" else books.tie_outs)(library.investigation)
    if job == "compare":
        return _compared(library)
    if job in ("timeline", "latest", "first", "author"):
        emails = next(filter(is_email, library.chances), None)
        return _of_mail(library, library.paper(emails), job) if emails else []
    if job not in _OF_ONE_PAPER:
        return []
    likely = list(library.chances.items())[: EFFORTS["deep"].papers]
    least = provenance(WEIGHER).thresholds["paper"]
    readings = [(_OF_ONE_PAPER[job](library, library.paper(d)), c) for d, c in likely if c >= least * likely[0][1]]
    possible = sum(chance for reading, chance in readings if reading) + 1 - sum(chance for _, chance in readings)
    return [Proposal(reading, chance / possible) for reading, chance in readings if reading]


def _summary(library: Library, paper: Paper) -> Reading:
    investigation = library.investigation
    if (target := named_clause(investigation.asked)) or not (paper.contract and paper.clauses):
        return Summary(paper, target or "")
    investigation.lanes.escalate("Each of the contract's main terms has to be found.")
    answers = {topic: answer_from(investigation, paper, asked, "span") for topic, asked in _MAIN_TERMS.items()}
    least = provenance(WEIGHER).thresholds["main term"]
    found = {topic: one.reading if one.chance >= least else None for topic, one in answers.items()}
    return MainTerms(paper, found) if sum(map(bool, found.values())) >= _FEWEST_MAIN_TERMS else Summary(paper)


def _numbered(library: Library, paper: Paper) -> Reading | None:
    target = named_clause(library.investigation.asked)
    return NumberedClause(paper, target) if target else None


def _duties(library: Library, paper: Paper) -> Reading | None:
    asked = set(terms(as_read(library.investigation.question.text, paper.roles)))
    named = [party for party in parties_bound(paper)[:4] if asked.issuperset(terms(party))]
    return Duties(paper, named[0]) if len(named) == 1 else None


def _changes(library: Library, paper: Paper) -> Reading | None:
    investigation = library.investigation
    if len(drafts := investigation.files.drafts.of(paper.document)) > 1:
        named = named_drafts(investigation.asked, drafts)
        new = named[-1] if named and named[-1] != drafts[0] else drafts[-1]
        return Differences(named[0] if named and named[0] != new else drafts[drafts.index(new) - 1], new)
    if not paper.contract:
        return None
    contract = paper.contract
    chosen = {d.name for d in named_amendments(investigation.asked, contract.document, contract.amendments)}
    edits = [edit for edit in contract.text.edits if not chosen or edit.document in chosen]
    if target := named_clause(investigation.asked):
        address = next((address for address, _ in references(target)), None) or address_of(target)
        edits = [edit for edit in edits if edit.address[: len(address)] == address]
    return Amendments(contract, tuple(edits)) if edits else None


def _changed(library: Library, paper: Paper) -> Reading | None:
    """Whether the clause that the question is about was amended. The text in force shows no sign of it."""
    every = _changes(library, paper)
    if not isinstance(every, Amendments):
        return every
    if named_clause(library.investigation.asked):
        return Amendments(every.contract, every.edits, True)
    consultation = consult(library.investigation, paper)
    # The reader looks for an answer, and no clause says whether it was changed, so in doubt the words decide.
    is_found = consultation.shares[0] >= provenance(WEIGHER).thresholds["main term"]
    best = consultation.best if is_found else max(consultation.reads, key=lambda read: (read.overlap, read.found))
    if not (is_found or best.overlap):
        return every
    clause = best.clause
    own = [edit for history in paper.history(clause.whole) for edit in history.edits]
    own += [edit for edit in every.edits if any(clause.words in (c.quote or "") for c in edit.instruction.citations)]
    return Amendments(every.contract, tuple(dict.fromkeys(own)), True) if own else every


_OF_ONE_PAPER: dict[str, Callable[[Library, Paper], Reading | None]] = {
    "summary": _summary,
    "clause": _numbered,
    "duties": _duties,
    "changes": _changes,
    "changed": _changed,
}


def _every(library: Library) -> list[Proposal]:
    investigation = library.investigation
    contracts = (d for _, d in sorted(investigation.documents.items()) if d.card.kind == "contract")
    agreements = tuple(d for d in contracts if investigation.files.agreement_of(d) == d)
    return [Proposal(EveryContract(agreements), 1.0)] if len(agreements) > 1 else []


def _compared(library: Library) -> list[Proposal]:
    investigation = library.investigation
    papers = [paper for paper in map(library.paper, library.named(_MOST_COMPARED)) if paper.clauses]
    if len(papers) < 2 or not any(paper.contract for paper in papers):
        return []
    # "Is X's longer than Y's?" has no verdict in either paper alone.
    form = "passage" if form_wanted(investigation) == "verdict" else "span"
    answers = [answer_from(investigation, paper, library.without_others(paper, papers), form) for paper in papers]
    proposals = [_side_by_side(answers)]
    if proposals[0].chance < threshold("text") and (point := _point_compared(investigation)):
        proposals.append(_side_by_side([answer_from(investigation, paper, point, "span") for paper in papers], point))
    return proposals


def _side_by_side(answers: Sequence[Answered], point: str = "") -> Proposal:
    readings = tuple(answer.reading for answer in answers)
    return Proposal(SideBySide(readings, point), math.prod(answer.chance for answer in answers))


def _point_compared(investigation: Investigation) -> str:
    """The reader knows questions about one paper, and a comparison without the other papers' names is seldom one."""
    investigation.lanes.escalate()
    if investigation.is_deep:
        investigation.run.move("plan", "model", "Word the question for one contract.", counts=False)
        with suppress(ModelMissingError):
            return Model(investigation.run).write("point", investigation.question.text, 30, Questions())
    return ""


def _of_mail(library: Library, paper: Paper, job: str) -> list[Proposal]:
    investigation = library.investigation
    if not paper.clauses:
        return []
    if job == "timeline":
        found = {document.name for document in library.family(paper.document)}
        messages = list(dict.fromkeys(paper.messages.values()))
        threads = {message.thread for message in messages if message.document in found}
        people = {str(message.sender) for message in messages if message.thread in threads}
        about = (m for m in messages if m.thread in threads or people >= {str(m.sender), *map(str, m.recipients[:1])})
        return [Proposal(Chronology(paper, tuple(about)), 1.0)]
    run, asked = investigation.run, as_read(investigation.question.text, {}, investigation.thread.lately)
    found_by_finder = find(run, asked, paper.clauses, EFFORTS["deep"].found)
    consultation = Consultation(run, asked, paper, found_by_finder, _MESSAGES_READ)
    best, near = consultation.best, provenance(WEIGHER).thresholds["on the point"]
    # A later offer seldom repeats the words of the first, but it has the same writer and the same unit.
    unit, sender = quantity_in(best.span)[1], paper.messages[best.clause].sender
    on_the_point = []
    for read in consultation.reads:
        is_alike = unit and quantity_in(read.span)[1] == unit and paper.messages[read.clause].sender == sender
        if read.scores.relevance >= best.scores.relevance - (2 * near if is_alike else near):
            on_the_point.append(read.clause)
    dated = sorted((c for c in on_the_point if paper.messages[c].day), key=lambda clause: paper.messages[clause].order)
    clause = dated[-1 if job == "latest" else 0] if dated and job != "author" else best.clause
    return [Proposal(OneMessage(paper, clause, job), sum(consultation.shares))]
