"""Add up the tables of a set of accounts, down and across. A total is told by its figures or its label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from pincite.domain.documents import Row, Table
from pincite.domain.rights import REDACTED
from pincite.readers.tables.totals import TOTAL_LABEL

NOTE_HEADER = re.compile(r"(?:.* )?(?:notes?|ref\.?)$", re.I)

_NOT_ADDITIVE = re.compile(
    r"%|percent|\b(?:rates?|average|avg|price|per|yield|ratio|margin|life|term|change|growth|code|cents|pence)\b", re.I
)
_RATIO = re.compile(r"\bper (?:\w+ ){0,2}(?:share|unit)|\b(?:margin|ratio|average|rate)\b|\bof which\b", re.I)
_RESULT = re.compile(
    r"(?:gross|operating|net) \w+|(?:profit|loss|surplus|deficit|income)\b.* (?:before|after|for) ", re.I
)
_LONGEST_RUN = 80
_FEWEST_TO_TELL = 3
_MOSTLY = 0.6
_MOST_SIGNS_TRIED = 5
_NEAR = Decimal("0.1")
_NEAR_IN_A_PLAIN_LIST = Decimal("0.35")

Figures = tuple[Decimal, ...]


class Miscast(NamedTuple):
    row: int
    column: int
    summed: Decimal
    parts: tuple[tuple[int, int], ...]
    """The row and column of each figure that was added."""


class Cast(NamedTuple):
    totals: int
    """How many printed figures were found to be totals."""
    faults: list[Miscast]


class _Item(NamedTuple):
    """A row, or a total that stands for the rows under it."""

    figures: Figures
    row: int
    is_total: bool = False
    corrected: Figures | None = None
    """The totals that follow a wrong one may carry either figure on."""


class _Sum(NamedTuple):
    rows: int
    figures: Figures
    is_plain: bool


def figure_columns(table: Table) -> list[int]:
    def is_additive(column: int) -> bool:
        cells = [row.cells[column] for row in table.rows if row.cells and row.cells[column].number is not None]
        header = table.columns[column].partition("except")[0].replace("_", " ")
        is_rate = 2 * sum(cell.unit == "%" for cell in cells) > len(cells) or _NOT_ADDITIVE.search(header)
        return bool(cells) and not is_rate and not NOTE_HEADER.match(header)

    return [column for column in range(len(table.columns)) if is_additive(column)]


def significant(number: Decimal) -> int:
    return len("".join(map(str, number.as_tuple().digits)).strip("0"))


def cast(table: Table) -> Cast:
    columns = figure_columns(table)
    if not columns or any(REDACTED in cell.text for row in table.rows for cell in row.cells):
        return Cast(0, [])
    down, across = _Casting(table, columns).down(), _across(table, columns)
    return Cast(down.totals + across.totals, [*down.faults, *across.faults])


def _step(numbers: Sequence[Decimal]) -> Decimal:
    """The last place that most of the figures are printed to."""
    places = sorted(min(0, int(number.as_tuple().exponent)) for number in numbers if number) or [0]
    return Decimal(1).scaleb(places[len(places) // 2])


def _agrees(printed: Decimal, summed: Decimal, step: Decimal, count: int) -> bool:
    """Each figure may be rounded by half a step, though they seldom all go the same way."""
    return abs(printed - summed) <= step * min(Decimal(count) / 2, 1 + Decimal(count).sqrt() / 2)


class _Casting:
    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self._table, self._columns = table, columns
        self._steps = [_step([row.cells[at].number or Decimal(0) for row in table.rows if row.cells]) for at in columns]
        self._open: list[_Item] = []
        self._every: list[_Item] = []

    def down(self) -> Cast:
        totals, faults = Counter[int](), list[Miscast]()
        for at, row in enumerate(self._table.rows):
            cells = [row.cells[column] for column in self._columns] if row.cells else []
            if (
                all(cell.number is None for cell in cells)
                or any(c.unit == "%" for c in cells)
                or _RATIO.search(row.label)
            ):
                continue
            figures = tuple(cell.number or Decimal(0) for cell in cells)
            found = self._sum_for(row, figures) if any(figures) else None
            wrong = [] if found is None else self._disagreeing(figures, found)
            if found:
                totals.update(column for column, figure in zip(self._columns, figures, strict=True) if figure)
                parts = self._open[-found.rows :]
                del self._open[-found.rows :]
                # A cell that was not read as a figure is the reader's doubt, and no fault of the accounts.
                for place in (place for place in wrong if self._is_whole(at, parts, self._columns[place])):
                    if figures[place] == -found.figures[place] and not self._table.statement:
                        continue  # Outside the statements, a total of deductions is often printed without its sign.
                    column = self._columns[place]
                    faults.append(Miscast(at, column, found.figures[place], tuple((p.row, column) for p in parts)))
            is_total = found is not None or bool(TOTAL_LABEL.match(row.label))
            corrected = found.figures if found and wrong else None
            if not found and self._open and self._open[-1].figures == figures:
                corrected = tuple(Decimal(0) for _ in figures)  # It may be the subtotal of a single row.
            self._open.append(item := _Item(figures, at, is_total, corrected))
            self._every.append(item)
        # A column that hardly ever adds up holds no amounts, but codes or the rows' numbers.
        wrongs = Counter(fault.column for fault in faults)
        codes = {at for at, count in wrongs.items() if count >= max(_FEWEST_TO_TELL, _MOSTLY * totals[at])}
        if codes and (others := [column for column in self._columns if column not in codes]):
            return _Casting(self._table, others).down()
        return Cast(totals.total(), faults)

    def _is_whole(self, total: int, parts: Sequence[_Item], column: int) -> bool:
        rows = self._table.rows
        cells = [rows[at].cells[column] for at in range(parts[0].row, total + 1) if rows[at].cells]
        return cells[-1].number is not None and not any(cell.text and cell.number is None for cell in cells)

    def _disagreeing(self, figures: Figures, found: _Sum) -> list[int]:
        columns = zip(figures, found.figures, self._steps, strict=True)
        return [at for at, (a, b, step) in enumerate(columns) if not _agrees(a, b, step, found.rows)]

    def _sum_for(self, row: Row, figures: Figures) -> _Sum | None:
        is_labelled = bool(TOTAL_LABEL.match(row.label)) or not row.label
        sums = list(self._sums(is_labelled=is_labelled))
        for one in sums:
            digits = sum(map(significant, figures))
            is_no_chance = digits >= (5 if one.is_plain else 7) or (
                one.figures == figures and digits > 2 and one.rows < 4
            )
            if not self._disagreeing(figures, one) and (is_no_chance or (is_labelled and one.is_plain)):
                return one
        if self._is_explained_otherwise(figures):
            return None
        # Columns that add up to the last digit show what the others were meant to be.
        is_expected = is_labelled or bool(_RESULT.match(row.label))
        for one in (one for one in sums if one.rows > 1):
            exact = [at for at, (a, b) in enumerate(zip(figures, one.figures, strict=True)) if a and a == b]
            has_parts = any(sum(bool(item.figures[at]) for item in self._open[-one.rows :]) > 1 for at in exact)
            needed = (2 if is_expected else 4) + (0 if one.is_plain else 2) + (one.rows > 3 and not is_expected)
            wrong = self._disagreeing(figures, one)
            is_enough = sum(significant(figures[at]) for at in exact) >= needed and 2 * len(wrong) <= len(figures)
            # Among a year's rounded months, some row is the sum of others by chance.
            is_telling = (
                is_expected or max((significant(figures[at]) for at in exact), default=0) > 3 + len(figures) // 6
            )
            if has_parts and is_enough and is_telling and wrong and all(figures[at] * one.figures[at] for at in wrong):
                return one
        return self._plainly_meant(row, figures, sums) if is_expected else None

    def _sums(self, *, is_labelled: bool) -> Iterator[_Sum]:
        """The last few open items added up. Then, since costs are often printed with no sign, with some subtracted."""
        printed = [item.figures for item in self._open[-_LONGEST_RUN:]]
        corrected = [item.corrected or item.figures for item in self._open[-_LONGEST_RUN:]]
        for rows in (printed, corrected) if printed != corrected else (printed,):
            totals = [rows[-1]] if rows else []
            for figures in reversed(rows[:-1]):
                totals.append(tuple(a + b for a, b in zip(figures, totals[-1], strict=True)))
            yield from (_Sum(count, total, True) for count, total in enumerate(totals, 1) if count > 1)
            for count in range(2, len(rows) + 1):
                yield _Sum(count, tuple(a - b for a, b in zip(rows[-count], totals[count - 2], strict=True)), count < 4)
            for count in range(2, min(len(rows), _MOST_SIGNS_TRIED) + 1):
                for signs in product((1, -1), repeat=count):
                    yield _Sum(count, _signed(rows[-count:], signs), False)
            if is_labelled and rows:
                yield _Sum(1, rows[-1], True)

    def _is_explained_otherwise(self, figures: Figures) -> bool:
        """Accounts also repeat a figure, and add totals that stand far apart."""
        sizes = tuple(map(abs, figures))
        if any(tuple(map(abs, item.figures)) == sizes for item in self._every[-_LONGEST_RUN:]):
            return True
        recent = [item.figures for item in self._every[-_LONGEST_RUN:] if item.is_total or item in self._open[-3:]][-6:]
        return sum(map(significant, figures)) > 3 and any(
            all(abs(a - b) <= step for a, b, step in zip(figures, _signed(recent, signs), self._steps, strict=True))
            for signs in product((1, -1, 0), repeat=len(recent))
            if recent
            and abs(figures[0] - sum(s * row[0] for s, row in zip(signs, recent, strict=True))) <= self._steps[0]
        )

    def _plainly_meant(self, row: Row, figures: Figures, sums: Sequence[_Sum]) -> _Sum | None:
        """No column adds up. That is a fault only where the rows that stand over the total come near it."""
        rows, run = self._table.rows, 0
        for item in reversed(self._open):
            if item.is_total or rows[item.row].parents != rows[self._open[-1].row].parents:
                break
            run += 1
        is_a_list = run == len(self._every) and row is rows[-1] and len(row.label.split()) < 2
        if not (is_a_list or self._table.statement or len(figures) == 1):
            return None
        reach = _NEAR_IN_A_PLAIN_LIST if is_a_list else _NEAR
        counts = (run,) if TOTAL_LABEL.match(row.label) and run > 1 else (run, run + 1)
        near = [
            one
            for one in sums
            if one.is_plain and one.rows in counts and one.rows > 1
            if all(
                abs(a - b) <= reach * abs(a) or _are_transposed(a, b) for a, b in zip(figures, one.figures, strict=True)
            )
        ]
        return min(near, key=lambda one: abs(one.figures[0] - figures[0]), default=None)


def _signed(rows: Sequence[Figures], signs: Sequence[int]) -> Figures:
    return tuple(
        sum((sign * figure for sign, figure in zip(signs, column, strict=True)), Decimal(0))
        for column in zip(*rows, strict=True)
    )


def _are_transposed(a: Decimal, b: Decimal) -> bool:
    return significant(a) > 2 and sorted(str(a)) == sorted(str(b))


def _across(table: Table, columns: Sequence[int]) -> Cast:
    """A column headed "Total" is held to the columns before it that most of its rows show it to be the sum of."""
    totals, faults = 0, list[Miscast]()
    for place, column in enumerate(columns):
        if place < 2 or not re.search(r"\btotal\b", table.columns[column], re.I):
            continue
        rows = {
            at: row.cells
            for at, row in enumerate(table.rows)
            if row.cells and row.cells[column].number and not _RATIO.search(row.label)
            if not any(
                cell.unit == "%" or (cell.text and cell.number is None) for cell in row.cells[columns[0] : column + 1]
            )
        }
        step = _step([cells[column].number or Decimal(0) for cells in rows.values()])
        tried = []
        for parts in (columns[start:place] for start in range(place - 1)):
            sums = {at: sum(filter(None, (cells[c].number for c in parts)), Decimal(0)) for at, cells in rows.items()}
            wrong = [
                at for at in rows if not _agrees(rows[at][column].number or Decimal(0), sums[at], step, len(parts))
            ]
            tried.append((wrong, parts, sums))
        wrong, parts, sums = min(tried, key=lambda one: len(one[0]))
        if len(rows) - len(wrong) >= max(2, 2 * len(wrong)):
            totals += len(rows)
            faults += [Miscast(at, column, sums[at], tuple((at, c) for c in parts)) for at in wrong if sums[at]]
    return Cast(totals, faults)
