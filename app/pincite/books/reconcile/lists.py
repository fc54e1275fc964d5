"""One side of a reconciliation: the rows of a table, or a folder of invoices with one row for each."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from pincite.domain.forms import FormField
from pincite.domain.ledgers import Ledger, LedgerColumn, LedgerQuery
from pincite.domain.library import Denial, Document
from pincite.domain.numbers import currency_named
from pincite.domain.rights import REDACTED
from pincite.domain.text import listed
from pincite.gate.task import Task
from pincite.gate.tools import Tools, in_scope
from pincite.gate.tools.forms import form_fields
from pincite.gate.tools.ledger import Ledgers
from pincite.readers.formats import is_spreadsheet

# An invoice's own labels for each of its fields, the surest first.
_INVOICE = {
    LedgerColumn("Invoice number", "text"): [
        r"(?:tax )?(?:inv(?:oice|\.)?|credit note|bill) ?(?:no\.?|number|#|id)",
        r"(?:tax )?invoice|credit note|(?:document|our) (?:no\.?|number|ref\w*)|number|no\.?|ref(?:erence)?\.?",
    ],
    LedgerColumn("Invoice date", "date"): [r"(?:inv(?:oice|\.)?|issue|tax point) date|date of issue", r"dated?|issued"],
    LedgerColumn("Net", "number"): [r"sub-? ?total|total (?:net|(?:ex|before)\w*\.? .*)|net(?: amount)?"],
    LedgerColumn("Tax", "number"): [r"(?:total )?(?:vat|gst|hst|(?:sales )?tax)\b.{0,12}"],
    LedgerColumn("Total", "number"): [
        r"(?:invoice|grand) total|total (?:due|payable|to pay|amount|inc\w*\.? .*)",
        r"total(?: \(?(?-i:[A-Z£$€]{1,3})\)?)?",
        r"(?:net )?(?:amount|balance) (?:due|payable)",
        r"gross(?: total)?|net total",
    ],
}
_SUPPLIER = LedgerColumn("Supplier", "text")


class Line(NamedTuple):
    citation: Citation
    cells: tuple[str, ...]
    values: tuple[str, ...]


class Listing(NamedTuple):
    name: str
    documents: tuple[str, ...]
    columns: tuple[LedgerColumn, ...]
    lines: list[Line]
    left_out: tuple[str, ...] = ()

    def named(self, kind: str) -> dict[str, int]:
        filled = {index for line in self.lines for index, cell in enumerate(line.cells) if cell}
        return {column.name: i for i, column in enumerate(self.columns) if column.kind == kind and i in filled}

    def measures(self) -> dict[str, tuple[int, ...]]:
        """Each amount, after each pair of which a row has only one, as with debits and credits."""
        amounts = {name: i for name, i in self.named("number").items() if self.columns[i].unit not in ("count", "%")}
        pairs = {
            f"{first} - {second}": (a, b)
            for (first, a), (second, b) in combinations(amounts.items(), 2)
            if not any(line.values[a].strip("0") and line.values[b].strip("0") for line in self.lines)
        }
        return pairs | {name: (index,) for name, index in amounts.items()}

    def amounts(self, measure: Sequence[int]) -> list[Decimal | None]:
        def amount(line: Line) -> Decimal | None:
            values = [Decimal(line.values[index] or 0) * self.columns[index].scale for index in measure]
            return values[0] - sum(values[1:]) if any(line.values[index] for index in measure) else None

        return [amount(line) for line in self.lines]

    def days(self, column: int) -> list[date | None]:
        return [date.fromisoformat(line.values[column]) if line.values[column] else None for line in self.lines]

    def unit(self, measure: Sequence[int]) -> str:
        """Raises if an amount cannot be read, or if they are in several currencies."""
        units = {self.columns[measure[0]].unit}
        stated = [index for index, column in enumerate(self.columns) if column.role == "currency"]
        for line in self.lines:
            units |= {currency_named(line.cells[index]) for index in (*measure, *stated)}
            for index in (index for index in measure if not line.values[index] and line.cells[index].strip("-")):
                where = line.citation.place or f"page {line.citation.page}"
                cell = f"{self.columns[index].name} at {where} of {line.citation.document}"
                if REDACTED in line.cells[index]:
                    raise DeniedError(f"The policy hides {cell} from you. A reconciliation needs every amount.")
                raise UsageError(f"{cell} is not a number.")
        if len(units := units - {""}) > 1:
            raise UsageError(f"The amounts of {self.name} are in {listed(sorted(units))}, which cannot be added up.")
        return next(iter(units), "")


def listing(task: Task, wanted: str, documents: Sequence[Document]) -> Listing:
    """`wanted` is a document, DOCUMENT#SHEET, a folder or a glob."""
    pattern, sheet = wanted, ""
    if not (found := _matching(pattern, documents)) and (parts := re.fullmatch(r"(.+)[#!](.+)", wanted)):
        pattern, sheet = parts.groups()
        found = _matching(pattern, documents)
    if not found:
        raise NotFoundError(f"No document matches {wanted}. `pincite list` shows the names.")
    if denials := Tools(task).restrictions(document.name for document in found):
        raise DeniedError(f"{denials[0]} A reconciliation needs every row.")
    gate = Ledgers(task)
    is_a_folder = len(found) > 1
    tables = [
        d
        for d in found
        if d.card.kind != "invoice" and (not is_a_folder or d.card.kind == "statement" or is_spreadsheet(d.name))
    ]
    ledgers = [ledger for document in tables for ledger in gate.describe(document.name)]
    if not ledgers and not any(is_spreadsheet(document.name) for document in found):
        return _invoices(task, wanted, found)
    chosen = _one_kind(wanted, sheet, ledgers)
    lines = []
    for ledger in chosen:
        rows = gate.rows(LedgerQuery(ledger.document, ledger.position, "rows", (0,)))
        if isinstance(rows, Denial):
            raise DeniedError(str(rows))
        lines += [
            Line(Citation(ledger.document, e.page, e.quote, place=e.place or None), e.cells, e.values)
            for e in rows.entries
        ]
    names = tuple(dict.fromkeys(ledger.document for ledger in chosen))
    others = tuple(f"{document.name} has no such table." for document in found if document.name not in names)
    return Listing(chosen[0].name if len(chosen) == 1 else wanted, names, chosen[0].columns, lines, others)


def _matching(pattern: str, documents: Sequence[Document]) -> list[Document]:
    exact = [document for document in documents if document.name == pattern]
    found = exact or [document for document in documents if in_scope(document.name, [pattern])]
    return found or [
        document for document in documents if in_scope(document.name, [f"*/{pattern}", f"*/{pattern.rstrip('/')}/*"])
    ]


def _one_kind(wanted: str, sheet: str, ledgers: Sequence[Ledger]) -> list[Ledger]:
    """Tables with the same columns are read as one list, such as a file for each month."""
    chosen = [ledger for ledger in ledgers if not sheet or ledger.sheet.strip("'").lower() == sheet.lower()]
    if not ledgers:
        raise UsageError(f"{wanted} has no list of rows under a header, so there is nothing to match.")
    shapes = {tuple((column.name, column.kind, column.scale) for column in ledger.columns) for ledger in chosen}
    if len(shapes) != 1 or (chosen[0].sheet and len(chosen) > len({ledger.document for ledger in chosen})):
        names = dict.fromkeys(f"{one.document}#{one.sheet.strip(chr(39))}".removesuffix("#") for one in ledgers)
        cause = "holds several tables" if chosen else "is no sheet with a list"
        raise UsageError(f"{wanted} {cause}. Name one of: {', '.join(list(names)[:8])}.")
    return chosen


def _invoices(task: Task, wanted: str, documents: Sequence[Document]) -> Listing:
    lines, left_out, tools = [], [], Tools(task)
    for document in documents:
        fields = form_fields(task, document.name)
        if isinstance(fields, Denial):
            raise DeniedError(str(fields))
        found = [_field(fields, column, labels) for column, labels in _INVOICE.items()]
        if (total := found[-1]) is None:
            left_out.append(f"{document.name} has no labelled total.")
            continue
        source = total.source
        quote = source.text if tools.may_quote(document.name, source.page) else None
        citation = Citation(document.name, source.page, quote, box=source.box if source.is_placed else None)
        sign = "-" * document.card.title.lower().startswith("credit")
        cells = (*(field.source.text if field else "" for field in found), *(document.card.parties or [""])[:1])
        values = ["" if not f or f.kind == "text" else f.value for f in found]
        values = [
            sign + v.lstrip("-") if sign and v and f and f.kind == "amount" else v
            for v, f in zip(values, found, strict=True)
        ]
        lines.append(Line(citation, cells, (*values, "")))
    if not lines:
        raise UsageError(f"{wanted} has neither a list of rows under a header nor an invoice with a labelled total.")
    return Listing(
        wanted, tuple(document.name for document in documents), (*_INVOICE, _SUPPLIER), lines, tuple(left_out)
    )


def _field(fields: Sequence[FormField], column: LedgerColumn, labels: Sequence[str]) -> FormField | None:
    """A total stands last, under the line items and their own totals."""
    kind = "amount" if column.kind == "number" else column.kind
    own = [f for f in fields if f.kind == kind and (kind != "text" or any(map(str.isdigit, f.value)))]
    own = own[::-1] if kind == "amount" else own
    return next((field for label in labels for field in own if re.fullmatch(label, field.label, re.I)), None)
