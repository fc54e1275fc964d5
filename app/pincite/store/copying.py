"""The library's part in a backup and a restore. Call these while the library is locked against changes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO

from pincite.domain.system import file_lock, write_atomically
from pincite.store.index import Index
from pincite.store.library import Library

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


def exchange(library: Library, home: Path, new: Path, kept: Path) -> None:
    """Move the library to `kept` and the one in `new` to its place."""
    with file_lock(home / "library.lock"):
        for source, target in ((home, kept), (new, home)):
            for name in (*_FOLDERS, *_DATABASE):
                if os.path.lexists(source / name):
                    (source / name).rename(target / name)
        write_atomically(home / "library.stamp", os.urandom(16).hex().encode())
    library.index = Index(home / "index")
