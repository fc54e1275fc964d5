"""Make one ledger of several with the same columns, and make rows of periods that were printed as columns."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
from msgspec.structs import replace

from pincite.domain.basis import bases_named
from pincite.domain.days import DECEMBER, Written, days_named, plainly_in, without_periods
from pincite.domain.ledgers import UNDATED, Grain, Ledger, LedgerColumn, Source, UnlikeTablesError, table_name
from pincite.retrieval.ledgers import aligned, role_named, widened
from pincite.store.ledger_cells import ORDINARY, LedgerCells, Origin, with_counts

_OWN = ("page", "line", "aside")
_FEW_COLUMNS = 8


def _constant(value: object, count: int, kind: Any = None) -> Any:
    return pyarrow.repeat(pyarrow.scalar(value, kind), count)


def _moved(table: Any, places: dict[int, int]) -> dict[str, Any]:
    """Some columns under their new numbers."""
    names = ((f"{letter}{new}", f"{letter}{old}") for new, old in places.items() for letter in "tvu")
    return {new: table[old] for new, old in names if old in table.column_names}


def _stacked(parts: Sequence[dict[str, Any]]) -> Any:
    table = pyarrow.concat_tables(map(pyarrow.table, parts), promote_options="default")
    return table.append_column("n", pyarrow.array(np.arange(len(table), dtype=np.int32)))


def _grain(period: Written) -> Grain:
    return "month" if period.month else "quarter" if period.months == 3 else "year"


def _period_columns(ledger: Ledger) -> tuple[dict[int, date], Grain]:
    """The first day of each column that is headed by a period, of the length that most of them have."""
    headed = {at: plainly_in(c.name) for at, c in enumerate(ledger.columns) if c.kind == "number" and not c.is_derived}
    periods = {at: found[0] for at, found in headed.items() if len(found) == 1 and found[0].months != 6}
    grain: Grain = next((grain for grain, _ in Counter(map(_grain, periods.values())).most_common(1)), "year")
    periods = {at: period for at, period in periods.items() if _grain(period) == grain}
    # Months without a year end in the year of the title, and may start in the one before.
    titled = days_named(f"{ledger.title} {ledger.document.rpartition('/')[2]}")
    year, later, starts = titled.last.year if titled else UNDATED, DECEMBER, {}
    is_ascending = sum(a.month < b.month for a, b in pairwise(periods.values())) > 1
    for at, period in reversed(periods.items()):
        year, later = year - (is_ascending and period.month > later), period.month
        if days := period._replace(year=period.year or year, day=0).days():
            starts[at] = days.first
    return dict(sorted(starts.items())), grain


def by_period(cells: LedgerCells) -> LedgerCells | None:
    """None unless it has columns of several periods. Other columns of figures, such as their total, are left out."""
    ledger, table, (origin,) = cells.ledger, cells.table, cells.origins
    starts, grain = _period_columns(ledger)
    days = sorted(set(starts.values()))
    if len(days) < 2 or ledger.with_role("date") is not None:
        return None
    named = {at: without_periods(ledger.columns[at].name).strip(" -:,()") for at in starts}
    # "2019 Actual", "2020 Estimate" and "2021 Request" are each a figure of its own, and no series.
    if len(starts) <= _FEW_COLUMNS and len(starts) < len(days) * len(set(named.values())):
        return None
    is_single = len(days) == len(starts)
    named = dict.fromkeys(named, "") if is_single else named
    if len({(named[at], day) for at, day in starts.items()}) < len(starts):
        return None
    measures = list(dict.fromkeys(named.values()))
    labels = [at for at, column in enumerate(ledger.columns) if column.kind in ("text", "date")]
    columns = [
        *(ledger.columns[at] for at in labels),
        LedgerColumn("Period", "date", role="period", grain=grain, is_derived=True),
    ]
    for measure in measures:
        like = ledger.columns[next(at for at in named if named[at] == measure)]
        columns.append(replace(like, name=measure or "Amount", role=role_named(measure, "number")))
    parts, origins, count = [], [], len(table)
    for part, day in enumerate(days):
        own = {len(labels) + 1 + measures.index(named[at]): at for at in starts if starts[at] == day}
        header, places = ledger.columns[min(own.values())].name, dict(enumerate(labels)) | own
        period = plainly_in(header)[0]
        parts.append(
            {f"t{at}": _constant("", count) for at in range(len(columns))}
            | _moved(table, places)
            | {name: table[name] for name in _OWN}
            | {f"t{len(labels)}": _constant(header if is_single else header[period.start : period.end], count)}
            | {f"v{len(labels)}": _constant(day, count), "part": _constant(part, count, pyarrow.int32())}
        )
        letters = tuple(origin.letter(places[at]) if at in places else "" for at in range(len(columns)))
        leading = tuple(at for at, old in enumerate(labels) if at == old and not columns[at].is_derived)
        edges = tuple(filter(None, (letters[min(own)], letters[max(own)])))
        origins.append(origin._replace(letters=letters, quoted=leading, edges=edges))
    stacked, first = _stacked(parts), len(labels) + 1
    roles = [column.role for column in columns]
    amount = first + next((at for at, name in enumerate(measures) if bases_named(name) == ("actual",)), 0)
    if "debit" in roles and "credit" in roles:
        debit, credit, amount = roles.index("debit"), roles.index("credit"), len(columns)
        sides = (pyarrow.compute.fill_null(stacked[f"v{at}"], 0) for at in (debit, credit))
        signed = pyarrow.compute.subtract(*sides).cast(stacked[f"v{debit}"].type)
        stacked = stacked.append_column(f"v{amount}", signed).append_column(f"t{amount}", signed.cast(pyarrow.string()))
        name = f"{columns[debit].name} less {columns[credit].name}"
        columns.append(replace(columns[debit], name=name, role="signed", is_derived=True))
    columns[amount] = replace(columns[amount], role=columns[amount].role or "amount")
    is_a_year = grain == "month" and len(days) == 12 and (days[-1] - days[0]).days < 365
    turned = replace(
        ledger,
        columns=tuple(columns),
        rows=ledger.rows * len(days),
        amount=amount,
        is_by_period=True,
        year_end=ledger.year_end or (days[-1].month if is_a_year else 0),
    )
    return LedgerCells(with_counts(turned, stacked), tuple(origins), stacked)


def source_of(ledger: Ledger) -> Source:
    """With the period of its sheet's name, or else of its file's."""
    sheet, file = ledger.sheet.strip("'"), ledger.document.rpartition("/")[2].rpartition(".")[0]
    days = days_named(sheet) or (days_named(f"{sheet} {file}") if plainly_in(sheet) else days_named(file))
    return Source(ledger.document, ledger.position, ledger.sheet, *(days or (None, None)))


def _with_blanks(cells: LedgerCells, wider: Ledger) -> LedgerCells:
    table = cells.table
    for at in range(len(cells.ledger.columns), len(wider.columns)):
        table = table.append_column(f"t{at}", _constant("", len(table)))
    return LedgerCells(wider, cells.origins, table)


def combined(tables: Sequence[LedgerCells]) -> LedgerCells:
    """The columns are the first one's, and one more that names each row's file."""
    tables = [*map(_with_blanks, tables, widened([one.ledger for one in tables]))]
    first, width = tables[0].ledger, len(tables[0].ledger.columns)
    columns, parts, origins = list(first.columns), [], list[Origin]()
    names = [table_name(one.ledger.document, one.ledger.sheet) for one in tables]
    if len({one.ledger.document for one in tables}) == 1:
        names = [one.ledger.sheet.strip("'") or first.document for one in tables]
    day = first.with_role("date")
    opening = sorted(range(len(tables)), key=lambda at: day is not None and str(tables[at].ledger.columns[day].first))
    for at, (name, (ledger, own, table)) in enumerate(zip(names, tables, strict=True)):
        if (places := aligned(first, ledger)) is None:
            raise UnlikeTablesError(f"{ledger.name} has other columns than {first.name}, so they are not one ledger.")
        part = _moved(table, dict(enumerate(places))) | {
            key: table[key] for key in (*_OWN, "movement") if key in table.column_names
        }
        part[f"t{width}"] = _constant(name, len(table))
        part["aside"] = pyarrow.array(np.array([*np.argsort(places), ORDINARY], np.int32)[table["aside"].to_numpy()])
        own_parts = table["part"].to_numpy() if "part" in table.column_names else np.zeros(len(table), np.int32)
        part["part"] = pyarrow.array(own_parts + len(origins))
        if "turn" in table.column_names:
            part["turn"] = pyarrow.compute.add(table["turn"], opening.index(at) << 32)
        for new, theirs in ((new, ledger.columns[old]) for new, old in enumerate(places)):
            if not columns[new].filled or theirs.kind == "balance":
                columns[new] = replace(theirs, name=columns[new].name)
            if theirs.name not in (columns[new].name, *columns[new].other_names):
                columns[new] = replace(columns[new], other_names=(*columns[new].other_names, theirs.name))
            if theirs.unit and f"u{new}" not in part:
                part[f"u{new}"] = _constant(theirs.unit, len(table))
        parts.append(part)
        origins += [
            o._replace(letters=tuple(map(o.letter, places)), quoted=tuple(map(places.index, o.quoted))) for o in own
        ]
    stacked = _stacked(parts)
    for name in (name for name in stacked.column_names if name[0] == "u"):
        if len(units := stacked[name].drop_null().unique()) < 2:
            stacked, columns[int(name[1:])] = (
                stacked.drop_columns(name),
                replace(columns[int(name[1:])], unit=units[0].as_py()),
            )
    is_basis = len({bases_named(name.rpartition("/")[2]) for name in names} - {()}) > 1
    columns.append(LedgerColumn("File", "text", role="basis" if is_basis else "file", is_derived=True))
    repeated = np.zeros(len(stacked), bool) if is_basis or day is None else _repeated(tables, stacked, day)
    ledgers = [one.ledger for one in tables]
    whole = replace(
        first,
        columns=tuple(columns),
        rows=sum(one.rows for one in ledgers) - int(repeated.sum()),
        totals=sum(one.totals for one in ledgers),
        void=sum(one.void for one in ledgers),
        repeated=int(repeated.sum()),
        sources=tuple(replace(source_of(one), label=name) for one, name in zip(ledgers, names, strict=True)),
        doubts=tuple(f"In {one.name}, {doubt}" for one in ledgers for doubt in one.doubts),
    )
    stacked = stacked.append_column("repeated", pyarrow.array(repeated)) if whole.repeated else stacked
    return LedgerCells(with_counts(whole, stacked), tuple(origins), stacked)


def _repeated(tables: Sequence[LedgerCells], stacked: Any, day: int) -> Any:
    """The rows that an earlier file has too. One that a file has twice is repeated only as often as it stood there."""
    ledger, repeated = tables[0].ledger, np.zeros(len(stacked), bool)
    dated = [one.ledger.columns[one.ledger.with_role("date") or 0] for one in tables]
    spans = sorted((column.first, column.last) for column in dated if column.first and column.last)
    shared = [(b[0], min(a[1], b[1])) for at, a in enumerate(spans) for b in spans[at + 1 :] if b[0] <= a[1]]
    if not shared:
        return repeated
    field = pyarrow.compute.field(f"v{day}")
    rows = stacked.filter((field >= min(start for start, _ in shared)) & (field <= max(end for _, end in shared)))
    # Each export numbers its own rows.
    compared = (at for at, column in enumerate(ledger.columns) if column.name.lower() not in ("#", "row", "line", "no"))
    keys = [rows[f"v{at}" if f"v{at}" in rows.column_names else f"t{at}"].to_pylist() for at in compared]
    seen: Counter[tuple[int, object]] = Counter()
    most: dict[object, int] = {}
    for n, part, aside, key in zip(
        *(rows[name].to_pylist() for name in ("n", "part", "aside")), zip(*keys, strict=True), strict=True
    ):
        seen[part, key] += 1
        repeated[n] = aside == ORDINARY and seen[part, key] <= most.get(key, 0)
        most[key] = max(most.get(key, 0), seen[part, key])
    return repeated
