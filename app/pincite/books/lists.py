"""All the rows of a ledger, for the jobs that go through them one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from pincite.books.tables import ledger_named
from pincite.domain.answers import Citation
from pincite.domain.documents import Box
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.ledgers import Entry, Ledger, LedgerColumn, Role
from pincite.domain.library import Denial
from pincite.domain.numbers import currency_named
from pincite.domain.rights import REDACTED
from pincite.domain.text import listed
from pincite.gate.task import Task
from pincite.gate.tools.ledger import Ledgers

Measure = tuple[int, ...]
"""A column of amounts, or one less another."""

_DESCRIBING: tuple[Role, ...] = ("description", "account")
_REAL_YEARS = ("1901", "9000")
"""Exports write 1900 or 9999 where there is no date."""


@dataclass
class Listing:
    name: str
    documents: tuple[str, ...]
    ledger: Ledger
    entries: Sequence[Entry]
    left_out: tuple[str, ...] = ()
    boxes: Mapping[str, Box] = field(default_factory=dict)
    """Where each invoice has its total."""
    _amounts: dict[Measure, list[Decimal | None]] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[LedgerColumn, ...]:
        return self.ledger.columns

    def citation(self, entry: Entry) -> Citation:
        box = self.boxes.get(entry.document)
        return Citation(entry.document, entry.page, entry.quote, box=box, place=entry.place or None)

    def named(self, kind: str) -> dict[str, int]:
        """The columns of a kind that are not empty."""
        return {
            column.name: at
            for at, column in enumerate(self.columns)
            if column.kind == kind and column.role != "file" and any(entry.cells[at] for entry in self.entries)
        }

    def texts(self, column: int | None) -> list[str]:
        return [""] * len(self.entries) if column is None else [entry.cells[column] for entry in self.entries]

    def party_column(self) -> int | None:
        """Of a supplier's code and its name, the name."""
        own = [at for at in self.named("text").values() if self.columns[at].role == "party"]
        return max(own, key=lambda at: sum(map(str.isalpha, "".join(self.texts(at)[:100]))), default=None)

    def descriptions(self) -> list[str]:
        """A few words for each row: its reference, and whose it is or what for."""
        columns = [self.party_column(), *(self.ledger.with_role(role) for role in _DESCRIBING)]
        words = [next(filter(None, own), "") for own in zip(*map(self.texts, columns), strict=True)]
        references = self.texts(self.ledger.with_role("reference"))
        return [f"{reference} {own}".strip() for reference, own in zip(references, words, strict=True)]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """Each amount, after each pair of which a row has only one, as with debits and credits."""
        amounts = {name: at for name, at in self.named("number").items() if self.columns[at].unit not in ("count", "%")}
        printed = [(name, at) for name, at in amounts.items() if not self.columns[at].is_derived]
        pairs: dict[str, Measure] = {
            f"{first} - {second}": (a, b)
            for (first, a), (second, b) in combinations(printed, 2)
            if not any(entry.values[a].strip("0.") and entry.values[b].strip("0.") for entry in self.entries)
        }
        return pairs | {name: (at,) for name, at in amounts.items()}

    def amounts(self, measure: Measure) -> list[Decimal | None]:
        if measure not in self._amounts:
            first, scale = measure[0], self.columns[measure[0]].scale
            own = [Decimal(text) * scale if (text := entry.values[first]) else None for entry in self.entries]
            if less := measure[1:]:
                own = [a if b is None else (a or 0) - b for a, b in zip(own, self.amounts(less), strict=True)]
            self._amounts[measure] = own
        return self._amounts[measure]

    def days(self, column: int | None) -> list[date | None]:
        texts = [""] * len(self.entries) if column is None else [entry.values[column] for entry in self.entries]
        days = {text: date.fromisoformat(text) for text in set(texts) if _REAL_YEARS[0] < text < _REAL_YEARS[1]}
        return list(map(days.get, texts))

    def unit(self, measure: Measure) -> str:
        """Raises if an amount cannot be read, or if they are in several currencies."""
        for at in measure:
            if entry := next((e for e in self.entries if not e.values[at] and e.cells[at].strip("-")), None):
                cell = f"{self.columns[at].name} at {entry.place or f'page {entry.page}'} of {entry.document}"
                if REDACTED in entry.cells[at]:
                    raise DeniedError(f"The policy hides {cell} from you, and every amount is needed.")
                raise UsageError(f"{cell} is not a number.")
        sides = [at for at, column in enumerate(self.columns) if column.role in ("debit", "credit")]
        shown = [*measure, *(sides if self.columns[measure[0]].role == "signed" else ())]
        shown += [at for at, column in enumerate(self.columns) if column.role == "currency"][:1]
        marks = {entry.cells[at].strip("-0123456789.,() ") for at in shown for entry in self.entries}
        if len(units := {self.columns[measure[0]].unit, *map(currency_named, marks)} - {""}) > 1:
            raise UsageError(f"The amounts of {self.name} are in {listed(sorted(units))}, which cannot be added up.")
        return next(iter(units), "")

    def main_measure(self, wanted: str | None = None) -> Measure:
        if wanted is not None:
            return self.measures[self.column_called(wanted, list(self.measures))]
        if self.ledger.amount is None:
            names = ", ".join(column.name for column in self.columns)
            raise UsageError(f"{self.name} has no column of amounts. Its columns are {names}.")
        return (self.ledger.amount,)

    def column_called(self, wanted: str, among: Sequence[str]) -> str:
        if (found := next((name for name in among if name.lower() == wanted.strip().lower()), None)) is None:
            raise UsageError(f"{self.name} has no such column as “{wanted}”. It can be: {', '.join(among) or 'none'}.")
        return found


def listing_of(task: Task, tables: Sequence[str], name: str = "") -> Listing:
    """`name` is for a ledger of several files."""
    ledger = ledger_named(task, tables, lambda table: table.amount is not None)
    rows = Ledgers(task).rows(ledger.query("rows", (0,)))
    if isinstance(rows, Denial):
        raise DeniedError(str(rows))
    left_out = [
        f"Rows of {ledger.name} that {why}: {count:,}."
        for why, count in (("were reverted or declined", ledger.void), ("an earlier file has too", ledger.repeated))
        if count
    ]
    name = name if name and rows.documents[1:] else ledger.name
    return Listing(name, rows.documents, ledger, rows.entries, tuple(left_out))


def as_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)
