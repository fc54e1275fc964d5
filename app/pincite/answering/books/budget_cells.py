"""Read a budget workbook as figures, each with its line, its basis and the months that it covers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from pincite.answering.books.days import Days, days_of, month_end, months_on
from pincite.answering.evidence.cells import Figure
from pincite.domain.basis import Basis, is_variance
from pincite.domain.dates import MONTH, YEAR, month_number, parse_date
from pincite.domain.periods import Period, parse_period, years_in

_SHORT_MONTH = re.compile(rf"\b({MONTH})[- '’]+(\d\d)\b(?!,? ?{YEAR})|\b({YEAR})-(0[1-9]|1[012])\b", re.I)
_TO_DATE = re.compile(r"\bytd\b|to[ -]date|cumulative", re.I)
_WHOLE = re.compile(r"\btotal\b|\bfull[ -]year|\bFY\b|\bannual\b", re.I)
_INCOME = re.compile(r"revenue|sales|turnover|income|profit|margin|ebit|surplus|contribution|earnings|grants", re.I)
_COST = re.compile(r"cost|expens|expenditure|overhead|\btax\b|commission|marketing|salar|wages", re.I)


class BudgetCell(NamedTuple):
    line: str
    basis: Basis
    months: tuple[date, ...]
    """Empty where the table does not say."""
    figure: Figure
    is_to_date: bool = False

    @property
    def is_income(self) -> bool:
        """More of it is favourable."""
        labels = (self.figure.row, *reversed(self.figure.parents))
        telling = next((label for label in labels if _INCOME.search(label) or _COST.search(label)), "")
        return bool(_INCOME.search(telling)) and (not _COST.search(telling) or "profit" in telling.lower())


def budget_cells(figures: Sequence[Figure]) -> list[BudgetCell]:
    tables: dict[object, list[Figure]] = {}
    for figure in figures:
        if figure.in_table and figure.basis and figure.row and not is_variance(figure.column):
            tables.setdefault(figure.table, []).append(figure)
    return [cell for table in tables.values() for cell in _cells(table)]


def _cells(figures: Sequence[Figure]) -> Iterator[BudgetCell]:
    columns = {figure.position[2]: figure.column for figure in figures}
    months = _months(columns, figures[0])
    # Months that have not happened are often filled with zeros.
    used = {figure.position[2] for figure in figures if figure.number}
    labels = Counter(
        row for row, _, _ in {(f.row, f.parents[-1:], f.basis) for f in figures if f.basis == figures[0].basis}
    )
    for figure in figures:
        column = figure.position[2]
        if column in used and column in months and figure.kind == "amount":
            line = ": ".join([*figure.parents[-1:] * (labels[figure.row] > 1), figure.row])
            yield BudgetCell(line, figure.basis, months[column], figure, bool(_TO_DATE.search(figure.column)))


def _months(columns: dict[int, str], first: Figure) -> dict[int, tuple[date, ...]]:
    """A total beside its months is left out, since it is worked out from them."""
    periods = {index: _period(header) for index, header in columns.items()}
    titled, years = parse_period(first.title), years_in(first.title)
    year = min(years, default=first.document.card.fiscal_year)
    monthly = [p.month for p in periods.values() if p.month and not p.months]
    if (
        year
        and monthly
        and min(monthly) < monthly[0]
        and len(set(years)) < 2
        and not re.search(rf"{YEAR}[/–-]\d", first.title)
    ):
        year -= 1  # A year from April to March is named by its end.
    found: dict[int, tuple[date, ...]] = {}
    for index, period in periods.items():
        is_to_date = bool(_TO_DATE.search(columns[index]))
        if not (period.month or period.quarter or period.months) and len(set(monthly)) > 1:
            continue
        is_whole = bool(_WHOLE.search(columns[index])) and not period.year
        period = period or (Period(titled.year) if is_whole else titled) or Period(year)
        rolled = (year or 0) + bool(period.month and monthly and period.month < monthly[0])
        if not (period.year or year):
            found[index] = ()
            continue
        days = days_of(Period(period.year, period.quarter, period.month, None, period.months), rolled)
        is_to_date = is_to_date or (bool(_TO_DATE.search(first.title)) and not any(periods.values()))
        if is_to_date and not (period.month or period.quarter):
            found[index] = ()
        else:
            found[index] = Days(date(days.last.year, 1, 1), days.last).months if is_to_date else days.months
    return found


def _period(header: str) -> Period:
    if day := parse_date(header, True):
        return Period(day.year, month=day.month)
    if found := _SHORT_MONTH.search(header):
        return Period(int(found[3] or f"20{found[2]}"), month=int(found[4] or month_number(found[1])))
    return parse_period(header)


def span_of(months: Sequence[date]) -> Days:
    return Days(min(months), month_end(max(months)))


def own_year(cells: Sequence[BudgetCell]) -> tuple[date, ...]:
    """The twelve months that the budget runs over, if it is by month."""
    months = sorted({cell.months[0] for cell in cells if len(cell.months) == 1 and cell.basis != "actual"})
    return tuple(months) if len(months) == 12 and months_on(months[0], 11) == months[-1] else ()
