"""What the linear models are taught of each example."""

from functools import cache
from typing import NamedTuple

import numpy as np

from pincite.answering.evidence.pool import Pool
from pincite.answering.question.figures import phrasing
from pincite.answering.readings.formula_candidates import CONSTANTS, Term
from pincite.answering.score.figure_formulas import order_of
from pincite.answering.score.figure_lines import LineWeighing
from pincite.answering.score.figure_operands import beside_the_crosses
from pincite.answering.score.figure_reader import HEADS, asking, offering
from pincite.answering.score.figure_words import Lexicon, Weights
from pincite.figures.labels import entity_of
from pincite.figures.lines import Line, Operand
from pincite.figures.worked import Amount, approximate
from training.figures.examples import WRITTEN, Example, Gold, is_close
from training.figures.public import earlier_turns

_RIVALS = 12
_EVERY = 25
_NEEDED = 0.75
_offering = cache(offering)
_TAUGHT = (*WRITTEN, "wordings", "templates", "bulletins", "tables", "programs", "threads")


class Contest(NamedTuple):
    """Some lines, or the columns of a line."""

    keys: list[list[str]]
    beside: np.ndarray
    is_right: np.ndarray


class Lesson(NamedTuple):
    fold: int
    asking: Weights
    phrasings: list[list[str]]
    classes: dict[str, str]
    contests: list[Contest]


def lesson(example: Example, lexicon: Lexicon, weighing: LineWeighing | None) -> Lesson:
    if example.source not in _TAUGHT:
        return Lesson(example.fold, {}, [], {}, [])
    turns, labels = example.asked.turns, [o.line.words | o.near for o in example.operands if o.line.name]
    needs = lexicon.needs(turns[0])
    labelled = {word for word in needs if needs[word] > _NEEDED or any(word in label for label in labels)}
    contests = _contests(example, weighing) if weighing else []
    return Lesson(
        example.fold, asking(turns), [phrasing(turns), phrasing(turns, labelled)], _classes(example), contests
    )


def _contests(example: Example, weighing: LineWeighing) -> list[Contest]:
    pool, operands, is_relevant, contests = weighing.pool, example.operands, relevance(example, weighing), []
    if is_relevant.any():
        beside, right = weighing.beside_the_crosses, np.flatnonzero(is_relevant)
        rough = beside.clip(max=1) @ [1, 1, 1, 2, 1, -1, 1, 1] + 2 * np.array(list(pool.lines.values()))
        ranked = [at for at in np.argsort(-rough).tolist() if not is_relevant[at]]
        rows = [*right[:4], *ranked[:_RIVALS], *ranked[_RIVALS::_EVERY]]
        contests.append(Contest([_offering(weighing.lines[at]) for at in rows], beside[rows], is_relevant[rows]))
    columns = operands[0].line.operands[:12] if operands else []
    if 0 < (is_right := np.array([column in operands for column in columns])).sum() < len(columns):
        beside = beside_the_crosses(weighing.matching, columns, pool.asked.periods)
        contests.append(Contest(list(map(_offering, columns)), beside, is_right))
    return contests


def relevance(example: Example, weighing: LineWeighing) -> np.ndarray:
    relevant = relevant_lines(example.gold, weighing.pool) if example.gold else []
    return np.array([line in relevant for line in weighing.lines])


def relevant_lines(gold: Gold, pool: Pool) -> list[Line]:
    """The lines of its figures, those that repeat them, and the metrics that come to the same."""
    operands = gold.operands
    sizes = {abs(operand.figure.number) for operand in operands}
    alike = [line for line in pool.lines if any(abs(other.figure.number) in sizes for other in line.operands)]
    found = [operand.line for operand in operands]
    found += [line for line in alike if any(_repeats(line, operand) for operand in operands)]
    wholes = [approximate(part) for part in (*gold.parts, *getattr(gold.parts[0], "arguments", ()))]
    metrics = ((line, operand.value) for line in pool.named if line.entry for operand in line.operands)
    found += [line for line, value in metrics if any(is_close(value * k, w) for w in wholes for k in (1, 100, 0.01))]
    return list(dict.fromkeys(found))


def _repeats(line: Line, operand: Operand) -> bool:
    number = abs(operand.figure.number)
    is_telling = operand.figure.is_telling or bool(line.name and line.terms == operand.line.terms)
    return (
        is_telling
        and not line.entry
        and any(abs(o.figure.number) == number and o.year == operand.year for o in line.operands)
    )


def _places(example: Example, one: Operand, other: Operand) -> dict[str, str]:
    """Whether the question names and dates the first of two figures before the second."""
    asked, labels = example.asked, [o.line.words | o.near if o.line.name else o.near for o in (one, other)]
    words = [[at for at, w in enumerate(asked.words) if w in own - rest] for own, rest in (labels, labels[::-1])]
    periods = [[at for at, period in enumerate(asked.periods) if o.fit(period)] for o in (one, other)]
    return {
        head: "first" if np.mean(a) < np.mean(b) else "second"
        for head, (a, b) in (("named", words), ("dated", periods))
        if a and b and a != b
    }


def _classes(example: Example) -> dict[str, str]:
    if not (gold := example.gold):
        return {"form": "none"} if example.form == "none" else {}
    first, sides = gold.operands[0], [Term(gold.parts[0], side) for side in gold.sides if side]
    numbers = [a for a in (*getattr(gold.parts[0], "arguments", ()), *gold.parts) if isinstance(a, Amount)]
    constant = next((str(a.value) for a in numbers if a not in example.asked.amounts and str(a.value) in CONSTANTS), "")
    classes = {"form": gold.form, "constant": constant, "kind": first.figure.kind}
    classes |= {head: name for head, name in (("inner", gold.inner), ("test", gold.wording or gold.test)) if name}
    classes["entity"] = "parent" if (entity_of(first.figure.column) or first.line.entity) > 0 else "group"
    classes["place"] = first.figure.statement if first.line.name else "sentence"
    if gold.form in ("diff", "growth", "fall"):
        classes["sign"] = "negative" if approximate(gold.parts[0]) < 0 else "positive"
    if len(sides) == 2 and gold.form not in ("sum", "avg", "several", "max", "min", "steady"):
        classes |= {"order": order_of(*sides)} | _places(example, sides[0].operands[0], sides[1].operands[0])
    year, asked = max(operand.year for operand in gold.operands), [p.year for p in example.asked.periods if p.year]
    last = next(iter(earlier_turns(example)), None)
    expected = max(asked, default=last.result.year if last else gold.operands[0].line.document.card.fiscal_year)
    if year and expected:
        classes["shift"] = "same" if year == expected else "earlier" if year < expected else "later"
    if last:
        is_the_same = any(one.line is other.line for one in gold.operands for other in last.operands)
        classes["thing"] = "same" if is_the_same else "other"
    return {head: name for head, name in classes.items() if name in HEADS[head]}
