"""A playbook is a checklist whose columns say what is acceptable. A cell's position follows from its value by code."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.errors import UsageError
from pincite.domain.reviews import Column, Position, ReviewCell
from pincite.matter.values import READERS
from pincite.retrieval.terms import words
from pincite.review.jurisdictions import jurisdictions_in

_EXAMPLES = {"date": "2025-03-31", "duration": "90 days", "amount": "$5,000 or 5%"}
_EXACTLY = {"year": (12, "month"), "week": (7, "day"), "working day": (1, "business day")}
# The fewest and the most days that some of a unit can last.
_IN_DAYS = {
    "hour": lambda count: (count / 24, count / 24),
    "day": lambda count: (count, count),
    "clear day": lambda count: (count, count + 2),
    "business day": lambda count: (count + (count - 1) // 5 * 2, count * 7 / 5 + 6),
    "month": lambda count: (
        count // 12 * 365 + max(0, count % 12 * 30 - 2),
        count // 12 * 365 + count // 48 + count % 12 * 31 + (count >= 12),
    ),
}


class Measure(NamedTuple):
    size: Decimal
    unit: str


def positioned(column: Column, cell: ReviewCell) -> ReviewCell:
    """A position is never saved, so a change of the playbook needs no new reading."""
    return replace(cell, position=_position(column, cell)) if column.has_rule else cell


def _position(column: Column, cell: ReviewCell) -> Position:
    if cell.present is None:
        return "unsure"
    if column.type == "yes_no":
        if cell.present == (column.accepted[0].lower() == "yes"):
            return "acceptable"
        return "deviates" if cell.citations or cell.present else "acceptable" if column.optional else "missing"
    if not cell.present:
        return "acceptable" if column.optional else "missing"
    tests = set(_tests(column, cell.value)) if cell.value else {None}
    return "deviates" if False in tests else "unsure" if None in tests else "acceptable"


def _tests(column: Column, value: str) -> Iterator[bool | None]:
    """None for one that cannot be told, such as dollars against a limit in euros."""
    if column.at_least:
        yield _is_at_most(column, column.at_least, value)
    if column.at_most:
        yield _is_at_most(column, value, column.at_most)
    if column.accepted:
        matches = {_is_same(column, value, other) for other in column.accepted}
        yield True if True in matches else None if None in matches else False


def _is_same(column: Column, value: str, accepted: str) -> bool | None:
    if column.type != "text":
        both = _is_at_most(column, value, accepted), _is_at_most(column, accepted, value)
        return False if False in both else None if None in both else True
    own, other = (words(text) for text in (value, accepted))
    places = [[one.text for one in jurisdictions_in(f"law: {text}")] for text in (value, accepted)]
    if len(places[0]) == len(places[1]) == 1:
        return places[0] == places[1]
    return own == other or (None if set(own) <= set(other) or set(other) <= set(own) else False)


def _is_at_most(column: Column, first: str, second: str) -> bool | None:
    low, high = _measure(column, first), _measure(column, second)
    if low is None or high is None:
        return None
    if low.unit == high.unit or ("" in (low.unit, high.unit) and "%" not in (low.unit, high.unit)):
        return low.size <= high.size
    if low.unit not in _IN_DAYS or high.unit not in _IN_DAYS:
        return None
    (least, most), (shortest, longest) = (_IN_DAYS[one.unit](float(one.size)) for one in (low, high))
    return True if most <= shortest else False if least > longest else None


def _measure(column: Column, text: str) -> Measure | None:
    if column.type == "amount":
        # It loads numpy, which the workspace's first frame must not wait for.
        from pincite.answering.readings.quantities import quantity_in

        size, unit = quantity_in(text, 1)
        return None if size is None else Measure(-size if text.lstrip().startswith("-") else size, unit or "")
    values = [value.text for value in READERS[column.type](text)]
    if len(values) != 1 or not values[0]:
        return None
    if column.type == "date":
        return Measure(Decimal(date.fromisoformat(values[0]).toordinal()), "")
    count, _, unit = values[0].removesuffix("s").partition(" ")
    factor, unit = _EXACTLY.get(unit, (1, unit))
    return Measure(Decimal(count) * factor, unit)


def nearest_acceptable(column: Column, value: str) -> str | None:
    """The bound that a date, a period or an amount oversteps. Other words are changed only with their sentence."""
    if column.type not in READERS:
        return None
    if column.at_least and _is_at_most(column, column.at_least, value) is False:
        return column.at_least
    return column.at_most or next(iter(column.accepted), None)


def rule_in_words(column: Column) -> str:
    earliest, latest = ("on or after", "on or before") if column.type == "date" else ("at least", "at most")
    parts = [" or ".join(column.accepted)] if column.accepted else []
    parts += [f"{earliest} {column.at_least}"] if column.at_least else []
    parts += [f"{latest} {column.at_most}"] if column.at_most else []
    return " and ".join(parts) + (", or no such term" if column.optional else "")


def check_rule(column: Column) -> None:
    bounds = [bound for bound in (column.at_least, column.at_most) if bound]
    problem = ""
    if not column.has_rule:
        if column.fallback or column.optional:
            problem = "says nothing of what is acceptable. Give it accept, at_least or at_most"
    elif bounds and column.type not in READERS:
        problem = "cannot have at_least or at_most, which are for a date, a duration or an amount"
    elif column.type == "yes_no":
        if [one.lower() for one in column.accepted] not in (["yes"], ["no"]):
            problem = 'needs accept = "Yes" or accept = "No"'
    elif column.type in READERS:
        if unread := [text for text in (*bounds, *column.accepted) if not _measure(column, text)]:
            problem = f"has {unread[0]!r}, which is no {column.type}. Write it like {_EXAMPLES[column.type]}"
        elif len(bounds) == 2 and _is_at_most(column, *bounds) is False:
            problem = "has an at_least that is above its at_most"
    if problem:
        raise UsageError(f"The column {column.name!r} {problem}.")
