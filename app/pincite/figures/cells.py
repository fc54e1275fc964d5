"""A number together with what it means: its row, column, period, unit and scale."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pincite.domain.answers import CellReference, Citation
from pincite.domain.basis import Basis, basis_of
from pincite.domain.dates import YEAR
from pincite.domain.documents import Box, Card, Cell, Row, Statement, Table, row_text
from pincite.domain.library import Document, Passage
from pincite.domain.numbers import currency_named, own_scale, scale_named
from pincite.domain.periods import ORDINALS, Period, fiscal_year_ending, parse_period, years_in
from pincite.figures.headers import with_whole_header
from pincite.readers.formats import is_spreadsheet
from pincite.readers.tables.context import units_note
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.figure_lines import is_named_second

FigureKind = Literal["amount", "percent", "per_share"]

_PERCENT_LABEL = re.compile(r"%(?! ?(?:senior |convertible )?(?:notes|debentures|bonds))|\bpercent", re.I)
_RATE_IN_LABEL = re.compile(r"\d ?%")
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,2}(?:share|unit)|\bEPS\b|\bprice\b", re.I)
_COUNTED = re.compile(r"\b(?:shares|number of|stores|employees|units|headcount|members)\b", re.I)
_RESTATED = re.compile(r"\b(?:restated|revised|corrected)\b", re.I)
_SUPERSEDED = re.compile(r"\b(?:previously|originally) reported\b", re.I)
_MINOR_UNIT = re.compile(r"\bpence\b|(?<!per )\bcents\b|\(p\)|\dp\)?$| p$", re.I)
_DAYS_IN_QUARTER = 91.31
_LARGEST_PER_SHARE = 5000


@lru_cache(maxsize=8192)
def _period_of(label: str) -> Period:
    # Scans and converted pages often set a space before a stop: "Dec . 31".
    return parse_period(re.sub(r" (?=[.,])", "", label))


class Figure(Struct, frozen=True, cache_hash=True):
    document: Document
    page: int
    number: Decimal
    quote: str
    row: str = ""
    column: str = ""
    parents: tuple[str, ...] = ()
    title: str = ""
    period: Period = Period()
    """As printed."""
    kind: FigureKind = "amount"
    scale: int = 1
    scale_known: bool = False
    currency: str = ""
    statement: Statement = ""
    box: Box | None = None
    position: tuple[int, int, int] = (0, 0, 0)
    """Its passage on the page, and its row and column there."""
    in_table: bool = True
    denied: frozenset[str] = frozenset()
    """The terms that its sentence, or the next, has only after "not"."""
    block: int = 0
    span: tuple[int, int] = (0, 0)
    """Where it stands in its sentence."""

    @property
    def table(self) -> tuple[str, int, int]:
        return self.document.name, self.page, self.position[0]

    @property
    def base(self) -> Decimal:
        return self.number * self.scale

    @property
    def restated(self) -> bool:
        return self.document.card.amends or bool(_RESTATED.search(self.column))

    @property
    def basis(self) -> Basis:
        """Only a column says so of a printed table: a title may speak of a budget in passing."""
        if not self.in_table or self.document.card.kind in REPORTS:
            return ""
        sheet, colon, _ = self.title.partition(":")
        is_a_workbook = self.document.card.kind == "budget" or (colon and is_spreadsheet(self.document.name))
        return basis_of(self.column, *[*reversed(self.parents), sheet, self.title] * bool(is_a_workbook))

    @property
    def superseded(self) -> bool:
        return bool(_SUPERSEDED.search(self.column))

    @property
    def fiscal(self) -> Period:
        return fiscal_period(self.period, self.document.card)

    def citation(self) -> Citation:
        label = self.row or " ".join(self.parents[-1:])
        cell = CellReference(label, self.column) if self.in_table else None
        address = (self.block, *self.position[1:]) if self.in_table else None
        return Citation(self.document.name, self.page, self.quote, cell, self.box, address=address)

    @property
    def is_telling(self) -> bool:
        """It has too many digits to equal another figure by chance."""
        return len(self.number.normalize().as_tuple().digits) > 2

    def agrees_with(self, other: "Figure") -> bool:
        """Equal but for sign convention and the rounding of the coarser one."""
        step = max(Decimal(1).scaleb(int(f.number.as_tuple().exponent)) * f.scale for f in (self, other))
        return abs(self.number) == abs(other.number) or abs(abs(self.base) - abs(other.base)) <= step / 2


@lru_cache(maxsize=8192)
def fiscal_period(period: Period, card: Card) -> Period:
    """Name a printed date by the company's own fiscal year and quarter."""
    if period.year is None:
        return period
    if period.month is None:
        # A bare year in a quarterly report is that quarter or the year to date, never the full year.
        is_interim = card.kind in REPORTS and card.quarter in (1, 2, 3) and period.months != 12
        return replace(period, quarter=card.quarter) if is_interim and not period.quarter else period
    if period.day is None and period.months is None:
        return period
    day = date(period.year, period.month, min(period.day or 28, 28) or 1)
    own_quarter = card.quarter or (4 if card.kind == "annual report" else None)
    if card.kind in REPORTS and card.period_end and card.fiscal_year and own_quarter:
        quarters = card.fiscal_year * 4 + own_quarter - 1 - round((card.period_end - day).days / _DAYS_IN_QUARTER)
        return replace(period, year=quarters // 4, quarter=quarters % 4 + 1)
    return replace(period, year=fiscal_year_ending(day))


@lru_cache(maxsize=65_536)
def period_fit(wanted: Period, printed: Period, card: Card, *, is_flow: bool = False) -> float:
    """1 if what is printed is the period wanted; less where that takes an assumption; 0 for any other."""
    fiscal = fiscal_period(printed, card)
    closes_the_year = card.kind in REPORTS and card.period_end and card.period_end.month == wanted.month
    if closes_the_year and card.period_end and card.fiscal_year and wanted.year and not printed.month:
        # A year that ends in January is often called by the year before.
        wanted = replace(wanted, year=wanted.year + card.fiscal_year - card.period_end.year)
    if not printed.year and not printed.quarter and not printed.month:
        is_whole_year = not wanted.quarter and (not wanted.month or closes_the_year) and card.quarter in (None, 4)
        own = card.fiscal_year == wanted.year and (is_whole_year or card.quarter == wanted.quarter)
        return 0.85 if (own if card.kind in REPORTS else card.fiscal_year in (None, wanted.year)) else 0.0
    if wanted.month:
        if wanted.year not in (None, printed.year) or (wanted.months and printed.months not in (None, wanted.months)):
            return 0.0
        if printed.month is None:
            return 0.9 if not printed.quarter and (closes_the_year or (wanted.day and card.kind not in REPORTS)) else 0
        is_near = not wanted.day or abs(wanted.day - (printed.day or wanted.day)) <= 7
        return float(printed.month == wanted.month and is_near)
    year = 1.0 if wanted.year in (None, fiscal.year) else 0.9 if wanted.year == printed.year and printed.month else 0.0
    if wanted.quarter or wanted.months in (3, 6, 9):
        quarter = fiscal.quarter or (printed.month and printed.months == 3 and (printed.month + 2) // 3)
        length = printed.months == wanted.months or (printed.months is None and (not is_flow or card.quarter == 1))
        is_placed = bool(wanted.quarter) or printed.months is not None
        return year if wanted.quarter in (None, quarter) and length and is_placed else 0.0
    is_closing_month = card.kind == "annual report" and card.period_end and card.period_end.month == printed.month
    is_one_month = printed.month and not printed.day and not printed.months and not is_closing_month
    is_year = printed.months == 12 or (printed.months is None and fiscal.quarter in (None, 4) and not is_one_month)
    return year if is_year else 0.0


def table_figures(document: Document, passage: Passage) -> Iterator[Figure]:
    if passage.table is None:
        return
    table = with_whole_header(passage.table)
    percent_columns = [_is_percent_column(table, index) for index in range(len(table.columns))]
    title = f"{table.title} {table.corner}".strip()
    row_years = _years_of_roll_forward(table)
    for row_index, row in enumerate(table.rows):
        quote = row_text([row.label, *(cell.text for cell in row.cells)])
        if is_named_second(row):
            row = replace(row, label=row.cells[0].text)
        for index, (column, cell) in enumerate(zip(table.columns, row.cells, strict=False)):
            if cell.number is None or re.fullmatch(r"notes?", column, re.I):
                continue
            kind = _kind(row, column, cell, percent_columns[index])
            scale = own_scale(cell.text) or (_scale(table, row, column) if kind == "amount" else 1)
            is_counted = _COUNTED.search(f"{row.label} {column}") and not any(c.unit for c in row.cells)
            currency = "" if kind == "percent" or is_counted else _currency(table, column, cell)
            if currency == "USD" and "US" not in f"{cell.text} {column} {table.units}".replace(".", ""):
                currency = document.card.dollar or currency
            minor = _minor_unit(cell.text, column, row.label, *row.parents[-1:]) if kind != "percent" else ""
            if minor and abs(cell.number) < _LARGEST_PER_SHARE and not cell.unit:
                kind, scale, currency = "per_share", 1, minor
            period = _cell_period(table, row, column, row_years[row_index], document.card)
            yield Figure(
                document,
                passage.page,
                cell.number,
                quote,
                row.label,
                column,
                row.parents,
                title,
                period,
                kind,
                scale or 1,
                scale is not None,
                currency,
                table.statement,
                cell.box,
                (passage.position, row_index, index),
                block=passage.block,
            )


def _minor_unit(*labels: str) -> str:
    found = next(filter(None, map(_MINOR_UNIT.search, labels)), None)
    return "" if found is None else "cents" if found[0].lower() == "cents" else "pence"


def _currency(table: Table, column: str, cell: Cell) -> str:
    # "$" alone does not say whose dollar it is; the header may.
    return cell.unit if cell.unit not in ("", "USD") else currency_named(column) or table.currency or cell.unit


def _is_percent_column(table: Table, index: int) -> bool:
    cells = [row.cells[index] for row in table.rows if row.cells and row.cells[index].number is not None]
    if any(cell.unit not in ("", "%") for cell in cells):
        return False
    header = re.sub(r"except.*", "", table.columns[index])
    return bool(_PERCENT_LABEL.search(header)) or bool(cells and cells[0].unit == "%")


def _kind(row: Row, column: str, cell: Cell, in_percent_column: bool) -> FigureKind:
    labelled = _PERCENT_LABEL.search(row.label) and not _RATE_IN_LABEL.search(row.label)
    if cell.unit == "%" or (not cell.unit and (in_percent_column or labelled)):
        return "percent"
    label = re.sub(r"\([^()]*\)", "", f"{row.label} {re.sub('except.*', '', column)}")
    under_per_share = any(_PER_SHARE.search(parent) for parent in row.parents[-1:]) and "." in cell.text
    is_per_share = _PER_SHARE.search(label) or under_per_share
    is_count = re.search(r"\bshares\b", f"{label} {' '.join(row.parents[-1:])}", re.I) and not cell.unit
    return (
        "per_share"
        if is_per_share and not is_count and abs(cell.number or Decimal(0)) < _LARGEST_PER_SHARE
        else "amount"
    )


def _scale(table: Table, row: Row, column: str) -> int | None:
    for label in (row.label, *reversed(row.parents), column):
        if note := units_note(" ".join(re.findall(r"\([^()]*\)", label)) if label is row.label else label):
            return scale_named(note)
    main, _, exceptions = table.units.lower().partition("except")
    if re.search(r"\bshares\b", f"{row.label} {' '.join(row.parents[-1:])}", re.I) and not any(
        c.unit for c in row.cells
    ):
        if found := re.search(r"(?<!per )shares?\b[^,;]*?(thousand|million)", table.units, re.I):
            return scale_named(found[1])
        if re.search(r"(?<!per )(?<!per-)share", exceptions):
            return scale_named(exceptions) or 1
    return scale_named(main)


def _years_of_roll_forward(table: Table) -> list[int | None]:
    """Movements between two dated balances belong to the year of the later one."""
    years: list[int | None] = [None] * len(table.rows)
    dated = [(index, _period_of(row.label).year) for index, row in enumerate(table.rows) if row.cells]
    closing = [(index, year) for index, year in dated if year and _period_of(table.rows[index].label).month]
    for (start, _), (end, year) in pairwise(closing):
        years[start + 1 : end] = [year] * (end - start - 1)
    return years


def _cell_period(table: Table, row: Row, column: str, row_year: int | None, card: Card) -> Period:
    column = re.sub(rf"{YEAR} (?={YEAR}$)", "", column)  # "Year ended June 30, 2020" printed over 2020 and 2019.
    is_quarter = column.lower().rpartition(" ")[2] in ORDINALS and len(table.columns) >= 4
    period = _period_of(f"{column} quarter" if is_quarter else column)
    if len(set(years_in(column))) > 1 or (re.search(rf"{YEAR} ?[-–] ?\d\d$", column) and "due" in column.lower()):
        return Period()
    if period.quarter and period.months == 12 and not re.search(r"(?i)twelve|12 months", column):
        period = Period(period.year, period.quarter, months=3)  # The quarters of a "year ended".
    if re.fullmatch(rf"(?:fiscal (?:year )?)?{YEAR}(?: ?\(\w\))?", row.label, re.I) and period.month:
        return _period_of(row.label)  # A schedule of the years to come, as it stood on the column's date.
    labels = [label for label in (row.label, *reversed(row.parents)) if len(label) < 70 and _period_of(label)]
    if period.year and labels and not period.month and not period.quarter and len(labels[0].split()) <= 2:
        period = _merged(period, _period_of(labels[0]))  # Months or quarters down the side, years along the top.
    if period.year is None:
        for label in labels:
            period = _merged(period, _period_of(label))
        period = _merged(period, Period(row_year))
    if not (period.year and years_in(table.corner)):
        period = _merged(period, _period_of(table.corner))
    if period.year is None:
        titled = _period_of(table.title[-160:])
        period = _merged(period, Period(titled.year) if period.month or period.quarter else titled)
    if period.year is None and (period.month or period.quarter) and card.kind not in REPORTS:
        period = replace(period, year=_year_before(period, card))
    return period


def _merged(first: Period, second: Period) -> Period:
    month, day = (first.month, first.day) if first.month else (second.month, second.day)
    return Period(first.year or second.year, first.quarter or second.quarter, month, day, first.months or second.months)


def _year_before(period: Period, card: Card) -> int | None:
    """A month with no year is the last such month before the document's date."""
    if card.period_end is None or period.month is None:
        return None
    return card.period_end.year - (period.month > card.period_end.month)
