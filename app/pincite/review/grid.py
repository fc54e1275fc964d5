"""Fill the grid row by row. Each cell is saved under what it was made from, so a re-run redoes only what changed."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from pincite.answering.ask import Asking
from pincite.answering.chat.calls import Model
from pincite.answering.limits import OutOfBudgetError, Resources, Run
from pincite.answering.score.clauses import Consultation
from pincite.domain.answers import Request
from pincite.domain.errors import CancelledError
from pincite.domain.library import Document
from pincite.domain.reviews import Column, ReviewCell, ReviewProgress
from pincite.gate.task import Task
from pincite.gate.tools.reviews import ReviewRow, with_decisions, with_saved_cells
from pincite.gate.tools.scope import beyond_scope
from pincite.inference.trained import provenance, trained_names
from pincite.matter.amending.binding import unbound
from pincite.matter.files import Contract, Files
from pincite.matter.links import is_amendment
from pincite.retrieval.choice import REPORTS
from pincite.review.candidates import VALUE_READERS
from pincite.review.cells import Row
from pincite.review.forms import FormReader
from pincite.review.general import value_in
from pincite.review.learning import LESSONS, Example, Lesson, cited_clause, lesson_ids, teaches
from pincite.review.matching import trained_topic
from pincite.review.playbook import positioned
from pincite.review.reports import asked_of, report_cell

READING_VERSION = 4
"""Raise this when cells would come out differently with the same models, so that saved ones are redone."""
LEARNT = "Read again in the light of the decided cells."
# A write costs more than a trained cell does, so cells are saved together.
_SECONDS_UNSAVED = 1.0


def review_each(run: Run, question: str, documents: Sequence[Document]) -> Iterator[ReviewCell]:
    """One yes/no column, on behalf of a question in `ask`."""
    grid = Grid(run.task, [Column("answer", "yes_no", question)], run.resources, run.should_stop)
    return (progress.cell for progress in grid.fill(documents))


class Opened(NamedTuple):
    document: Document
    saved: ReviewRow
    contract: Contract | None
    row: Row | None
    """None if the user may not read the document."""


class Grid:
    def __init__(
        self, task: Task, columns: Sequence[Column], resources: Resources, should_stop: Callable[[], bool]
    ) -> None:
        self._task, self._columns, self._resources, self._should_stop = task, columns, resources, should_stop
        self._files = Files(task)
        self._run: Run | None = None
        self._spent = 0
        self._trained: dict[str, str] = {}
        self._lessons: dict[Column, Lesson] = {}
        self._forms = FormReader(task, lambda: Model(self._new_run()), resources.embedder)

    @property
    def facts(self) -> dict[str, object]:
        """For the trace."""
        self._count(None)
        return {"prompt_tokens": self._spent, "trained": self._trained}

    def fill(self, documents: Sequence[Document] = (), *, saved_only: bool = False) -> Iterator[ReviewProgress]:
        documents = documents or list(self._files.documents.values())
        if saved_only:
            documents = with_saved_cells(self._task, self._columns, documents)
        total, done, worked, seconds = len(documents) * len(self._columns), 0, 0, 0.0
        for document in documents:
            self._stop_if_asked()
            started, opened = time.monotonic(), self._open_with_lessons(document)
            cells = self._saved(opened) if saved_only else self._filled(opened)
            for column, cell, is_new in cells:
                done, now = done + 1, time.monotonic()
                worked, seconds, started = worked + is_new, seconds + is_new * (now - started), now
                if cell:
                    left = seconds / worked * (total - done) if worked else None
                    yield ReviewProgress(positioned(column, _with_warnings(cell, opened.contract)), done, total, left)

    def row(self, document: Document) -> ReviewRow:
        return self._open_with_lessons(document).saved

    def _saved(self, opened: Opened) -> Iterator[tuple[Column, ReviewCell | None, bool]]:
        return ((column, opened.saved.saved(column), False) for column in self._columns)

    def _filled(self, opened: Opened) -> Iterator[tuple[Column, ReviewCell | None, bool]]:
        """Each column with its cell, and whether that took work. A cell is saved before it is shown."""
        saved, waiting, since = opened.saved, dict[Column, bool](), time.monotonic()
        for column in self._columns:
            stop = None
            try:
                waiting[column] = self._fill(column, opened)
            except CancelledError as error:
                stop = error
            if stop or column == self._columns[-1] or time.monotonic() - since > _SECONDS_UNSAVED:
                saved.write()
                yield from ((one, saved.saved(one), is_new) for one, is_new in waiting.items())
                waiting, since = {}, time.monotonic()
            if stop:
                raise stop

    def _fill(self, column: Column, opened: Opened) -> bool:
        saved, lessons = opened.saved, opened.saved.lessons.get(column)
        if saved.is_decided(column):
            return False
        first = saved.first_reading(column)
        cell = first or saved.put(column, self._read(column, opened))
        if lessons and opened.row and cell.chance is not None and not saved.has(column, lessons[0]):
            again = self._learnt(column, cell, opened.row, saved.is_complete)
            if again != saved.latest_reading(column):
                saved.put(column, again, lessons[0])
        return first is None

    def _open_with_lessons(self, document: Document) -> Opened:
        opened = self._open(document, self._files)
        opened.saved.lessons = self._lesson_ids
        return opened

    def _open(self, document: Document, files: Files) -> Opened:
        """A contract is read together with its amendments in scope, the latest first."""
        files.forget()
        linked = [link.amendment for link in files.links(document)]
        is_agreement = document.card.kind == "contract" and not is_amendment(document)
        later = [*linked[::-1], *(files.restatements(document) if is_agreement else ())]
        is_amended = later or (is_agreement and len(unbound(files.pages(document))) > 1)
        contract = files.contract(document, date.today()) if is_amended else None
        # A change that comes into force, or that a person corrects, alters the text without altering any file.
        in_force = [paragraph.text for paragraph in contract.text.paragraphs] if contract else []
        made_by = hashlib.sha256(json.encode([self._made_by, in_force])).hexdigest()[:16]
        saved = ReviewRow(self._task, document, [one for one in later if one.name in files.documents], made_by)
        is_open = bool(saved.sources) and saved.sources[-1][0] == document
        return Opened(document, saved, contract, Row(contract, saved.sources) if is_open else None)

    @cached_property
    def _made_by(self) -> list[object]:
        models, hashes = self._resources.settings.models, [provenance(name).sha256 for name in trained_names()]
        return [READING_VERSION, models.chat, models.server, models.server_model, *hashes]

    @cached_property
    def _decided(self) -> dict[Column, list[tuple[ReviewCell, Row]]]:
        """What this user may see of the decisions on each column, anywhere in the library, the oldest first."""
        decided: dict[Column, list[tuple[ReviewCell, Row]]] = {column: [] for column in self._columns}
        if not (documents := with_decisions(self._task, self._columns)):
            return decided
        with beyond_scope(self._task):
            everywhere = Files(self._task)
            for document in documents:
                opened = self._open(document, self._files if document.name in self._files.documents else everywhere)
                for column in filter(opened.saved.is_decided, self._columns):
                    if opened.row and (cell := opened.saved.saved(column)) and teaches(cell):
                        decided[column].append((cell, opened.row))
        for own in decided.values():
            own.sort(key=lambda pair: pair[0].decision.time.timestamp() if pair[0].decision else 0)
        return decided

    @cached_property
    def _lesson_ids(self) -> dict[Column, list[str]]:
        return {column: lesson_ids([cell for cell, _ in own]) for column, own in self._decided.items()}

    def _lesson(self, column: Column) -> Lesson:
        if column not in self._lessons:
            topic, taught = trained_topic(column), ((cell, row.in_force.views) for cell, row in self._decided[column])
            examples = [Example(own, bool(c.present), cited_clause(own, c.citations), c.value) for c, own in taught]
            form = topic.form if topic else column.type
            self._lessons[column] = Lesson(column, form if form in VALUE_READERS else "clause", examples)
        return self._lessons[column]

    def _learnt(self, column: Column, cell: ReviewCell, row: Row, is_complete: bool) -> ReviewCell:
        reader, lesson, run = row.in_force, self._lesson(column), self._new_run()
        run.relies_on(LESSONS)
        # A trained column has seen hundreds of contracts, so a few more only settle its doubts.
        prior = cell.chance if cell.status == "unsure" or not cell.read_as else None
        weighing = lesson.weigh(reader.views, cited_clause(reader.views, cell.citations), prior)
        if not weighing:
            return cell
        if column.type == "text" and not weighing.value and weighing.found > weighing.absent:
            clause = {reader.paper.clauses[weighing.clauses[0]]: 0.0}
            value = value_in(column, Consultation(run, column.question, reader.paper, clause, 1).best)
            weighing = weighing._replace(value=value)
        again = reader.cell(column, weighing)
        if (again.status, again.value) == (cell.status, cell.value) or (again.present is False and not is_complete):
            return cell
        return row.noted(replace(again, note=f"{again.note} {LEARNT}".strip()))

    def _read(self, column: Column, opened: Opened) -> ReviewCell:
        self._stop_if_asked()
        document = opened.document
        if opened.row is None:
            return ReviewCell(document.name, column.name, "denied", note="The policy does not let you read it.")
        if document.card.kind in REPORTS:
            request = Request(asked_of(column, document))
            asking = Asking(self._task, request, self._resources, _ignore, self._should_stop, only=document.name)
            self._count(asking.run)
            return report_cell(column, document, asking)
        try:
            is_trained = document.card.kind == "contract" and trained_topic(column)
            if not is_trained and (labelled := self._forms.cell(column, document)):
                return labelled
            cell = opened.row.read(column, self._new_run)
        except OutOfBudgetError as limit:
            return ReviewCell(document.name, column.name, "unsure", note=str(limit))
        if (cell.status == "not_found" or not cell.citations) and not opened.saved.is_complete:
            return ReviewCell(document.name, column.name, "denied", note="It may be in text that you may not read.")
        return cell

    def _new_run(self) -> Run:
        """Each cell has a budget of its own."""
        run = Run(self._task, Request(""), self._resources, _ignore, self._should_stop, self._resources.settings.deep)
        self._count(run)
        return run

    def _count(self, following: Run | None) -> None:
        if self._run:
            self._spent += self._run.prompt_tokens
            self._trained |= self._run.trained
        self._run = following

    def _stop_if_asked(self) -> None:
        if self._should_stop():
            raise CancelledError("Stopped.")


def _with_warnings(cell: ReviewCell, contract: Contract | None) -> ReviewCell:
    """These are never saved with the cell: another user may not be allowed to know of the documents in them."""
    if not contract:
        return cell
    outside = (f"{amendment.name} amends the contract, but is outside the scope." for amendment in contract.outside)
    return replace(cell, note=" ".join(filter(None, [cell.note, *outside, *contract.warnings])))


def _ignore(_event: object) -> None:
    pass
