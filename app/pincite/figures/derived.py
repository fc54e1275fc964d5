"""Periods that are printed only in parts: quarters and halves of a year to date, and years of months or quarters."""

from collections.abc import Iterator, Sequence

from pincite.domain.periods import Period
from pincite.figures.cells import fiscal_period
from pincite.figures.labels import label_terms
from pincite.figures.lines import Operand
from pincite.figures.worked import Applied, Worked

# What stands at a date cannot be added up over time.
_STOCKS = label_terms("balance closing opening outstanding headcount employees shares average rate price assets")
_Parts = Sequence[tuple[int, Period]]


def derived(wanted: Period, family: Sequence[Operand]) -> Operand | None:
    """`family` holds one thing's figures, for whatever periods."""
    first = family[0]
    is_stock = first.figure.statement == "balance" or _STOCKS & (first.line.terms | first.terms)
    if first.figure.kind != "amount" or (is_stock and first.figure.statement not in ("income", "cash_flow")):
        return None
    period = fiscal_period(wanted, first.line.document.card) if wanted.month and wanted.months else wanted
    for parts in _ways(period):
        found = [next((o for o in family if o.printed and o.fit(part) == 1), None) for _, part in parts]
        operands = [operand for operand in found if operand]
        if len(set(operands)) < len(parts):
            continue
        added = tuple(operand.worked for operand, (sign, _) in zip(operands, parts, strict=True) if sign > 0)
        worked: Worked = Applied("sum", added) if len(added) > 1 else added[0]
        if len(added) < len(parts):
            worked = Applied("-", (worked, operands[-1].worked))
        assert isinstance(worked, Applied)
        note = f"The figure for {wanted} is not printed, so it is worked out from its parts."
        worked = worked._replace(period=wanted, note=note)
        return Operand(worked, first.line, operands[0].figure, wanted, first.age, first.terms, first.near)
    return None


def _ways(period: Period) -> Iterator[_Parts]:
    """The most direct first. Only the last part is ever taken off."""
    year, length = period.year, (period.months or 12) // 3
    last = period.quarter or length
    if year is None or not length or (period.month and not period.quarter):
        return

    def to_date(quarter: int, years_back: int = 0) -> Period:
        return Period(year - years_back) if quarter == 4 else Period(year - years_back, quarter, months=3 * quarter)

    def single(quarter: int) -> Period:
        return Period(year, quarter, months=3)

    if length == 4 and last < 4:
        yield (1, to_date(4, 1)), (1, to_date(last)), (-1, to_date(last, 1))
    if length < last:
        yield (1, to_date(last)), (-1, to_date(last - length))
    if length == last < 4:
        yield (1, to_date(last + 1)), (-1, single(last + 1))
    if 1 < length == last:
        yield (1, to_date(last - 1)), (1, single(last))
    if 1 < length <= last:
        yield [(1, single(quarter)) for quarter in range(last - length + 1, last + 1)]
    if length <= last:
        yield [(1, Period(year, month=month)) for month in range(3 * (last - length) + 1, 3 * last + 1)]
