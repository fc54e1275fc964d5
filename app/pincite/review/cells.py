"""Fill a cell from a paper as amended. What is not clear is unsure, never a guess."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec.structs import replace

from pincite.answering.evidence.clauses import split_clauses
from pincite.answering.evidence.papers import Paper, plain_paper
from pincite.answering.limits import Run
from pincite.answering.readings.text import Verdict
from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.reviews import Column, ReviewCell
from pincite.domain.text import listed
from pincite.matter.files import Contract
from pincite.matter.links import is_amendment
from pincite.review.candidates import Views
from pincite.review.general import weigh_generally
from pincite.review.matching import MATCHER, trained_topic
from pincite.review.trained import SCORERS, Weighing, rarity, weigh

# An amendment has dates of its own, which are not the contract's.
_OWN_DATES = ("Agreement date", "Effective date")
_LIKELY = 0.5


class PaperReader:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.views = Views(paper.clauses, rarity())

    def read(self, column: Column, run: Run) -> ReviewCell:
        run.relies_on(MATCHER)
        if not self.paper.clauses:
            return ReviewCell(self.paper.document.name, column.name, "unsure", note="It has no text to read.")
        if topic := trained_topic(column):
            run.relies_on(SCORERS)
            return self.cell(column, weigh(topic, self.views))
        return self.cell(column, weigh_generally(run, column, self.paper))

    def cell(self, column: Column, weighing: Weighing) -> ReviewCell:
        topic, sure = trained_topic(column), weighing.sure
        chance = round(weighing.found if column.type == "yes_no" else 1 - weighing.absent, 3)
        cell = ReviewCell(self.paper.document.name, column.name, "unsure", chance=chance, read_as=topic and topic.name)
        if weighing.found >= sure and weighing.value:
            return self._citing(replace(cell, status="found", present=True, value=weighing.value), weighing.clauses)
        if weighing.absent < sure:
            return self._citing(cell, weighing.clauses[:1])
        cell = replace(cell, status="not_found", present=False, value="No" if column.type == "yes_no" else None)
        if weighing.says_no is not None:
            return self._citing(cell, [weighing.says_no])
        return replace(
            cell, searched=f"{len(self.paper.clauses)} clauses, for: {topic.name if topic else column.question}"
        )

    def _citing(self, cell: ReviewCell, cited: Sequence[int]) -> ReviewCell:
        clauses = [self.paper.clauses[at] for at in cited]
        citations: list[Citation] = []
        for clause in clauses:
            # An item of a list means little without the words that open the list.
            opening = clause.whole[:1] if clause.lead_in and len(clause.whole) > len(clause.parts) else ()
            citations += [*self.paper.citations(clause), *(paragraph.citation() for paragraph in opening)]
        histories = self.paper.history(paragraph for clause in clauses for paragraph in clause.whole)
        edits = list(dict.fromkeys(edit for history in histories for edit in history.edits))
        if doubtful := [edit for edit in edits if edit.status == "not applied"]:
            note = f"{doubtful[-1].document} changes this in a way that could not be applied with certainty."
            both = tuple(dict.fromkeys([*doubtful[-1].instruction.citations, *citations]))
            return ReviewCell(cell.document, cell.column, "unsure", citations=both, note=note, read_as=cell.read_as)
        note = " ".join(f"{edit.history}." for edit in edits)
        return replace(cell, citations=tuple(dict.fromkeys(citations)), note=note)


def trained_verdict(run: Run, question: str, paper: Paper) -> tuple[Verdict, float] | None:
    """For `ask`, which must not disagree with a review. Silence is no verdict there."""
    if not (topic := trained_topic(Column("answer", "yes_no", question))):
        return None
    run.relies_on(MATCHER)
    run.relies_on(SCORERS)
    weighing = weigh(topic, Views(paper.clauses, rarity()))
    if weighing.says_no is not None and weighing.denied > weighing.found:
        return Verdict(paper, paper.clauses[weighing.says_no], False), weighing.denied
    first, *also = (paper.clauses[at] for at in weighing.clauses)
    return Verdict(paper, first, True, tuple(also)), weighing.found


class Row:
    def __init__(self, contract: Contract | None, sources: Sequence[tuple[Document, list[Page]]]) -> None:
        """`sources` are the amendments and restatements, the latest first, and then the document itself."""
        self._contract = contract
        *self._later, (self.document, self._pages) = sources

    @cached_property
    def in_force(self) -> PaperReader:
        if not (contract := self._contract):
            return PaperReader(plain_paper(self.document, self._pages))
        return PaperReader(
            Paper(self.document, contract.text.paragraphs, split_clauses(contract.text.paragraphs), contract)
        )

    @cached_property
    def _amendments(self) -> list[PaperReader]:
        """What each says beyond the changes that were worked in."""
        text = self._contract and self._contract.text
        papers = (plain_paper(d, text.unspent(own) if text and is_amendment(d) else own) for d, own in self._later)
        return [PaperReader(paper) for paper in papers if paper.clauses]

    def read(self, column: Column, new_run: Callable[[], Run]) -> ReviewCell:
        topic = trained_topic(column)
        for amendment in () if topic and topic.name in _OWN_DATES else self._amendments:
            cell, is_whole = amendment.read(column, new_run()), not is_amendment(amendment.paper.document)
            if is_whole or (cell.citations and (cell.status != "unsure" or (cell.chance or 0) > _LIKELY)):
                note = f"As amended by {amendment.paper.document.name}."
                return replace(cell, document=self.document.name, note=note, chance=None)
        return self.noted(self.in_force.read(column, new_run()))

    def noted(self, cell: ReviewCell) -> ReviewCell:
        names = [document.name for document, _ in self._later]
        if not names or any(name in cell.note for name in names):
            return cell
        return replace(cell, note=f"{cell.note} The contract is amended by {listed(names)}.".strip())
