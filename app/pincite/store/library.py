"""Keep DuckDB, the index and the originals in step, whenever the process dies."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from pincite.domain.errors import UnreadableFileError
from pincite.domain.library import Failure, Reading
from pincite.retrieval.terms import index_text
from pincite.store.catalogue import Catalogue
from pincite.store.holdings import Ruled
from pincite.store.index import Index
from pincite.store.originals import Originals
from pincite.system.files import file_lock

_PAGES_PER_WRITE = 1000


class Library:
    def __init__(self, home: Path) -> None:
        self._lock = home / "changes.lock"
        self.catalogue = Catalogue(home)
        self.index = Index(home / "index")
        self.originals = Originals(home / "originals")

    @contextmanager
    def changing(self, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
        """One `add` or `remove` at a time. Questions go on meanwhile."""
        with file_lock(self._lock, on_wait=on_wait):
            yield

    def put(self, readings: Sequence[Reading], failures: Sequence[Failure], ruled: Ruled) -> list[Failure]:
        """Store a batch and return all its failures. DuckDB's commit comes last: until then nothing is visible."""
        if not self.index.has_text():
            self._reindex()
        kept, failed = [], list(failures)
        for reading in readings:
            try:
                self.originals.keep(Path(os.fsdecode(reading.source)), reading.document.sha256)
                kept.append(reading)
            except (UnreadableFileError, FileNotFoundError) as error:
                failed.append(Failure(reading.source.decode(errors="replace"), str(error), reading.document.name))
        self.index.add_text([(r.document.id, page.number, page.terms) for r in kept for page in r.pages])
        self.catalogue.put(kept, failed, ruled)
        return failed

    def tidy(self) -> None:
        """Make the originals and the index hold exactly what DuckDB does."""
        self.originals.tidy({document.sha256 for document in self.catalogue.documents().values()})
        self._reindex()

    def _reindex(self) -> None:
        documents = self.catalogue.documents().values()
        if not self.index.has_text():
            self.index.create_text()
        indexed = self.index.indexed_documents()
        rows = (
            (document.id, page.number, index_text(page.text))
            for document in self.catalogue.in_turn(d for d in documents if d.id not in indexed)
            for page in self.catalogue.all_pages(document)
        )
        batch: list[tuple[str, int, str]] = []
        for _, own in groupby(rows, lambda row: row[0]):  # A document is indexed wholly or not at all.
            batch += own
            if len(batch) >= _PAGES_PER_WRITE:
                self.index.add_text(batch)
                batch = []
        self.index.add_text(batch)
        self.index.mark_text_ready()
        self.index.tidy({document.id for document in documents})

    def shed_deleted(self) -> None:
        """Leave nothing on disk of the documents that have been removed. Safe to repeat after a crash."""
        self.tidy()
        self.index.shed_deleted()
        self.catalogue.shed_deleted()  # Last, since it needs the most room.

    def ensure_index(self) -> None:
        if not self.index.has_text():
            with self.changing():
                self._reindex()
