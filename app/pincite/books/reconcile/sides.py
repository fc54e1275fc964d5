"""From what a person names to one side of a reconciliation, and its rows as the matching sees them."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from msgspec import Struct

from pincite.books.invoices import invoices
from pincite.books.lists import Listing, as_number, listing_of
from pincite.books.reconcile.names import NAMELESS, Name
from pincite.books.tables import matching
from pincite.domain.answers import Citation
from pincite.domain.books import UNUSED, Item, MatchKey
from pincite.domain.dates import MONTH, YEAR
from pincite.domain.errors import DeniedError
from pincite.domain.library import Document
from pincite.domain.rights import REDACTED
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.ledger import Ledgers
from pincite.readers.formats import is_spreadsheet

LEFT = 0
RIGHT = 1

_SHORTEST_CODE = 4
_DATE = re.compile(
    rf"\b\d\d?[/.]\d\d?[/.]\d\d(?:\d\d)?\b|\b{YEAR}-\d\d-\d\d\b|\b(?:\d\d? ?)?{MONTH}[ -]?(?:{YEAR}|\d\d)\b", re.I
)
_PUNCTUATION = re.compile(r"[\W_]+")
_NOT_DIGITS = re.compile(r"\D+")
_WITH_A_DIGIT = re.compile(r"(?<![^\s,;*:])[^\s,;*:\d]*\d[^\s,;*:]*")


class Row(Struct, eq=False, gc=False):
    side: int
    amount: Decimal
    day: int | None
    """As an ordinal."""
    codes: tuple[str, ...]
    party: str
    """The text that `name` is read from."""
    item: Item
    citation: Citation
    name: Name = NAMELESS


def side_named(task: Task, wanted: str, documents: Sequence[Document]) -> Listing:
    """`wanted` is a document, DOCUMENT#SHEET, a folder or a glob."""
    found, sheet = matching(wanted, documents)
    if denials := Tools(task).restrictions(document.name for document in found):
        raise DeniedError(f"{denials[0]} A reconciliation needs every row.")
    lists = [
        document.name
        for document in found
        if document.card.kind != "invoice" or is_spreadsheet(document.name)
        if not found[1:] or document.card.kind in ("statement", "ledger") or is_spreadsheet(document.name)
        if (is_spreadsheet(document.name) and not found[1:]) or Ledgers(task).describe(document.name)
    ]
    if not lists:
        return invoices(task, wanted, found)
    listing = listing_of(task, [f"{name}#{sheet}" if sheet else name for name in lists], wanted)
    others = (f"{document.name} has no such table." for document in found if document.name not in lists)
    return replace(listing, left_out=(*listing.left_out, *others))


def codes_in(text: str, *, is_prose: bool = True) -> tuple[str, ...]:
    """The references in a cell, without punctuation. A bank prints one among other words, or only its digits."""
    if REDACTED in text:
        return ()
    text = text.removesuffix(".0")
    tokens = _WITH_A_DIGIT.findall(_DATE.sub(" ", text) if " " in text else text)
    if not tokens and is_prose:
        return ()
    codes = [_PUNCTUATION.sub("", text).upper().lstrip("0")] if text.count(" ") < 2 or not is_prose else []
    for token in tokens:
        forms = _PUNCTUATION.sub("", token).upper(), _NOT_DIGITS.sub("", token)
        codes += (form.lstrip("0") for form in forms if len(form) >= _SHORTEST_CODE)
    return tuple(code for code in dict.fromkeys(codes) if code and code not in ("NA", "NONE"))


def rows_of(listing: Listing, key: MatchKey, side: int) -> list[Row]:
    """Those that have an amount."""
    texts, dates, ledger = listing.named("text"), listing.named("date"), listing.ledger
    reference, party = (texts.get((pair or UNUSED)[side]) for pair in (key.reference, key.name))
    days = listing.days(dates.get((key.date or UNUSED)[side], ledger.with_role("date", "settled")))
    # A side's own reference is shown even where the other side does not have it.
    own = ledger.with_role("reference") if reference in (None, party) else None
    references = listing.texts(reference if own is None else own)
    described = listing.texts(ledger.with_role("party", "description") if party is None else party)
    spare = [at for at in texts.values() if listing.columns[at].role in ("party", "description")]
    is_prose = reference is None or reference == party or reference in spare
    rows = []
    amounts = listing.amounts(listing.measures[(key.amount or UNUSED)[side]])
    columns = zip(listing.entries, _ids(listing, side), amounts, days, references, described, strict=True)
    for entry, id_, amount, day, printed, name in columns:
        if amount is None:
            continue
        amount = -amount if side == RIGHT and key.opposite_signs else amount
        name = name or next((entry.cells[at] for at in spare if entry.cells[at]), "")
        codes = () if reference is None else codes_in(entry.cells[reference], is_prose=is_prose)
        item = Item(entry.document, entry.page, entry.place or None, printed, day, as_number(amount), name, id_)
        ordinal = day.toordinal() if day else None
        rows.append(Row(side, amount, ordinal, codes, "" if party is None else name, item, listing.citation(entry)))
    return rows


def _ids(listing: Listing, side: int) -> list[str]:
    """From what a row says and not where it stands, so that it keeps its id when rows are added above it."""
    own = [at for at, column in enumerate(listing.columns) if not column.is_derived and column.kind != "balance"]
    seen, ids = Counter[str](), []
    for entry in listing.entries:
        digest = hashlib.blake2s("\0".join([entry.cells[at] for at in own]).encode(), digest_size=5).hexdigest()
        seen[digest] = count = seen.get(digest, 0) + 1
        ids.append(f"{'LR'[side]}{digest}-{count}" if count > 1 else f"{'LR'[side]}{digest}")
    return ids


def total_of(rows: Sequence[Row]) -> Decimal:
    return sum([row.amount for row in rows], Decimal(0))
