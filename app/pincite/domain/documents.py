"""What a reader makes of a file. These types are stored as JSON: add fields with defaults, never rename one."""

from datetime import date
from decimal import Decimal
from typing import Literal

from msgspec import Struct

Box = tuple[float, float, float, float]
Statement = Literal["", "income", "balance", "cash_flow"]
BlockKind = Literal["paragraph", "heading", "table", "margin"]


class Cell(Struct, frozen=True, omit_defaults=True):
    text: str = ""
    number: Decimal | None = None
    """As printed, before the table's scale. A dash is zero."""
    unit: str = ""
    """"%" or a currency code, when the cell itself shows one."""
    box: Box | None = None
    doubtful: bool = False
    """OCR was unsure of a digit in it."""


class Row(Struct, frozen=True, omit_defaults=True):
    label: str
    cells: tuple[Cell, ...] = ()
    """One for each column, or none for a heading inside the table."""
    parents: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    """The footnote marks that stood after its label."""
    is_total: bool = False
    """It adds up other rows or carries their sum on, as its formulas or its figures show."""


class Table(Struct, frozen=True, omit_defaults=True):
    columns: tuple[str, ...]
    """The header over each value column, its levels joined from the top down."""
    rows: tuple[Row, ...]
    title: str = ""
    corner: str = ""
    """The header over the row labels."""
    units: str = ""
    """The note that gives the scale, such as "in millions, except per share"."""
    currency: str = ""
    statement: Statement = ""
    lines: tuple[int, ...] = ()
    """In a spreadsheet, the number of each row. The title then starts with the sheet's name and a colon."""
    letters: tuple[str, ...] = ()
    """In a spreadsheet, the letter of the labels' column and of each value column."""
    day_first: bool | None = None
    """In a spreadsheet, whether 01/02/2024 is in February, if that is known."""
    adds_up: bool = True
    """False if a printed total is not the sum of its rows, by the author's mistake or the reader's."""
    is_entries: bool = False
    """It is a printed list of dated entries, such as a page of a bank statement."""

    @property
    def sheet(self) -> str:
        """The sheet's name as a formula would write it, or "" outside a spreadsheet."""
        name = self.title.partition(":")[0] if self.lines else ""
        return name if not name or name.isidentifier() else "'" + name.replace("'", "''") + "'"

    def address(self, row: int, column: int) -> str:
        """Where a value cell stands in its spreadsheet, such as Sheet!B7, or "" outside one."""
        return f"{self.sheet}!{self.letters[column + 1]}{self.lines[row]}" if self.lines else ""

    def grid(self) -> list[list[str]]:
        """The table as text cells, with its header first if it has one."""
        blank = [""] * len(self.columns)
        header = [[self.corner, *self.columns]] if self.corner or any(self.columns) else []
        return header + [[row.label, *([cell.text for cell in row.cells] or blank)] for row in self.rows]

    def as_text(self) -> str:
        return "\n".join(row_text(line) for line in self.grid())


def row_text(cells: list[str]) -> str:
    return " | ".join(cells).rstrip(" |")


class Block(Struct, frozen=True, omit_defaults=True):
    """A paragraph, heading or table in reading order. A `margin` is a running header or footer."""

    text: str
    kind: BlockKind = "paragraph"
    box: Box | None = None
    table: Table | None = None
    doubtful: bool = False
    """OCR was unsure of a digit in it."""


class Page(Struct, frozen=True, omit_defaults=True):
    number: int
    blocks: tuple[Block, ...] = ()
    label: str = ""
    """The page number as printed."""
    ocr: bool = False
    """Its text was recognised from a picture."""
    has_unread_print: bool = False
    """Some or all of what is printed on it could not be read."""

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @property
    def tables(self) -> list[Table]:
        return [block.table for block in self.blocks if block.table]


class OutlineEntry(Struct, frozen=True, omit_defaults=True):
    title: str
    page: int
    level: int = 1


class Card(Struct, frozen=True, omit_defaults=True):
    """Who and what a document is about, taken from its content."""

    title: str = ""
    kind: str = "document"
    parties: tuple[str, ...] = ()
    """The reporting company, or the parties to a contract."""
    aliases: tuple[str, ...] = ()
    """Tickers, short forms and former names."""
    registration: str = ""
    """An identifier that outlives a change of name."""
    period_end: date | None = None
    """The end of the period reported, or the day the document is dated."""
    fiscal_year: int | None = None
    quarter: int | None = None
    amends: bool = False
    agreement: str = ""
    """The SHA-256 of the agreement that a person has said it amends."""
    people: tuple[str, ...] = ()
    """An email's sender, then its recipients."""
    dollar: str = ""
    """The currency that a bare "$" stands for, where a report says that it is not the US dollar."""


class Content(Struct, frozen=True):
    """One file as read."""

    pages: tuple[Page, ...]
    outline: tuple[OutlineEntry, ...] = ()
    card: Card = Card()
    notices: tuple[str, ...] = ()
    """What the reader left out or doubts, without quoting the document."""
