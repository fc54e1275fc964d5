"""Readings made of several: one point side by side, a contract's main terms, or a review of all contracts."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from pincite.answering.chat.calls import Model
from pincite.answering.evidence.papers import Paper
from pincite.answering.investigation import Investigation
from pincite.answering.readings.text import ClauseReading, Span
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.answering.result.stopping import Standing, answered, declined, ended
from pincite.domain.answers import REVIEW_NEEDED, Choice, Citation
from pincite.domain.library import Document
from pincite.domain.reviews import ReviewCell
from pincite.domain.text import listed, sentences, shorten, squeeze
from pincite.inference.reply_forms import Questions

_CONTRACTS_A_MINUTE = 60
_LONGEST_LINE = 260
_LEAD = 60


@dataclass(frozen=True)
class SideBySide(Reading):
    kind = "compare"
    readings: tuple[ClauseReading, ...]
    point: str = ""
    """What each paper was asked, if the chat model worded it."""

    def describe(self) -> str:
        point = f"“{self.point}”" if self.point else "One point"
        return f"{point} side by side: {listed([reading.place for reading in self.readings])}"

    def closest(self, investigation: Investigation) -> list[Citation]:
        return [citation for reading in self.readings for citation in reading.closest(investigation)]

    def run(self, investigation: Investigation) -> Finding:
        whole = answered()
        for reading in self.readings:
            finding, name = reading.run(investigation), reading.paper.document.name
            verdict = {None: "", True: " Yes.", False: " No."}[finding.verdict]
            whole.sentences.append(stated(f"{name.rpartition('/')[2]}:{verdict}"))
            whole.sentences += finding.sentences or [_around(reading)]
            whole.quotations += finding.quotations
            whole.background += finding.background
            whole.assumptions += finding.assumptions
            whole.beyond_scope += finding.beyond_scope
        return whole


@dataclass(frozen=True)
class MainTerms(Reading):
    kind = "summary"
    paper: Paper
    terms: Mapping[str, ClauseReading | None]

    def describe(self) -> str:
        return f"The main terms of {self.paper.document.name}"

    def run(self, investigation: Investigation) -> Finding:
        whole, card = answered(), self.paper.document.card
        if card.parties:
            opening = self.paper.citations(self.paper.clauses[0])
            whole.sentences.append(
                stated(f"{card.title or 'A contract'}, between {listed(list(card.parties))}. ", *opening[:1])
            )
        for topic, reading in self.terms.items():
            if reading:
                finding = reading.run(investigation)
                whole.sentences += [stated(f"{topic}:"), *(finding.sentences or [_around(reading)])]
                whole.background += finding.citations
                whole.assumptions += finding.assumptions
                whole.beyond_scope += finding.beyond_scope
        whole.assumptions = [*dict.fromkeys(whole.assumptions), "Each line is from one clause, without its exceptions."]
        if missing := [topic.lower() for topic, reading in self.terms.items() if not reading]:
            whole.assumptions.append(f"No clause was found with certainty on: {listed(missing)}.")
        return whole


def _around(reading: ClauseReading) -> Sentence:
    """The sentence that holds the likeliest words, or its end if they come late in it."""
    own = [squeeze(sentence) for sentence in sentences(reading.clause.words)]
    words, whole = reading.words if isinstance(reading, Span) else "", [s for s in own if len(s) > _LEAD] or own
    line = next((one for one in whole if words in one), whole[0])
    if (start := line.find(words) + len(words)) > _LONGEST_LINE:
        line = "… " + line[max(0, start - len(words) - _LEAD) :].partition(" ")[2]
    return stated(f"{shorten(line, _LONGEST_LINE)} ", *reading.paper.citations(reading.clause), is_extract=True)


@dataclass(frozen=True)
class EveryContract(Reading):
    """A few search hits cannot speak for them all, so each is reviewed."""

    kind = "every"
    agreements: tuple[Document, ...]

    def describe(self) -> str:
        return f"A question for each of {len(self.agreements)} contracts"

    def run(self, investigation: Investigation) -> Finding:
        run = investigation.run
        minutes = round(len(self.agreements) / _CONTRACTS_A_MINUTE)
        time = f"about {minutes} minutes" if minutes > 1 else "about a minute"
        work = f"Review {len(self.agreements)} contracts, which takes {time}"
        if not (run.request.may_review or run.request.choice):
            gap = f"A few search hits cannot answer for every contract, but a review reads each one. {work}?"
            offer = declined(gap, reason=REVIEW_NEEDED, settled=True)
            contracts = (name for name, document in investigation.documents.items() if document.card.kind == "contract")
            offer.choices = [Choice(work, tuple(contracts))]
            return offer
        investigation.lanes.escalate("Every contract has to be read.")
        question = Model(run).write("each", investigation.question.text, 40, Questions()) or investigation.question.text
        run.move("plan", "model", f"{work}: {question}", counts=False)
        cells: list[ReviewCell] = []
        assert run.resources.review
        reviewed = run.resources.review(run, question, self.agreements)
        for _ in self.agreements:
            # The lane's limit is for one question. A limit that the user has set still holds.
            with nullcontext() if run.request.max_seconds else run.uncharged():
                cells.append(next(reviewed))
            run.move("read", "review", f"{len(cells)} of {len(self.agreements)}: {cells[-1].document}", counts=False)
        return _of_cells(question, cells, [failure.document for failure in run.tools.unreadable_files()])


def _of_cells(question: str, cells: Sequence[ReviewCell], unreadable: Sequence[str]) -> Finding:
    found, unsure, denied = ([c for c in cells if c.status == status] for status in ("found", "unsure", "denied"))
    unread = [*(cell.document for cell in denied), *unreadable]
    rest = [_list("Unsure, so check these", unsure)] if unsure else []
    rest += [stated(f"Not read: {listed(unread)}.")] if unread else []
    if not any(cell.citations for cell in (*found, *unsure)):
        gap = f"I asked “{question}” of {len(cells)} contracts, and found it in none."
        return declined(gap, *(sentence.words for sentence in rest), settled=True)
    finding = answered()
    finding.sentences = [_list(f"Found in {len(found)} of {len(cells)} contracts", found), *rest]
    finding.assumptions.append(
        f"Each contract was asked: {question} Not finding it in one is no proof that it is absent."
    )
    return finding


def _list(opening: str, cells: Sequence[ReviewCell]) -> Sentence:
    pieces: list[str | Citation] = []
    for cell in cells:
        pieces += [f"{';' if pieces else ':'} {cell.document} ", *cell.citations[:1]]
    return stated(opening, *pieces, ".")


@dataclass(frozen=True)
class Disagreement(Reading):
    kind = "conflict"
    sides: tuple[ClauseReading, ClauseReading]

    def describe(self) -> str:
        return f"Two sources: {listed([side.place for side in self.sides])}"

    def run(self, investigation: Investigation) -> Finding:
        both = SideBySide(self.sides).run(investigation)
        finding = ended(Standing(1, disagreement=True))
        finding.sentences = [stated("The sources disagree."), *both.sentences]
        finding.quotations, finding.gaps, finding.settled = both.quotations, ["Which source holds."], True
        return finding
