"""A watched folder: whether it has changed, and its files, which are opened with this process's rights.

Whoever can write there could plant a link to something that only this process may read, so no link leads out.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path, PurePath
from typing import BinaryIO

from msgspec.structs import replace

from pincite.domain.library import Failure
from pincite.ingest.discovery import Listing, shown, survey
from pincite.ingest.handover import PIECE_BYTES, Piece
from pincite.system import host

State = dict[PurePath, tuple[int, int, int]]
_LEADS_OUT = "it is a link that leads out of the watched folder"


class WatchedFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._state: State = {}
        self._hashes: dict[PurePath, str] = {}

    def look(self) -> tuple[Listing, State]:
        """Sizes and times are compared, since a network share sends no events."""
        listing, state = survey(self._path), State()
        links = set()
        for file in listing.files:
            if self._holds(file):
                with suppress(OSError):
                    found = host.long_path(Path(file)).stat()
                    state[file] = found.st_size, found.st_mtime_ns, found.st_ctime_ns
            else:
                # Not the names behind a linked folder, only the link's.
                links.add(next(each for each in (file, *file.parents) if self._holds(each.parent) or not each.name))
        self._hashes = {file: known for file, known in self._hashes.items() if state.get(file) == self._state[file]}
        self._state = state
        failures = [failure for failure in listing.failures if self._holds(Path(failure.path).parent)]
        failures += [Failure(shown(link), _LEADS_OUT) for link in sorted(links)]
        # What someone has added through a link by hand stays in the library.
        beyond = [*listing.out_of_reach, *(file for file in listing.files if file not in state)]
        return replace(listing, files=list(state), failures=failures, out_of_reach=beyond), state

    def size(self, file: PurePath) -> int:
        return self._state[file][0]

    def sha256(self, file: PurePath) -> str:
        if file not in self._hashes:
            with suppress(OSError), self._open(file) as opened:
                digest = hashlib.sha256()
                while data := opened.read(PIECE_BYTES):
                    digest.update(data)
                self._hashes[file] = digest.hexdigest()
        return self._hashes.get(file, "")

    def piece(self, file: PurePath, offset: int) -> Piece:
        try:
            with self._open(file) as opened:
                opened.seek(offset)
                return Piece(opened.read(PIECE_BYTES))
        except OSError as error:
            return Piece(problem=host.why_unopened(error))

    def _holds(self, path: PurePath | str) -> bool:
        return host.plain_path(Path(os.path.realpath(path))).is_relative_to(self._path)

    def _open(self, file: PurePath) -> BinaryIO:
        opened = host.long_path(Path(file)).open("rb")
        # A link may have taken the file's place since the look.
        if not self._holds(host.really_opened(opened.fileno()) or file):
            opened.close()
            raise PermissionError(0, _LEADS_OUT)
        return opened
