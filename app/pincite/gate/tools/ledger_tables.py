"""Put a ledger together again from its pages, and give each of its columns a type."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import combinations, pairwise, permutations
from operator import add, eq

from msgspec.structs import replace

from pincite.domain.basis import bases_named
from pincite.domain.dates import MONTH, day_comes_first, month_number, parse_date
from pincite.domain.documents import Cell, Page, Row, Table
from pincite.domain.ledgers import Kind, Ledger, LedgerColumn
from pincite.domain.library import Document
from pincite.domain.numbers import currency_named, own_scale, scale_named
from pincite.domain.rights import REDACTED
from pincite.readers.formats import is_spreadsheet
from pincite.readers.tables.cells import typed
from pincite.readers.tables.decimal_marks import is_ambiguous_number
from pincite.retrieval.ledgers import header_of, is_ledger
from pincite.store.ledger_cells import LedgerCells, as_table

VERSION = 1
"""Raise this when cells would come out differently, so that stored ones are not used."""

_LONG = 50
_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?totals?(?: (?:for|of) .*)?:?|.* (?:sub)?total:?"
    r"|summe|gesamt|[合总小]计|(?:opening|closing) balance",
    re.I,
)
_IDENTIFIER = re.compile(
    r"\b(?:id|no|nr|num|number|code|account|acct|ref|reference|year|month|period|cent(?:er|re)|zip)\b\.?$|#", re.I
)
_CURRENCY_COLUMN = re.compile(r"\b(?:currency|ccy|cur|curr)\b|währung|币种", re.I)
_NOT_MONEY = re.compile(r"\b(?:qty|quantity|units|hours|days|count|headcount|rate)\b|%", re.I)
_A_MONTH = re.compile(rf"({MONTH})[ -](\d{{4}}|\d\d)|(\d{{4}})-(0\d|1[012])", re.I)
_TAX = re.compile(r"\b(?:vat|tax|gst|hst|mwst|ust|tva|iva)\b|税", re.I)
_SETTLED = re.compile(r"\b(?:paid|settled|settlement|payment|cleared)\b|bezahlt", re.I)
_SIDE = re.compile(r"(.*\d) ?([CD])R?", re.I)
_SAMPLE, _COMMONEST = 200, 8
_ZERO = Decimal(0)
_FIRST_TO_MARK_TOTALS = 5
"""In what an earlier reader stored, only its label tells a total."""


@dataclass
class _Stitched:
    head: Table
    rows: list[Sequence[Cell]] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)
    """The page and line of each row."""
    sections: list[str] = field(default_factory=list)
    section: str = ""
    totals: int = 0

    def continues_with(self, table: Table, page: int, *, opens_page: bool) -> bool:
        if table.lines or self.head.lines:
            # Only the rest of a long table starts a page with no sheet name above it.
            return opens_page and table.letters == self.head.letters
        is_next = not self.places or page - self.places[-1][0] <= 1
        is_alike = not any(table.columns) or [*map(header_of, table.columns)] == [*map(header_of, self.head.columns)]
        return is_next and is_alike and len(table.columns) == len(self.head.columns)

    def take(self, page: int, table: Table, *, has_marks: bool) -> None:
        for line, row in zip(table.lines or range(1, len(table.rows) + 1), table.rows, strict=True):
            cells = (Cell(row.label), *row.cells)
            if not row.cells:
                self.section = row.label
            elif row.is_total if has_marks and table.lines else _is_total(row, cells):
                self.totals += 1
            elif row.label != table.corner or tuple(cell.text for cell in row.cells) != table.columns:
                self.rows.append(cells)
                self.places.append((page, line))
                self.sections.append(self.section)


def _is_total(row: Row, cells: Sequence[Cell]) -> bool:
    first = row.label or next((cell.text for cell in cells if cell.text), "")
    # "Total Energies" is a supplier if its row is as full as the others.
    opens_total = first[:6].lower() == "total " and (len(cells) < 4 or sum(not c.text for c in cells) > 1)
    return (row.is_total and not _day(row.label, True)) or opens_total or bool(_TOTAL.fullmatch(first))


def is_long(document: Document) -> bool:
    """Long enough that putting it together for each question would be felt."""
    return document.pages > _LONG and is_spreadsheet(document.name)


def ledgers_in(pages: Iterable[Page], reader_version: int) -> list[LedgerCells]:
    """They are not yet named: a document's name can change while its cells are kept."""
    found: list[_Stitched] = []
    current = None
    for page in pages:
        for index, table in ((index, block.table) for index, block in enumerate(page.blocks) if block.table):
            if not (current and current.continues_with(table, page.number, opens_page=not index)):
                current = _Stitched(table) if is_ledger(table) else None
                found += [current] if current else []
            if current:
                current.take(page.number, table, has_marks=reader_version >= _FIRST_TO_MARK_TOTALS)
    return [_Typing(table).cells(position) for position, table in enumerate(t for t in found if t.rows)]


class _Typing:
    def __init__(self, table: _Stitched) -> None:
        self._table, head = table, table.head
        self._headers = [header if head.lines else header_of(header) for header in (head.corner, *head.columns)]
        self._cells = list(zip(*table.rows, strict=True))
        self._kinds = [_kind(header, cells) for header, cells in zip(self._headers, self._cells, strict=True)]
        self._data: dict[str, list[object]] = {
            "page": [page for page, _ in table.places],
            "line": [line for _, line in table.places],
        }

    def cells(self, position: int) -> LedgerCells:
        table, head, data = self._table, self._table.head, self._data
        for index, (kind, cells) in enumerate(zip(self._kinds, self._cells, strict=True)):
            data[f"t{index}"] = [cell.text for cell in cells]
            if kind == "date":
                data[f"v{index}"] = [*_dates([cell.text for cell in cells], head.day_first)]
            elif kind == "number":
                data[f"v{index}"] = [*_amounts(cells, are_labels=not index)]
                if len({cell.unit for cell in cells} - {""}) > 1:
                    data[f"u{index}"] = [cell.unit for cell in cells]
        if len(set(table.sections)) > 1:
            data[f"t{len(self._kinds)}"] = [*table.sections]
        if not head.lines:
            self._date_each_row()
        self._find_balance()
        data["n"] = [*range(len(data["page"]))]
        columns = [self._column(index) for index in range(len(self._kinds))]
        for net, gross in self._before_and_after_tax()[:1]:
            columns[net], columns[gross] = replace(columns[net], role="net"), replace(columns[gross], role="gross")
        if (sections := data.get(f"t{len(columns)}")) is not None:
            columns.append(replace(_described("Section", "text", sections), role="section"))
        printed = (head.corner, *head.columns)
        above = (text.removesuffix(header) for text, header in zip(printed, self._headers, strict=True))
        title, pages = " ".join(" ".join([head.title, *above]).split()), (table.places[0][0], table.places[-1][0])
        ledger = Ledger("", position, head.sheet, title, tuple(columns), len(data["n"]), pages, table.totals)
        return LedgerCells(ledger, head.letters, as_table(data))

    def _before_and_after_tax(self) -> list[tuple[int, int]]:
        samples = {i: self._movements(i, None, _SAMPLE) for i, kind in enumerate(self._kinds) if kind == "number"}
        return [
            (net, gross)
            for tax in samples
            if _TAX.search(self._headers[tax]) and any(samples[tax])
            for net, gross in permutations(set(samples) - {tax}, 2)
            if sum(map(eq, map(add, samples[net], samples[tax]), samples[gross])) > 0.9 * len(samples[tax])
            and sum(map(abs, samples[tax])) < sum(map(abs, samples[net]))
        ]

    def _date_each_row(self) -> None:
        """A printed statement gives each day once."""
        days = self._data.get("v0", []) if self._kinds[0] == "date" else []
        for at in range(1, len(days)):
            days[at] = days[at] if self._data["t0"][at] else days[at - 1]

    def _find_balance(self) -> None:
        """A column that moves from row to row by the amounts beside it. A row that moves nothing only restates it."""
        data, numeric = self._data, [index for index, kind in enumerate(self._kinds) if kind == "number"]
        for column in numeric[::-1][:2]:
            balances: list[Decimal | None] = data[f"v{column}"]  # type: ignore[assignment]
            others = [index for index in numeric if index != column][-4:]
            for plus, minus in [*((one, None) for one in others), *combinations(others, 2)]:
                if not (found := _direction(balances[:_SAMPLE], self._movements(plus, minus, _SAMPLE))):
                    continue
                sign, turn = found
                self._kinds[column] = "balance"
                data["movement"] = [sign * amount for amount in self._movements(plus, minus)]
                data["turn"] = [turn * at for at in range(len(balances))]
                moved = zip(*(data[f"t{index}"] for index in numeric if index != column), strict=True)
                kept = [at for at, texts in enumerate(moved) if any(texts)]
                self._table.totals += len(balances) - len(kept)
                self._data.update({name: [values[at] for at in kept] for name, values in data.items()})
                return

    def _movements(self, plus: int, minus: int | None, count: int | None = None) -> list[Decimal]:
        added, taken = ([*self._data.get(f"v{index}", ())][:count] for index in (plus, minus))
        return [_amount(a) - _amount(b) for a, b in zip(added, taken or [None] * len(added), strict=True)]

    def _column(self, index: int) -> LedgerColumn:
        head, header, kind = self._table.head, self._headers[index], self._kinds[index]
        column = _described(header or f"Column {index + 1}", kind, self._data[f"t{index}"])
        if kind == "date":
            days = {day for day in self._data[f"v{index}"] if isinstance(day, date)}
            column = (
                replace(column, role="settled") if _SETTLED.search(header) and "due" not in header.lower() else column
            )
            return replace(column, first=min(days, default=None), last=max(days, default=None))
        if kind == "text":
            bases = [bases_named(value) for value in column.commonest if len(value.split()) < 3]
            is_basis = len(set(bases) - {()}) > 1 and column.distinct < _COMMONEST
            return replace(column, role="currency" if _CURRENCY_COLUMN.search(header) else "basis" if is_basis else "")
        units = {cell.unit for cell in self._cells[index]} - {""}
        unit = currency_named(header) or (units.pop() if len(units) == 1 else "")
        if _NOT_MONEY.search(header):
            return replace(column, unit=unit or "%" * ("%" in header) or "count")
        has_own = any(map(_CURRENCY_COLUMN.search, self._headers)) or len(units) > 1
        unit = unit or ("" if has_own else head.currency or currency_named(head.units))
        return replace(column, unit=unit, scale=scale_named(header) or scale_named(head.units) or 1)


def _amount(value: object) -> Decimal:
    return value if isinstance(value, Decimal) else _ZERO


def _direction(balances: Sequence[Decimal | None], movements: Sequence[Decimal]) -> tuple[int, int] | None:
    """The sign with which the movements make the balances, and 1 or -1 as those run down the page or up it."""
    for turn in (1, -1):
        rows, running = [], _ZERO
        for balance, movement in list(zip(balances, movements, strict=True))[::turn]:
            running += movement
            rows += [] if balance is None else [(balance, running)]
        steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(rows) if b[1] != a[1]]
        for sign in (1, -1):
            if len(steps) > 1 and sum(moved == sign * amount for moved, amount in steps) > 0.6 * len(steps):
                return sign, turn
    return None


def _described(name: str, kind: Kind, texts: Sequence[object]) -> LedgerColumn:
    counts = Counter(texts)
    blank = counts.pop("", 0)
    commonest = tuple(str(text) for text, _ in counts.most_common(_COMMONEST)) if kind == "text" else ()
    return LedgerColumn(name, kind, len(texts) - blank, len(counts), commonest)


def _kind(header: str, cells: Sequence[Cell]) -> Kind:
    filled = [cell for cell in cells if cell.text]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if sum(bool(_day(cell.text, True)) for cell in sample) > len(sample) / 2:
        return "date"
    figures = sum(c.number is not None or c.text == REDACTED or _number(c.text) is not None for c in sample)
    is_a_code = _IDENTIFIER.search(header) or any(re.fullmatch(r"0\d+", cell.text) for cell in sample)
    return "number" if figures > len(sample) / 2 and not is_a_code else "text"


def _day(text: str, day_first: bool | None) -> date | None:
    """A month by itself stands for its first day."""
    if month := _A_MONTH.fullmatch(text):
        year = int(month[2] or month[3])
        return date(year + 2000 * (year < 100), month_number(month[1]) if month[1] else int(month[4]) or 1, 1)
    return parse_date(text, day_first)


def _dates(texts: Sequence[str], day_first: bool | None) -> list[date | None]:
    day_first = day_comes_first(set(texts)) if day_first is None else day_first
    parsed = {text: _day(text, day_first) for text in set(texts)}
    return [parsed[text] for text in texts]


def _number(text: str) -> Decimal | None:
    """With its side: 12.50 CR is negative."""
    side = _SIDE.fullmatch(text)
    number = typed(side[1] if side else text).number
    return -number if number and side and side[2] in "cC" else number


def _amounts(cells: Sequence[Cell], *, are_labels: bool) -> list[Decimal | None]:
    def amount(cell: Cell) -> Decimal | None:
        if cell.number is None:
            # Labels are kept as text, and their decimal mark is not known.
            is_readable = (are_labels or _SIDE.fullmatch(cell.text)) and not is_ambiguous_number(cell.text)
            return _number(cell.text) if is_readable else None
        return cell.number if cell.text[-1].isdigit() else cell.number * (own_scale(cell.text) or 1)

    return [amount(cell) for cell in cells]
