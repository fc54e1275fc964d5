"""Read the written ledger questions, and tell whether a reading gives what a question's label does.

A file has `## ledger` lines, each followed by `READING|question` lines. questions/ledgers/README.md has the notation.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from pincite.answering.propose.query_parts import Measure
from pincite.books.pivots import column_at, report_of
from pincite.books.query_words import spans_of
from pincite.books.report_wording import FEW_ROWS
from pincite.domain.days import Days
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import Condition, Grouping, Ledger, LedgerQuery, Report
from pincite.domain.pivots import Pivot
from pincite.store.ledger_cells import LedgerCells

QUESTIONS = Path(__file__).with_name("questions") / "ledgers"
_OPERATIONS = {"avg": "average", "dupes": "duplicates"}
_FILTER = re.compile(r"(.*?)(!=|>=|<=|=|~|>|<|@| blank$| filled$| unreadable$)(.*)")
_ALIASES = {"section": ("Section",), "line": ("Column 1",)}


class Written(NamedTuple):
    ledger: str
    label: str
    question: str
    is_open: bool
    """The asker has this one ledger open."""
    follows: bool
    is_of_one_file: bool
    """It is about the file named, though that is one of several with the same columns."""
    is_phrased: bool = False
    """Code put it together from phrases."""
    library: str = ""
    """The one that it was written for, if any."""

    @property
    def is_unanswerable(self) -> bool:
        return self.label.split(";")[0].strip() == "none"


def written_questions(*patterns: str) -> Iterator[Written]:
    """Those to train on, unless other files are named."""
    for path in sorted(one for pattern in patterns or ("*.txt", "libraries/*.txt") for one in QUESTIONS.glob(pattern)):
        ledger, is_open, library = "", False, path.stem if path.parent.name == "libraries" else ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("## "):
                ledger = line[3:].strip()
            elif "|" in line:
                label, _, question = line.strip().partition("|")
                marks = label[: len(label) - len(label.lstrip("+="))]
                is_open = "=" in marks or (is_open and "+" in marks)
                name = ledger.removesuffix(" (this file)")
                label, question = label.lstrip("+="), question.strip()
                yield Written(name, label, question, is_open, "+" in marks, name != ledger, library=library)


class Label(NamedTuple):
    """The parts that `Shaping` chooses, with filters that each hold one value or period."""

    form: tuple[str, str]
    measure: Measure
    groups: tuple[Grouping, ...]
    comparison: str
    is_of_columns: bool
    number: Any
    verdict: str
    shared: list[Condition]
    first: list[Condition]
    second: list[Condition]


class _Parser:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def _query(self, **parts: Any) -> LedgerQuery:
        return report_of(Pivot((), "count", **parts), self.ledger, 12).query

    def _name(self, name: str) -> str:
        found = next(
            (one for one in (name, *_ALIASES.get(name.strip().lower(), ())) if column_at(self.ledger, one) is not None),
            None,
        )
        starting = (
            column.name for column in self.ledger.columns if column.name.lower().startswith(name.strip().lower())
        )
        return found or next(starting, name)

    def filters(self, text: str) -> list[Condition]:
        ledger, text = self.ledger, text.strip()
        main = ledger.columns[self.main].name
        if text in ("weekend", "round"):
            return [*self._query(where=(f"{'date' if text == 'weekend' else main} is {text}",)).conditions]
        if not (found := _FILTER.fullmatch(text)):
            raise UsageError(f"No filter: {text}")
        name, sign, value = found.groups()
        if sign == "@":
            return [one for part in value.split(" OR ") for one in self._period(name, part.strip().lstrip("@"))]
        sign = {" blank": "is blank", " filled": "is not blank", " unreadable": "is unreadable"}.get(sign, sign)
        values = [one.replace("|", "\\|").removeprefix(f"{name}{sign}") for one in value.split(" OR ")]
        return [self._query(where=(f"{self._name(name)} {sign} {one}",)).conditions[0] for one in values]

    def _period(self, name: str, text: str) -> list[Condition]:
        sign = "<=" if text.startswith("..") else ">=" if text.endswith("..") else "="
        if not name and self.ledger.with_role("date", "period") is None:
            return []
        column = self._name(name) if name else self.ledger.columns[self.ledger.with_role("date", "period") or 0].name
        (condition,) = self._query(where=(f"{column} {sign} {text.strip('.')}",)).conditions
        file, named = self.ledger.with_role("file"), [one for one in self.ledger.sources if one.first and one.last]
        if not name and sign == "=" and (days := spans_of(condition)[0]):
            files = [one for one in named if one.first and one.last and days.holds(Days(one.first, one.last))]
            is_exact = (
                files
                and (min(str(one.first) for one in files), max(str(one.last) for one in files)) == condition.operands
            )
            if is_exact and (file is not None or self.ledger.with_role("date") is not None):
                return [] if file is None else [Condition(file, "is", tuple(one.label for one in files))]
        return [condition]

    @property
    def main(self) -> int:
        printed = self.ledger.with_role("amount") if self.ledger.with_role("side") is not None else None
        return (self.ledger.amount or 0) if printed is None else printed

    def group(self, text: str) -> Grouping:
        text = text.strip()
        is_step = text in ("day", "month", "quarter", "year")
        dated = self.ledger.columns[self.ledger.with_role("date", "period") or 0]
        if text == "age":
            return Grouping(self.ledger.with_role("due") or 0, "age", dated.last)
        (group,) = self._query(by=(f"{dated.name}:{text}" if is_step else self._name(text),)).groups
        own = self.ledger.columns[group.column]
        return replace(group, step=own.grain) if own.kind == "date" and group.step == "value" else group

    def measure(self, operation: str, text: str) -> tuple[Measure, bool]:
        """And whether it is one column divided by another."""
        ledger = self.ledger
        if operation in ("count", "list"):
            return Measure((ledger.amount or 0,)), False
        if operation in ("first", "last"):
            return Measure((ledger.with_role("date") or 0,)), False
        if not text and operation not in ("duplicates", "opening", "closing"):
            return Measure((self.main,)), False
        own = "sum" if operation in ("max", "min") else operation
        report = report_of(Pivot((), own, self._name(text) if text else ""), ledger, 12)  # type: ignore[arg-type]
        columns = report.query.columns + (report.against.columns if report.against else ())
        signed = ledger.with_role("signed")
        if (
            signed is not None
            and not report.against
            and " less ".join(ledger.columns[at].name for at in columns) == ledger.columns[signed].name
        ):
            columns = (signed,)
        return Measure(columns, report.query.added), bool(report.against)


def parsed(text: str, ledger: Ledger) -> Label:
    parser, (head, *clauses) = _Parser(ledger), (part.strip() for part in text.split(";"))
    operation, _, rest = head.partition(" ")
    operation, layout, comparison, verdict = _OPERATIONS.get(operation, operation), "one", "", ""
    number: Any = 1 if operation in ("max", "min", "first", "last") else None
    if number and (found := re.match(r"(\d+)(?: (?![-a]|days)|$)", rest)):
        number, rest = int(found[1]), rest[found.end() :]
    measure, is_of_columns = parser.measure(operation, rest.strip())
    comparison = "share" if is_of_columns else ""
    shared, first, second, groups = [], [], [], []
    for clause in filter(None, clauses):
        word, _, rest = clause.partition(" ")
        if clause == "by columns":
            layout = "across"
        elif clause == "pct":
            comparison, is_of_columns = "growth", True
        elif clause[0] == "?":
            verdict = clause[1:]
        elif word == "by" or clause.startswith("share by "):
            comparison = "share" if word == "share" else comparison
            layout, groups = "by", [parser.group(one) for one in rest.removeprefix("by ").split(", ")]
        elif word in ("top", "bottom"):
            count, _, name = rest.partition(" ")
            layout, number, groups = word, int(count), [parser.group(name)]
        elif word in ("having", "howmany") and (found := re.fullmatch(r"(.*?) ?([<>]=?) ?(-?[\d.]+)", rest)):
            layout, groups = "having" if word == "having" else "how many", [parser.group(found[1])]
            number = Condition(0, found[2], (found[3],))  # type: ignore[arg-type]
        elif word == "per":
            layout, groups = "per", [parser.group(rest)]
        elif word in ("diff", "growth", "share"):
            sides = [parser.filters(side) for side in rest.split(" VS ")]
            comparison, first, second = word.replace("diff", "difference"), sides[0], next(iter(sides[1:]), [])
        else:
            shared += parser.filters(clause)
    side = ledger.with_role("side")
    if first and first[0].column == side and (signed := ledger.with_role("signed")) is not None:
        columns = tuple(_side_of(one, ledger) for one in (first[0], second[0]))
        is_signed = ledger.columns[signed].name.startswith(ledger.columns[columns[0]].name)
        measure, comparison, first, second = Measure((signed,) if is_signed else columns), "", [], []
    for mark in [one for one in shared if one.column == side]:
        column = _side_of(mark, ledger)
        shared.remove(mark)
        if operation in ("sum", "average", "median", "max", "min"):
            measure = Measure((column,))
        else:
            shared.append(Condition(column, "filled"))
    form = operation, layout
    label = Label(form, measure, tuple(groups), comparison, is_of_columns, number, verdict, shared, first, second)
    return _with_sides(label, ledger)


def _with_sides(label: Label, ledger: Ledger) -> Label:
    """A basis, or money out or in, is written as a filter and chosen as a part of the measure."""
    basis, (operation, layout) = ledger.with_role("basis"), label.form
    if label.first and label.second and label.first[0].column == basis:
        measure = label.measure._replace(sides=(label.first[0], label.second[0]))
        kind = label.comparison.replace("difference", "")
        return label._replace(measure=measure, comparison=kind, is_of_columns=bool(kind), first=[], second=[])
    signs = [Condition(ledger.amount or 0, test, ("0",)) for test in "<>" if ledger.runs_both_ways]
    signs = signs if label.measure == Measure((ledger.amount or 0,)) else []
    if ledger.with_role("signed") is not None:
        filled = [Condition(ledger.with_role(role) or 0, "filled") for role in ("debit", "credit")]
        is_of_rows = operation in ("count", "list")
        signs, kept = filled * is_of_rows, [one for one in label.shared if is_of_rows or one not in filled]
        label = label._replace(shared=kept)
    sides = [one for one in label.shared if one.column == basis or one in signs][:1]
    sides = sides or (signs[:1] if operation == "min" else [])
    if sides and sides[0].test == "<" and operation not in ("count", "list"):
        turned = {"min": "max", "max": "min", "top": "bottom", "bottom": "top"}
        operation, layout = turned.get(operation, operation), turned.get(layout, layout)
    shared = [one for one in label.shared if one not in sides]
    return label._replace(form=(operation, layout), measure=label.measure._replace(sides=tuple(sides)), shared=shared)


def _side_of(mark: Condition, ledger: Ledger) -> int:
    return ledger.with_role("debit" if mark.operands[0][0].lower() in "ds" else "credit") or 0


class Columns:
    """A ledger's values, by which two readings are seen to come to the same."""

    def __init__(self, cells: LedgerCells) -> None:
        self._ledger, self._table, self._known = cells.ledger, cells.table, dict[str, Any]()

    def _numbers(self, at: int) -> Any:
        if (name := f"v{at}") not in self._known:
            values = self._table[name].to_pylist() if name in self._table.column_names else [None] * len(self._table)
            self._known[name] = np.array(
                [0 if v is None else v.toordinal() if hasattr(v, "toordinal") else float(v) for v in values], float
            )
        return self._known[name]

    def _texts(self, at: int) -> Any:
        if (name := f"t{at}") not in self._known:
            self._known[name] = self._table[name].combine_chunks().dictionary_encode().indices.to_numpy()
        return self._known[name]

    def _rows(self, bits: int) -> Any:
        count = len(self._table)
        packed = (bits & ((1 << count) - 1)).to_bytes(count // 8 + 1, "little")
        return np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little"))

    def _side(self, query: LedgerQuery, bits: int) -> object:
        rows, period = self._rows(bits), self._ledger.with_role("period")
        if query.operation == "closing":
            dated = [one for one in query.conditions if self._ledger.columns[one.column].kind == "date"]
            ends = [
                one.operands[-1]
                for one in dated
                if one.operands and one.operands[-1] < str(self._ledger.columns[one.column].last)
            ]
            return (
                "closing",
                *ends,
                frozenset((one.test, *map(str.lower, one.operands)) for one in query.conditions if one not in dated),
            )
        if not len(rows):
            return query.operation, frozenset(
                (one.column, one.test, *map(str.lower, one.operands)) for one in query.conditions
            )
        if (
            self._ledger.holds_balances
            and period is not None
            and query.operation == "sum"
            and all(g.column != period for g in query.groups)
        ):
            rows = rows[self._numbers(period)[rows] == self._numbers(period)[rows].max()]
        values = sum(self._numbers(at)[rows] for at in (query.columns[0], *query.added))
        values = values - sum(self._numbers(at)[rows] for at in query.columns[1:2])
        groups = tuple(
            (g.step, g.column)
            if g.step != "value"
            else int(np.unique(self._texts(g.column)[rows], return_index=True)[1].sum()) + g.column * (len(rows) < 3)
            for g in query.groups
        )
        operation, order, figure = query.operation, query.order, round(float(np.sum(values)), 2)
        order = {"top": "bottom", "bottom": "top"}.get(order, "") if query.is_negated else order
        if operation == "sum" and order and query.groups and query.groups[0].step == "value":
            is_one_each = len(np.unique(self._texts(query.groups[0].column)[rows])) == len(rows)
            operation = "rows" if is_one_each and query.limit == 1 else operation
        if operation == "rows" and order and query.limit == 1 and self._ledger.columns[query.columns[0]].kind != "date":
            return order, round(float(values.max() if order == "top" else values.min()), 2)
        is_few = len(rows) == 1 or (len(rows) <= FEW_ROWS and not order and self._ledger.with_role("date") is not None)
        if operation == "rows" and is_few and query.columns[0] == self._ledger.amount:
            operation, order = "sum", ""
        if query.columns[1:] and operation == "sum" and not groups:
            figure = abs(figure)
        if operation == "distinct" and (count := len(np.unique(self._texts(query.columns[0])[rows]))) < len(rows):
            return operation, count, groups, order
        if operation in ("count", "distinct", "duplicates") or (operation == "rows" and not order):
            compared = query.columns if operation == "duplicates" else ()
            return operation.replace("distinct", "count"), rows.tobytes(), groups, order, compared
        return operation, figure, len(rows) if operation != "sum" else 0, groups, order

    def result(self, report: Report, sides: Sequence[int]) -> object:
        """The same for readings that give the same answer, but for how many are ranked and any yes or no."""
        own = [
            self._side(query, bits) for query, bits in zip((report.query, report.against), sides, strict=True) if query
        ]
        bound = report.query.bound
        return (
            report.comparison,
            report.summary,
            bound
            and (bound.test[0], float(bound.operands[0]) - (bound.test == ">=" and report.query.operation == "count")),
            tuple(own),
        )
