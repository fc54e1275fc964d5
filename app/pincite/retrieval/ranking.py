"""Rank passages against a topic. Statistics come from the passages given, so hidden text cannot move a score."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pincite.domain.documents import Statement, row_text
from pincite.domain.library import Passage
from pincite.retrieval.glossary import Entry, Glossary, Topic
from pincite.retrieval.question import Question
from pincite.retrieval.terms import STOPWORDS, terms, words

_EXCERPT_ROWS = 8


class Concept(NamedTuple):
    """One thing a question speaks of, in each wording that would count as finding it."""

    own: tuple[str, ...]
    others: tuple[tuple[str, ...], ...] = ()
    entry: Entry | None = None
    telling: tuple[tuple[str, ...], ...] = ()
    """Wordings that state the answer rather than merely mention its subject."""


class Query(NamedTuple):
    concepts: tuple[Concept, ...]
    index_words: str
    statements: tuple[Statement, ...]
    """The statements that hold the figures, when the question is mostly about figures."""


def make_query(question: Question, glossary: Glossary) -> Query:
    topic = question.topic if terms(question.topic) else question.text
    found = terms(topic)
    concepts: dict[tuple[str, ...], Concept] = {}
    wordings = [word for word in words(topic) if word not in STOPWORDS]
    statements = list(question.statements)
    for start, end, entry in glossary.scan(found):
        own = found[start:end]
        if entry is None:
            concepts[own] = Concept(own)
            continue
        names = [*entry.names, *(entry.finds if isinstance(entry, Topic) else ())]
        others = tuple(dict.fromkeys(terms(name) for name in names if terms(name) != own))
        concepts[own] = Concept(own, others, entry, tuple(map(terms, names[len(entry.names) :])))
        wordings += [word for name in names for word in words(name) if word not in STOPWORDS]
        statements += glossary.statements_of(entry)
    figures = sum(len(c.own) for c in concepts.values() if c.entry and not isinstance(c.entry, Topic))
    mostly_figures = question.statements or figures >= 0.4 * sum(len(c.own) for c in concepts.values())
    homes = tuple(dict.fromkeys(statements)) if mostly_figures else ()
    return Query(tuple(concepts.values()), " ".join(dict.fromkeys(wordings)), homes)


def _padded(some_terms: Sequence[str]) -> str:
    return f" {' '.join(some_terms)} "


class _Counter:
    """Counts a query's concepts in texts. A wording is looked for only where its first term is."""

    def __init__(self, concepts: Sequence[Concept]) -> None:
        self._concepts = concepts
        self._own = [_padded(concept.own) for concept in concepts]
        self._others: dict[str, list[tuple[int, str]]] = {}
        for index, concept in enumerate(concepts):
            for other in filter(None, concept.others):
                self._others.setdefault(other[0], []).append((index, _padded(other)))
        self._sought = {term for concept in concepts for term in concept.own} | self._others.keys()
        self._counted: dict[str, tuple[str, list[float]]] = {}

    def count(self, text: str) -> tuple[str, list[float]]:
        """The text's terms between spaces, and how often it has each concept."""
        if text not in self._counted:
            found = terms(text)
            padded = _padded(found)
            self._counted[text] = padded, self._occurrences(padded, self._sought.intersection(found))
        return self._counted[text]

    def _occurrences(self, padded: str, present: set[str]) -> list[float]:
        counts = [0.0] * len(self._concepts)
        for term in present:
            for index, wording in self._others.get(term, ()):
                if wording in padded:
                    counts[index] += min(2, padded.count(wording))
        for index, concept in enumerate(self._concepts):
            if present.isdisjoint(concept.own):
                counts[index] *= 0.7
            else:
                whole = padded.count(self._own[index]) + 0.7 * counts[index]
                counts[index] = whole or 0.3 * (sum(term in present for term in concept.own) / len(concept.own)) ** 2
        return counts


def _importance(concept: Concept) -> float:
    """A term of art says more about a question than its everyday words, however rare those are."""
    return float(len(concept.own) ** 0.5) * (1.6 if concept.entry else 1.0)


class Relevance(NamedTuple):
    score: float
    coverage: float
    """The share of the query, by weight, that the text holds."""


def relevance(query: Query, texts: Sequence[tuple[str, str]], typical_terms: int = 70) -> list[Relevance]:
    """BM25 over concepts for each (heading, body), with credit for a heading and for words that stand together."""
    counter = _Counter(query.concepts)
    padded, counts = [], []
    for heading, body in texts:
        (heading, in_heading), (body, in_body) = counter.count(heading), counter.count(body)
        padded.append((heading, body))
        counts.append([below + 1.5 * above for below, above in zip(in_body, in_heading, strict=True)])
    weights = [
        math.log(1.5 + len(texts) / (0.5 + sum(row[index] >= 0.7 for row in counts))) * _importance(concept)
        for index, concept in enumerate(query.concepts)
    ]
    total = sum(weights) or 1.0
    pairs = [f" {a.own[-1]} {b.own[0]} " for a, b in pairwise(query.concepts)]
    telling = [_padded(wording) for concept in query.concepts for wording in concept.telling]
    results = []
    for (heading, body), row in zip(padded, counts, strict=True):
        if not any(row):
            results.append(Relevance(0.0, 0.0))
            continue
        damping = 0.7 * (0.6 + 0.4 * min(body.count(" ") / typical_terms, 2.5))
        score = (
            sum(weight * count * 1.7 / (count + damping) for weight, count in zip(weights, row, strict=True)) / total
        )
        coverage = sum(weight * min(1.0, count / 0.7) for weight, count in zip(weights, row, strict=True)) / total
        together = sum(pair in body or pair in heading for pair in pairs) / max(2, len(pairs))
        score = score * (0.6 + 0.4 * coverage) * (1 + 0.5 * together)
        score *= 1 + 0.25 * min(2, sum(wording in body for wording in telling))
        results.append(Relevance(score, coverage))
    return results


def excerpt(query: Query, passage: Passage) -> str:
    """A long table is shown by its header and the rows that match."""
    table = passage.table
    if table is None:
        return passage.text
    grid = table.grid()
    header, body = grid[: len(grid) - len(table.rows)], grid[len(grid) - len(table.rows) :]
    scores = relevance(query, [("", " ".join(row)) for row in body], typical_terms=8)
    best = sorted(sorted(range(len(body)), key=lambda index: -scores[index].score)[:_EXCERPT_ROWS])
    if len(body) > _EXCERPT_ROWS:
        best = [index for index in best if scores[index].score] or best
    return "\n".join(filter(None, [table.title, *(row_text(row) for row in header + [body[i] for i in best])]))
