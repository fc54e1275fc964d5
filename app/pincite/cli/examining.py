"""`examine` and `sample`."""

from __future__ import annotations

import argparse
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, positive, some_text

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.examinations import Examination

_FINDINGS_SHOWN = 10
_PLACES_SHOWN = 3
_TABLE = "a document, DOCUMENT#SHEET or a glob"


def register(commands: Commands) -> None:
    examine = command(commands, "examine", "run audit tests on a ledger, or cast a set of accounts", _examine)
    examine.add_argument("document", type=some_text, metavar="DOCUMENT", help=_TABLE)
    tests = "duplicates, weekend, round, late, gaps, unbalanced, benford or casting; may be repeated"
    examine.add_argument("--test", action="append", default=[], type=some_text, metavar="NAME", help=tests)
    examine.add_argument("--round-to", type=positive, default=1000, metavar="N", help="a round sum (default: 1000)")
    examine.add_argument(
        "--late-days", type=int, default=14, metavar="N", help="days allowed for entering (default: 14)"
    )
    examine.add_argument("--period-end", type=_day, metavar="DATE", help="what is dated or entered after it is late")
    examine.add_argument("--all", action="store_true", help="print every finding")
    sample = command(commands, "sample", "draw a repeatable sample of a ledger's rows", _sample)
    sample.add_argument("table", type=some_text, metavar="TABLE", help=_TABLE)
    sample.add_argument("--size", type=positive, required=True, metavar="N")
    sample.add_argument(
        "--seed", type=int, default=1, metavar="N", help="the same seed draws the same rows (default: 1)"
    )
    sample.add_argument("--method", choices=("random", "monetary"), default="random")
    sample.add_argument("--amount", type=some_text, metavar="COLUMN", help="if not the ledger's main amount")
    for parser in (examine, sample):
        parser.add_argument("--out", type=Path, metavar="FILE", help="also save it as .xlsx or .csv")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2025-12-31") from None


def _examine(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, note, show, show_json
    from pincite.domain.examinations import Thresholds
    from pincite.service.display.examinations import result_of
    from pincite.service.exports.examinations import export_examination
    from pincite.service.exports.grids import check_destination

    if args.out:
        check_destination(args.out)
    pincite = connect(args)
    result = pincite.audit_tests(args.document, args.test, Thresholds(args.round_to, args.late_days, args.period_end))
    show_json(result.findings) if args.json else show(_findings_text(result, shows_all=args.all))
    for line in (columns([(one.test, result_of(one), one.how) for one in result.tests]), *result.notes):
        note(line) if args.json else show(line)
    if args.out:
        export_examination(pincite, result, args.out)
        note(f"Saved {args.out}")
    return 0


def _findings_text(result: Examination, *, shows_all: bool) -> str:
    from pincite.cli.output import columns
    from pincite.service.display.books import figure

    parts = []
    for test in (one.test for one in result.tests if one.findings):
        own = [one for one in result.findings if one.test == test]
        shown = own if shows_all else sorted(own, key=lambda one: -abs(one.amount or 0))[:_FINDINGS_SHOWN]
        which = f"the {'largest' if shown[0].amount else 'first'} {len(shown)} (see --all or --out)"
        lines = [test.title() if len(shown) == len(own) else f"{test.title()}: {which}"]
        for one in shown:
            places = list(dict.fromkeys(c.place or f"page {c.page}" for c in one.citations))
            more = f" and {len(places) - _PLACES_SHOWN} more" if places[_PLACES_SHOWN:] else ""
            lines += [f"{figure(one.amount):>16}  {one.what}", f"{'':>16}  {', '.join(places[:_PLACES_SHOWN])}{more}"]
        parts.append("\n".join(lines))
    if result.digits:
        rows = [(one.digit, f"{one.count:,}", f"{one.share:.1%}", f"{one.expected:.1%}") for one in result.digits]
        parts.append(columns([("First digit", "Amounts", "Share", "Expected"), *rows], right_from=0))
    return "\n\n".join([*parts, result.name])


def _sample(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, note, show, show_json
    from pincite.domain.text import shorten, squeeze
    from pincite.service.display.books import figure
    from pincite.service.display.examinations import design_of
    from pincite.service.exports.examinations import export_sample
    from pincite.service.exports.grids import check_destination

    if args.out:
        check_destination(args.out)
    pincite = connect(args)
    result = pincite.sample(args.table, args.size, args.seed, args.method, args.amount)
    rows = [
        (at.place or f"page {at.page}", one.date or "", shorten(squeeze(one.what), 44), figure(one.amount))
        for one in result.items
        for at in one.citations
    ]
    show_json(result.items) if args.json else show(columns([("Source", "Date", "Item", "Amount"), *rows], right_from=3))
    for line in (*design_of(result), *result.notes):
        note(line) if args.json else show(line)
    if args.out:
        export_sample(pincite, result, args.out)
        note(f"Saved {args.out}")
    return 0
