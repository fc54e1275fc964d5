"""A query and its result, as the command line and the workspace show them."""

from pincite.domain.days import Days
from pincite.domain.ledgers import Ledger
from pincite.domain.pivots import Pivot, QueryResult
from pincite.domain.text import shorten

_KINDS = {"text": "text", "number": "numbers", "date": "dates", "balance": "a running balance"}


def shown_rows(result: QueryResult) -> list[list[str]]:
    """A column in which any figure has a fraction shows two places in all."""
    rows = result.table.rows if result.table else ()
    fractions = [any(isinstance(cell, float) for cell in column) for column in zip(*rows, strict=True)]
    labels = len(result.query.groups)

    def shown(at: int, cell: str | float | None) -> str:
        if isinstance(cell, str) or cell is None:
            return shorten(cell or ("(blank)" if at < labels else ""), 60)
        return f"{cell:,.2f}" if fractions[at] else f"{cell:,}"

    return [[shown(at, cell) for at, cell in enumerate(row)] for row in rows]


def headline(result: QueryResult) -> str:
    rows = f"{result.rows:,} row{'' if result.rows == 1 else 's'}"
    if result.value is None or result.query.operation == "count":
        return f"{rows}." if result.unit != "%" or result.value is None else f"{result.value:,.2f}%, over {rows}."
    value = f"{result.value:,.2f}" if isinstance(result.value, float) else f"{result.value:,}"
    return f"{value}{'' if result.unit in ('', '%') else ' '}{result.unit}, over {rows}."


def pivot_words(pivot: Pivot) -> str:
    parts = {
        pivot.operation: pivot.measure or " ",
        "of": ", ".join(pivot.tables),
        "where": " and ".join(pivot.where),
        "against": " and ".join(pivot.against),
        "by": ", ".join(pivot.by),
        "top": pivot.top,
        "bottom": pivot.bottom,
        "having": pivot.having,
        "with the": pivot.show,
    }
    return " ".join(" ".join(f"{word} {part}" for word, part in parts.items() if part).split())


def column_rows(ledger: Ledger) -> list[tuple[str, str, str, str]]:
    given, rows = dict(ledger.given), []
    for at, column in enumerate(ledger.columns):
        role = (
            f"{given[at]} (set)" if at in given else f"{column.role} (worked out)" if column.is_derived else column.role
        )
        values = (
            str(Days(column.first, column.last)) if column.first and column.last else ", ".join(column.commonest[:3])
        )
        rows.append((column.name, _KINDS[column.kind], role, shorten(values or column.unit.replace("count", ""), 60)))
    return rows
