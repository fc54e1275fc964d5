"""What a figure or a formula is called. It is named by what was read, so that a reader sees any difference."""

from pincite.domain.amount_words import money
from pincite.domain.periods import Period
from pincite.domain.text import listed, shorten
from pincite.figures.cells import Figure
from pincite.figures.labels import entity_of, label_terms, undated
from pincite.figures.worked import Amount, Applied, Cited, Worked, leaves
from pincite.retrieval.choice import REPORTS

_LONGEST_LABEL = 90
_BETWEEN = {"+": "plus", "-": "less", "*": "times", "/": "divided by", "percent": "as a percentage of"}
_OVER_TIME = {"-": "change", "growth": "growth", "fall": "percentage fall", "cagr": "compound annual growth"}


def subject(worked: Worked) -> str:
    """Its name without its period."""
    if isinstance(worked, Amount):
        return money(worked.value, worked.scale or 1, "")
    if isinstance(worked, Cited):
        return _label(worked.figure)
    if worked.label and worked.label != "days":
        return worked.label
    names = list(dict.fromkeys(map(subject, worked.arguments)))
    if ends_of(worked):
        return f"{_OVER_TIME[worked.name]} in {names[0]}"
    if len(names) == 1 and worked.name in ("sum", "avg", "-"):
        return names[0] if worked.period else f"{'average' if worked.name == 'avg' else 'total'} {names[0]}"
    is_dated_apart = len({when(argument) for argument in worked.arguments} - {""}) > 1
    names = [_bracketed(argument, dated=is_dated_apart) for argument in worked.arguments]
    if worked.name in _BETWEEN:
        return f" {_BETWEEN[worked.name]} ".join(names)
    if worked.name in ("sum", "avg"):
        return f"the {'average' if worked.name == 'avg' else 'sum'} of {listed(names)}"
    return f"{_OVER_TIME[worked.name]} from {names[0]} to {names[1]}"


def when(worked: Worked) -> str:
    if isinstance(worked, Cited):
        return _period_name(worked.figure)
    if isinstance(worked, Amount):
        return ""
    if period := worked.period:
        is_a_year = period.quarter in (None, 4) and period.months in (None, 12) and (period.day or not period.month)
        return str(period.year if is_a_year else period)
    dated = sorted(worked.arguments, key=lambda argument: period_of(argument).order)
    names = list(dict.fromkeys(filter(None, map(when, dated))))
    if len(names) > 1 and len(set(map(subject, worked.arguments[:2]))) == 1:
        return listed(names) if len(names) == 2 and worked.name in ("sum", "avg") else f"{names[0]} to {names[-1]}"
    return names[0] if len(names) == 1 else ""


def period_of(worked: Worked) -> Period:
    if isinstance(worked, Applied) and worked.period:
        return worked.period
    return max((leaf.figure.fiscal for leaf in leaves(worked)), key=lambda period: period.order, default=Period())


def full_name(worked: Worked) -> str:
    return f"{subject(worked)}, {when(worked)}".removesuffix(", ")


def party_of(worked: Worked) -> str:
    parties = {leaf.figure.document.card.parties for leaf in leaves(worked)}
    return names[0] if len(parties) == 1 and len(names := parties.pop()) == 1 else ""


def ends_of(worked: Worked) -> tuple[Worked, Worked] | None:
    """The earlier and the later end of a change in one thing over time."""
    if not isinstance(worked, Applied) or worked.name not in _OVER_TIME or worked.period:
        return None
    first, second = sorted(worked.arguments[:2], key=lambda end: period_of(end).order)
    is_over_time = subject(first) == subject(second) and when(first) and when(first) != when(second)
    is_forwards = worked.name == "-" or first is worked.arguments[0]
    return (first, second) if is_over_time and is_forwards and party_of(first) == party_of(second) else None


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _bracketed(worked: Worked, *, dated: bool) -> str:
    name = f"{subject(worked)} in {when(worked)}" if dated and when(worked) else subject(worked)
    return f"({name})" if isinstance(worked, Applied) and not worked.label and not worked.period else name


def _label(figure: Figure) -> str:
    if not figure.in_table:
        return f"the figure stated on page {figure.page}"
    parents = [parent.rstrip(":") for parent in figure.parents[-1:] if label_terms(parent)]
    row = figure.row if label_terms(figure.row) - {"total"} or (figure.row and not figure.period) else ""
    column = undated(figure.column) if label_terms(figure.column) else ""
    is_bare = len(label_terms(row)) < 2 or not row
    parents = [] if "total" in label_terms(row) and not is_bare else parents  # It may span more than its section.
    title = [undated(figure.title)] if not row and not parents and not column else []
    parts = [
        *title,
        *(parents if is_bare or len(" ".join(parents)) < 30 else []),
        row or ("" if label_terms(figure.row) - {"total"} or figure.row[-1:].isdigit() else "total"),
        column,
    ]
    name = ", ".join(
        shorten(part.capitalize() if part.isupper() and len(part) > 6 else part, _LONGEST_LABEL)
        for part in parts
        if part
    )
    is_the_parents = figure.statement and not column and entity_of(figure.title[:80]) > 0
    return f"{name} (parent company)" if is_the_parents else name or "the figure"


def _period_name(figure: Figure) -> str:
    printed, fiscal = figure.period, figure.fiscal
    is_by_quarter = figure.document.card.kind in REPORTS or printed.quarter
    if fiscal.year and fiscal.quarter in (1, 2, 3) and printed.months == 3 and is_by_quarter:
        return f"Q{fiscal.quarter} {fiscal.year}"
    is_a_year = fiscal.quarter == 4 and printed.months in (12, None)
    return str(fiscal.year if is_a_year else printed)
