"""The calculator, for front ends. It touches no document, so it needs no data folder."""

from decimal import Decimal

from pincite.answering.plan import calculator

_SIGNIFICANT_DIGITS = 20


def calculate(formula: str) -> tuple[int | float | bool | str, str]:
    """The result as a JSON value, and as exact text."""
    result = calculator.calculate(formula)
    if isinstance(result, bool):
        return result, "Yes" if result else "No"
    if not isinstance(result, Decimal):
        return result.isoformat(), result.isoformat()
    exact = Decimal(f"{result:.{_SIGNIFICANT_DIGITS}g}").normalize() + 0
    return int(exact) if exact == exact.to_integral_value() else float(exact), f"{exact:f}"
