"""A plan: what kind of answer each part of a question wants, and which figures it needs."""

from typing import Literal, get_args

from msgspec import Struct

from pincite.answering.plan.formula import Expression, Need, Number, needs_of
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Item, Metric

TextKind = Literal["yes", "fact", "list", "why", "explain", "summary", "clause", "every"]
KINDS: tuple[str, ...] = ("figure", "rank", *get_args(TextKind), "two")
TRENDS = ("rose", "fell", "improved", "worsened", "changed", "steady")


class PlanError(Exception):
    """Why a plan cannot stand, in words that both the model and the user can act on."""


class LabelLeftOutError(PlanError):
    """The plan lacks words that head a row or a column, such as a segment's name."""

    def __init__(self, labels: list[str]) -> None:
        super().__init__(f"leaves out: {' and '.join(labels)}")
        self.labels = labels


class ItemsLeftOutError(PlanError):
    """The plan has only some of the figures that the question lists."""

    def __init__(self, items: list[str]) -> None:
        super().__init__(f"leaves out: {', '.join(items)}")
        self.items = items


class Measure(Struct, frozen=True):
    """One figure to show: a cell, or a calculation."""

    name: str
    dated_name: str
    formula: Expression
    period: Period = Period()
    party: str = ""
    entry: Item | Metric | None = None


class _Part(Struct, frozen=True, kw_only=True):
    measures: tuple[Measure, ...] = ()
    written: str = ""
    """The formula as a later turn can refer to it."""
    as_of: Period = Period()
    """The report to read, where that is not the one for the figures' own period."""
    assumptions: tuple[str, ...] = ()

    @property
    def needs(self) -> list[Need]:
        return list(dict.fromkeys(need for measure in self.measures for need in needs_of(measure.formula)))


class Figures(_Part, frozen=True):
    """One figure, or a table of them."""

    @property
    def is_look_up(self) -> bool:
        return len(self.measures) == 1 and isinstance(self.measures[0].formula, Need)


class Claim(_Part, frozen=True):
    """Yes or No from figures: an operator between two measures or a measure and a bound, or a trend, oldest first."""

    test: str
    bound: Number | None = None
    negated: bool = False


class Ranking(_Part, frozen=True):
    """Of the measures, or with `among`, of one measure over the things of that kind that a table lists."""

    highest: bool
    among: str = ""


class Text(_Part, frozen=True):
    kind: TextKind


Part = Figures | Claim | Ranking | Text
