"""`reconcile` and `tieout`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, some_text

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.books import Reconciliation, TieOut

_ITEMS_SHOWN = 25


def register(commands: Commands) -> None:
    match = command(commands, "reconcile", "match two lists, or a list and a folder of invoices", _reconcile)
    for side in ("left", "right"):
        match.add_argument(side, type=some_text, metavar=side.upper(), help="a document, DOCUMENT#SHEET or a glob")
    for name in ("reference", "amount", "date"):
        unused = ", or none" * (name != "amount")
        match.add_argument(f"--{name}", type=_pair, metavar="LEFT=RIGHT", help=f"the columns of the {name}{unused}")
    match.add_argument("--days", type=_days, default=5, metavar="N", help="how far apart dates may be (default: 5)")
    match.add_argument("--signs", choices=("same", "opposite"), help="whether the two sides sign amounts alike")
    match.add_argument("--all", action="store_true", help="print every item, matched ones too")
    tie = command(commands, "tieout", "check every figure in a draft against the library", _tie_out, scoped=True)
    tie.add_argument("document", type=some_text, metavar="DOCUMENT")
    for parser in (match, tie):
        parser.add_argument("--out", type=Path, metavar="FILE", help="also save it as .xlsx or .csv")


def _pair(text: str) -> tuple[str, str]:
    left, _, right = some_text(text).partition("=")
    return ("", "") if text == "none" else (left.strip(), (right or left).strip())


def _days(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of days")
    return int(text)


def _reconcile(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json
    from pincite.domain.books import MatchKey
    from pincite.service.exports.books import export_reconciliation
    from pincite.service.exports.grids import check_destination

    if args.out:
        check_destination(args.out)
    key = MatchKey(args.reference, args.amount, args.date, args.days, args.signs and args.signs == "opposite")
    pincite = connect(args)
    result = pincite.reconcile(args.left, args.right, key)
    show_json(result.pairings) if args.json else show(_reconciliation_text(result, args.all))
    matched_by = f"Matched by {result.key}. --reference, --amount, --date, --days and --signs change that."
    for line in (
        matched_by,
        *(f"Left out: {cause}" for side in (result.left, result.right) for cause in side.left_out),
    ):
        note(line) if args.json else show(line)
    if args.out:
        export_reconciliation(pincite, result, args.out)
        note(f"Saved {args.out}")
    return 0


def _reconciliation_text(result: Reconciliation, shows_all: bool) -> str:
    from pincite.cli.output import columns
    from pincite.domain.text import shorten
    from pincite.service.display.books import STATUS_NAMES, figure, item_name, totals

    parts = []
    for status in ("differs", "left_only", "right_only", *["matched"] * shows_all):
        own = [pairing for pairing in result.pairings if pairing.status == status]
        rows = [("Item", "Date", "Note", "Left", "Right", "Difference")]
        for one in own if shows_all else own[:_ITEMS_SHOWN]:
            item = one.left or one.right
            left, right = (figure(side.amount) if side else "" for side in (one.left, one.right))
            day = str(item and (item.date or ""))
            rows.append((shorten(item_name(item), 44), day, one.note, left, right, figure(one.difference)))
        more = f"\n… and {len(own) - len(rows) + 1:,} more: see --all or --out" * (len(own) >= len(rows))
        parts += [f"{STATUS_NAMES[status]}\n{columns(rows, right_from=3)}{more}"] * bool(own)
    return "\n\n".join([*parts, columns([("", "Items", "Amount"), *totals(result)], right_from=1)]) + "\n"


def _tie_out(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json, stop_on_interrupt
    from pincite.service.exports.books import export_tie_out
    from pincite.service.exports.grids import check_destination

    def progress(done: int, total: int) -> None:
        if done and not args.json:
            note(f"Checked {done} of {total} figures")

    if args.out:
        check_destination(args.out)
    pincite = connect(args)
    with stop_on_interrupt() as should_stop:
        result = pincite.tie_out(args.document, scope=args.scope, on_progress=progress, should_stop=should_stop)
    show_json(result.figures) if args.json else show(_tie_out_text(result))
    for line in result.notes if args.json else ():
        note(line)
    if args.out:
        export_tie_out(pincite, result, args.out)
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
