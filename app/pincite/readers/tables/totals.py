"""Find by arithmetic the rows of a statement that add up others, and the printed totals that do not."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, product
from operator import add, mul, sub
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.documents import Row, Table

TOTAL_LABEL = re.compile(
    r"(?:grand |sub-? ?)?total(?:s|e|es)?\b|.* (?:sub)?totals?:?$|(?:zwischen|gesamt|end)?summe\b|(?:ins)?gesamt\b"
    r"|sous-total|(?:sub)?totaal|suma\b|summa\b|razem|celkem|итого|всего|toplam|.{0,8}[合总總小][计計]$|합계|소계",
    re.I,
)
"""Only supports what the figures show, except that a row so labelled is expected to add up."""

_NOT_ADDITIVE = re.compile(
    r"%|percent|\b(?:rate|average|avg|price|per|yield|ratio|margin|life|term|change|growth)\b", re.I
)
_LONGEST_RUN = 60
_MOST_SIGNS_TRIED = 7

Figures = tuple[float, ...]


class _Item(NamedTuple):
    """A row, or a total that stands for the rows under it."""

    figures: Figures
    place: int
    is_total: bool = False


def with_totals(table: Table) -> Table:
    if not (table.statement or table.lines or any(TOTAL_LABEL.match(row.label) for row in table.rows[2:])):
        return table
    columns = [index for index in range(len(table.columns)) if _is_additive(table, index)]
    if not columns or len(table.rows) < 3:
        return table
    rows, adds_up = list(table.rows), table.adds_up
    steps = [_rounding_step(table, column) for column in columns]
    open_items: list[_Item] = []
    every: list[_Item] = []
    for place, row in enumerate(table.rows):
        if not row.cells or any(row.cells[column].unit == "%" for column in columns):
            continue
        figures = tuple([float(row.cells[column].number or 0) for column in columns])
        is_labelled = bool(TOTAL_LABEL.match(row.label))
        is_expected = is_labelled or not row.label or row.is_total
        count = _rows_summed(figures, open_items, steps, is_expected) if any(figures) else 0
        if not count and is_labelled and any(figures):
            count = _rows_disputed(row, figures, open_items, every, steps, table)
            adds_up = adds_up and not count
        elif not count and len(columns) > 1 and all(figures) and table.statement:
            count = _rows_half_summed(figures, open_items, every, steps)
            adds_up = adds_up and not count
        is_total = bool(count) or (
            is_labelled and bool(open_items) and not any(c.text and c.number is None for c in row.cells[1:])
        )
        rows[place] = replace(row, is_total=True) if is_total else row
        open_items[len(open_items) - count :] = [item := _Item(figures, place, is_total)]
        every.append(item)
    return replace(table, rows=tuple(rows), adds_up=adds_up)


def _is_additive(table: Table, column: int) -> bool:
    cells = [row.cells[column] for row in table.rows if row.cells and row.cells[column].number is not None]
    header = table.columns[column].partition("except")[0]
    return len(cells) > 2 and cells[0].unit != "%" and not _NOT_ADDITIVE.search(header)


def _rounding_step(table: Table, column: int) -> float:
    """The last place that most of the column's figures are printed to."""
    numbers = [row.cells[column].number for row in table.rows[:20] if row.cells]
    places = sorted(len(str(number).partition(".")[2]) for number in numbers if number) or [0]
    return float(10.0 ** -places[len(places) // 2])


def _sums(items: Sequence[_Item]) -> Iterator[tuple[int, Figures]]:
    """The last few items added together, and the first of them less the others."""
    if not items:
        return
    total = items[-1].figures
    for count, item in enumerate(reversed(items[-_LONGEST_RUN:-1]), 2):
        less, total = tuple(map(sub, item.figures, total)), tuple(map(add, item.figures, total))
        yield count, total
        yield count, less


def _agreeing(printed: Figures, summed: Figures, steps: Sequence[float], count: int) -> list[bool]:
    """Each figure may be rounded by half a step, though they seldom all go the same way."""
    slack = min(count / 2, 1 + count**0.5 / 2) + 0.01
    return [abs(a - b) <= slack * step for a, b, step in zip(printed, summed, steps, strict=True)]


def _digits(figures: Figures, steps: Sequence[float]) -> int:
    return sum(len(f"{abs(figure) / step:.0f}".rstrip("0")) for figure, step in zip(figures, steps, strict=True))


def _rows_summed(figures: Figures, items: Sequence[_Item], steps: Sequence[float], is_expected: bool) -> int:
    """How many of the last items a row sums. A row with an ordinary label must match in too many digits for chance."""
    first, slack = figures[0], 6 * steps[0]
    for count, summed in _sums(items):
        if abs(summed[0] - first) <= slack and all(_agreeing(figures, summed, steps, count)):
            has_parts = sum(any(item.figures) for item in items[-count:]) > 1
            is_exact = all(_agreeing(figures, summed, steps, 0))
            if is_expected or (has_parts and _digits(figures, steps) >= (5 if is_exact else 7)):
                return count
    return 0


def _rows_disputed(
    row: Row, figures: Figures, items: Sequence[_Item], every: Sequence[_Item], steps: Sequence[float], table: Table
) -> int:
    """How many items a printed total is plainly meant to sum and does not, or 0 if that is not plain."""
    if len(items) < 2:
        return 0
    run = _run_above(items, table)
    if _is_explained_otherwise(figures, items, every, run, steps):
        return 0
    for count, summed in _sums(items):
        agreeing = _agreeing(figures, summed, steps, count)
        kept = tuple(figure * agrees for figure, agrees in zip(figures, agreeing, strict=True))
        # A column may hold no total, or a running balance, which the total row only repeats.
        odd = [
            (figure, last)
            for figure, last, agrees in zip(figures, items[-1].figures, agreeing, strict=True)
            if not agrees
        ]
        if _digits(kept, steps) >= (2 if count == run else 4) and 2 * sum(agreeing) >= len(agreeing):
            return count if any(figure not in (0, last) for figure, last in odd) else 0
    # No column adds up. That is a fault only in a plain list whose sum is of the total's size.
    summed = tuple(map(sum, zip(*(item.figures for item in items[len(items) - run :]), strict=True)))
    is_whole_list = bool(row.parents) or run == len(items) or items[-run - 1].is_total
    is_plain = len(row.label.split()) < 2 or (is_whole_list and (bool(table.statement) or len(table.rows) == run + 1))
    is_near = run > 1 and all(abs(a - b) <= 0.35 * abs(a) for a, b in zip(figures, summed, strict=True))
    return run if is_plain and is_near else 0


def _rows_half_summed(figures: Figures, items: Sequence[_Item], every: Sequence[_Item], steps: Sequence[float]) -> int:
    """Such a row as "Gross profit" shows that it is a total by being one, to the last digit, in half its columns."""
    for count, summed in _sums(items):
        if 0.0 in map(sub, figures, summed):
            agreeing = _agreeing(figures, summed, steps, 0)
            parts = (item.figures for item in items[-count:])
            is_sum = sum(any(compress(part, agreeing)) for part in parts) > 1
            is_no_chance = _digits(tuple(map(mul, figures, agreeing)), steps) >= 4
            is_faulty = not all(_agreeing(figures, summed, steps, count))
            if is_sum and is_no_chance and is_faulty and 2 * sum(agreeing) >= len(agreeing):
                return 0 if _is_explained_otherwise(figures, items, every, count, steps) else count
    return 0


def _run_above(items: Sequence[_Item], table: Table) -> int:
    """How many ordinary rows stand over a total, up to a heading or another total."""
    run = 0
    for item in reversed(items):
        if item.is_total or table.rows[item.place].parents != table.rows[items[-1].place].parents:
            break
        run += 1
    return run


def _is_explained_otherwise(
    figures: Figures, items: Sequence[_Item], every: Sequence[_Item], run: int, steps: Sequence[float]
) -> bool:
    """Statements also subtract without a sign, repeat a figure, and add totals that stand far apart."""

    def matches(summed: Figures, count: int) -> bool:
        sizes = tuple(map(abs, figures)), tuple(map(abs, summed))
        return all(_agreeing(*sizes, steps, count))

    if any(matches(item.figures, 0) for item in every) or any(matches(summed, count) for count, summed in _sums(items)):
        return True
    recent = [item.figures for item in items[-_MOST_SIGNS_TRIED:]]
    firsts = [0.0]
    for item in recent:
        firsts = [first + step for first in firsts for step in (item[0], -item[0], 0)]
    lowest, highest = figures[0] - 4 * steps[0], figures[0] + 4 * steps[0]
    near = [lowest <= first <= highest for first in firsts]
    for signs in compress(product((1, -1, 0), repeat=len(recent)), near if recent else ()):
        if _digits(figures, steps) >= 6 or all(signs[len(signs) - min(run, len(signs)) :]):
            columns = zip(*recent, strict=True)
            if matches(tuple(sum(map(mul, signs, column)) for column in columns), len(recent)):
                return True
    return False
