"""How likely some wording is to give a contract's term or its date: a logistic regression on runs of words."""

import math
import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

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


def chance(part: str, features: Iterable[str]) -> float:
    bias, weights = _weights(part)
    return 1 / (1 + math.exp(-bias - sum(weights.get(feature, 0.0) for feature in features)))


def threshold(name: str) -> float:
    return load_trained(MODEL).manifest.thresholds[name]


@cache
def _weights(part: str) -> tuple[float, dict[str, float]]:
    trained = load_trained(MODEL)
    bias, *weights = trained.arrays[part].tolist()
    return bias, dict(zip(trained.manifest.names[part], weights, strict=True))
