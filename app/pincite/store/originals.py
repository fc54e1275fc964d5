"""Copies of the added files, by content hash, so that a citation still opens after the source moves."""

import hashlib
import shutil
from collections.abc import Collection
from pathlib import Path

from pincite.domain.errors import UnreadableFileError
from pincite.system import host


class Originals:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, sha256: str) -> Path:
        return self._folder / sha256

    def keep(self, source: Path, sha256: str) -> None:
        if self.path(sha256).exists():
            return
        self._folder.mkdir(exist_ok=True)
        partial = self._folder / "incoming"
        shutil.copyfile(source, partial)
        with partial.open("r+b") as copy:
            if hashlib.file_digest(copy, "sha256").hexdigest() != sha256:
                raise UnreadableFileError("it changed while it was being read; add it again")
            host.sync_file(copy.fileno())
        host.replace(partial, self.path(sha256))

    def tidy(self, live: Collection[str]) -> None:
        for path in self._folder.glob("*"):
            if path.name not in live:
                path.unlink()

    def set_aside(self, live: Collection[str], folder: Path) -> int:
        """Move the files that no document accounts for, and return their number."""
        strays = [path for path in self._folder.glob("*") if path.name not in live]
        for path in strays:
            host.make_private_folder(folder)
            path.replace(folder / path.name)
        return len(strays)
