"""Keeps the model's state after each fixed prefix, in memory and on disk."""

import hashlib
import os
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_CHECKSUM_BYTES = 4


class PrefixStates:
    """A disk that is full or read-only costs time and nothing else. The least recently used states go first."""

    def __init__(
        self,
        folder: Path,
        identity: str,
        *,
        shared: Path | None = None,
        memory_bytes: int = 1 << 29,
        disk_bytes: int = 1 << 31,
    ) -> None:
        """`identity` names everything besides the tokens that a state depends on.

        `shared` is the folder beside the model, for every account. It is only read, unless it is `folder` too.
        """
        self._folder, self._shared = folder, shared or folder
        self._is_shared = folder == shared
        self._identity = identity
        self._memory_bytes = memory_bytes
        self._disk_bytes = disk_bytes
        self._recent: dict[Path, bytes] = {}

    def get(self, tokens: Sequence[int]) -> bytes | None:
        path = self._path(tokens)
        state = self._recent.get(path) or _read(path) or _read(self._shared / path.name)
        if state:
            self._remember(path, state)
            if self._is_shared:
                _share(path)  # An earlier fetch may have left it to its owner alone.
        return state

    def put(self, tokens: Sequence[int], state: bytes) -> None:
        self._remember(path := self._path(tokens), state)
        with suppress(OSError):
            _write(path, state)
            if self._is_shared:
                _share(path)
            self._prune()

    def write(self, tokens: Sequence[int], state: bytes, folder: Path) -> None:
        """Into a folder that will stand beside the model."""
        _write(path := folder / self._path(tokens).name, state)
        _share(path)

    def _path(self, tokens: Sequence[int]) -> Path:
        key = hashlib.sha256(repr((self._identity, tuple(tokens))).encode()).hexdigest()
        return self._folder / f"{key}.prefix"

    def _remember(self, path: Path, state: bytes) -> None:
        self._recent.pop(path, None)
        self._recent[path] = state
        while sum(map(len, self._recent.values())) > self._memory_bytes:
            del self._recent[next(iter(self._recent))]

    def _prune(self) -> None:
        total = 0
        for path in sorted(self._folder.glob("*.prefix"), key=os.path.getmtime, reverse=True):
            total += path.stat().st_size
            if total > self._disk_bytes:
                path.unlink()


def _checksum(path: Path, state: bytes) -> bytes:
    """The name counts too, so that one prefix's file cannot pass for another's."""
    return zlib.crc32(state, zlib.crc32(path.name.encode())).to_bytes(_CHECKSUM_BYTES)


def _read(path: Path) -> bytes | None:
    try:
        with path.open("rb", buffering=0) as file:
            checksum, state = file.read(_CHECKSUM_BYTES), file.readall()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    return state if checksum == _checksum(path, state) else None


def _share(path: Path) -> None:
    """Whoever may read its folder may read it, since it holds no document text."""
    with suppress(OSError):
        path.chmod(0o600 | path.parent.stat().st_mode & 0o044)


def _write(path: Path, state: bytes) -> None:
    """For its owner alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The shared suffix lets pruning collect what a killed process left.
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix="unfinished-", suffix=path.suffix)
    try:
        with open(descriptor, "wb") as file:
            file.write(_checksum(path, state))
            file.write(state)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
