"""Fits the trees for lines, operands and formulas, and measures the whole on held-out companies."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray

from pincite.answering.readings.formula_candidates import Candidate
from pincite.answering.score.figure_features import Weighing
from pincite.answering.score.figure_ranker import by_answer, shortlist
from pincite.answering.score.trees import matrix
from pincite.figures.lines import Operand
from pincite.figures.worked import Applied, approximate
from training.figures.examples import Example, gives, is_close
from training.figures.teaching import relevant_lines
from training.trees import fit_trees

Table = NDArray[Any]
_OWN_WEIGHT = 2.0


class Fitted(NamedTuple):
    booster: lightgbm.Booster
    features: list[str]
    log_odds: list[Table]
    """For each example, the log-odds of its rows."""


def is_operand(operand: Operand, example: Example) -> bool:
    if not (gold := example.gold):
        return False
    if isinstance(operand.worked, Applied):
        wholes = [*gold.parts, *getattr(gold.parts[0], "arguments", ())]
        return any(is_close(operand.value, approximate(whole)) for whole in wholes)
    number = abs(operand.figure.number)
    is_telling = len(number.normalize().as_tuple().digits) > 2
    return any(
        other is operand
        or (
            abs(other.figure.number) == number
            and (is_telling or (other.line.terms, other.year) == (operand.line.terms, operand.year))
        )
        for other in gold.operands
    )


def _table(rows: Sequence[Mapping[str, float]], features: Sequence[str]) -> Table:
    """For rows that have every feature."""
    return np.array(list(map(itemgetter(*features), rows)), np.float32).reshape(-1, len(features))


def fit_lines(examples: Sequence[Example], weighings: Sequence[Weighing]) -> Fitted:
    """Leaves each weighing with the lines that the trees keep."""
    features = sorted(weighings[0].line_rows()[0])
    tables = [_table(weighing.line_rows(), features) for weighing in weighings]
    relevant = (relevant_lines(e.gold, w.pool) if e.gold else [] for e, w in zip(examples, weighings, strict=True))
    labels = [
        np.array([line in own for line in w.pool.lines], bool) for own, w in zip(relevant, weighings, strict=True)
    ]
    fitted = _fit_singly(examples, tables, labels, features, "rough_rank", -14, 0.12)
    for weighing, log_odds in zip(weighings, fitted.log_odds, strict=True):
        weighing.keep(log_odds.tolist())
    return fitted


def fit_operands(examples: Sequence[Example], weighings: Sequence[Weighing]) -> Fitted:
    features = sorted({name for weighing in weighings[::7] for row in weighing.rows.values() for name in row})
    tables = [matrix(list(weighing.rows.values()), features) for weighing in weighings]
    labels = [np.array([is_operand(o, e) for o in w.rows], bool) for e, w in zip(examples, weighings, strict=True)]
    return _fit_singly(examples, tables, labels, features, "line", -3, 0.25)


def _fit_singly(
    examples: Sequence[Example], tables: Sequence[Table], labels: Sequence[Table], features: list[str], *thinning: Any
) -> Fitted:
    """`thinning` is a feature, the value under which a wrong row is an easy one, and the share of those to keep."""
    seeded, (feature, easy, share) = np.random.default_rng(0), thinning

    def fit(chosen: Sequence[int]) -> lightgbm.Booster:
        chosen = [at for at in chosen if examples[at].gold or examples[at].form != "not found"]
        table, wanted = np.vstack([tables[at] for at in chosen]), np.concatenate([labels[at] for at in chosen])
        is_hard = wanted | (table[:, features.index(feature)] > easy)
        kept = is_hard | (seeded.random(len(table)) < share)
        options = {"num_leaves": 48, "max_bin": 63, "feature_fraction": 0.4, "min_data_in_leaf": 50}
        objective = _weighted(wanted[kept], np.where(is_hard, 1, 1 / share)[kept])
        return fit_trees(table[kept], wanted[kept], 200, objective=objective, learning_rate=0.14, **options)

    return _fitted(examples, tables, features, fit)


def _weighted(wanted: Table, weights: Table) -> Callable[[Table, object], tuple[Table, Table]]:
    """The logistic loss. An easy row stands for those that were left out."""

    def objective(log_odds: Table, _: object) -> tuple[Table, Table]:
        chances = 1 / (1 + np.exp(-log_odds))
        return (chances - wanted) * weights, chances * (1 - chances) * weights

    return objective


def fit_formulas(
    examples: Sequence[Example], tables: Sequence[Table], labels: Sequence[Table], features: list[str]
) -> Fitted:
    def fit(chosen: Sequence[int]) -> lightgbm.Booster:
        chosen = [at for at in chosen if len(tables[at])]
        table, wanted = np.vstack([tables[at] for at in chosen]), np.concatenate([labels[at] for at in chosen])
        weights = np.array([_OWN_WEIGHT if examples[at].source == "written" else 1.0 for at in chosen])
        objective = _choice(np.array([len(tables[at]) for at in chosen]), wanted, weights)
        options = {"num_leaves": 40, "max_bin": 63, "feature_fraction": 0.35, "min_data_in_leaf": 60, "lambda_l2": 20}
        return fit_trees(table, wanted, 320, objective=objective, learning_rate=0.11, max_delta_step=3, **options)

    return _fitted(examples, tables, features, fit)


def _choice(sizes: Table, wanted: Table, weights: Table) -> Callable[[Table, object], tuple[Table, Table]]:
    """The likelihood of choosing any right candidate of a question, or none of them where none is right."""
    group = np.repeat(np.arange(len(sizes)), sizes)

    def objective(log_odds: Table, _: object) -> tuple[Table, Table]:
        odds = np.exp(np.clip(log_odds, -30, 30))
        shares = odds / (1 + np.bincount(group, odds))[group]
        among_the_right = odds * wanted / (1e-300 + np.bincount(group, odds * wanted))[group]
        return (shares - among_the_right) * weights[group], (shares * (1 - shares) + 1e-6) * weights[group]

    return objective


def _fitted(
    examples: Sequence[Example],
    tables: Sequence[Table],
    features: list[str],
    fit: Callable[[Sequence[int]], lightgbm.Booster],
) -> Fitted:
    booster = fit([at for at, example in enumerate(examples) if not example.is_held_out])
    scores = np.asarray(booster.predict(np.vstack(tables), raw_score=True, num_threads=1))
    return Fitted(booster, features, np.split(scores, np.cumsum([len(table) for table in tables])[:-1]))


def formula_tables(
    examples: Sequence[Example], weighings: Sequence[Weighing], operands: Fitted
) -> tuple[list[list[Candidate]], list[Table], list[Table], list[str]]:
    candidates, tables, labels, features = [], [], [], list[str]()
    for example, weighing, log_odds in zip(examples, weighings, operands.log_odds, strict=True):
        chances = dict(zip(weighing.rows, (1 / (1 + np.exp(-log_odds))).tolist(), strict=False))
        own, rows = shortlist(weighing, chances)
        features += sorted(set().union(*rows).difference(features))
        candidates.append(own)
        tables.append(matrix(rows, features))
        labels.append(np.array([bool(example.gold and gives(c, example.gold)) for c in own], bool))
    tables = [np.pad(table, ((0, 0), (0, len(features) - table.shape[1]))) for table in tables]
    return candidates, tables, labels, features


def calibration(examples: Sequence[Example], scores: Sequence[Table], labels: Sequence[Table]) -> dict[str, float]:
    """The sharpness and bias under which the right choices of the written questions are likeliest."""
    own = [
        at
        for at, example in enumerate(examples)
        if example.source == "written" and example.is_held_out and len(labels[at])
    ]
    log_odds, wanted = np.concatenate([scores[at] for at in own]), np.concatenate([labels[at] for at in own])
    group = np.repeat(np.arange(len(own)), [len(labels[at]) for at in own])

    def likelihood(pair: tuple[float, float]) -> float:
        odds = np.exp(log_odds * pair[0] + pair[1])
        right = np.bincount(group, odds * wanted)
        return float(np.log(np.where(right > 0, right, 1) / (1 + np.bincount(group, odds))).sum())

    best = max(((s / 20, b / 5) for s in range(14, 25) for b in range(-5, 6)), key=likelihood)
    return {"sharpness": best[0], "bias": best[1]}


def measured(
    examples: Sequence[Example],
    candidates: Sequence[Sequence[Candidate]],
    scores: Sequence[Table],
    scale: Mapping[str, float],
) -> dict[str, float]:
    """By source: the share right of those with an answer, and the share of all that is wrong, at even odds."""
    tallies: dict[str, list[tuple[bool, bool, float]]] = defaultdict(list)
    for example, own, log_odds in zip(examples, candidates, scores, strict=True):
        if not example.is_held_out:
            continue
        best = by_answer(own, log_odds * scale["sharpness"] + scale["bias"])[:1]
        is_right = bool(best and example.gold and gives(best[0].candidate, example.gold))
        is_answerable = bool(example.gold) or example.form == "not found"
        tallies[example.source].append((is_answerable, is_right, best[0].chance if best else 0.0))
    found = {}
    for source, tally in tallies.items():
        answerable, right, chance = np.array(tally).T
        if answerable.any():
            found[f"{source}: first choice right"] = right.sum() / answerable.sum()
            found[f"{source}: right at even odds"] = (right * (chance >= 0.5)).sum() / answerable.sum()
        found[f"{source}: wrong at even odds"] = ((1 - right) * (chance >= 0.5)).mean()
    return {name: round(float(score), 3) for name, score in found.items()}
