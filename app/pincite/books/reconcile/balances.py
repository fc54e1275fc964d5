"""A side's opening balance, and the closing balance that it prints."""

import re
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import NamedTuple

from pincite.books.lists import Listing, Measure
from pincite.domain.library import Denial
from pincite.gate.task import Task
from pincite.gate.tools import Tools

_OPENING = re.compile(
    r"(?:opening|beginning|starting|start|previous) balance|brought forward|\bb/f|balance forward"
    r"|anfangs(?:saldo|bestand)|saldovortrag",
    re.I,
)
_CLOSING = re.compile(
    r"(?:closing|ending|end|new) balance|carried forward|\bc/f|(?:end|schluss)(?:saldo|bestand)", re.I
)


class Balances(NamedTuple):
    """Signed like the amounts, so that the opening balance and the amounts make the closing one."""

    opening: Decimal | None = None
    closing: Decimal | None = None


def balances_of(task: Task, listing: Listing, measure: Measure) -> Balances:
    ledger = listing.ledger
    if not ledger.sources:
        return Balances()
    if (column := ledger.with_role("balance")) is not None and (running := _running(listing, measure, column)):
        return running
    first, last = listing.entries[0], listing.entries[-1]
    return Balances(
        _labelled(task, listing, measure, first.document, first.page, _OPENING),
        _labelled(task, listing, measure, last.document, last.page, _CLOSING),
    )


def _running(listing: Listing, measure: Measure, column: int) -> Balances | None:
    """The rows may run from the latest day down, and the balance may fall as the amounts rise."""
    rows = list(
        zip(listing.amounts((column,)), (amount or Decimal(0) for amount in listing.amounts(measure)), strict=True)
    )
    best, most = None, 0.0
    for ordered in (rows, rows[::-1]):
        moved = accumulate(amount for _, amount in ordered)
        printed = [(balance, total) for (balance, _), total in zip(ordered, moved, strict=True) if balance is not None]
        whole = sum((amount for _, amount in rows), Decimal(0))
        for sign in (1, -1) if printed else ():
            openings = [sign * balance - total for balance, total in printed]
            share = sum(a == b for a, b in pairwise(openings)) / (len(printed) - 1) if printed[1:] else 1.0
            if share > max(most, 0.5):
                best, most = Balances(openings[0], openings[-1] + whole), share
    return best


def _labelled(
    task: Task, listing: Listing, measure: Measure, document: str, page: int, label: re.Pattern[str]
) -> Decimal | None:
    """A row that states a balance is no entry, so it is read from its page."""
    pages = Tools(task).read(document, [page])
    ledger, found = listing.ledger, []
    is_signed = listing.columns[measure[0]].role == "signed"
    sides = [at for role in ("debit", "credit") if (at := ledger.with_role(role)) is not None]
    if is_signed:
        # Its name says which side counts as positive, as in "Paid in less Paid out".
        measure = tuple(
            sorted(sides, key=lambda at: not listing.columns[measure[0]].name.startswith(listing.columns[at].name))
        )
    width = sum(not column.is_derived for column in listing.columns)
    for table in [] if isinstance(pages, Denial) else pages[0].tables:
        for row in table.rows if len(table.columns) + 1 == width and 0 < min(measure) <= max(measure) < width else ():
            if row.cells and label.search(" ".join([row.label, *(cell.text for cell in row.cells)])):
                first, *less = (row.cells[at - 1].number for at in measure)
                if first is not None or any(less):
                    found.append(
                        ((first or 0) - sum(filter(None, less), Decimal(0))) * listing.columns[measure[0]].scale
                    )
    # A posting that is only described so is among the entries already.
    is_an_entry = any(label.search(" ".join(entry.cells)) for entry in (listing.entries[0], listing.entries[-1]))
    return found[0] if len(found) == 1 and not is_an_entry else None
