"""Budget, actual and forecast: a figure's basis, which like its currency is never mixed with another."""

import re
from functools import lru_cache
from typing import Literal

Basis = Literal["", "actual", "budget", "forecast"]

_NAMES: dict[Basis, re.Pattern[str]] = {
    "actual": re.compile(r"\bactuals?\b|\bAct\b(?! \d{4}\W*\w)|\bACT\b|\bIst\b|实际", re.I),
    "budget": re.compile(r"\bbud(?:get(?:s|ed)?)?\b|\bbdgt\b|预算", re.I),
    "forecast": re.compile(r"\b(?:re-?)?forecast(?:s|ed)?\b|\bfcs?t\b|\bprojected\b|\bprognose\b|预测", re.I),
}
# "Plan" is a budget only by itself or beside a period: a pension plan is none.
_PLAN = re.compile(r"(?:[\w'’-]{2,4} |\d\S* )?plan(?:ned)?(?: [\w'’-]{2,4}| \S*\d\S*)?(?: \(.*\))?", re.I)
_COMPARISON = re.compile(r"\bvar(?:iance)?s?\b|\bdiff|\bvs?\b|\bover\b|\bunder\b|\bremaining\b|\bdelta\b|[%Δ∆]", re.I)


@lru_cache(maxsize=4096)
def bases_named(text: str) -> tuple[Basis, ...]:
    named = tuple(basis for basis, pattern in _NAMES.items() if pattern.search(text))
    return named or (("budget",) if _PLAN.fullmatch(text) else ())


def is_variance(header: str) -> bool:
    return bool(_COMPARISON.search(header)) or len(bases_named(header)) > 1


def basis_of(*labels: str) -> Basis:
    """From the first of a cell's labels that names one, the nearest first."""
    return next((named[0] for label in labels if len(named := bases_named(label)) == 1), "")
