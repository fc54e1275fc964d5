"""Fill the grid row by row. Each cell is saved under what it was made from, so a re-run redoes only what changed."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from pincite.answering.ask import Asking
from pincite.answering.chat.calls import Model
from pincite.answering.limits import OutOfBudgetError, Resources, Run
from pincite.answering.precedence import amendments_of
from pincite.domain.answers import Request
from pincite.domain.errors import CancelledError, ModelMissingError
from pincite.domain.library import Document
from pincite.domain.reviews import Column, ReviewCell, ReviewProgress
from pincite.gate.task import Task
from pincite.gate.tools.reviews import ReviewRow, with_decisions
from pincite.matter.files import Contract, Files
from pincite.matter.links import is_amendment
from pincite.retrieval.choice import REPORTS
from pincite.review.amended import Row
from pincite.review.cells import READING_VERSION, CellReader
from pincite.review.clauses import Brief
from pincite.review.forms import FormReader
from pincite.review.precedents import Precedent, guiding, precedents_in


def review_each(run: Run, question: str, documents: Sequence[Document]) -> Iterator[ReviewCell]:
    """One yes/no column, on behalf of a question in `ask`."""
    grid = Grid(run.task, [Column("answer", "yes_no", question)], run.resources, run.should_stop)
    return (progress.cell for progress in grid.fill(documents))


class Grid:
    def __init__(
        self, task: Task, columns: Sequence[Column], resources: Resources, should_stop: Callable[[], bool]
    ) -> None:
        self._task, self._columns, self._resources, self._should_stop = task, columns, resources, should_stop
        self._files = Files(task)
        self._documents = list(self._files.documents.values())
        self._briefs: dict[Column, Brief] = {}
        self._runs: list[Run] = []
        self._forms = FormReader(task, self._model, resources.embedder)

    @property
    def prompt_tokens(self) -> int:
        return sum(run.prompt_tokens for run in self._runs)

    def fill(self, documents: Sequence[Document] = (), *, saved_only: bool = False) -> Iterator[ReviewProgress]:
        documents = documents or self._documents
        total, done, worked, seconds = len(documents) * len(self._columns), 0, 0, 0.0
        for document in documents:
            if self._should_stop():
                raise CancelledError("Stopped.")
            saved, contract = self._open(document)
            saved.precedents = self._precedent_ids
            is_open = bool(saved.sources) and saved.sources[-1][0] == document
            row = Row(contract, saved.sources) if is_open and not saved_only else None
            for column in self._columns:
                done += 1
                cell = saved.saved(column)
                if cell is None and not saved_only:
                    started = time.monotonic()
                    cell = saved.save(column, self._read(self._brief(column), document, row, saved.is_complete))
                    worked, seconds = worked + 1, seconds + time.monotonic() - started
                if cell and row and not cell.decision and not saved.is_guided(column):
                    cell = self._guided(cell, column, row, saved)
                if cell:
                    left = seconds / worked * (total - done) if worked else None
                    yield ReviewProgress(_with_warnings(cell, contract), done, total, left)

    def row(self, document: Document) -> ReviewRow:
        row = self._open(document)[0]
        row.precedents = self._precedent_ids
        return row

    def _open(self, document: Document) -> tuple[ReviewRow, Contract | None]:
        """A contract is read together with its amendments in scope, the latest first."""
        files = self._files
        files.forget()
        linked = [link.amendment for link in files.links(document)]
        contract = files.contract(document, date.today()) if linked else None
        restated = [d for d in amendments_of(document, self._documents) if not is_amendment(d)]
        amendments = [*(d for d in linked[::-1] if d.name in files.documents), *restated]
        # A change that comes into force alters the text without altering any file.
        applied = f" {sum(edit.status == 'applied' for edit in contract.text.edits)}" if contract else ""
        return ReviewRow(self._task, document, amendments, self._made_by + applied), contract

    @cached_property
    def _made_by(self) -> str:
        """A server can change its model without a change of the settings, so the model itself is asked."""
        try:
            return f"{READING_VERSION} {self._resources.chat().sha256}"
        except ModelMissingError:
            return str(READING_VERSION)

    @cached_property
    def _precedents(self) -> dict[Column, list[Precedent]]:
        rows = [self._open(document)[0] for document in with_decisions(self._task, self._documents, self._columns)]
        return {column: precedents_in(filter(None, (row.saved(column) for row in rows))) for column in self._columns}

    @property
    def _precedent_ids(self) -> dict[Column, list[str]]:
        return {column: [one.id for one in precedents] for column, precedents in self._precedents.items()}

    def _guided(self, cell: ReviewCell, column: Column, row: Row, saved: ReviewRow) -> ReviewCell:
        document, precedents = row.in_force.document, self._precedents[column]
        if not precedents or cell.status == "denied" or document.card.kind in REPORTS:
            return cell
        if not (precedent := guiding(cell, [p.text for p in row.in_force.provisions], precedents)):
            return cell
        again = self._read(self._brief(column).guided_by(precedent), document, row, saved.is_complete)
        note = f"{again.note} Read again in the light of a decided cell.".strip()
        return saved.save(column, replace(again, note=note), precedent.id)

    def _read(self, brief: Brief, document: Document, row: Row | None, is_complete: bool) -> ReviewCell:
        column = brief.column
        if self._should_stop():
            raise CancelledError("Stopped.")
        if row is None:
            return ReviewCell(document.name, column.name, "denied", note="The policy does not let you read it.")
        if document.card.kind in REPORTS:
            return self._from_report(column, document)
        try:
            if labelled := self._forms.cell(column, document):
                return labelled
            is_own_date = brief.role in ("made", "effective")
            cell = row.read(lambda clauses: CellReader(clauses, brief, self._model()).read(), is_own_date=is_own_date)
        except OutOfBudgetError as limit:
            return ReviewCell(document.name, column.name, "unsure", note=str(limit))
        if cell.status == "not_found" and not is_complete:
            return ReviewCell(document.name, column.name, "denied", note="It may be in text that you may not read.")
        return cell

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
            self._briefs[column] = Brief(column, self._resources.glossary, self._model, self._resources.embedder())
        return self._briefs[column]


def _with_warnings(cell: ReviewCell, contract: Contract | None) -> ReviewCell:
    """These are never saved with the cell: another user may not be allowed to know of the documents in them."""
    if not contract:
        return cell
    outside = (f"{amendment.name} amends the contract, but is outside the scope." for amendment in contract.outside)
    return replace(cell, note=" ".join(filter(None, [cell.note, *outside, *contract.warnings])))


def _ignore(_event: object) -> None:
    pass
