"""Logistic regressions over named features. One trained model holds several, such as one for each kind of answer."""

import math
from collections.abc import Mapping

from pincite.inference.trained import load_trained

_SUREST = 0.999


def chance(model: str, part: str, features: Mapping[str, float]) -> float:
    trained = load_trained(model)
    bias, *weights = trained.arrays[part].tolist()
    names = trained.manifest.names[part]
    total = bias + sum(weight * features[name] for name, weight in zip(names, weights, strict=True))
    return 1 / (1 + math.exp(-total))


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return math.log(bounded / (1 - bounded))
