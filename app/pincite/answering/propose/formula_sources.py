"""Which documents a question about figures is put to."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cache

from msgspec.structs import replace

from pincite.answering.question.figures import Asked
from pincite.domain.library import Document
from pincite.domain.periods import Period
from pincite.figures.cells import Figure
from pincite.matter.amending.binding import unbound
from pincite.matter.files import Files
from pincite.matter.links import is_amendment
from pincite.retrieval.choice import REPORTS, choose_documents, period_fit

_MOST_OF_A_PARTY = 4
_OFF_THE_THREAD = 0.6
_LINES_IN_ALL = 1.25
_SHORT = 6


class Outdated:
    """The figures of contracts that may no longer read as written. The clause reader reads those as amended."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._is_amended, self._changed_pages = cache(self._has_amendments), cache(self._pages_of_changed_tables)

    def __contains__(self, figure: Figure) -> bool:
        if figure.document.card.kind != "contract" or not self._is_amended(figure.document):
            return False
        return not figure.in_table or figure.page in self._changed_pages(figure.document)

    def _has_amendments(self, document: Document) -> bool:
        """An amendment counts too, since a later one may have changed it."""
        files = self._files
        is_linked = is_amendment(document) or files.links(document) or files.restatements(document)
        return bool(is_linked) or len(unbound(files.pages(document))) > 1

    def _pages_of_changed_tables(self, document: Document) -> Collection[int]:
        if self._files.restatements(document):
            return range(1, document.pages + 1)
        clauses = self._files.contract(document, date.today(), with_outside=True).text.clauses
        return {own.page for clause in clauses if clause.edits for own in clause.originals if own.block.table}


def likely_sources(asked: Asked, documents: Sequence[Document], cited: Collection[str] = ()) -> dict[Document, float]:
    """Of one party's documents, those that may hold the periods asked about. `cited` are those of the thread."""
    question = replace(asked.question, periods=asked.periods, mentions=())
    # Reports are weighed among themselves: a contract signed in a year does not displace the report on that year.
    reports = dict(choose_documents(question, [document for document in documents if document.card.kind in REPORTS]))
    fits = reports | {d: fit for d, fit in choose_documents(question, documents) if d not in reports}
    if not asked.periods:
        # With no period named, the present is meant, or whatever the thread is about.
        latest = max((d.card.fiscal_year or 0 for d in documents if d.card.kind == "annual report"), default=0)
        fits = {d: fit * 0.8 ** max(0, latest - (d.card.fiscal_year or latest)) for d, fit in fits.items()}
        if any(document.name in cited for document in fits):
            fits = {d: 1.0 if d.name in cited else fit * _OFF_THE_THREAD for d, fit in fits.items()}
    ranked = sorted(fits, key=lambda document: -fits[document])
    chosen = {document: fits[document] for document in ranked[:1]}
    for period in _periods_needed(asked) if ranked else ():
        best = max(ranked, key=lambda document: period_fit(document.card, period))
        if (fit := period_fit(best.card, period)) >= _OFF_THE_THREAD:
            # The later report's comparatives may do as well.
            chosen.setdefault(best, max(fits[best], min(fit, 0.9)))
    for document in ranked[1:_MOST_OF_A_PARTY]:
        if fits[document] >= (0.55 if len(chosen) < 2 else 0.9) or document.name in cited:
            chosen.setdefault(document, fits[document])
    return dict(list(chosen.items())[:_MOST_OF_A_PARTY])


def shares_of(sources: Mapping[Document, float]) -> dict[str, float]:
    """About as many lines are weighed however many documents there are."""
    weights = {
        d: fit**3 * (0.5 if d.pages <= _SHORT and d.card.kind not in REPORTS else 1) for d, fit in sources.items()
    }
    whole = sum(weights.values()) or 1.0
    return {document.name: min(1.0, _LINES_IN_ALL * weight / whole) for document, weight in weights.items()}


def _periods_needed(asked: Asked) -> list[Period]:
    periods = [*asked.periods, *asked.span[::3]]
    parts = [period for period in asked.periods if period.year and (period.quarter or period.months in (6, 9))]
    # A part of a year may have to be worked out from the year and the half-year.
    periods += [other for part in parts for other in (Period(part.year, 2), Period(part.year))]
    periods += [Period(p.year - 1) for p in asked.periods if p.year and p.months == 12 and (p.quarter or p.month)]
    return [period for period in periods if period.year]
