"""Fill the grid row by row. Each cell is saved under what it was made from, so a re-run redoes only what changed."""

import time
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from pincite.answering.ask import Asking
from pincite.answering.budget import OutOfBudgetError, Resources, Run
from pincite.answering.model.calls import Model
from pincite.answering.precedence import amendments_of
from pincite.domain.answers import Request
from pincite.domain.errors import CancelledError
from pincite.domain.library import Document
from pincite.domain.reviews import Column, ReviewCell, ReviewProgress
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.reviews import ReviewRow
from pincite.retrieval.choice import REPORTS
from pincite.review.cells import READING_VERSION, CellReader
from pincite.review.clauses import Brief, Clauses
from pincite.review.contract_dates import role_of


class Grid:
    def __init__(
        self, task: Task, columns: Sequence[Column], resources: Resources, should_stop: Callable[[], bool]
    ) -> None:
        self._task, self._columns, self._resources, self._should_stop = task, columns, resources, should_stop
        self._documents = Tools(task).documents()
        self._made_by = f"{READING_VERSION} {resources.settings.models.chat}"
        self._briefs: dict[Column, Brief] = {}
        self._runs: list[Run] = []

    @property
    def prompt_tokens(self) -> int:
        return sum(run.prompt_tokens for run in self._runs)

    def fill(self, *, saved_only: bool = False) -> Iterator[ReviewProgress]:
        total, done, worked, seconds = len(self._documents) * len(self._columns), 0, 0, 0.0
        for document in self._documents:
            if self._should_stop():
                raise CancelledError("Stopped.")
            row = self.row(document)
            clauses = [Clauses(source, pages) for source, pages in row.sources]
            for column in self._columns:
                done += 1
                cell = row.saved(column)
                if cell is None and not saved_only:
                    started = time.monotonic()
                    cell = row.save(column, self._read(column, document, clauses, row.is_complete))
                    worked, seconds = worked + 1, seconds + time.monotonic() - started
                if cell:
                    yield ReviewProgress(cell, done, total, seconds / worked * (total - done) if worked else None)

    def row(self, document: Document) -> ReviewRow:
        """A contract is read together with the later amendments in scope, the latest first."""
        return ReviewRow(self._task, document, amendments_of(document, self._documents), self._made_by)

    def _read(self, column: Column, document: Document, sources: list[Clauses], is_complete: bool) -> ReviewCell:
        if self._should_stop():
            raise CancelledError("Stopped.")
        if not sources or sources[-1].document != document:
            return ReviewCell(document.name, column.name, "denied", note="The policy does not let you read it.")
        if document.card.kind in REPORTS:
            return self._from_report(column, document)
        *amendments, own = sources
        try:
            cell = self._as_amended(column, own, amendments)
        except OutOfBudgetError as limit:
            return ReviewCell(document.name, column.name, "unsure", note=str(limit))
        if cell.status == "not_found" and not is_complete:
            return ReviewCell(document.name, column.name, "denied", note="It may be in text that you may not read.")
        return cell

    def _as_amended(self, column: Column, own: Clauses, amendments: list[Clauses]) -> ReviewCell:
        # An amendment has dates of its own, which are not the contract's.
        for amendment in amendments if not (column.type == "date" and role_of(column.question)) else ():
            cell = CellReader(amendment, self._brief(column), self._model()).read()
            if cell.status != "not_found":
                return replace(cell, document=own.document.name, note=f"As amended by {amendment.document.name}.")
        cell = CellReader(own, self._brief(column), self._model()).read()
        notes = [cell.note, *(f"The contract is amended by {amendment.document.name}." for amendment in amendments)]
        return replace(cell, note=" ".join(filter(None, notes)))

    def _from_report(self, column: Column, document: Document) -> ReviewCell:
        asking = Asking(
            self._task, Request(column.question), self._resources, _ignore, self._should_stop, only=document.name
        )
        self._runs.append(asking.run)
        finding = asking.conclusion()
        if finding.outcome == "cancelled":
            raise CancelledError("Stopped.")
        citations, caveats = asking.placed(finding.citations)
        cell = ReviewCell(document.name, column.name, "unsure", citations=tuple(citations), note=" ".join(finding.gaps))
        if finding.outcome == "denied":
            return replace(cell, status="denied", citations=())
        if finding.outcome != "answered":
            is_absent = finding.outcome == "insufficient" and not finding.citations
            return replace(cell, status="not_found", present=False, searched=cell.note, note="") if is_absent else cell
        value = " ".join(sentence.words.strip() for sentence in finding.sentences)
        if column.type == "yes_no":
            if finding.verdict is None:
                return cell
            value = "Yes" if finding.verdict else "No"
        elif finding.value is not None:
            value = f"{finding.value:,f}{'' if finding.unit == '%' else ' '}{finding.unit or ''}".strip()
        note = " ".join([*finding.assumptions, *caveats])
        return replace(cell, status="found", present=finding.verdict is not False, value=value, note=note)

    def _model(self) -> Model:
        """Each cell has a budget of its own."""
        run = Run(self._task, Request(""), self._resources, _ignore, self._should_stop, self._resources.settings.deep)
        self._runs.append(run)
        return Model(run)

    def _brief(self, column: Column) -> Brief:
        if column not in self._briefs:
            resources = self._resources
            self._briefs[column] = Brief(
                column, resources.glossary, lambda q: self._model().write("draft_clause", q, 45), resources.embedder()
            )
        return self._briefs[column]


def _ignore(_event: object) -> None:
    pass
