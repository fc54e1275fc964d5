"""The service's side of one call: check it, run it as the caller, and send its callbacks and its end."""

import logging
import socket
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from pincite import __version__
from pincite.domain.errors import CancelledError, PinciteError, UsageError
from pincite.domain.system import Account
from pincite.service.session import Session
from pincite.service.workspace import Workspace
from pincite.sharing import wire
from pincite.sharing.methods import METHODS, QUESTIONS, STOP, Method, Signature, method_named
from pincite.sharing.served import QueuedWorkspace
from pincite.sharing.turns import Turns
from pincite.system.linux import has_hung_up

MOST_BYTES = 64 * 1024**2
PATIENCE = 300
"""Seconds for which a client may stay silent when it owes a message, or leave ours unread."""

log = logging.getLogger(__name__)


class Exchange:
    def __init__(self, connection: socket.socket, caller: Account) -> None:
        self._connection, self._caller = connection, caller
        self.was_stopped = False
        connection.settimeout(PATIENCE)

    def run(self, workspace: Callable[[], Workspace], turns: Turns) -> wire.Result | wire.Failed:
        try:
            call = self._receive(wire.Call)
            method = _allowed(call)
            arguments = self._arguments(call, method)
            with turns.job(self._caller.name, call.method in QUESTIONS) as job:
                session = Session(QueuedWorkspace(workspace(), job), self._caller, call.acting_as)
                return wire.Result(wire.pack(METHODS[call.method](session, **arguments), method.gives))
        except PinciteError as error:
            return wire.Failed.of(error)
        except Exception as error:
            # Only our own messages are known not to quote a document.
            cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
            log.error("A call failed: %s\n%s", cause, "".join(traceback.format_tb(error.__traceback__)))
            return wire.Failed.of(PinciteError(f"The service failed ({cause}). `pincite doctor` may tell why."))

    def _arguments(self, call: wire.Call, method: Method) -> dict[str, Any]:
        if unknown := sorted(call.arguments.keys() - method.values.keys()):
            raise UsageError(f"The service's call {call.method!r} takes no {unknown[0]!r}.")
        arguments = {key: wire.unpack(value, method.values[key]) for key, value in call.arguments.items()}
        arguments |= {key: partial(self._call_back, method, key, kind) for key, kind in method.callbacks.items()}
        if method.is_stoppable:
            arguments[STOP] = self._should_stop
        try:
            method.parameters.bind(**arguments)
        except TypeError as error:
            raise UsageError(f"The service's call {call.method!r} is {error}.") from error
        return arguments

    def _should_stop(self) -> bool:
        self.was_stopped = self.was_stopped or has_hung_up(self._connection)
        return self.was_stopped

    def _call_back(self, method: Method, name: str, signature: Signature, *values: object) -> Any:
        # Work that takes `should_stop` ends in its own way. Other work is stopped from its callbacks.
        if not method.is_stoppable and self._should_stop():
            raise CancelledError("Stopped.")
        try:
            wire.send(self._connection, wire.Callback(name, list(map(wire.pack, values, signature.takes))))
        except OSError as error:
            self._connection.shutdown(socket.SHUT_RDWR)  # Half a message may have gone out.
            raise CancelledError("Stopped.") from error
        return wire.unpack(self._receive(wire.Result).value, signature.gives) if signature.is_answered else None

    def _receive(self, kind: type[wire.M]) -> wire.M:
        try:
            return wire.receive(self._connection, kind, MOST_BYTES)
        except TimeoutError as error:
            raise CancelledError(f"Stopped: the service had no reply for {PATIENCE} seconds.") from error
        except (OSError, EOFError) as error:
            self.was_stopped = True
            raise CancelledError("Stopped.") from error


def _allowed(call: wire.Call) -> Method:
    if call.version != __version__:
        raise PinciteError(
            f"The service runs Pincite {__version__}, and this command is {call.version}. "
            "Restart the service after an upgrade, and use the command that was installed with it."
        )
    if call.method not in METHODS:
        raise UsageError(f"The service has no call {call.method!r}.")
    return method_named(call.method)
