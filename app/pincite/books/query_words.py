"""A ledger query, and its amounts, in words."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from pincite.domain.days import Days, days_named, months_from
from pincite.domain.ledgers import UNDATED, Condition, Grouping, Ledger, LedgerColumn, LedgerQuery, Report
from pincite.domain.numbers import plain
from pincite.domain.text import listed

RELATIONS = {
    "is": "is",
    "is not": "is not",
    "has": "contains",
    "has not": "does not contain",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "between": "is in",
    "blank": "is blank",
    "filled": "is not blank",
    "unreadable": "cannot be read",
    "weekend": "is on a Saturday or Sunday",
    "round": "is a multiple of 1,000",
}
_DATE_RELATIONS = RELATIONS | {"<": "is before", "<=": "is on or before", ">": "is after", ">=": "is on or after"}
_VALUES_SHOWN = 6

Columns = Sequence[LedgerColumn]


def spans_of(condition: Condition) -> list[Days]:
    """Of a condition on a date."""
    days = [date.fromisoformat(operand) for operand in condition.operands]
    ends = zip(days[::2], days[1::2], strict=True) if condition.test == "between" else zip(days, days, strict=True)
    return [Days(*pair) for pair in ends]


def operand_words(columns: Columns, condition: Condition) -> str:
    column, operands = columns[condition.column], list(condition.operands)
    if condition.other is not None:
        return columns[condition.other].name
    if column.kind == "date":
        operands = [str(days).replace(f" {UNDATED}", "") for days in spans_of(condition)]
    elif column.kind != "text":
        operands = [plain(Decimal(operand)) for operand in operands]
        operands = [" to ".join(operands)] if condition.test == "between" else operands
    if len(operands) > _VALUES_SHOWN:
        operands[_VALUES_SHOWN - 1 :] = [f"{len(operands) - _VALUES_SHOWN + 1} more"]
    return listed(operands, "or")


def condition_words(columns: Columns, condition: Condition) -> str:
    column = columns[condition.column]
    relation = (_DATE_RELATIONS if column.kind == "date" else RELATIONS)[condition.test]
    return f"{column.name} {relation} {operand_words(columns, condition)}".strip()


def where_words(columns: Columns, conditions: Sequence[Condition]) -> str:
    return f" where {listed([condition_words(columns, one) for one in conditions])}" if conditions else ""


def grouping_words(columns: Columns, group: Grouping) -> str:
    name = columns[group.column].name
    if group.step == "value":
        return name
    return f"{group.step} of {name}" + (f" at {Days(group.as_of, group.as_of)}" if group.as_of else "")


def measure_words(columns: Columns, query: LedgerQuery) -> str:
    first, *less = (columns[at] for at in query.columns)
    if less and first.kind == "date":
        return f"days from {less[0].name} to {first.name}"
    added = " plus ".join([first.name, *(columns[at].name for at in query.added)])
    measure = " less ".join([added, *(column.name for column in less)])
    return f"{measure} (sign turned)" if query.is_negated else measure


def subject_words(columns: Columns, query: LedgerQuery) -> str:
    names, measure = [columns[at].name for at in query.columns], measure_words(columns, query)
    return {
        "rows": f"rows by {measure}" if query.order else "rows",
        "count": "number of rows",
        "distinct": f"number of different values of {names[0]}",
        "duplicates": f"rows with the same {listed(names)}",
        "opening": f"opening {names[0]}",
        "closing": f"closing {names[0]}",
    }.get(query.operation, f"{query.operation} of {measure}")


def side_words(columns: Columns, query: LedgerQuery, other: LedgerQuery) -> str:
    """What sets one side of a comparison apart from the other."""
    own = [condition for condition in query.conditions if condition not in other.conditions]
    if query.columns != other.columns:
        return measure_words(columns, query)
    is_named = all(one.test in ("is", "between") for one in own)
    words = [(operand_words if is_named else condition_words)(columns, one) for one in own]
    return listed(words) or "all of them"


def report_words(ledger: Ledger, report: Report) -> str:
    query, against, columns = report.query, report.against, ledger.columns
    subject = subject_words(columns, query)
    if query.groups:
        subject += f" by {listed([grouping_words(columns, group) for group in query.groups])}"
    if query.order:
        subject = f"{query.order} {query.limit} {'for ' if query.groups else ''}{subject}"
    if query.bound:
        subject += f", where that {RELATIONS[query.bound.test]} {plain(Decimal(query.bound.operands[0]))},"
    if report.summary:
        subject = f"{'average' if report.summary == 'average' else 'number of groups'} for the {subject}"
    words = f"{subject[0].upper()}{subject[1:]} in {ledger.name}{where_words(columns, query.conditions)}"
    if against is None:
        return f"{words}."
    relation = {"share": "as a percentage of", "difference": "less", "growth": "as a change in percent from"}
    return f"{words}, {relation[report.comparison or 'difference']} {side_words(columns, against, query)}."


def label_words(label: str) -> str:
    """A group's label, with a day or a month written out."""
    is_dated = len(label) in (7, 10) and label[4] == "-" and label.replace("-", "").isdecimal()
    days = days_named(label) if is_dated else None
    if is_dated and len(label) == 7 and 1 <= int(label[5:]) <= 12:
        days = months_from(int(label[:4]), int(label[5:]), 1)
    return str(days).replace(f" {UNDATED}", "") if days else label or "(blank)"
