"""Propose readings of the clauses that the finder and the reader put first."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pincite.answering.evidence.clauses import are_bare_tables
from pincite.answering.evidence.papers import Paper
from pincite.answering.investigation import Investigation
from pincite.answering.propose.documents import Library
from pincite.answering.question.kinds import likeliest
from pincite.answering.question.references import days_stated
from pincite.answering.question.roles import as_read
from pincite.answering.readings.quantities import quantity_in
from pincite.answering.readings.several import Disagreement
from pincite.answering.readings.text import (
    ClauseReading,
    Deadline,
    Excerpt,
    Expiry,
    Provision,
    Span,
    Verdict,
    direction_of,
)
from pincite.answering.readings.types import Proposal
from pincite.answering.score.clauses import WEIGHER, Consultation, find
from pincite.domain.documents import Table
from pincite.domain.library import Document
from pincite.domain.matter import KeyDate
from pincite.domain.periods import years_in
from pincite.domain.rights import REDACTED
from pincite.domain.text import squeeze
from pincite.inference.trained import provenance
from pincite.matter.counting import Period, written
from pincite.matter.duration import OF_NOTICE, periods_in
from pincite.matter.key_dates import CURRENT_END, END, Calendar
from pincite.matter.values import dates_in
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.names import party_key
from pincite.retrieval.terms import terms


class Effort(NamedTuple):
    papers: int
    found: int
    """How many clauses of a paper the finder scores."""
    read: int


EFFORTS = {"fast": Effort(papers=2, found=36, read=4), "deep": Effort(papers=3, found=160, read=7)}
_FORMS = {"verdict": "verdict", "passage": "passage", "span": "span", "date": "span", "compute": "span"}
_SHOWN_BESIDE = 2
_TARGETS_READ = 3
_OPENING_CLAUSES = 5
_FROM_SIGNING = re.compile(r"(?i)date of this|date hereof")
_UP_TO_THE_END = re.compile(r"(?i)\bterm\b|expir|renew")
_BLANKED = re.compile(r"\*{3}|\[[\s*•●_]+\]|_{3}|" + re.escape(REDACTED))


class Answered(NamedTuple):
    """One paper's answer."""

    reading: ClauseReading
    chance: float
    """If this is the paper meant."""
    consultation: Consultation


def propose(library: Library) -> list[Proposal]:
    investigation, thresholds = library.investigation, provenance(WEIGHER).thresholds
    likely = list(library.chances.items())[: EFFORTS[investigation.lanes.lane].papers]
    papers = {library.paper(d): chance for d, chance in likely if chance >= thresholds["paper"] * likely[0][1]}
    # Rows are the slowest text to read, and a reading of one would be given no chance.
    if _wants_numbers(investigation) and all(not paper.contract and are_bare_tables(paper.clauses) for paper in papers):
        return []
    answers = [answer_from(investigation, paper) for paper in papers if paper.clauses]
    # A paper that answers is likelier to be the one meant than one that is silent.
    weights = [papers[a.reading.paper] * (thresholds["silence"] + sum(a.consultation.shares)) for a in answers]
    unread = 1 - sum(papers.values())
    meant = [weight / (sum(weights) + unread * (thresholds["silence"] + 0.5)) for weight in weights]
    proposals = []
    for answer, own in zip(answers, meant, strict=True):
        agreeing = sum(m for other, m in zip(answers, meant, strict=True) if _agree(answer.reading, other.reading))
        proposals.append(Proposal(answer.reading, answer.chance * agreeing))
        rivals = list(zip(answer.consultation.reads, answer.consultation.shares, strict=True))[1 : 1 + _SHOWN_BESIDE]
        proposals += [
            Proposal(Provision(answer.reading.paper, read.clause), answer.chance * own * share / 2)
            for read, share in rivals
        ]
    torn = [a for a, own in zip(answers, meant, strict=True) if own >= thresholds["rival paper"]][:2]
    if len(torn) == 2 and _conflict(torn[0].reading, torn[1].reading):
        sides = torn[0].reading, torn[1].reading
        proposals.append(Proposal(Disagreement(sides), min(answer.chance for answer in torn)))
    return sorted(proposals, key=lambda proposal: -proposal.chance)


def consult(investigation: Investigation, paper: Paper, question: str = "") -> Consultation:
    run, effort = investigation.run, EFFORTS[investigation.lanes.lane]
    asked = as_read(question or investigation.question.text, paper.roles, investigation.thread.lately)
    run.move("locate", "finder", f"Weigh the clauses of {paper.document.name}.", counts=False)
    return Consultation(run, asked, paper, find(run, asked, paper.clauses, effort.found), effort.read)


def forms(investigation: Investigation) -> dict[str, float]:
    """The chance that a verdict, a span or a whole clause is wanted."""
    chances = dict.fromkeys(_FORMS.values(), 0.0)
    for form, chance in investigation.kinds.form.items():
        chances[_FORMS[form]] += chance
    return chances


def form_wanted(investigation: Investigation) -> str:
    return likeliest(forms(investigation))


def answer_from(investigation: Investigation, paper: Paper, question: str = "", form: str = "") -> Answered:
    is_set, form = bool(form), form or form_wanted(investigation)
    consultation = consult(investigation, paper, question)
    clause, span = consultation.best.clause, consultation.best.span
    reading: ClauseReading = Provision(paper, clause)
    if form == "verdict":
        close = provenance(WEIGHER).thresholds["also quoted"]
        also = (
            r.clause for r, share in zip(consultation.reads[1:], consultation.shares[1:], strict=True) if share > close
        )
        reading = Verdict(paper, clause, consultation.verdict, tuple(also))
    elif form == "span" and span:
        reading = _followed(investigation, consultation) or Span(paper, clause, span)
        if likeliest(investigation.kinds.form) == "date" or days_stated(investigation.asked):
            reading = next(_counted(investigation, reading), reading)
    chance, column = consultation.chance(form), investigation.run.resources.column
    trained = (
        column(investigation.run, investigation.asked, paper)
        if column and form == "verdict" and paper.contract
        else None
    )
    if trained and not (_agree(trained[0], reading) and chance > trained[1]):
        reading, chance = trained
    # A report's figure is no use without its value, but a rule can be read.
    is_vague = chance < provenance(WEIGHER).thresholds["words stated"] and paper.document.card.kind not in REPORTS
    if type(reading) is Span and is_vague and not (reading.by_way_of or _BLANKED.search(span)):
        reading, chance = Excerpt(paper, clause, span), consultation.chance("passage")
    chance *= 1 if is_set else _fit_of(form, investigation)
    # The clause gives the rule, but the asker wants it applied to their own figures.
    chance *= 1 if is_set or isinstance(reading, Deadline) else 1 - investigation.kinds.form["compute"]
    if isinstance(reading, Span) and _BLANKED.search(reading.words):
        chance = 0
    # The reader was not taught to keep a table's columns apart. Its figures are for the ranker of formulas.
    is_of_figures = paper.document.card.kind in REPORTS or _wants_numbers(investigation)
    if not paper.contract and any(is_of_figures or _is_of_figures_by_period(table) for table in reading.clause.tables):
        chance = 0
    # The words that were read may no longer be in force.
    if any(edit.status == "not applied" for history in paper.history(reading.clause.whole) for edit in history.edits):
        chance /= 2
    return Answered(reading, chance, consultation)


def _wants_numbers(investigation: Investigation) -> bool:
    return likeliest(investigation.kinds.source) != "text"


def _is_of_figures_by_period(table: Table) -> bool:
    cells = [cell for row in table.rows for cell in row.cells if cell.text]
    dated = [label for label in (*table.columns, *(row.label for row in table.rows)) if years_in(label)]
    return len(dated) > 1 and sum(cell.number is not None for cell in cells) > len(cells) / 2


def _fit_of(form: str, investigation: Investigation) -> float:
    """A span comes with its clause and a clause holds its span, but neither is a Yes or a No, nor two answers."""
    verdict, job = forms(investigation)["verdict"], investigation.kinds.job
    return (verdict if form == "verdict" else 1 - verdict) * (1 - max(job["two"], job["compare"]) ** 2)


def _followed(investigation: Investigation, consultation: Consultation) -> Span | None:
    """ "At the rate in clause 7" is no answer yet."""
    paper, best = consultation.paper, consultation.best
    if not (targets := paper.pointed_at(best.span, best.clause)[:_TARGETS_READ]):
        return None
    investigation.run.move("locate", "finder", f"Follow a reference within {paper.document.name}.", counts=False)
    there = Consultation(investigation.run, consultation.question, paper, dict.fromkeys(targets, 0), len(targets)).best
    is_a_value = quantity_in(there.span)[0] is not None or dates_in(there.span)
    return Span(paper, there.clause, there.span, by_way_of=best.clause) if is_a_value else None


def _counted(investigation: Investigation, span: Span) -> Iterator[ClauseReading]:
    """A date is wanted, and the clause gives a period."""
    paper, clause, periods = span.paper, span.clause, list(periods_in(span.words))
    if len(periods) != 1 or (dates_in(span.words) and not paper.contract):
        return
    period, days, way = periods[0][0], days_stated(investigation.asked), direction_of(clause, span.words)
    if len(days) == 1 and not dates_in(span.words):
        yield Deadline(paper, clause, span.words, period, KeyDate(days[0], "", written(days[0]), "", ()), way)
    elif (message := paper.messages.get(clause)) and message.day:
        sent = KeyDate(message.day, message.document, "the date of the message", "", tuple(message.headers[-1:]))
        yield Deadline(paper, clause, span.words, period, sent, way)
    elif paper.contract:
        yield from _by_the_calendar(span, period, Calendar(paper.contract))


def _by_the_calendar(span: Span, period: Period, calendar: Calendar) -> Iterator[ClauseReading]:
    """Nothing is counted from a date that is in doubt."""
    paper, clause, way = span.paper, span.clause, direction_of(span.clause, span.words)
    anchors = {what: anchor for what, anchor in calendar.anchors.items() if not anchor.doubt}
    at = max(0, clause.words.find(span.words))
    before, onwards = clause.words[:at].rpartition(". ")[2], clause.words[at:].partition(". ")[0]
    if END in anchors and way == "after" and squeeze(anchors[END].citations[0].quote or "") in clause.words:
        yield Expiry(paper, clause, calendar)
    starts = [anchor for what, anchor in anchors.items() if what.removeprefix("the ") in onwards]
    if way == "after" and _FROM_SIGNING.search(onwards) and clause.document == paper.document.name:
        starts += _made_on(paper)
    if way == "before" and END in anchors and _UP_TO_THE_END.search(onwards):
        starts.append(calendar.anchors.get(CURRENT_END, anchors[END]))
    yield from (Deadline(paper, clause, span.words, period, start, way) for start in starts)
    # Notice to end something on a named day runs up to that day.
    if any(OF_NOTICE.match(onwards, end) for _, _, end in periods_in(onwards)):
        ends = (anchor for what, anchor in anchors.items() if f" on {what}" in before)
        yield from (Deadline(paper, clause, span.words, period, end, "before") for end in ends)


def _made_on(paper: Paper) -> list[KeyDate]:
    """The card's date, where the opening words give it."""
    day, opening = paper.document.card.period_end, paper.clauses[:_OPENING_CLAUSES]
    stating = [clause for clause in opening if day in days_stated(clause.words)][:1]
    what = "the date of the agreement"
    return [KeyDate(day, one.document, what, "", tuple(paper.citations(one))) for one in stating if day]


def _gist(reading: ClauseReading) -> object:
    if isinstance(reading, Span):
        quantity = quantity_in(reading.words, 1)
        return terms(reading.words) if quantity[0] is None else quantity
    return reading.is_yes if isinstance(reading, Verdict) else reading.clause.words


def _agree(first: ClauseReading, second: ClauseReading) -> bool:
    return _gist(first) == _gist(second)


def _conflict(first: ClauseReading, second: ClauseReading) -> bool:
    """Two contracts that differ are two deals, and two companies' papers are two companies'."""
    documents = first.paper.document, second.paper.document
    if _agree(first, second) or isinstance(first, Provision) or isinstance(second, Provision):
        return False
    return not all(document.card.kind == "contract" for document in documents) and _share_a_party(documents)


def _share_a_party(documents: Sequence[Document]) -> bool:
    first, second = ({party_key(party) for party in document.card.parties} for document in documents)
    return not (first and second) or bool(first & second)
