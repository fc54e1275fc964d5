"""Rank clauses by the words that they share with a question, to choose those that a trained model reads."""

import math
from collections import Counter
from collections.abc import Sequence

from pincite.answering.evidence.clauses import Clause
from pincite.retrieval.terms import terms

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.5
_NEIGHBOUR_WEIGHT = 0.15
# Stems that start alike are often kin, such as "indemnif" and "indemn".
_STEM_START = 5


class WordIndex:
    """BM25. Its statistics come from the clauses given, so hidden text cannot move a score."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self._size = len(clauses)
        self._weights: dict[str, dict[int, float]] = {}
        usual = sum(len(clause.terms) for clause in clauses) / max(1, len(clauses))
        for number, clause in enumerate(clauses):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(clause.terms) / usual)
            for term, count in Counter(term[:_STEM_START] for term in clause.terms).items():
                self._weights.setdefault(term, {})[number] = count / (count + damping)

    def ranked(self, question: str) -> list[int]:
        """All the clauses, the likeliest first."""
        scores = [0.0] * (self._size + 2)
        for term in dict.fromkeys(term[:_STEM_START] for term in terms(question)):
            holding = self._weights.get(term, {})
            rarity = math.log(1 + (self._size - len(holding) + 0.5) / (len(holding) + 0.5))
            for number, weight in holding.items():
                scores[number + 1] += rarity * weight
        return sorted(
            range(self._size), key=lambda at: -scores[at + 1] - _NEIGHBOUR_WEIGHT * max(scores[at], scores[at + 2])
        )
