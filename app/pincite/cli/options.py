"""What the commands' arguments have in common."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.errors import UsageError
from pincite.domain.text import saved_text

if TYPE_CHECKING:
    from pincite.service.protocol import Client

    Commands = argparse._SubParsersAction[argparse.ArgumentParser]

_OUTPUTS = ("out", "memo", "rows", "markup")


def command(
    commands: Commands, name: str, summary: str, run: Callable[[argparse.Namespace], int], *, scoped: bool = False
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    parser.add_argument("--json", action="store_true", help="print only JSON")
    parser.add_argument(
        "--as", dest="acting_as", type=some_text, metavar="USER", help="act as USER (administrators only)"
    )
    if scoped:
        parser.add_argument(
            "--in",
            dest="scope",
            action="append",
            default=[],
            metavar="GLOB",
            help="only these documents; may be repeated",
        )
    parser.set_defaults(run=run)
    return parser


def offer_force(parsers: Iterable[argparse.ArgumentParser]) -> None:
    """On every command that saves a file."""
    for parser in parsers:
        if any(action.type is Path and action.dest in _OUTPUTS for action in parser._actions):
            parser.add_argument("--force", action="store_true", help="replace a file that Pincite did not write")


def take_force(args: argparse.Namespace) -> None:
    if getattr(args, "force", False):
        from pincite.system.outputs import allow_replacing

        for path in (value for name in _OUTPUTS if isinstance(value := getattr(args, name, None), Path)):
            allow_replacing(path)


def offer_snips(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--snips", action="store_true", help="put a marked picture of each cited page in the export")


def check_snips(args: argparse.Namespace, path: Path | None) -> None:
    if args.snips:
        from pincite.service.exports.snips import require_room_for_snips

        require_room_for_snips(path)


def some_text(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return text.encode(errors="replace").decode()


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def secret_in(path: Path) -> str:
    try:
        return saved_text(path.read_bytes())
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"The file {path} cannot be read as UTF-8 text.") from error


def first_line(path: Path) -> str:
    return next(iter(secret_in(path).splitlines()), "")


def connect(args: argparse.Namespace) -> Client:
    from pincite.sharing.client import open_pincite

    return open_pincite(args.acting_as)
