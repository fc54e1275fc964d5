"""Give a table's columns their periods where the reader left those in a row, in the title or under a paragraph."""

import re
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from pincite.domain.dates import MONTH, YEAR, month_number
from pincite.domain.documents import Row, Table
from pincite.domain.periods import years_in

_PARAGRAPH = 160
_SPLIT_YEAR = re.compile(rf"(?<!\d)({YEAR}) ?[/–-] ?(?:20)?(\d\d)\b(?![/-])")


@lru_cache(maxsize=512)
def with_whole_header(table: Table) -> Table:
    """Rows and columns keep their places."""
    columns = table.columns
    if columns and min(map(len, columns)) > _PARAGRAPH:
        own = (re.search(r"(?i)(?:after )?\S+$", column) for column in columns)
        return replace(
            table,
            title=max(columns, key=len).rpartition(" ")[0],
            columns=tuple(found[0] if found else "" for found in own),
        )
    if len(columns) > 2 and all(len(years_in(column)) > 1 and " vs" in column for column in columns):
        # The heading of a column of changes has been spread over its neighbours, whose own year comes last.
        return replace(table, columns=tuple(c if "change" in c.lower() else str(years_in(c)[-1]) for c in columns))
    if sum(bool(years_in(column)) for column in columns) > len(columns) // 2:
        return table
    if dated := _months_across_new_year(table):
        return replace(table, columns=dated)
    if table.rows and _is_a_header(first := table.rows[0]):
        merged = tuple(f"{above} {cell.text}".strip() for above, cell in zip(columns, first.cells, strict=False))
        return replace(table, columns=merged, rows=(Row(""), *table.rows[1:]), units=table.units or first.label)
    trailing = re.search(rf"(?: {YEAR}){{2,}}$", table.title)
    if trailing and not any(columns) and len(years := trailing[0].split()) <= len(columns):
        return replace(table, columns=(*columns[len(years) :], *years), title=table.title[: trailing.start()])
    return table


def _months_across_new_year(table: Table) -> tuple[str, ...]:
    """April to March under "2024/25", or under "2025", lie in two calendar years."""
    months = {at: month_number(c) for at, c in enumerate(table.columns) if re.fullmatch(MONTH, c, re.I)}
    turns = [at for before, at in pairwise(months) if (months[before], months[at]) == (12, 1)]
    heading = f"{table.title} {table.corner}"
    split = [int(first) + 1 for first, last in _SPLIT_YEAR.findall(heading) if (int(first) + 1) % 100 == int(last)]
    if len(turns) != 1 or not (closing := max(split or years_in(heading), default=0)):
        return ()
    return tuple(f"{c} {closing - (at < turns[0])}" if at in months else c for at, c in enumerate(table.columns))


def _is_a_header(row: Row) -> bool:
    dated = [cell for cell in row.cells if re.match(rf"{YEAR}\b", cell.text)]
    is_an_amount = any(cell.number is not None and cell not in dated for cell in row.cells)
    return len(dated) > 1 and not is_an_amount and not years_in(row.label)
