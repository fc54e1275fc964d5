"""`terms`: the search-term report."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, some_text
from pincite.domain.errors import UsageError
from pincite.domain.text import saved_text

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.review.term_report import TermReport


def register(commands: Commands) -> None:
    terms = command(commands, "terms", "count every hit of some terms, by document and page", _terms, scoped=True)
    terms.add_argument(
        "terms",
        nargs="*",
        type=some_text,
        metavar="TERM",
        help="a phrase, indemnif*, /pattern/, 'fee w/10 waived' or 'fee NOT refund from:smith'",
    )
    terms.add_argument("--file", type=Path, metavar="FILE", help="more terms, one a line")
    terms.add_argument(
        "--snippets", action="store_true", help="show the first hit on each page with the words around it"
    )
    terms.add_argument("--out", type=Path, metavar="FILE", help="also save the report as .xlsx or .csv")


def _terms(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json
    from pincite.service.exports.grids import check_destination
    from pincite.service.exports.terms import export_term_report

    if args.out:
        check_destination(args.out)
    terms = [*args.terms, *(_listed_in(args.file) if args.file else [])]
    pincite = connect(args)
    report = pincite.term_report(terms, scope=args.scope)
    show_json(_json(report)) if args.json else show(_text(report, args.snippets))
    if args.out:
        export_term_report(pincite, report, args.out)
        note(f"Saved {args.out}")
    return 0


def _listed_in(path: Path) -> list[str]:
    try:
        return saved_text(path.read_bytes()).splitlines()
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as plain text, one term a line.") from error
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error


def _json(report: TermReport) -> dict[str, object]:
    hits = [
        {"term": h.term, "document": h.document, "page": h.page, "hits": h.hits, "snippet": h.snippet}
        for h in report.hits
    ]
    return {"terms": report.totals(), "hits": hits, "searched": report.searched, "not_searched": report.unsearched}


def _text(report: TermReport, with_snippets: bool) -> str:
    from pincite.cli.output import columns
    from pincite.review.term_report import page_ranges

    totals = [(total.term, total.hits, total.documents, total.pages) for total in report.totals()]
    parts = [columns([("Term", "Hits", "Documents", "Pages"), *totals], right_from=1)]
    places: dict[str, list[tuple[object, ...]]] = {}
    for (term, document), pages in report.by_document().items():
        where = ", ".join(f"p. {found.page}" + f" ({found.hits})" * (found.hits > 1) for found in pages)
        places.setdefault(term, []).append(("", document, sum(found.hits for found in pages), where))
    parts += [f"{term}\n{columns(rows)}" for term, rows in places.items()]
    parts += [f"{h.document}, p. {h.page}: {h.term}\n  {h.snippet}" for h in report.hits if with_snippets]
    parts.append(f"Documents searched: {len(report.searched):,}." + " Nothing was left out." * (not report.unsearched))
    if gaps := [
        ("", gap.document, f"p. {page_ranges(gap.pages)}" if gap.pages else "all", gap.reason)
        for gap in report.unsearched
    ]:
        parts.append(f"Not searched\n{columns(gaps)}")
    return "\n\n".join(parts)
