"""The trained choice: trees weigh the lines, then the figures of the best, then the formulas over those."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pincite.answering.readings.formula_candidates import Candidate, Enumerator, with_signs
from pincite.answering.score.figure_formulas import formula_table, rough_odds
from pincite.answering.score.figure_lines import LineWeighing, Table
from pincite.answering.score.figure_matching import Array
from pincite.answering.score.figure_operands import OperandWeighing
from pincite.answering.score.figure_reader import Reader
from pincite.answering.score.trees import load_trees
from pincite.figures.lines import Operand
from pincite.figures.worked import Applied, approximate

LINES = "figure-lines"
OPERANDS = "figure-operands"
FORMULAS = "figure-formulas"
TREES = (LINES, OPERANDS, FORMULAS)
# How many candidates and classes are tried, and how unlikely one may be. These bound the work, and decide nothing.
_MOST_CANDIDATES = 40
_MOST_OF_A_KIND = 14
_FAR_BEHIND = 4.5
_TRIED = {"form": (4, 0.008), "inner": (3, 0.015), "test": (2, 0.06), "constant": (3, 0.04)}


class Ranked(NamedTuple):
    candidate: Candidate
    chance: float
    """That its answer is right, however that answer is reached."""


def shortlist(weighing: OperandWeighing, chances: Mapping[Operand, float]) -> list[Candidate]:
    """The candidates that the earlier stages make likeliest."""

    def likely(head: str) -> list[str]:
        (most, least), classes = _TRIED[head], weighing.classes[head]
        return [name for name in sorted(classes, key=lambda name: -classes[name])[:most] if classes[name] >= least]

    pool = weighing.pool
    forms = dict.fromkeys(["value", *likely("form"), *(turn.form for turn in pool.earlier[:1])])
    inners = dict.fromkeys(["plain", *likely("inner")])
    listed = Enumerator(pool, chances, likely("constant")).candidates(forms, inners, likely("test"))
    ranked = sorted(((rough_odds(c, weighing, chances), c) for c in listed), key=lambda pair: -pair[0])
    found, counts = list[Candidate](), Counter[tuple[str, str, int]]()
    for odds, candidate in ranked:
        if len(found) >= _MOST_CANDIDATES or odds < ranked[0][0] - _FAR_BEHIND:
            break
        counts[kind := (candidate.form, candidate.inner, candidate.source)] += 1
        # A comparison may come with two tests, and no one way of making a series may crowd out the others.
        most = _MOST_OF_A_KIND * (1.5 if candidate.test else 0.5 if candidate.source else 1)
        found += with_signs(candidate) if counts[kind] <= most else ()
    return found


def rank(lines: LineWeighing, reader: Reader) -> list[Ranked]:
    table = lines.table(reader)
    weighing = OperandWeighing(lines, table, _log_odds(LINES, table), reader)
    operands = weighing.operands()
    chances = chances_of(operands, _log_odds(OPERANDS, weighing.table(operands)[0]))
    if not (candidates := shortlist(weighing, chances)):
        return []
    log_odds, scale = _log_odds(FORMULAS, formula_table(weighing, chances, candidates)), load_trees(FORMULAS).thresholds
    return by_answer(candidates, log_odds * scale["sharpness"] + scale["bias"])


def _log_odds(model: str, table: Table) -> Array:
    trees = load_trees(model)
    return trees.log_odds(table.matrix(trees.features))


def chances_of(operands: Sequence[Operand], log_odds: Array) -> dict[Operand, float]:
    return dict(zip(operands, (1 / (1 + np.exp(-log_odds))).tolist(), strict=True))


def by_answer(candidates: Sequence[Candidate], log_odds: Array) -> list[Ranked]:
    """ "None of these" has the log-odds 0, and takes its share."""
    shares = np.exp(log_odds - np.logaddexp.reduce([0.0, *log_odds]))
    found: dict[object, Ranked] = {}
    for at in np.argsort(-shares):
        best, chance = found.get(key := answer_of(candidates[at]), (candidates[at], 0.0))
        found[key] = Ranked(best, chance + float(shares[at]))
    return sorted(found.values(), key=lambda ranked: -ranked.chance)


def answer_of(candidate: Candidate) -> object:
    values = [float(f"{approximate(part):.7g}") for part in candidate.parts]
    if candidate.form in ("max", "min"):
        return "ranking", max(values) if candidate.form == "max" else min(values)
    if candidate.test:
        a, b = values
        holds = (a == b and "=" in candidate.test) or (a != b and (a > b) == (">" in candidate.test))
        return holds, frozenset(map(abs, values))
    is_computed = len(values) == 1 and isinstance(candidate.parts[0], Applied)
    return candidate.form == "steady", frozenset(values if is_computed else map(abs, values))
