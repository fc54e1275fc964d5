"""Draw a sample of a ledger's rows. Chance comes from SHA-256, so a seed gives the same rows on any machine."""

import hashlib
import heapq
from bisect import bisect_right
from collections.abc import Mapping
from decimal import Decimal
from itertools import accumulate
from typing import get_args

from pincite.books.lists import as_number, listing_of
from pincite.domain.errors import UsageError
from pincite.domain.examinations import Drawn, Sample, SampleMethod
from pincite.domain.numbers import rounded
from pincite.gate.task import Task

_BYTES = 8


def draw(task: Task, table: str, size: int, seed: int, method: SampleMethod, amount: str | None) -> Sample:
    if size < 1:
        raise UsageError("A sample has at least one row.")
    if method not in get_args(SampleMethod):
        raise UsageError(f"{method} is no method. They are: {', '.join(get_args(SampleMethod))}.")
    listing = listing_of(task, [table], table)
    is_measured = method == "monetary" or amount is not None or listing.ledger.amount is not None
    measure = listing.main_measure(amount) if is_measured else ()
    amounts = listing.amounts(measure) if measure else [None] * len(listing.entries)
    sizes = {at: abs(value) for at, value in enumerate(amounts) if value}
    notes, certain, interval = [*listing.left_out, *listing.ledger.doubts], list[int](), None
    if method == "monetary":
        listing.unit(measure)
        population = len(sizes)
        if nil := len(amounts) - population:
            notes.append(f"Rows with no amount or a nil one cannot be drawn: {nil:,}.")
        certain, others, interval = _by_monetary_unit(sizes, size, seed)
    else:
        population = len(amounts)
        others = heapq.nsmallest(size, range(population), key=lambda at: _chance(seed, at + 1))
    if size >= population:
        notes.append(f"There are only {population:,} rows to draw from, so all are taken.")
    days, words = listing.days(listing.ledger.with_role("date")), listing.descriptions()
    items = (
        Drawn(
            *(at + 1, words[at], days[at], None if (value := amounts[at]) is None else as_number(value)),
            *(listing.entries[at].cells, (listing.citation(listing.entries[at]),), is_certain),
        )
        for at, is_certain in sorted([*((at, True) for at in certain), *((at, False) for at in others)])
    )
    return Sample(
        *(listing.name, listing.documents, method, seed, tuple(c.name for c in listing.columns), tuple(items)),
        population=population,
        measure=" - ".join(listing.columns[at].name for at in measure),
        total=as_number(sum(sizes.values(), Decimal(0))) if method == "monetary" else None,
        interval=None if interval is None else as_number(rounded(interval, 2)),
        notes=tuple(notes),
        trace=task.id,
    )


def _chance(seed: int, row: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed}:{row}".encode()).digest()[:_BYTES])


def _by_monetary_unit(
    sizes: Mapping[int, Decimal], size: int, seed: int
) -> tuple[list[int], list[int], Decimal | None]:
    """The rows as large as the interval are all taken. Of the rest, those that hold every so many units of money."""
    if size >= len(sizes):
        return list(sizes), [], None
    certain, total = list[int](), sum(sizes.values(), Decimal(0))
    for at in heapq.nlargest(size, sizes, key=sizes.__getitem__):
        if sizes[at] * (size - len(certain)) < total:
            break
        certain.append(at)
        total -= sizes[at]
    rest, count = sorted(sizes.keys() - certain), size - len(certain)
    ends, interval = list(accumulate(sizes[at] for at in rest)), total / count
    start = interval * _chance(seed, 0) / 256**_BYTES
    return certain, [rest[bisect_right(ends, start + interval * step)] for step in range(count)], interval
