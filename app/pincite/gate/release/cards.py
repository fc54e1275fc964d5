"""A card is made from pages, so the rights on those pages decide how much of it is shown."""

import re
from itertools import islice
from pathlib import PurePosixPath

from msgspec.structs import replace

from pincite.domain.dates import dates_in
from pincite.domain.documents import Card
from pincite.domain.library import Document, Reading
from pincite.domain.rights import DocumentRights
from pincite.policy.redaction import Redactor

_PAGES_SEARCHED = 80
_PERIOD_PAGES_KEPT = 5


def with_card_sources(reading: Reading) -> Reading:
    """Note the first page on which each part of the card can be read."""
    card = reading.document.card

    def source(text: str) -> int:
        words = text.encode().lower().split()
        pages = ((page.number, page.json.lower()) for page in reading.pages[:_PAGES_SEARCHED])
        return next((number for number, stored in pages if all(word in stored for word in words)), 1)

    details = tuple(sorted({source(text) for text in (*card.parties, *card.aliases, card.registration) if text}))
    document = replace(
        reading.document, title_page=source(card.title), card_pages=details, period_pages=_period_pages(reading)
    )
    return replace(reading, document=document)


def _period_pages(reading: Reading) -> tuple[int, ...]:
    card, pages = reading.document.card, reading.pages[:_PAGES_SEARCHED]
    if day := card.period_end:
        texts = (page.json.decode() for page in pages if b"%02d" % (day.year % 100) in page.json)
        written = next((text[d.start : d.end] for text in texts for d in dates_in(text) if d.day == day), "")
    else:
        written = str(card.fiscal_year or "")
    pattern = re.compile(rf"(?<![\d.]){re.escape(written)}(?!\d|\.\d)".encode())
    numbers = (page.number for page in pages if written and written.encode() in page.json and pattern.search(page.json))
    return tuple(islice(numbers, _PERIOD_PAGES_KEPT))


def as_shown(document: Document, allowed: DocumentRights, redactor: Redactor) -> Document:
    if allowed.is_unaltered and "read" in allowed.actions:
        return document
    card = document.card
    # With no page to read, the title is all that a document can be found by, and the policy means it to be found.
    if "read" in allowed.actions and not allowed.allows("read", document.title_page):
        card = replace(card, title=PurePosixPath(document.name).stem)
    is_partly_open = "read" in allowed.actions and not allowed.allows_everywhere("read")
    if is_partly_open and not any(allowed.allows("read", page) for page in document.period_pages):
        card = replace(card, period_end=None, fiscal_year=None, quarter=None)
    if not all(allowed.allows("read", page) for page in document.card_pages or [1]):
        parties = tuple(party for party in card.parties if party in card.title)
        card = Card(card.title, card.kind, parties, (), "", card.period_end, card.fiscal_year, card.quarter)
    if hidden := allowed.hidden_classes():
        card = redactor.card(card, hidden)
        # Out of its sentence a bare identifier has no label to be detected by.
        if not hidden.isdisjoint({"national_id", "account", "*"}):
            card = replace(card, registration="")
    return document if card is document.card else replace(document, card=card)


def readable_sources(document: Document, allowed: DocumentRights) -> list[int]:
    return sorted(page for page in {document.title_page, *document.card_pages} if allowed.allows("read", page))


def corrected(stored: Card, shown: Card, edited: Card) -> Card:
    """A field that was left as shown keeps its stored value, which the editor may not have seen in full."""
    changed = (field for field in Card.__struct_fields__ if getattr(edited, field) != getattr(shown, field))
    return replace(stored, **{field: getattr(edited, field) for field in changed})
