"""Whoever wrote a plan, nothing of the question may be dropped from it, and its dimensions must agree."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from pincite.answering.plan.formula import COMPARISONS, Call, Expression, Need, Number, needs_of
from pincite.answering.plan.question import Linked
from pincite.answering.plan.types import PlanError
from pincite.answering.plan.vocabulary import look_up
from pincite.domain.periods import Period, years_in
from pincite.retrieval.glossary import Glossary, Metric
from pincite.retrieval.question import STATEMENTS
from pincite.retrieval.terms import terms

_ALIKE = 0.8
_SAME_KIND = ("+", "-", "gap", "sum", "avg", *COMPARISONS)


def source_period(linked: Linked, formulas: Sequence[Expression], as_of: Period) -> Period:
    """Every period must be in the plan. One that is before all its figures can only be the report's."""
    needs = [need for formula in formulas for need in needs_of(formula)]
    planned = {need.period for need in needs} | {as_of}
    years = {period.year for period in planned} | {year for need in needs for year in years_in(need.phrase)}
    dropped = [
        period
        for period in linked.question.periods
        if period not in planned and (period.year not in years or period.quarter or period.months in (3, 6, 9))
    ]
    dated = [need.period.year for need in needs if need.period.year] or sorted(filter(None, years))
    if len(set(dropped)) == 1 and not as_of and len(set(dated)) == 1 and (dropped[0].year or 9999) < dated[0]:
        return dropped[0]
    if dropped:
        raise PlanError(f"leaves out: {dropped[0]}")
    return as_of


def check_dimensions(expression: Expression, glossary: Glossary) -> str:
    """The dimension, as far as the glossary tells it before any cell is read."""
    if isinstance(expression, Need):
        found = look_up(expression.phrase, glossary)
        if found is None:
            return ""
        return found[1].unit or "amount" if isinstance(found[1], Metric) else found[1].kind
    if not isinstance(expression, Call):
        return ""
    inner = [check_dimensions(argument, glossary) for argument in expression.arguments]
    known = set(inner) - {""}
    if expression.name in _SAME_KIND and len(known) > 1:
        raise PlanError("adds or compares an amount and a ratio")
    if expression.name == "*" and inner == ["amount", "amount"]:
        raise PlanError("multiplies two amounts")
    if expression.name in ("percent", "growth", "cagr"):
        return "%"
    return next(iter(known), "") if expression.name in _SAME_KIND else ""


def check_numbers(linked: Linked, formulas: Sequence[Expression]) -> None:
    """An amount that the question gives must be used."""

    def numbers(expression: Expression) -> set[Number]:
        if isinstance(expression, Call):
            return set().union(*map(numbers, expression.arguments))
        return {expression} if isinstance(expression, Number) else set()

    used = set().union(*map(numbers, formulas))
    phrases = " ".join(need.phrase for formula in formulas for need in needs_of(formula)).replace(",", "")
    for number in linked.numbers.values():
        if number.scale and number not in used and f"{number.value:f}" not in phrases:
            raise PlanError(f"leaves out: {number.value:f}")


def left_out(linked: Linked, phrases: Sequence[str], glossary: Glossary) -> list[str]:
    """The words of the asking sentence that no phrase holds, spelt right or nearly, or stands for."""
    used = {term for phrase in phrases for term in terms(phrase)}
    entries = [entry for phrase in phrases for _, _, entry in glossary.scan(terms(phrase)) if entry]
    used |= {term for entry in entries for name in entry.names for term in terms(name)}
    asking = [part for part in re.split(r"(?<=[?:.]) ", linked.question.topic) if used & set(terms(part))]
    text = re.sub("|".join(STATEMENTS.values()), " ", " ".join(asking) or linked.question.topic, flags=re.I)
    return [
        w.strip("?,.:;()\"'“”") for w in text.split() if not all(t.isdigit() or is_among(t, used) for t in terms(w))
    ]


def names_left_out(linked: Linked, phrases: Sequence[str], glossary: Glossary) -> list[str]:
    """Capitalised words, in any of the question's sentences, that are no company, period or term of the glossary."""
    used = {term for phrase in phrases for term in terms(phrase)}
    openers = set(re.findall(r"(?:^|[.?:] )([A-Z][a-z]+)", linked.question.text))
    text = re.sub("|".join(STATEMENTS.values()), " ", linked.question.topic, flags=re.I)
    names = dict.fromkeys(word for word in re.findall(r"\b[A-Z][\w&]+", text) if word not in openers)
    initials = " ".join("".join(word[0] for word in phrase.upper().split()) for phrase in phrases)
    names = {name: None for name in names if len(name) < 3 or name not in initials}
    return [name for name in names if not all(is_among(t, used) for t in terms(name)) and not glossary.named(name)]


def is_among(term: str, others: Collection[str]) -> bool:
    """As it is, cut short or misspelt."""
    return any(
        other.startswith(term) or term.startswith(other[:5]) or SequenceMatcher(None, term, other).ratio() >= _ALIKE
        for other in others
        if len(other) > 2 or other == term
    )
