"""The `add` command: skip what is unchanged, replace what changed, drop what is gone."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from pincite.domain.errors import DeniedError
from pincite.domain.library import AddReport, Failure, Progress, Reading
from pincite.gate.curation import Curator
from pincite.ingest.discovery import Source, discover
from pincite.ingest.pool import reading
from pincite.ingest.worker import Request, file_hash, printable
from pincite.readers.files import READER_VERSION

_PAGES_PER_COMMIT = 1000


class Adding:
    def __init__(self, curator: Curator, on_progress: Callable[[Progress], None]) -> None:
        self._curator = curator
        self._on_progress = on_progress
        self._failed: list[Failure] = []
        self._added: dict[str, int] = {}
        self._notices: list[str] = []
        self.names: set[str] = set()
        """Every document under the paths that the user may add, changed or not."""

    def run(self, paths: Sequence[Path], collection: str | None, password: str | None) -> AddReport:
        changed: dict[str, Path] = {}
        gone: list[str] = []
        for path in paths:
            source = discover(path, collection, self._curator.folders())
            files = self._permitted(source)
            stored = self._curator.stored(source.collection + "/")
            changed |= {name: file for name, file in files.items() if not _is_stored(file, stored.get(name))}
            self.names.update(files)
            # An empty or unlistable folder may be an unplugged disk, which must delete nothing.
            if source.files and source.path.is_dir() and not source.failures:
                gone += [name for name in stored if name.startswith(source.prefix + "/") and name not in source.files]
        self._read(changed, password)
        removable = sorted(self._curator.permitted("remove", gone))
        if removable:
            self._curator.remove(removable)
        self._notices += [
            f"{name}: its file is gone, but you may not remove it." for name in gone if name not in removable
        ]
        self._on_progress(Progress("indexing", 0, 1))
        self._curator.tidy()
        failed = tuple(sorted(self._failed, key=lambda failure: failure.path))
        pages, unchanged = sum(self._added.values()), len(self.names) - len(changed)
        return AddReport(len(self._added), unchanged, pages, failed, len(removable), tuple(self._notices))

    def _permitted(self, source: Source) -> dict[str, Path]:
        self._failed += source.failures
        allowed = self._curator.permitted("add", list(source.files))
        if source.files and not allowed:
            raise DeniedError(f"The policy does not let you add to {source.collection}: it needs the `add` right.")
        if allowed:
            self._curator.bind(source.collection, source.root)
        refused = (file for name, file in source.files.items() if name not in allowed)
        self._failed += [Failure(printable(file), "the policy does not let you add it") for file in refused]
        return {name: file for name, file in source.files.items() if name in allowed}

    def _read(self, files: dict[str, Path], password: str | None) -> None:
        sizes = {name: _size(file) for name, file in files.items()}
        # The largest first, so that no core is left with a long file at the end.
        requests = [
            Request(name, os.fsencode(files[name]), password) for name in sorted(files, key=lambda n: -sizes[n])
        ]
        readings: list[Reading] = []
        failures: list[Failure] = []
        done, total = 0, sum(sizes.values())
        with reading(requests) as responses:
            self._on_progress(Progress("reading", 0, total))
            for response in responses:
                readings += [response.reading] if response.reading else []
                failures += [response.failure] if response.failure else []
                name = readings[-1].document.name if response.reading else failures[-1].document
                done += sizes[name]
                self._on_progress(Progress("reading", done, total, name))
                if sum(len(held.pages) for held in readings) >= _PAGES_PER_COMMIT:
                    self._commit(readings, failures)
                    readings, failures = [], []
        if readings or failures:
            self._commit(readings, failures)

    def _commit(self, readings: list[Reading], failures: list[Failure]) -> None:
        failed = self._curator.put(readings, failures)
        self._failed += failed
        for document in (held.document for held in readings):
            if all(failure.document != document.name for failure in failed):
                self._added[document.name] = document.pages
                self._notices += [f"{document.name}: {notice}" for notice in document.notices]


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0


def _is_stored(file: Path, state: tuple[str, int] | None) -> bool:
    try:
        return state is not None and state == (file_hash(file), READER_VERSION)
    except OSError:
        return False
