"""The grammars under which plans are written. Periods and numbers can only be the question's own."""

import json
from collections.abc import Collection, Iterable

from pincite.answering.plan.question import Linked
from pincite.answering.plan.spread import OVER_TIME

PRIOR = "prior"
FUNCTIONS = ("change", "growth", "drop", "gap", "percent", "average", "sum", "cagr", "max", "min")
_TESTS = ("rose", "fell", "improved", "worsened", "changed", "steady", "healthy", "is")
_FREE = r"[^\[\]()|;#\n ] [^\[\]()|;#\n]{0,160}"
_ROOTS = {
    "figure": 'sum ("; " sum){0,7} source',
    "claim": "claim",
    "claim or text": '"text" | claim',
    "rank": '("highest " | "lowest ") sum (("; " sum){1,7} | " among " phrase)?',
}


def one_of(options: Iterable[object]) -> str:
    return "(" + " | ".join(json.dumps(str(option), ensure_ascii=False) for option in options) + ")"


def plan_grammar(
    form: str,
    linked: Linked,
    periods: Collection[str],
    results: int = 0,
    wording: Collection[str] = (),
    *,
    subtracts: bool = True,
) -> str:
    """With `wording`, a figure's name can only be made of those words and names."""
    literals = [*(f"{number:f}" for number in linked.numbers), *(f"#{index + 1}" for index in range(results))]
    literals += ["0"] * form.startswith("claim")
    is_no_range = len(linked.periods) > 1 and not linked.has_neighbouring_periods
    more = f'(", " period){{0,{max(len(periods) - 1, 1)}}}'
    several = more if is_no_range else f'(" to " period | {more})'
    operators = one_of([" + ", *[" - "] * subtracts, " * ", " / "])
    negation = '"not "? ' * linked.has_negation
    whens = [f"period {several}"] * bool(periods) + [one_of([PRIOR])] * bool(results and linked.looks_back)
    when = f'("|" ({" | ".join(whens)}))?' * bool(whens)
    return "\n".join(
        [
            f"root ::= {_ROOTS[form]}",
            f'claim ::= {negation}(sum (" > " | " >= " | " < " | " <= " | " = ") sum | test "(" arguments ")")',
            f"sum ::= atom ({operators} atom){{0,7}}",
            'atom ::= need | function "(" arguments ")" | movement "(" ends ")" | "(" sum ")"'
            + f" | {one_of(literals)}" * bool(literals),
            'arguments ::= sum (", " sum){0,7}',
            'ends ::= quotient (", " quotient)?',
            'quotient ::= atom (" / " atom)?',
            f'need ::= "[" phrase {when} "]"',
            'source ::= (" as of " period)?' if periods else 'source ::= ""',
            f'phrase ::= word (" " word){{0,20}}\nword ::= {one_of(wording)}' if wording else f"phrase ::= {_FREE}",
            f"period ::= {one_of(periods or [PRIOR])}",
            f"function ::= {one_of(name for name in FUNCTIONS if name not in OVER_TIME)}",
            f"movement ::= {one_of(OVER_TIME)}",
            f"test ::= {one_of(_TESTS)}",
        ]
    )
