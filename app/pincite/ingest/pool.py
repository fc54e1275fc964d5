"""Read files on all cores, so that one that hangs or crashes its reader costs only itself."""

import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Protocol

from msgspec import json, msgpack
from msgspec.structs import replace

from pincite.domain.library import Failure
from pincite.ingest.worker import Request, Response
from pincite.readers import limits
from pincite.system import host

_MOST_WORKERS = 8
# What a native reader leaks or fragments goes with its process.
PAGES_PER_PROCESS = 10_000
_decode_reply = msgpack.Decoder(Response | int | None).decode


class Reader(Protocol):
    def read(self, request: Request) -> Response: ...

    def close(self) -> None: ...


class ReadingProcess:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._process: subprocess.Popen[bytes] | None = None
        self._timed_out = False
        self._pages_read = 0

    def read(self, request: Request) -> Response:
        """If the process dies or hangs on a page, the file is read again without that page."""
        self._timed_out, page = False, 0
        try:
            process = self._process = self._process or self._start()
            assert process.stdin
            process.stdin.write(json.encode(request) + b"\n")
            process.stdin.flush()
            while not isinstance(response := _decode_reply(self._next_reply(process)), Response):
                page = page if response is None else response
        except (OSError, ValueError, EOFError):
            was_closed = self._process is None
            self.close()
            if page and not was_closed and len(request.bad_pages) < limits.BAD_PAGES:
                return self.read(replace(request, bad_pages=(*request.bad_pages, page)))
            late = f"reading it made no progress for {limits.SECONDS} seconds"
            reason = late if self._timed_out else "it crashed the reader, or needs more memory than the limit allows"
            return Response(failure=Failure(request.shown_path, reason, request.name))
        self._pages_read += len(response.reading.pages) if response.reading else 0
        if self._pages_read >= PAGES_PER_PROCESS:
            self.close()
        return response

    def _start(self) -> subprocess.Popen[bytes]:
        self._pages_read = 0
        return host.start_reader(
            [sys.executable, "-P", "-m", "pincite.ingest.worker", str(limits.MEMORY_BYTES)],
            os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._scratch)) | {"OPENBLAS_NUM_THREADS": "1"},
        )

    def _next_reply(self, process: subprocess.Popen[bytes]) -> bytes:
        def time_out() -> None:
            self._timed_out = True
            host.kill_reader(process)

        assert process.stdout
        deadline = threading.Timer(limits.SECONDS, time_out)
        deadline.daemon = True
        deadline.start()
        try:
            if len(size := process.stdout.read(8)) < 8:
                raise EOFError
            return process.stdout.read(int.from_bytes(size, "big"))
        finally:
            deadline.cancel()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            host.kill_reader(process)
            process.wait()


def local_readers(scratch: Path) -> list[ReadingProcess]:
    return [ReadingProcess(scratch) for _ in range(min(host.available_cores(), _MOST_WORKERS))]


class Pool:
    """Reading starts with the first request, and pauses while too many responses wait to be stored."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        self._workers = readers
        self._waiting: queue.PriorityQueue[tuple[int, int, Request | None]] = queue.PriorityQueue()
        self._finished: queue.SimpleQueue[tuple[Request, Response] | Exception] = queue.SimpleQueue()
        self._room = threading.Semaphore(8 * len(self._workers))
        self._order = count()
        self._unanswered = 0
        for worker in self._workers:
            threading.Thread(target=self._work, args=(worker,), daemon=True).start()

    def submit(self, request: Request) -> None:
        """Members go first, so that few of them lie unpacked at a time."""
        self._unanswered += 1
        self._waiting.put((-request.depth, next(self._order), request))

    def responses(self) -> Iterator[tuple[Request, Response]]:
        """As they finish, including those to requests submitted meanwhile."""
        while self._unanswered:
            answered = self._finished.get()
            if isinstance(answered, Exception):
                raise answered
            self._unanswered -= 1
            self._room.release()
            yield answered

    def _work(self, worker: Reader) -> None:
        try:
            while self._room.acquire() and (request := self._waiting.get()[2]):
                self._finished.put((request, worker.read(request)))
        except Exception as error:
            self._finished.put(error)
        else:
            worker.close()

    def close(self) -> None:
        for _ in self._workers:
            self._waiting.put((-sys.maxsize, next(self._order), None))
            self._room.release()
        for worker in self._workers:
            worker.close()


@contextmanager
def reading_pool(parent: Path | None = None, make: Callable[[Path], Pool] | None = None) -> Iterator[Pool]:
    """What the workers unpack or convert lies in a private folder, which goes when the pool does."""
    with tempfile.TemporaryDirectory(prefix="pincite-", dir=parent, ignore_cleanup_errors=True) as scratch:
        pool = make(Path(scratch)) if make else Pool(local_readers(Path(scratch)))
        try:
            yield pool
        finally:
            pool.close()
