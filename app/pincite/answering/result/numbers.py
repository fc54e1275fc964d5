"""Amounts and units in words."""

from decimal import Decimal

from pincite.domain.amount_words import money, unit_name
from pincite.figures.cells import Figure

__all__ = ["money", "plain_number", "printed", "unit_name"]


def printed(figure: Figure, *, negated: bool = False) -> str:
    number = -figure.number if negated else figure.number
    return money(number, figure.scale, figure.currency) + "%" * (figure.kind == "percent")


def plain_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)
