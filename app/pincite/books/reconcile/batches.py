"""Match one row with the several that it adds up: by a reference, by a party's name, or as a day's run of payments."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain

from pincite.books.reconcile.board import Board, grouped, references_clash
from pincite.books.reconcile.names import Likeness
from pincite.books.reconcile.pairs import nearest
from pincite.books.reconcile.sides import LEFT, RIGHT, Row, total_of

_MOST_SEARCHED = 16
_TOO_FEW_FOR_CHANCE = 8
_MOST_WHOLES = 40
"""Among more open rows near one day, some would add up by chance."""
_MOST_SHARING = 50
_MOST_OF_A_PARTY = 200
_FEWEST_IN_A_RUN = 3
_RUN = re.compile(r"\b(?:run|batch|bulk|items|multiple|payments|takings|sammel\w+)\b", re.I)


def by_reference(board: Board) -> None:
    for side in (LEFT, RIGHT):
        holders = _holders(board, 1 - side)
        sharers = _holders(board, side)
        for whole in list(board.open[side]):
            # A remittance names each of its invoices, and each payment of a run has the run's number.
            own = [holders[code] for code in whole.codes if code in holders and len(sharers[code]) <= _MOST_SHARING]
            for rows in [*own, list(chain(*own))] if own[1:] else own:
                parts = board.still_open(dict.fromkeys(rows))
                if len({board.party_of(row) for row in parts}) == 1 and board.likeness(whole, parts[0]) < 0:
                    continue
                if len(parts) > 1 and total_of(parts) == whole.amount:
                    _take(board, whole, parts, "They share a reference.", suggested=False)
                    break
    for left, right in board.sharing(lambda row: row.codes):
        is_few = 2 < len(left) + len(right) <= _MOST_SHARING
        if is_few and total_of(left) == total_of(right) and board.likeness(left[0], right[0]) >= Likeness.UNKNOWN:
            note = f"{len(left)} on the left and {len(right)} on the right add up to the same. They share a reference."
            board.take([*left, *right], "batch", note)


def _holders(board: Board, side: int) -> dict[str, list[Row]]:
    holders = defaultdict(list)
    for row in board.open[side]:
        for code in row.codes:
            holders[code].append(row)
    return holders


def by_name(board: Board, *, searches: bool) -> None:
    """All of a party's rows of one day or under one reference. With `searches`, any of its rows."""
    for side in (RIGHT, LEFT):
        wholes = [row for row in board.open[side] if row.name.words]
        named = sorted((row for row in board.open[1 - side] if row.name.words), key=lambda row: row.day or 0)
        parties = [rows for rows in grouped(named, board.party_of).values() if len(rows) > 1]
        days = [[row.day or 0 for row in rows] for rows in parties]
        for at, other in nearest(wholes, [rows[0] for rows in parties]):
            whole, own = wholes[at], parties[other]
            if whole not in board.open[side] or board.likeness(whole, own[0]) < Likeness.AGREES:
                continue
            if len(own) > _MOST_OF_A_PARTY:
                reach = board.days or 0
                own = own[slice(*_between(days[other], (whole.day or 0) - reach, (whole.day or 0) + reach))]
            if len(own) <= _MOST_OF_A_PARTY:
                _of_a_party(board, whole, board.still_open(own), searches=searches)


def _between(days: Sequence[int], first: int, last: int) -> tuple[int, int]:
    return bisect_left(days, first), bisect_right(days, last)


def _of_a_party(board: Board, whole: Row, own: Sequence[Row], *, searches: bool) -> None:
    near = [row for row in own if board.is_near(whole, row)]
    note = "They are of one party."
    if not searches:
        groups = [*grouped(near, lambda row: row.day).values(), near]
        groups += [rows for reference, rows in grouped(near, lambda row: row.item.reference).items() if reference]
        fitting = [rows for rows in groups if len(rows) > 1 and total_of(rows) == whole.amount]
        if fitting:
            parts = min(fitting, key=lambda rows: board.distance(whole, rows[-1]))
            is_unclear = any(rows != parts for rows in fitting) or all(references_clash(whole, row) for row in parts)
            _take(board, whole, parts, note, suggested=is_unclear or _is_doubtful(board, whole, parts))
        return
    for rows in (near, own) if len(near) < len(own) <= _TOO_FEW_FOR_CHANCE else (near,):
        if found := _adding_up(rows, whole.amount):
            # Round sums add up in many ways by chance, and sums with pence hardly ever.
            is_sure = rows is near and len(found) == 1 and len(rows) <= _TOO_FEW_FOR_CHANCE and whole.amount % 1
            _take(board, whole, found[0], note, suggested=not is_sure or _is_doubtful(board, whole, found[0]))
            return


def _is_doubtful(board: Board, whole: Row, parts: Sequence[Row]) -> bool:
    is_of_several_days = len({row.day for row in parts}) > 1
    return board.is_vague(whole) or (is_of_several_days and any(map(board.has_a_doubted_twin, parts)))


def by_day(board: Board, *, guesses: bool) -> None:
    """A bank shows a run of payments, or a day's takings, as one line that names nobody."""
    if board.days is None:
        return
    for side in (RIGHT, LEFT):
        wholes = [row for row in board.open[side] if row.day and not board.parties.is_known(side, row.name)]
        if not (wholes := [row for row in wholes if guesses or _says_a_run(row)]):
            continue
        wholes.sort(key=lambda row: row.day or 0)
        days, by_amount = [row.day or 0 for row in wholes], grouped(wholes, lambda row: row.amount)
        dated = [row for row in board.open[1 - side] if row.day]
        runs = [rows for rows in _runs(dated) if len(rows) > 1]
        for rows in runs:
            for whole in by_amount.get(total_of(rows), [])[:_MOST_WHOLES]:
                is_plausible = len(rows) >= _FEWEST_IN_A_RUN or _may_be_of(board, whole, rows)
                if is_plausible and board.is_near(whole, rows[0]) and len(board.still_open([whole, *rows])) > len(rows):
                    is_sure = _is_a_run(whole, rows) and len(by_amount[whole.amount]) == 1
                    why = "They are one day's run." if is_sure else "Matched by amount and date alone."
                    if is_sure or guesses:
                        _take(board, whole, rows, why, suggested=not is_sure)
        if not guesses:
            continue
        for (day, is_negative), rows in grouped(dated, lambda row: (row.day or 0, row.amount < 0)).items():
            first, last = _between(days, day - board.days, day + board.days)
            for whole in board.still_open(wholes[first:last]) if last - first <= _MOST_WHOLES else ():
                if (whole.amount < 0) == is_negative and len(rows := board.still_open(rows)) > 1:
                    found = _adding_up(rows, whole.amount)
                    if found and _may_be_of(board, whole, found[0]):
                        _take(board, whole, found[0], "Matched by amount and date alone.", suggested=True)


def _is_a_run(whole: Row, rows: Sequence[Row]) -> bool:
    """The line says that it is one, and its amount is not so round that a day's total would hit it by chance."""
    return _says_a_run(whole) and len(rows) >= _FEWEST_IN_A_RUN and bool(whole.amount % 100)


def _says_a_run(row: Row) -> bool:
    return bool(_RUN.search(f"{row.item.reference} {row.item.name}"))


def _runs(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """A day's rows, its payments or its receipts, and those under one reference."""
    keys: Sequence[Hashable]
    for keys in (
        [(row.day, row.amount < 0) for row in rows],
        [row.day for row in rows],
        [(row.day, row.item.reference) if row.item.reference else row for row in rows],
    ):
        yield from grouped(rows, dict(zip(rows, keys, strict=True)).__getitem__).values()


def _may_be_of(board: Board, whole: Row, parts: Sequence[Row]) -> bool:
    return all(board.likeness(whole, part) >= Likeness.UNKNOWN for part in parts)


def _adding_up(rows: Sequence[Row], amount: Decimal) -> list[list[Row]]:
    """Up to two sets of several rows that come to the amount. Among many rows, only the likely sets are tried."""
    if len(rows) > _MOST_SEARCHED:
        return [found for found in [_nearly_all(rows, amount) or _in_a_row(rows, amount)] if len(found) > 1]
    half = len(rows) // 2
    firsts = defaultdict(list)
    for chosen, total in enumerate(_sums(rows[:half])):
        firsts[total].append(chosen)
    sets = [
        first | second << half
        for second, total in enumerate(_sums(rows[half:]))
        for first in firsts.get(amount - total, [])[:3]
    ]
    fewest = sorted((chosen for chosen in sets if chosen.bit_count() > 1), key=int.bit_count)[:2]
    return [[row for at, row in enumerate(rows) if chosen >> at & 1] for chosen in fewest]


def _sums(rows: Sequence[Row]) -> list[Decimal]:
    """Of every set of the rows. The bits of a sum's place say which are in it."""
    sums = [Decimal(0)]
    for row in rows:
        sums += [total + row.amount for total in sums]
    return sums


def _nearly_all(rows: Sequence[Row], amount: Decimal) -> list[Row]:
    excess, seen = total_of(rows) - amount, dict[Decimal, Row | None]({Decimal(0): None})
    for row in rows:
        if excess - row.amount in seen:
            return [other for other in rows if other is not row and other is not seen[excess - row.amount]]
        seen.setdefault(row.amount, row)
    return []


def _in_a_row(rows: Sequence[Row], amount: Decimal) -> list[Row]:
    starts: dict[Decimal, int] = {}
    for end, total in enumerate(accumulate((row.amount for row in rows), initial=Decimal(0))):
        if total - amount in starts:
            return list(rows[starts[total - amount] : end])
        starts[total] = end
    return []


def _take(board: Board, whole: Row, parts: Sequence[Row], why: str, *, suggested: bool) -> None:
    where = "left" if whole.side == RIGHT else "right"
    board.take([whole, *parts], "batch", f"A batch of {len(parts):,} on the {where}. {why}", suggested=suggested)
