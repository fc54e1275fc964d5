"""The trained choice: trees weigh the lines, then the figures of the best, then the formulas over those."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pincite.answering.evidence.pool import Pool
from pincite.answering.readings.formula_candidates import Candidate, Enumerator, with_signs
from pincite.answering.score.figure_formulas import formula_table, rough_odds
from pincite.answering.score.figure_lines import LineWeighing, Table
from pincite.answering.score.figure_matching import Array
from pincite.answering.score.figure_operands import OperandWeighing
from pincite.answering.score.figure_reader import Reader
from pincite.answering.score.trees import load_trees
from pincite.figures.lines import Operand
from pincite.figures.worked import Applied, approximate, is_a_rounding
from pincite.retrieval.choice import REPORTS

LINES = "figure-lines"
OPERANDS = "figure-operands"
FORMULAS = "figure-formulas"
TREES = (LINES, OPERANDS, FORMULAS)
# How many candidates and classes are tried, and how unlikely one may be. These bound the work, and decide nothing.
_MOST_CANDIDATES = 56
_MOST_OF_A_KIND = 12
_FAR_BEHIND = 6.0
_TRIED = {"form": (5, 0.003), "inner": (3, 0.006), "test": (3, 0.04), "constant": (3, 0.03)}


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


# OpenBLAS raises the flag for invalid values on some processors, although the products are finite.
@np.errstate(invalid="ignore")
def rank(lines: LineWeighing, reader: Reader) -> list[Ranked]:
    table = lines.table(reader)
    weighing = OperandWeighing(lines, table, _log_odds(LINES, table), reader)
    operands = weighing.operands()
    chances = chances_of(operands, _log_odds(OPERANDS, weighing.table(operands)[0]))
    if not (candidates := shortlist(weighing, chances)):
        return []
    log_odds, scale = _log_odds(FORMULAS, formula_table(weighing, chances, candidates)), load_trees(FORMULAS).thresholds
    return by_answer(candidates, log_odds * scale["sharpness"] + scale["bias"], weighing.pool)


def _log_odds(model: str, table: Table) -> Array:
    trees = load_trees(model)
    return trees.log_odds(table.matrix(trees.features))


def chances_of(operands: Sequence[Operand], log_odds: Array) -> dict[Operand, float]:
    return dict(zip(operands, (1 / (1 + np.exp(-log_odds))).tolist(), strict=True))


def by_answer(candidates: Sequence[Candidate], log_odds: Array, pool: Pool) -> list[Ranked]:
    """ "None of these" has the log-odds 0, and takes its share."""
    shares = np.exp(log_odds - np.logaddexp.reduce([0.0, *log_odds]))
    found: dict[object, Ranked] = {}
    # Two companies that report the same figure do not confirm each other.
    in_reports = (o for candidate in candidates for o in candidate.operands if o.line.document.card.kind in REPORTS)
    is_by_party = len(set(map(pool.party, in_reports))) > 1
    for at in np.argsort(-shares):
        candidate = candidates[at]
        key: object = answer_of(candidate), is_by_party and frozenset(map(pool.party, candidate.operands))
        if key not in found:
            key = next((known for known, one in found.items() if echoes(candidate, one.candidate)), key)
        best, chance = found.get(key, (candidate, 0.0))
        found[key] = Ranked(best, chance + float(shares[at]))
    return sorted(found.values(), key=lambda ranked: -ranked.chance)


def echoes(one: Candidate, other: Candidate) -> bool:
    """The same formula over the same figures, of which one place prints some rounded."""
    is_alike = (one.form, one.test, len(one.parts)) == (other.form, other.test, len(other.parts))
    return is_alike and all(map(is_a_rounding, one.parts, other.parts))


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
