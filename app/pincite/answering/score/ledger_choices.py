"""The trained parts that choose among the options for each part of a ledger query."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple, Protocol
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from pincite.answering.score.trees import Features, load_trees
from pincite.inference.trained import load_trained

WORDS = "ledger-words"
SOURCES = "ledger-sources"
FILTERS = "ledger-filters"
READINGS = "ledger-readings"
SLOTS = 1 << 22
_SPREAD = 0x9E3779B1


class Option(NamedTuple):
    value: Any
    context: tuple[str, ...]
    """Words of the question."""
    tags: tuple[str, ...]
    """What the option is. Each tag has a weight with each word."""
    marks: tuple[str, ...] = ()
    """What is true of it here. Each mark has one weight."""


class Forest(Protocol):
    def chances(self, rows: Sequence[Features]) -> NDArray[np.float64]: ...


@lru_cache(maxsize=16_384)
def _hashed(names: tuple[str, ...]) -> NDArray[np.int64]:
    return np.array([crc32(name.encode(errors="replace")) for name in names], np.int64)


@lru_cache(maxsize=512)
def _spread(context: tuple[str, ...]) -> NDArray[np.int64]:
    return (_hashed(("", *context)) * _SPREAD >> 7)[:, None] & (SLOTS - 1)


def slots_of(option: Option) -> NDArray[np.int64]:
    """Where an option's weights are."""
    crossed = (_spread(option.context) + _hashed(option.tags)).ravel()
    return np.concatenate([crossed, _hashed(option.marks)]) & (SLOTS - 1)


class Ranker(NamedTuple):
    weights: NDArray[np.float32]
    forests: Mapping[str, Forest]

    def scores(self, options: Sequence[Option]) -> list[float]:
        return [float(self.weights[slots_of(option)].sum()) for option in options]

    def log_chances(self, options: Sequence[Option]) -> NDArray[np.float64]:
        """Where exactly one of them is right."""
        scores = np.array(self.scores(options))
        return np.asarray(scores - np.logaddexp.reduce(scores))


@cache
def load_ranker() -> Ranker:
    arrays, weights = load_trained(WORDS).arrays, np.zeros(SLOTS, np.float32)
    weights[np.cumsum(arrays["gaps"])] = arrays["weights"]
    return Ranker(weights, {name: load_trees(name) for name in (SOURCES, FILTERS, READINGS)})
