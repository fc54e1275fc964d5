"""What a question's words stand for in labels, as learnt from questions and the rows that answer them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.answering.question.figures import Asked, Said, surroundings
from pincite.inference.trained import Arrays, load_trained
from pincite.retrieval.figure_lines import line_terms
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.ranking import make_query

MODEL = "label-words"
RARE = "a rare word"
Weights = dict[str, float]
_MOST_ADDED = 40
_MOST_PRECEDENTS = 8
_SYNONYM = 0.45
_LEARNT = 0.8
_KINDRED = 0.45
_OF_A_PAIR = 0.6
_FADING = (1.0, 0.6, 0.45, 0.35, 0.3, 0.3, 0.3)


class Precedent(NamedTuple):
    """Some words like the question's, and the labels that they have stood for."""

    words: frozenset[str]
    labels: list[frozenset[str]]
    completeness: float
    """How much of its words the question has."""
    likeness: float


class Meaning(NamedTuple):
    needs: list[Weights]
    """For each turn, the chance that each word is part of the name of what is asked for."""
    links: dict[str, Weights]
    kin: dict[str, Weights]
    precedents: list[Precedent]


class Lexicon:
    def __init__(self, arrays: Arrays) -> None:
        self._links, self._kin = (dict(map(_halves, unpacked(arrays[name]))) for name in ("links", "kin"))
        self._needs, self._musts = (_weights(unpacked(arrays[name]), "\t") for name in ("needs", "musts"))
        pairs = [_halves(line) for line in unpacked(arrays["precedents"])]
        self._precedents = [(words.split(), labels) for words, labels in pairs]
        holding = defaultdict(list)
        for at, (words, _) in enumerate(self._precedents):
            for word in words:
                holding[word].append(at)
        self._holding = {word: (np.array(own), math.log(1 + len(pairs) / len(own))) for word, own in holding.items()}
        self._masses = np.array([sum(self._holding[word][1] for word in words) for words, _ in self._precedents])
        self.mass = lru_cache(50_000)(self._mass)

    def must(self, term: str) -> float:
        """The chance that a question about a label mentions this term of it, in whatever words."""
        return self._musts.get(term, self._musts[RARE])

    def _mass(self, label: frozenset[str]) -> float:
        return sum(map(self.must, label))

    def meaning(self, asked: Asked) -> Meaning:
        links: dict[str, Weights] = defaultdict(dict)
        for words in (said.words for said in asked.turns):
            for key in keys_of(words):
                for word in key.split() if key in self._links else ():
                    _raise(links[word], _weights(self._links[key].split(",")), 1 if word == key else _OF_A_PAIR)
        needs = [self.needs(said) for said in asked.turns]
        kin = {word: _weights(self._kin[word].split(",")) for own in needs for word in own if word in self._kin}
        return Meaning(needs, dict(links), kin, self._recalled(needs[0]))

    def needs(self, said: Said) -> Weights:
        found, known = Weights(), self._needs
        for word, around in surroundings(said):
            odds = known.get(f"word {word}", known[RARE]) + sum(known.get(name, 0) for name in around)
            found[word] = max(found.get(word, 0), 1 / (1 + math.exp(-odds)))
        return found

    def _recalled(self, needs: Weights) -> list[Precedent]:
        had, covered = np.zeros((2, len(self._masses)))
        for word in (word for word in needs if word in self._holding):
            places, rarity = self._holding[word]
            had[places] += rarity * min(1.0, 0.6 + needs[word])
            covered[places] += needs[word]
        completeness = had / self._masses
        likeness = completeness**2 * (0.25 + 0.75 * covered / (sum(needs.values()) + 0.05))
        found = []
        for at in np.argsort(-likeness, kind="stable")[:_MOST_PRECEDENTS].tolist():
            words, labels = self._precedents[at]
            each = [frozenset(label.split()) for label in labels.split(",")]
            found += [Precedent(frozenset(words), each, completeness[at], likeness[at])] if likeness[at] > 0.1 else []
        return found


@cache
def load_lexicon() -> Lexicon:
    return Lexicon(load_trained(MODEL).arrays)


def unpacked(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")


def keys_of(words: Sequence[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


def sought_terms(asked: Asked, meaning: Meaning, glossary: Glossary) -> Weights:
    """The terms to look for, with weights of at most 1."""
    own, added = Weights(), Weights()
    # A question that names much stands on its own.
    standing = 1.0 if sum(meaning.needs[0].values()) < 2 else 0.6
    for fading, needs in zip(_FADING, meaning.needs, strict=False):
        for word, need in needs.items():
            weight = min(1.0, 0.12 + 1.25 * need) * (fading * standing if fading < 1 else 1)
            _raise(own, {word: weight})
            _raise(added, meaning.links.get(word, {}), _LEARNT * weight)
            _raise(added, meaning.kin.get(word, {}), _KINDRED * weight)
    for precedent in meaning.precedents:
        _raise(added, {term: precedent.likeness for label in precedent.labels for term in sorted(label)}, _LEARNT)
    sought = {term: added[term] for term in sorted(added, key=lambda term: -added[term])[:_MOST_ADDED]}
    question = asked.question
    synonyms = [term for term in line_terms(make_query(question, glossary).index_words) if term not in own]
    _raise(sought, dict.fromkeys(synonyms, _SYNONYM))
    _raise(sought, dict.fromkeys(line_terms(" ".join(question.text[m.start : m.end] for m in question.mentions)), 0.2))
    _raise(sought, {str(period.year): 0.3 for period in asked.periods if period.year})
    _raise(sought, own)
    return sought


def _raise(weights: Weights, others: Mapping[str, float], share: float = 1.0) -> None:
    for term, weight in others.items():
        weights[term] = max(weights.get(term, 0), share * weight)


def _halves(line: str) -> tuple[str, str]:
    key, _, rest = line.partition("\t")
    return key, rest


def _weights(entries: Iterable[str], between: str = " ") -> Weights:
    return {name: float(weight) for name, _, weight in (entry.rpartition(between) for entry in entries)}
