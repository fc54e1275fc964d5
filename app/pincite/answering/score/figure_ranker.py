"""The trained choice: trees weigh the lines, then the figures of the best, then the formulas over those."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pincite.answering.readings.formula_candidates import Candidate, Enumerator
from pincite.answering.score.figure_features import Row, Weighing, candidate_features
from pincite.answering.score.trees import load_trees
from pincite.figures.lines import Operand
from pincite.figures.worked import Applied, approximate

LINES = "figure-lines"
OPERANDS = "figure-operands"
FORMULAS = "figure-formulas"
TREES = (LINES, OPERANDS, FORMULAS)
# How many classes are tried, and how unlikely one may be. These bound the work, and decide nothing.
_MOST_CANDIDATES = 80
_TRIED = {"form": (4, 0.02), "inner": (3, 0.04), "test": (2, 0.1)}


class Ranked(NamedTuple):
    candidate: Candidate
    chance: float
    """That its answer is right, however that answer is reached."""


def shortlist(weighing: Weighing, chances: Mapping[Operand, float]) -> tuple[list[Candidate], list[Row]]:
    """The candidates that the earlier stages make likeliest, with their features."""

    def likely(head: str) -> list[str]:
        (most, least), classes = _TRIED[head], weighing.classes[head]
        return [name for name in sorted(classes, key=lambda name: -classes[name])[:most] if classes[name] >= least]

    forms, inners = dict.fromkeys(["value", *likely("form")]), dict.fromkeys(["plain", *likely("inner")])
    candidates = list(Enumerator(weighing.pool, chances).candidates(forms, inners, likely("test")))
    rows = candidate_features(weighing, chances, candidates)
    best = sorted(range(len(rows)), key=lambda at: -rows[at]["rough"])[:_MOST_CANDIDATES]
    return [candidates[at] for at in best], [rows[at] for at in best]


def rank(weighing: Weighing) -> list[Ranked]:
    weighing.keep(load_trees(LINES).log_odds(weighing.line_rows()).tolist())
    operands = list(weighing.rows)
    if not operands:
        return []
    chances = dict(zip(operands, load_trees(OPERANDS).chances(list(weighing.rows.values())).tolist(), strict=True))
    (candidates, rows), trees = shortlist(weighing, chances), load_trees(FORMULAS)
    log_odds = trees.log_odds(rows)
    return by_answer(candidates, log_odds * trees.thresholds["sharpness"] + trees.thresholds["bias"])


def by_answer(candidates: Sequence[Candidate], log_odds: "np.ndarray") -> list[Ranked]:
    """ "None of these" has the log-odds 0, and takes its share."""
    shares = np.exp(log_odds - np.logaddexp.reduce([0.0, *log_odds]))
    found: dict[object, Ranked] = {}
    for at in np.argsort(-shares):
        best, chance = found.get(key := _answer(candidates[at]), (candidates[at], 0.0))
        found[key] = Ranked(best, chance + float(shares[at]))
    return sorted(found.values(), key=lambda ranked: -ranked.chance)


def _answer(candidate: Candidate) -> object:
    values = [float(f"{approximate(part):.7g}") for part in candidate.parts]
    if candidate.form in ("max", "min"):
        return "ranking", max(values) if candidate.form == "max" else min(values)
    if candidate.test:
        a, b = values
        holds = (a == b and "=" in candidate.test) or (a != b and (a > b) == (">" in candidate.test))
        return holds, frozenset(map(abs, values))
    is_computed = len(values) == 1 and isinstance(candidate.parts[0], Applied)
    return candidate.form == "steady", frozenset(values if is_computed else map(abs, values))
