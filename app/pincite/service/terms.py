"""The search-term report: every hit of each term, and everything that could not be searched."""

from collections.abc import Callable, Iterator, Sequence

from pincite.domain.documents import Page
from pincite.domain.errors import CancelledError, NotFoundError
from pincite.domain.library import Document
from pincite.domain.rights import REDACTED
from pincite.gate.tools import Tools
from pincite.review.term_logic import Dated, counted, holds, leaves
from pincite.review.term_report import PageHits, Term, TermReport, Unsearched, parse_terms, tally
from pincite.review.term_search import Searched
from pincite.service.session import Session

_CLOSED = "Closed to your search by the policy."
_NO_TEXT = "No text: blank, or a picture that was not read."
_PARTLY_READ = "Searched, except for print that could not be read."
_PARTLY_HIDDEN = "Searched, except for redacted text."
_UNDATED = "Its card has no date, so before: and after: pass it over."


def term_report(
    session: Session, terms: Sequence[str], *, scope: Sequence[str] = (), should_stop: Callable[[], bool] = bool
) -> TermReport:
    """A stop raises `CancelledError`, since a part of the counts would pass for the whole."""
    parsed = parse_terms(terms)
    texts = tuple(term.text for term in parsed)
    with session.task("terms", scope, "; ".join(texts)) as task:
        with task.scanning():
            tools = Tools(task)
            documents, failures = tools.documents(), tools.unreadable_files()
            if not documents and not failures:
                where = f"matches {', '.join(scope)}" if scope else "is in the library"
                raise NotFoundError(f"No document {where}. `pincite list` shows the names.")
            unsearched = [Unsearched(failure.document, f"Not read: {failure.reason}") for failure in failures]
            searched: list[str] = []
            by_term: dict[str, list[PageHits]] = {text: [] for text in texts}
            for document in tools.in_turn(documents):
                if should_stop():
                    raise CancelledError("Stopped before every term was searched.")
                pages = tools.searchable(document.name)
                unsearched += _left_out(document, pages)
                if any(page.text.strip() for page in pages):
                    searched.append(document.name)
                    for hits in _hits(parsed, document, Searched(pages)):
                        by_term[hits.term].append(hits)
        if any(isinstance(leaf, Dated) for term in parsed for leaf in leaves(term.condition)):
            unsearched += [Unsearched(d.name, _UNDATED) for d in documents if not d.card.period_end]
        unsearched.sort(key=lambda entry: entry.document)
        found = task.shown("terms", tuple(hits for each in by_term.values() for hits in each))
        return TermReport(texts, tuple(sorted(searched)), found, tuple(unsearched))


def _hits(terms: Sequence[Term], document: Document, text: Searched) -> Iterator[PageHits]:
    for term in terms:
        found = text.hits(list(counted(term.condition)))
        if found and holds(term.condition, text.has, document.card.period_end):
            yield from tally(term, document.name, found)


def _left_out(document: Document, pages: Sequence[Page]) -> list[Unsearched]:
    given = {page.number for page in pages}
    whole = {
        _CLOSED: [number for number in range(1, document.pages + 1) if number not in given],
        _NO_TEXT: [page.number for page in pages if not page.text.strip()],
    }
    partly = {
        _PARTLY_READ: [page.number for page in pages if page.has_unread_print and page.text.strip()],
        _PARTLY_HIDDEN: [page.number for page in pages if REDACTED in page.text],
    }
    return [
        Unsearched(document.name, reason, () if reason in whole and len(numbers) == document.pages else tuple(numbers))
        for reason, numbers in (whole | partly).items()
        if numbers
    ]
