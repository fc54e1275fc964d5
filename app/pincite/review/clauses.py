"""A document as sentence-sized clauses, ranked against a column's question."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pincite.answering.chat.calls import Model
from pincite.answering.text.clauses import Provision, split_provisions
from pincite.answering.text.ranking import TYPICAL_TERMS, with_kin
from pincite.answering.text.snippets import Snippet, split_passage
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.reviews import Column
from pincite.inference.embedder import Embedder
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.retrieval.passages import split_page
from pincite.retrieval.question import parse_question
from pincite.retrieval.ranking import Query, make_query, relevance
from pincite.retrieval.terms import stems, terms
from pincite.review.precedents import Precedent

if TYPE_CHECKING:
    import numpy

_PASSAGE_CHARACTERS = 1500
_SHORTLIST = 20
_ALL_ROLES = ("made", "effective", "law", "other")
_ROLES = {"date": ("made", "effective"), "text": ("law",)}
_USUAL_SIMILARITY = 0.4
# Words that a question or a clause on any subject may use.
_FRAME = frozenset(
    stems(
        """agree agreement allow bar clause contract directly entitle forbid include indirectly just need not oblige
        obligation other otherwise party permit prevent prohibit provide provision require restrict restriction right
        subject trigger unless upon way""".split()
    )
)
_ALTERNATIVES = re.compile(r"(?:[\w'’-]+, )*[\w'’-]+,? or [\w'’-]+")
_DEFINES = re.compile(r"[\"”'’] (?:shall )?(?:means?|ha(?:s|ve) the meaning)\b")


class Candidate(NamedTuple):
    provision: Provision
    score: float


class Brief:
    """What to look for in a column: its question, and a clause such as would answer it. Made once for all rows."""

    def __init__(
        self, column: Column, glossary: Glossary, model: Callable[[], Model], embedder: Embedder | None
    ) -> None:
        self.column = column
        self.embedder = embedder
        self.precedent: Precedent | None = None
        self._glossary, self._model = glossary, model

    def guided_by(self, precedent: Precedent) -> "Brief":
        """A clause that a person has accepted is a better sample than the model's draft."""
        brief = Brief(self.column, self._glossary, self._model, self.embedder)
        brief.precedent, brief.role = precedent, self.role
        brief.sample = precedent.clause if precedent.present else self.sample
        return brief

    @cached_property
    def role(self) -> str:
        """Whether it asks for something that stands in set places and set words."""
        roles = _ROLES.get(self.column.type)
        chosen = next(iter(self._model().choose("column", self.column.question, _ALL_ROLES))) if roles else ""
        return chosen if chosen in (roles or ()) else ""

    @cached_property
    def sample(self) -> str:
        return self._model().write("draft_clause", self.column.question, 45)

    @cached_property
    def queries(self) -> list[Query]:
        texts = (self.column.question, self.sample or self.column.question)
        return [_query_for(text, self._glossary) for text in texts]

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

    @cached_property
    def provisions(self) -> list[Provision]:
        return split_provisions(self.document, self.pages)

    def ranked(self, brief: Brief, keep: Callable[[Provision], bool] = bool) -> list[Candidate]:
        """Words make the shortlist and meaning orders it, so that only a few provisions need a vector."""
        provisions = self.provisions
        texts = [(provision.caption, provision.text) for provision in provisions]
        asked, sampled = (relevance(with_kin(query, provisions), texts, TYPICAL_TERMS) for query in brief.queries)
        lexical = {i: 0.7 * asked[i].score + 0.5 * sampled[i].score for i, p in enumerate(provisions) if keep(p)}
        shortlist = sorted(lexical, key=lambda index: -lexical[index])[:_SHORTLIST]
        similar = self._similarities(shortlist, brief)
        scored = (Candidate(provisions[i], (lexical[i] + similar[i]) * _substance(provisions[i])) for i in shortlist)
        best_of_sentence: dict[str, Candidate] = {}
        for candidate in sorted(scored, key=lambda candidate: -candidate.score):
            best_of_sentence.setdefault(candidate.provision.sentence.text, candidate)
        return list(best_of_sentence.values())

    def _similarities(self, indexes: list[int], brief: Brief) -> dict[int, float]:
        if brief.embedder is None or brief.vectors is None:
            return dict.fromkeys(indexes, _USUAL_SIMILARITY)
        if missing := [index for index in indexes if index not in self._vectors]:
            texts = [self.provisions[index].for_model for index in missing]
            self._vectors |= zip(missing, brief.embedder.embed(texts), strict=True)
        return {index: float(brief.vectors @ self._vectors[index] @ (0.6, 0.3)) for index in indexes}


def _query_for(text: str, glossary: Glossary) -> Query:
    query = make_query(parse_question(text, Directory(())), glossary)
    concepts = [concept for concept in query.concepts if not _FRAME.issuperset(concept.own)] or list(query.concepts)
    # In "is consent or notice needed to sublet?", a clause with both says no more than a clause with one.
    for alternatives in _ALTERNATIVES.findall(text):
        named = set(terms(alternatives))
        if group := [concept for concept in concepts if named.issuperset(concept.own)]:
            wordings = dict.fromkeys(wording for concept in group for wording in (concept.own, *concept.others))
            either = group[0]._replace(others=tuple(wordings)[1:], entry=None)
            concepts = [either if concept is group[0] else concept for concept in concepts if concept not in group[1:]]
    return query._replace(concepts=tuple(concepts))


def _substance(provision: Provision) -> float:
    """A definition or a lead-in has the words of a term without being one."""
    return 0.85 if _DEFINES.search(provision.words) or provision.words.endswith(":") else 1.0
