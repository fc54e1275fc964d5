"""Check a running balance against the amounts beside it."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise


def steps_of(
    balances: Sequence[Decimal | None], movements: Sequence[Decimal], turn: int
) -> list[tuple[Decimal, Decimal]]:
    """From each printed balance to the next: how far it moves, and what the amounts between come to."""
    rows, running = [], Decimal(0)
    for balance, movement in list(zip(balances, movements, strict=True))[::turn]:
        running += movement
        if balance is not None:
            rows.append((balance, running))
    return [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(rows)]


def direction_of(balances: Sequence[Decimal | None], movements: Sequence[Decimal]) -> tuple[float, int, int]:
    """The share of the balances that the movements make, with which sign, and 1 or -1 as they run down or up."""
    fits = [(0.0, 1, 1)]
    for turn in (1, -1):
        steps = [(moved, amount) for moved, amount in steps_of(balances, movements, turn) if moved or amount]
        for sign in (1, -1) if len(steps) > 1 else ():
            fits.append((sum(moved == sign * amount for moved, amount in steps) / len(steps), sign, turn))
    return max(fits)
