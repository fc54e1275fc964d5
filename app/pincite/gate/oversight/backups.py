"""The whole data folder, out and in. A backup holds every page unredacted, and the trace's signing key."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from pincite import __version__
from pincite.domain.care import Backup, Restored
from pincite.domain.errors import DeniedError, PinciteError, StoreError
from pincite.domain.settings import load_settings
from pincite.domain.system import file_lock, sync_folder
from pincite.gate.access import Access
from pincite.gate.release.pages import Pages
from pincite.gate.task import Task
from pincite.policy.policy import Policy, Rights
from pincite.policy.redaction import Redactor
from pincite.store import copying as library_files
from pincite.store.archive import unpack_archive, write_archive
from pincite.store.library import Library
from pincite.trace import copying as trace_files
from pincite.trace.log import Trace
from pincite.trace.verification import checkpoint, verify

UNPACKED = ".restoring"
_POLICY = (".policy.created", ".policy.recorded", "policy.csv")
_SITE_SUFFIXES = (".toml", ".jsonl", ".json")


def is_backed_up(name: str) -> bool:
    """By its path within the data folder. Locks, caches and models are not."""
    folder, _, inner = name.partition("/")
    if folder == "trace":
        return trace_files.is_trace_file(inner)
    return "\0" not in name and (_is_site_file(name) or library_files.is_library_file(name))


def _is_site_file(name: str) -> bool:
    """The policy, settings, glossary and saved cases."""
    return name in _POLICY or ("/" not in name and not name.startswith(".") and name.endswith(_SITE_SUFFIXES))


def _site_files(folder: Path) -> list[Path]:
    """The policy comes last, since it may name classes that the settings define."""
    paths = (path for path in folder.iterdir() if _is_site_file(path.name) and path.is_file())
    return sorted(paths, key=lambda path: (path.name in _POLICY, path.name))


class Backups:
    def __init__(self, task: Task, home: Path) -> None:
        access = Access.of(task)
        self._access, self._vault, self._home = access, access.vault, home

    def write(self, write: Callable[[bytes], None], on_wait: Callable[[], None]) -> Backup:
        """`add` and `remove` wait until it is done. Questions and reviews go on."""
        access, vault = self._access, self._vault
        access.require("admin", reason="A backup cannot be made")
        with _explained("The backup failed"), vault.library.changing(on_wait), ExitStack() as stack:
            documents, rights = vault.library.catalogue.documents(), access.rights()
            # The trace still holds text of documents that have been removed.
            if not all(_is_wholly_open(rights, name) for name in {*documents, *vault.trace.documents(tool="add")}):
                access.decided("backup", rights, False)
                raise DeniedError(
                    "A backup holds every page unredacted, and the policy denies you `read`, `export` or `see:` on "
                    "some. Have it made by an administrator whom no such deny binds."
                )
            copy = partial(self._copy, stack)
            files = library_files.snapshot(self._home, copy)
            pages = {name: range(1, document.pages + 1) for name, document in documents.items()}
            access.release("backup", rights, pages, count=len(documents))
            # The trace is taken last, so that it accounts for all the rest and for this backup.
            with file_lock(vault.policy.lock_path):
                files |= {path.name: copy(path) for path in _site_files(self._home)}
                records, trace = stack.enter_context(trace_files.snapshot(vault.trace.files, copy))
            files |= {f"trace/{name}": file for name, file in trace.items()}
            backup = Backup(datetime.now(UTC), __version__, len(documents), sum(map(len, pages.values())), records)
            write_archive(backup, _opened(files), write)
        return backup

    def restore(self, read: Callable[[], bytes], on_wait: Callable[[], None]) -> Restored:
        """Nothing is touched until the whole backup has been unpacked and checked, and nothing is deleted."""
        self._access.require("admin", reason="A backup cannot be restored")
        with _explained("The restore failed"), self._vault.library.changing(on_wait):
            if self._vault.library.catalogue.documents():
                raise StoreError(
                    f"{self._home} already holds documents, so nothing was restored. "
                    "Restore into a new folder: set PINCITE_HOME to it."
                )
            new = self._home / UNPACKED
            shutil.rmtree(new, ignore_errors=True)
            new.mkdir(mode=0o700)
            try:
                backup = unpack_archive(read, new, is_backed_up)
                warnings = tuple(self._examine(new))
                return Restored(backup, str(self._exchange(new, backup)), warnings)
            finally:
                shutil.rmtree(new, ignore_errors=True)

    def _copy(self, stack: ExitStack, path: Path) -> IO[bytes]:
        """The copy has no name, so a crash leaves no text where a purge would miss it."""
        copy = stack.enter_context(tempfile.TemporaryFile(dir=self._home))  # noqa: SIM115
        with path.open("rb") as file:
            shutil.copyfileobj(file, copy)
        return copy

    def _examine(self, new: Path) -> Iterator[str]:
        """Raises if this Pincite could not work in the folder. Opening the library also brings it up to date."""
        try:
            Library(new).catalogue.documents()
            Redactor(sensitive := load_settings(new).sensitive)
            policy = Policy(new, sensitive).current()
            checkpoint(trace := Trace(new / "trace"))  # It needs the signing key, and a format that we can add to.
            problem = verify(trace).problem
        except PinciteError as error:
            raise StoreError(f"The backup cannot be used, so nothing was restored. {error}") from error
        if problem:
            yield f"The trace did not verify when it was backed up. {problem.message}"
        if not policy.rights(caller := self._access.caller).allows("admin"):
            yield (
                f"The restored policy does not make {caller.name} an administrator. "
                f"If it should, add the line 'g, {caller.name}, admin' to {self._vault.policy.path}."
            )

    def _exchange(self, new: Path, backup: Backup) -> Path:
        access, vault, home = self._access, self._vault, self._home
        kept = Path(tempfile.mkdtemp(prefix=f"before-restore-{datetime.now(UTC):%Y%m%d}-", dir=home))
        facts = {"tool": "restore", "backup": backup.created.isoformat(), "count": backup.documents, "kept": kept.name}
        access.record("change", facts)
        with vault.trace.files.locked():
            earlier = {"key": vault.trace.writer.key.public.fingerprint, "records": vault.trace.files.head().seq}
        with file_lock(vault.policy.lock_path):
            trace_files.exchange(vault.trace.files, new / "trace", kept / "trace")
            # The run goes on in the restored trace, which must say how it came to be here.
            access.append("start", {"command": "restore", "scope": []})
            access.append("change", {**facts, "replaced_trace": earlier})
            for path in _site_files(home):
                shutil.copy2(path, kept / path.name)
                if not (new / path.name).exists() and path.name not in _POLICY:
                    path.unlink()
            for path in _site_files(new):
                os.replace(path, home / path.name)
        # Other settings can wait for a restart. What the restored policy hides cannot.
        sensitive = load_settings(home).sensitive
        vault.policy, vault.redactor = Policy(home, sensitive), Redactor(sensitive)
        vault.pages = Pages(vault.library.catalogue, vault.redactor)
        # Only now, or the documents would be open under the policy that was here before.
        library_files.exchange(vault.library, home, new, kept)
        sync_folder(kept)
        sync_folder(home)
        return kept


def _is_wholly_open(rights: Rights, name: str) -> bool:
    allowed = rights.on(name)
    return allowed.allows_everywhere("read") and allowed.allows_everywhere("export") and not allowed.hidden_classes()


def _opened(files: Mapping[str, Path | IO[bytes]]) -> Iterator[tuple[str, IO[bytes]]]:
    for name, source in files.items():
        with source.open("rb") if isinstance(source, Path) else source as file:
            yield name, file


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise StoreError(f"{what}: {error.strerror or error}{where}.") from error
