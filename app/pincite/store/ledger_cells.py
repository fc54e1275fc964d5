"""A ledger's cells, column by column, in the form that DuckDB reads without copying."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec.structs import replace

from pincite.domain.documents import row_text
from pincite.domain.ledgers import Entry, Ledger, LedgerColumn

ORDINARY = -1
"""In `aside`. A total or a void row has the column instead by which it must be asked for."""

_COMMONEST = 8


class Origin(NamedTuple):
    """Where some of the rows were read."""

    document: str
    sheet: str
    letters: tuple[str, ...]
    """In a spreadsheet, the letter of each column."""
    quoted: tuple[int, ...]
    """The columns that its rows print, in their order."""
    edges: tuple[str, ...]
    """The first and the last letter of a row."""

    def letter(self, column: int) -> str:
        return self.letters[column] if column < len(self.letters) else ""


class LedgerCells(NamedTuple):
    ledger: Ledger
    origins: tuple[Origin, ...]
    table: Any
    """In Arrow. `t3` is the text of column 3, `v3` its number or date, and `u3` its unit. It also has `n`, `page`,
    `line` and `aside`; `part`, if there are several origins; and for a balance `turn` and `movement`."""

    def entry(self, part: int, page: int, line: int, texts: Sequence[str], values: Sequence[object]) -> Entry:
        origin = self.origins[part]
        place = f"{origin.sheet}!{origin.edges[0]}{line}:{origin.edges[-1]}{line}" if origin.edges else ""
        quote = row_text([texts[column] for column in origin.quoted])
        return Entry(page, place, tuple(texts), tuple(map(_written, values)), quote, origin.document)

    def cell_name(self, part: int, page: int, line: int, column: int, header: str) -> str:
        origin = self.origins[part]
        cell = f"{origin.sheet}!{origin.letter(column)}{line}"
        return f"{cell if origin.letter(column) else f'“{header}” in row {line} on page {page}'} of {origin.document}"


def _written(value: object) -> str:
    return "" if value is None else f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)


def as_table(data: Mapping[str, Sequence[Any]], columns: Sequence[LedgerColumn]) -> Any:
    import pyarrow

    def array(name: str, values: Sequence[Any]) -> object:
        if name in ("n", "page", "line", "aside", "turn"):
            return pyarrow.array(values, pyarrow.int64() if name == "turn" else pyarrow.int32())
        if name[0] != "v" and name != "movement":
            return pyarrow.array(values, pyarrow.string())
        if name[0] == "v" and columns[int(name[1:])].kind == "date":
            return pyarrow.array(values, pyarrow.date32())
        # Through text, because Arrow refuses a decimal with more places than its column.
        texts = [f"{value:.8f}" if value is not None and value.adjusted() < 20 else None for value in values]
        return pyarrow.array(texts, pyarrow.string()).cast(pyarrow.decimal128(30, 8))

    return pyarrow.table({name: array(name, values) for name, values in data.items()})


def with_counts(ledger: Ledger, table: Any) -> Ledger:
    """With how many values each column has, its commonest, and its first and last date."""
    import pyarrow.compute

    def counted(at: int, column: LedgerColumn) -> LedgerColumn:
        texts = table[f"t{at}"].filter(pyarrow.compute.not_equal(table[f"t{at}"], ""))
        counts = texts.value_counts()
        column = replace(column, filled=len(texts), distinct=len(counts))
        if column.kind == "date":
            ends = pyarrow.compute.min_max(table[f"v{at}"]).as_py()
            return replace(column, first=ends["min"], last=ends["max"])
        if column.kind != "text":
            return replace(column, negative=pyarrow.compute.sum(pyarrow.compute.less(table[f"v{at}"], 0)).as_py() or 0)
        order = pyarrow.compute.array_sort_indices(counts.field("counts"), "descending")[:_COMMONEST]
        return replace(column, commonest=tuple(counts.field("values").take(order).to_pylist()))

    return replace(ledger, columns=tuple(counted(at, column) for at, column in enumerate(ledger.columns)))
