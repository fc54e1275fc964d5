"""`review`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import check_snips, command, connect, offer_snips, some_text
from pincite.domain.errors import CancelledError, NotFoundError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.library import Failure
    from pincite.domain.reviews import ReviewCell, ReviewProgress


def register(commands: Commands) -> None:
    review = command(commands, "review", "put a checklist to every document in scope", _review, scoped=True)
    what = review.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "checklist",
        nargs="?",
        metavar="CHECKLIST",
        help="a file, or commercial, nda, lease, loan, invoice or financials",
    )
    what.add_argument("--ask", type=some_text, metavar="QUESTION", help="one yes/no question in place of a checklist")
    review.add_argument("--out", type=Path, metavar="FILE.xlsx|.csv")
    offer_snips(review)


def _review(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json, stop_on_interrupt
    from pincite.domain.reviews import Column
    from pincite.review.checklists import load_checklist
    from pincite.service.exports.reviews import check_destination, export_review

    columns = [Column("answer", "yes_no", args.ask)] if args.ask else load_checklist(args.checklist)
    if args.out:
        check_destination(args.out)
    check_snips(args, args.out)
    pincite = connect(args)
    with stop_on_interrupt() as should_stop:
        cells = pincite.review(columns, scope=args.scope, on_progress=_show_progress, should_stop=should_stop)
        if should_stop():
            raise CancelledError(f"Stopped after {len(cells)} cells. Run the same command to go on.")
    if not cells:
        raise NotFoundError("No document is in scope, so there is nothing to review.")
    show_json(cells) if args.json else show(_grid_text(cells))
    _name_the_unread(pincite.unreadable_files(args.scope))
    if args.out:
        export_review(pincite, columns, cells, args.out, snips=args.snips)
    return 0


def _name_the_unread(failures: list[Failure]) -> None:
    from pincite.cli.output import note

    for failure in failures:
        note(f"Not reviewed: {failure.document} could not be read: {failure.reason}.")


def _show_progress(progress: ReviewProgress) -> None:
    if sys.stderr.isatty():
        left = "" if progress.seconds_left is None else f", about {max(1, round(progress.seconds_left / 60))} min left"
        line = "" if progress.done == progress.total else f"{progress.done} of {progress.total} cells{left}"
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def _grid_text(cells: list[ReviewCell]) -> str:
    from itertools import groupby

    from pincite.cli.output import columns
    from pincite.domain.text import shorten

    parts = []
    for document, row in groupby(cells, lambda cell: cell.document):
        lines = [
            (
                f"  {cell.column}",
                shorten(cell.value or cell.status.replace("_", " "), 50),
                ", ".join(dict.fromkeys(f"page {citation.page}" for citation in cell.citations)),
                (f"{cell.decision.action} by {cell.decision.user}. " if cell.decision else "") + cell.note,
            )
            for cell in row
        ]
        parts.append(f"{document}\n{columns(lines)}")
    return "\n\n".join(parts)
