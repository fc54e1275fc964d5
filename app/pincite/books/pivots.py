"""Turn a query that a person wrote, by the names of columns, into a report, and a report back into one to edit."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import cast, get_args

from msgspec.structs import replace

from pincite.books.query_words import spans_of
from pincite.books.tables import table_names
from pincite.domain.dates import is_ambiguous_date
from pincite.domain.days import Days, months_from, periods_in, plainly_in
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import UNDATED, Condition, Grouping, Ledger, Report, Step, Test
from pincite.domain.numbers import own_scale, parse_cell
from pincite.domain.pivots import Pivot
from pincite.retrieval.ledgers import header_words

_OPERATORS: dict[str, Test] = {
    "is not blank": "filled",
    "is blank": "blank",
    "is unreadable": "unreadable",
    "is weekend": "weekend",
    "is round": "round",
    "!=": "is not",
    "<=": "<=",
    ">=": ">=",
    "!~": "has not",
    "=": "is",
    "<": "<",
    ">": ">",
    "~": "has",
    "==": "is",
    "<>": "is not",
    "is not": "is not",
    "is": "is",
    "in": "is",
    "between": "is",
    "contains": "has",
    "has": "has",
}
_SIGNS = {test: sign for sign, test in reversed(_OPERATORS.items())} | {"between": "="}
_OPERATOR = re.compile(
    "|".join(
        rf"\s{sign}(?=\s|$)" if sign[0].isalpha() else re.escape(sign)
        for sign in sorted(_OPERATORS, key=len, reverse=True)
    ),
    re.I,
)
_RANGE = re.compile(r"\s*\.\.\s*|\s+(?:to|and)\s+")
_EITHER = re.compile(r"(?<!\\)\|")
_STEPS = [step for step in get_args(Step) if step != "value"]


class NoColumnError(UsageError):
    pass


def column_at(ledger: Ledger, name: str) -> int | None:
    name = name.strip().strip("\"'[]`")
    for spelt in (str, str.lower, header_words):
        if found := [at for at, column in enumerate(ledger.columns) if spelt(column.name) == spelt(name)]:
            return found[0]
    return next((at for at, one in enumerate(ledger.columns) if name.lower() in map(str.lower, one.other_names)), None)


def column_named(ledger: Ledger, name: str) -> int:
    if (found := column_at(ledger, name)) is None:
        names = [column.name for column in ledger.columns if column.filled]
        shown = names if len(names) < 30 else [*names[:24], "…", *names[-4:]]
        raise NoColumnError(f"{ledger.name} has no column {name.strip()}. It has: {', '.join(shown)}.")
    return found


def report_of(pivot: Pivot, ledger: Ledger, year_end: int) -> Report:
    if min(pivot.top, pivot.bottom) != 0:
        raise UsageError("Give a number of groups for the top or for the bottom, not both.")
    is_negated = pivot.measure.strip().startswith("-") and column_at(ledger, pivot.measure.strip()[1:]) is not None
    columns, added, divisor = _measure(
        replace(pivot, measure=pivot.measure.strip()[1:]) if is_negated else pivot, ledger
    )
    is_ranked = pivot.top or pivot.bottom
    query = replace(
        ledger.query("rows" if is_ranked and not pivot.by else pivot.operation, columns),
        added=added,
        conditions=tuple(_condition(ledger, text, year_end) for text in pivot.where),
        groups=tuple(_grouping(ledger, text) for text in pivot.by),
        order="top" if pivot.top else "bottom" if pivot.bottom else "",
        limit=is_ranked,
        bound=_bound(pivot.having) if pivot.having.strip() else None,
        year_end=year_end,
        is_negated=is_negated,
    )
    if query.groups and query.operation in ("rows", "duplicates"):
        raise UsageError("Rows are listed without groups.")
    if not query.groups and (query.bound or pivot.show == "change"):
        raise UsageError("That needs groups, such as by month.")
    if pivot.against:
        others = [_condition(ledger, text, year_end) for text in pivot.against]
        kept = (one for one in query.conditions if one.column not in {other.column for other in others})
        return Report(query, replace(query, conditions=(*kept, *others)), "difference")
    if divisor is not None:
        return Report(query, replace(query, columns=(divisor,), added=()), "share")
    if pivot.show != "share":
        return Report(query)
    whole = (
        replace(query, groups=(), order="", bound=None)
        if query.groups
        else replace(query, conditions=query.conditions[:-1])
    )
    return Report(query, whole, "share")


def _measure(pivot: Pivot, ledger: Ledger) -> tuple[tuple[int, ...], tuple[int, ...], int | None]:
    """The query's columns, those added to the first, and the one that it is divided by."""
    text = pivot.measure.strip()
    if pivot.operation == "duplicates":
        return (tuple(column_named(ledger, name) for name in text.split(",")) if text else repeating(ledger)), (), None
    if not text:
        is_measured = pivot.operation not in ("count", "rows") or pivot.top or pivot.bottom
        main = ledger.with_role("balance") if pivot.operation in ("opening", "closing") else ledger.amount
        if pivot.operation == "distinct" or (main is None and is_measured and pivot.operation != "count"):
            raise UsageError(f"Name a column of {ledger.name}: {', '.join(c.name for c in ledger.columns[:30])}.")
        return (main or 0,), (), None
    terms = _terms(ledger, text) or [("+", column_named(ledger, text))]
    signed = {sign: [at for own, at in terms if own == sign] for sign in "+-/"}
    if len(signed["-"]) + len(signed["/"]) > 1:
        raise UsageError("A measure may subtract one column, or be divided by one.")
    kinds = {ledger.columns[at].kind for _, at in terms}
    is_days = kinds == {"date"} and (len(signed["-"]) == 1 or pivot.top or pivot.bottom)
    if pivot.operation not in ("count", "distinct", "rows") and not is_days and not kinds <= {"number", "balance"}:
        cause = "A number that reads two ways, such as 1.234, is kept as text; `pincite roles` sets a column's role."
        raise UsageError(f"{text} does not hold numbers. {cause}")
    return (signed["+"][0], *signed["-"]), tuple(signed["+"][1:]), next(iter(signed["/"]), None)


def _terms(ledger: Ledger, text: str, sign: str = "+") -> list[tuple[str, int]]:
    """A header may hold a sign itself, as "31 - 60" does. Empty if these are not columns."""
    if (whole := column_at(ledger, text)) is not None and not re.search(
        " [-+/] ", text.replace(ledger.columns[whole].name, "")
    ):
        return [(sign, whole)]
    for found in re.finditer(r" ([-+/]) ", text):
        first = column_at(ledger, text[: found.start()])
        if first is not None and (rest := _terms(ledger, text[found.end() :], found[1])):
            return [(sign, first), *rest]
    return []


def repeating(ledger: Ledger) -> tuple[int, ...]:
    """The columns in which a double payment repeats: who, when and how much."""
    who = ledger.with_role("party", "description", "account")
    return tuple(at for at in (who, ledger.with_role("date"), ledger.amount) if at is not None) or (0,)


def _grouping(ledger: Ledger, text: str) -> Grouping:
    name, _, step = text.strip().rpartition(":")
    step = step.strip().lower()
    if (own := column_at(ledger, text)) is not None or step.partition(" ")[0] not in _STEPS:
        return Grouping(column_named(ledger, text) if own is None else own)
    step, _, at = step.partition(" at ")
    dated = ledger.with_role(*(["due"] if step == "age" else []), "date", "period")  # type: ignore[arg-type]
    if (column := column_named(ledger, name) if name else dated) is None:
        raise NoColumnError(f"{ledger.name} has no column of dates to group by {step}.")
    if ledger.columns[column].kind != "date":
        raise UsageError(f"{ledger.columns[column].name} does not hold dates.")
    ends = ledger.columns[ledger.with_role("date") or column].last
    as_of = (_days(at, 12, ledger, column).last if at else ends) if step == "age" else None
    return Grouping(column, cast(Step, step), as_of)


def _bound(text: str) -> Condition:
    if not (found := _OPERATOR.match(text.strip())):
        raise UsageError(f"{text} is no test of a result, such as > 1000.")
    return Condition(0, _OPERATORS[found[0].strip().lower()], (_number(text.strip()[found.end() :]),))


def _condition(ledger: Ledger, text: str, year_end: int) -> Condition:
    splits = [found for found in _OPERATOR.finditer(text) if found.start()]
    if not splits:
        raise UsageError(
            f'{text} is no filter. Write "COLUMN OP VALUE", where OP is =, !=, <, <=, >, >= or ~ (contains).'
        )
    found = next(
        (
            one
            for one in reversed(splits)
            if column_at(ledger, text[: one.start()]) is not None and text[: one.start()].strip()[-1] not in "<>=!~"
        ),
        splits[0],
    )
    name, value, test = text[: found.start()].strip(), text[found.end() :].strip(), _OPERATORS[found[0].strip().lower()]
    dated = (
        ledger.with_role("date", "period")
        if name.lower() in ("date", *_STEPS) and column_at(ledger, name) is None
        else None
    )
    at = column_named(ledger, name) if dated is None else dated
    column = ledger.columns[at]
    value = value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
    if test in ("blank", "filled", "unreadable", "weekend", "round") or (not value and test in ("is", "is not")):
        return Condition(at, {"is": "blank", "is not": "filled"}.get(test, test))  # type: ignore[arg-type]
    values = [one.strip().replace("\\|", "|") for one in _EITHER.split(value)]
    if test in ("has", "has not") or (column.kind == "text" and test in ("is", "is not")):
        return Condition(at, test, tuple(values))
    if (other := column_at(ledger, value)) is not None and value[0].isalpha() and not plainly_in(value):
        return Condition(at, test, other=other)
    if column.kind == "date":
        return _date_condition(at, test, [_days(one, year_end, ledger, at) for one in values])
    ends = _RANGE.split(value)
    is_range = len(ends) == 2 and test == "is"
    return Condition(at, "between" if is_range else test, tuple(map(_number, ends if is_range else values)))


def _date_condition(column: int, test: Test, spans: Sequence[Days]) -> Condition:
    if test == "is":
        return Condition(column, "between", tuple(str(day) for days in spans for day in days))
    if test == "is not":
        return Condition(
            column,
            "between",
            tuple(map(str, (date.min, spans[0].first - date.resolution, spans[0].last + date.resolution, date.max))),
        )
    return Condition(column, test, (str(spans[0].first if test in ("<", ">=") else spans[0].last),))


def _days(text: str, year_end: int, ledger: Ledger, column: int) -> Days:
    own, ends = ledger.columns[column], []
    years = {day.year for day in (own.first, own.last) if day}
    for part in text.split(".."):
        if is_ambiguous_date(part.strip()):
            raise UsageError(f"{part} could be either day and month. Write it as YYYY-MM-DD.")
        # 2011-12 is December, unless the column holds years.
        months = [one for one in periods_in(part) if one.month and part.strip()[4:5] == "-" and own.grain != "year"]
        for period in months[:1] if len(part.strip()) == 7 and months else plainly_in(part):
            period = period._replace(year=period.year or (min(years) if len(years) == 1 else 0))
            ends.append(period.days(year_end if own.grain in ("day", "month") else 12))
    if not ends or ends[0] is None or ends[-1] is None:
        raise UsageError(f"{text} is no date or period. Write it like 2024-03-15, 2024-03, Q1 2024, FY2024 or 2024.")
    return Days(ends[0].first, ends[-1].last)


def _number(text: str) -> str:
    if (number := parse_cell(text.strip()).number) is None:
        raise UsageError(f"{text.strip() or 'Nothing'} is not a number. Write it like 1500.50.")
    return f"{number * (own_scale(text.strip()) or 1):f}"


def pivot_of(report: Report, ledger: Ledger) -> Pivot:
    query, against, names = report.query, report.against, [column.name for column in ledger.columns]
    first, *less = (names[at] for at in query.columns)
    measure = " - ".join([" + ".join([first, *(names[at] for at in query.added)]), *less])
    measure = f"-{measure}" if query.is_negated else measure
    is_measured = query.operation not in ("count", "rows") or (query.operation == "rows" and query.order)
    own = [one for one in query.conditions if against and one not in against.conditions]
    theirs = [one for one in against.conditions if one not in query.conditions] if against else []
    is_of_columns = against is not None and against.columns != query.columns
    if against and is_of_columns:
        measure += f" {'/' if report.comparison == 'share' else '-'} {names[against.columns[0]]}"
    return Pivot(
        table_names(ledger),
        query.operation,
        ", ".join([first, *less]) if query.operation == "duplicates" else measure if is_measured else "",
        tuple(_written(ledger, one) for one in (*(one for one in query.conditions if one not in own), *own)),
        tuple(_written_grouping(names[group.column], group) for group in query.groups),
        query.limit if query.order == "top" else 0,
        query.limit if query.order == "bottom" else 0,
        f"{_SIGNS[query.bound.test]} {query.bound.operands[0]}" if query.bound else "",
        "share" if report.comparison == "share" and not is_of_columns else "",
        tuple(_written(ledger, one) for one in theirs),
    )


def _written_grouping(name: str, group: Grouping) -> str:
    return name if group.step == "value" else f"{name}:{group.step}" + (f" at {group.as_of}" if group.as_of else "")


def _written(ledger: Ledger, condition: Condition) -> str:
    column, operands = ledger.columns[condition.column], [one.replace("|", "\\|") for one in condition.operands]
    if condition.other is not None:
        operands = [ledger.columns[condition.other].name]
    elif condition.test == "between" and column.kind == "date":
        operands = [*map(_written_days, spans_of(condition))]
    elif condition.test == "between":
        operands = ["..".join(f"{Decimal(one):f}" for one in operands)]
    return f"{column.name} {_SIGNS[condition.test]} {' | '.join(operands)}".strip()


def _written_days(days: Days) -> str:
    if days == months_from(days.first.year, days.first.month, 1):
        return f"{days.first:%B}" if days.first.year == UNDATED else f"{days.first:%Y-%m}"
    return (
        str(days.first.year)
        if days == months_from(days.first.year, 1, 12)
        else "..".join(map(str, dict.fromkeys(days)))
    )
