"""Cards for the firm's own books: invoices, statements, ledgers and budgets."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from pincite.domain.basis import bases_named
from pincite.domain.dates import DATE, find_date
from pincite.domain.documents import Card, Page, Table
from pincite.domain.periods import years_in
from pincite.readers.cards.parties import issuer
from pincite.retrieval.ledgers import is_ledger

_INVOICE = re.compile(r"^(?:(?:tax|vat|sales|commercial|pro ?forma) )?(invoice|credit (?:note|memo))\b", re.I | re.M)
_NUMBER = re.compile(r"\b(?:invoice|credit note) ?(?:no\b\.?|number|#)?[ :#|]+(?=\S*\d)([A-Z\d][\w/-]{2,})", re.I)
_ISSUED = re.compile(rf"(?<!due )(?<!order )\bdate[ :|]+({DATE})", re.I)
_ITS_LABELS = re.compile(
    r"\binvoice (?:no|number|date|total|#)|\bbill(?:ed)? to\b|\b(?:total|amount|balance) due", re.I
)
_STATEMENT = re.compile(r"\b(?:bank|account|card|supplier|customer) statement\b|\bstatement of account\b", re.I)
_BANK = re.compile(r"\b(?:bank|building society|credit union)\b", re.I)
_FEWEST_NAMES = 12
_PLANS = {"budget", "forecast"}


def books_card(card: Card, pages: Sequence[Page], file_stem: str) -> Card:
    """`card` is what the rules for any document made of it."""
    if card.kind != "document" or not pages:
        return card
    tables = [table for page in pages[:12] for table in page.tables]
    # A statement's summary may stand above its entries.
    entries = (table for page in pages[:2] for table in page.tables if table.is_entries)
    first = next(entries, tables[0] if tables else Table((), ()))
    lines = [block.text for block in pages[0].blocks if not block.table][:30]
    # The names and dates in a list are those of its entries, not its own.
    heading = "\n".join([*lines, *first.grid()[0] * (not first.lines)] if first.rows else lines)
    is_a_list = bool(tables) and is_ledger(first)
    if is_a_list and (named := _STATEMENT.search(f"{heading}\n{file_stem.replace('_', ' ')}")):
        bank = next((name for name in card.parties if _BANK.search(name)), "")
        title = f"{bank} {'bank statement' if bank else named[0]}".strip()
        return _dated(card, "statement", title[0].upper() + title[1:], heading.replace(bank or "\0", " "))
    if not first.lines and (kind := _INVOICE.search(heading)) and _ITS_LABELS.search(text := pages[0].text):
        number, issued = _NUMBER.search(text), _ISSUED.search(text)
        day = find_date(issued[1] if issued else text[:600])
        title = f"{kind[1].capitalize()} {number[1] if number else ''}".strip()
        return replace(card, title=title, kind="invoice", period_end=day, fiscal_year=day.year if day else None)
    if any(map(_is_a_budget, tables)):
        return replace(card, kind="budget")
    # A few labels, each with one figure, are a summary sooner than a list.
    has_one_figure = len(first.columns) == 1 and any(c.number is not None for row in first.rows for c in row.cells)
    if is_a_list and (first.lines or first.is_entries) and not (has_one_figure and len(first.rows) < _FEWEST_NAMES):
        own = [line for line in lines[bool(first.lines) :] if line != issuer(line)]
        return _dated(card, "ledger", own[0][:140] if own else card.title, heading)
    return card


def _is_a_budget(table: Table) -> bool:
    in_columns = {basis for column in table.columns for basis in bases_named(column)}
    is_planned = _PLANS & in_columns if table.lines or "actual" in in_columns else set()
    return not is_ledger(table) and bool(is_planned or (table.lines and _PLANS & set(bases_named(table.title))))


def _dated(card: Card, kind: str, title: str, heading: str) -> Card:
    days: list[date] = [day for found in re.finditer(DATE, heading, re.I) if (day := find_date(found[0]))]
    end, company = max(days, default=None), issuer(heading)
    year = end.year if end else max(years_in(heading), default=None)
    return replace(card, title=title, kind=kind, parties=(company,) * bool(company), period_end=end, fiscal_year=year)
