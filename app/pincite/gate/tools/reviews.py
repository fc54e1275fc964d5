"""A row of a review. A cell is filed under a hash of the text released, so only those shown that text find it."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from msgspec import json, to_builtins
from msgspec.structs import replace

from pincite.domain.documents import Page
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Denial, Document
from pincite.domain.reviews import Action, Column, Decision, ReviewCell
from pincite.gate.access import Access
from pincite.gate.release.injection import gives_orders
from pincite.gate.task import Task
from pincite.gate.tools.reading import Tools
from pincite.gate.tools.scope import beyond_scope

_LONGEST_UNQUOTED = 12
_OUTDATED = "This is from an earlier reading. Run the review to read it again."


def with_decisions(task: Task, columns: Sequence[Column]) -> list[Document]:
    """Those in the whole library whose rows are worth opening. The row says whether this user may see its decisions."""
    decided = Access.of(task).vault.library.catalogue.reviews.decided(list(map(_key, columns)))
    with beyond_scope(task):
        return [document for document in Tools(task).documents() if document.name in decided] if decided else []


def with_saved_cells(task: Task, columns: Sequence[Column], documents: Sequence[Document]) -> list[Document]:
    """Those of `documents` whose rows are worth reopening. The row says whether this user may see its cells."""
    store, keys = Access.of(task).vault.library.catalogue.reviews, list(map(_key, columns))
    names = {*store.answered(keys), *store.decided(keys)}
    return [document for document in documents if document.name in names]


class ReviewRow:
    def __init__(self, task: Task, document: Document, amendments: Sequence[Document], made_by: str) -> None:
        access = Access.of(task)
        self._access, self._document, self._made_by = access, document, made_by
        self._store = access.vault.library.catalogue.reviews
        read = ((source, Tools(access).read(source.name)) for source in (*amendments, document))
        self.sources: list[tuple[Document, list[Page]]] = [
            (s, pages) for s, pages in read if not isinstance(pages, Denial)
        ]
        """What may be read of the amendments, and last of the document itself."""
        self.is_complete = len(self.sources) == len(amendments) + 1 and all(
            self._is_whole(source.name) for source, _ in self.sources
        )
        released = [
            (source.name, source.card, [(page.number, page.text) for page in pages]) for source, pages in self.sources
        ]
        self._basis = hashlib.sha256(json.encode([released, self.is_complete])).hexdigest()
        stored = self._store.cells(document.name, self._basis)
        self._cells = {key: cell for key, maker, cell in stored if maker == made_by}
        self._outdated = {key: cell for key, maker, cell in stored if maker != made_by}
        self._unwritten: dict[str, ReviewCell] = {}
        self._decisions = self._store.decisions(document.name)
        self.lessons: Mapping[Column, Sequence[str]] = {}
        """Ids of the decisions that this user can see, the latest first. A cell that they taught is filed under one."""

    def saved(self, column: Column) -> ReviewCell | None:
        cell = self._current(column)
        return cell and self._release(replace(cell, column=column.name))

    def is_decided(self, column: Column) -> bool:
        return self._decided(column) is not None

    def has(self, column: Column, lesson: str) -> bool:
        return _key(column, lesson) in self._cells

    def first_reading(self, column: Column) -> ReviewCell | None:
        """As the models read it from `sources`, before any decision. Only `saved` gives a cell to show."""
        return self._cells.get(_key(column))

    def latest_reading(self, column: Column) -> ReviewCell | None:
        keys = (_key(column, lesson) for lesson in (*self.lessons.get(column, ()), ""))
        return next(filter(None, map(self._cells.get, keys)), None)

    def put(self, column: Column, cell: ReviewCell, lesson: str = "") -> ReviewCell:
        self._cells[_key(column, lesson)] = cell
        if cell.status != "denied":
            self._unwritten[_key(column, lesson)] = cell
        return cell

    def write(self) -> None:
        if self._unwritten:
            self._access.record("change", {"tool": "review"}, pages={self._document.name: ()})
            self._store.save(self._unwritten, f"{self._made_by} {self._basis}", self._names())
            self._unwritten = {}

    def decide(self, column: Column, action: Action, value: str | None, comment: str) -> ReviewCell:
        if self._document not in (source for source, _ in self.sources):
            raise DeniedError(f"The policy does not let you read {self._document.name}.")
        cell = self._current(column)
        if action == "corrected":
            present = value != "No" if value else False
            cell = cell or ReviewCell(self._document.name, column.name, "unsure")
            cell = replace(
                cell,
                status="found" if present else "not_found",
                present=present,
                value=value or None,
                searched="",
                note="",
            )
        elif cell is None:
            raise UsageError("That cell has no answer yet. Run the review first.")
        elif action == "confirmed" and cell.status == "unsure":
            raise UsageError("An unsure cell has no answer to confirm. Correct it instead.")
        elif action == "confirmed" and value is not None and value != (self._release(cell).value or ""):
            raise UsageError("That cell has been read again and has another answer now. Look at it first.")
        elif action == "confirmed" and cell.decision and cell.decision.action == "corrected":
            action = "corrected"  # It stays a correction, which no re-run may overwrite.
        decision = Decision(action, self._access.user.name, datetime.now(UTC), comment)
        cell = replace(cell, column=column.name, decision=decision, note=cell.note.removesuffix(_OUTDATED).strip())
        text = {"question": column.question, "value": cell.value, "comment": comment}
        self._access.record("change", {"tool": "review", "action": action}, pages=self._cited(cell), text=text)
        self._store.save({_key(column): cell}, self._basis, self._names())
        return self._release(cell)

    def _current(self, column: Column) -> ReviewCell | None:
        if cell := self._decided(column) or self.latest_reading(column):
            return cell
        earlier = self._outdated.get(_key(column))
        return earlier and replace(earlier, note=f"{earlier.note} {_OUTDATED}".strip())

    def _decided(self, column: Column) -> ReviewCell | None:
        """The latest decision on this text. A correction also outlives a change of the text, for who may see all."""
        decisions = self._decisions.get(_key(column), [])
        was_corrected = any(cell.decision and cell.decision.action == "corrected" for _, cell in decisions)
        for basis, cell in reversed(decisions):
            text, _, file = basis.partition(" ")
            if text == self._basis:
                return cell
            sees_all = self.is_complete and all(self._is_whole(c.document) for c in cell.citations)
            if sees_all and file == self._document.sha256:
                return replace(cell, note="Decided before the document was read again: check it.")
            if was_corrected and sees_all:
                return replace(
                    cell, citations=(), note="Corrected on another version or view of the document: check it."
                )
        return None

    def _is_whole(self, name: str) -> bool:
        allowed = self._access.rights().on(name)
        return allowed.allows_everywhere("read") and not allowed.hidden_classes()

    def _names(self) -> list[str]:
        return [source.name for source, _ in self.sources]

    def _cited(self, cell: ReviewCell) -> dict[str, list[int]]:
        pages: dict[str, list[int]] = {cell.document: []}
        for citation in cell.citations:
            pages.setdefault(citation.document, []).append(citation.page)
        return pages

    def _release(self, cell: ReviewCell) -> ReviewCell:
        self._access.stop_if_withdrawn()
        rights = self._access.rights()
        marked = [replace(citation, gives_orders=gives_orders(citation.quote or "")) for citation in cell.citations]
        citations = tuple(
            c if rights.allows("quote", c.document, c.page) else replace(c, quote=None, place=None) for c in marked
        )
        if citations != tuple(marked) and len((cell.value or "").split()) > _LONGEST_UNQUOTED:
            cell = replace(cell, value=None, note="The policy does not let you quote it; see the page cited.")
        cell = replace(cell, citations=citations)
        self._access.release("review", rights, self._cited(cell), {"cell": to_builtins(cell)}, status=cell.status)
        return cell


def _key(column: Column, lesson: str = "") -> str:
    return "\n".join(filter(None, [f"{column.type}: {' '.join(column.question.split())}", lesson]))
