"""Arithmetic on cited figures. Operands on different bases are converted or refused, never mixed."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from pincite.domain.errors import UsageError
from pincite.domain.numbers import plain
from pincite.figures.calculator import calculate
from pincite.figures.cells import Figure
from pincite.figures.worked import Amount, Applied, Cited, Worked, applied, leaves
from pincite.retrieval.choice import REPORTS

Dimension = Literal["amount", "percent", "per_share", "ratio", "number"]

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}
_SMALLEST_IN_WHOLE_UNITS = 10**6


class Result(NamedTuple):
    value: Decimal
    dimension: Dimension
    scale: int
    currency: str
    expression: str
    is_scale_assumed: bool = False


class MismatchError(Exception):
    """The figures cannot be combined."""

    def __init__(self, reason: str, figures: Sequence[Figure]) -> None:
        self.reason, self.figures = reason, figures


def check_bases(figures: Sequence[Figure], currency: str = "") -> None:
    """`currency` is the one that the answer is wanted in."""
    money = [figure for figure in figures if figure.kind != "percent"]
    currencies = sorted({figure.currency for figure in money} - {"", "pence", "cents"})
    if len(currencies) > 1 or (currency and currencies and currency not in currencies[0]):
        named = " and ".join(dict.fromkeys([*currencies, *filter(None, [currency])]))
        raise MismatchError(f"The figures would have to be converted between {named}, and no rate is given.", figures)
    unscaled = [f for f in money if _is_unscaled(f) and f.currency and f.document.card.kind in REPORTS]
    if unscaled and any(figure.scale > 1 for figure in money):
        raise MismatchError(
            f"The table on page {unscaled[0].page} does not say if it is in thousands or millions.", figures
        )


def compute(worked: Worked, scale: int | None = None, currency: str = "") -> Result:
    """An amount comes in `scale`, or else in that of its first operand."""
    figures = [leaf.figure for leaf in leaves(worked)]
    check_bases(figures, currency)
    dimension = _dimension(worked, figures)
    amounts = [figure for figure in figures if figure.kind == "amount"]
    own = next((figure.scale for figure in amounts if figure.scale_known), 1)
    is_one_currency = len({figure.currency for figure in figures if figure.kind != "percent"}) < 2
    is_each = dimension == "amount" and isinstance(worked, Applied) and worked.name == "/" and not is_one_currency
    common = 1 if is_each or (dimension != "amount" and len({f.scale for f in amounts}) > 1) else own

    def scale_of(figure: Figure) -> Decimal:
        if figure.kind != "amount":
            return Decimal("0.01") if figure.currency in ("pence", "cents") and not is_one_currency else Decimal(1)
        # Beside a sentence's "$5 million", a table that gives no scale is in millions too.
        return Decimal(own if _is_unscaled(figure) and figure.currency else figure.scale) / common

    def number(leaf: Cited | Amount) -> str:
        if isinstance(leaf, Amount):
            value = leaf.value * leaf.scale / common if leaf.scale and amounts else leaf.value
        else:
            value = leaf.number * scale_of(leaf.figure)
        return f"({plain(value).replace(',', '')})" if value < 0 else plain(value).replace(",", "")

    expression = written(worked, number)
    value = _calculated(expression, figures)
    is_assumed = any(map(_is_unscaled, amounts)) and (own > 1 or bool(scale))
    is_known = not all(map(_is_unscaled, amounts)) or abs(value) >= max(_SMALLEST_IN_WHOLE_UNITS, scale or 0)
    if dimension == "amount" and scale and scale != common and is_known:
        value, expression, common = value * common / scale, f"({expression}) * {common} / {scale}", scale
    currencies = [figure.currency for figure in figures if figure.currency]
    named = next((c for c in currencies if is_one_currency or c not in ("pence", "cents")), "")
    has_currency = dimension in ("amount", "per_share")
    return Result(
        value, dimension, common if dimension == "amount" else 1, named if has_currency else "", expression, is_assumed
    )


def written(worked: Worked, leaf: Callable[[Cited | Amount], str], outer: int = 0, *, is_factor: bool = False) -> str:
    """As the calculator reads it."""
    if not isinstance(worked, Applied):
        is_a_rate = is_factor and isinstance(worked, Cited) and worked.figure.kind == "percent"
        return f"{leaf(worked)}%" if is_a_rate else leaf(worked)
    if worked.name == "fall":
        return f"-{written(applied('growth', *worked.arguments), leaf)}"
    if worked.name not in _PRECEDENCE:
        return f"{worked.name}({', '.join(written(argument, leaf) for argument in worked.arguments)})"
    level, (left, right) = _PRECEDENCE[worked.name], worked.arguments
    kinds = {cited.figure.kind for cited in leaves(worked)}
    scales = level == 2 and len(kinds) > 1
    sides = written(left, leaf, level, is_factor=scales), written(right, leaf, level + 1, is_factor=scales)
    text = f" {worked.name} ".join(sides)
    return f"({text})" if level < outer else text


def _calculated(expression: str, figures: Sequence[Figure]) -> Decimal:
    try:
        value = calculate(expression)
    except UsageError as error:
        raise MismatchError(str(error), figures) from error
    assert isinstance(value, Decimal)
    return value


def _is_unscaled(figure: Figure) -> bool:
    return figure.kind == "amount" and not figure.scale_known


def _dimension(worked: Worked, figures: Sequence[Figure]) -> Dimension:
    if isinstance(worked, Amount):
        return "amount" if worked.scale else "number"
    if isinstance(worked, Cited):
        return worked.figure.kind
    inner = [_dimension(argument, figures) for argument in worked.arguments]
    kinds = {dimension for dimension in inner if dimension != "number"}
    if worked.name == "*":
        return "amount" if "amount" in kinds else next(iter(sorted(kinds)), "number")
    if worked.name == "/":
        above, below = (any(leaf.figure.currency for leaf in leaves(side)) for side in worked.arguments)
        is_money_for_each = above and not below and len({f.table for f in figures}) > 1
        return (
            inner[0]
            if inner[1] in ("number", "ratio") or inner == ["amount", "percent"] or is_money_for_each
            else "ratio"
        )
    if len(kinds) > 1 and kinds != {"amount", "per_share"}:
        raise MismatchError("The figures are of different kinds, such as an amount and a percentage.", figures)
    if worked.name in ("+", "-", "sum", "avg") and len(kinds) > 1 and any(f.scale > 1 for f in figures):
        raise MismatchError("The figures are of different kinds: an amount, and an amount for each share.", figures)
    if worked.name in ("+", "sum", "avg") and len({leaf.figure.basis for leaf in leaves(worked)} - {""}) > 1:
        raise MismatchError("A budget, a forecast and an actual figure cannot be added to one another.", figures)
    return "percent" if worked.name in ("percent", "growth", "fall", "cagr") else min(kinds, default="number")
