"""Find a ledger's running balance, and check it against the amounts beside it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations, pairwise

from msgspec.structs import replace

from pincite.gate.tools.ledger_draft import SAMPLE, ZERO, Draft
from pincite.store.ledger_cells import ORDINARY

BALANCE = re.compile("balance|saldo", re.I)
_PROVES_A_BALANCE = 0.6


def find_balance(draft: Draft) -> None:
    """A column that moves from row to row by the amounts beside it."""
    numeric, given = draft.of_kind("number"), draft.with_role("balance")
    printed = [at for at in numeric if not draft.columns[at].is_derived and at not in draft.given]
    named = [at for at in printed if BALANCE.search(draft.columns[at].name)]
    likely = [] if draft.day is None else [*dict.fromkeys([*named, *printed[::-1][:2]])]
    is_two_sided = draft.with_role("debit") is not None and draft.with_role("credit") is not None
    for column in likely if given is None else [given]:
        balances, others = draft.data[f"v{column}"][:SAMPLE], [at for at in numeric if at != column][-6:]
        ways = [(one, None, 0) for one in others] + [
            (*pair, sign) for pair in combinations(others, 2) for sign in (-1, 1)
        ]
        fits = [
            (_direction_of(balances, draft.movements(a, b, SAMPLE, sign)), (a, b, None, sign)) for a, b, sign in ways
        ]
        (agreeing, sign, turn), way = max(fits, key=lambda fit: fit[0][0], default=((0.0, 0, 0), (0, 0, None, 0)))
        if agreeing > _PROVES_A_BALANCE:
            _run_balance(draft, column, [sign * amount for amount in draft.movements(*way)], turn)
            return
        if column == given or (column in named and (is_two_sided or "running" in draft.columns[column].name.lower())):
            days = [day for day in draft.data.get(f"v{draft.day}", ()) if day]
            _run_balance(draft, column, None, -1 if days and days[0] > days[-1] else 1)
            return


def _run_balance(draft: Draft, column: int, movements: list[Decimal] | None, turn: int) -> None:
    balances = draft.data[f"v{column}"]
    draft.columns[column] = replace(draft.columns[column], kind="balance", role="balance")
    draft.data["turn"] = [turn * at for at in range(len(balances))]
    if movements is None:
        draft.doubts.append(f"{draft.columns[column].name} does not follow from the amounts beside it.")
        return
    draft.data["movement"] = movements
    if draft.with_role("section") is None and draft.with_role("account") is None:
        live = [
            amount if aside == ORDINARY else ZERO for amount, aside in zip(movements, draft.data["aside"], strict=True)
        ]
        if breaks := sum(moved != amount for moved, amount in _steps_of(balances, live, turn)):
            draft.doubts.append(
                f"{draft.columns[column].name} does not follow from the amounts in {breaks:,} of the rows, "
                "so rows may be missing or misread."
            )


def _steps_of(
    balances: Sequence[Decimal | None], movements: Sequence[Decimal], turn: int
) -> list[tuple[Decimal, Decimal]]:
    """From each printed balance to the next: how far it moves, and what the amounts between come to."""
    rows, running = [], Decimal(0)
    for balance, movement in list(zip(balances, movements, strict=True))[::turn]:
        running += movement
        if balance is not None:
            rows.append((balance, running))
    return [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(rows)]


def _direction_of(balances: Sequence[Decimal | None], movements: Sequence[Decimal]) -> tuple[float, int, int]:
    """The share of the balances that the movements make, with which sign, and 1 or -1 as they run down or up."""
    fits = [(0.0, 1, 1)]
    for turn in (1, -1):
        steps = [(moved, amount) for moved, amount in _steps_of(balances, movements, turn) if moved or amount]
        for sign in (1, -1) if len(steps) > 1 else ():
            fits.append((sum(moved == sign * amount for moved, amount in steps) / len(steps), sign, turn))
    return max(fits)
