"""Puts an unpacked and checked backup in the place of the data folder's files. Once begun, any run can finish it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pincite.domain.errors import StoreError
from pincite.domain.settings import load_settings
from pincite.gate.release.pages import Pages
from pincite.gate.vault import Vault
from pincite.policy.policy import Policy
from pincite.policy.redaction import Redactor
from pincite.store import copying as library_files
from pincite.store.index import Index
from pincite.system import host
from pincite.system.files import file_lock, write_atomically
from pincite.trace import copying as trace_files

UNPACKED = ".restoring"
_BEGUN = ".begun"
"""Names the folder that keeps what is replaced."""
_CLEARED = ".cleared"
_POLICY = (".policy.created", ".policy.recorded", "policy.csv")
_SITE_SUFFIXES = (".toml", ".jsonl", ".json")


def is_backed_up(name: str) -> bool:
    """By its path within the data folder. Locks, caches and models are not."""
    if any(host.file_name(part) != part for part in name.split("/")):  # On Windows, C:x and a\..\x lead elsewhere.
        return False
    folder, _, inner = name.partition("/")
    if folder == "trace":
        return trace_files.is_trace_file(inner)
    return "\0" not in name and (_is_site_file(name) or library_files.is_library_file(name))


def _is_site_file(name: str) -> bool:
    """The policy, settings, glossary and saved cases."""
    return name in _POLICY or ("/" not in name and not name.startswith(".") and name.endswith(_SITE_SUFFIXES))


def site_files(folder: Path) -> list[Path]:
    """The policy comes last, since it may name classes that the settings define."""
    paths = (path for path in folder.iterdir() if _is_site_file(path.name) and path.is_file())
    return sorted(paths, key=lambda path: (path.name in _POLICY, path.name))


def begin_restore(home: Path, kept: Path) -> None:
    write_atomically(home / UNPACKED / _BEGUN, kept.name.encode())


def is_restoring(home: Path) -> bool:
    return os.path.exists(home / UNPACKED / _BEGUN)


def finish_restore(vault: Vault) -> None:
    """Call with the library locked against changes."""
    home, new = vault.home, vault.home / UNPACKED
    if not is_restoring(home):
        return
    with explained("A restore is unfinished, and the next command will try again"):
        with file_lock(vault.policy.lock_path):
            if not (new / _CLEARED).exists():
                _clear(vault, home / (new / _BEGUN).read_text())
                write_atomically(new / _CLEARED, b"")
            trace_files.move(new / "trace", vault.trace.files.folder, vault.trace.files)
            for path in site_files(new):
                host.replace(path, home / path.name)
        # Other settings can wait for a restart. What the restored policy hides cannot.
        sensitive = load_settings(home).sensitive
        vault.policy, vault.redactor = Policy(home, sensitive), Redactor(sensitive)
        vault.pages = Pages(vault.library.catalogue, vault.redactor)
        # Only now, or the documents would be open under the policy that was here before.
        library_files.move(new, home, home)
        vault.library.index = Index(home / "index")
        (new / _BEGUN).unlink()
        host.sync_folder(new)
        shutil.rmtree(new, ignore_errors=True)


def _clear(vault: Vault, kept: Path) -> None:
    """The policy stays until it is replaced: a folder without one would be taken for new."""
    for path in site_files(vault.home):
        shutil.copy2(path, kept / path.name)
        if not (vault.home / UNPACKED / path.name).exists() and path.name not in _POLICY:
            path.unlink()
    trace_files.move(vault.trace.files.folder, kept / "trace", vault.trace.files)
    library_files.move(vault.home, kept, vault.home)


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise StoreError(f"{what}: {error.strerror or error}{where}.") from error
