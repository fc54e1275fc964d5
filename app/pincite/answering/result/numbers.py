"""Amounts and units in words."""

from decimal import Decimal

from pincite.domain.numbers import CURRENCY_SIGNS, SCALES
from pincite.figures.cells import Figure

_SCALE_WORDS = {size: word for word, size in SCALES.items()} | {10**4: "ten thousand", 10**8: "hundred million"}
_SIGNS = {code: sign for sign, code in reversed(CURRENCY_SIGNS.items())}


def money(number: Decimal, scale: int, currency: str) -> str:
    if currency in ("pence", "cents"):
        return f"{number:,f} {currency}"
    sign = _SIGNS.get(currency, f"{currency} " if currency else "")
    return f"{'-' * (number < 0)}{sign}{abs(number):,f} {_SCALE_WORDS.get(scale, '')}".strip()


def unit_name(scale: int, currency: str) -> str:
    return f"{currency} {_SCALE_WORDS[scale] + 's' if scale in _SCALE_WORDS else ''}".strip()


def printed(figure: Figure, *, negated: bool = False) -> str:
    number = -figure.number if negated else figure.number
    return money(number, figure.scale, figure.currency) + "%" * (figure.kind == "percent")


def plain_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)
