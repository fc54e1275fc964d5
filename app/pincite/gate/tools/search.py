"""Hybrid search behind the gate: documents first, then pages from the index, then passages of the redacted pages."""

import math
from collections import Counter
from collections.abc import Collection, Mapping

from pincite.domain.documents import Page
from pincite.domain.errors import ModelMissingError
from pincite.domain.library import Document, Hit, Passage
from pincite.gate.access import Access
from pincite.gate.release.pages import closed_before
from pincite.gate.tools.candidates import Candidates, index_filter
from pincite.gate.vault import View, vector_fingerprint
from pincite.inference.encoder import FINDER
from pincite.inference.models import load_encoder
from pincite.inference.trained import provenance
from pincite.retrieval.choice import REPORTS, choose_documents
from pincite.retrieval.passages import split_page
from pincite.retrieval.question import Question, parse_question
from pincite.retrieval.ranking import Query, excerpt, make_query, relevance
from pincite.retrieval.statements import primary_pages
from pincite.retrieval.terms import terms, words

_LIKELY = 0.75
_MENTIONED_ELSEWHERE = 0.7
_LEAST_SIMILARITY = 0.3
_STATEMENT_SCORE = 1.6
_DOCUMENTS_WITH_STATEMENTS = 3
_REORDERED = 30
_Scored = tuple[float, Document, Passage]


class Search:
    def __init__(self, access: Access, view: View, text: str, within: Mapping[str, float] | None) -> None:
        self._access, self._view, self._vault = access, view, access.vault
        self._question: Question = parse_question(text, view.directory)
        self._query: Query = make_query(self._question, self._vault.glossary)
        searchable = list(view.searchable)
        if within is None:
            self._fits = dict(choose_documents(self._question, searchable))
            self._others = [d for d in searchable if d not in self._fits and d.card.kind not in REPORTS]
        else:
            self._fits = {document: within[document.name] for document in searchable if document.name in within}
            self._others = []

    def hits(self, limit: int, per_page: int, seen: Collection[tuple[str, int]], *, by_meaning: bool) -> list[Hit]:
        allowed = self._allowed(self._fits, seen)
        budget = max(self._vault.settings.ranking.candidate_pages, 2 * limit)
        likely = {document: pages for document, pages in allowed.items() if self._fits[document] >= _LIKELY}
        wanted: dict[Document, set[int]] = {}
        statements = self._statement_pages(likely)
        similar = self._similar(likely or allowed, budget // 2)
        proposed = self._by_words(likely, budget)
        proposed += self._by_words({d: pages for d, pages in allowed.items() if d not in likely}, budget // 3)
        for document, number in [*proposed, *statements, *(key[:2] for key in similar)]:
            wanted.setdefault(document, set()).add(number)
        pages = self._access.fetch(wanted, self._view.rights) + self._mentions_elsewhere(seen)
        size = self._vault.settings.chunking.passage_characters
        passages = [(document, passage) for document, page in pages for passage in split_page(page, size)]
        ranked = self._rank(passages, statements, similar)
        if by_meaning:
            ranked = self._reordered(ranked)
        taken: Counter[tuple[str, int]] = Counter()
        hits: list[Hit] = []
        for _, document, passage in ranked:
            taken[document.name, passage.page] += 1
            if taken[document.name, passage.page] <= per_page and len(hits) < limit:
                hits.append(Hit(document.name, passage, excerpt(self._query, passage)))
        return (hits + self._by_card())[:limit]

    def _allowed(self, documents: Collection[Document], seen: Collection[tuple[str, int]]) -> dict[Document, list[int]]:
        allowed = {document: self._view.searchable[document] for document in documents}
        if seen:
            allowed = {d: [page for page in pages if (d.name, page) not in seen] for d, pages in allowed.items()}
        return {document: pages for document, pages in allowed.items() if pages}

    def _by_words(self, allowed: dict[Document, list[int]], limit: int, extra: str = "") -> list[tuple[Document, int]]:
        if sum(map(len, allowed.values())) <= limit:
            return [(document, number) for document, numbers in allowed.items() for number in numbers]
        sought = f"{self._query.index_words} {extra}".split()
        return Candidates(self._vault, self._view.rights).best(sought, allowed, limit)

    def _statement_pages(self, likely: dict[Document, list[int]]) -> list[tuple[Document, int]]:
        """A figure's home statement rarely shares a word with the question."""
        if not self._query.statements:
            return []
        found = []
        for document in list(likely)[:_DOCUMENTS_WITH_STATEMENTS]:
            tables = [t for t in self._vault.library.catalogue.contents(document).tables if t.page in likely[document]]
            found += [(document, page) for kind in self._query.statements for page in primary_pages(tables, kind)]
        return found

    def _similar(self, allowed: dict[Document, list[int]], limit: int) -> dict[tuple[Document, int, int], float]:
        settings = self._vault.settings
        embedded = {document: pages for document, pages in allowed.items() if document.vectors}
        embedder = self._vault.embedder() if embedded and settings.ranking.vector_weight else None
        if embedder is None:
            return {}
        embedded = {document: self._shown_as_stored(document, pages) for document, pages in embedded.items()}
        by_id = {document.id: document for document in embedded}
        fingerprint = vector_fingerprint(embedder.fingerprint, settings.chunking.passage_characters)
        vector = embedder.embed([self._question.topic or self._question.text])[0]
        found = self._vault.library.index.search_vectors(fingerprint, vector, index_filter(embedded), limit)
        return {(by_id[i], page, at): value for (i, page, at), value in found.items() if value >= _LEAST_SIMILARITY}

    def _shown_as_stored(self, document: Document, pages: list[int]) -> list[int]:
        """Vectors were made from the stored text, so they must not rank a page that hides or gives back any."""
        allowed = self._view.rights.on(document.name)
        if allowed.is_unaltered:
            return pages
        unredacted = [number for number in pages if not allowed.hidden_classes(number)]
        if len(allowed.zones) == 1:
            return unredacted
        with_tables = {table.page for table in self._vault.library.catalogue.contents(document).tables}
        return [number for number in unredacted if not (number in with_tables and closed_before(number, allowed))]

    def _mentions_elsewhere(self, seen: Collection[tuple[str, int]]) -> list[tuple[Document, Page]]:
        """Letters and memos speak of a company without being carded under it."""
        names = [word for mention in self._question.mentions for word in words(mention.name)[:1]]
        wanted: dict[Document, set[int]] = {}
        for document, number in self._by_words(self._allowed(self._others, seen), 10, " ".join(names)):
            wanted.setdefault(document, set()).add(number)
        pages = self._access.fetch(wanted, self._view.rights)
        return [(document, page) for document, page in pages if set(names) <= set(words(page.text))]

    def _rank(
        self,
        passages: list[tuple[Document, Passage]],
        statements: list[tuple[Document, int]],
        similar: dict[tuple[Document, int, int], float],
    ) -> list[_Scored]:
        relevances = relevance(self._query, [(passage.heading, passage.text) for _, passage in passages])
        # Where the words are found they rank better than vectors do, so vectors count as far as the words fall short.
        shortfall = max(0.0, 1 - max((found.coverage for found in relevances), default=0.0))
        weight = self._vault.settings.ranking.vector_weight * shortfall
        years = [str(period.year) for period in self._question.periods if period.year]
        nearest = max(similar.values(), default=1.0)
        scored = []
        for (document, passage), (score, coverage) in zip(passages, relevances, strict=True):
            if coverage < 0.08:
                score = 0.0
            if similarity := similar.get((document, passage.page, passage.position)):
                score += weight * 1.5 * (similarity / nearest) ** 3
            if passage.table and passage.table.statement and (document, passage.page) in statements:
                score = _STATEMENT_SCORE + score / 2
            if years and not any(year in passage.text or year in passage.heading for year in years):
                score *= 0.9
            if score:
                scored.append((score * self._fits.get(document, _MENTIONED_ELSEWHERE) ** 1.5, document, passage))
        scored.sort(key=lambda item: (-item[0], item[1].name, item[2].page, item[2].position))
        return scored

    def _reordered(self, ranked: list[_Scored]) -> list[_Scored]:
        """The finder bridges everyday and legal words. Without it, the order by words stands."""
        best, rest = ranked[:_REORDERED], ranked[_REORDERED:]
        texts = [f"{passage.heading} {excerpt(self._query, passage)}" for _, _, passage in best]
        try:
            finder = load_encoder(FINDER, threads=self._vault.settings.models.threads)
        except ModelMissingError:
            return ranked
        weight = provenance(FINDER).thresholds["search weight"]
        found = zip(best, finder.read(self._question.text, texts), strict=True)
        return [one for one, _ in sorted(found, key=lambda p: -math.log(p[0][0]) - weight * p[1].relevance)] + rest

    def _by_card(self) -> list[Hit]:
        """A document that may be known of but not read is found by its name, title, kind and period only."""
        sought = set(terms(self._question.topic))
        named = {document.name for mention in self._question.mentions for document in mention.documents}
        hits = []
        for document, fit in self._fits.items():
            if (
                fit >= _LIKELY
                and not self._view.searchable[document]
                and "read" not in self._view.rights.on(document.name).actions
            ):
                card = document.card
                summary = " · ".join(
                    str(part) for part in (card.title, card.kind, card.fiscal_year or card.period_end) if part
                )
                if document.name in named or sought & set(terms(f"{document.name} {summary}")):
                    hits.append(Hit(document.name, None, summary))
        return hits
