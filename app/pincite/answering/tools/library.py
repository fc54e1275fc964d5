"""What the tools work with: one run's way through the gate."""

import glob
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from pincite.answering.evidence.released import Evidence
from pincite.answering.tools.tool import granted
from pincite.domain.documents import Page
from pincite.domain.errors import NotFoundError
from pincite.domain.library import Document, Hit
from pincite.domain.settings import Settings
from pincite.gate.task import Task
from pincite.gate.tools import Tools, in_scope
from pincite.matter.files import Files
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.retrieval.question import parse_question
from pincite.retrieval.ranking import make_query, relevance


class Library:
    def __init__(self, task: Task, settings: Settings, glossary: Glossary, evidence: Evidence | None = None) -> None:
        """An investigation keeps what is released in its `evidence`."""
        self.task, self.gate = task, Tools(task)
        self.settings = settings
        self._glossary, self._evidence = glossary, evidence

    @cached_property
    def documents(self) -> dict[str, Document]:
        return self._evidence.documents if self._evidence else {d.name: d for d in self.gate.documents()}

    def files(self) -> Files:
        return Files(self.task, [d for d in self.documents.values() if in_scope(d.name, self.task.scope)])

    def search(self, query: str, limit: int, *, per_page: int = 1) -> list[Hit]:
        hits = self.gate.search(query, limit=limit, per_page=per_page)
        if self._evidence:
            self._evidence.take_hits(hits)
        return hits

    def read(self, name: str, numbers: Sequence[int] | None) -> list[Page]:
        pages = granted(self.gate.read(name, numbers))
        if self._evidence:
            self._evidence.take_pages(self.gate.full_name(name), pages)
        return pages

    def scores(self, words: str, texts: Sequence[tuple[str, str]], typical_terms: int) -> list[float]:
        query = make_query(parse_question(words, Directory(list(self.documents.values()))), self._glossary)
        return [found.score for found in relevance(query, texts, typical_terms)]

    def ranked(self, words: str, texts: Sequence[tuple[str, str]], typical_terms: int = 70) -> list[int]:
        """The places of those texts, each with its heading, that have some of the words. The best is first."""
        scores = self.scores(words, texts, typical_terms)
        return sorted((index for index, score in enumerate(scores) if score), key=lambda index: -scores[index])

    @contextmanager
    def within(self, scope: Collection[str]) -> Iterator[None]:
        """Narrow the run's scope meanwhile. It can never be widened in this way."""
        before, entries = self.task.scope, tuple(scope)
        if entries:
            if not (names := [name for name in self.documents if in_scope(name, entries) and in_scope(name, before)]):
                raise NotFoundError(f"No document matches {', '.join(entries)}. `list` shows the names.")
            self.task.scope = tuple(map(glob.escape, names)) if before else entries
        try:
            yield
        finally:
            self.task.scope = before
