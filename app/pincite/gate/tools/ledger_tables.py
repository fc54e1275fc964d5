"""A spreadsheet table put together again from its pages, column by column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from pincite.domain.dates import parse_date
from pincite.domain.documents import Cell, Page, Table
from pincite.domain.numbers import own_scale
from pincite.readers.tables.cells import typed
from pincite.readers.tables.decimal_marks import is_ambiguous_number
from pincite.store.ledger_sums import Value

Kind = Literal["text", "number", "date"]

_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?totals?(?: (?:for|of) .*)?:?|.* (?:sub)?total:?"
    r"|summe|gesamt|[合总小]计|(?:opening|closing) balance",
    re.I,
)
_IDENTIFIER = re.compile(r"\b(?:id|no|nr|number|code|account|ref|reference|year|month|cent(?:er|re)|zip)\b\.?$|#", re.I)
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_LEGAL_FORM = re.compile(r"(?: (?:ltd|limited|inc|llc|llp|plc|gmbh|ag|sa|bv|corp|corporation|co))+$")
_FIRST_TO_MARK_TOTALS = 5
"""In what an earlier reader stored, only its label tells a total."""
_SAMPLE = 200
_EMPTY = Cell()


def folded(text: str) -> str:
    """Lower-case words with one space between them."""
    return " ".join(_WORD.findall(text.casefold()))


def spellings(value: str) -> tuple[str, ...]:
    """A value as a question may give it: in full, without its legal form, or in the plural."""
    full = folded(value)
    return full, _LEGAL_FORM.sub("", full), full + "s" * (len(full) > 3 and full[-1].isalpha())


@dataclass
class Stitched:
    head: Table
    cells: list[list[Cell]]
    """By column, the labels first."""
    places: list[tuple[int, int]] = field(default_factory=list)
    """The page and line of each row."""
    totals: int = 0
    """How many rows were left out because they add up others."""
    names_a_total: bool = False
    has_sections: bool = False

    @property
    def headers(self) -> tuple[str, ...]:
        return self.head.corner, *self.head.columns

    def take(self, page: int, table: Table, *, has_marks: bool) -> None:
        for line, row in zip(table.lines, table.rows, strict=True):
            cells = (Cell(row.label), *(row.cells or [_EMPTY] * len(table.columns)))
            if not row.cells:
                self.has_sections = True
            elif row.is_total if has_marks else _says_total(cells):
                self.totals += 1
                self.names_a_total |= _says_total(cells)
            elif row.label != table.corner or tuple(cell.text for cell in row.cells) != table.columns:
                self.places.append((page, line))
                for column, cell in zip(self.cells, cells, strict=True):
                    column.append(cell)

    def kind(self, column: int) -> Kind:
        filled = [cell for cell in self.cells[column] if cell.text]
        sample = filled[:: len(filled) // _SAMPLE + 1]
        if sum(bool(parse_date(cell.text, True)) for cell in sample) > len(sample) / 2:
            return "date"
        is_numeric = sum(typed(cell.text).number is not None for cell in sample) > len(sample) / 2
        return "number" if is_numeric and not _IDENTIFIER.search(self.headers[column]) else "text"

    def amounts(self, column: int) -> list[Decimal | None]:
        cells = self.cells[column]
        if column == 0:  # Labels are kept as text, and their decimal mark is not known.
            cells = [cell if is_ambiguous_number(cell.text) else typed(cell.text) for cell in cells]
        return [
            cell.number if cell.number is None or cell.text[-1].isdigit() else cell.number * (own_scale(cell.text) or 1)
            for cell in cells
        ]

    def values(self, column: int, kind: Kind) -> list[Value | None]:
        if kind == "number":
            return list(self.amounts(column))
        texts = [cell.text for cell in self.cells[column]]
        parsed = {text: parse_date(text, self.head.day_first) if kind == "date" else text for text in set(texts)}
        return [parsed[text] for text in texts]


def _says_total(cells: tuple[Cell, ...]) -> bool:
    first = next((cell.text for cell in cells if cell.text), "")
    # "Total Energies" is a supplier if its row is as full as the others.
    opens_total = first[:6].lower() == "total " and (len(cells) < 4 or sum(not c.text for c in cells) > 1)
    return opens_total or bool(_TOTAL.fullmatch(first))


def stitched(pages: Iterable[Page], reader_version: int) -> list[Stitched]:
    tables: list[Stitched] = []
    for page in pages:
        for index, block in enumerate(page.blocks):
            if (table := block.table) and table.lines and any(table.columns):
                # Only the rest of a long table starts a page with no sheet name above it.
                if index or not tables:
                    tables.append(Stitched(table, [[] for _ in table.letters]))
                if table.letters == tables[-1].head.letters:
                    tables[-1].take(page.number, table, has_marks=reader_version >= _FIRST_TO_MARK_TOTALS)
    return [table for table in tables if table.places]
