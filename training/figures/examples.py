"""A training question with its reference answer, and whether a candidate gives that answer."""

import math
import operator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pincite.answering.question.figures import Asked, read_figures_question
from pincite.answering.question.linking import link
from pincite.answering.readings.formula_candidates import Candidate, Term
from pincite.answering.score.figure_ranker import echoes
from pincite.domain.library import Document
from pincite.figures.lines import Operand
from pincite.figures.worked import Applied, Worked, approximate, leaves

FOLDS = 4
WRITTEN = ("written", "reworded", "fictional")
"""The sources of the questions that were written one by one."""
UNTEMPLATED = (*WRITTEN, "tables", "programs", "threads")
_TESTS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}


class Gold(NamedTuple):
    form: str
    parts: tuple[Worked, ...]
    sides: tuple[tuple[Operand, ...], ...]
    """The operands of each argument."""
    inner: str = "plain"
    test: str = ""
    wording: str = ""

    @property
    def operands(self) -> list[Operand]:
        return list(dict.fromkeys(operand for side in self.sides for operand in side))

    @property
    def candidate(self) -> Candidate:
        terms = tuple(Term(self.parts[0], side) for side in self.sides)
        return Candidate(self.form, self.inner, terms, self.parts, self.test, wording=self.wording)


@dataclass(eq=False)
class Example:
    question: str
    parties: list[list[Document]]
    """The documents in scope, by company."""
    group: str
    """Examples are split by this, which is a company."""
    source: str
    gold: Gold | None = None
    form: str = ""
    """With no gold: "none" for a question that prose answers, "" for one that nothing does, else one not found."""
    earlier: list["Example"] = field(default_factory=list)
    is_linked: bool = True
    """False to take its company's name as not recognised."""
    without: frozenset[float] = frozenset()
    """Figures whose lines are taken out, so that the right answer is none."""
    fold: int = 0

    @property
    def operands(self) -> list[Operand]:
        return self.gold.operands if self.gold else []

    @cached_property
    def asked(self) -> Asked:
        documents = [document for party in self.parties for document in party]
        before = documents[0].card.parties[:1] if self.earlier else ()
        question = link(self.question, documents if self.is_linked else [], parties=before)
        return read_figures_question(question, [e.question for e in self.earlier], [d.card for d in documents])


def is_close(a: float, b: float) -> bool:
    return abs(a - b) <= max(1e-9, abs(b) * 1e-6)


def winner(form: str, parts: tuple[Worked, ...]) -> Worked:
    return (max if form == "max" else min)(parts, key=approximate)


def gives(candidate: Candidate, gold: Gold) -> bool:
    own, wanted = candidate.parts, gold.parts
    if echoes(candidate, gold.candidate):
        return True
    if "compare" in (candidate.form, gold.form):
        if {candidate.inner, gold.inner} == {"each_growth", "each_fall"}:
            return False  # The same verdict would be luck.
        if candidate.form != gold.form or _verdict(candidate.test, own) != _verdict(gold.test, wanted):
            return False
        return any(all(map(_is_as_large, own, sides)) for sides in (wanted, wanted[::-1]))
    if {"max", "min"} & {candidate.form, gold.form}:
        # The rivals matter too: the right winner of the wrong field is luck.
        is_the_field = sum(any(_is_as_large(a, b) for a in own) for b in wanted) >= 0.6 * len(wanted)
        is_a_ranking = {candidate.form, gold.form} <= {"max", "min"}
        return is_a_ranking and is_the_field and _is_as_large(winner(candidate.form, own), winner(gold.form, wanted))
    if len(own) != len(wanted) or (candidate.form == "steady") != (gold.form == "steady"):
        return False
    if len(own) > 1 or gold.form == "value":
        return all(any(_is_as_large(a, b) for a in own) for b in wanted)
    return _is_equal(own[0], wanted[0], abs if candidate.form == "value" and not isinstance(own[0], Applied) else float)


def _verdict(test: str, parts: tuple[Worked, ...]) -> bool:
    is_scaled = getattr(parts[1], "scale", 1) is not None
    return bool(_TESTS[test](*(approximate(part, scaled=is_scaled) for part in parts)))


def _is_as_large(own: Worked, wanted: Worked) -> bool:
    return _is_equal(own, wanted, abs)


def _is_equal(own: Worked, wanted: Worked, size: "type[float] | object") -> bool:
    for scaled in (True, False):
        a, b = (size(approximate(worked, scaled=scaled)) for worked in (own, wanted))  # type: ignore[operator]
        if not math.isnan(b) and is_close(a, b):
            return not _may_be_chance(own, wanted)
    return False


def _may_be_chance(own: Worked, wanted: Worked) -> bool:
    """A figure of one or two digits is the same figure only in the same place, or under a like label."""
    ours, theirs = list(leaves(own)), list(leaves(wanted))
    if len(ours) != 1 or len(theirs) != 1 or theirs[0].figure.is_telling:
        return False
    one, other = ours[0].figure, theirs[0].figure
    shared = set(one.row.lower().split()) & set(other.row.lower().split()) - {"of", "the", "and", "total"}
    is_the_year = one.period.year == other.period.year or not (one.period.year and other.period.year)
    return not (
        one == other or (is_the_year and (len(shared) > 1 or one.row == other.row or one.page == other.page != 1))
    )
