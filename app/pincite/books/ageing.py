"""The columns of an ageing report, such as "31 - 60" and "Over 90 days"."""

from pincite.domain.ledgers import Ledger, LedgerColumn
from pincite.retrieval.ledger_words import words_of


def bounds_of(column: LedgerColumn) -> list[int]:
    """The numbers of days in its header."""
    return [int(word.text) for word in words_of(column.name) if word.text.isdecimal() and len(word.text) < 4]


def buckets_of(ledger: Ledger) -> list[int]:
    """Empty if it is no ageing report."""
    figures = [at for at, column in enumerate(ledger.columns) if column.kind == "number" and at != ledger.amount]
    is_aged = ledger.holds_balances and sum(bool(bounds_of(ledger.columns[at])) for at in figures) > 2
    return figures if is_aged else []
