"""The `calculate` tool: decimal arithmetic, percentages, growth, comparisons and dates."""

import calendar
import operator
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal, DecimalException
from typing import Any

from pincite.domain.errors import UsageError
from pincite.domain.formulas import Day, Expression, Name, Number, parse_formula
from pincite.domain.numbers import rounded
from pincite.matter.counting import count, period_of

Result = Decimal | date | bool


def _add_months(day: date, months: Decimal) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + int(months), 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _add_business_days(day: date, days: Decimal) -> date:
    if not (period := period_of(f"{abs(days)} business days")):
        raise ValueError(days)
    return count(day, period, "before" if days < 0 else "after").day


def _plus(left: Any, right: Any) -> Any:
    return left + timedelta(int(right)) if isinstance(left, date) else left + right


def _minus(left: Any, right: Any) -> Any:
    return Decimal((left - right).days) if isinstance(right, date) else _plus(left, -right)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": _plus,
    "-": _minus,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "neg": operator.neg,
    "abs": abs,
    "sum": lambda *values: sum(values),
    "avg": lambda *values: sum(values) / len(values),
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "round": lambda value, places=0: rounded(value, int(places)),
    "percent": lambda part, whole: part / whole * 100,
    "growth": lambda old, new: (new - old) / old * 100,
    "cagr": lambda old, new, years: ((new / old) ** (1 / years) - 1) * 100,
    "days": lambda first, last: Decimal((last - first).days),
    "add_months": _add_months,
    "add_business_days": _add_business_days,
}


def calculate(text: str) -> Result:
    return evaluate(parse_formula(text))


def evaluate(expression: Expression) -> Result:
    if isinstance(expression, Number | Day):
        return expression.value
    if isinstance(expression, Name):
        raise UsageError(f"{expression.key!r} is not a number.")
    if expression.name not in FUNCTIONS:
        known = ", ".join(name for name in FUNCTIONS if name[0].isalpha())
        raise UsageError(f"There is no function {expression.name!r}. There are: {known}.")
    arguments = [evaluate(argument) for argument in expression.arguments]
    try:
        result: Result = FUNCTIONS[expression.name](*arguments)
    except ZeroDivisionError as error:
        raise UsageError("The formula divides by zero.") from error
    except (DecimalException, OverflowError, ValueError) as error:
        raise UsageError(f"{expression.name} has no result for these values.") from error
    except (TypeError, AttributeError) as error:
        raise UsageError(f"{expression.name} was given the wrong number or kind of values.") from error
    if isinstance(result, Decimal) and (not result.is_finite() or abs(result.adjusted()) > 100):
        raise UsageError("The result is too large or too small to show.")
    return result
