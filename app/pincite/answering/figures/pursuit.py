"""The search for one figure, as a goal of the loop."""

import calendar
import re
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from pincite.answering.chat.similarity import similarities
from pincite.answering.evidence.cells import Figure
from pincite.answering.figures.compute import Cited, Worked
from pincite.answering.figures.match import EXACT, PLAUSIBLE
from pincite.answering.figures.rows import combine_rows, described, named, pick_row
from pincite.answering.figures.select import Selection, Selector, distinct
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Grep, Move, Open, Read, Search
from pincite.answering.loop.policy import Digest
from pincite.answering.plan.formula import Need
from pincite.answering.plan.labels import core
from pincite.domain.periods import years_in
from pincite.domain.text import listed
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.question import STATEMENTS
from pincite.retrieval.statements import primary_pages
from pincite.retrieval.terms import terms

WORTH_OPENING = 0.4
_SHORT_DOCUMENT, _HITS, _EMBEDDED = 3, 20, 300
_LEAST_LIKENESS, _NEAR_THE_BEST, _NEARLY = 0.55, 0.6, 0.62
_MOST_ROUNDS_FOR_PARTS = 12
_ADJUSTED = re.compile(r"\b(?:adj(?:usted)?|non-?gaap|underlying|pro ?forma)\b", re.I)


class FigureGoal:
    def __init__(self, investigation: Investigation, need: Need, selector: Selector) -> None:
        self._investigation, self._need, self._selector = investigation, need, selector
        documents = investigation.sources.documents
        self._within = {
            name: fit
            for name, fit in selector.fits.items()
            if fit >= WORTH_OPENING or documents[name].card.kind not in REPORTS
        }
        self._has_looked = False
        self._shown: set[Figure] = set()
        self._judged: list[tuple[float, Figure]] = []
        self.selection = Selection()
        self.nearest: list[Figure] = []

    def settle(self) -> Worked | None:
        """A row found in passing may have a better rival on a page that nobody has looked for yet."""
        self.selection = self._selector.select()
        investigation = self._investigation
        is_plain = self.selection.score >= EXACT and investigation.router.lane == "fast" and self._was_the_query()
        may_stop = (
            self._has_looked or is_plain or self.selection.score > 1.2 or not investigation.router.may_investigate
        )
        return self.selection.worked if may_stop else None

    def _was_the_query(self) -> bool:
        return len(self._investigation.question.topic.split()) <= len(self._need.phrase.split()) + 5

    def obvious_moves(self) -> Iterator[Move]:
        investigation, need = self._investigation, self._need
        documents = [investigation.sources.documents[name] for name in self._within]
        if sum(document.pages for document in documents) <= _SHORT_DOCUMENT and investigation.all_tools:
            for document in documents:
                yield Read(f"Read {document.name}, for {need}.", document.name, tuple(range(1, document.pages + 1)))
        if self._within and not investigation.has_read_all(self._within):
            yield Search(f"Look for {need}.", str(replace(need, back=0)), self._within, _HITS)
            if documents[0].card.kind in REPORTS and self.selection.score < 1.2:
                yield Grep(f"Look for the exact words “{need.phrase}”.", documents[0].name, need.phrase, pages=8)
        if documents and documents[0].card.kind in REPORTS and not self.selection.worked and investigation.all_tools:
            yield from self._to_the_statements(documents[0].name)
        self._has_looked = True
        barren = 0
        for _ in range(_MOST_ROUNDS_FOR_PARTS):
            if not (parts := len(self.selection.parts)) or not self.selection.missing or barren > 1:
                return
            yield self._for_missing_parts()
            barren = barren + 1 if len(self.selection.parts) == parts else 0

    def _to_the_statements(self, name: str) -> Iterator[Move]:
        """A figure in everyday words shares none with its row."""
        overview = self._investigation.open(Open(f"Find the statements of {name}.", name))
        if overview and not any(c.score >= PLAUSIBLE for c in self._selector.near_matches()):
            pages = (page for kind in STATEMENTS for page in primary_pages(overview.contents.tables, kind))
            yield Read(f"Read the rows that the statements of {name} have.", name, tuple(pages))

    def _for_missing_parts(self) -> Move:
        need, selection = self._need, self.selection
        names = [calendar.month_name[period.month] if period.month else str(period) for period in selection.missing]
        reason = f"{len(names)} of {len(names) + len(selection.parts)} parts of {need} are missing: {listed(names)}."
        query = f"{need.phrase} {' '.join(name.lower() for name in names)} {need.period.year}"
        return Search(reason, query, dict.fromkeys(self._selector.fits, 1.0), unseen=True)

    def consult(self) -> Worked | None:
        if self.selection.worked or self._need.exact or self.selection.missing or not self._is_of_one_company():
            return self.selection.worked
        count = self._investigation.run.profile.candidates
        rows = list(self.selection.tied[:count]) or self._likeliest(count)
        self.nearest = self.nearest or rows
        if len(set(map(described, rows))) < len(rows) and self.selection.tied:
            return None  # Only the user can tell them apart.
        if self._selector.has_a_line and not self.selection.tied:
            return None  # Another row would be another thing.
        self._shown |= set(rows)
        investigation, need = self._investigation, self._need
        close = {c.figure for c in self._selector.near_matches() if c.score >= _NEARLY}
        close |= {row for row in rows if self._is_spelt_out(row)}
        chosen = (
            pick_row(investigation, need, rows, close, self._judged, are_tied=bool(self.selection.tied))
            if rows
            else None
        )
        if chosen is None:
            parts = combine_rows(investigation, need, rows) if rows else []
            return self._selector.combined(parts) if parts else None
        worked = self._selector.accept(chosen)
        note = f"“{self._need.phrase}” is read as “{named(chosen)}”."
        return worked._replace(note=note) if isinstance(worked, Cited) else worked

    def _is_spelt_out(self, figure: Figure) -> bool:
        """The need has the row's whole label, which is no general term, and hardly more."""
        label, own = core(figure.row), core(self._need.phrase)
        is_general = any(entry for _, _, entry in self._investigation.run.glossary.scan(terms(figure.row)))
        return figure.in_table and bool(label) and label <= own and len(own - label) <= 2 and not is_general

    def _is_of_one_company(self) -> bool:
        """The model would take any company's row for the one that was not recognised."""
        sources = self._investigation.sources
        return bool(sources.question.mentions) or len(sources.companies) < 2

    def _likeliest(self, count: int) -> list[Figure]:
        """The rows not yet shown that are nearest to the need, in words and in meaning."""
        investigation = self._investigation
        by_words = {c.figure: c.score for c in reversed(self._selector.near_matches())}
        ranks = investigation.evidence.ranks
        rows = dict.fromkeys([*reversed(by_words), *self._selector.rows_in_period()])
        pool = [f for f in rows if f.document.name in self._within and not any(map(f.agrees_with, self._shown))]
        # The model takes one loan that is named for a year for all that falls due in it.
        year = self._need.period.year
        pool = [
            f for f in pool if not (year and f.period.year not in (None, year, year + 1) and year in years_in(f.row))
        ]
        # It takes a share of an amount for the amount.
        pool = [f for f in pool if not self._selector.is_a_share_of_it(f)]
        # It takes an adjusted figure for the one that the accounts report.
        pool = [f for f in pool if not _ADJUSTED.search(f.row) or _ADJUSTED.search(investigation.question.text)]
        # It takes the whole company's row for that of a product or a place which the report does not give.
        names = [
            own
            for name in investigation.sources.unknown_names
            if (own := set(terms(name))) <= set(terms(self._need.phrase))
        ]
        pool = [f for f in pool if all(_mentions(f, name) for name in names)]
        pool.sort(key=lambda f: (-by_words.get(f, 0), not f.statement, ranks.get((f.document.name, f.page), 0)))
        labels = [_label(figure) for figure in pool[:_EMBEDDED]]
        # Words that the model added to the need's own are its guess at the row's name.
        own = set(terms(self._need.phrase))
        added = [
            w for text in investigation.rewordings[-1:] for w in text.split() if w.isalpha() and set(terms(w)) - own
        ]
        embedder = investigation.run.resources.embedder()
        alike = similarities(self._need.phrase, labels, embedder)
        if added:
            alike = [a + b for a, b in zip(alike, similarities(" ".join(added), labels, embedder), strict=True)]
        scores = {
            f: (by_words.get(f, 0.0) + value) * self._within[f.document.name] ** 0.25
            for f, value in zip(pool, alike, strict=False)
        }
        ranked = sorted(scores, key=lambda figure: -scores[figure])[: 4 * count]
        bar = max(_LEAST_LIKENESS, _NEAR_THE_BEST * scores[ranked[0]]) if ranked else 0
        return distinct([figure for figure in ranked if scores[figure] >= bar])[:count]

    def digest(self) -> Digest | None:
        investigation = self._investigation
        is_hopeless = self._need.exact or self.selection.missing or self.selection.tied or not self._is_of_one_company()
        if is_hopeless or investigation.has_read_all(self._within):
            return None
        return Digest(str(self._need), [figure.row for figure in self.nearest], self._within)

    def leads(self) -> Hashable:
        near = self._selector.near_matches()
        return len(self._selector.select().parts), tuple(c.figure for c in near[:3] if c.score >= PLAUSIBLE)


def _label(figure: Figure) -> str:
    return described(figure) if len(figure.row.split()) < 3 or not figure.in_table else figure.row


def _mentions(figure: Figure, name: set[str]) -> bool:
    around = terms(" ".join([figure.title, *figure.parents, figure.column, figure.quote]))
    return any(term[:5] == other[:5] for term in name for other in around)
