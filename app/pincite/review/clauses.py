"""A document as sentence-sized clauses, ranked against a column's question."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pincite.answering.snippets import Snippet, split_passage
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.reviews import Column
from pincite.inference.embedder import Embedder
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.retrieval.passages import split_page
from pincite.retrieval.question import parse_question
from pincite.retrieval.ranking import Concept, Query, make_query, relevance
from pincite.retrieval.terms import terms

if TYPE_CHECKING:
    import numpy

_PASSAGE_CHARACTERS = 1500
_SHORTLIST = 40
_ROOT = 6
_TYPICAL_TERMS = 25


class Brief:
    """What to look for in a column: its question, and a clause such as would answer it. Made once for all rows."""

    def __init__(
        self, column: Column, glossary: Glossary, draft: Callable[[str], str], embedder: Embedder | None
    ) -> None:
        self.column = column
        self.embedder = embedder
        self._glossary, self._draft = glossary, draft

    @cached_property
    def sample(self) -> str:
        return self._draft(self.column.question)

    @cached_property
    def queries(self) -> list[Query]:
        texts = (self.column.question, self.sample or self.column.question)
        return [make_query(parse_question(text, Directory(())), self._glossary) for text in texts]

    @cached_property
    def vectors(self) -> "numpy.ndarray | None":
        return (
            self.embedder.embed([self.column.question, self.sample or self.column.question]) if self.embedder else None
        )


class Clauses:
    def __init__(self, document: Document, pages: Sequence[Page]) -> None:
        self.document = document
        self.pages = pages
        self._vectors: dict[int, numpy.ndarray] = {}

    @cached_property
    def all(self) -> list[Snippet]:
        passages = (passage for page in self.pages for passage in split_page(page, _PASSAGE_CHARACTERS))
        return [snippet for passage in passages for snippet in split_passage(self.document, passage)]

    def ranked(self, brief: Brief, keep: Callable[[Snippet], bool] = bool) -> list[Snippet]:
        """Words make the shortlist and meaning orders it, so that only a few clauses need a vector."""
        texts = [(clause.passage.heading, clause.for_model) for clause in self.all]
        asked, sampled = (relevance(self._with_kin(query), texts, _TYPICAL_TERMS) for query in brief.queries)
        lexical = {
            i: 0.8 * asked[i].score + 0.7 * sampled[i].score for i, clause in enumerate(self.all) if keep(clause)
        }
        shortlist = sorted(lexical, key=lambda index: -lexical[index])[:_SHORTLIST]
        similar = self._similarities(shortlist, brief)
        scored = (
            self.all[i]._replace(score=lexical[i] + 0.8 * similar[i], coverage=asked[i].coverage, similarity=similar[i])
            for i in shortlist
        )
        return sorted(scored, key=lambda clause: -clause.score)

    @cached_property
    def _families(self) -> dict[str, list[tuple[str, ...]]]:
        families = defaultdict(list)
        for term in sorted({term for clause in self.all for term in terms(clause.for_model)}):
            families[term[:_ROOT]].append((term,))
        return families

    def _with_kin(self, query: Query) -> Query:
        """A stemmer keeps "indemnify" apart from "indemnity"; the first letters bring them together."""

        def widened(concept: Concept) -> Concept:
            kin = self._families.get(concept.own[0][:_ROOT], []) if len(concept.own) == 1 else []
            return concept._replace(others=(*concept.others, *(other for other in kin if other != concept.own)))

        return query._replace(concepts=tuple(map(widened, query.concepts)))

    def _similarities(self, indexes: list[int], brief: Brief) -> dict[int, float]:
        if brief.embedder is None or brief.vectors is None:
            return dict.fromkeys(indexes, 0.4)
        if missing := [index for index in indexes if index not in self._vectors]:
            self._vectors |= zip(missing, brief.embedder.embed([self.all[i].for_model for i in missing]), strict=True)
        return {index: float((brief.vectors @ self._vectors[index]).mean()) for index in indexes}
