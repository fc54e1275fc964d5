"""Run a typed query over a ledger's cells in DuckDB, in exact decimals. Every text reaches it as a parameter."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Self, get_args

import duckdb

from pincite.domain.errors import UsageError
from pincite.domain.ledgers import AGES, Condition, Entry, Grouping, LedgerQuery, Step, Tally, Test, Total
from pincite.domain.rights import REDACTED
from pincite.store.database import _OFFLINE
from pincite.store.ledger_cells import LedgerCells

_COMPARISONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "is": "=", "is not": "<>"}
_STEPS = {"month": "strftime({0}, '%Y-%m')", "quarter": "year({0}) || ' Q' || quarter({0})", "year": "year({0})"}
_UNFIT = "The query does not fit the ledger's columns."
_DECIMAL = "DECIMAL(38, 10)"
_MOST_GROUPS, _MOST_AREAS, _MOST_VALUES = 1000, 2000, 300


class Engine:
    """One connection. In the SQL, `t3` is the text of column 3, `v3` its number or date, and `u3` its unit."""

    def __enter__(self) -> Self:
        self._connection = duckdb.connect(config=_OFFLINE)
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

    def load(self, query: LedgerQuery, cells: LedgerCells, joined: LedgerCells | None = None) -> None:
        self._query, self._cells = query, cells
        self._columns = (*cells.ledger.columns, *(joined.ledger.columns if joined else ()))
        self._values: list[object] = []
        _require_fit(query, len(self._columns))
        self._connection.register("ledger", cells.table)
        self._names = set(cells.table.column_names)
        self._source = "ledger"
        if joined and query.join:
            self._connection.register("joined", joined.table)
            width, own = len(cells.ledger.columns), (n for n in joined.table.column_names if n[1:].isdigit())
            renamed = {name: f"{name[0]}{int(name[1:]) + width}" for name in own}
            picked = (
                f"coalesce(j.{n}, '') AS {new}" if n[0] == "t" else f"j.{n} AS {new}" for n, new in renamed.items()
            )
            self._names |= set(renamed.values())
            key, column = f"j.t{query.join.key:d}", f"l.t{query.join.column:d}"
            self._source = (
                f"(SELECT l.*, {', '.join(picked)}, j.n IS NULL AS unjoined FROM ledger l"
                f" LEFT JOIN joined j ON lower({column}) = lower({key}) AND {key} <> '')"
            )

    def tally(self, entries: int) -> Tally:
        if unreadable := self._unreadable():
            return Tally(unreadable=unreadable)
        query, (measure, result) = self._query, self._result()
        signs = f"min({measure}) < 0 AND max({measure}) > 0" if query.operation in ("sum", "average") else "false"
        ((*whole, is_net),) = self._all(f"SELECT {result}, {signs} FROM {self._chosen()}")
        groups = self._groups(result) if query.groups else []
        return Tally(
            rows=whole[1],
            whole=_total((), whole),
            groups=tuple(total for total, _ in groups),
            group_count=groups[0][1] if groups else 0,
            entries=self.entries(entries),
            place=self._place(whole[1]),
            is_net=bool(is_net),
            unjoined=self._all(f"SELECT count(*) FROM {self._source} WHERE unjoined")[0][0] if query.join else 0,
        )

    def entries(self, limit: int | None, group: Sequence[str] = ()) -> tuple[Entry, ...]:
        """The rows in the query's order. `group` has the labels of one of its groups."""
        query, count = self._query, len(self._columns)
        texts = ", ".join(f"t{index}" for index in range(count))
        values = ", ".join(f"v{index}" if f"v{index}" in self._names else "NULL" for index in range(count))
        order = {"duplicates": f"{self._compared()}, n", "opening": "turn", "closing": "turn DESC"}.get(
            query.operation, "n"
        )
        if query.operation == "rows" and query.order:
            order = f"{self._measure()} {'DESC' if query.order == 'top' else 'ASC'}, n"
        rows = self._all(
            f"SELECT page, line, {texts}, {values} FROM {self._within(group)}"
            f" ORDER BY {order}" + ("" if limit is None else f" LIMIT {limit:d}")
        )
        return tuple(self._cells.entry(row[0], row[1], row[2 : 2 + count], row[2 + count :]) for row in rows)

    def count(self, group: Sequence[str]) -> int:
        return int(self._all(f"SELECT count(*) FROM {self._within(group)}")[0][0])

    def _within(self, group: Sequence[str]) -> str:
        labelled = zip(self._query.groups, group, strict=False)
        tests = (f"lower({self._label(one)}) = lower({self._bound(label)})" for one, label in labelled)
        return f"{self._chosen()} WHERE {' AND '.join(tests) or 'true'}"

    def _all(self, statement: str) -> list[Any]:
        values, self._values = self._values, []
        try:
            return self._connection.execute(statement, values).fetchall()
        except (
            duckdb.BinderException,
            duckdb.ConversionException,
            duckdb.OutOfRangeException,
            duckdb.InvalidInputException,
        ) as error:
            raise UsageError(_UNFIT) from error

    def _bound(self, value: object, kind: str = "text") -> str:
        self._values.append(value)
        return f"${len(self._values)}::" + {"text": "VARCHAR", "date": "DATE"}.get(kind, _DECIMAL)

    def _chosen(self) -> str:
        query = self._query
        tests = [self._test(condition) for condition in query.conditions]
        tests += [f"{self._measure()} IS NOT NULL"] * (query.operation in ("opening", "closing") or self._ranks_rows())
        repeated = ""
        if query.operation == "duplicates":
            tests += [f"t{column:d} <> ''" for column in query.columns]
            repeated = f" QUALIFY count(*) OVER (PARTITION BY {self._compared()}) > 1"
        return f"(SELECT * FROM {self._source} WHERE {' AND '.join(tests) or 'true'}{repeated})"

    def _ranks_rows(self) -> bool:
        return self._query.operation == "rows" and bool(self._query.order)

    def _compared(self) -> str:
        """ "INV-07" and "inv 07" are the same reference."""
        return ", ".join(
            f"v{c:d}" if f"v{c:d}" in self._names else rf"regexp_replace(lower(t{c:d}), '[^\pL\pN]', '', 'g')"
            for c in self._query.columns
        )

    def _test(self, condition: Condition) -> str:
        text, kind, test = f"t{condition.column:d}", self._columns[condition.column].kind, condition.test
        if test in ("blank", "filled"):
            return f"({text} = '' OR {text} = '-')" if test == "blank" else f"{text} NOT IN ('', '-')"
        if kind != "text":
            return self._comparison(f"v{condition.column:d}", condition, kind)
        if test in ("is", "is not"):
            return f"{text} {'NOT ' * (test == 'is not')}IN ({', '.join(map(self._bound, condition.operands))})"
        phrases = (r"[^\pL\pN]*".join(map(_literal, re.findall(r"[^\W_]+", one))) for one in condition.operands)
        pattern = self._bound(rf"(?i)(?:^|[^\p{{Latin}}\pN])(?:{'|'.join(phrases)})(?:$|[^\p{{Latin}}\pN])")
        return f"{'NOT ' * (test == 'has not')}regexp_matches(strip_accents({text}), strip_accents({pattern}))"

    def _comparison(self, value: str, condition: Condition, kind: str) -> str:
        operands = [self._bound(operand, kind) for operand in condition.operands]
        if condition.test == "between":
            return f"{value} BETWEEN {operands[0]} AND {operands[1]}"
        if condition.test not in _COMPARISONS:
            raise UsageError(_UNFIT)
        other = operands[0] if condition.other is None else f"v{condition.other:d}"
        return f"{value} {_COMPARISONS[condition.test]} {other}"

    def _measure(self) -> str:
        first, *less = (f"v{column:d}" for column in self._query.columns[:2])
        return f"(coalesce({first}, 0) - coalesce({less[0]}, 0))" if less else first

    def _result(self) -> tuple[str, str]:
        """The measure of one row; and the value, row count, units and subtracted part of a set of rows."""
        query, measure = self._query, self._measure()
        first, is_amount = query.columns[0], query.operation in ("sum", "average", "opening", "closing")
        value = {
            "sum": f"sum({measure})",
            "average": f"sum({measure}) / count({measure})",
            "distinct": f"count(DISTINCT lower(nullif(t{first:d}, '')))",
            "opening": f"arg_min({measure} - movement, turn)",
            "closing": f"arg_max({measure}, turn)",
        }.get(query.operation, "count(*)")
        marked = [f"upper(t{i})" for i, column in enumerate(self._columns) if column.role == "currency"]
        marked = marked[:1] if self._columns[first].unit == "" else []
        marked = [f"u{first:d}"] if f"u{first:d}" in self._names else marked
        has_units = marked and (is_amount or (self._ranks_rows() and self._columns[first].kind != "date"))
        units = f"list(DISTINCT {marked[0]})" if has_units else "[]"
        subtracted = f"sum(v{query.columns[1]:d})" if query.operation == "sum" and query.columns[1:] else "NULL"
        return measure, f"{value} AS result, count(*), {units}, {subtracted}"

    def _label(self, group: Grouping) -> str:
        if group.step == "value":
            return f"t{group.column:d}"
        day = f"v{group.column:d}"
        if group.step != "age":
            return f"coalesce(({_STEPS[group.step].format(day)})::VARCHAR, '')"
        age = f"least(greatest(ceil(({self._bound(group.as_of, 'date')} - {day}) / 30), 0), {len(AGES) - 1})::INT"
        return f"CASE WHEN {day} IS NULL THEN '' ELSE {list(AGES)}[{age} + 1] END"

    def _groups(self, result: str) -> list[tuple[Total, int]]:
        query = self._query
        names = [f"g{index}" for index in range(len(query.groups))]
        labels = ", ".join(f"{self._label(group)} AS {name}" for group, name in zip(query.groups, names, strict=True))
        keys = [
            f"min(v{group.column:d}){' DESC' * (group.step == 'age')}"
            if f"v{group.column:d}" in self._names and len(names) == 1
            else f"list_position({list(AGES)}, min({name}))"
            if group.step == "age"
            else f"min({name})"
            for group, name in zip(query.groups, names, strict=True)
        ]
        if query.order or (len(names) == 1 and self._columns[query.groups[0].column].kind == "text"):
            keys.insert(0, f"result {'ASC' if query.order == 'bottom' else 'DESC'} NULLS LAST")
        having = self._comparison("result", query.bound, "number") if query.bound else "true"
        rows = self._all(
            f"SELECT count(*) OVER (), {result}, {', '.join(f'min({name})' for name in names)}"
            f" FROM (SELECT *, {labels} FROM {self._chosen()}) GROUP BY {', '.join(f'lower({n})' for n in names)}"
            f" HAVING {having} ORDER BY {', '.join(keys)} LIMIT {_MOST_GROUPS}"
        )
        return [(_total(row[5:], row[1:5]), row[0]) for row in rows]

    def _unreadable(self) -> str:
        """The first cell that has no usable value in a row which the other conditions do not rule out."""
        query = self._query

        def unusable(column: int) -> str:
            if f"v{column:d}" in self._names:
                return f"(v{column:d} IS NULL AND t{column:d} NOT IN ('', '-'))"
            return f"contains(t{column:d}, '{REDACTED}')"

        used = [] if query.operation == "count" or (query.operation == "rows" and not query.order) else [*query.columns]
        used += [group.column for group in query.groups] + ([query.join.column] if query.join else [])
        tests = []
        for condition in query.conditions:
            own = [condition.column, *([] if condition.other is None else [condition.other])]
            tests.append(f"({' OR '.join([self._test(condition), *map(unusable, own)])})")
            used += own
        if not used:
            return ""
        first = f"CASE {' '.join(f'WHEN {unusable(column)} THEN {column:d}' for column in used)} END"
        found = self._all(
            f"SELECT page, line, {first} AS at_fault FROM {self._source}"
            f" WHERE {' AND '.join([*tests, 'at_fault IS NOT NULL'])} ORDER BY n LIMIT 1"
        )
        return next((self._cells.cell_name(page, line, at, self._columns[at].name) for page, line, at in found), "")

    def _place(self, count: int) -> str:
        letters, column = self._cells.letters, self._query.columns[0]
        if not letters or not count:
            return ""
        letter = letters[column if column < len(letters) else 0]
        if count == self._cells.ledger.rows and not self._cells.ledger.totals:
            areas = self._all("SELECT min(line), max(line) FROM ledger")
        else:
            areas = self._all(
                "SELECT min(line), max(line) FROM (SELECT line, line - row_number() OVER (ORDER BY line) AS run"
                f" FROM {self._chosen()}) GROUP BY run ORDER BY 1 LIMIT {_MOST_AREAS + 1}"
            )
        listed = [f"{letter}{first}" + f":{letter}{last}" * (last > first) for first, last in areas[:_MOST_AREAS]]
        return f"{self._cells.ledger.sheet}!{','.join(listed)}" + ",…" * (len(areas) > _MOST_AREAS)


def _require_fit(query: LedgerQuery, width: int) -> None:
    """A caller may have made the query by hand."""
    conditions = [*query.conditions, *filter(None, [query.bound])]
    columns = [*query.columns, *(one.column for one in query.groups), *(one.column for one in query.conditions)]
    operands = {"blank": 0, "filled": 0, "between": 2}
    if not (
        query.columns
        and all(0 <= column < width for column in columns)
        and all(group.step in get_args(Step) for group in query.groups)
        and all(
            c.test in get_args(Test) and len(c.operands) >= operands.get(c.test, c.other is None) for c in conditions
        )
    ):
        raise UsageError(_UNFIT)


def _total(labels: Sequence[str], row: Sequence[Any]) -> Total:
    value, count, units, subtracted = row
    exact = None if value is None else Decimal(str(value))
    return Total(tuple(labels), exact, count, tuple(sorted(filter(None, units or ()))), subtracted)


def _literal(word: str) -> str:
    return "".join(character if character.isalnum() else rf"\x{{{ord(character):x}}}" for character in word)
