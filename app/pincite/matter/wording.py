"""How likely some wording is to give a contract's term or its date: a logistic regression on runs of words."""

import math
import re
from collections.abc import Mapping, Set
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from pincite.domain.dates import MONTH
from pincite.domain.text import NUMBER_WORDS
from pincite.inference.trained import load_trained

MODEL = "contract-dates"


def plain_words(text: str) -> list[str]:
    """Every number is one word and every month another, so that no particular date is learnt."""
    words = re.findall(r"[a-z]+|\d+|[:(]", re.sub(rf"(?=[A-Z])\b(?i:{MONTH})(?=,? \d)", "MONTH", text).lower())
    return ["0" if word.isdigit() or word in NUMBER_WORDS else word for word in words]


def runs(words: list[str], tag: str = "") -> set[str]:
    return {f"{tag}{run}" for run in (*words, *map(" ".join, pairwise(words)))}


class Wording(NamedTuple):
    parts: Mapping[str, tuple[float, Mapping[str, float]]]
    """The bias and the weights of each regression."""

    def chance(self, part: str, features: Set[str] | Mapping[str, float]) -> float:
        bias, weights = self.parts[part]
        values = features if isinstance(features, Mapping) else dict.fromkeys(features, 1.0)
        return 1 / (1 + math.exp(-bias - sum(weights.get(name, 0.0) * value for name, value in values.items())))


def log_odds(chance: float) -> float:
    """Bounded, since the regressions are surer at their extremes than they have a right to be."""
    chance = min(max(chance, 0.01), 0.9)
    return math.log(chance / (1 - chance))


def threshold(name: str) -> float:
    return load_trained(MODEL).manifest.thresholds[name]


@cache
def trained_wording() -> Wording:
    trained = load_trained(MODEL)
    return Wording(
        {
            part: (float(array[0]), dict(zip(trained.manifest.names[part], array[1:].tolist(), strict=True)))
            for part, array in trained.arrays.items()
        }
    )
