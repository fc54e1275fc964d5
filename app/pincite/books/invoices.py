"""A folder of invoices, read as a list with one row for each."""

import re
from collections.abc import Sequence

from pincite.books.lists import Listing
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.forms import FormField
from pincite.domain.ledgers import Entry, Ledger, LedgerColumn
from pincite.domain.library import Denial, Document
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.forms import form_fields

# An invoice's own labels for each of its fields, the surest first.
_INVOICE = {
    LedgerColumn("Invoice number", "text", role="reference"): [
        r"(?:tax )?(?:inv(?:oice|\.)?|credit note|bill) ?(?:no\.?|number|#|id)",
        r"(?:tax )?invoice|credit note|(?:document|our) (?:no\.?|number|ref\w*)|number|no\.?|ref(?:erence)?\.?",
    ],
    LedgerColumn("Invoice date", "date", role="date"): [
        r"(?:inv(?:oice|\.)?|issue|tax point) date|date of issue",
        r"dated?|issued",
    ],
    LedgerColumn("Net", "number"): [r"sub-? ?total|total (?:net|(?:ex|before)\w*\.? .*)|net(?: amount)?"],
    LedgerColumn("Tax", "number"): [r"(?:total )?(?:vat|gst|hst|(?:sales )?tax)\b.{0,12}"],
    LedgerColumn("Total", "number"): [
        r"(?:invoice|grand) total|total (?:due|payable|to pay|amount|inc\w*\.? .*)",
        r"total(?: \(?(?-i:[A-Z£$€]{1,3})\)?)?",
        r"(?:net )?(?:amount|balance) (?:due|payable)",
        r"gross(?: total)?|net total",
    ],
}
_SUPPLIER = LedgerColumn("Supplier", "text", role="party")


def invoices(task: Task, wanted: str, documents: Sequence[Document]) -> Listing:
    entries, boxes, left_out, tools = [], {}, [], Tools(task)
    for document in documents:
        fields = form_fields(task, document.name)
        if isinstance(fields, Denial):
            raise DeniedError(str(fields))
        found = [_field(fields, column, labels) for column, labels in _INVOICE.items()]
        if (total := found[-1]) is None:
            left_out.append(f"{document.name} has no labelled total.")
            continue
        source, is_credit = total.source, document.card.title.lower().startswith("credit")
        quote = source.text if tools.may_quote(document.name, source.page) else None
        cells = (*(field.source.text if field else "" for field in found), *(document.card.parties or [""])[:1])
        values = (*(_value(field, is_credit=is_credit) for field in found), "")
        entries.append(Entry(source.page, "", cells, values, quote, document.name))
        if source.is_placed and source.box:
            boxes[document.name] = source.box
    if not entries:
        raise UsageError(f"{wanted} has neither a list of rows under a header nor an invoice with a labelled total.")
    ledger = Ledger(wanted, 0, "", "", (*_INVOICE, _SUPPLIER), len(entries), (1, 1), amount=len(_INVOICE) - 1)
    return Listing(wanted, tuple(document.name for document in documents), ledger, entries, tuple(left_out), boxes)


def _value(field: FormField | None, *, is_credit: bool) -> str:
    if field is None or field.kind == "text":
        return ""
    return f"-{field.value.lstrip('-')}" if is_credit and field.value and field.kind == "amount" else field.value


def _field(fields: Sequence[FormField], column: LedgerColumn, labels: Sequence[str]) -> FormField | None:
    """A total stands last, under the line items and their own totals."""
    kind = "amount" if column.kind == "number" else column.kind
    own = [f for f in fields if f.kind == kind and (kind != "text" or any(map(str.isdigit, f.value)))]
    own = own[::-1] if kind == "amount" else own
    return next((field for label in labels for field in own if re.fullmatch(label, field.label, re.I)), None)
