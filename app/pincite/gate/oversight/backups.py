"""The whole data folder, out and in. A backup holds every page unredacted, and the trace's signing key."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from pincite import __version__
from pincite.domain.audit import JSON
from pincite.domain.care import Backup, Restored
from pincite.domain.errors import DeniedError, PinciteError, StoreError, StoreLostError
from pincite.domain.settings import load_settings
from pincite.gate.access import Access
from pincite.gate.library.restoring import (
    UNPACKED,
    begin_restore,
    explained,
    finish_restore,
    is_backed_up,
    is_restoring,
    site_files,
)
from pincite.gate.library.set_aside import BEFORE_RESTORE
from pincite.gate.library.upkeep import changing
from pincite.gate.task import Task
from pincite.policy.policy import Policy, Rights
from pincite.policy.redaction import Redactor
from pincite.store import copying as library_files
from pincite.store.archive import unpack_archive, write_archive
from pincite.store.library import Library
from pincite.system import host
from pincite.system.files import file_lock
from pincite.trace import copying as trace_files
from pincite.trace.log import Trace
from pincite.trace.verification import checkpoint, verify


class Backups:
    def __init__(self, task: Task) -> None:
        access = Access.of(task)
        self._access, self._vault, self._home = access, access.vault, access.vault.home

    def write(self, write: Callable[[bytes], None], on_wait: Callable[[], None]) -> Backup:
        """`add` and `remove` wait until it is done. Questions and reviews go on."""
        access, vault = self._access, self._vault
        access.require("admin", reason="A backup cannot be made")
        with explained("The backup failed"), changing(vault, access.caller, on_wait), ExitStack() as stack:
            documents, rights = vault.library.catalogue.documents(), access.rights_in_trace()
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
                files |= {path.name: copy(path) for path in site_files(self._home)}
                records, trace = stack.enter_context(trace_files.snapshot(vault.trace.files, copy))
            files |= {f"trace/{name}": file for name, file in trace.items()}
            backup = Backup(datetime.now(UTC), __version__, len(documents), sum(map(len, pages.values())), records)
            write_archive(backup, _opened(files), write)
        return backup

    def restore(self, read: Callable[[], bytes], on_wait: Callable[[], None]) -> Restored:
        """Nothing is touched until the whole backup has been unpacked and checked, and nothing is deleted."""
        self._access.require("admin", reason="A backup cannot be restored")
        with explained("The restore failed"), self._vault.library.changing(on_wait):
            finish_restore(self._vault)
            if self._holds_documents():
                raise StoreError(
                    f"{self._home} already holds documents, so nothing was restored. "
                    "Restore into a new folder: set PINCITE_HOME to it."
                )
            new = self._home / UNPACKED
            shutil.rmtree(new, ignore_errors=True)
            host.make_private_folder(new)
            try:
                backup = unpack_archive(read, new, is_backed_up)
                warnings = tuple(self._examine(new))
                kept = self._begin(new, backup)
            finally:
                if not is_restoring(self._home):
                    shutil.rmtree(new, ignore_errors=True)
            finish_restore(self._vault)
            return Restored(backup, str(kept), warnings)

    def _holds_documents(self) -> bool:
        """A folder that has lost its database holds none, and what is left of it is kept."""
        try:
            return bool(self._vault.library.catalogue.documents())
        except StoreLostError:
            return (self._home / "library.duckdb").exists()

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

    def _begin(self, new: Path, backup: Backup) -> Path:
        access, vault, home = self._access, self._vault, self._home
        host.make_private_folder(kept := home / f"{BEFORE_RESTORE}{datetime.now(UTC):%Y%m%d}-{os.urandom(4).hex()}")
        facts: dict[str, JSON] = {
            "tool": "restore",
            "backup": backup.created.isoformat(),
            "count": backup.documents,
            "kept": kept.name,
        }
        access.record("change", facts)
        with vault.trace.files.locked():
            earlier: JSON = {"key": vault.trace.writer.key.public.fingerprint, "records": vault.trace.files.head().seq}
        # The run goes on in the restored trace, which must say how it came to be here.
        restored, acting_as = Trace(new / "trace"), access.acting_as.name if access.acting_as else None
        append = partial(restored.append, access.id, user=access.caller.name, acting_as=acting_as)
        append("start", facts={"command": "restore", "scope": []})
        append("change", facts={**facts, "replaced_trace": earlier})
        begin_restore(home, kept)
        return kept


def _is_wholly_open(rights: Rights, name: str) -> bool:
    allowed = rights.on(name)
    return allowed.allows_everywhere("read") and allowed.allows_everywhere("export") and not allowed.hidden_classes()


def _opened(files: Mapping[str, Path | IO[bytes]]) -> Iterator[tuple[str, IO[bytes]]]:
    for name, source in files.items():
        with source.open("rb") if isinstance(source, Path) else source as file:
            yield name, file
