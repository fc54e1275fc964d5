"""Runs llama.cpp's long calls on a thread of their own, so that the caller stays free to stop them."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import llama_cpp

from pincite.domain.errors import CancelledError
from pincite.system import host

T = TypeVar("T")
ShouldStop = Callable[[], bool] | None

_POLL_SECONDS = 0.05


def raise_if_stopped(should_stop: ShouldStop) -> None:
    if should_stop is not None and should_stop():
        raise CancelledError("Stopped.")


class Worker:
    """llama.cpp asks `abort_callback(abort_data)` whether to stop after each of a token's thousand operations.

    A Python callback would wait for the GIL every time and would swallow KeyboardInterrupt. So the callback is C's
    strlen, and its argument is a string that is empty until the work should stop.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="llama.cpp")
        self._flag = ctypes.create_string_buffer(2)
        self.abort_callback = ctypes.cast(host.c_library().strlen, llama_cpp.ggml_abort_callback)
        self.abort_data = ctypes.cast(self._flag, ctypes.c_void_p)

    @property
    def aborting(self) -> bool:
        return bool(self._flag.value)

    def run(self, work: Callable[[], T], should_stop: ShouldStop) -> T:
        raise_if_stopped(should_stop)
        try:
            future = self._thread.submit(work)
            while not wait([future], _POLL_SECONDS).done:
                raise_if_stopped(should_stop)
        except BaseException:
            self._flag.value = b"\x01"
            self._thread.submit(self._reset)
            self.drain()
            raise
        return future.result()

    def drain(self) -> None:
        """Wait for work that a second Ctrl-C left running."""
        self._thread.submit(int).result()

    def _reset(self) -> None:
        self._flag.value = b""
