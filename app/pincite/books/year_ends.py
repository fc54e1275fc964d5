"""With which month a ledger's financial year ends."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from pincite.domain.dates import MONTH_NAMES
from pincite.domain.days import DECEMBER
from pincite.domain.ledgers import Ledger
from pincite.domain.library import Document
from pincite.domain.settings import Firm
from pincite.retrieval.values import folded, name_key

_WEEKS_MAY_RUN_OVER = timedelta(7)


class YearEnd(NamedTuple):
    month: int = DECEMBER
    source: str = ""

    def __str__(self) -> str:
        if not self.source:
            return "Years and quarters are the calendar's."
        return f"Years and quarters follow a year end in {MONTH_NAMES[self.month - 1]}, from {self.source}."


def year_end_by_dates(ledger: Ledger) -> YearEnd | None:
    """A ledger of at most twelve months that runs over a New Year most likely opens with its financial year."""
    day = ledger.with_role("date")
    first, last = (None, None) if day is None else (ledger.columns[day].first, ledger.columns[day].last)
    if first and last and last.year == first.year + 1 and last.month < first.month:
        return YearEnd(first.month - 1, "the ledger's first date")
    return None


def year_end_of(ledger: Ledger, firm: Firm, documents: Iterable[Document]) -> YearEnd:
    """What the ledger says of itself comes first, then the setting, then its owner's latest annual report."""
    if ledger.year_end:
        return YearEnd(ledger.year_end, "the table itself")
    if firm.year_end_month:
        return YearEnd(firm.year_end_month, "the settings")
    named = f" {folded(f'{ledger.document} {ledger.title}')} "
    reports = [
        (one.card.period_end, one) for one in documents if one.card.kind == "annual report" and one.card.period_end
    ]
    own = [
        (end, one.name) for end, one in reports if any(f" {name_key(party)} " in named for party in one.card.parties)
    ]
    firms = [
        (end, one.name) for end, one in reports if firm.name and name_key(firm.name) in map(name_key, one.card.parties)
    ]
    if latest := max(own or firms, default=None):
        return YearEnd((latest[0] - _WEEKS_MAY_RUN_OVER).month, latest[1])
    return YearEnd()
