"""The connection to the scheduler, over mutual TLS only, and which of its workers may be given files."""

import logging
import os
import re
import ssl
import threading
import time
import warnings
from contextlib import suppress
from typing import Any

from distributed import Client, Security

from pincite.domain.errors import CancelledError, ClusterError, UsageError
from pincite.domain.settings import Cluster
from pincite.ingest.cluster import tasks

PATIENCE_SECONDS = 60.0
"""How long the cluster may be without a worker, as while they restart."""
_CONNECT_SECONDS = 10.0
_POLL_SECONDS = 1.0
_ADDRESS = re.compile(r"tls://(?:[\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}")


class Scheduler:
    def __init__(self, address: str, settings: Cluster) -> None:
        if not _ADDRESS.fullmatch(address):
            raise UsageError("Give the scheduler as tls://HOST:PORT. Files are sent over mutual TLS only.")
        self.address = address
        self.refused: dict[str, str] = {}
        """Why each worker that gets no files does not."""
        self._admitted: dict[str, int] = {}
        self._looked = 0.0
        self._lock, self._closed = threading.Lock(), threading.Event()
        # Dask's logs and warnings may quote a task's arguments, which are documents.
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")
        security = _security(settings)
        try:
            self._client: Any = Client(address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            cause = error.__cause__ or error
            raise ClusterError(
                f"The scheduler at {address} cannot be reached over mutual TLS: {cause}. "
                "Check that it runs, and that one authority has signed its certificate and this machine's."
            ) from error

    def threads(self) -> int:
        """How many files the cluster reads at a time."""
        if not (workers := self._workers()):
            reasons = "".join(f" {worker} {reason}." for worker, reason in list(self.refused.items())[:3])
            raise ClusterError(f"The scheduler at {self.address} has no worker with {tasks.reader_version()}.{reasons}")
        return sum(workers.values())

    def read(self, name: str, data: bytes, force_ocr: bool) -> bytes | None:
        """None if the cluster fails on this file. Dask gives a lost worker's file to another of those named."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if not (named := self._workers().keys()):
                self._closed.wait(_POLL_SECONDS)
                continue
            future = None
            try:
                future = self._client.submit(tasks.read, name, data, force_ocr, workers=list(named), pure=False)
                while not named.isdisjoint(self._workers()):
                    with suppress(TimeoutError):
                        return bytes(future.result(_POLL_SECONDS))
            except (CancelledError, ClusterError):
                raise
            except Exception:  # As when it has killed one worker after another.
                return None
            finally:
                if future is not None:
                    future.release()
            deadline = time.monotonic() + PATIENCE_SECONDS
        raise self._lost("has had no usable worker for a minute")

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):  # The scheduler may have gone.
            if left := self._admitted.keys() & self._present(_CONNECT_SECONDS):
                self._run(tasks.rest, list(left), _CONNECT_SECONDS)
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_SECONDS)

    def _workers(self) -> dict[str, int]:
        """The threads of each that may be given files. A new one is asked its version before it gets any."""
        with self._lock:
            if self._closed.is_set():
                raise CancelledError("Stopped.")
            if time.monotonic() - self._looked > _POLL_SECONDS:
                try:
                    present = self._present(PATIENCE_SECONDS)
                except Exception as error:
                    raise self._lost("no longer answers") from error
                new = [worker for worker in present if worker not in self._admitted and worker not in self.refused]
                fit = {*self._admitted, *self._vetted(new)}
                self._admitted = {worker: threads for worker, threads in present.items() if worker in fit}
                self._looked = time.monotonic()
            return self._admitted

    def _present(self, seconds: float) -> dict[str, int]:
        return dict(self._client.sync(self._client.scheduler.ncores, callback_timeout=seconds))

    def _vetted(self, workers: list[str]) -> list[str]:
        self.refused |= {worker: "does not use TLS" for worker in workers if not worker.startswith("tls://")}
        if not (workers := [worker for worker in workers if worker not in self.refused]):
            return []
        versions: dict[str, object] = {}
        with suppress(Exception):  # One may have left since it was listed. They are asked again.
            versions = self._run(tasks.reader_version, workers, PATIENCE_SECONDS)
        for worker, found in versions.items():
            if found != tasks.reader_version() and not isinstance(found, OSError):
                self.refused[worker] = f"has {found:.200}" if isinstance(found, str) else "cannot run Pincite"
        return [worker for worker, found in versions.items() if found == tasks.reader_version()]

    def _run(self, function: Any, workers: list[str], seconds: float) -> dict[str, object]:
        return dict(self._client.run(function, workers=workers, on_error="return", callback_timeout=seconds))

    def _lost(self, what: str) -> ClusterError:
        return ClusterError(f"The scheduler at {self.address} {what}. What was read is kept; add again to carry on.")


def _security(settings: Cluster) -> Any:
    files = {"authority": settings.authority, "certificate": settings.certificate, "key": settings.key}
    for key, path in files.items():
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            raise ClusterError(f"settings.toml: cluster.{key} is {path!r}, which is not a file that can be read.")
    try:
        security = Security(
            require_encryption=True,
            tls_ca_file=settings.authority,
            tls_client_cert=settings.certificate,
            tls_client_key=settings.key,
        )
        security.get_connection_args("client")
    except ssl.SSLError as error:
        raise ClusterError(f"The files in settings.toml's [cluster] are not a usable set in PEM: {error}") from error
    return security
