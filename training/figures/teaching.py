"""What the linear models are taught of each example."""

import random
from typing import NamedTuple

from pincite.answering.evidence.pool import Pool
from pincite.answering.score.figure_features import details_of
from pincite.figures.lines import Line, Operand
from pincite.figures.worked import approximate
from training.figures.examples import Example, Gold, is_close

_RIVALS = 24
_HARDEST = 30
_MOST_RELEVANT = 4
_TAUGHT = ("written", "wordings", "templates", "bulletins", "tables", "programs", "threads")


class Lesson(NamedTuple):
    question: str
    fold: int
    classes: dict[str, str]
    texts: dict[str, bool]
    """Lines and columns, and whether each is one that is asked about."""


def lesson(example: Example, pool: Pool, seeded: random.Random) -> Lesson:
    def some(texts: list[str], count: int) -> list[str]:
        return seeded.sample(texts, min(count, len(texts)))

    gold, question = example.gold, pool.asked.text
    if example.source not in _TAUGHT:
        return Lesson(question, example.fold, {}, {})
    if not gold:
        return Lesson(question, example.fold, _classes(example, pool), {})
    relevant = relevant_lines(gold, pool)
    ranked = [line.text for line in sorted(pool.lines, key=lambda line: -pool.lines[line] - pool.named.get(line, 0))]
    neighbours = [line.text for own in relevant[:2] for line in own.table]
    count = _RIVALS if example.source in ("written", "wordings") else _RIVALS // 3
    rivals = [*some(ranked[:_HARDEST], count // 2), *some(neighbours, count // 4), *some(ranked, count // 4)]
    columns = sorted({text for operand in gold.operands for text in details_of(operand.line)})
    wanted = sorted({operand.detail for operand in gold.operands}.intersection(columns))
    texts = dict.fromkeys([*rivals, *some(columns, 6)], False)
    for text in [*(line.text for line in relevant), *wanted]:
        texts.pop(text, None)
    texts |= dict.fromkeys(some([line.text for line in relevant], _MOST_RELEVANT), True)
    texts |= dict.fromkeys(some(wanted, 3) if len(wanted) < len(columns) else (), True)
    return Lesson(question, example.fold, _classes(example, pool), texts)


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
    is_telling = len(number.normalize().as_tuple().digits) > 2 or bool(line.name and line.terms == operand.line.terms)
    return (
        is_telling
        and not line.entry
        and any(abs(o.figure.number) == number and o.year == operand.year for o in line.operands)
    )


def _classes(example: Example, pool: Pool) -> dict[str, str]:
    if not (gold := example.gold):
        return {"form": "none"} if example.form == "none" else {}
    classes = {"form": gold.form, "inner": gold.inner, "test": gold.test}
    year, asked = max(operand.year for operand in gold.operands), [p.year for p in pool.asked.periods if p.year]
    last = pool.earlier[0] if pool.earlier else None
    expected = max(asked, default=last.result.year if last else gold.operands[0].line.document.card.fiscal_year)
    if year and expected:
        classes["shift"] = "same" if year == expected else "earlier" if year < expected else "later"
    if last:
        is_the_same = any(one.line is other.line for one in gold.operands for other in last.operands)
        classes["thing"] = "same" if is_the_same else "other"
    return {head: name for head, name in classes.items() if name}
