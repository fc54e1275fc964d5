"""Fill a cell from a form, such as an invoice: the model says which label is meant, and code reads its value."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from pincite.answering.chat.calls import Model
from pincite.answering.chat.similarity import similarities
from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.forms import FormField, Phrase
from pincite.domain.library import Denial, Document
from pincite.domain.reviews import Column, ReviewCell
from pincite.domain.rights import REDACTED
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.forms import form_fields
from pincite.inference.embedder import Embedder
from pincite.matter.values import READERS, amounts_in, dates_in
from pincite.retrieval.terms import terms

_LONGEST_FORM, _SHORT_FORM, _PROSE = 20, 3, 8
_LABELS_WEIGHED, _LEAST_LIKENESS = 4, 0.3
_OVERLAP, _RANGE, _FOUND, _DOUBT, _APART = 3.0, 1.0, 0.0, -1.0, 0.3


def _is_form(document: Document, first: Page) -> bool:
    """Its first page is mostly boxes and short lines, with dates or amounts among them."""
    kind, text = document.card.kind, first.text
    if kind in ("invoice", "email") or (kind == "contract" and not first.tables):
        return kind == "invoice"
    prose = sum(not b.table and sum(map(str.islower, b.text.split())) >= _PROSE for b in first.blocks)
    short = sum(len(block.table.rows) if block.table else 1 for block in first.blocks) - prose
    values = len(dates_in(text)) + len(amounts_in(text)) + text.count(REDACTED)
    return short >= max(10, 4 * prose) and values >= 3


class FormReader:
    """For one review. Forms of a kind share their labels, so each is weighed once."""

    def __init__(self, task: Task, model: Callable[[], Model], embedder: Callable[[], Embedder | None]) -> None:
        self._task, self._model, self._embedder = task, model, embedder
        self._fields: dict[Document, list[FormField]] = {}
        self._margins: dict[tuple[str, str], float] = {}
        self._likeness: dict[tuple[str, str], float] = {}

    def cell(self, column: Column, document: Document) -> ReviewCell | None:
        """None leaves the cell to be read from sentences."""
        if column.type == "yes_no" or (document.pages > _LONGEST_FORM and document.card.kind != "invoice"):
            return None
        if document not in self._fields:
            first = Tools(self._task).read(document.name, [1])
            is_one = not isinstance(first, Denial) and _is_form(document, first[0])
            fields = form_fields(self._task, document.name) if is_one else []
            self._fields = {document: [] if isinstance(fields, Denial) else fields}
        fields = self._fields[document]
        if not fields:
            return None
        return self._read(column, document, fields) or self._unlabelled(column, document, fields)

    def _unlabelled(self, column: Column, document: Document, fields: Sequence[FormField]) -> ReviewCell | None:
        """A form's line items are no sentences, so only terms printed behind it are worth reading for a value."""
        is_partly_hidden = any(REDACTED in field.source.text for field in fields)
        if column.type == "duration" or is_partly_hidden or Tools(self._task).restrictions([document.name]):
            return None
        if document.card.kind == "invoice":
            searched = f"{len(fields)} labelled values."
            return ReviewCell(document.name, column.name, "not_found", False, searched=searched)
        if column.type == "text" or (document.card.kind == "contract" and document.pages > _SHORT_FORM):
            return None
        return ReviewCell(document.name, column.name, "unsure", note="No label on the form gives it.")

    def _read(self, column: Column, document: Document, fields: Sequence[FormField]) -> ReviewCell | None:
        by_label: dict[str, list[FormField]] = {}
        for field in _of_type(column, [*_letterhead(document), *fields]):
            by_label.setdefault(field.label, []).append(field)
        # A label with many values heads a column of line items.
        single = {label: _the_value(own) for label, own in by_label.items()}
        weighed = self._weighed(column, {label: field for label, field in single.items() if field})
        if not weighed or weighed[0][0] < _DOUBT:
            return None
        (weight, best), *others = weighed
        source = best.source
        citation = Citation(document.name, source.page, source.text, box=source.box if source.is_placed else None)
        rival = next((field for other, field in others if other > weight - _APART and field.value != best.value), None)
        note = f"Labelled “{best.label}”."
        if REDACTED in source.text:
            return ReviewCell(document.name, column.name, "denied", note="The policy hides it from you.")
        if weight < _FOUND or rival or not best.value:
            doubt = f" “{rival.label}” gives another." if rival else " It reads two ways." * (not best.value)
            return ReviewCell(document.name, column.name, "unsure", citations=(citation,), note=note + doubt)
        value = source.text if column.type == "amount" else best.value
        return ReviewCell(document.name, column.name, "found", True, value, (citation,), note=note)

    def _weighed(self, column: Column, fields: dict[str, FormField]) -> list[tuple[float, FormField]]:
        asked, name = set(terms(column.question)), set(terms(column.name.replace("_", " ")))
        if exact := [field for label, field in fields.items() if asked and set(terms(label)) == asked]:
            return [(_FOUND + 1, field) for field in exact]

        def overlap(label: str) -> float:
            own = set(terms(label))
            return len(own & (asked | name)) / len(own | asked) if own else 0.0

        new = [label for label in fields if (column.question, label) not in self._likeness]
        alike = similarities(column.question, new, self._embedder()) if new else []
        self._likeness |= {(column.question, label): value for label, value in zip(new, alike, strict=False)}
        priors = {label: overlap(label) + self._likeness.get((column.question, label), 0.0) for label in fields}
        likeliest = sorted(fields, key=lambda label: -priors[label] - 0.3 * fields[label].is_in_a_range)[
            :_LABELS_WEIGHED
        ]
        weighed = [
            (
                self._margin(column, label) + _OVERLAP * overlap(label) + _RANGE * fields[label].is_in_a_range,
                fields[label],
            )
            for label in likeliest
            if priors[label] >= _LEAST_LIKENESS or len(fields) <= _LABELS_WEIGHED
        ]
        return sorted(weighed, key=lambda pair: -pair[0])

    def _margin(self, column: Column, label: str) -> float:
        if (key := (column.question, label.lower())) not in self._margins:
            self._margins[key] = self._model().margin("label", f"{column.question}\nLabel: {label.capitalize()}")
        return self._margins[key]


def _letterhead(document: Document) -> list[FormField]:
    """Who sends an invoice stands at its head, with no label."""
    names = document.card.parties[:1] if document.card.kind == "invoice" else ()
    return [
        FormField("Supplier", "text", n, Phrase(document.title_page, (0, 0, 0, 0), n, is_placed=False)) for n in names
    ]


def _of_type(column: Column, fields: Sequence[FormField]) -> list[FormField]:
    if column.type != "duration":
        return [
            field
            for field in fields
            if field.kind == column.type or (column.type == "text" and REDACTED in field.source.text)
        ]
    stated = ((field, READERS["duration"](field.value)) for field in fields if field.kind == "text")
    return [field._replace(value=found[0].text or "") for field, found in stated if len(found) == 1]


def _the_value(fields: Sequence[FormField]) -> FormField | None:
    """The one value that a label has wherever it stands. Some pages cut a long name short."""
    longest = max(fields, key=lambda field: len(field.value))
    if longest.kind == "amount":
        values = {Decimal(field.value or "NaN").normalize().to_eng_string() for field in fields}
        return fields[0] if len(values) == 1 else None
    plain = [re.sub(r"\W", "", field.value.lower()) for field in (longest, *fields)]
    return longest if all(plain[0].startswith(value[:20]) for value in plain) else None
