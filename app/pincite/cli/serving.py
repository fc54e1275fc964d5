"""`serve`."""

from __future__ import annotations

import argparse
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pincite.cli.options import Commands


def register(commands: Commands) -> None:
    serve = commands.add_parser(
        "serve",
        help="share the library with this machine's other accounts (Linux only)",
        description="Keep the data folder private and the model loaded, and take calls on a Unix socket. "
        "The socket is PINCITE_SOCKET, or else the data folder's path with .sock added.",
    )
    serve.set_defaults(run=_serve)


def _serve(_args: argparse.Namespace) -> int:
    import logging
    import os

    from pincite.cli.output import note
    from pincite.sharing.address import address_for, require_service_support
    from pincite.system.files import data_home

    require_service_support()
    from pincite.sharing.server import Service

    logging.basicConfig(format="%(message)s")
    os.umask(0o077)
    home = data_home()
    address = address_for(home)
    with _stop_signals() as wait, Service(home, address).running():
        note(f"Serving {home} at {address}")
        wait()
    return 0


@contextmanager
def _stop_signals() -> Iterator[Callable[[], object]]:
    """Yields a function that waits until the process is asked to stop."""
    asked = threading.Event()
    previous = {kind: signal.signal(kind, lambda *_: asked.set()) for kind in (signal.SIGTERM, signal.SIGINT)}

    def wait() -> None:
        # The signal may reach another thread, and its handler runs only when this one wakes.
        while not asked.wait(0.2):
            pass

    try:
        yield wait
    finally:
        for kind, handler in previous.items():
            signal.signal(kind, handler)
