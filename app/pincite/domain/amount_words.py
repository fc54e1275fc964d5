"""Amounts and their units in words."""

from decimal import Decimal

from pincite.domain.numbers import CURRENCY_SIGNS, SCALES

_SCALE_WORDS = {size: word for word, size in SCALES.items()} | {10**4: "ten thousand", 10**8: "hundred million"}
_SIGNS = {code: sign for sign, code in reversed(CURRENCY_SIGNS.items())}


def money(number: Decimal, scale: int, currency: str) -> str:
    if currency in ("pence", "cents"):
        return f"{number:,f} {currency}"
    sign = _SIGNS.get(currency, f"{currency} " if currency else "")
    return f"{'-' * (number < 0)}{sign}{abs(number):,f} {_SCALE_WORDS.get(scale, '')}".strip()


def unit_name(scale: int, currency: str) -> str:
    return f"{currency} {_SCALE_WORDS[scale] + 's' if scale in _SCALE_WORDS else ''}".strip()
