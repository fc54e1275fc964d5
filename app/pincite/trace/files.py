"""Where the trace's files lie, and how to read them."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import msgspec

from pincite.domain.audit import TextSeal
from pincite.domain.errors import TraceError
from pincite.system import host
from pincite.system.files import file_lock
from pincite.trace.lines import Link

_SEGMENT = re.compile(r"[0-9]{12}\.jsonl")
Extent = list[tuple[int, int]]
"""Each segment's number and size at one moment, so that a long read need not hold up writers."""


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise TraceError(f"{what}: {error.strerror or error}{where}.") from error


class TraceFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.head_path = folder / "head"

    def locked(self) -> AbstractContextManager[None]:
        host.make_private_folder(self.folder)
        return file_lock(self.folder / ".lock")

    def erasure_locked(self, *, shared: bool) -> AbstractContextManager[None]:
        """Keeps text from vanishing under a long read. Take it before the writers' lock."""
        host.make_private_folder(self.folder)
        return file_lock(self.folder / ".erasure.lock", shared=shared)

    def index_locked(self) -> AbstractContextManager[None]:
        """Take it after the erasure lock and before the writers'."""
        host.make_private_folder(self.folder)
        return file_lock(self.folder / ".index.lock")

    def chain_path(self, segment: int) -> Path:
        return self.folder / f"{segment:012}.jsonl"

    def text_path(self, segment: int) -> Path:
        return self.folder / f"{segment:012}.text"

    def segments(self) -> list[int]:
        """A segment's number is that of its first record."""
        return sorted(int(name[:12]) for name in os.listdir(self.folder) if _SEGMENT.fullmatch(name))

    def text_segments(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("[0-9]" * 12 + ".text"))

    def strays(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*.jsonl") if not _SEGMENT.fullmatch(path.name))

    def extent(self) -> Extent:
        return [(segment, self.chain_path(segment).stat().st_size) for segment in self.segments()]

    def lines(self, extent: Extent, after: tuple[int, int] = (0, 0)) -> Iterator[tuple[int, int, bytes]]:
        """Each line with its segment and offset, from a given segment and offset on."""
        for segment, size in extent:
            if segment < after[0]:
                continue
            offset = after[1] if segment == after[0] else 0
            with self.chain_path(segment).open("rb") as file:
                file.seek(offset)
                while offset < size and (line := file.readline(size - offset)):
                    yield segment, offset, line
                    offset += len(line)

    def lines_backwards(self, segment: int) -> Iterator[bytes]:
        with self.chain_path(segment).open("rb") as file:
            position = file.seek(0, os.SEEK_END)
            held = b""
            while position or held:
                cut = held.rfind(b"\n", 0, len(held) - 1) + 1
                if cut or not position:
                    yield held[cut:]
                    held = held[:cut]
                else:
                    step = min(position, max(4096, len(held)))
                    position = file.seek(position - step)
                    held = file.read(step) + held

    def line_at(self, segment: int, offset: int, size: int) -> bytes:
        return _read(self.chain_path(segment), offset, size)

    def text_line(self, seal: TextSeal) -> bytes:
        return _read(self.text_path(seal.segment), seal.offset, seal.size)

    def head(self) -> Link:
        """The last record known to have been written. It may lag behind the chain but never leads it."""
        try:
            return msgspec.json.decode(self.head_path.read_bytes(), type=Link)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return Link()


def _read(path: Path, offset: int, size: int) -> bytes:
    try:
        with path.open("rb", buffering=0) as file:
            file.seek(offset)
            return file.read(size)
    except FileNotFoundError:
        return b""
