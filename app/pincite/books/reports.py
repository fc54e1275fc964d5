"""Work out a report: a ledger query, alone or compared with another. `ask` and `query` both end here."""

import operator
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from pincite.books.query_words import spans_of, where_words
from pincite.books.year_ends import YearEnd
from pincite.domain.answers import Citation
from pincite.domain.basis import basis_of
from pincite.domain.days import Days, months_from
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.ledgers import Condition, Grouping, Ledger, LedgerQuery, Operation, Report, Tally, Total
from pincite.domain.library import Denial
from pincite.domain.numbers import currency_named
from pincite.domain.text import listed
from pincite.gate.tools.ledger import Ledgers
from pincite.retrieval.values import name_key

_TESTS = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "is": operator.eq,
    "is not": operator.ne,
}
_OF_AMOUNTS = ("sum", "average", "median", "opening", "closing")
_MONTHS = {"day": 0, "month": 1, "quarter": 3, "year": 12}
_SHORT_OF = timedelta(20)
_MOST_NOTED = 5
_ZERO = Decimal(0)


class IncalculableError(UsageError):
    """The rows give no result, and the message says why."""


class Line(NamedTuple):
    labels: tuple[str, ...]
    total: Total
    other: Total | None
    """What it is compared with."""
    result: Decimal | None


class Worked(NamedTuple):
    report: Report
    """With both its sides over the same periods, where they are a budget and its actuals."""
    query: LedgerQuery
    """As it was run."""
    tally: Tally
    other: Tally | None
    whole: Line
    lines: list[Line]
    """One for each group, ranked and cut as the query says."""
    unit: str
    """Of the measure: a currency, "%", "days" or nothing."""
    scale: int
    warnings: list[str]
    """That the result is not all that was asked for."""

    @property
    def citations(self) -> list[Citation]:
        places = (*self.tally.places, *(self.other.places if self.other else ()))
        return [Citation(one.document, one.page, place=one.cells or None) for one in dict.fromkeys(places)]


def work_out(gate: Ledgers, ledger: Ledger, report: Report, entries: int, *, skips_errors: bool = False) -> Worked:
    def tallied(query: LedgerQuery, count: int) -> tuple[LedgerQuery, Tally]:
        query = _at_one_date(gate, ledger, query)
        # Groups that are compared are ranked and tested afterwards, by what they then come to.
        own = replace(query, order="", bound=None) if report.against else query
        tally = _tally(gate, own, count, skips_errors)
        _require_sense(ledger, query, tally)
        return query, tally

    report, warnings = _over_shared_periods(gate, ledger, report)
    query, tally = tallied(report.query, entries)
    other = tallied(report.against, 0)[1] if report.against else None
    assert tally.whole is not None
    units = {currency_named(unit) or unit for one in (tally, other) if one and one.whole for unit in one.whole.units}
    is_ranked = query.order or other
    for total in [
        *tally.groups,
        *([] if query.groups and not is_ranked else [replace(tally.whole, units=tuple(units))]),
    ]:
        if len(own := {currency_named(unit) or unit for unit in total.units}) > 1:
            raise IncalculableError(f"The rows are in {listed(sorted(own))}, which cannot be added up or compared.")
    column = ledger.columns[query.columns[0]]
    is_amount = query.operation in _OF_AMOUNTS or (query.operation == "rows" and column.kind != "date")
    unit = "days" if column.kind == "date" else min(units) if len(units) == 1 else column.unit.replace("count", "")
    whole = _line(
        report, (), replace(tally.whole, value=None) if len(units) > 1 else tally.whole, other.whole if other else None
    )
    lines = _lines(report, tally, other)
    if tally.skipped:
        warnings.append(f"Cells that hold no figure add nothing. The first is {tally.skipped}.")
    unit, scale = (unit, column.scale) if is_amount else ("", 1)
    report = report if report.against else replace(report, query=query)
    return Worked(report, query, tally, other, whole, lines, unit, scale, warnings + _part_periods(ledger, report))


def _over_shared_periods(gate: Ledgers, ledger: Ledger, report: Report) -> tuple[Report, list[str]]:
    """Actuals may end before their budget does. Ten months of the one are never set against twelve of the other."""
    period, basis = ledger.with_role("period"), ledger.with_role("basis")
    queries = [one for one in (report.query, report.against) if one]
    dated = {tuple(c for c in one.conditions if c.column == period) for one in queries}
    has_bases = basis is not None or any(basis_of(ledger.columns[at].name) for at in report.query.columns)
    is_one_span = len(dated) == 1 and all(group.column != period for group in report.query.groups)
    if period is None or ledger.holds_balances or not (has_bases and is_one_span and report.query.operation == "sum"):
        return report, []
    (asked,) = dated

    def periods(operation: Operation, column: int, conditions: Sequence[Condition] = ()) -> set[str]:
        query = replace(ledger.query(operation, (column,)), conditions=(*asked, *conditions))
        groups = _tally(gate, replace(query, groups=(Grouping(period, "day"),)), 0, True).groups
        return {group.labels[0] for group in groups if group.value and group.labels[0]}

    sides = (
        periods("sum", at, [c for c in one.conditions if c.column == basis]) for one in queries for at in one.columns
    )
    every, last = periods("count", period), min(max(side, default="") for side in sides)
    if every and not last:
        raise IncalculableError(f"{ledger.name} lacks some of these figures{where_words(ledger.columns, asked)}.")
    if not last or last == max(every):
        return report, []
    first, end = date.fromisoformat(min(every)), date.fromisoformat(last)
    days = Days(first, months_from(end.year, end.month, _MONTHS[ledger.columns[period].grain]).last)
    spans = [Days(a, min(b, days.last)) for c in asked if c.test == "between" for a, b in spans_of(c) if a <= end]
    shared = Condition(period, "between", tuple(str(day) for span in spans or [days] for day in span))
    query, *against = (
        replace(one, conditions=(*(c for c in one.conditions if c.column != period), shared)) for one in queries
    )
    warning = f"This is only a part of the period: some of these figures go no further than {days}."
    return replace(report, query=query, against=next(iter(against), None)), [warning]


def _tally(gate: Ledgers, query: LedgerQuery, entries: int, skips_errors: bool = False) -> Tally:
    tally = gate.tally(query, entries, skips_errors=skips_errors)
    if isinstance(tally, Denial):
        raise DeniedError(str(tally))
    if tally.unreadable:
        raise IncalculableError(f"{tally.unreadable} is missing, ambiguous or hidden, and could change the result.")
    if tally.group_count > len(tally.groups) and not query.order:
        raise IncalculableError(f"That makes {tally.group_count:,} groups, over the limit of {len(tally.groups):,}.")
    return tally


def _at_one_date(gate: Ledgers, ledger: Ledger, query: LedgerQuery) -> LedgerQuery:
    """A balance stands until it moves, and those of several periods are not added up: the last one counts."""
    period, day = ledger.with_role("period"), ledger.with_role("date")
    if query.operation == "closing" and not query.groups:
        until = (
            Condition(day, "<=", c.operands[-1:]) if (c.column, c.test) == (day, "between") and day is not None else c
            for c in query.conditions
        )
        return replace(query, conditions=tuple(until)) if _meets_its_dates(ledger, query) else query
    if not ledger.holds_balances or period is None or query.operation in ("average", "median", "rows"):
        return query
    steps = tuple(group for group in query.groups if group.column == period)
    dated = tuple(condition for condition in query.conditions if condition.column == period)
    days = replace(
        query, operation="count", conditions=dated, groups=(Grouping(period, "day"), *steps[:1]), order="", bound=None
    )
    periods = sorted(group.labels for group in _tally(gate, days, 0).groups)
    last = {labels[1:]: date.fromisoformat(labels[0]) for labels in periods}
    if len(last) == len(periods):
        return query
    spans = (months_from(start.year, start.month, _MONTHS[ledger.columns[period].grain]) for start in last.values())
    latest = Condition(period, "between", tuple(str(day) for span in spans for day in span))
    return replace(query, conditions=(*(one for one in query.conditions if one not in dated), latest))


def dates_of(ledger: Ledger, column: int) -> Days | None:
    own = ledger.columns[column]
    if not (own.first and own.last):
        return None
    months = _MONTHS[own.grain]
    return Days(own.first, months_from(own.last.year, own.last.month, months).last if months else own.last)


def _meets_its_dates(ledger: Ledger, query: LedgerQuery) -> bool:
    dated = [(dates_of(ledger, one.column), one) for one in query.conditions if one.test == "between"]
    return all(any(span.meets(dates) for span in spans_of(one)) for dates, one in dated if dates)


def _require_sense(ledger: Ledger, query: LedgerQuery, tally: Tally) -> None:
    column, basis = ledger.columns[query.columns[0]], ledger.with_role("basis")
    if query.operation == "sum" and tally.rows > 1 and (column.unit == "%" or column.kind == "balance"):
        kind = "a percentage" if column.unit == "%" else "a running balance"
        raise IncalculableError(f"{column.name} is {kind}, which cannot be added up.")
    named = [one.column for one in query.conditions] + [group.column for group in query.groups]
    if query.operation in _OF_AMOUNTS and basis is not None and basis not in named:
        kinds = ledger.columns[basis]
        raise IncalculableError(
            f"{kinds.name} is {listed(list(kinds.commonest), 'or')}, which are never added together."
        )
    if (
        query.operation in ("opening", "closing")
        and tally.rows
        and not query.groups
        and tally.whole
        and tally.whole.value is None
    ):
        raise IncalculableError(
            f"{ledger.name} has no one {query.operation} balance{where_words(ledger.columns, query.conditions)}."
        )


def _line(report: Report, labels: tuple[str, ...], total: Total, other: Total | None) -> Line:
    if not report.against:
        return Line(labels, total, None, total.value)
    value, base = total.value or _ZERO, (other and other.value) or _ZERO
    if report.comparison == "share":
        return Line(labels, total, other, 100 * value / base if base else None)
    if report.comparison == "growth":
        return Line(labels, total, other, 100 * (value - base) / abs(base) if base else None)
    return Line(labels, total, other, value - base)


def _lines(report: Report, tally: Tally, other: Tally | None) -> list[Line]:
    query = report.query
    own, theirs = (
        {tuple(map(str.lower, group.labels)): group for group in one.groups} if one else {} for one in (tally, other)
    )
    shared = other.whole if other and report.against and not report.against.groups else None
    totals = own | {
        key: Total(group.labels, None, 0)
        for key, group in theirs.items()
        if key not in own and report.comparison != "share"
    }
    lines = [_line(report, total.labels, total, theirs.get(key, shared)) for key, total in totals.items()]
    if bound := query.bound:
        if bound.test not in _TESTS:
            raise UsageError("A group's result is tested with =, !=, <, <=, > or >=.")
        lines = [
            line
            for line in lines
            if line.result is not None and _TESTS[bound.test](line.result, Decimal(bound.operands[0]))
        ]
    if not query.order:
        return lines
    # A blank is no name to rank.
    ranked = [line for line in lines if line.result is not None and any(line.labels)]
    ranked.sort(key=lambda line: line.result or _ZERO, reverse=query.order == "top")
    kept = ranked[: query.limit or None]
    return kept + [tied for tied in ranked[len(kept) :] if tied.result == kept[-1].result]


def _part_periods(ledger: Ledger, report: Report) -> list[str]:
    """Warnings that a period asked for is not wholly in the ledger."""
    notes, queries = [], filter(None, (report.query, report.against))
    for condition in (c for query in queries for c in query.conditions if c.test == "between"):
        if dates := dates_of(ledger, condition.column):
            for days in spans_of(condition):
                is_short = dates.last + _SHORT_OF < days.last or days.first < dates.first - _SHORT_OF
                if not days.meets(dates):
                    notes.append(f"The ledger runs from {dates}, and has nothing for {days}.")
                elif is_short and not ledger.holds_balances:
                    notes.append(f"The ledger runs from {dates}, so this is only part of {days}.")
    return list(dict.fromkeys(notes))


def notes_on(ledger: Ledger, worked: Worked, year_end: YearEnd | None) -> list[str]:
    """What a careful reader should know. `year_end` is given where a financial year or a quarter was used."""
    query, tally, notes = worked.query, worked.tally, list(ledger.doubts)
    column, is_amount = ledger.columns[query.columns[0]], query.operation in _OF_AMOUNTS
    if year_end or any(group.step in ("quarter", "year") for group in query.groups):
        notes.append(str(year_end or YearEnd()))
    if is_amount and column.role in ("net", "gross"):
        notes.append(f"{column.name} is {'before' if column.role == 'net' else 'with'} tax.")
    side, signed = ledger.with_role("side"), ledger.with_role("signed")
    if is_amount and column.role == "amount" and side is not None and signed is not None and not tally.is_net:
        notes.append(f"{column.name} has no sign. “{ledger.columns[signed].name}” sets one side against the other.")
    if tally.is_net and len(query.columns) == 1:
        notes.append("Negative amounts are set off against positive ones.")
    left_out = (
        (ledger.totals, "Rows that only add up or restate others are left out, unless they are named"),
        (ledger.void, "Rows that were reverted, declined or cancelled are left out, unless their status is named"),
        (ledger.repeated, "The files overlap. Rows that two of them have are counted once"),
    )
    notes += [f"{words} ({count:,})." for count, words in left_out if count]
    spellings: dict[str, list[str]] = {}
    for label in (group.labels[0] for group in tally.groups[:2000] if len(group.labels) == 1):
        spellings.setdefault(name_key(label), []).append(f"“{label}”")
    return (
        notes + [f"{listed(names)} are counted apart." for names in spellings.values() if len(names) > 1][:_MOST_NOTED]
    )
