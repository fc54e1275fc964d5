"""The `Client` for a caller who cannot open the data folder. The service makes each call, on its own connection."""

import select
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from pincite import __version__
from pincite.domain.answers import Answer, Request
from pincite.domain.audit import TraceQuery, Verification
from pincite.domain.errors import CancelledError, PinciteError, TraceError
from pincite.domain.library import AddReport, Progress
from pincite.domain.system import Site
from pincite.ingest.discovery import AddOrder, survey
from pincite.ingest.handover import OwnFiles
from pincite.service.api import Pincite
from pincite.service.protocol import Client, Job
from pincite.service.session import ignore
from pincite.sharing import wire
from pincite.sharing.address import connect_to, find_service
from pincite.sharing.methods import STOP, Method, method_named
from pincite.system.outputs import delivering, exporting

if TYPE_CHECKING:
    from pincite.answering.ask import Released
    from pincite.evaluation.cases import Case
    from pincite.evaluation.scoring import Scored

P = ParamSpec("P")
T = TypeVar("T")
_POLL_SECONDS = 0.05


def open_pincite(acting_as: str | None = None) -> Client:
    """Through the service if there is one."""
    address = find_service()
    return RemotePincite(address, acting_as) if address else Pincite(acting_as=acting_as)


class RemotePincite(Client):
    """Most calls go to the service as they are. Those written out involve the caller's own files."""

    is_remote = True

    def __init__(self, address: Path, acting_as: str | None = None) -> None:
        self.address = address
        self._acting_as = acting_as

    @property
    def site(self) -> Site:
        site: Site = self._call("describe")
        return site

    def _run(self, job: Job[P, T], /, *positional: P.args, **named: P.kwargs) -> T:
        result: T = self._call(job.__name__, *positional, **named)
        return result

    def add(
        self,
        paths: Sequence[Path],
        *,
        collection: str | None = None,
        text_only: bool = False,
        password: str | None = None,
        force_ocr: bool = False,
        reread: bool = False,
        purged_too: bool = False,
        scheduler: str | None = None,
        on_progress: Callable[[Progress], None] = ignore,
        on_wait: Callable[[], None] = ignore,
    ) -> AddReport:
        order, files = (
            AddOrder([survey(path) for path in paths], collection, text_only, password, force_ocr, reread, scheduler),
            OwnFiles(),
        )
        offered = {file for listing in order.listings for file in listing.files}

        def if_offered(read: Callable[..., T]) -> Callable[..., T]:
            def guarded(file: PurePath, *rest: int) -> T:
                if file not in offered:
                    raise wire.GarbledError(f"The service asked for {file}, which is not among the files to add.")
                return read(file, *rest)

            return guarded

        readers = if_offered(files.size), if_offered(files.sha256), if_offered(files.piece)
        report: AddReport = self._call("add_sent", order, purged_too, *readers, on_progress, on_wait)
        return report

    def export_trace(self, path: Path, query: TraceQuery | None = None) -> Verification:
        ending = path.suffix.lower() if path.suffix.lower() in (".html", ".csv") else ".zip"
        try:
            with exporting(path), delivering(path) as file:
                verification: Verification = self._call("send_trace", ending, str(path.absolute()), query, file.write)
        except OSError as error:
            raise TraceError(f"Cannot export the trace to {path}: {error.strerror}.") from error
        return verification

    def evaluate(
        self,
        cases: Sequence["Case"],
        lanes: Sequence[str],
        results: Path | None = None,
        should_stop: Callable[[], bool] = bool,
    ) -> Iterator["Scored"]:
        from pincite.evaluation.running import run_cases

        return run_cases(cases, lanes, lambda request, user: self._try_case(request, user, should_stop), results)

    def _try_case(
        self, request: Request, user: str | None, should_stop: Callable[[], bool]
    ) -> tuple[Answer, "Released"]:
        from pincite.answering.ask import Released

        answer, released = self._call("try_case", request, user, should_stop)
        return answer, Released(*released)

    def _call(self, name: str, *positional: object, **named: object) -> Any:
        method = method_named(name)
        given = method.parameters.bind(*positional, **named).arguments
        values = {key: wire.pack(value, method.values[key]) for key, value in given.items() if key in method.values}
        with connect_to(self.address) as connection:
            _send(connection, wire.Call(__version__, name, values, self._acting_as))
            return _Conversation(connection, method, given).follow()


class _Conversation:
    """Runs the callbacks until the call ends. After a stop it still waits, so that the run has been recorded."""

    def __init__(self, connection: socket.socket, method: Method, given: Mapping[str, Any]) -> None:
        self._connection, self._method, self._given = connection, method, given
        self._should_stop = given.get(STOP, bool)
        self._raised: Exception | None = None

    def follow(self) -> Any:
        while isinstance(message := self._next(), wire.Callback):
            if not self._raised:
                try:
                    self._call_back(message)
                except Exception as error:
                    self._raised = error
                    self._stop()
        # Some calls, such as a review, meet a stop by returning what they have.
        if self._raised and not (isinstance(self._raised, CancelledError) and isinstance(message, wire.Result)):
            raise self._raised
        if isinstance(message, wire.Failed):
            raise message.error()
        return wire.unpack(message.value, self._method.gives)

    def _next(self) -> wire.Callback | wire.Result | wire.Failed:
        arriving = select.poll()
        arriving.register(self._connection, select.POLLIN)
        while True:
            if self._should_stop():
                self._stop()
            if arriving.poll(_POLL_SECONDS * 1000):
                break
        try:
            return wire.receive(self._connection, wire.Callback | wire.Result | wire.Failed)
        except (OSError, EOFError) as error:
            raise PinciteError("The service went away before it had finished. Try again when it is back.") from error

    def _call_back(self, message: wire.Callback) -> None:
        signature = self._method.callbacks[message.name]
        if function := self._given.get(message.name):
            value = function(*map(wire.unpack, message.arguments, signature.takes))
            if signature.is_answered:
                _send(self._connection, wire.Result(wire.pack(value, signature.gives)))

    def _stop(self) -> None:
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_WR)


def _send(connection: socket.socket, message: wire.Call | wire.Result) -> None:
    # A service that has closed has usually said why, and that is read next.
    with suppress(OSError):
        wire.send(connection, message)
