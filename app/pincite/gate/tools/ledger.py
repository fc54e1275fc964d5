"""Sums and counts over a spreadsheet, from exactly the rows and cells that `read` would show this user."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.documents import row_text
from pincite.domain.library import Denial
from pincite.domain.numbers import currency_named
from pincite.domain.rights import REDACTED, DocumentRights
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.gate.tools.ledger_tables import Kind, Stitched, folded, spellings, stitched
from pincite.gate.vault import View
from pincite.readers.notices import runs
from pincite.store.ledger_sums import Operator as Operator
from pincite.store.ledger_sums import Test, Value, filtered_sum

_ROWS_QUOTED = 5
_CURRENCY_COLUMN = re.compile(r"\b(?:currency|ccy|cur|curr)\b|währung|币种", re.I)


class Column(NamedTuple):
    name: str
    kind: Kind
    mentioned: tuple[str, ...]
    """Those of its values that the question holds."""


class Ledger(NamedTuple):
    document: str
    position: int
    sheet: str
    title: str
    units: str
    columns: tuple[Column, ...]
    rows: int
    has_sections: bool
    """As a statement has, whose rows of the same name mean different things."""
    has_totals: bool
    """Totals to look up by their label, as a statement has. Dated entries are always a list to add up."""


class Filter(NamedTuple):
    column: int
    operator: Operator
    operands: tuple[Value, ...]


class QuotedRow(NamedTuple):
    page: int
    place: str
    label: str
    text: str


class Tally(NamedTuple):
    rows: int = 0
    filled: int = 0
    distinct: int = 0
    total: Decimal = Decimal(0)
    units: tuple[str, ...] = ()
    place: str = ""
    """Every cell counted, as a spreadsheet would list them."""
    first_rows: tuple[QuotedRow, ...] = ()
    totals_left_out: int = 0
    is_net: bool = False
    unreadable: str = ""
    """A cell that could change the result and has no usable value. Nothing else is then given."""


class Ledgers:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._held: dict[tuple[str, DocumentRights], list[Stitched]] = {}

    def describe(self, name: str, question: str) -> list[Ledger] | Denial:
        view = self._access.view()
        tables = self._tables(name, view, question)
        if isinstance(tables, Denial):
            return tables
        ledgers = [_described(name, position, table, f" {folded(question)} ") for position, table in enumerate(tables)]
        pages = [(name, table.places[0][0]) for table in tables]
        self._release(view, pages, [[ledger.title, *map(list, ledger.columns)] for ledger in ledgers])
        return ledgers

    def tally(self, ledger: Ledger, filters: Sequence[Filter], column: int) -> Tally | Denial:
        view = self._access.view()
        tables = self._tables(ledger.document, view, repr((ledger.position, column, filters)))
        if isinstance(tables, Denial) or ledger.position >= len(tables):
            return Denial("read", ledger.document)
        table = tables[ledger.position]
        tally, positions = _tally(table, ledger, filters, column)
        pages = [(ledger.document, page) for page in sorted({table.places[position][0] for position in positions})]
        self._release(view, pages, [str(tally.total), tally.rows, tally.place, *map(list, tally.first_rows)])
        return tally

    def _tables(self, name: str, view: View, request: str) -> list[Stitched] | Denial:
        """A sum over only the pages that the user may read would pass for the whole, so all are needed."""
        access = self._access
        document = access.find("read", name, view)
        readable = access.readable(document, "read", view.rights)
        allowed = len(readable) == document.pages
        access.decided("ledger", view.rights, allowed, [document.name], {"request": request})
        if not allowed:
            closed = min(set(range(1, document.pages + 1)) - set(readable))
            return Denial("read", document.name, closed if readable else None)
        if (key := (document.id, view.rights.on(document.name))) not in self._held:
            pages = (page for _, page in access.fetch({document: readable}, view.rights))
            self._held[key] = stitched(sorted(pages, key=lambda page: page.number), document.reader_version)
        return self._held[key]

    def _release(self, view: View, places: list[tuple[str, int]], released: Sequence[object]) -> None:
        pages = {name: [page for _, page in places] for name, _ in places[:1]}
        self._access.release("ledger", view.rights, pages, {"ledger": list(released)})


def _described(name: str, position: int, table: Stitched, question: str) -> Ledger:
    columns = []
    for index, header in enumerate(table.headers):
        kind = table.kind(index)
        values = {cell.text for cell in table.cells[index] if len(cell.text) < 80} if kind == "text" else set()
        mentioned = (value for value in values if any(form and f" {form} " in question for form in spellings(value)))
        columns.append(Column(header, kind, tuple(sorted(mentioned))))
    head = table.head
    has_totals = table.names_a_total and not any(column.kind == "date" for column in columns)
    shape = len(table.places), table.has_sections or bool(head.statement), has_totals
    return Ledger(name, position, head.sheet, head.title, head.units, tuple(columns), *shape)


def _tally(table: Stitched, ledger: Ledger, filters: Sequence[Filter], column: int) -> tuple[Tally, list[int]]:
    def address(position: int, at: int) -> str:
        return f"{ledger.sheet}!{table.head.letters[at]}{table.places[position][1]}"

    is_summed = ledger.columns[column].kind == "number"
    amounts = table.amounts(column) if is_summed else [None] * ledger.rows
    tests = [Test(table.values(f.column, ledger.columns[f.column].kind), f.operator, f.operands) for f in filters]
    for chosen, test in zip(filters, tests, strict=True):
        for position, (cell, value) in enumerate(zip(table.cells[chosen.column], test.values, strict=True)):
            if cell.text and (value is None or REDACTED in cell.text):
                return Tally(unreadable=address(position, chosen.column)), []
    positions, total = filtered_sum(amounts, tests)
    cells = [table.cells[column][position] for position in positions]
    for position, cell in zip(positions, cells, strict=True):
        if REDACTED in cell.text or (is_summed and cell.text and amounts[position] is None):
            return Tally(unreadable=address(position, column)), []
    units = {cell.unit for cell in cells}
    for index, header in enumerate(table.headers):
        if _CURRENCY_COLUMN.search(header) and ledger.columns[index].kind == "text":
            units = {currency_named(text) or text for text in {table.cells[index][p].text for p in positions}}
    letter = table.head.letters[column]
    lines = runs(table.places[position][1] for position in positions)
    areas = ",".join(f"{letter}{first}" + f":{letter}{last}" * (last > first) for first, last in lines)
    first_rows = tuple(
        QuotedRow(
            table.places[p][0], address(p, column), table.cells[0][p].text, row_text([c[p].text for c in table.cells])
        )
        for p in positions[:_ROWS_QUOTED]
    )
    texts = [cell.text.casefold() for cell in cells if cell.text]
    counts = len(positions), len(texts), len(set(texts))
    place = f"{ledger.sheet}!{areas}"
    signs = {amount > 0 for position in positions if (amount := amounts[position])}
    return Tally(
        *counts, total, tuple(sorted(units - {""})), place, first_rows, table.totals, len(signs) > 1
    ), positions
