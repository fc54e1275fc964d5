"""The search-term report: every hit of each term, and everything that could not be searched."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.errors import CancelledError, NotFoundError
from pincite.domain.library import Denial, Document, Match
from pincite.domain.rights import REDACTED
from pincite.gate.tools import Tools
from pincite.review.term_report import PageHits, TermReport, Unsearched, page_ranges, parse_terms, tally
from pincite.service.grid_files import Grid, Value, check_destination, write_grids
from pincite.service.session import Session

if TYPE_CHECKING:
    from pincite.service.api import Pincite

_CLOSED = "Closed to your search by the policy."
_NO_TEXT = "No text: blank, or a picture that was not read."
_PARTLY_HIDDEN = "Searched, except for redacted text."
_FIRST_CHARACTER = r"\A\s*\S"


class TermReporting(Session):
    def term_report(
        self, terms: Sequence[str], *, scope: Sequence[str] = (), should_stop: Callable[[], bool] = bool
    ) -> TermReport:
        """A stop raises `CancelledError`, since a part of the counts would pass for the whole."""
        parsed = parse_terms(terms)
        texts = tuple(term.text for term in parsed)
        with self._task("terms", scope, "; ".join(texts)) as task:
            tools = Tools(task)
            documents, failures = tools.documents(), tools.unreadable_files()
            if not documents and not failures:
                where = f"matches {', '.join(scope)}" if scope else "is in the library"
                raise NotFoundError(f"No document {where}. `pincite list` shows the names.")
            searched = _pages(_grep(tools, _FIRST_CHARACTER))
            redacted = _pages(_grep(tools, REDACTED, regex=False))
            unsearched = [Unsearched(failure.document, f"Not read: {failure.reason}") for failure in failures]
            for document in documents:
                unsearched += _left_out(tools, document, searched.get(document.name, set()))
            unsearched += [Unsearched(name, _PARTLY_HIDDEN, tuple(sorted(pages))) for name, pages in redacted.items()]
            hits: list[PageHits] = []
            for term in parsed:
                if should_stop():
                    raise CancelledError("Stopped before every term was searched.")
                hits += tally(term, [(m.document, m.page, m.text) for m in _grep(tools, term.expression)])
            unsearched.sort(key=lambda entry: entry.document)
            return TermReport(texts, tuple(sorted(searched)), tuple(hits), tuple(unsearched))


def export_term_report(pincite: Pincite, report: TermReport, path: Path) -> None:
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


def _grep(tools: Tools, pattern: str, *, regex: bool = True) -> list[Match]:
    matches = tools.grep(pattern, regex=regex, context=0)
    return [] if isinstance(matches, Denial) else matches


def _pages(matches: Iterable[Match]) -> dict[str, set[int]]:
    pages = defaultdict(set)
    for match in matches:
        pages[match.document].add(match.page)
    return pages


def _left_out(tools: Tools, document: Document, searched: set[int]) -> list[Unsearched]:
    """A page on which grep saw nothing is blank only if the user can read it and see as much."""
    missing = [number for number in range(1, document.pages + 1) if number not in searched]
    if not missing:
        return []
    read = tools.read(document.name, missing)
    blank = set() if isinstance(read, Denial) else {page.number for page in read if not page.text.strip()}
    reasons = {_CLOSED: [number for number in missing if number not in blank], _NO_TEXT: sorted(blank)}
    return [
        Unsearched(document.name, reason, () if len(pages) == document.pages else tuple(pages))
        for reason, pages in reasons.items()
        if pages
    ]
