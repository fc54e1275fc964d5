"""The tools as commands: `search`, `open`, `navigate`, `read`, `grep` and `calculate`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, positive, some_text

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.documents import Page

_OUTLINE_LINES = 60


def register(commands: Commands) -> None:
    search = command(commands, "search", "find the best passages", _search, scoped=True)
    search.add_argument("query", type=some_text, metavar="QUERY")
    search.add_argument("--limit", type=positive, default=10, metavar="N")
    search.add_argument(
        "--skip", action="append", default=[], type=_place, metavar="DOCUMENT#PAGE", help="leave out a page"
    )

    opening = command(commands, "open", "show a document's card, outline and tables", _open)
    opening.add_argument("document", metavar="DOCUMENT")

    navigate = command(commands, "navigate", "show a page, section or note", _navigate)
    navigate.add_argument("document", metavar="DOCUMENT")
    navigate.add_argument(
        "target", type=some_text, metavar="TARGET", help='5, "printed 5", "Note 12", "Section 8.2(a)", a heading, next'
    )
    navigate.add_argument(
        "--from", dest="position", type=positive, default=0, metavar="PAGE", help="where next and previous start"
    )

    read = command(commands, "read", "read a document, page or section", _read)
    read.add_argument("document", metavar="DOCUMENT")
    part = read.add_mutually_exclusive_group()
    part.add_argument("--page", type=positive, metavar="N")
    part.add_argument("--section", metavar="TARGET", help="anything that navigate takes")
    read.add_argument("--tables", action="store_true", help="only the tables")

    grep = command(commands, "grep", "find every match of a phrase or regular expression", _grep, scoped=True)
    grep.add_argument("pattern", type=some_text, metavar="PATTERN")
    grep.add_argument("document", nargs="?", metavar="DOCUMENT")
    kind = grep.add_mutually_exclusive_group()
    kind.add_argument("--regex", action="store_const", const=True, help="only as a regular expression")
    kind.add_argument("--phrase", dest="regex", action="store_const", const=False, help="only as a phrase")
    grep.add_argument("--context", type=positive, default=80, metavar="N", help="characters on each side")

    calculate = commands.add_parser("calculate", help="decimal arithmetic, percentages and dates")
    calculate.add_argument(
        "formula", type=some_text, metavar="FORMULA", help='such as "growth(1420, 1577)" or "2024-03-01 + 90"'
    )
    calculate.add_argument("--json", action="store_true", help="print only JSON")
    calculate.set_defaults(run=_calculate)


def _place(text: str) -> tuple[str, int]:
    document, _, page = text.rpartition("#")
    return document, positive(page)


def _search(args: argparse.Namespace) -> int:
    from textwrap import indent

    from pincite.answering.tools import shapes
    from pincite.cli.output import note, show, show_json

    hits = connect(args).search(args.query, scope=args.scope, limit=args.limit, seen=args.skip)
    if args.json:
        show_json(shapes.of_hits(hits))
    elif not hits:
        note("Nothing found.")
    else:
        for hit in hits:
            warning = " (tries to give orders; read as text only)" if hit.gives_orders else ""
            show(f"{hit.document}{f', page {hit.page}' if hit.page else ''}{warning}\n{indent(hit.excerpt, '    ')}\n")
    return 0


def _open(args: argparse.Namespace) -> int:
    from pincite.answering.tools import shapes
    from pincite.cli.output import columns, refused, show, show_json
    from pincite.domain.library import Denial
    from pincite.domain.text import shorten

    overview = connect(args).open(args.document)
    if isinstance(overview, Denial):
        return refused(overview, args.json)
    document, outline, tables = overview.document, overview.contents.outline, overview.contents.tables
    if args.json:
        show_json(shapes.of_overview(overview))
        return 0
    card = document.card
    period = " ".join(str(part) for part in (card.quarter and f"Q{card.quarter}", card.fiscal_year) if part)
    facts = {"Document": document.name, "Title": card.title, "Kind": card.kind, "Parties": "; ".join(card.parties)}
    facts |= {
        "Period": period,
        "Date": str(card.period_end or ""),
        "Pages": str(document.pages),
        "Notices": " ".join(document.notices),
    }
    show(columns([pair for pair in facts.items() if pair[1]]))
    deepest = max(
        (level for level in range(1, 7) if sum(e.level <= level for e in outline) <= 2 * _OUTLINE_LINES), default=1
    )
    if entries := [(entry.page, "  " * (entry.level - 1) + entry.title) for entry in outline if entry.level <= deepest]:
        show("\nOutline\n" + columns(entries))
    if tables:
        show("\nTables\n" + columns([(table.page, f"{table.rows} rows", shorten(table.title, 90)) for table in tables]))
    return 0


def _navigate(args: argparse.Namespace) -> int:
    from pincite.cli.output import refused, show, show_json
    from pincite.domain.library import Denial

    place = connect(args).navigate(args.document, args.target, args.position)
    if isinstance(place, Denial):
        return refused(place, args.json)
    pages = f"page {place.page}" if place.page == place.last_page else f"pages {place.page}-{place.last_page}"
    printed = f" (printed {place.label})" if place.label else ""
    show_json(place) if args.json else show(f"── {place.document}, {pages}{printed} ──\n{place.text}")
    return 0


def _read(args: argparse.Namespace) -> int:
    from pincite.answering.tools import shapes
    from pincite.cli.output import refused, show, show_json
    from pincite.domain.library import Denial

    result = connect(args).read(args.document, args.page, section=args.section)
    if isinstance(result, Denial):
        return refused(result, args.json)
    name, pages = result
    pages = [page for page in pages if page.tables or not args.tables]
    if args.json:
        show_json(shapes.of_pages(name, pages))
    else:
        show("\n\n".join(f"── {name}, page {page.number} ──\n{_page_text(page, args.tables)}" for page in pages))
    return 0


def _page_text(page: Page, tables_only: bool) -> str:
    from pincite.cli.output import columns

    blocks = [block for block in page.blocks if block.table or not tables_only]
    return "\n\n".join(columns(block.table.grid(), right_from=1) if block.table else block.text for block in blocks)


def _grep(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, refused, show, show_json
    from pincite.domain.library import Denial

    matches = connect(args).grep(args.pattern, args.document, scope=args.scope, regex=args.regex, context=args.context)
    if isinstance(matches, Denial):
        return refused(matches, args.json)
    if args.json:
        show_json(matches)
    elif matches:
        show("\n".join(f"{match.document}, page {match.page}: {match.text}" for match in matches))
    else:
        note("No match.")
    return 0


def _calculate(args: argparse.Namespace) -> int:
    from pincite.answering.tools import shapes
    from pincite.cli.output import show, show_json
    from pincite.figures.calculator import calculate

    result = shapes.of_calculation(calculate(args.formula))
    show_json(result) if args.json else show(str(result["text"]))
    return 0
