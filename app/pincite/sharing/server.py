"""Listens on the socket, and gives each call a thread and the one workspace."""

import logging
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pincite.domain.errors import PinciteError
from pincite.domain.system import Account
from pincite.service import readiness
from pincite.service.rescans import Rescans, describe
from pincite.service.workspace import Workspace
from pincite.sharing import wire
from pincite.sharing.calls import Exchange
from pincite.sharing.turns import Turns
from pincite.system.linux import peer_account

CALLS_PER_ACCOUNT = 32
_SECONDS_TO_STOP = 20
_READ_ONCE = ("settings.toml", "glossary.toml")
_STOPPED = wire.Failed.of(PinciteError("The service was stopped. Try again when it is back."))

log = logging.getLogger(__name__)


class Workspaces:
    """The workspace and its loaded models, made anew when the settings change, as a command's own would be."""

    def __init__(self, home: Path, open_home: Callable[[Path], Workspace]) -> None:
        self._home, self._open_home = home, open_home
        self._lock = threading.Lock()
        self._read = self._files()
        self._workspace = open_home(home)

    def current(self) -> Workspace:
        with self._lock:
            if (files := self._files()) != self._read:
                self._workspace, self._read = self._open_home(self._home), files
            return self._workspace

    def _files(self) -> list[bytes]:
        return [path.read_bytes() if (path := self._home / name).exists() else b"" for name in _READ_ONCE]


class Service(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, home: Path, address: Path, open_home: Callable[[Path], Workspace] = Workspace) -> None:
        _make_private(home)
        readiness.import_libraries()
        self._workspaces = Workspaces(home, open_home)
        self._address, self._turns = address, Turns()
        self._calls: dict[socket.socket, Account] = {}
        self._calls_changed = threading.Condition()
        self._stopping = threading.Event()
        try:
            _clear(address)
            super().__init__(str(address), socketserver.BaseRequestHandler)
            address.chmod(0o666)  # Anyone may connect. The policy says who may do what.
        except OSError as error:
            raise PinciteError(
                f"The service cannot listen at {address}: {error.strerror or error}. Name a path in PINCITE_SOCKET."
            ) from error

    @contextmanager
    def running(self) -> Iterator[None]:
        """On leaving, calls under way are stopped and given time to record it."""
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        threading.Thread(target=self._warm_up, args=(self._workspaces.current(),), daemon=True).start()
        watching = Rescans(self._stopping, lambda *outcome: log.warning(describe(*outcome)))
        (rescans := threading.Thread(target=watching.run, args=(self._workspaces.current,), daemon=True)).start()
        try:
            yield
        finally:
            self._stopping.set()
            self._address.unlink(missing_ok=True)
            self.shutdown()
            self.server_close()
            with self._calls_changed:
                for connection in self._calls:
                    with suppress(OSError):
                        connection.shutdown(socket.SHUT_RD)
                self._calls_changed.wait_for(lambda: not self._calls, _SECONDS_TO_STOP)
            rescans.join(_SECONDS_TO_STOP)

    def _warm_up(self, workspace: Workspace) -> None:
        for notice in readiness.model_notices(workspace):
            log.warning(notice)
        readiness.warm_up(workspace, self._stopping.is_set)

    def finish_request(self, request: Any, client_address: Any) -> None:
        caller = peer_account(request)
        with self._admitting(request, caller) as refusal, suppress(OSError):  # The client may have gone.
            exchange = Exchange(request, caller)
            end = refusal or exchange.run(self._workspaces.current, self._turns)
            # A review that we cut short must not pass for a whole one.
            wire.send(request, _STOPPED if self._stopping.is_set() and exchange.was_stopped else end)

    @contextmanager
    def _admitting(self, connection: socket.socket, caller: Account) -> Iterator[wire.Failed | None]:
        """Yields the refusal, if there is one."""
        with self._calls_changed:
            running = sum(other.name == caller.name for other in self._calls.values())
            refusal = _STOPPED if self._stopping.is_set() else None
            if running >= CALLS_PER_ACCOUNT:
                refusal = wire.Failed.of(PinciteError(f"You have {running} calls under way. Wait for one to end."))
            self._calls[connection] = caller
        try:
            yield refusal
        finally:
            with self._calls_changed:
                del self._calls[connection]
                self._calls_changed.notify_all()


def _make_private(home: Path) -> None:
    if not home.exists():
        return
    if home.stat().st_uid != os.getuid():
        raise PinciteError(f"{home} belongs to another account. Run the service as the folder's owner.")
    if home.stat().st_mode & 0o077:
        home.chmod(0o700)
        log.warning("%s was open to other accounts. Its mode is now 0700.", home)


def _clear(address: Path) -> None:
    """Remove the socket of a service that was killed, and nothing else."""
    if not os.path.lexists(address):
        return
    if not address.is_socket():
        raise PinciteError(f"The service cannot listen at {address}: something else has that name.")
    with socket.socket(socket.AF_UNIX) as probe, suppress(ConnectionRefusedError):
        probe.connect(str(address))
        raise PinciteError(f"A service is listening at {address} already.")
    address.unlink()
