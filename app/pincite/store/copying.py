"""The library's part in a backup and a restore. Call these while the library is locked against changes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO

from pincite.store.witness import WITNESS
from pincite.system import host
from pincite.system.files import file_lock, write_atomically

_FOLDERS = ("originals", "index")
# The log holds what a killed writer had committed. The database is last, so that documents appear only when whole.
_DATABASE = ("library.duckdb.wal", "library.duckdb")


def is_library_file(name: str) -> bool:
    folder, *rest = name.split("/")
    return name in _DATABASE or (folder in _FOLDERS and bool(rest) and {"", ".", ".."}.isdisjoint(rest))


def snapshot(home: Path, copy: Callable[[Path], IO[bytes]]) -> dict[str, Path | IO[bytes]]:
    """Reviews write to the database at any time, so it is copied. The rest changes only under the caller's lock."""
    with file_lock(home / "library.lock", shared=True):
        copies = {name: copy(home / name) for name in _DATABASE if (home / name).exists()}
    paths = (path for folder in _FOLDERS for path in sorted((home / folder).rglob("*")) if path.is_file())
    return copies | {path.relative_to(home).as_posix(): path for path in paths}


def move(source: Path, target: Path, home: Path) -> None:
    """Move a library into or out of `home`. Safe to repeat after a crash."""
    with file_lock(home / "library.lock"):
        for name in (WITNESS, *_FOLDERS, *_DATABASE):
            if os.path.lexists(source / name):
                (source / name).rename(target / name)
        write_atomically(home / "library.stamp", os.urandom(16).hex().encode())
        host.sync_folder(target)
