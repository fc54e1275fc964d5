"""`serve`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pincite.cli.options import Commands


def register(commands: Commands) -> None:
    serve = commands.add_parser(
        "serve",
        help="share the library with this machine's other accounts",
        description="Keep the data folder private and the model loaded, and take calls on a Unix socket. "
        "The socket is PINCITE_SOCKET, or else the data folder's path with .sock added.",
    )
    serve.set_defaults(run=_serve)


def _serve(_args: argparse.Namespace) -> int:
    import logging
    import os

    from pincite.cli.output import note
    from pincite.domain.system import data_home, stop_signals
    from pincite.sharing.address import address_for
    from pincite.sharing.server import Service

    logging.basicConfig(format="%(message)s")
    os.umask(0o077)
    home = data_home()
    address = address_for(home)
    with stop_signals() as wait, Service(home, address).running():
        note(f"Serving {home} at {address}")
        wait()
    return 0
