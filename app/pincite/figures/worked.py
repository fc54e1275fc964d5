"""A formula whose operands are cited figures."""

import math
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.periods import Period
from pincite.figures.cells import Figure


class Amount(NamedTuple):
    """A number that is printed nowhere: a constant, or one that the question gives."""

    value: Decimal
    scale: int | None = None
    """Set for money."""


class Cited(NamedTuple):
    figure: Figure
    negated: bool = False
    """Printed as a negative number, and meant as a positive one."""

    @property
    def number(self) -> Decimal:
        return -self.figure.number if self.negated else self.figure.number


class Applied(NamedTuple):
    """One of the calculator's operators or functions, or "fall", which is growth with its sign reversed."""

    name: str
    arguments: "tuple[Worked, ...]"
    label: str = ""
    """What the result is called, if it has a name."""
    period: Period = Period()
    """The period that it stands for, where its operands do not say."""
    note: str = ""


Worked = Amount | Cited | Applied

_APPROXIMATE: dict[str, Callable[[Sequence[float]], float]] = {
    "+": sum,
    "-": lambda v: v[0] - v[1],
    "*": math.prod,
    "/": lambda v: v[0] / v[1],
    "sum": sum,
    "avg": lambda v: sum(v) / len(v),
    "percent": lambda v: v[0] / v[1] * 100,
    "growth": lambda v: (v[1] / v[0] - 1) * 100,
    "fall": lambda v: (1 - v[1] / v[0]) * 100,
    "cagr": lambda v: (math.pow(v[1] / v[0], 1 / v[2]) - 1) * 100,
}


def applied(name: str, *arguments: Worked) -> Applied:
    return Applied(name, arguments)


def constant(value: float | str) -> Amount:
    return Amount(Decimal(str(value)))


def leaves(worked: Worked) -> Iterator[Cited]:
    if isinstance(worked, Cited):
        yield worked
    elif isinstance(worked, Applied):
        for argument in worked.arguments:
            yield from leaves(argument)


def with_leaves(worked: Worked, change: Callable[[Cited], Worked]) -> Worked:
    if isinstance(worked, Applied):
        return worked._replace(arguments=tuple(with_leaves(argument, change) for argument in worked.arguments))
    return change(worked) if isinstance(worked, Cited) else worked


def is_a_rounding(one: Worked, other: Worked) -> bool:
    """As "£3.5 million" in the review is of the table's 3,512 thousand."""
    if isinstance(one, Cited) and isinstance(other, Cited):
        a, b = one.figure, other.figure
        if a == b or a.kind != b.kind or a.scale == b.scale or not (a.scale_known and b.scale_known):
            return one == other
        is_telling = min(len(figure.number.as_tuple().digits) for figure in (a, b)) > 1
        return is_telling and a.fiscal.year == b.fiscal.year and a.document == b.document and a.agrees_with(b)
    if isinstance(one, Applied) and isinstance(other, Applied):
        is_alike = (one.name, len(one.arguments)) == (other.name, len(other.arguments))
        return is_alike and all(map(is_a_rounding, one.arguments, other.arguments))
    return one == other


def approximate(worked: Worked, *, scaled: bool = True) -> float:
    """Quick, for weighing many formulas; an answer is computed in decimals. NaN where there is no result."""
    if isinstance(worked, Cited):
        return float(worked.number) * (worked.figure.scale if scaled else 1)
    if isinstance(worked, Amount):
        return float(worked.value) * ((worked.scale or 1) if scaled else 1)
    try:
        return _APPROXIMATE[worked.name]([approximate(argument, scaled=scaled) for argument in worked.arguments])
    except (ArithmeticError, LookupError, ValueError):
        return math.nan
