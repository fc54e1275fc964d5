"""Filter and add up a ledger's rows in DuckDB, in memory and in exact decimals."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

import duckdb

from pincite.store.database import _OFFLINE

Value = str | Decimal | date
Operator = Literal["in", "not in", "<", "<=", ">", ">="]
_PLACES = Decimal("1e-10")


class Test(NamedTuple):
    values: Sequence[Value | None]
    """One for each row."""
    operator: Operator
    operands: Sequence[Value]


def filtered_sum(amounts: Sequence[Decimal | None], tests: Sequence[Test]) -> tuple[list[int], Decimal]:
    """The positions of the rows that pass every test, and the sum of their amounts."""
    import pyarrow

    def column(values: Sequence[Value | None], like: Value) -> object:
        if not isinstance(like, Decimal):
            return pyarrow.array(values, pyarrow.date32() if isinstance(like, date) else pyarrow.string())
        # Through text, because Arrow refuses a decimal with more places than its column.
        texts = [f"{value:.10f}" if isinstance(value, Decimal) else None for value in values]
        return pyarrow.array(texts, pyarrow.string()).cast(pyarrow.decimal128(38, 10))

    columns = {"position": pyarrow.array(range(len(amounts))), "amount": column(amounts, _PLACES)}
    conditions = ["true"]
    parameters: list[Value] = []
    for number, test in enumerate(tests):
        columns[f"c{number}"] = column(test.values, test.operands[0])
        conditions.append(f"c{number} {test.operator} ({', '.join('?' * len(test.operands))})")
        parameters += test.operands
    query = f"SELECT list(position ORDER BY position), sum(amount) FROM ledger WHERE {' AND '.join(conditions)}"
    with duckdb.connect(config=_OFFLINE) as connection:
        connection.register("ledger", pyarrow.table(columns))
        positions, total = connection.execute(query, parameters).fetchall()[0]
    return positions or [], total or Decimal(0)
