"""Calls to the service, each on a thread of its own so that none holds up the keys."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode

from pincite.domain.errors import DeniedError, ModelError, PinciteError, PolicyError, StoreError, TraceError
from pincite.domain.library import Denial
from pincite.tui.literal import tell

if TYPE_CHECKING:
    from pincite.service.protocol import Client

T = TypeVar("T")
Node = TypeVar("Node", bound=DOMNode)
P = ParamSpec("P")
_BROKEN = (ModelError, PolicyError, StoreError, TraceError)


class Session:
    def __init__(self, connect: Callable[[], Client]) -> None:
        self.closing = threading.Event()
        self.amendable: set[str] = set()
        """The contracts whose pages are worth checking for amendments."""
        self._connect = connect
        self._pincite: Client | None = None
        self._connecting = threading.Lock()
        self._importing = threading.Lock()
        self._threads: list[threading.Thread] = []

    async def call(self, work: Callable[[Client], T | Denial], *, needs_index: bool = True) -> T:
        """The first call opens the data folder. A denial is raised, to be reported like any other refusal."""
        future: Future[T | Denial] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                with self._connecting:
                    self._pincite = self._pincite or self._connect()
                if needs_index and not self._pincite.is_remote:
                    self._import_libraries()
                future.set_result(work(self._pincite))
            except BaseException as error:
                future.set_exception(error)

        thread = threading.Thread(target=run, daemon=True)
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        thread.start()
        result = await asyncio.wrap_future(future)
        if isinstance(result, Denial):
            raise DeniedError(str(result))
        return result

    def _import_libraries(self) -> None:
        with self._importing:
            from pincite.service import readiness

            readiness.import_libraries()

    def close(self, patience: float = 10) -> None:
        """Let running calls record that they were stopped."""
        self.closing.set()
        deadline = time.monotonic() + patience
        with contextlib.suppress(KeyboardInterrupt):
            for thread in self._threads:
                thread.join(max(deadline - time.monotonic(), 0))


def explain(error: BaseException) -> str:
    """Only our own messages are known not to quote a document."""
    if isinstance(error, _BROKEN) and "pincite doctor" not in str(error):
        return f"{error} `pincite doctor` checks the installation."
    if isinstance(error, PinciteError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'} cannot be used: {error.strerror}."
    return f"Something went wrong inside Pincite ({type(error).__name__}). `pincite doctor` may tell why."


def reported(
    action: Callable[Concatenate[Node, P], Awaitable[None]],
) -> Callable[Concatenate[Node, P], Coroutine[Any, Any, None]]:
    """Show a failure as a message, and carry on."""

    @functools.wraps(action)
    async def guarded(node: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
        try:
            await action(node, *args, **kwargs)
        except Exception as error:
            tell(node, explain(error), "error")

    return guarded
