"""A plan's formula as text: reading what the model wrote, and writing it back for later turns and for people."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from pincite.answering.plan.formula import COMPARISONS, Call, Expression, Need, Number, needs_of, parse_formula
from pincite.answering.plan.grammar import PRIOR
from pincite.answering.plan.spread import EACH, OVER_TIME
from pincite.answering.plan.types import PlanError
from pincite.domain.errors import UsageError
from pincite.domain.periods import Period, parse_period
from pincite.domain.text import listed, squeeze

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2} | dict.fromkeys(COMPARISONS, 0)
_OPERATOR_WORDS = {"+": "plus", "-": "less", "*": "times", "/": "divided by"}
_FUNCTION_WORDS = {
    "change": "change in",
    "growth": "percentage change in",
    "drop": "fall in",
    "gap": "difference in",
    "cagr": "compound annual growth of",
    "avg": "average of",
    "sum": "total of",
    "max": "highest of",
    "min": "lowest of",
}
_LONGEST_RANGE = 30


def read_formula(text: str, periods: Mapping[str, Period], results: Sequence[Expression] = ()) -> Expression:
    """`periods` gives the meaning of the question's spellings; `results` that of #1, #2 and so on."""

    def refer(token: str) -> Expression:
        if token.startswith("#"):
            if not 1 <= int(token[1:]) <= len(results):
                raise PlanError(f"refers to {token}, which is no earlier result")
            return results[int(token[1:]) - 1]
        phrase, _, when = token[1:-1].partition("|")
        need = Need(squeeze(phrase))
        spellings = _spellings(when.strip(), periods)
        needs = [
            replace(need, back=1) if one == PRIOR else replace(need, period=periods.get(one) or parse_period(one))
            for one in spellings
        ]
        return Call(EACH, tuple(dict.fromkeys(needs))) if len(needs) > 1 else needs[0]

    try:
        return parse_formula(text, refer)
    except UsageError as error:
        raise PlanError("is not a whole formula") from error


def _spellings(when: str, periods: Mapping[str, Period]) -> list[str]:
    if when in periods or "months to" in when or " to " not in when:
        return when.split(", ")
    ends = when.split(" to ", 1)
    first, last = sorted((periods.get(end) or parse_period(end) for end in ends), key=lambda period: period.order)
    if not first.year or not last.year or last.year - first.year > _LONGEST_RANGE:
        return ends
    if all(end.isdigit() for end in ends):
        return [str(year) for year in range(first.year, last.year + 1)]
    if first.quarter and last.quarter and first.months == last.months == 3:
        quarters = range(first.year * 4 + first.quarter - 1, last.year * 4 + last.quarter)
        return [f"Q{quarter % 4 + 1} {quarter // 4}" for quarter in quarters]
    return ends


def write_formula(
    expression: Expression,
    spell: Callable[[Period], str] = str,
    results: Sequence[Expression] = (),
    outer: int = 0,
) -> str:
    """The inverse of `read_formula`."""
    if expression in results and not isinstance(expression, Number):
        return f"#{results.index(expression) + 1}"
    if isinstance(expression, Number):
        return f"{expression.value:f}"
    if not isinstance(expression, Call) or expression.name == EACH:
        needs = list(needs_of(expression))
        when = ", ".join(filter(None, (PRIOR if need.back else spell(need.period) for need in needs)))
        return f"[{needs[0].phrase}{'|' * bool(when)}{when}]"
    if (level := _PRECEDENCE.get(expression.name)) is None:
        return f"{expression.name}({', '.join(write_formula(a, spell, results) for a in expression.arguments)})"
    left, right = (write_formula(a, spell, results, level + side) for side, a in enumerate(expression.arguments))
    return f"({left} {expression.name} {right})" if level < outer else f"{left} {expression.name} {right}"


def in_words(expression: Expression, *, dated: bool = True, outer: int = 0) -> str:
    """For a formula that has been spread."""
    if isinstance(expression, Number):
        return f"{expression.value:,f}"
    if isinstance(expression, Need):
        return str(expression) if dated else expression.phrase
    assert isinstance(expression, Call)
    name, arguments = expression.name, expression.arguments
    if name in ("either", "metric"):
        return in_words(arguments[-1 if name == "either" else 0], dated=dated, outer=outer)
    if name in _FUNCTION_WORDS:
        return _function_in_words(name, [a for a in arguments if name != "cagr" or not isinstance(a, Number)], dated)
    if name == "percent":
        part, whole = (in_words(argument, dated=dated, outer=2) for argument in arguments)
        return f"{part} in percent" if isinstance(arguments[1], Number) else f"{part} as a percentage of {whole}"
    level = _PRECEDENCE.get(name, 0)
    # Two periods of one thing can be told apart only by their dates.
    dated = dated or len({in_words(argument, dated=False) for argument in arguments}) < len(arguments)
    sides = [in_words(argument, dated=dated, outer=level + side) for side, argument in enumerate(arguments)]
    text = f" {_OPERATOR_WORDS.get(name, name)} ".join(sides)
    return f"({text})" if level < outer else text


def _function_in_words(name: str, arguments: list[Expression], dated: bool) -> str:
    subjects = list(dict.fromkeys(in_words(argument, dated=False) for argument in arguments))
    if len(subjects) > 1 or len(arguments) == 1:
        things = [in_words(argument, dated=dated) for argument in arguments]
        if name in OVER_TIME and name != "gap":
            return f"{_FUNCTION_WORDS[name].removesuffix(' in').removesuffix(' of')} from {things[0]} to {things[-1]}"
        return f"{'difference between' if name == 'gap' else _FUNCTION_WORDS[name]} {listed(things)}"
    latest = [max(needs_of(a), key=lambda need: (need.period.order, -need.back), default=Need("")) for a in arguments]
    periods = [str(need.period) for need in latest if need.period]
    when = f" from {periods[0]} to {periods[-1]}" if name in OVER_TIME and periods else f" for {listed(periods)}"
    return f"{_FUNCTION_WORDS[name]} {subjects[0]}{when * bool(dated and periods)}"
