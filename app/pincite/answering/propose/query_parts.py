"""The parts of a ledger query as they are chosen, and the report that they make."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from msgspec.structs import replace

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.books.ageing import buckets_of
from pincite.domain.ledgers import Condition, Operation, Report

PARTS = ("form", "measure", "group", "subgroup", "comparison", "number", "verdict")
_ENDS = {"top": "top", "max": "top", "last": "top", "bottom": "bottom", "min": "bottom", "first": "bottom"}
_OPERATIONS: dict[str, Operation] = dict.fromkeys(("list", "max", "min", "first", "last"), "rows")


class Measure(NamedTuple):
    columns: tuple[int, ...]
    added: tuple[int, ...] = ()
    sides: tuple[Condition, ...] = ()
    """The one of the book's `sides` that it is of, less another if there are two."""

    @property
    def is_of_two(self) -> bool:
        return 2 in (len(self.columns), len(self.sides))


class Comparison(NamedTuple):
    kind: str = ""
    first: tuple[int, ...] = ()
    second: tuple[int, ...] = ()
    """The filters that only the one side has, by their places."""
    is_of_columns: bool = False


def report_from(book: Book, filters: Sequence[Filter], chosen: Sequence[Any]) -> Report:
    (operation, layout), measure, group, subgroup, comparison, number, verdict = chosen
    if layout == "across":
        first, *rest = buckets_of(book.ledger)
        measure = Measure((first,), tuple(rest))
    own, other = (tuple(merged(side)) for side in _of_each_side(book, filters, chosen))
    query = replace(
        book.ledger.query(_OPERATIONS.get(operation, operation), measure.columns),
        added=measure.added,
        conditions=own,
        groups=tuple(filter(None, (group, subgroup))),
        order=_ENDS.get(layout) or _ENDS.get(operation, ""),
        limit=number if isinstance(number, int) else 0,
        bound=number if isinstance(number, Condition) else None,
        year_end=book.year_end.month,
        is_negated=any(side.test == "<" for side in measure.sides) and operation not in ("count", "list"),
    )
    against, kind = None, comparison.kind
    if measure.sides[1:]:
        against, kind = replace(query, conditions=other), kind or "difference"
    elif comparison.is_of_columns:
        query, against = (replace(query, columns=(at,)) for at in measure.columns)
    elif comparison.first:
        against = replace(query, conditions=other)
    elif comparison.kind:
        against = replace(query, groups=(), order="", bound=None)
    summary = {"per": "average", "how many": "count", "across": "columns"}.get(layout, "")
    return Report(query, against, kind, summary, verdict)  # type: ignore[arg-type]


def _of_each_side(book: Book, filters: Sequence[Filter], chosen: Sequence[Any]) -> list[list[Filter]]:
    measure, comparison = chosen[1], chosen[4]
    shared = [one for at, one in enumerate(filters) if at not in (*comparison.first, *comparison.second)]
    return [
        [*shared, *(filters[at] for at in own), *(Filter(one, "side", (), (), rows=book.rows[one]) for one in side)]
        for own, side in ((comparison.first, measure.sides[:1]), (comparison.second, measure.sides[-1:]))
    ]


def rows_of_sides(book: Book, filters: Sequence[Filter], chosen: Sequence[Any]) -> list[int]:
    return [passing(book, side) for side in _of_each_side(book, filters, chosen)]


def parts_of(report: Report, book: Book) -> dict[str, Any]:
    """The choices that made a report, but for its filters."""
    query, against = report.query, report.against
    is_dated = query.columns[0] == book.ledger.with_role("date")
    ranked = {"top": "last" if is_dated else "max", "bottom": "first" if is_dated else "min", "": "list"}
    layout = {"average": "per", "count": "how many", "columns": "across"}.get(report.summary) or (
        "having" if query.bound else query.order or "by" if query.groups else "one"
    )
    is_of_columns = against is not None and against.columns != query.columns
    sides = dict.fromkeys(c for one in (query, against) if one for c in one.conditions if c in book.sides)
    return {
        "form": (ranked[query.order], "one") if query.operation == "rows" else (query.operation, layout),
        "measure": Measure(
            query.columns + against.columns if against and is_of_columns else query.columns, query.added, tuple(sides)
        ),
        "group": next(iter(query.groups), None),
        "subgroup": next(iter(query.groups[1:]), None),
        "number": query.bound or query.limit or None,
    }


def merged(filters: Sequence[Filter]) -> dict[Condition, int]:
    """With the rows that pass each. Two values or periods of one column mean either; all else must hold together."""
    found: dict[Condition, int] = {}
    for one in filters:
        new, rows = one.condition, one.rows
        for old in found if new.test in ("is", "has", "between") else ():
            if (old.column, old.test, old.other) == (new.column, new.test, new.other) and not found[old] & rows:
                new, rows = replace(new, operands=old.operands + new.operands), found.pop(old) | rows
                break
        found[new] = rows
    return found


def passing(book: Book, filters: Sequence[Filter]) -> int:
    """The rows that are counted, as the bits of a number. A total counts only where a value names it."""
    is_named = any(one.condition.test == "is" and one.rows and not one.rows & book.ordinary for one in filters)
    return reduce(and_, merged(filters).values(), -1 if is_named else book.ordinary)
