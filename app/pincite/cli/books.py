"""`tieout`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import check_snips, command, connect, offer_snips, some_text

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.books import TieOut

_TOLD_EVERY = 20


def register(commands: Commands) -> None:
    tie = command(commands, "tieout", "check every figure in a draft against the library", _tie_out, scoped=True)
    tie.add_argument("document", type=some_text, metavar="DOCUMENT")
    tie.add_argument("--out", type=Path, metavar="FILE", help="also save it as .xlsx, .csv, or .docx with tick marks")
    offer_snips(tie)


def _tie_out(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json, stop_on_interrupt
    from pincite.service.exports.books import FORMATS, export_tie_out
    from pincite.service.exports.grids import check_destination

    def progress(done: int, total: int) -> None:
        if done and not done % _TOLD_EVERY and not args.json:
            note(f"Checked {done} of {total} figures")

    if args.out:
        check_destination(args.out, FORMATS)
    check_snips(args, args.out)
    pincite = connect(args)
    with stop_on_interrupt() as should_stop:
        result = pincite.tie_out(args.document, scope=args.scope, on_progress=progress, should_stop=should_stop)
    show_json(result.figures) if args.json else show(_tie_out_text(result))
    for line in result.notes if args.json else ():
        note(line)
    if args.out:
        export_tie_out(pincite, result, args.out, snips=args.snips)
        note(f"Saved {args.out}")
    return 0


def _tie_out_text(result: TieOut) -> str:
    from pincite.service.display.books import STATUS_NAMES, tally, where

    lines = []
    for one in result.figures:
        lines.append(f"{STATUS_NAMES[one.status]:<10} {one.figure}  {one.read_as}".rstrip())
        source = f"{one.source_text} in {where(one.citations[0])}" if one.citations else ""
        lines += [f"{'':<10} {detail}" for detail in (source, one.note) if detail]
    return "\n".join([*lines, *[""] * bool(lines), tally(result)])
