"""A small convolutional network that reads a question's words in their order, to score the options of each choice."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.answering.question.ledger_terms import Sentence
from pincite.answering.score.figure_words import unpacked
from pincite.inference.trained import Arrays

LAYERS = 3
Array = NDArray[np.float32]


class Option(NamedTuple):
    value: Any
    tags: tuple[str, ...]
    """What it is, and what is true of it here."""
    sentence: Sentence
    at: Sequence[int] = ()
    """The words that name it."""

    @property
    def ends(self) -> tuple[int, int]:
        """The places in its sentence of its first and last word, or else of the sentence's opening mark."""
        return (self.at[0] + 1, self.at[-1] + 1) if self.at else (0, 0)


def places_of(names: NDArray[np.uint8]) -> dict[str, int]:
    return {name: at for at, name in enumerate(unpacked(names))}


class Network:
    """Several that were trained apart, run side by side along each array's first axis. Their scores are averaged."""

    def __init__(self, arrays: Arrays) -> None:
        self._places, self._stems = places_of(arrays["names"]), places_of(arrays["stems"])
        self._own = own = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._features = np.ascontiguousarray((own.pop("features") * own["scales"]).swapaxes(0, 1))
        self._bag, self._read = lru_cache(16_384)(self._bag_of), lru_cache(32)(self._reading)

    def knows(self, stem: str) -> bool:
        return stem in self._stems

    def _bag_of(self, names: tuple[str, ...]) -> Array:
        return np.asarray(self._features[[self._places[name] for name in names if name in self._places]].sum(axis=0))

    def _reading(self, sentence: Sentence) -> tuple[Array, Array, Array]:
        """What each word gives to an option that starts with it, to one that ends with it, and to any that it suits."""
        own, states = self._own, np.stack([self._bag(word) for word in sentence], axis=1)
        states += own["vectors"][[self._stems.get(word[0], -1) for word in sentence]] @ own["meaning"]
        states[:, 1:] += states[:, :1]
        padded = np.zeros((len(states), len(sentence) + 2, states.shape[2]), np.float32)
        for layer in range(LAYERS):
            padded[:, 1:-1] = states
            mixed = np.concatenate([padded[:, :-2], states, padded[:, 2:]], axis=2) @ own[f"near {layer}"]
            far = states.max(axis=1, keepdims=True) @ own[f"far {layer}"] + own[f"bias {layer}"]
            states = states + np.maximum(mixed + far, 0)
        whole = (states @ own["wide"]).max(axis=1, keepdims=True) @ own["whole"]
        return states @ own["first"] + whole, states @ own["last"], (states @ own["key"]).swapaxes(1, 2)

    def scores(self, options: Sequence[Option]) -> list[float]:
        return [
            score
            for sentence, own in groupby(options, lambda one: one.sentence)
            for score in self._scores(sentence, [*own])
        ]

    def _scores(self, sentence: Sentence, options: Sequence[Option]) -> list[float]:
        (first, last, keys), (starts, ends) = self._read(sentence), np.array([one.ends for one in options]).T
        offered = np.stack([self._bag(one.tags) for one in options], axis=1)
        product, total = np.split(first[:, starts] + last[:, ends], 2, axis=2)
        each = (product * offered + np.maximum(total + offered, 0) * self._own["score"][:, None]).sum(axis=2)
        return [*map(float, (each + (offered @ keys).max(axis=2)).mean(axis=0))]
