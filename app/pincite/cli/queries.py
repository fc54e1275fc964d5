"""`query` and `roles`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, positive, some_text
from pincite.domain.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.pivots import Pivot, QueryResult

_TABLE = "a document, DOCUMENT#SHEET, a folder or a glob"
_ROWS_SHOWN = 200
_MEASURED = {
    "sum": 'add up a column, or "A - B", "A + B" or "A / B" (the default, of the amount)',
    "avg": "the average of a column",
    "median": "the median of a column",
    "distinct": "how many different values a column has",
}


def register(commands: Commands) -> None:
    query = command(commands, "query", "add up, count or list the rows of a ledger", _query)
    query.add_argument("tables", nargs="*", type=some_text, metavar="TABLE", help=_TABLE)
    measure = query.add_mutually_exclusive_group()
    for name, summary in _MEASURED.items():
        measure.add_argument(f"--{name}", type=some_text, metavar="COLUMN", help=summary)
    for name, summary in (("count", "count the rows"), ("rows", "list the rows"), ("closing", "the closing balance")):
        measure.add_argument(f"--{name}", dest="operation", action="store_const", const=name, help=summary)
    for name, metavar, summary in (
        ("where", '"COLUMN OP VALUE"', "a filter; OP is =, !=, <, <=, >, >= or ~ (contains)"),
        ("by", "COLUMN", "group by a column, or by day, month, quarter, year or age"),
        ("against", '"COLUMN OP VALUE"', "compare with this filter in place of the one on its column"),
    ):
        query.add_argument(f"--{name}", action="append", default=[], type=some_text, metavar=metavar, help=summary)
    ranking = query.add_mutually_exclusive_group()
    for name, which in (("top", "largest"), ("bottom", "smallest")):
        ranking.add_argument(f"--{name}", type=positive, default=0, metavar="N", help=f"the {which} groups, or rows")
    query.add_argument("--having", default="", metavar='"OP VALUE"', help="only the groups whose result passes")
    shown = query.add_mutually_exclusive_group()
    for name, summary in (
        ("share", "each group's share of the total"),
        ("change", "each group's change from the last"),
    ):
        shown.add_argument(f"--{name}", dest="show", action="store_const", const=name, default="", help=summary)
    query.add_argument("--out", type=Path, metavar="FILE", help="also save the result and its rows as .xlsx or .csv")
    query.add_argument("--save", type=some_text, metavar="NAME", help="keep the query under this name")
    saved = query.add_mutually_exclusive_group()
    saved.add_argument(
        "--run", dest="saved", type=some_text, metavar="NAME", help="run a saved query, on TABLE if given"
    )
    saved.add_argument("--forget", type=some_text, metavar="NAME", help="delete a saved query")
    saved.add_argument("--list", action="store_true", help="list your saved queries")
    roles = command(commands, "roles", "show how a ledger's columns are read, or set it for all like files", _roles)
    roles.add_argument("table", type=some_text, metavar="TABLE", help=_TABLE)
    roles.add_argument(
        "roles", nargs="*", type=some_text, metavar="COLUMN=ROLE", help="such as Wert=amount or Tag=date:dmy"
    )


def _pivot(args: argparse.Namespace, saved: Pivot | None) -> Pivot:
    """What is given on the command line replaces that part of a saved query, but filters are added."""
    from msgspec.structs import replace

    from pincite.domain.pivots import Pivot

    given = {name: tuple(getattr(args, name)) for name in ("tables", "by", "against")}
    given |= {name: getattr(args, name) for name in ("top", "bottom", "having", "show")}
    pivot = replace(saved or Pivot(()), **{name: value for name, value in given.items() if value})
    if name := next((name for name in _MEASURED if getattr(args, name)), args.operation):
        measure = getattr(args, name) if name in _MEASURED else ""
        pivot = replace(pivot, operation="average" if name == "avg" else name, measure=measure)
    return replace(pivot, where=(*pivot.where, *args.where))


def _query(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, note, show, show_json
    from pincite.service.display.queries import pivot_words
    from pincite.service.exports.grids import check_destination
    from pincite.service.exports.queries import export_query

    if not (args.tables or args.saved or args.forget or args.list):
        raise UsageError("Name a table, or a saved query with --run.")
    if args.out:
        check_destination(args.out)
    pincite = connect(args)
    if args.forget:
        pincite.save_query(args.forget, None)
    saved = pincite.saved_queries() if args.saved or args.list or args.forget else {}
    if args.list or args.forget:
        listing = columns([(name, pivot_words(pivot)) for name, pivot in saved.items()]) or "You have no saved queries."
        show_json(saved) if args.json else show(listing)
        return 0
    if args.saved and args.saved not in saved:
        raise NotFoundError(f"You have no saved query named {args.saved}. `pincite query --list` shows them.")
    result = pincite.query(_pivot(args, saved.get(args.saved)))
    if args.json:
        fields = ("value", "table", "rows", "citations", "unit", "understood_as", "notes", "trace")
        show_json({name: getattr(result, name) for name in fields})
    else:
        show(_text(result))
    if args.save:
        pincite.save_query(args.save, result.pivot)
        note(f"Saved the query as {args.save}")
    if args.out:
        export_query(pincite, result, args.out)
        note(f"Saved {args.out}")
    return 0


def _text(result: QueryResult) -> str:
    from pincite.cli.output import columns
    from pincite.service.display.queries import headline, shown_rows

    parts = [result.understood_as]
    if result.table and result.table.rows:
        rows = shown_rows(result)
        more = f"\n… and {len(rows) - _ROWS_SHOWN:,} more: see --json or --out" if len(rows) > _ROWS_SHOWN else ""
        labels = len(result.query.groups) if result.query.operation not in ("rows", "duplicates") else None
        parts.append(columns([result.table.columns, *rows[:_ROWS_SHOWN]], right_from=labels) + more)
    return "\n\n".join([*parts, "\n".join([headline(result), *result.notes])])


def _roles(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, show, show_json
    from pincite.service.display.queries import column_rows

    if wrong := next((text for text in args.roles if "=" not in text), None):
        raise UsageError(f"{wrong} should be COLUMN=ROLE.")
    roles = {header: role.strip().lower() for header, _, role in (text.rpartition("=") for text in args.roles)}
    ledger = connect(args).column_roles([args.table], roles)
    table = columns([("Column", "Holds", "Role", "Values"), *column_rows(ledger)])
    show_json(ledger) if args.json else show("\n".join([f"{ledger.name}: {ledger.rows:,} rows", table, *ledger.doubts]))
    return 0
