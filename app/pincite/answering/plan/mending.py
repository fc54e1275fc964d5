"""Put right a formula whose shape is off in a way that leaves only one reading."""

import re

from msgspec.structs import replace

from pincite.answering.plan.formula import Call, Expression, Need, call, map_needs, needs_of
from pincite.answering.plan.spread import EACH, in_time_order, spread
from pincite.domain.periods import Period, years_in

_MOVEMENTS = ("change", "growth", "drop", "gap")


def with_their_own_year(formulas: list[Expression], as_of: Period) -> tuple[list[Expression], Period]:
    """Beside a name that holds a later year, as "due after 2030" does, a period can only be the report's."""
    needs = [formula for formula in formulas if isinstance(formula, Need)]
    if len(needs) < len(formulas) or len({need.phrase for need in needs}) > 1 or not years_in(needs[0].phrase):
        return formulas, as_of
    before = [need.period for need in needs if (need.period.year or 9999) < min(years_in(need.phrase))]
    if len(before) != 1 and not (as_of and len(needs) == 1 and not needs[0].period):
        return formulas, as_of
    dated = re.fullmatch(r"(.+) (?:in|during) (\d{4})", needs[0].phrase)
    phrase, period = (dated[1], Period(int(dated[2]))) if dated else (needs[0].phrase, Period())
    return [replace(needs[0], phrase=phrase, period=period)], before[0] if before else as_of


def falling_due(formulas: list[Expression], as_of: Period) -> tuple[list[Expression], Period]:
    """[rent due in 2020|2019] is the rent for 2020, in the report for 2019."""
    reports = [as_of] * bool(as_of)

    def dated(need: Need) -> Need:
        found = re.fullmatch(r"(.+) (?:in|during) (\d{4})", need.phrase)
        if not found or (need.period.year or 0) > int(found[2]):
            return need
        reports.extend([need.period] * (0 < (need.period.year or 0) < int(found[2])))
        return replace(need, phrase=found[1], period=Period(int(found[2])))

    mended = [map_needs(formula, dated) for formula in formulas]
    return (mended, next(iter(reports), as_of)) if len(set(reports)) < 2 else (formulas, as_of)


def is_on_both_sides(first: Expression, second: Expression) -> bool:
    return any(isinstance(a, Need) and a in needs_of(b) for a, b in ((first, second), (second, first)))


def as_growth(tree: Expression) -> Expression:
    """The model has many ways to nest "change" and "percent". Of one thing, they all mean its growth."""
    if not isinstance(tree, Call) or tree.name not in ("change", "growth"):
        return tree
    inner, needs = tree.arguments[0], tuple(dict.fromkeys(needs_of(tree)))
    if not isinstance(inner, Call) or inner.name != "percent":
        return tree
    if len({need.phrase for need in needs}) == 1:
        return call("growth", Call(EACH, needs) if len(needs) > 1 else needs[0])
    return Call("growth", (*inner.arguments, *tree.arguments[1:])) if len(inner.arguments) == 1 else tree


def against_its_base(tree: Expression) -> Expression:
    """A movement and one of its own ends can only be meant as the one over the other. Growth is that already."""
    if not isinstance(tree, Call) or tree.name not in (*_MOVEMENTS, "/", "percent") or len(tree.arguments) != 2:
        return tree
    first, second = map(against_its_base, tree.arguments)
    movement, end = (second, first) if isinstance(first, Need) and tree.name in _MOVEMENTS else (first, second)
    if not isinstance(movement, Call) or not isinstance(end, Need) or end not in needs_of(movement):
        return tree
    top = movement.arguments[0]
    is_over_it = (
        movement.name == "/"
        and movement.arguments[1] == end
        and isinstance(top, Call)
        and top.name in (*_MOVEMENTS, "-")
    )
    if is_over_it or (movement.name == "growth" and end == in_time_order(list(needs_of(movement)))[0]):
        return movement
    return call("/", movement, end) if tree.name in _MOVEMENTS and movement.name in (*_MOVEMENTS, "-") else tree


def against_its_start(tree: Expression) -> Expression:
    """A change is a percentage of where it started, unless another base is named."""
    if not isinstance(tree, Call) or tree.name != "percent" or len(tree.arguments) != 2:
        return tree
    movement, base = tree.arguments
    if not isinstance(movement, Call) or movement.name != "change":
        return tree
    ends = list(needs_of(movement))
    is_its_end = len({need.phrase for need in ends}) == 1 and base == in_time_order(list(ends))[-1]
    return Call("growth", movement.arguments) if is_its_end else tree


def side_by_side(tree: Expression) -> Expression:
    """One year is not put as a percentage of another unless that unit is asked for."""
    needs = list(needs_of(tree))
    is_a_share = isinstance(tree, Call) and tree.name == "percent" and list(tree.arguments) == needs
    return Call(EACH, tuple(needs)) if is_a_share and len(needs) == 2 and needs[0].phrase == needs[1].phrase else tree


def as_a_gap(tree: Expression, *, is_compared: bool) -> Expression:
    """Between two things, or of one year against another, a difference has a size but no direction."""
    if not isinstance(tree, Call) or tree.name not in ("change", "drop"):
        return tree
    needs = list(needs_of(tree))
    is_two_things = len(tree.arguments) == len(needs) == 2 and needs[0].period and needs[0].period == needs[1].period
    return Call("gap", tree.arguments) if is_compared or is_two_things else tree


def in_percent(tree: Expression) -> Expression:
    """A change or a ratio that was asked for in percent."""
    if isinstance(tree, Call) and tree.name == "change":
        return Call("growth", tree.arguments)
    if isinstance(tree, Call) and tree.name == "average" and len(tree.arguments) == 1:
        return call("average", in_percent(tree.arguments[0]))
    return call("percent", *tree.arguments) if isinstance(tree, Call) and tree.name == "/" else tree


def averaged(tree: Expression) -> Expression:
    """An average that was asked for is of the whole formula, wherever the model put it or if it left it out."""
    if isinstance(tree, Call) and tree.name in ("/", "percent") and len(spread(tree)) > 1:
        top = tree.arguments[0]
        if isinstance(top, Call) and top.name == "average" and len(top.arguments) == 1:
            tree = Call(tree.name, (*top.arguments, *tree.arguments[1:]))
    return call("average", tree) if len(spread(tree)) > 1 else tree


def as_ratio(tree: Expression) -> Expression:
    """One result against another is a percentage only if that unit is asked for."""
    is_a_share = isinstance(tree, Call) and tree.name == "percent" and len(tree.arguments) == 2
    return Call("/", tree.arguments) if isinstance(tree, Call) and is_a_share else tree
