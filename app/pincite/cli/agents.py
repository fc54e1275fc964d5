"""`mcp`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect

if TYPE_CHECKING:
    from pincite.cli.options import Commands


def register(commands: Commands) -> None:
    command(commands, "mcp", "offer the reading tools to an agent, on standard input and output", _serve)


def _serve(args: argparse.Namespace) -> int:
    pincite = connect(args)
    pincite.admit_agent()

    from pincite.mcp.server import serve
    from pincite.service.readiness import import_libraries

    import_libraries()
    serve(pincite)
    return 0
