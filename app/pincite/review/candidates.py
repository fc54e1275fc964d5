"""What a cell could rest on: a clause, a sentence of one, or a value in one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pincite.answering.evidence.clauses import Clause
from pincite.matter.values import READERS, Value
from pincite.review.jurisdictions import jurisdictions_in
from pincite.review.ngrams import BUCKETS, Hashes, Matrix, Vector, hashed, ngrams, with_pairs, within, word_hashes

VALUE_READERS = READERS | {"place": jurisdictions_in}
_SENTENCE_OR_ITEM = re.compile(r"(?<=[.;:])\s+(?=[A-Z(])|\s(?=\((?:[a-z]|[ivx]+)\) )")
_SHORTEST_SENTENCE = 25
_CONTEXT_CHARACTERS = 260
_NEAR_WORDS = 7
_PLACED_WORDS = 3
_TENTHS = 10
_EVEN = np.ones(BUCKETS, np.float32)


class Candidate(NamedTuple):
    clause: int
    text: str
    value: Value | None = None


class View(NamedTuple):
    candidates: list[Candidate]
    matrix: Matrix
    clauses: Hashes
    """The clause that each candidate is in."""


class Views:
    """Each is made once for all the columns of a row. `form` is clause, sentence, or a key of `VALUE_READERS`."""

    def __init__(self, clauses: Sequence[Clause], rarity: Vector) -> None:
        self.clauses, self._rarity = clauses, rarity
        self._made: dict[str, View] = {}

    def __getitem__(self, form: str) -> View:
        if form not in self._made:
            found = list(candidates_in(self.clauses, form))
            candidates = [candidate for candidate, _ in found]
            rarity = _EVEN if form in VALUE_READERS else self._rarity
            matrix = Matrix.of([features for _, features in found], rarity)
            self._made[form] = View(candidates, matrix, np.array([one.clause for one in candidates], np.int64))
        return self._made[form]


def candidates_in(clauses: Sequence[Clause], form: str) -> Iterator[tuple[Candidate, Hashes]]:
    earlier: list[str | None] = []
    for at, clause in enumerate(clauses):
        if form == "clause":
            yield Candidate(at, clause.text), ngrams(clause.text)
        elif form == "sentence":
            sentences = [one for one in _SENTENCE_OR_ITEM.split(clause.text) if len(one) > _SHORTEST_SENTENCE]
            yield from ((Candidate(at, sentence), ngrams(sentence)) for sentence in sentences)
        else:
            for value in VALUE_READERS[form](clause.words):
                facts = [
                    f"mention {len(earlier).bit_length()}",
                    f"clause {at.bit_length()}",
                    f"tenth {_TENTHS * at // len(clauses)}",
                    f"repeated {value.text in earlier}",
                    f"latest {all((value.text or '') >= (other or '') for other in earlier[-_TENTHS:])}",
                    *([f"unit {value.text.split()[-1]}"] if form == "duration" and value.text else []),
                ]
                yield Candidate(at, clause.words, value), np.concatenate([hashed(facts), *_around(clause, value)])
                earlier.append(value.text)


def _around(clause: Clause, value: Value) -> Iterator[Hashes]:
    opening = f"{clause.lead_in} {clause.words[: value.start]}"[-_CONTEXT_CHARACTERS:]
    before = word_hashes(opening.rpartition(". ")[2] or opening)[::-1]
    after = word_hashes(clause.words[value.end :][:_CONTEXT_CHARACTERS].partition(". ")[0])
    parts = [
        word_hashes(clause.caption),
        before,
        after,
        with_pairs(before[:_NEAR_WORDS]),
        with_pairs(after[:_NEAR_WORDS]),
    ]
    parts += [side[at : at + 1] for side in (before, after) for at in range(_PLACED_WORDS)]
    return (within(space, part) for space, part in enumerate(parts))
