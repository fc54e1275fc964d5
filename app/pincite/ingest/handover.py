"""How the files of a listing reach the readers: in place, or sent by a caller whose files this process may not open."""

import tempfile
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Protocol

from msgspec import Struct

from pincite.domain.errors import UnreadableFileError
from pincite.ingest.worker import file_hash
from pincite.readers import limits
from pincite.system import host

PIECE_BYTES = 1024**2


class Files(Protocol):
    def size(self, file: PurePath) -> int:
        """0 if it is unknown."""

    def sha256(self, file: PurePath) -> str:
        """Empty if the file cannot be read."""

    def fetch(self, file: PurePath) -> Path:
        """Where a reader can open it. Raises `UnreadableFileError`."""

    def release(self, fetched: Path) -> None: ...


class Piece(Struct, frozen=True):
    """Some of a file. There is no data at its end."""

    data: bytes = b""
    problem: str = ""


class OwnFiles:
    """Files that this process opens with its own rights."""

    def size(self, file: PurePath) -> int:
        try:
            return host.long_path(Path(file)).stat().st_size
        except OSError:
            return 0

    def sha256(self, file: PurePath) -> str:
        try:
            return file_hash(host.long_path(Path(file)))
        except OSError:
            return ""

    def fetch(self, file: PurePath) -> Path:
        path = host.long_path(Path(file))
        try:
            path.open("rb").close()  # Found here, a file that is only in use does not cost the library its version.
        except OSError as error:
            raise UnreadableFileError(host.why_unopened(error)) from error
        return path

    def release(self, fetched: Path) -> None:
        pass

    def piece(self, file: PurePath, offset: int) -> Piece:
        try:
            with open(file, "rb") as opened:
                opened.seek(offset)
                return Piece(opened.read(PIECE_BYTES))
        except OSError as error:
            return Piece(problem=host.why_unopened(error))


class SentFiles:
    """Files that the caller reads. Their paths are only labels here: the bytes are copied into `spool`."""

    def __init__(
        self,
        spool: Path,
        size: Callable[[PurePath], int],
        sha256: Callable[[PurePath], str],
        piece: Callable[[PurePath, int], Piece],
    ) -> None:
        self._spool, self._size, self._sha256, self._piece = spool, size, sha256, piece

    def size(self, file: PurePath) -> int:
        return self._size(file)

    def sha256(self, file: PurePath) -> str:
        return self._sha256(file)

    def fetch(self, file: PurePath) -> Path:
        limits.require(self.size(file), limits.file_bytes(file), "bytes")
        # The readers take the format, and hints for the card, from the name.
        copy = Path(tempfile.mkdtemp(dir=self._spool), file.name)
        try:
            with copy.open("xb") as written:
                while (piece := self._piece(file, written.tell())).data:
                    limits.require(written.tell() + len(piece.data), limits.file_bytes(file), "bytes")
                    written.write(piece.data)
        except OSError as error:
            raise UnreadableFileError(f"the service cannot keep a copy of it: {error.strerror}") from error
        if piece.problem:
            raise UnreadableFileError(piece.problem)
        return copy

    def release(self, fetched: Path) -> None:
        fetched.unlink(missing_ok=True)
