"""The library as a list to browse: each file's state, filters, scopes, and corrections to a card."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.documents import Card
from pincite.domain.errors import UsageError
from pincite.domain.library import Document, Failure
from pincite.domain.text import scrub, squeeze

_MOST_FOLDERS = 60


class Entry(NamedTuple):
    """A document, or a file that could not be read."""

    name: str
    document: Document | None
    problem: str = ""
    lacks_vectors: bool = False
    """In a library that keeps them."""

    @property
    def collection(self) -> str:
        return self.name.partition("/")[0]

    @property
    def state(self) -> str:
        if self.document is None:
            return "failed"
        state = "text ready" if self.lacks_vectors else "ready"
        return f"{state}, OCR" if any("OCR" in notice for notice in self.document.notices) else state

    @property
    def notes(self) -> list[str]:
        if self.document is None:
            return [f"It could not be read: {self.problem}."]
        pending = ["Vectors pending: found by its words, not yet by meaning."] * self.lacks_vectors
        return pending + list(self.document.notices)


class CardForm(NamedTuple):
    """A card as a person types it."""

    title: str
    kind: str
    parties: str
    aliases: str
    period_end: str
    fiscal_year: str
    quarter: str


def entries(documents: Iterable[Document], failures: Iterable[Failure]) -> list[Entry]:
    """Failures first, since they need attention."""
    failed = sorted(Entry(failure.document or failure.path, None, failure.reason) for failure in failures)
    listed = sorted(documents, key=lambda document: document.name)
    keeps_vectors = any(document.vectors for document in listed)
    return failed + [Entry(d.name, d, lacks_vectors=keeps_vectors and not d.vectors) for d in listed]


def filtered(shelf: Iterable[Entry], words: str, collection: str = "") -> list[Entry]:
    sought = words.casefold().split()

    def holds_the_words(entry: Entry) -> bool:
        card = form_of(entry.document.card) if entry.document else ()
        pending = "vectors pending" if entry.state.startswith("text") else ""
        text = " ".join([entry.name, entry.state, pending, *card]).casefold()
        return all(word in text for word in sought)

    inside = [entry for entry in shelf if collection in ("", entry.collection)]
    return list(filter(holds_the_words, inside)) if sought else inside


def folders(documents: Iterable[Document]) -> list[str]:
    """The collections and, unless there are too many, the folders directly inside them."""
    paths = [document.name.split("/")[:-1] for document in documents]
    collections, inside = {path[0] for path in paths}, {"/".join(path[:2]) for path in paths}
    return sorted(collections | inside if len(inside) <= _MOST_FOLDERS else collections)


def period(card: Card) -> str:
    if card.fiscal_year and card.kind != "document":
        return f"Q{card.quarter} {card.fiscal_year}" if card.quarter else f"FY{card.fiscal_year}"
    return str(card.period_end or card.fiscal_year or "")


def form_of(card: Card) -> CardForm:
    dates = (str(value or "") for value in (card.period_end, card.fiscal_year, card.quarter))
    return CardForm(card.title, card.kind, "; ".join(card.parties), "; ".join(card.aliases), *dates)


def corrected(card: Card, typed: CardForm) -> Card:
    form = CardForm(*(squeeze(scrub(value)) for value in typed))
    if not re.fullmatch(r"(?:(?:19|20)\d\d)?", form.fiscal_year):
        raise UsageError("The fiscal year must look like 2025, or be empty.")
    if form.quarter not in ("", "1", "2", "3", "4"):
        raise UsageError("The quarter must be 1 to 4, or empty.")
    try:
        period_end = date.fromisoformat(form.period_end) if form.period_end else None
    except ValueError as error:
        raise UsageError("The date must look like 2025-12-31, or be empty.") from error
    parties, aliases = _names(form.parties), _names(form.aliases)
    # A registration would go on tying the document to the company that it was wrongly given to.
    same_company = bool(set(parties) & set(card.parties))
    return replace(
        card,
        title=form.title,
        kind=form.kind.lower() or "document",
        parties=parties,
        aliases=aliases,
        registration=card.registration if same_company else "",
        period_end=period_end,
        fiscal_year=int(form.fiscal_year) if form.fiscal_year else None,
        quarter=int(form.quarter) if form.quarter else None,
    )


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(";") if name.strip())
