"""`mcp` and `tool`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from pincite.cli.options import command, connect
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands


def register(commands: Commands) -> None:
    command(commands, "mcp", "offer the tools to an agent, on standard input and output", _serve)
    tool = command(commands, "tool", "call one of an agent's tools, or list them", _use_tool)
    tool.add_argument("name", nargs="?", metavar="NAME")
    tool.add_argument("arguments", nargs="*", metavar="KEY=VALUE", help="repeat a key that takes a list")


def _use_tool(args: argparse.Namespace) -> int:
    import json

    from pincite.cli.output import show, show_json
    from pincite.service.agents import offered

    schemas = {name: tool.schema for name, tool in offered().items()}
    if args.name:
        properties = schemas[args.name].parameters["properties"] if args.name in schemas else {}
        show_json(json.loads(connect(args).use_tool(args.name, _by_key(args.arguments, properties))))
    elif args.json:
        show_json(list(schemas.values()))
    else:
        lines = (f"{s.name}({', '.join(s.parameters['properties'])})\n    {s.description}" for s in schemas.values())
        show("\n".join(lines))
    return 0


def _by_key(pairs: list[str], properties: dict[str, Any]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, equals, value in (pair.partition("=") for pair in pairs):
        is_list = properties.get(key, {}).get("type") == "array"
        if not equals or (key in given and not is_list):
            raise UsageError(f"Give {key!r} once, as KEY=VALUE.")
        given[key] = [*given.get(key, ()), value] if is_list else value
    return given


def _serve(args: argparse.Namespace) -> int:
    pincite = connect(args)
    pincite.admit_agent()

    from pincite.mcp.server import serve
    from pincite.service.readiness import import_libraries

    import_libraries()
    serve(pincite)
    return 0
