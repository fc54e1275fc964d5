"""The `add` command: skip what is unchanged, replace what changed, drop what is gone."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count
from pathlib import Path, PurePath

from msgspec.structs import replace

from pincite.domain.errors import ClusterError, DeniedError, UnreadableFileError
from pincite.domain.library import CONTAINERS, AddReport, Document, Failure, Progress, Reading
from pincite.gate.library.curation import Curator
from pincite.ingest.discovery import Listing, Source, named, shown
from pincite.ingest.handover import Files
from pincite.ingest.pool import Pool, reading_pool
from pincite.ingest.worker import Request, Response, file_hash
from pincite.readers.containers import short_name
from pincite.readers.files import READER_VERSION
from pincite.system import host

_PAGES_PER_COMMIT = 1000
_SCANNED_PAGES_PER_COMMIT = 25
_ORIGINALS_AT_A_TIME = 64
_REFUSED = "the policy does not let you add it"


class Adding:
    def __init__(
        self,
        curator: Curator,
        files: Files,
        scratch: Path,
        on_progress: Callable[[Progress], None],
        *,
        force_ocr: bool = False,
        make_pool: Callable[[Path], Pool] | None = None,
    ) -> None:
        """`make_pool` is for the files that the caller gives. Kept originals are always read on this machine."""
        self._make_pool = make_pool
        self._curator = curator
        self._files = files
        self._scratch = scratch
        self._on_progress = on_progress
        self._force_ocr = force_ocr
        self._stored: dict[str, tuple[str, int] | None] = {}
        self._failed: list[Failure] = []
        self._added: dict[str, int] = {}
        self._new_names: dict[str, list[str]] = {}
        """The names that the library did not have before, by their content's hash."""
        self._unchanged: set[str] = set()
        self._found: set[str] = set()
        self._looked_into: set[str] = set()
        """Folders and containers whose contents are all in `_found`."""
        self._filled: set[str] = set()
        """Folders with a file in them, at any depth."""
        self._out_of_reach: set[str] = set()
        self._notices: list[str] = []
        self._older: dict[str, Document] = {}
        """What an earlier reader stored."""
        self._same_file: set[str] = set()
        """Names whose file is the one stored. A failure to read it again costs them nothing."""
        self._from_originals = False
        self._holding: set[str] = set()
        """Stored documents that others came out of."""
        self._in_batches: set[str] = set()
        """Mailboxes that a reader will open again."""
        self.names: set[str] = set()
        """Every document under the paths that the user may add, changed or not."""

    def run(
        self, listings: Sequence[Listing], collection: str | None, password: str | None, *, reread: bool = False
    ) -> AddReport:
        """`reread` also reads again, from the kept originals, whatever else an earlier reader stored."""
        self._older = self._curator.read_before(READER_VERSION)
        files: dict[str, PurePath] = {}
        for listing in listings:
            source = named(listing, collection, self._curator.folders())
            files |= self._permitted(source)
            self._stored |= self._curator.stored(source.collection + "/")
            self._found.update(source.files)
            self._out_of_reach |= source.out_of_reach
            if source.files and listing.is_folder:
                self._looked_into.add(source.prefix)
            self._filled.update(folder for name in source.files for folder in _holders(name))
        self._holding = {holder for name in self._stored for holder in _holders(name)}
        self._read(files, password)
        if reread:
            self._reread(password)
        gone, moved = self._gone()
        removable = sorted(self._curator.permitted("remove", gone))
        if removable:
            self._curator.remove(removable, {name: moved[name] for name in removable if name in moved})
        self._notices += [
            f"{name}: its file is gone, but you may not remove it." for name in gone if name not in removable
        ]
        if not reread and (older := len(self._older.keys() - self.names - set(removable))):
            advice = "`pincite add --reread` reads them again."
            self._notices.append(f"Documents read by an earlier version, which misread more: {older:,}. {advice}")
        self._on_progress(Progress("indexing", 0, 1))
        self._curator.tidy()
        failed = tuple(sorted(self._failed, key=lambda failure: failure.path))
        pages = sum(self._added.values())
        return AddReport(len(self._added), len(self._unchanged), pages, failed, len(removable), tuple(self._notices))

    def _gone(self) -> tuple[list[str], dict[str, str]]:
        """The documents to remove, and the new name of each that has only moved.

        A folder that is empty or missing may be a share that is away, so it loses only what has turned up elsewhere.
        """
        gone, moved, away = [], {}, Counter[str]()
        for name in filter(self._is_gone, self._stored):
            file = next((outer for outer in reversed([*_holders(name)]) if outer in self._stored), name)
            if new_names := self._moved_to(name):
                moved[name] = max(sorted(new_names), key=lambda new: PurePath(new).name == PurePath(name).name)
            folder, was_unreadable = file.rpartition("/")[0], self._stored[file] is None
            if folder in self._filled or file in self._looked_into or self._moved_to(file) or was_unreadable:
                gone.append(name)
            else:
                away[next(outer for outer in reversed([folder, *_holders(folder)]) if outer not in self._filled)] += 1
        self._notices += [
            f"{folder} is empty or out of reach, so its documents stay: {kept:,}. "
            f"If it is gone for good, run: pincite remove {host.quote(folder)}"
            for folder, kept in sorted(away.items())
        ]
        return gone, moved

    def _moved_to(self, name: str) -> list[str]:
        return self._new_names.get(stored[0], []) if (stored := self._stored[name]) else []

    def _is_gone(self, name: str) -> bool:
        if name in self._found or name in self._out_of_reach:
            return False
        for holder in _holders(name):
            if holder in self._looked_into:
                return True
            if holder in self._out_of_reach or (holder in self._found and holder not in self.names):
                return False
        return False

    def _permitted(self, source: Source) -> dict[str, PurePath]:
        self._failed += source.failures
        allowed = self._curator.permitted("add", list(source.files))
        if source.files and not allowed:
            raise DeniedError(f"The policy does not let you add to {source.collection}: it needs the `add` right.")
        if allowed:
            self._curator.bind(source.collection, Path(source.root))
        self._failed += [Failure(shown(file), _REFUSED) for name, file in source.files.items() if name not in allowed]
        return {name: file for name, file in source.files.items() if name in allowed}

    def _read(self, files: dict[str, PurePath], password: str | None) -> None:
        sizes = {name: self._files.size(file) for name, file in files.items()}
        failures: list[Failure] = []
        # A cluster has cores enough for everything at once.
        puts_off_scans = not self._force_ocr and not self._make_pool
        with reading_pool(self._scratch, self._make_pool) as pool:
            total = 0
            # The largest first, so that no core is left with a long file at the end.
            for name in sorted(files, key=lambda name: -sizes[name]):
                request = Request(
                    name, b"", shown(files[name]), password, self._force_ocr, puts_off_scans=puts_off_scans
                )
                try:
                    if needed := self._work_for(request, partial(self._files.sha256, files[name])):
                        pool.submit(replace(needed, path=os.fsencode(self._files.fetch(files[name]))))
                        total += sizes[name]
                except UnreadableFileError as error:
                    # It may be closed to this caller only, so the version that another has added stays.
                    kept = self._stored.get(name)
                    (self._failed if kept else failures).append(Failure(request.shown_path, str(error), name))
                    self._out_of_reach.add(name)
            # Scans take far longer, so they wait until everything else can be searched.
            if scans := self._collect(pool, failures, sizes, total):
                for request in scans:
                    pool.submit(replace(request, puts_off_scans=False))
                left = sum(sizes[request.name] for request in scans if not request.depth)
                self._collect(pool, [], sizes, total, total - left, _SCANNED_PAGES_PER_COMMIT)

    def _reread(self, password: str | None) -> None:
        """A few at a time, since each is copied out. Containers go first, and bring their members with them."""
        self._stored = self._curator.stored("") | self._stored
        self._from_originals = True
        waiting = sorted(self._older, key=lambda name: name.count("/"))
        sizes = {name: document.pages for name, document in self._older.items()}
        with reading_pool(self._scratch) as pool:
            while waiting := [name for name in waiting if name not in self._same_file and name not in self._added]:
                outer = set(waiting)
                for name in [name for name in waiting if outer.isdisjoint(_holders(name))][:_ORIGINALS_AT_A_TIME]:
                    self._submit_original(pool, self._older[name], password)
                total = sum(sizes.values())
                self._collect(pool, [], sizes, total, total - sum(sizes[name] for name in waiting))

    def _submit_original(self, pool: Pool, document: Document, password: str | None) -> None:
        copy = Path(tempfile.mkdtemp(dir=self._scratch), short_name(document.name))
        request = Request(document.name, os.fsencode(copy), document.name, password, self._force_ocr, is_copy=True)
        self._stored[document.name] = document.sha256, document.reader_version
        request = self._work_for(request, lambda: document.sha256) or request
        try:
            self._curator.lend_original(document, copy)
            pool.submit(request)
        except UnreadableFileError as error:
            self._keep_earlier(Failure(document.name, str(error), document.name))

    def _collect(
        self,
        pool: Pool,
        failures: list[Failure],
        sizes: dict[str, int],
        total: int,
        done: int = 0,
        pages_per_commit: int | None = None,
    ) -> list[Request]:
        """Store all that the pool reads, and return the requests that it has put off."""
        readings: dict[str, tuple[Reading, Request]] = {}
        put_off = []
        self._on_progress(Progress("reading", done, total))
        try:
            for request, response in pool.responses():
                if response.is_put_off:
                    put_off.append(request)
                    continue
                if response.failure and request.start:
                    self._failed.append(
                        replace(response.failure, reason=f"{response.failure.reason}; only a part is read")
                    )
                    self._out_of_reach.add(request.name)
                elif response.failure and request.name in self._same_file:
                    self._keep_earlier(response.failure)
                else:
                    readings |= {request.name: (response.reading, request)} if response.reading else {}
                    failures += [response.failure] if response.failure else []
                    failures += self._take_members(pool, request, response)
                if request.depth and not (response.reading or response.rest or request.start):
                    _discard(request)
                done += 0 if request.depth or response.rest else sizes[request.name]
                self._on_progress(Progress("reading", done, total, request.name))
                if sum(len(held.pages) for held, _ in readings.values()) >= (pages_per_commit or _PAGES_PER_COMMIT):
                    self._commit(readings, failures)
                    readings, failures = {}, []
        except ClusterError:
            self._commit(readings, failures)
            raise
        if readings or failures:
            self._commit(readings, failures)
        return put_off

    def _keep_earlier(self, failure: Failure) -> None:
        """As when a file's password is not given again. Its members stay too."""
        name = failure.document
        self._out_of_reach.add(name)
        if self._from_originals or self._force_ocr:
            self._failed.append(replace(failure, reason=f"{failure.reason}; its earlier reading is kept"))
            return
        if name not in self._unchanged:
            self._notices.append(f"{name}: its earlier reading is kept, since {failure.reason}.")
        self._unchanged.add(name)

    def _work_for(self, request: Request, sha256: Callable[[], str]) -> Request | None:
        """An unchanged file needs none, unless it holds others."""
        name = request.name
        self.names.add(name)
        stored = self._stored.get(name)
        if stored is None or stored[0] != sha256():
            return request
        self._same_file.add(name)
        if self._force_ocr:
            return request
        if name in self._older:  # Someone may have asked for OCR because its text layer is wrong.
            return replace(request, force_ocr=self._curator.is_all_ocr(self._older[name]))
        self._unchanged.add(name)
        is_holder = name.lower().endswith(CONTAINERS) or name in self._holding
        return replace(request, unpack_only=True) if is_holder else None

    def _take_members(self, pool: Pool, request: Request, response: Response) -> list[Failure]:
        """Queue a container's members, and return those that could not be unpacked."""
        if request.start:
            response = replace(response, members=tuple(map(self._renamed_if_found, response.members)))
        names = [member.name for member in response.members] + [f.document for f in response.failed_members]
        self._found.update(names)
        if response.rest:
            self._in_batches.add(request.name)
            pool.submit(response.rest)
        else:
            self._looked_into.add(request.name)
        allowed = self._curator.permitted("add", names) if names else set()
        # Reading a kept original again must not bring back a member that someone has removed.
        removed = self._removed_before(response.members, allowed) if self._from_originals and allowed else set()
        for member in (member for member in response.members if member.name not in removed):
            if member.name not in allowed:
                self._failed.append(Failure(member.shown_path, _REFUSED))
            elif needed := self._work_for(member, partial(file_hash, Path(os.fsdecode(member.path)))):
                pool.submit(needed)
            else:
                _discard(member)
        failures = [
            failure
            for failure in response.failed_members
            if failure.document in allowed and failure.document not in removed
        ]
        # A member of an unchanged archive stays as it was read, when its password is not given again.
        kept = {f.document for f in failures if request.name in self._same_file and self._stored.get(f.document)}
        self._unchanged |= kept - self._older.keys() if self._from_originals else kept
        self._out_of_reach |= kept
        self.names |= kept - self._older.keys()
        return [failure for failure in failures if failure.document not in kept]

    def _renamed_if_found(self, member: Request) -> Request:
        """Two batches of a mailbox may each hold a message of one name."""
        stem, dot, suffix = member.name.rpartition(".")
        names = chain([member.name], (f"{stem} ({copy}){dot}{suffix}" for copy in count(2)))
        self._found.add(name := next(name for name in names if name not in self._found))
        return replace(member, name=name)

    def _removed_before(self, members: Sequence[Request], names: set[str]) -> set[str]:
        former = {f"{m.name.rpartition('/')[0]}/{m.subject_name}": m.name for m in members if m.subject_name}
        removed = self._curator.was_removed({*names, *former})
        return {former.get(name, name) for name in removed} - self._stored.keys()

    def _commit(self, readings: dict[str, tuple[Reading, Request]], failures: list[Failure]) -> None:
        failed = self._curator.put([held for held, _ in readings.values()], failures)
        self._failed += [
            replace(f, path=readings[f.document][1].shown_path) if f.document in readings else f for f in failed
        ]
        # A file that was not replaced, as under a legal hold, keeps its members too.
        self._out_of_reach |= (refused := {failure.document for failure in failed} & readings.keys())
        self._looked_into -= refused
        for name, (held, request) in readings.items():
            if name not in refused and name not in self._curator.left_out:
                self._added[name] = held.document.pages
                if not self._stored.get(name):
                    self._new_names.setdefault(held.document.sha256, []).append(name)
                self._notices += [f"{name}: {notice}" for notice in held.document.notices]
            if name in self._in_batches:
                continue
            if request.depth or request.is_copy:
                _discard(request)
            else:
                with suppress(OSError):
                    self._files.release(Path(os.fsdecode(request.path)))


def _discard(request: Request) -> None:
    """An unpacked or copied file, with the folder that was made for it."""
    file = Path(os.fsdecode(request.path))
    with suppress(OSError):  # A reader may still have it open. It goes with the scratch folder then.
        file.unlink()
        file.parent.rmdir()


def _holders(name: str) -> Iterator[str]:
    """The folders and containers that a name is in, the nearest first."""
    while name := name.rpartition("/")[0]:
        yield name
