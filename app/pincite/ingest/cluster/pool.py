"""A pool whose files are read on the cluster. Whatever cannot go there, or fails there, is read on this machine."""

import hashlib
import os
import queue
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pincite.domain.library import CONTAINERS, Reading
from pincite.ingest.cluster.scheduler import Scheduler
from pincite.ingest.cluster.tasks import Result
from pincite.ingest.pool import Pool, ReadingProcess, local_readers
from pincite.ingest.worker import Request, Response, file_hash

_LARGEST_FILE = 256 * 1024**2


class ClusterPool(Pool):
    """`on_sending` is given a file's name and hash before the file leaves, and may forbid that by raising."""

    def __init__(self, scratch: Path, scheduler: Scheduler, on_sending: Callable[[str, str], None]) -> None:
        self._on_sending = on_sending
        self._reader = _Reader(scratch, scheduler)
        super().__init__([self._reader] * scheduler.threads())

    def submit(self, request: Request) -> None:
        file, sha256 = Path(os.fsdecode(request.path)), ""
        # Containers are unpacked here, so that each member is permitted and recorded by itself.
        if not request.unpack_only and file.suffix.lower() not in CONTAINERS:
            with suppress(OSError):
                sha256 = file_hash(file) if file.stat().st_size <= _LARGEST_FILE else ""
        if sha256:
            self._on_sending(request.name, sha256)
            self._reader.recorded[request.path] = sha256
        super().submit(request)


class _Reader:
    """Shared by the pool's threads."""

    def __init__(self, scratch: Path, scheduler: Scheduler) -> None:
        self.recorded: dict[bytes, str] = {}
        self._scheduler = scheduler
        self._local = local_readers(scratch)
        self._idle: queue.SimpleQueue[ReadingProcess] = queue.SimpleQueue()
        self._is_closed = False
        for process in self._local:
            self._idle.put(process)

    def read(self, request: Request) -> Response:
        sha256 = self.recorded.pop(request.path, "")
        result = self._read_remotely(request, sha256) if sha256 else Result()
        if result.reading is None or result.reading.document.sha256 != sha256:
            return self._read_here(request)
        held = self._read_here(replace(request, unpack_only=True)) if result.holds_files else Response()
        return held if held.failure else replace(held, reading=_as_requested(result.reading, request))

    def close(self) -> None:
        self._is_closed = True
        for process in self._local:
            process.close()

    def _read_remotely(self, request: Request, sha256: str) -> Result:
        """No password is sent, so a locked file fails there."""
        file = Path(os.fsdecode(request.path))
        with suppress(OSError, msgspec.DecodeError):
            data = file.read_bytes()
            is_as_recorded = hashlib.sha256(data).hexdigest() == sha256
            if is_as_recorded and (reply := self._scheduler.read(file.name, data, request.force_ocr)):
                return msgspec.msgpack.decode(reply, type=Result)
        return Result()

    def _read_here(self, request: Request) -> Response:
        process = self._idle.get()
        try:
            return Response() if self._is_closed else process.read(request)
        finally:
            self._idle.put(process)


def _as_requested(reading: Reading, request: Request) -> Reading:
    """A worker has no say in which document its reading becomes."""
    document = replace(reading.document, name=request.name, id=os.urandom(8).hex())
    return replace(reading, document=document, source=request.path)
