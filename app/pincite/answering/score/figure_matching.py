"""How far a label accounts for a question's words, and how far the question asks for the label's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.answering.evidence.pool import Pool
from pincite.answering.score.figure_words import Lexicon, Meaning

Array = NDArray[Any]
_RESPELT = 0.85
_KINDRED = 0.7


class Match(NamedTuple):
    """Each has a row for each label. The first two have a column for each word of the thread."""

    exact: Array
    loose: Array
    """With whatever the word may stand for."""
    mass: Array
    """How much the label says."""
    asked: Array
    """How much of that the question has in the same words."""
    meant: Array
    """How much of it the question has in any words."""
    in_thread: Array
    held: Array
    """Which of the terms sought it has."""

    def share(self, part: Array) -> Array:
        return np.asarray(part / (self.mass + 0.05))


class Matching:
    def __init__(self, pool: Pool, meaning: Meaning, lexicon: Lexicon) -> None:
        self.meaning, self._lexicon = meaning, lexicon
        self.words = list(dict.fromkeys(word for needs in meaning.needs for word in needs))
        self._labels = [(precedent, label) for precedent in meaning.precedents for label in precedent.labels]
        linked = [*meaning.links.values(), *meaning.kin.values(), *pool.spellings.values()]
        terms = dict.fromkeys(
            [*self.words, *pool.sought, *(t for own in (*linked, *(x for _, x in self._labels)) for t in own)]
        )
        self._places = {term: at for at, term in enumerate(terms)}
        self._terms = frozenset(terms)
        self._exact, links, kin = np.zeros((3, len(terms), len(self.words)), np.float32)
        for at, word in enumerate(self.words):
            self._exact[self._places[word], at] = 1
            for term in pool.spellings.get(word, ()):
                self._exact[self._places[term], at] = _RESPELT
            for table, own in ((links, meaning.links), (kin, meaning.kin)):
                for term, weight in own.get(word, {}).items():
                    table[self._places[term], at] = weight
        # A word that stands for several terms together is accounted for only by most of them.
        self._loose = np.maximum(links / np.maximum(0.4, 0.7 * links.sum(0)), _KINDRED * kin)
        each = np.array([[needs.get(word, 0) for word in self.words] for needs in meaning.needs], np.float32)
        self.needs, self.last_needs = each[0], each[1:2].max(0, initial=0)
        self.older_needs = each[2:].max(0, initial=0)
        counts = np.array([max((own.get(term, 0) for own in pool.counts.values()), default=0) for term in terms])
        self.counts = np.array([counts[self._places[word]] for word in self.words])
        self.weights = self.needs / np.log(6 + self.counts) ** 1.5
        """How much each of the question's own words tells."""
        self.presence = np.maximum(self._exact, self._loose)[counts > 0].max(0, initial=0)
        """Whether the documents have each word, or one that it may stand for."""
        self._musts = np.array([lexicon.must(term) for term in terms], np.float32)
        is_own, sought = self.needs > 0, np.array([pool.sought.get(term, 0) for term in terms], np.float32)
        standing = np.maximum(self._exact, np.minimum(1, np.maximum(1.4 * links, _KINDRED * kin)))
        meant = np.maximum(standing[:, is_own].max(1, initial=0), sought * (len(each) == 1))
        wanted = [self._exact[:, is_own].max(1, initial=0), meant, np.maximum(standing.max(1, initial=0), meant)]
        self._wanted = np.array(wanted).T * self._musts[:, None]

    def match(self, labels: Sequence[frozenset[str]]) -> Match:
        distinct = {label: at for at, label in enumerate(dict.fromkeys(labels))}
        rows, held = [distinct[label] for label in labels], self._held(list(distinct))
        exact = np.minimum(1, held @ self._exact)
        loose = np.maximum(exact, np.minimum(0.9, held @ self._loose))
        mass = np.array(list(map(self._lexicon.mass, distinct)))[rows]
        asked, meant, in_thread = (held @ self._wanted)[rows].T
        return Match(exact[rows], loose[rows], mass, asked, meant, in_thread, held[rows])

    def recalled(self, label: Match, around: Match) -> tuple[Array, Array, Array, Array]:
        """How like a precedent's label each is, by three measures, and the words that this accounts for."""
        precedents = [precedent for precedent, _ in self._labels]
        theirs = self._held([own for _, own in self._labels]) * self._musts
        has_all = np.maximum(label.held, 0.75 * around.held) @ theirs.T / (theirs.sum(1) + 1e-6)
        alike = has_all**2 * ((label.held @ theirs.T + 0.1) / (label.mass[:, None] + 0.1))
        likeness, complete = np.array([(p.likeness, p.completeness**2) for p in precedents]).reshape(-1, 2).T
        words = np.array([[w in p.words for w in self.words] for p in precedents], bool)
        explained = ((alike * complete)[:, :, None] * words.reshape(len(precedents), len(self.words))).max(1, initial=0)
        best, contained = ((one * likeness).max(1, initial=0) for one in (alike, has_all**2))
        return best, alike @ likeness, contained, explained

    def covered(self, explained: Array, weights: Array | None = None) -> Array:
        weights = self.weights if weights is None else weights
        return np.asarray(explained @ weights / (weights.sum() + 0.01))

    def worst_missed(self, explained: Array) -> Array:
        return np.asarray(((1 - explained) * self.needs).max(-1, initial=0))

    def _held(self, labels: Sequence[frozenset[str]]) -> Array:
        places, width = self._places, len(self._places)
        held = np.zeros(len(labels) * width, np.float32)
        held[[at * width + places[term] for at, label in enumerate(labels) for term in label & self._terms]] = 1
        return held.reshape(len(labels), width)
