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
    from pincite.domain.reviews import Column, ReviewCell, ReviewProgress


_ASKED_FIRST = 3


def register(commands: Commands) -> None:
    review = command(commands, "review", "put a checklist to every document in scope", _review, scoped=True)
    what = review.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "checklist",
        nargs="?",
        metavar="CHECKLIST",
        help="a file, or commercial, nda, lease, loan, invoice, financials, nda-playbook or services-playbook",
    )
    what.add_argument("--ask", type=some_text, metavar="QUESTION", help="one yes/no question in place of a checklist")
    review.add_argument("--out", type=Path, metavar="FILE.xlsx|.csv")
    offer_snips(review)
    review.add_argument(
        "--markup",
        type=Path,
        metavar="FILE.docx",
        help="under a playbook, write comments and tracked changes into a copy of the Word file in scope",
    )
    review.add_argument("--copy", type=Path, metavar="FILE.toml", help="only write the checklist to a file, to edit it")


def _review(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json, stop_on_interrupt
    from pincite.domain.reviews import Column
    from pincite.review.checklists import load_checklist
    from pincite.service.exports.checklists import copy_checklist
    from pincite.service.exports.reviews import check_destination, export_review

    columns = [Column("answer", "yes_no", args.ask)] if args.ask else load_checklist(args.checklist)
    if args.copy:
        copy_checklist(columns, args.copy)
        return 0
    if args.out:
        check_destination(args.out)
    check_snips(args, args.out)
    pincite = connect(args)
    if args.markup:
        from pincite.service.exports.markup import contract_to_mark, export_markup

        marked = contract_to_mark(pincite, columns, args.scope, args.markup)
    with stop_on_interrupt() as should_stop:
        cells = pincite.review(columns, scope=args.scope, on_progress=_show_progress, should_stop=should_stop)
        if should_stop():
            raise CancelledError(f"Stopped after {len(cells)} cells. Run the same command to go on.")
    if not cells:
        raise NotFoundError("No document is in scope, so there is nothing to review.")
    show_json(cells) if args.json else show(_grid_text(columns, cells))
    _name_the_unread(pincite.unreadable_files(args.scope))
    if args.out:
        export_review(pincite, columns, cells, args.out, snips=args.snips)
    if args.markup:
        export_markup(pincite, columns, cells, marked, args.markup)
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


def _grid_text(checklist: list[Column], cells: list[ReviewCell]) -> str:
    from itertools import groupby

    from pincite.cli.output import columns
    from pincite.review.learning import most_instructive

    parts, by_name = [], {column.name: column for column in checklist}
    is_playbook = any(column.has_rule for column in checklist)
    for document, grouped in groupby(cells, lambda cell: cell.document):
        row = list(grouped)
        lines = [_line(by_name[cell.column], cell, is_playbook=is_playbook) for cell in row]
        missing = ", ".join(cell.column for cell in row if cell.position == "missing")
        parts.append(f"{document}\n{columns(lines)}" + (f"\n  Missing clauses: {missing}" if missing else ""))
    if len(parts) > 1 and (first := most_instructive(cells)[:_ASKED_FIRST]):
        lines = [(f"  {cell.column}", cell.document) for cell in first]
        parts.append(f"Decide these unsure cells first in the workspace, as they teach the most:\n{columns(lines)}")
    return "\n\n".join(parts)


def _line(column: Column, cell: ReviewCell, *, is_playbook: bool) -> tuple[str, ...]:
    from pincite.domain.text import shorten
    from pincite.review.playbook import rule_in_words

    remarks = [
        f"Acceptable: {rule_in_words(column)}." if cell.position == "deviates" else "",
        f"{cell.decision.action} by {cell.decision.user}." if cell.decision else "",
        cell.note,
    ]
    return (
        f"  {cell.column}",
        shorten(cell.value or cell.status.replace("_", " "), 50),
        *([cell.position or ""] if is_playbook else []),
        ", ".join(dict.fromkeys(f"page {citation.page}" for citation in cell.citations)),
        " ".join(filter(None, remarks)),
    )
