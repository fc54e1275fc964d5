"""Texts as hashed words and pairs of words, which is all that the linear models of a review read."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.retrieval.terms import stems, words

BUCKETS = 1 << 18
_MIXER = 0x9E3779B1
Hashes = NDArray[np.int64]
Vector = NDArray[np.float32]


def hashed(names: Iterable[str]) -> Hashes:
    return np.fromiter((zlib.crc32(name.encode()) % BUCKETS for name in names), np.int64)


@lru_cache(maxsize=65_536)
def _word_hashes(unspaced: str) -> tuple[int, ...]:
    """All numbers are one word."""
    found = stems(words(unspaced))
    return tuple(zlib.crc32(b"0" if word[0].isdigit() else word.encode()) % BUCKETS for word in found)


def word_hashes(text: str) -> Hashes:
    return np.fromiter(chain.from_iterable(map(_word_hashes, text.split())), np.int64)


def within(space: int | Hashes, hashes: Hashes) -> Hashes:
    """The same words as other features, such as when they stand before a value."""
    return ((space + 1) * _MIXER + hashes * 31) % BUCKETS


def with_pairs(own: Hashes) -> Hashes:
    return np.concatenate([own, within(own[:-1], own[1:])])


def ngrams(text: str) -> Hashes:
    return with_pairs(word_hashes(text))


class Matrix(NamedTuple):
    """A sparse row of unit length for each text, in which rare features count for more."""

    rows: Hashes
    columns: Hashes
    values: Vector
    size: int

    @classmethod
    def of(cls, features: Sequence[Hashes], rarity: Vector) -> "Matrix":
        distinct = [np.unique(one) for one in features]
        rows = np.repeat(np.arange(len(distinct)), [len(one) for one in distinct])
        columns = np.concatenate([*distinct, np.zeros(0, np.int64)])
        values = rarity[columns]
        lengths = np.sqrt(np.bincount(rows, values**2, len(distinct)))
        return cls(rows, columns, (values / lengths[rows]).astype(np.float32), len(distinct))

    def scores(self, weights: Vector) -> Vector:
        return np.bincount(self.rows, self.values * weights[self.columns], self.size).astype(np.float32)

    def row(self, at: int) -> Vector:
        first, last = np.searchsorted(self.rows, [at, at + 1])
        vector = np.zeros(BUCKETS, np.float32)
        vector[self.columns[first:last]] = self.values[first:last]
        return vector
