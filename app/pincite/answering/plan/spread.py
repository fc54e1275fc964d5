"""Spread a formula over its periods: [rent|2018, 2019] is two figures, and change(...) of them is one."""

from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.plan.formula import Call, Expression, Need, Number, call, either, map_needs, needs_of
from pincite.answering.plan.types import PlanError
from pincite.domain.periods import Period

EACH = "each"
OVER_TIME = ("change", "growth", "drop", "gap", "cagr")
_TOTALS = {"average": "avg", "sum": "sum", "max": "max", "min": "min"}


def earlier(expression: Expression, years: int = 1) -> Expression:
    def moved(need: Need) -> Need:
        if need.period.year is None:
            return replace(need, back=need.back + years)
        return replace(need, period=replace(need.period, year=need.period.year - years))

    return map_needs(expression, moved)


def period_of(expression: Expression) -> Period:
    """The latest period that a formula reads."""
    return max((need.period for need in needs_of(expression)), key=lambda period: period.order, default=Period())


def in_time_order(expressions: list[Expression]) -> list[Expression]:
    """Things of one period, or of none, keep the order in which they were written."""
    if all(period_of(expression) for expression in expressions):
        return sorted(expressions, key=lambda expression: period_of(expression).order)
    return sorted(expressions, key=lambda e: -min((need.back for need in needs_of(e)), default=0))


def spread(expression: Expression) -> list[Expression]:
    if not isinstance(expression, Call):
        return [expression]
    name, arguments = expression.name, [spread(argument) for argument in expression.arguments]
    flat = [one for argument in arguments for one in argument]
    if name == EACH:
        return flat
    if name in _TOTALS:
        return [_total(name, flat)]
    if name in OVER_TIME and len(arguments) == 1:
        return [_between(name, flat)]
    if name == "percent" and len(arguments) == 1:
        return [as_percent(one) for one in flat]
    if len(arguments) != 2:
        raise PlanError(f"gives {name} {len(arguments)} figures where it takes two")
    left, right = arguments
    if len(left) != len(right) and 1 not in (len(left), len(right)):
        raise PlanError("pairs figures of different periods")
    pairs = [(left[i % len(left)], right[i % len(right)]) for i in range(max(len(left), len(right)))]
    if name == "-" and len(pairs) == 1 and pairs[0][0] == pairs[0][1] and _is_part_of_a_year(left[0]):
        return left  # Code does the subtraction that gives a half or a quarter.
    if name in OVER_TIME and any(set(needs_of(a)) < set(needs_of(b)) for pair in pairs for a, b in (pair, pair[::-1])):
        raise PlanError(f"takes the {name} of a result and its own part")
    if any(first == second for first, second in pairs):
        raise PlanError("uses the same figure twice")
    return [_between(name, list(pair)) if name in OVER_TIME else Call(name, pair) for pair in pairs]


def _is_part_of_a_year(expression: Expression) -> bool:
    return isinstance(expression, Need) and bool(expression.period.quarter or expression.period.months)


def as_percent(ratio: Expression) -> Expression:
    if isinstance(ratio, Call) and ratio.name == "change":
        return Call("growth", ratio.arguments)
    if isinstance(ratio, Call) and ratio.name in ("/", "percent", "growth"):
        return Call("percent", ratio.arguments) if ratio.name == "/" else ratio
    return call("percent", ratio, Number(Decimal(1)))


def _total(name: str, members: list[Expression]) -> Expression:
    if len(members) > 1:
        return Call(_TOTALS[name], tuple(dict.fromkeys(members)))
    (only,) = members
    if not isinstance(only, Need):
        return only
    # "Average fare" and "total fares" may be rows of their own.
    if name == "sum":
        return replace(only, phrase=only.phrase if "total" in only.phrase.split() else f"total {only.phrase}")
    own_row = replace(only, phrase=f"{name} {only.phrase}", exact=True)
    if only.period and name != "average":
        return own_row
    if only.period:
        return either(own_row, call("avg", earlier(only), only))
    return either(own_row, call(_TOTALS[name], replace(only, every_period=True)))


def _between(name: str, members: list[Expression]) -> Expression:
    members = in_time_order(members) if len(members) > 1 else [earlier(members[0]), members[0]]
    first, last = members[0], members[-1]
    if first == last:
        raise PlanError("uses the same period twice")
    if name != "cagr":
        return call(name, first, last)
    years = (period_of(last).year or 1) - (period_of(first).year or 0)
    if years < 1:
        raise PlanError("has no two years for a compound rate")
    return call(name, first, last, Number(Decimal(years)))
