"""The entry point. Command modules import their work only when run, so that `--help` is instant."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence

from pincite import __version__
from pincite.cli import (
    agents,
    asking,
    audit,
    books,
    care,
    evaluating,
    examining,
    library,
    matters,
    models,
    policy,
    queries,
    reading,
    reconciling,
    reviewing,
    serving,
    terms,
)
from pincite.cli.options import offer_force, take_force
from pincite.domain.errors import CancelledError, PinciteError, UsageError

INTERRUPTED = 130
# Imports and a library's cards make many objects that last, and by default the collector would walk them over and over.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def build_parser() -> argparse.ArgumentParser:
    # Otherwise each subcommand searches the disk for translations three times, which is much of the time to start.
    vars(argparse)["_"] = lambda message: message
    parser = argparse.ArgumentParser(
        prog="pincite", description="Answers about your documents, offline, cited to the page."
    )
    parser.add_argument("--version", action="version", version=f"pincite {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    everyday = (library, asking, reviewing, terms, matters, queries, reconciling, books, examining, reading)
    for module in (*everyday, evaluating, policy, audit, models, care, serving, agents):
        module.register(commands)
    offer_force(commands.choices[name] for name in commands.choices.keys() - {"eval"})  # `eval --out` only appends.
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from pincite.system import host

    host.prepare_streams()
    try:
        take_force(args)
        status: int = args.run(args) if "run" in args else _open_workspace()
        sys.stdout.flush()
    except (KeyboardInterrupt, CancelledError) as stop:
        return _fail(str(stop) or "Stopped.", INTERRUPTED)
    except PinciteError as error:
        return _fail(str(error), error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(f"{error.filename or 'A file'} cannot be used: {error.strerror}.", 1)
    return status


def _open_workspace() -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The workspace needs a terminal. `pincite --help` lists the commands for scripts.")
    from pincite.tui.app import run

    return run()


def _fail(message: str, status: int) -> int:
    from pincite.cli.output import note

    note(f"pincite: {message}")
    return status
