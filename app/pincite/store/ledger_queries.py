"""Run a typed query over a ledger's cells in DuckDB, in exact decimals. Every text reaches it as a parameter."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import Any, Self, get_args

import duckdb
import numpy as np

from pincite.domain.errors import UsageError
from pincite.domain.ledgers import AGES, Condition, Entry, Grouping, LedgerQuery, Place, Step, Tally, Test, Total
from pincite.domain.rights import REDACTED
from pincite.store.database import _OFFLINE
from pincite.store.ledger_cells import ORDINARY, LedgerCells

_COMPARISONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "is": "=", "is not": "<>"}
_WITHOUT_OPERAND = {
    "blank": "{text} IN ('', '-')",
    "filled": "{text} NOT IN ('', '-')",
    "unreadable": f"({{value}} IS NULL AND {{text}} NOT IN ('', '-') AND NOT contains({{text}}, '{REDACTED}'))",
    "weekend": "isodow({value}) > 5",
    "round": "({value} <> 0 AND {value} % 1000 = 0)",
}
_UNFIT = "The query does not fit the ledger's columns."
_DECIMAL = "DECIMAL(38, 10)"
_OF_AMOUNTS = ("sum", "average", "median", "opening", "closing")
_MOST_GROUPS = 20_000
_MOST_TIED = 100
_MOST_AREAS = 2000
_MOST_VALUES = 5000


@cache
def _database() -> duckdb.DuckDBPyConnection:
    """It holds nothing. Starting one takes longer than most queries."""
    return duckdb.connect(config=_OFFLINE)


class Engine:
    """One connection. In the SQL, `t3` is the text of column 3, `v3` its number or date, and `u3` its unit.

    A scan of a table in several pieces does not always keep their order, so whatever needs it sorts by `n`.
    """

    def __enter__(self) -> Self:
        self._connection = _database().cursor()
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def values_with(self, cells: LedgerCells, column: int, words: Sequence[str]) -> list[str]:
        """For a column with too many values to go through: those that hold the most of these words."""
        self._connection.register("ledger", cells.table)
        score = " + ".join(["contains(lower(value), ?)::INT"] * len(words))
        found = self._connection.execute(
            f"SELECT value FROM (SELECT DISTINCT t{column:d} AS value FROM ledger WHERE regexp_matches(t{column:d}, ?))"
            f" ORDER BY {score} DESC, length(value), value LIMIT {_MOST_VALUES}",
            ["(?i)" + "|".join(map(_literal, words)), *(word.lower() for word in words)],
        )
        return [value for (value,) in found.fetchall()]

    def load(self, query: LedgerQuery, cells: LedgerCells) -> None:
        self._query, self._cells, self._columns = query, cells, cells.ledger.columns
        self._values: list[object] = []
        _require_fit(query, len(self._columns))
        self._connection.register("ledger", cells.table)
        self._names = set(cells.table.column_names)
        self._part = "part" if "part" in self._names else "0"

    def matching(self) -> list[int]:
        """The ordinary rows, and then those that pass each condition by itself, as the bits of a number."""
        tests = [f"aside = {ORDINARY}", *map(self._test, self._query.conditions)]
        picked = ", ".join(f"coalesce({test}, false) AS c{at}" for at, test in enumerate(tests))
        passing = self._run(f"SELECT {picked} FROM ledger ORDER BY n").fetchnumpy()
        return [
            int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little") for column in passing.values()
        ]

    def tally(self, entries: int, *, skips_errors: bool = False) -> Tally:
        """With `skips_errors`, an amount such as #REF!, which holds no figure at all, counts as blank."""
        if unreadable := self._unreadable(skips_errors=skips_errors):
            return Tally(unreadable=unreadable)
        query, (measure, result) = self._query, self._result()
        signs = f"min({measure}) < 0 AND max({measure}) > 0" if query.operation in ("sum", "average") else "false"
        ((*whole, is_net),) = self._all(f"SELECT {result}, {signs} FROM {self._chosen()}")
        groups = self._groups(result) if query.groups else []
        places = self._places()
        return Tally(
            rows=whole[1],
            whole=_total((), whole),
            groups=tuple(total for total, _ in groups),
            group_count=groups[0][1] if groups else 0,
            entries=self.entries(entries) if entries else (),
            place=places[0].cells if places else "",
            places=places,
            is_net=bool(is_net),
            skipped=self._unreadable(skips_errors=False) if skips_errors else "",
        )

    def entries(self, limit: int | None, group: Sequence[str] = ()) -> tuple[Entry, ...]:
        """The rows in the query's order. `group` has the labels of one of its groups."""
        query, count = self._query, len(self._columns)
        texts = ", ".join(f"t{index}" for index in range(count))
        values = ", ".join(f"v{index}" if f"v{index}" in self._names else "NULL" for index in range(count))
        orders = {"duplicates": f"{self._compared()}, n", "opening": "turn", "closing": "turn DESC"}
        order = orders.get(query.operation, "n")
        if self._ranks_rows():
            order = f"{self._measure()} {'DESC' if query.order == 'top' else 'ASC'}, n"
        rows = self._all(
            f"SELECT {self._part}, page, line, {texts}, {values} FROM {self._within(group)} ORDER BY {order}"
            + ("" if limit is None else f" LIMIT {limit:d}")
        )
        return tuple(self._cells.entry(row[0], row[1], row[2], row[3 : 3 + count], row[3 + count :]) for row in rows)

    def count(self, group: Sequence[str]) -> int:
        return int(self._all(f"SELECT count(*) FROM {self._within(group)}")[0][0])

    def _within(self, group: Sequence[str]) -> str:
        labelled = zip(self._query.groups, group, strict=False)
        tests = (f"lower({self._label(one)}) = lower({self._bound(label)})" for one, label in labelled)
        return f"{self._chosen()} WHERE {' AND '.join(tests) or 'true'}"

    def _all(self, statement: str) -> list[Any]:
        return self._run(statement).fetchall()

    def _run(self, statement: str) -> duckdb.DuckDBPyConnection:
        values, self._values = self._values, []
        try:
            return self._connection.execute(statement, values)
        except (
            duckdb.BinderException,
            duckdb.ConversionException,
            duckdb.OutOfRangeException,
            duckdb.InvalidInputException,
        ) as error:
            raise UsageError(_UNFIT) from error

    def _bound(self, value: object, kind: str = "text") -> str:
        self._values.append(value)
        return f"${len(self._values)}::" + {"text": "VARCHAR", "texts": "VARCHAR[]", "date": "DATE"}.get(kind, _DECIMAL)

    def _counted(self) -> list[str]:
        """A total or a void row counts only when it is asked for, and a repeated one only in its own file."""
        query, ledger = self._query, self._cells.ledger
        named = {c.column for c in query.conditions if c.test == "is"}
        named |= {group.column for group in query.groups if self._columns[group.column].role == "status"}
        tests = (
            [f"aside IN ({', '.join(f'{column:d}' for column in (ORDINARY, *named))})"]
            if ledger.totals or ledger.void
            else []
        )
        file = ledger.with_role("file")
        is_one_file = any(c.column == file and c.test == "is" and len(c.operands) == 1 for c in query.conditions)
        return [*tests, "NOT repeated"] if ledger.repeated and not is_one_file else tests

    def _chosen(self) -> str:
        query = self._query
        tests = [*self._counted(), *map(self._test, query.conditions)]
        if query.operation in ("opening", "closing") or self._ranks_rows():
            tests.append(f"{self._measure()} IS NOT NULL")
        repeated = ""
        if query.operation == "duplicates":
            tests += [f"t{column:d} <> ''" for column in query.columns]
            repeated = f" QUALIFY count(*) OVER (PARTITION BY {self._compared()}) > 1"
        return f"(SELECT * FROM ledger WHERE {' AND '.join(tests) or 'true'}{repeated})"

    def _ranks_rows(self) -> bool:
        return self._query.operation == "rows" and bool(self._query.order)

    def _compared(self) -> str:
        """ "INV-07" and "inv 07" are the same reference."""
        return ", ".join(
            f"v{c:d}" if f"v{c:d}" in self._names else rf"regexp_replace(lower(t{c:d}), '[^\pL\pN]', '', 'g')"
            for c in self._query.columns
        )

    def _test(self, condition: Condition) -> str:
        text, value, test = f"t{condition.column:d}", f"v{condition.column:d}", condition.test
        if test in _WITHOUT_OPERAND:
            return _WITHOUT_OPERAND[test].format(text=text, value=value)
        negation = "NOT " if test in ("is not", "has not") else ""
        if test in ("has", "has not"):
            phrases = (r"[^\pL\pN]*".join(map(_literal, re.findall(r"[^\W_]+", one))) for one in condition.operands)
            pattern = self._bound(rf"(?i)(?:^|[^\p{{Latin}}\pN])(?:{'|'.join(phrases)})(?:$|[^\p{{Latin}}\pN])")
            return f"{negation}regexp_matches(strip_accents({text}), strip_accents({pattern}))"
        if (kind := self._columns[condition.column].kind) != "text":
            return self._comparison(value, condition, kind)
        if test not in ("is", "is not"):  # Such as a range of account codes.
            return self._comparison(f"try_cast({text} AS {_DECIMAL})", condition, "number")
        values = self._bound([one.lower() for one in condition.operands], "texts")
        return f"{negation}list_contains({values}, lower({text}))"

    def _comparison(self, value: str, condition: Condition, kind: str) -> str:
        operands = [self._bound(operand, kind) for operand in condition.operands]
        if condition.test == "between":
            ranges = zip(operands[::2], operands[1::2], strict=True)
            return f"({' OR '.join(f'{value} BETWEEN {first} AND {last}' for first, last in ranges)})"
        if condition.test not in _COMPARISONS:
            raise UsageError(_UNFIT)
        if condition.other is not None:
            return f"{value} {_COMPARISONS[condition.test]} v{condition.other:d}"
        either = " OR " if condition.test == "is" else " AND "
        return f"({either.join(f'{value} {_COMPARISONS[condition.test]} {operand}' for operand in operands)})"

    def _measure(self) -> str:
        query = self._query
        first, *less = (f"v{column:d}" for column in query.columns[:2])
        if less and self._columns[query.columns[0]].kind == "date":
            return f"({first} - {less[0]})"
        sign = "-" if query.is_negated else ""
        if not (less or query.added):
            return f"({sign}{first})"
        added = " + ".join(f"coalesce(v{column:d}, 0)" for column in (query.columns[0], *query.added))
        return f"({sign}({added} - coalesce({less[0]}, 0)))" if less else f"({sign}({added}))"

    def _result(self) -> tuple[str, str]:
        """The measure of one row; and the value, row count, units and subtracted part of a set of rows."""
        query, measure = self._query, self._measure()
        first, section = query.columns[0], self._cells.ledger.with_role("section")
        # Each account under its own heading has its own running balance.
        is_one = "true" if section is None else f"count(DISTINCT t{section:d}) = 1"
        moved = "movement" if "movement" in self._names else "NULL"
        value = {
            "sum": f"sum({measure})",
            "average": f"sum({measure}) / count({measure})",
            "median": f"median({measure})",
            "distinct": f"count(DISTINCT lower(nullif(t{first:d}, '')))",
            "opening": f"CASE WHEN {is_one} THEN arg_min({measure} - {moved}, turn) END",
            "closing": f"CASE WHEN {is_one} THEN arg_max({measure}, turn) END",
        }.get(query.operation, "count(*)")
        currency = self._cells.ledger.currency_of(first)
        marked = [f"upper(t{currency})"] if currency is not None and self._columns[first].unit == "" else []
        marked = [f"u{first:d}"] if f"u{first:d}" in self._names else marked
        is_money = self._columns[first].kind != "date" and (query.operation in _OF_AMOUNTS or self._ranks_rows())
        units = f"list(DISTINCT {marked[0]})" if marked and is_money else "[]"
        has_two = query.operation == "sum" and query.columns[1:] and is_money
        subtracted = f"sum(v{query.columns[1]:d})" if has_two else "NULL"
        return measure, f"{value} AS result, count(*), {units}, {subtracted}"

    def _label(self, group: Grouping) -> str:
        day, year_end = f"v{group.column:d}", self._query.year_end
        if group.step == "value":
            return f"t{group.column:d}"
        if group.step == "age":
            age = f"least(greatest(ceil(({self._bound(group.as_of, 'date')} - {day}) / 30), 0), {len(AGES) - 1})::INT"
            return f"CASE WHEN {day} IS NULL THEN '' ELSE {list(AGES)}[{age} + 1] END"
        is_financial = year_end != 12 and self._columns[group.column].grain in ("day", "month")
        shifted = f"({day} + INTERVAL {12 - year_end:d} MONTH)" if is_financial else day
        year = f"'FY' || year({shifted})" if is_financial else f"year({day})::VARCHAR"
        labels = {"day": f"{day}::VARCHAR", "month": f"strftime({day}, '%Y-%m')", "year": year}
        labels["quarter"] = f"{year} || ' Q' || quarter({shifted})"
        return f"coalesce({labels[group.step]}, '')"

    def _groups(self, result: str) -> list[tuple[Total, int]]:
        query = self._query
        names = [f"g{index}" for index in range(len(query.groups))]
        labels = ", ".join(f"{self._label(group)} AS {name}" for group, name in zip(query.groups, names, strict=True))
        keys = [
            f"list_position({list(AGES)}, min({name}))"
            if group.step == "age"
            else f"min(v{group.column:d})"
            if f"v{group.column:d}" in self._names and group.step == "value"
            else f"min({name})"
            for group, name in zip(query.groups, names, strict=True)
        ]
        if query.order or (len(names) == 1 and self._columns[query.groups[0].column].kind == "text"):
            keys.insert(0, f"result {'ASC' if query.order == 'bottom' else 'DESC'} NULLS LAST")
        most = query.limit + _MOST_TIED if query.order and query.limit else _MOST_GROUPS
        having = self._comparison("result", query.bound, "number") if query.bound else "true"
        rows = self._all(
            f"SELECT count(*) OVER (), {result}, {', '.join(f'min({name})' for name in names)}"
            f" FROM (SELECT *, {labels} FROM {self._chosen()}) GROUP BY {', '.join(f'lower({n})' for n in names)}"
            f" HAVING {having} ORDER BY {', '.join(keys)} LIMIT {most:d}"
        )
        return [(_total(row[5:], row[1:5]), row[0]) for row in rows]

    def _unreadable(self, *, skips_errors: bool) -> str:
        """The first cell that has no usable value in a row which the other conditions do not rule out."""
        query = self._query

        def unusable(column: int) -> str:
            if f"v{column:d}" not in self._names:
                return f"contains(t{column:d}, '{REDACTED}')"
            unread = f"v{column:d} IS NULL AND t{column:d} NOT IN ('', '-')"
            if skips_errors and self._columns[column].kind == "number":
                return rf"({unread} AND NOT regexp_full_match(t{column:d}, '#\S+|[^\d\[]+'))"
            return f"({unread})"

        is_measured = query.operation != "count" and (query.operation != "rows" or query.order)
        used = [*query.columns, *query.added] if is_measured else []
        used += [group.column for group in query.groups]
        tests = self._counted()
        for condition in query.conditions:
            own = [condition.column, *([] if condition.other is None else [condition.other])]
            if condition.test in ("unreadable", "blank", "filled"):
                tests.append(self._test(condition))
                continue
            tests.append(f"({' OR '.join([self._test(condition), *map(unusable, own)])})")
            used += own
        if not used:
            self._values = []
            return ""
        first = f"CASE {' '.join(f'WHEN {unusable(column)} THEN {column:d}' for column in used)} END"
        found = self._all(
            f"SELECT {self._part}, page, line, {first} AS at_fault FROM ledger"
            f" WHERE {' AND '.join([*tests, 'at_fault IS NOT NULL'])} ORDER BY n LIMIT 1"
        )
        names = (self._cells.cell_name(part, page, line, at, self._columns[at].name) for part, page, line, at in found)
        return next(names, "")

    def _places(self) -> tuple[Place, ...]:
        """The cells counted in each table, as runs of rows."""
        found = self._run(f"SELECT n, {self._part} AS part, page, line FROM {self._chosen()}").fetchnumpy()
        order = np.argsort(found["n"], kind="stable")
        parts, pages, lines = (np.asarray(found[name])[order] for name in ("part", "page", "line"))
        starts = np.flatnonzero((np.diff(lines, prepend=-9) != 1) | (np.diff(parts, prepend=-1) != 0))
        areas: dict[tuple[str, str], tuple[int, list[str]]] = {}
        for part in np.unique(parts[starts]).tolist():
            origin, own = self._cells.origins[part], np.flatnonzero(parts[starts] == part)
            letter = origin.letter(self._query.columns[0]) or "".join(origin.edges[:1])
            listed = areas.setdefault((origin.document, origin.sheet), (int(pages[starts[own[0]]]), []))[1]
            for run in own[: _MOST_AREAS + 1] if letter else ():
                first, last = lines[starts[run]], lines[starts[run + 1] - 1 if run + 1 < len(starts) else -1]
                listed.append(f"{letter}{first}:{letter}{last}" if last > first else f"{letter}{first}")
        return tuple(
            Place(
                document,
                page,
                f"{sheet}!{','.join([*listed[:_MOST_AREAS], *['…'][: len(listed) > _MOST_AREAS]])}" if listed else "",
            )
            for (document, sheet), (page, listed) in areas.items()
        )


def _require_fit(query: LedgerQuery, width: int) -> None:
    """A caller may have made the query by hand."""

    def is_whole(condition: Condition) -> bool:
        count = len(condition.operands)
        if condition.test == "between":
            return count > 0 and count % 2 == 0
        return condition.test in _WITHOUT_OPERAND or count > 0 or condition.other is not None

    tests = [test for some in get_args(Test) for test in get_args(some)]
    conditions = [*query.conditions, *filter(None, [query.bound])]
    columns = [*query.columns, *query.added, *(one.column for one in query.groups)]
    columns += [column for one in query.conditions for column in (one.column, one.other or 0)]
    if not (
        query.columns
        and 1 <= query.year_end <= 12
        and all(0 <= column < width for column in columns)
        and all(group.step in get_args(Step) for group in query.groups)
        and all(condition.test in tests and is_whole(condition) for condition in conditions)
    ):
        raise UsageError(_UNFIT)


def _total(labels: Sequence[str], row: Sequence[Any]) -> Total:
    value, count, units, subtracted = row
    exact = None if value is None else Decimal(str(value))
    return Total(tuple(labels), exact, count, tuple(sorted(filter(None, units or ()))), subtracted)


def _literal(word: str) -> str:
    return "".join(character if character.isalnum() else rf"\x{{{ord(character):x}}}" for character in word)
