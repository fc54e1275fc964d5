"""The search-term report as a spreadsheet."""

from pathlib import Path

from pincite.review.term_report import TermReport, page_ranges
from pincite.service.exports.grids import Grid, Value, check_destination, write_grids
from pincite.service.protocol import Client


def export_term_report(pincite: Client, report: TermReport, path: Path) -> None:
    """A count of zero also tells what a document holds, so every document searched needs the `export` right."""
    check_destination(path)
    pincite.authorise_review_export(report.searched, str(path))
    counts = {key: sum(page.hits for page in pages) for key, pages in report.by_document().items()}
    totals = report.totals()
    pages: list[list[Value]] = [[found.term, found.document, found.page, found.hits] for found in report.hits]
    gaps: list[list[Value]] = [[gap.document, page_ranges(gap.pages) or "all", gap.reason] for gap in report.unsearched]
    by_document: list[list[Value]] = [
        [name, *(counts.get((term, name), 0) for term in report.terms)] for name in report.searched
    ]
    sheets = [
        Grid("Terms", ["Term", "Hits", "Documents", "Pages"], [[t.term, t.hits, t.documents, t.pages] for t in totals]),
        Grid("By document", ["Document", *report.terms], by_document),
        Grid("By page", ["Term", "Document", "Page", "Hits"], pages),
        Grid("Not searched", ["Document", "Pages", "Reason"], gaps),
    ]
    flat: list[list[Value]] = [[*row, ""] for row in pages]
    flat += [[total.term, "", "", 0, "No hit in any page searched."] for total in totals if not total.hits]
    flat += [["", document, where, "", reason] for document, where, reason in gaps]
    write_grids(path, sheets, Grid("Hits", ["Term", "Document", "Page", "Hits", "Note"], flat))
