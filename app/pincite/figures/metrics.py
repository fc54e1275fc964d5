"""The glossary's items and metrics in one report's primary statements. A metric becomes a line like any other."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pincite.domain.formulas import Call, Expression, Name, Number, parse_formula
from pincite.domain.periods import Period
from pincite.figures.labels import entity_of, label_terms, plain_label
from pincite.figures.lines import Line, Operand
from pincite.figures.worked import Applied, Cited, Worked, applied, constant, leaves
from pincite.retrieval.glossary import Glossary, Item, Judgement, Metric

_ZERO = constant(0)
_When = tuple[int, int | None, int | None]
"""A fiscal year, the quarter that the period ends with, and its length."""


class Statements:
    def __init__(self, lines: Sequence[Line], glossary: Glossary) -> None:
        self._glossary = glossary
        self._lines = lines
        self.rows = {key: self._matching(item, item.rows)[:1] for key, item in glossary.items.items()}
        """The row of each item that is printed."""
        self._made: dict[str, Line | None] = {}

    def line(self, key: str) -> Line | None:
        """For a metric, a judgement, or an item that has to be worked out."""
        if key not in self._made:
            self._made[key] = self._line(key)
        return self._made[key]

    def _line(self, key: str) -> Line | None:
        glossary = self._glossary
        entry = glossary.metrics.get(key) or glossary.judgements.get(key) or glossary.items[key]
        if not self._lines or self.rows.get(key):
            return None
        formula = (entry.otherwise if isinstance(entry, Item) else entry.formula).replace("_", " ")
        name = entry.names[0]
        line = Line(self._lines[0].document, name, f"computed as {formula}", label_terms(name), entry=key)
        line.around, line.table, line.is_primary = label_terms(" ".join([*entry.names, formula])), [line], True
        line.words = line.terms
        if isinstance(entry, Metric):
            line.is_better_lower = entry.lower_is_better
            line.bound = None if entry.healthy_from is None else constant(f"{entry.healthy_from:g}")
        elif isinstance(entry, Judgement):
            line.bound, line.is_judgement = constant(f"{entry.threshold:g}"), True
        flows = [o for row in self._lines if row.operands[0].figure.statement != "balance" for o in row.operands]
        columns = {_when(operand): operand for operand in reversed(flows or self._lines[0].operands)}
        for when, column in sorted(columns.items(), key=lambda pair: -pair[0][0]):
            worked = self._named(key, when) if column.period.year else None
            if isinstance(worked, Applied) and (first := next(leaves(worked), None)):
                worked = worked._replace(period=column.period)
                line.operands.append(Operand(worked, line, first.figure, column.printed, column.age))
        return line if line.operands else None

    def _matching(self, item: Item, patterns: Sequence[str]) -> list[Line]:
        own = [line for line in self._lines if line.operands[0].figure.statement == item.statement]
        own = [line for line in own if (line.operands[0].figure.kind == "per_share") == (item.kind == "per_share")]
        for pattern in patterns:
            if found := [line for line in own if any(map(_compiled(pattern).fullmatch, _spellings(line)))]:
                return found
        return []

    def _named(self, key: str, when: _When) -> Worked | None:
        if item := self._glossary.items.get(key):
            return self._item(key, item, when)
        entry: Metric | Judgement = self._glossary.metrics.get(key) or self._glossary.judgements[key]
        worked = self._formula(parse_formula(entry.formula), when)
        if not isinstance(worked, Applied):
            return worked and Applied("sum", (worked,), entry.names[0])
        if entry.unit == "%":
            is_a_share = worked.name == "/"
            worked = Applied("percent", worked.arguments) if is_a_share else applied("percent", worked, constant(1))
        if isinstance(entry, Judgement):
            return worked._replace(label=entry.label or worked.label)
        note = f"{entry.names[0][0].upper()}{entry.names[0][1:]} is taken as {entry.formula.replace('_', ' ')}."
        return worked._replace(label=entry.names[0], note=note)

    def _item(self, key: str, item: Item, when: _When) -> Worked | None:
        rows = self.rows[key] or (self._matching(item, [item.parts]) if item.parts else [])
        if rows and item.net_of:
            after = rows[0].table[rows[0].table.index(rows[0]) + 1 :][:2]
            if len(after) == 2 and _compiled(item.net_of).fullmatch(plain_label(after[0].name)):
                rows = after[1:]
        cells = [_as_meant(cell, item) for row in rows if (cell := _cell(row, when))]
        if cells:
            return cells[0] if len(cells) == 1 else Applied("sum", tuple(cells), item.names[0])
        if item.otherwise and isinstance(worked := self._formula(parse_formula(item.otherwise), when), Applied):
            return worked._replace(label=item.names[0])
        return _ZERO if item.optional and not rows else None

    def _formula(self, expression: Expression, when: _When) -> Worked | None:
        if isinstance(expression, Number):
            return constant(str(expression.value))
        if isinstance(expression, Name):
            return self._named(expression.key, when)
        if not isinstance(expression, Call):
            return None
        before = (when[0] - 1, *when[1:])
        if expression.name == "prev":
            return self._formula(expression.arguments[0], before)
        name, wanted = expression.name, [(argument, when) for argument in expression.arguments]
        if name == "mean":
            name, wanted = "avg", [(expression.arguments[0], before), *wanted]
        elif name == "neg":
            name, wanted = "-", [(Number(_ZERO.value), when), *wanted]
        found = [worked for argument, period in wanted if (worked := self._formula(argument, period)) is not None]
        is_known = name in ("+", "-", "*", "/", "sum", "avg", "percent", "growth")
        return Applied(name, tuple(found)) if is_known and len(found) == len(wanted) else None


@lru_cache(maxsize=64)
def statements_of(lines: tuple[Line, ...], glossary: Glossary) -> Statements:
    return Statements(lines, glossary)


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _spellings(line: Line) -> list[str]:
    own, parent = plain_label(line.name), plain_label(" ".join(line.operands[0].figure.parents[-1:]))
    is_per_share = line.operands[0].figure.kind == "per_share"
    return [own, f"under {parent} {own}", *([f"{parent} {own}"] if is_per_share else [])]


def _when(operand: Operand) -> _When:
    period: Period = operand.period
    return period.year or 0, period.quarter or 4, period.months or 12


def _cell(row: Line, when: _When) -> Operand | None:
    """The group's figure, and of several columns for one period the total."""
    is_balance = row.operands[0].figure.statement == "balance"
    cells = [o for o in row.operands if (_when(o)[:2] == when[:2] if is_balance else _when(o) == when)]
    return min(cells, key=lambda o: (entity_of(o.figure.column) > 0, "total" not in o.terms), default=None)


def _as_meant(cell: Operand, item: Item) -> Cited:
    if not item.deducted:
        return Cited(cell.figure, item.outflow and cell.value < 0)
    # Only the rows on either side show whether a charge is printed as negative.
    table, column = cell.line.table, cell.figure.position[2]
    at = table.index(cell.line)
    beside = [
        o.value for line in table[max(0, at - 1) : at + 2] for o in line.operands if o.figure.position[2] == column
    ]
    is_added = len(beside) == 3 and abs(beside[0] + beside[1] - beside[2]) < abs(beside[0] - beside[1] - beside[2])
    return Cited(cell.figure, is_added)
