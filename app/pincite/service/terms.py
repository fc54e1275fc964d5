"""The search-term report: every hit of each term, and everything that could not be searched."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from pincite.domain.errors import CancelledError, NotFoundError
from pincite.domain.library import Denial, Document, Match
from pincite.domain.rights import REDACTED
from pincite.gate.tools import Tools
from pincite.review.term_logic import Dated, Words, holds, leaves
from pincite.review.term_report import PageHits, Term, TermReport, Unsearched, parse_terms, tally
from pincite.service.session import Session

_CLOSED = "Closed to your search by the policy."
_NO_TEXT = "No text: blank, or a picture that was not read."
_PARTLY_HIDDEN = "Searched, except for redacted text."
_UNDATED = "Its card has no date, so before: and after: pass it over."
_CONTEXT = 60
_FIRST_CHARACTER = r"\A\s*\S"


def term_report(
    session: Session, terms: Sequence[str], *, scope: Sequence[str] = (), should_stop: Callable[[], bool] = bool
) -> TermReport:
    """A stop raises `CancelledError`, since a part of the counts would pass for the whole."""
    parsed = parse_terms(terms)
    texts = tuple(term.text for term in parsed)
    with session.task("terms", scope, "; ".join(texts)) as task:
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
            hits += tally(term, [(m.document, m.page, m.text) for m in _matches(tools, term, documents)])
        if any(isinstance(leaf, Dated) for term in parsed for leaf in leaves(term.condition)):
            unsearched += [Unsearched(d.name, _UNDATED) for d in documents if not d.card.period_end]
        unsearched.sort(key=lambda entry: entry.document)
        return TermReport(texts, tuple(sorted(searched)), tuple(hits), tuple(unsearched))


def _matches(tools: Tools, term: Term, documents: Sequence[Document]) -> list[Match]:
    matches = _grep(tools, term.expression, context=_CONTEXT)
    if isinstance(term.condition, Words):
        return matches
    having = {
        leaf.expression: _pages(_grep(tools, leaf.expression))
        for leaf in leaves(term.condition)
        if isinstance(leaf, Words)
    }

    def qualifies(document: Document) -> bool:
        return holds(term.condition, lambda expression: document.name in having[expression], document.card.period_end)

    chosen = {document.name for document in documents if qualifies(document)}
    return [match for match in matches if match.document in chosen]


def _grep(tools: Tools, pattern: str, *, regex: bool = True, context: int = 0) -> list[Match]:
    matches = tools.grep(pattern, regex=regex, context=context)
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
