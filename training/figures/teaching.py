"""What the encoder is taught of each example, and the pairs that it is to score for the trees."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

from pincite.answering.evidence.lines import Line, Operand
from pincite.answering.evidence.pool import Pool
from pincite.answering.evidence.worked import approximate
from pincite.answering.score.figure_features import details_of
from training.encoders import Group, Pair
from training.figures.examples import FOLDS, Example, Gold, is_close

T = TypeVar("T")
_RIVALS = 13
_HARDEST = 30
_MOST_RELEVANT = 4
# Each lesson on an example sets it against other rivals.
_LESSONS = {
    "written": 3,
    "wordings": 2,
    "threads": 1,
    "unlinked": 0,
    "another company": 0,
    "another year": 0,
    "row removed": 0,
}


def texts_to_score(pool: Pool) -> list[str]:
    details = (text for line in pool.lines for text in details_of(line))
    return list(dict.fromkeys(["", *(line.text for line in pool.lines), *details]))


def to_score(pool: Pool, fold: int) -> Group:
    return Group(pool.asked.text, [Pair(text) for text in texts_to_score(pool)], FOLDS + fold, is_taught=False)


def lessons(example: Example, pool: Pool, seeded: random.Random) -> Iterator[Group]:
    gold, question = example.gold, pool.asked.text
    if example.form == "not found" and not gold:
        return
    own_years = [document.card.fiscal_year for document in pool.documents.values()]
    if not gold and not example.form and any(period.year not in own_years for period in pool.asked.periods):
        return  # The row may be the right one, and only the year missing.
    relevant = roles(gold, pool) if gold else {}
    # The line of a sentence that answers in words is no rival to learn from, and no answer either.
    rivals = sorted(
        (line for line in pool.lines if line not in relevant),
        key=lambda line: -pool.lines[line] - pool.named.get(line, 0),
    )
    relevant_texts = {line.text for line in relevant}
    rivals = [line for line in rivals if line.text not in relevant_texts]
    neighbours = [line for own in list(relevant)[:2] for line in own.table if line.text not in relevant_texts]
    for _ in range(_LESSONS.get(example.source, 1)):
        some = [*_some(rivals[:_HARDEST], 7, seeded), *_some(neighbours, 3, seeded), *_some(rivals, _RIVALS, seeded)]
        pairs = [Pair("", None, _classes(example, pool))]
        pairs += [
            Pair(line.text, True, {"role": relevant[line]}) for line in _some(list(relevant), _MOST_RELEVANT, seeded)
        ]
        pairs += [Pair(text, False) for text in list(dict.fromkeys(line.text for line in some))[:_RIVALS]]
        yield Group(question, pairs, example.fold)
    if gold and example.source in _LESSONS and not _LESSONS[example.source]:
        return
    wanted = {o.detail for o in gold.operands if details_of(o.line)} if gold else set()
    others = sorted({text for o in gold.operands for text in details_of(o.line)} - wanted) if gold else []
    if wanted and others:
        pairs = [Pair(text, True) for text in _some(sorted(wanted), 3, seeded)]
        yield Group(question, [*pairs, *(Pair(text, False) for text in _some(others, 6, seeded))], example.fold)


def _some(things: Sequence[T], count: int, seeded: random.Random) -> list[T]:
    return seeded.sample(things, min(count, len(things)))


def roles(gold: Gold, pool: Pool) -> dict[Line, str]:
    found: dict[Line, str] = {}
    is_ordered = len(gold.sides) == 2 and gold.form not in ("sum", "avg", "several", "max", "min", "mul")
    for at, side in enumerate(gold.sides):
        for place, operand in enumerate(side):
            is_second = place if gold.inner == "each_ratio" else at
            role = ("first", "second")[bool(is_second)] if is_ordered or gold.inner == "each_ratio" else "first"
            for line in [operand.line, *(line for line in pool.lines if _repeats(line, operand))]:
                found[line] = role if found.get(line, role) == role else "both"
    whole = [approximate(part) for part in gold.parts]
    whole += [approximate(argument) for argument in getattr(gold.parts[0], "arguments", ())]
    for line in pool.named:
        if line.entry and any(
            is_close(o.value * k, value) for o in line.operands for value in whole for k in (1, 100, 0.01)
        ):
            found[line] = "first"
    return found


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
