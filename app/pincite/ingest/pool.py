"""Read files on all cores, so that one that hangs or crashes its reader costs only itself."""

import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import json, msgpack

from pincite.domain.library import Failure
from pincite.domain.system import available_cores
from pincite.ingest.worker import Request, Response, printable

SECONDS_PER_FILE = 900
_MOST_WORKERS = 8


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, request: Request) -> Response:
        if self._process is None:
            command = [sys.executable, "-P", "-m", "pincite.ingest.worker"]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        process = self._process
        assert process.stdin and process.stdout
        deadline = threading.Timer(SECONDS_PER_FILE, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            process.stdin.write(json.encode(request) + b"\n")
            process.stdin.flush()
            return msgpack.decode(process.stdout.read(int.from_bytes(process.stdout.read(8), "big")), type=Response)
        except (OSError, ValueError):
            self.close()
            timed_out = deadline.finished.is_set()
            reason = f"reading it took over {SECONDS_PER_FILE} seconds" if timed_out else "it crashed the reader"
            return Response(failure=Failure(printable(request.path), reason, request.name))
        finally:
            deadline.cancel()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()


@contextmanager
def reading(requests: Sequence[Request]) -> Iterator[Iterator[Response]]:
    """Responses as they finish. Reading starts at once, and pauses while too many wait to be stored."""
    waiting = iter(requests)
    workers = [_Worker() for _ in range(min(available_cores(), _MOST_WORKERS, len(requests)))]
    finished: queue.SimpleQueue[Response] = queue.SimpleQueue()
    room = threading.Semaphore(8 * len(workers))
    stopping = threading.Event()

    def work(worker: _Worker) -> None:
        while room.acquire() and not stopping.is_set() and (request := next(waiting, None)):
            finished.put(worker.read(request))
        worker.close()

    def responses() -> Iterator[Response]:
        for _ in requests:
            response = finished.get()
            room.release()
            yield response

    for worker in workers:
        threading.Thread(target=work, args=(worker,), daemon=True).start()
    try:
        yield responses()
    finally:
        stopping.set()
        for worker in workers:
            room.release()
            worker.close()
