"""The `add` command: skip what is unchanged, replace what changed, drop what is gone."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from pincite.domain.errors import DeniedError
from pincite.domain.library import AddReport, Failure, Progress, Reading
from pincite.gate.curation import Curator
from pincite.ingest.discovery import Source, discover
from pincite.ingest.pool import Pool, reading_pool
from pincite.ingest.worker import Request, Response, file_hash, printable
from pincite.readers.containers import CONTAINERS
from pincite.readers.files import READER_VERSION

_PAGES_PER_COMMIT = 1000
_REFUSED = "the policy does not let you add it"


class Adding:
    def __init__(self, curator: Curator, on_progress: Callable[[Progress], None], *, force_ocr: bool = False) -> None:
        self._curator = curator
        self._on_progress = on_progress
        self._force_ocr = force_ocr
        self._stored: dict[str, tuple[str, int] | None] = {}
        self._failed: list[Failure] = []
        self._added: dict[str, int] = {}
        self._unchanged: set[str] = set()
        self._found: set[str] = set()
        self._looked_into: set[str] = set()
        """Folders and containers whose contents are all in `_found`."""
        self._out_of_reach: set[str] = set()
        self._notices: list[str] = []
        self.names: set[str] = set()
        """Every document under the paths that the user may add, changed or not."""

    def run(self, paths: Sequence[Path], collection: str | None, password: str | None) -> AddReport:
        files: dict[str, Path] = {}
        for path in paths:
            source = discover(path, collection, self._curator.folders())
            files |= self._permitted(source)
            self._stored |= self._curator.stored(source.collection + "/")
            self._found.update(source.files)
            self._out_of_reach |= source.out_of_reach
            # An empty folder may be an unplugged disk, which must delete nothing.
            if source.files and source.path.is_dir():
                self._looked_into.add(source.prefix)
        self._read(files, password)
        gone = [name for name in self._stored if self._is_gone(name)]
        removable = sorted(self._curator.permitted("remove", gone))
        if removable:
            self._curator.remove(removable)
        self._notices += [
            f"{name}: its file is gone, but you may not remove it." for name in gone if name not in removable
        ]
        self._on_progress(Progress("indexing", 0, 1))
        self._curator.tidy()
        failed = tuple(sorted(self._failed, key=lambda failure: failure.path))
        pages = sum(self._added.values())
        return AddReport(len(self._added), len(self._unchanged), pages, failed, len(removable), tuple(self._notices))

    def _is_gone(self, name: str) -> bool:
        if name in self._found or name in self._out_of_reach:
            return False
        for holder in _holders(name):
            if holder in self._looked_into:
                return True
            if holder in self._out_of_reach or (holder in self._found and holder not in self.names):
                return False
        return False

    def _permitted(self, source: Source) -> dict[str, Path]:
        self._failed += source.failures
        allowed = self._curator.permitted("add", list(source.files))
        if source.files and not allowed:
            raise DeniedError(f"The policy does not let you add to {source.collection}: it needs the `add` right.")
        if allowed:
            self._curator.bind(source.collection, source.root)
        self._failed += [
            Failure(printable(file), _REFUSED) for name, file in source.files.items() if name not in allowed
        ]
        return {name: file for name, file in source.files.items() if name in allowed}

    def _read(self, files: dict[str, Path], password: str | None) -> None:
        sizes = {name: _size(file) for name, file in files.items()}
        readings: dict[str, tuple[Reading, Request]] = {}
        failures: list[Failure] = []
        with reading_pool() as pool:
            # The largest first, so that no core is left with a long file at the end.
            requests = (
                Request(name, os.fsencode(files[name]), printable(files[name]), password, self._force_ocr)
                for name in sorted(files, key=lambda name: -sizes[name])
            )
            done, total = 0, sum(sizes[request.name] for request in requests if self._submit(pool, request))
            self._on_progress(Progress("reading", 0, total))
            for request, response in pool.responses():
                readings |= {request.name: (response.reading, request)} if response.reading else {}
                failures += [response.failure] if response.failure else []
                failures += self._take_members(pool, request, response)
                done += 0 if request.depth else sizes[request.name]
                self._on_progress(Progress("reading", done, total, request.name))
                if sum(len(held.pages) for held, _ in readings.values()) >= _PAGES_PER_COMMIT:
                    self._commit(readings, failures)
                    readings, failures = {}, []
            if readings or failures:
                self._commit(readings, failures)

    def _submit(self, pool: Pool, request: Request) -> bool:
        """Whether there is anything to do for it."""
        self.names.add(request.name)
        if not self._force_ocr and _is_stored(Path(os.fsdecode(request.path)), self._stored.get(request.name)):
            self._unchanged.add(request.name)
            if not request.name.lower().endswith(CONTAINERS):
                return False
            request = replace(request, unpack_only=True)
        pool.submit(request)
        return True

    def _take_members(self, pool: Pool, request: Request, response: Response) -> list[Failure]:
        """Queue a container's members, and return those that could not be unpacked."""
        names = [member.name for member in response.members] + [f.document for f in response.failed_members]
        self._found.update(names)
        self._looked_into.add(request.name)
        allowed = self._curator.permitted("add", names) if names else set()
        for member in response.members:
            if member.name in allowed:
                self._submit(pool, member)
            else:
                self._failed.append(Failure(member.shown_path, _REFUSED))
        failures = [failure for failure in response.failed_members if failure.document in allowed]
        # A member of an unchanged archive stays as it was read, when its password is not given again.
        kept = {f.document for f in failures if request.unpack_only and self._stored.get(f.document)}
        self._unchanged |= kept
        self._out_of_reach |= kept
        self.names |= kept
        return [failure for failure in failures if failure.document not in kept]

    def _commit(self, readings: dict[str, tuple[Reading, Request]], failures: list[Failure]) -> None:
        failed = self._curator.put([held for held, _ in readings.values()], failures)
        self._failed += [
            replace(f, path=readings[f.document][1].shown_path) if f.document in readings else f for f in failed
        ]
        # A file that was not replaced, as under a legal hold, keeps its members too.
        self._out_of_reach |= (refused := {failure.document for failure in failed} & readings.keys())
        self._looked_into -= refused
        for name, (held, request) in readings.items():
            if name not in refused:
                self._added[name] = held.document.pages
                self._notices += [f"{name}: {notice}" for notice in held.document.notices]
            if request.depth:
                Path(os.fsdecode(request.path)).unlink(missing_ok=True)


def _holders(name: str) -> Iterator[str]:
    """The folders and containers that a name is in, the nearest first."""
    while name := name.rpartition("/")[0]:
        yield name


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
