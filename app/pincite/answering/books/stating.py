"""Sentences that code makes wholly of cells and of what it has computed from them."""

from decimal import Decimal

from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.numbers import money
from pincite.domain.answers import Citation


def state(finding: Finding, *pieces: str | Citation) -> None:
    finding.sentences.append(stated(*pieces))


def amount(number: Decimal, scale: int, unit: str) -> str:
    """Money with any pence has both their digits."""
    number = number.normalize()
    if unit == "%":
        return f"{number:,f}%"
    return money(
        number.quantize(Decimal("0.01")) if number.as_tuple().exponent == -1 and scale == 1 else number, scale, unit
    )
