"""Fits the trees for lines, operands and formulas, and measures the whole.

Each set of trees is fitted twice, on either half of the companies, and the product takes their average. An example is
scored by the trees of the other half, so every later stage learns from, and is measured on, honest scores.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray

from pincite.answering.score.figure_lines import Table
from pincite.figures.lines import Operand
from pincite.figures.worked import Applied, approximate
from training.figures.examples import UNTEMPLATED, WRITTEN, Example, is_close
from training.trees import fit_trees

Array = NDArray[Any]
_WEIGHTS = dict.fromkeys([*WRITTEN, "threads"], 1.5) | {"wordings": 0.5, "templates": 0.7}
_OPTIONS = {"max_bin": 31, "feature_fraction": 0.3, "min_data_in_leaf": 40, "lambda_l2": 20, "max_delta_step": 3}


class Fitted(NamedTuple):
    boosters: list[lightgbm.Booster]
    features: list[str]
    log_odds: list[Array]
    """For each example, the log-odds of its rows."""


def is_operand(operand: Operand, example: Example) -> bool:
    if not (gold := example.gold):
        return False
    if isinstance(operand.worked, Applied):
        wholes = [*gold.parts, *getattr(gold.parts[0], "arguments", ())]
        return any(is_close(operand.value, approximate(whole)) for whole in wholes)
    number = abs(operand.figure.number)
    is_telling = operand.figure.is_telling
    return any(
        other is operand
        or (
            abs(other.figure.number) == number
            and (is_telling or (other.line.terms, other.year) == (operand.line.terms, operand.year))
        )
        for other in gold.operands
    )


def fit_singly(
    examples: Sequence[Example], tables: Sequence[Table], labels: Sequence[Array], hard: Sequence[Array], share: float
) -> Fitted:
    """Of the wrong rows that are not `hard`, a `share` is kept, and each stands for those left out."""
    seeded = np.random.default_rng(0)

    def fit(half: Sequence[int]) -> lightgbm.Booster:
        half = [at for at in half if examples[at].gold or examples[at].form != "not found"]
        kept = {at: labels[at] | hard[at] | (seeded.random(len(labels[at])) < share) for at in half}
        table = np.vstack([tables[at].matrix()[kept[at]] for at in half])
        wanted = np.concatenate([labels[at][kept[at]] for at in half])
        weights = np.concatenate(
            [np.where(labels[at] | hard[at], 1, 1 / share)[kept[at]] * _weight(examples[at]) for at in half]
        )

        def objective(log_odds: Array, _: object) -> tuple[Array, Array]:
            chances = 1 / (1 + np.exp(-log_odds))
            return (chances - wanted) * weights, chances * (1 - chances) * weights

        return fit_trees(table, wanted, 180, objective=objective, learning_rate=0.11, num_leaves=40, **_OPTIONS)

    return _fitted(examples, tables, fit)


def fit_formulas(examples: Sequence[Example], tables: Sequence[Table], labels: Sequence[Array]) -> Fitted:
    def fit(half: Sequence[int]) -> lightgbm.Booster:
        table, wanted = np.vstack([tables[at].matrix() for at in half]), np.concatenate([labels[at] for at in half])
        sizes, weights = np.array([(len(labels[at]), _weight(examples[at])) for at in half]).T
        objective = _choice(sizes.astype(int), wanted, weights)
        return fit_trees(table, wanted, 300, objective=objective, learning_rate=0.08, num_leaves=31, **_OPTIONS)

    return _fitted(examples, tables, fit)


def _weight(example: Example) -> float:
    return _WEIGHTS.get(example.source, 1.0)


def _choice(sizes: Array, wanted: Array, weights: Array) -> Callable[[Array, object], tuple[Array, Array]]:
    """The likelihood of choosing any right candidate of a question, or none of them where none is right."""
    group = np.repeat(np.arange(len(sizes)), sizes)

    def objective(log_odds: Array, _: object) -> tuple[Array, Array]:
        odds = np.exp(np.clip(log_odds, -30, 30))
        shares = odds / (1 + np.bincount(group, odds))[group]
        among_the_right = odds * wanted / (1e-300 + np.bincount(group, odds * wanted))[group]
        return (shares - among_the_right) * weights[group], (shares * (1 - shares) + 1e-6) * weights[group]

    return objective


def _fitted(
    examples: Sequence[Example], tables: Sequence[Table], fit: Callable[[Sequence[int]], lightgbm.Booster]
) -> Fitted:
    halves = [[at for at, example in enumerate(examples) if example.fold % 2 == side] for side in (0, 1)]
    boosters, found = list(map(fit, halves)), dict[int, Array]()
    for booster, half in zip(boosters[::-1], halves, strict=True):
        scores = booster.predict(np.vstack([tables[at].matrix() for at in half]), raw_score=True, num_threads=1)
        ends = np.cumsum([tables[at].values.shape[1] for at in half])
        found |= zip(half, np.split(np.asarray(scores), ends[:-1]), strict=True)
    return Fitted(boosters, list(tables[0].names), [found[at] for at in range(len(examples))])


def calibration(examples: Sequence[Example], scores: Sequence[Array], labels: Sequence[Array]) -> dict[str, float]:
    """The sharpness and bias under which the right choices are likeliest, for questions that no template made."""
    own = [at for at, example in enumerate(examples) if example.source in UNTEMPLATED]
    log_odds, wanted = np.concatenate([scores[at] for at in own]), np.concatenate([labels[at] for at in own])
    group = np.repeat(np.arange(len(own)), [len(labels[at]) for at in own])

    def likelihood(pair: tuple[float, float]) -> float:
        odds = np.exp(log_odds * pair[0] + pair[1])
        right = np.bincount(group, odds * wanted)
        return float(np.log(np.where(right > 0, right, 1) / (1 + np.bincount(group, odds))).sum())

    best = max(((s / 20, b / 5) for s in range(14, 25) for b in range(-5, 6)), key=likelihood)
    return {"sharpness": best[0], "bias": best[1]}
