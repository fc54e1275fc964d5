"""`trace`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, positive

if TYPE_CHECKING:
    from pincite.cli.options import Commands


def register(commands: Commands) -> None:
    actions = commands.add_parser("trace", help="read the audit trail").add_subparsers(metavar="ACTION", required=True)
    listing = command(actions, "list", "list the latest runs", _list)
    listing.add_argument("--limit", type=positive, default=20, metavar="N")
    command(actions, "show", "show each record of a run", _show).add_argument("id", metavar="ID")


def _list(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, show, show_json
    from pincite.domain.text import shorten, squeeze

    runs = connect(args).runs(args.limit)
    rows = [
        (
            run.id,
            f"{run.started.astimezone():%Y-%m-%d %H:%M:%S}",
            run.user + (f" as {run.acting_as}" if run.acting_as else ""),
            run.command,
            run.outcome or "unfinished",
            shorten(squeeze(run.question or ""), 60),
        )
        for run in runs
    ]
    show_json(runs) if args.json else show(
        columns([("Run", "Started", "User", "Command", "Outcome", "Question"), *rows])
    )
    return 0


def _show(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.domain.text import shorten, squeeze

    records = connect(args).records(args.id)
    if args.json:
        show_json(records)
        return 0
    for record in records:
        facts = " ".join(f"{key}={value}" for key, value in record.facts.items() if value != [] and key != "policy")
        show(f"{record.time.astimezone():%H:%M:%S} {record.event:<8} {facts}")
        lines = [f"{name} {', '.join(map(str, pages))}" for name, pages in record.pages.items()]
        lines += (
            ["(text withheld or erased)"] if record.text is None else [f"{k}: {v}" for k, v in record.text.items() if v]
        )
        for line in lines:
            show(" " * 18 + shorten(squeeze(line), 200))
    return 0
