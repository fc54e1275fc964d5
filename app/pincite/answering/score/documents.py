"""Which of some documents a question means, from the words that it shares with each."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.answering.question.references import proper_names
from pincite.domain.library import Document
from pincite.domain.text import unaccented
from pincite.inference.trained import load_trained
from pincite.retrieval.terms import terms

DOCUMENT_FINDER = "document-finder"
FEATURES = (
    "file name, all",
    "file name, best",
    "card, all",
    "card, best",
    "names, all",
    "names, best",
    "opening",
    "text",
    "size",
    "thread",
    "none",
    "strangers",
    "stranger's paper",
    "stranger, named rival",
    "stranger, text",
)
_OPENING = 1200
_USUAL_LENGTH = 2000
_TEXTS_REMEMBERED = 256
_CAPITALISED = re.compile(r"\b[A-Z][^\W\d_]+")
_LOWER_CASE = re.compile(r"\b[a-z][^\W\d_]+")


class Candidate(NamedTuple):
    """A document with its amendments or drafts, or a run of emails."""

    documents: Sequence[Document]
    text: str
    is_in_thread: bool = False


class _Vocabulary(NamedTuple):
    terms: frozenset[str]
    counts: Counter[str]
    length: int
    opening: frozenset[str]
    names: dict[str, float]
    """The terms that it writes only with a capital, each with a weight that grows as it is repeated."""


def label_terms(document: Document) -> tuple[set[str], set[str]]:
    """Of its file's name, and of its card."""
    path = document.name.partition("/")[2].rpartition(".")[0] or document.name
    card = document.card
    return set(terms(unaccented(path))), set(terms(unaccented(" ".join([card.title, *card.parties, *card.aliases]))))


def features(question: str, candidates: Sequence[Candidate]) -> NDArray[np.float64]:
    """A row for each candidate, and a last one for none of them."""
    asked = set(terms(unaccented(question)))
    vocabularies = [_vocabulary(candidate.text) for candidate in candidates]
    labels = [[set().union(*part) for part in zip(*map(label_terms, c.documents), strict=True)] for c in candidates]
    known = [own.terms.union(*label) for own, label in zip(vocabularies, labels, strict=True)]
    # A word that one candidate alone has tells most.
    telling = {term: 1 / count for term in asked if (count := sum(term in own for own in known))}
    naming = {term: 1 / count for term in asked if (count := sum(term in f or term in c for f, c in labels))}
    usual, rows = 1 + sum(len(own.terms) for own in vocabularies) / len(candidates), []
    for candidate, own, label in zip(candidates, vocabularies, labels, strict=True):
        in_file, in_card = ([math.sqrt(naming[t] * telling[t]) for t in asked & part] for part in label)
        names = [telling[term] * own.names[term] for term in asked & own.names.keys()]
        best_and_all = [summary([0.0, *found]) for found in (in_file, in_card, names) for summary in (sum, max)]
        # A long document has nearly every word somewhere.
        dense = sum(telling[t] * math.log1p(_USUAL_LENGTH * own.counts[t] / own.length) for t in asked & own.terms)
        in_text = sum(telling[term] for term in asked & own.opening), dense
        rows.append([*best_and_all, *in_text, math.log((1 + len(own.terms)) / usual), candidate.is_in_thread])
    strangers = {term for name in proper_names(question) for term in terms(unaccented(name))} - telling.keys()
    kinds = {term for c in candidates for term in terms(c.documents[0].card.title)} & asked
    kinds -= {term for own in vocabularies for term in own.names}
    is_a_paper = any(first in strangers and second in kinds for first, second in pairwise(terms(unaccented(question))))
    # The paper that is missing would have shared as many ordinary words with the question as these do.
    rivals = (max(row[FEATURES.index(name)] for row in rows) if strangers else 0 for name in ("names, best", "text"))
    none = [1, min(len(strangers), 2), is_a_paper, *rivals]
    return np.array([*([*row, *[0] * len(none)] for row in rows), [*[0] * len(rows[0]), *none]], np.float64)


def log_odds(question: str, candidates: Sequence[Candidate]) -> NDArray[np.float64]:
    return np.asarray(features(question, candidates) @ load_trained(DOCUMENT_FINDER).arrays["weights"])


@lru_cache(_TEXTS_REMEMBERED)
def _vocabulary(text: str) -> _Vocabulary:
    text = unaccented(text)
    ordinary = set(_LOWER_CASE.findall(text))
    names = Counter(term for word in _CAPITALISED.findall(text) if word.lower() not in ordinary for term in terms(word))
    counts = Counter[str]()
    for word, count in Counter(text.split()).items():
        counts.update(dict.fromkeys(terms(word), count))
    every = frozenset(counts)
    weights = {term: math.log1p(min(count, 20)) for term, count in names.items() if term in every}
    return _Vocabulary(
        every, counts, max(counts.total(), _USUAL_LENGTH), every.intersection(terms(text[:_OPENING])), weights
    )
