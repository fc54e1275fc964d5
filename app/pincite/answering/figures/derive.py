"""Quarters, halves and twelve months that a company reports only as parts of its year to date."""

from collections.abc import Iterator

from msgspec.structs import replace

from pincite.answering.evidence.cells import fiscal_period
from pincite.answering.plan.formula import Expression, Need, call
from pincite.domain.documents import Card
from pincite.domain.periods import Period


def derivations(need: Need, card: Card) -> Iterator[Expression]:
    """Ways to work the need out, the most direct first. `card` is a report of its company, for the fiscal calendar."""
    period = fiscal_period(need.period, card) if need.period.month and need.period.months else need.period
    year, length = period.year, (period.months or 12) // 3
    last = period.quarter or length
    if year is None or not length or (period.month and not period.quarter):
        return

    def to_date(quarter: int, years_back: int = 0) -> Need:
        span = Period(year - years_back) if quarter == 4 else Period(year - years_back, quarter, months=3 * quarter)
        return replace(need, period=span)

    def single(quarter: int) -> Need:
        return replace(need, period=Period(year, quarter, months=3))

    if length == 4 and last < 4:
        yield call("-", call("+", to_date(4, 1), to_date(last)), to_date(last, 1))
    if length < last:
        yield call("-", to_date(last), to_date(last - length))
    if length == last < 4:
        yield call("-", to_date(last + 1), single(last + 1))
    if 1 < length == last < 4:
        yield call("+", to_date(last - 1), single(last))
