"""A ledger's cells, column by column, in the form that DuckDB reads without copying."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from pincite.domain.documents import row_text
from pincite.domain.ledgers import Entry, Ledger

_FEW = 2000


class LedgerCells(NamedTuple):
    ledger: Ledger
    letters: tuple[str, ...]
    """In a spreadsheet, the letter of each column."""
    table: Any
    """In Arrow. Besides the cells it has `n`, `page`, `line`, and for a balance `turn` and `movement`."""

    def values(self, column: int) -> list[str] | None:
        """A column's different texts, or None if they are too many to go through."""
        if self.ledger.columns[column].distinct > _FEW:
            return None
        return [value for value in self.table[f"t{column}"].unique().to_pylist() if value]

    def entry(self, page: int, line: int, texts: Sequence[str], values: Sequence[object]) -> Entry:
        printed = [text for text, column in zip(texts, self.ledger.columns, strict=False) if column.role != "section"]
        place = f"{self.ledger.sheet}!{self.letters[0]}{line}:{self.letters[-1]}{line}" if self.letters else ""
        return Entry(page, place, tuple(texts), tuple(map(_written, values)), row_text(printed))

    def cell_name(self, page: int, line: int, column: int, header: str) -> str:
        if column < len(self.letters):
            return f"{self.ledger.sheet}!{self.letters[column]}{line}"
        return f"“{header}” in row {line} on page {page}"


def _written(value: object) -> str:
    return "" if value is None else f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)


def as_table(columns: Mapping[str, Sequence[object]]) -> Any:
    import pyarrow

    def array(name: str, values: Sequence[object]) -> object:
        sample = next((value for value in values if value is not None), None)
        if name in ("n", "page", "line", "turn"):
            return pyarrow.array(values, pyarrow.int32())
        if isinstance(sample, date):
            return pyarrow.array(values, pyarrow.date32())
        if name[0] != "v" and name != "movement":
            return pyarrow.array(values, pyarrow.string())
        # Through text, because Arrow refuses a decimal with more places than its column.
        texts = [f"{value:.8f}" if isinstance(value, Decimal) and value.adjusted() < 20 else None for value in values]
        return pyarrow.array(texts, pyarrow.string()).cast(pyarrow.decimal128(30, 8))

    return pyarrow.table({name: array(name, values) for name, values in columns.items()})
