"""Add up a budget's cells for a line and some months, and set one basis against another."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pincite.answering.books.budget_cells import BudgetCell, own_year
from pincite.answering.books.ledgers import own_terms
from pincite.answering.figures.select import distinct
from pincite.answering.result.finding import UnsettledError
from pincite.answering.result.stopping import declined
from pincite.domain.answers import Citation
from pincite.domain.basis import Basis, bases_named
from pincite.domain.text import listed
from pincite.retrieval.terms import terms

Months = tuple[date, ...]


class BudgetSum(NamedTuple):
    cells: tuple[BudgetCell, ...]

    @property
    def months(self) -> Months:
        return tuple(sorted(month for cell in self.cells for month in cell.months))

    @property
    def value(self) -> Decimal:
        return sum((cell.figure.base for cell in self.cells), Decimal(0))

    @property
    def citations(self) -> list[Citation]:
        return [cell.figure.citation() for cell in self.cells]


class Variance(NamedTuple):
    line: str
    first: BudgetSum
    second: BudgetSum

    @property
    def excess(self) -> Decimal:
        """Costs are printed negative in some budgets, and more of them is still an excess."""
        is_deducted = self.second.value < 0 and not self.first.cells[0].is_income
        return (self.first.value - self.second.value) * (-1 if is_deducted else 1)

    @property
    def percent(self) -> Decimal | None:
        return self.excess / abs(self.second.value) * 100 if self.second.value else None

    @property
    def gain(self) -> Decimal:
        return self.excess if self.first.cells[0].is_income else -self.excess


def basis_terms(question: str) -> set[str]:
    return {term for word in question.split() if bases_named(word.strip("?.,")) for term in terms(word)}


class BudgetSums:
    def __init__(self, cells: Sequence[BudgetCell], question: str) -> None:
        """The question's words tell rival sheets apart, and say which bases are compared."""
        self._cells, self._question = cells, question
        self.lines = list(dict.fromkeys(cell.line for cell in cells))

    def sum(self, line: str, basis: Basis, months: Months | None) -> BudgetSum:
        """As much of the months as the cells cover, from the fewest cells."""
        cells = [cell for cell in self._cells if (cell.line, cell.basis) == (line, basis)]
        if any(cell.months for cell in cells) or months:
            cells = [cell for cell in cells if cell.months and (months is None or set(cell.months) <= set(months))]
        # A year to date is taken to start in January, which is only a guess if the months are there too.
        cells = [cell for cell in cells if not cell.is_to_date or self._is_needed(cell, cells)]
        chosen: list[BudgetCell] = []
        for cell in sorted(cells, key=lambda cell: -len(cell.months)):
            if not any(cell.months == one.months or set(cell.months) & set(one.months) for one in chosen):
                chosen.append(self._the_one([other for other in cells if other.months == cell.months]))
        return BudgetSum(tuple(sorted(chosen, key=lambda cell: cell.months)))

    def _is_needed(self, cell: BudgetCell, cells: Sequence[BudgetCell]) -> bool:
        year = own_year(self._cells)
        return not year or year[0].month == 1 or len(cells) == 1

    def _the_one(self, cells: list[BudgetCell]) -> BudgetCell:
        asked = set(terms(self._question)) - basis_terms(self._question)
        fits = [len(asked & own_terms(cell.figure.document, cell.figure.title)) for cell in cells]
        best = [cell for cell, fit in zip(cells, fits, strict=True) if fit == max(fits)]
        if len(figures := distinct([cell.figure for cell in best])) > 1:
            places = listed([f"“{f.title.partition(':')[0]}” of {f.document.name}" for f in figures[:4]], "or")
            raise refused(f"The {cells[0].basis} for {cells[0].line} could be that in {places}. Name one.")
        return best[0]

    @property
    def bases(self) -> tuple[Basis, Basis]:
        named, held = set(bases_named(self._question)), {cell.basis for cell in self._cells}
        if "forecast" in named or "budget" not in held:
            return ("forecast", "budget") if "budget" in named & held else ("actual", "forecast")
        return "actual", "budget"

    def variance(self, line: str, months: Months | None) -> Variance | None:
        """Over the months that both bases have."""
        ours, theirs = self.bases
        first = self.sum(line, ours, months)
        second = self.sum(line, theirs, first.months or None)
        if not first.cells or not second.cells or first.months != second.months:
            return None
        if len({cell.figure.currency for cell in (*first.cells, *second.cells)} - {""}) > 1:
            raise refused(f"The {ours} and the {theirs} for {line} are in different currencies.")
        return Variance(line, first, second)


def refused(*gaps: str) -> UnsettledError:
    return UnsettledError(declined(*gaps, reason="The books do not have the figures.", settled=True))
