"""Arithmetic on cited figures. Operands on different bases are converted or refused, never mixed."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from pincite.answering.evidence.cells import Figure
from pincite.answering.plan.calculator import calculate
from pincite.answering.plan.formula import Need, Number
from pincite.answering.precedence import rivals
from pincite.answering.result.finding import UnsettledError
from pincite.answering.result.numbers import printed
from pincite.answering.result.stopping import declined
from pincite.domain.errors import UsageError
from pincite.domain.numbers import plain
from pincite.domain.periods import Period
from pincite.retrieval.choice import REPORTS

Dimension = Literal["amount", "percent", "per_share", "ratio", "number"]

_ONE = Number(Decimal(1))
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}


class Cited(NamedTuple):
    """A figure standing in for a need."""

    need: Need
    figure: Figure
    negated: bool = False
    """Printed as a deduction, and meant as a positive amount."""
    note: str = ""

    @property
    def number(self) -> Decimal:
        return -self.figure.number if self.negated else self.figure.number

    @property
    def when(self) -> str:
        printed, fiscal = self.figure.period, self.figure.fiscal
        is_dated_by_quarter = self.figure.document.card.kind in REPORTS or printed.quarter
        if fiscal.year and fiscal.quarter in (1, 2, 3) and printed.months in (3, None) and is_dated_by_quarter:
            return f"Q{fiscal.quarter} {fiscal.year}"
        if self.need.period.year and not self.need.period.month:
            return str(self.need.period)
        return str(
            fiscal.year if fiscal.quarter == 4 and printed.months in (12, None) and not self.need.period else printed
        )

    @property
    def name(self) -> str:
        return f"{'parent company ' * self.need.of_parent}{self.need.phrase} {self.when}".strip()

    @property
    def shown(self) -> str:
        return printed(self.figure, negated=self.negated)


class Applied(NamedTuple):
    name: str
    arguments: "tuple[Worked, ...]"
    note: str = ""
    period: Period | None = None
    """The period that it stands for, where that is none of its operands'."""


Worked = Number | Cited | Applied


class Result(NamedTuple):
    value: Decimal
    dimension: Dimension
    scale: int
    currency: str
    expression: str
    formula: str


def operands(worked: Worked) -> Iterator[Cited]:
    if isinstance(worked, Cited):
        yield worked
    elif isinstance(worked, Applied):
        for argument in worked.arguments:
            yield from operands(argument)


def notes(worked: Worked) -> Iterator[str]:
    if not isinstance(worked, Number) and worked.note:
        yield worked.note
    for argument in worked.arguments if isinstance(worked, Applied) else ():
        yield from notes(argument)


def _arithmetic(worked: Worked) -> Worked:
    """A plan's words for a difference, as the calculator has them."""
    if not isinstance(worked, Applied):
        return worked
    arguments = tuple(map(_arithmetic, worked.arguments))
    if worked.name in ("change", "drop"):
        return Applied("-", arguments[::-1] if worked.name == "change" else arguments)
    return Applied("abs", (Applied("-", arguments),)) if worked.name == "gap" else Applied(worked.name, arguments)


def refuse(reason: str, cited: list[Cited]) -> UnsettledError:
    finding = declined(reason, reason="The figures cannot be combined.", settled=True)
    finding.background = [operand.figure.citation() for operand in cited]
    return UnsettledError(finding)


def check_bases(cited: list[Cited], scale: int | None, currency: str) -> None:
    amounts = [operand.figure for operand in cited if operand.figure.kind != "percent"]
    currencies = sorted({figure.currency for figure in amounts} - {""})
    if len(currencies) > 1 or (currency and currencies and currency not in currencies[0]):
        named = " and ".join(dict.fromkeys([*currencies, *filter(None, [currency])]))
        raise refuse(f"The figures would have to be converted between {named}, and no rate is given.", cited)
    unscaled = [f for f in amounts if not f.scale_known and f.currency and f.kind == "amount"]
    in_report = [figure for figure in unscaled if figure.document.card.kind in REPORTS]
    if (unscaled and any(f.scale > 1 for f in amounts) and (in_report or len({f.document for f in amounts}) == 1)) or (
        (scale or 1) > 1 and (in_report or any(abs(f.number) < (scale or 1) / 100 for f in unscaled))
    ):
        raise refuse(
            f"The table on page {unscaled[0].page} does not say whether it is in thousands or millions.", cited
        )
    for first in cited:
        for second in cited:
            if first.figure == second.figure and first.need.phrase != second.need.phrase and not first.need.item:
                raise refuse(f"“{first.name}” and “{second.name}” could not be told apart.", cited)
            years = {first.need.period.year, second.need.period.year} - {None}
            if first.figure == second.figure and not first.figure.period and len(years) > 1:
                raise refuse(f"Only one figure was found for {first.need.phrase}, and it names no year.", cited)
            if (first.need.period, first.need.back, first.need.party) != (
                second.need.period,
                second.need.back,
                second.need.party,
            ):
                continue
            a, b = first.figure.fiscal, second.figure.fiscal
            differ = (a.year and b.year and a.year != b.year) or (a.months and b.months and a.months != b.months)
            if differ and first.need.phrase != second.need.phrase and not first.need.period.year:
                raise refuse(f"{first.name} and {second.name} are for different periods.", cited)
    if len({operand.need.party for operand in cited}) == 1 and len(rivals([f.document for f in amounts])) > 1:
        raise refuse("The figures belong to different companies or contracts.", cited)


def compute(worked: Worked, scale: int | None = None, currency: str = "") -> Result:
    """The value in `scale` if it is an amount, else in the scale of its first operand."""
    worked = _arithmetic(worked)
    cited = list(operands(worked))
    check_bases(cited, scale, currency)
    amounts = [operand.figure for operand in cited if operand.figure.kind == "amount"]
    dimension = _dimension(worked, cited)
    common = (scale if dimension == "amount" else None) or (amounts[0].scale if amounts else 1)
    if dimension != "amount" and len({figure.scale for figure in amounts}) > 1:
        common = 1

    def number(operand: Cited | Number) -> str:
        if isinstance(operand, Number):
            return (
                f"{(operand.value * operand.scale / common).normalize():f}" if operand.scale else f"{operand.value:f}"
            )
        value = operand.number * operand.figure.scale / common if operand.figure.kind == "amount" else operand.number
        return f"({plain(value).replace(',', '')})" if value < 0 else plain(value).replace(",", "")

    expression = _written(worked, number)
    try:
        value = calculate(expression)
    except UsageError as error:
        raise refuse(str(error), cited) from error
    assert isinstance(value, Decimal)
    named = next((operand.figure.currency for operand in cited if operand.figure.currency), "")
    has_currency = dimension in ("amount", "per_share")
    formula = _written(worked, lambda leaf: f"[{leaf.name}]" if isinstance(leaf, Cited) else number(leaf))
    return Result(value, dimension, common if dimension == "amount" else 1, named * has_currency, expression, formula)


def _dimension(worked: Worked, cited: list[Cited]) -> Dimension:
    if isinstance(worked, Number):
        return "number"
    if isinstance(worked, Cited):
        return worked.figure.kind
    inner = [_dimension(argument, cited) for argument in worked.arguments]
    kinds = {dimension for dimension in inner if dimension != "number"}
    if worked.name == "*":
        return "amount" if "amount" in kinds else next(iter(sorted(kinds)), "number")
    if worked.name == "/" and len(kinds) < 2:
        return inner[0] if inner[1] == "number" else "ratio"
    if worked.name == "/":
        return inner[0] if inner[1] == "ratio" else "ratio"
    if len(kinds) > 1 or (worked.name == "percent" and inner == ["amount", "number"] and worked.arguments[1] == _ONE):
        raise refuse("The figures are of different kinds, such as an amount and a percentage.", cited)
    return "percent" if worked.name in ("percent", "growth", "cagr") else next(iter(kinds), "number")


def _written(worked: Worked, leaf: Callable[[Cited | Number], str], outer: int = 0, *, factor: bool = False) -> str:
    if isinstance(worked, Number):
        return leaf(worked)
    if isinstance(worked, Cited):
        return leaf(worked) + "%" * (factor and worked.figure.kind == "percent")
    if worked.name not in _PRECEDENCE:
        return f"{worked.name}({', '.join(_written(argument, leaf) for argument in worked.arguments)})"
    level, (left, right) = _PRECEDENCE[worked.name], worked.arguments
    scales = worked.name == "*" and not isinstance(left, Number) and not isinstance(right, Number)
    text = (
        f"{_written(left, leaf, level, factor=scales)} {worked.name} {_written(right, leaf, level + 1, factor=scales)}"
    )
    return f"({text})" if level < outer else text
