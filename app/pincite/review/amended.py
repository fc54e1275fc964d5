"""A cell of a contract that has amendments: read from the text in force, and cited to both documents."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.reviews import ReviewCell
from pincite.domain.text import listed
from pincite.matter.files import Contract
from pincite.review.clauses import Clauses


class Row:
    def __init__(self, contract: Contract | None, sources: Sequence[tuple[Document, list[Page]]]) -> None:
        """`sources` are the amendments, the latest first, and then the document itself."""
        *amendments, (document, pages) = sources
        self._text = contract.text if contract and contract.text.edits else None
        self.in_force = Clauses(document, self._text.pages(with_deleted=False) if self._text else pages)
        self._amendments = [Clauses(d, self._text.unspent(own) if self._text else own) for d, own in amendments]

    def read(self, reader: Callable[[Clauses], ReviewCell], *, is_own_date: bool) -> ReviewCell:
        # An amendment has dates of its own, which are not the contract's.
        for amendment in () if is_own_date else self._amendments:
            if (cell := reader(amendment)).status != "not_found":
                return replace(
                    cell, document=self.in_force.document.name, note=f"As amended by {amendment.document.name}."
                )
        cell = self._cited_as_written(reader(self.in_force))
        names = [amendment.document.name for amendment in self._amendments]
        is_noted = not names or any(name in cell.note for name in names)
        return (
            cell if is_noted else replace(cell, note=f"{cell.note} The contract is amended by {listed(names)}.".strip())
        )

    def _cited_as_written(self, cell: ReviewCell) -> ReviewCell:
        if not (text := self._text):
            return cell
        citations, edits = [], []
        for citation in cell.citations:
            clauses = [text.clauses[index] for index in text.holding(citation.page, citation.quote or "")]
            is_rewritten = any(clause.is_rewritten for clause in clauses)
            citations += [own for clause in clauses for own in clause.citations()] if is_rewritten else [citation]
            edits += [edit for clause in clauses for edit in clause.edits]
        cell = replace(cell, citations=tuple(dict.fromkeys(citations)))
        if doubtful := [edit for edit in edits if edit.status == "not applied"]:
            note = f"{doubtful[-1].document} changes this in a way that could not be applied with certainty."
            cited = (*doubtful[-1].instruction.citations, *cell.citations)
            return replace(cell, status="unsure", present=None, value=None, citations=cited, note=note)
        return replace(cell, note=" ".join(filter(None, [cell.note, *(f"{e.history}." for e in dict.fromkeys(edits))])))
