"""A ledger's rows as postings: a journal's lines together where it is double entry, and else each row alone."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pincite.books.lists import Listing, as_number
from pincite.domain.examinations import AuditTest, Flagged
from pincite.domain.rights import REDACTED

MOST_CITED = 50

_NAMES_A_JOURNAL = re.compile(r"journal|jnl|\bje\b|\bentry|voucher|batch|beleg", re.I)
_MOSTLY = 0.5


class NotTestableError(Exception):
    """Why a test cannot be made of this ledger, as a sentence."""


class Journals(NamedTuple):
    column: int
    rows: list[list[int]]
    """Of each journal."""


class Postings:
    def __init__(self, listing: Listing) -> None:
        self.listing, ledger = listing, listing.ledger
        self.measure = listing.main_measure()
        self.amounts = [amount or Decimal(0) for amount in listing.amounts(self.measure)]
        self.dated = ledger.with_role("date")
        self.days = listing.days(self.dated)
        self.references = [at for at in listing.named("text").values() if ledger.columns[at].role == "reference"]
        self.journals = self._journals()
        self.groups = self.journals.rows if self.journals else [[at] for at in range(len(self.amounts))]
        self._words = listing.descriptions()

    def name_of(self, column: int) -> str:
        return self.listing.columns[column].name

    def size(self, rows: Sequence[int]) -> Decimal:
        """A row's amount, or what a journal moves."""
        if not self.journals:
            return self.amounts[rows[0]]
        return max(abs(sum((a for at in rows if sign * (a := self.amounts[at]) > 0), Decimal(0))) for sign in (1, -1))

    def label(self, rows: Sequence[int]) -> str:
        first, day = rows[0], self.day(rows)
        words = self._words[first] or "A row"
        if self.journals:
            words = f"Journal {self.listing.entries[first].cells[self.journals.column]}"
        return f"{words} of {day}" if day else words

    def day(self, rows: Sequence[int]) -> date | None:
        return next((self.days[at] for at in rows if self.days[at]), None)

    def flag(self, test: AuditTest, what: str, amount: Decimal | None, rows: Sequence[int]) -> Flagged:
        citations = tuple(self.listing.citation(self.listing.entries[at]) for at in rows[:MOST_CITED])
        return Flagged(test, what, None if amount is None else as_number(amount), citations)

    def _journals(self) -> Journals | None:
        """The column under whose values the amounts mostly cancel out."""
        if not min(self.amounts) < 0 < max(self.amounts):
            return None
        listing, fits = self.listing, []
        for name, at in listing.named("text").items():
            is_named = bool(_NAMES_A_JOURNAL.search(name)) and listing.columns[at].role in ("", "reference")
            if is_named or listing.columns[at].role in ("reference", "section", ""):
                numbers = _filled_down(listing.texts(at))
                if any(REDACTED in number for number in numbers) or (len(set(numbers)) < 2 and not is_named):
                    continue
                # Numbers may start again each month or year, and a journal may have lines of two dates.
                for groups in (grouped(numbers), grouped(zip(numbers, self.days, strict=True))):
                    if (share := self._balanced(groups)) >= _MOSTLY or (is_named and len(groups) <= len(numbers) / 2):
                        fits.append(
                            ((round(share, 2), is_named, len(groups) * share, -len(groups)), Journals(at, groups))
                        )
        return max(fits, key=lambda fit: fit[0])[1] if fits else None

    def _balanced(self, groups: Sequence[Sequence[int]]) -> float:
        moving = [amounts for rows in groups if any(amounts := [self.amounts[at] for at in rows])]
        return sum(not sum(amounts) for amounts in moving) / len(moving)


def _filled_down(texts: Iterable[str]) -> list[str]:
    """A journal's number is often printed on its first line only."""
    last = ""
    return [last := text or last for text in texts]


def grouped(keys: Iterable[Hashable]) -> list[list[int]]:
    """The places of each key. None is no key."""
    groups = defaultdict(list)
    for at, key in enumerate(keys):
        if key is not None:
            groups[key].append(at)
    return list(groups.values())
