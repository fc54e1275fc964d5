"""`query`, and what `open` tells of a ledger."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated

from msgspec import Meta

from pincite.answering.evidence.handles import Extract, Operand, Part, lettered
from pincite.answering.tools.library import Library
from pincite.answering.tools.tool import Number, Result, Text
from pincite.books.query import run_query
from pincite.domain.ledgers import LedgerColumn, Operation
from pincite.domain.numbers import currency_named, scale_named
from pincite.domain.pivots import Pivot, QueryResult
from pincite.domain.text import shorten
from pincite.gate.tools.ledger import Ledgers

_VALUES_SHOWN = 6
_LONGEST_VALUE = 40
_FILTERS = (
    'Such as "Vendor = A Ltd | B Ltd", "Vendor ~ acme" (has these words), "Memo !~ rent", "Net >= 500", '
    '"Date in 2024-03", "Date = 2024-03-10..2024-03-20" or "Net is blank" (or round, unreadable, weekend)'
)


def query(
    library: Library,
    table: Annotated[tuple[Text, ...], Meta(description="Documents, DOCUMENT#SHEET or globs, with the same columns")],
    operation: Operation = "sum",
    measure: Annotated[str, Meta(description='A column, or "A - B". Left out, the ledger\'s amount')] = "",
    where: Annotated[tuple[Text, ...], Meta(description=_FILTERS)] = (),
    by: Annotated[tuple[Text, ...], Meta(description="Columns to group by, or day, month, quarter, year or age")] = (),
    top: Annotated[Number, Meta(description="Only the largest groups or rows")] | None = None,
    bottom: Number | None = None,
    having: Annotated[str, Meta(description='A test of each group, such as "> 1000"')] = "",
) -> Result:
    """Add up, count, rank or list all the rows of a ledger, list or budget. Printed totals are left out."""
    pivot = Pivot(table, operation, measure, where, by, top or 0, bottom or 0, having)
    found = run_query(library.task, pivot, library.settings.firm)
    fields = ("value", "unit", "table", "rows", "citations", "understood_as", "notes")
    return Result({name: getattr(found, name) for name in fields}, _shown(found))


def shown_columns(library: Library, document: str) -> Iterator[Part]:
    for ledger in Ledgers(library.task).describe(document):
        yield f"For `query`, {document}#{ledger.position + 1} ({ledger.sheet}) has {ledger.rows:,} rows, with:"
        yield from (f"#{ledger.position + 1} {_described(column)}" for column in ledger.columns if column.filled)


def _described(column: LedgerColumn) -> str:
    facts = [column.kind, column.unit]
    if column.first:
        facts.append(f"{column.first} to {column.last}")
    if column.commonest:
        values = " | ".join(shorten(value, _LONGEST_VALUE) for value in column.commonest[:_VALUES_SHOWN])
        facts.append(f"{column.distinct:,} values, such as {values}")
    return f"{column.name}: {', '.join(filter(None, facts))}"


def _shown(found: QueryResult) -> Iterator[Part]:
    yield from found.notes
    counted = tuple(citation for citation in found.citations if not citation.quote) or found.citations
    if not counted:
        return
    words, scale, currency = found.understood_as, scale_named(found.unit), currency_named(found.unit)

    def row(label: str, names: Sequence[str], values: Sequence[str | float | None]) -> Extract:
        cells = (
            Operand(name, Decimal(str(value)), counted[0], scale, currency)
            if isinstance(value, int | float)
            else value or ""
            for name, value in zip(names, values, strict=False)
        )
        context = f"{words} ({found.unit or 'no unit is given'})\nColumns: {lettered('', names)}"
        return Extract(label, counted, True, tuple(cells), context, found.query, (f"Counted: {words}", *found.notes))

    yield row("All rows that pass", ["Result", "Rows counted"], [found.value, found.rows])
    if table := found.table:
        yield from (row(f"No. {number}", table.columns, values) for number, values in enumerate(table.rows, 1))
