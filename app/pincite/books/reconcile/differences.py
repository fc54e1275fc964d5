"""Find the pairs whose amounts differ and say why they may, and say what is known of the rows that stay open."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal

from pincite.books.reconcile.board import Board, grouped, references_clash
from pincite.books.reconcile.names import Likeness
from pincite.books.reconcile.pairs import nearest
from pincite.books.reconcile.sides import LEFT, RIGHT, Row
from pincite.domain.books import Cause

_MOST_SHARING = 50
_MOST_TRIED = 8
_LARGEST_FLAT_FEE = 100
_LARGEST_FLAT_SHARE = Decimal("0.25")
_LARGEST_RATE = Decimal("0.05")
_RATE_STEP = Decimal("0.0005")
_PENNY = Decimal("0.01")
_SHORTEST_SURE_CODE = 4
_DOUBLED_WITHIN = 31
_CAUSES: dict[Cause, str] = {
    "sign": "One side has it with the wrong sign.",
    "transposed": "Two digits are transposed.",
    "decimal": "The decimal point has moved.",
    "fee": "It may be a fee of {gap:,.2f}.",
    "digit": "One digit differs.",
    "": "The amounts differ.",
}


def cause_of(a: Decimal, b: Decimal) -> Cause:
    """How one amount is likely to have become the other."""
    if a * b <= 0:
        return "sign" if a and a == -b else ""
    small, large = sorted((abs(a), abs(b)))
    ours, theirs = _digits(small), _digits(large)
    unlike = [at for at, (x, y) in enumerate(zip(ours.zfill(len(theirs)), theirs, strict=True)) if x != y]
    if len(unlike) == 2 and sorted(ours.zfill(len(theirs))) == sorted(theirs) and unlike[1] - unlike[0] == 1:
        return "transposed"
    if large / small in (10, 100, 1000):
        return "decimal"
    if _is_a_fee(small, large):
        return "fee"
    return "digit" if len(unlike) == 1 and len(ours) == len(theirs) and len(theirs.rstrip("0")) > 3 else ""


def _digits(size: Decimal) -> str:
    return f"{size:.2f}".replace(".", "")


def _is_a_fee(small: Decimal, large: Decimal) -> bool:
    """A small sum, a round one, or a round rate of either amount."""
    gap = large - small
    if gap <= _LARGEST_FLAT_FEE and gap <= large * (_LARGEST_RATE if gap % Decimal("0.5") else _LARGEST_FLAT_SHARE):
        return True
    return gap <= large * _LARGEST_RATE and any(
        abs(round(gap / base / _RATE_STEP) * _RATE_STEP * base - gap) <= _PENNY for base in (small, large)
    )


def explained(cause: Cause, gap: Decimal) -> str:
    return _CAUSES[cause].format(gap=abs(gap))


def by_reference(board: Board) -> None:
    # The rarest code of a row is its own. A year or an account's number is also on others.
    for rows in sorted(board.sharing(lambda row: row.codes), key=lambda sides: sum(map(len, sides))):
        left, right = map(board.still_open, rows)
        if len(left) + len(right) > _MOST_SHARING:
            continue
        pairs = [(a, b) for a in left for b in right if a.amount != b.amount and board.likeness(a, b) >= 0]
        for a, b in sorted(pairs, key=lambda p: (abs(p[0].amount - p[1].amount), board.distance(*p))):
            shared = set(a.codes) & set(b.codes)
            is_whole = a.codes[0] in shared or b.codes[0] in shared
            is_named = board.likeness(a, b) >= Likeness.AGREES
            is_sure = len(pairs) == 1 and is_whole and (is_named or max(map(len, shared)) >= _SHORTEST_SURE_CODE)
            if (is_whole or len(pairs) == 1) and len(board.still_open([a, b])) == 2:
                board.take([a, b], "reference", suggested=not (is_sure or cause_of(a.amount, b.amount)))


def by_name(board: Board) -> None:
    """Two open rows of one party and about one date, whose amounts differ as a slip or a fee would make them."""
    left, right = ([row for row in side if row.name.words] for side in board.open)
    parties = [sorted(rows, key=lambda row: abs(row.amount)) for rows in grouped(right, board.party_of).values()]
    sizes = [[abs(row.amount) for row in rows] for rows in parties]
    swapped = grouped(right, _sorted_digits)
    pairs = [(a, b) for a in left for b in swapped.get(_sorted_digits(a), [])[:_MOST_TRIED]]
    for at, other in nearest(left, [rows[0] for rows in parties]):
        if board.likeness(left[at], parties[other][0]) >= Likeness.AGREES:
            middle = bisect_left(sizes[other], abs(left[at].amount))
            pairs += [(left[at], b) for b in parties[other][max(0, middle - _MOST_TRIED) : middle + _MOST_TRIED]]
    order = list(_CAUSES)
    likely = [
        (order.index(cause), abs(a.amount - b.amount), board.distance(a, b), at)
        for at, (a, b) in enumerate(pairs)
        if board.is_near(a, b) and a.amount != b.amount and (cause := cause_of(a.amount, b.amount))
        if board.likeness(a, b) >= Likeness.AGREES and not references_clash(a, b)
    ]
    for *_, at in sorted(likely):
        if len(board.still_open(pairs[at])) == 2:
            board.take(pairs[at], "name", suggested=True)


def by_digits(board: Board) -> None:
    """With no name to go by, only transposed digits are telling enough."""
    for left, right in board.sharing(lambda row: [_sorted_digits(row)]):
        for a, b in ((a, b) for a in left[:_MOST_TRIED] for b in right[:_MOST_TRIED]):
            is_likely = board.days is not None and board.is_near(a, b) and cause_of(a.amount, b.amount) == "transposed"
            is_possible = is_likely and board.likeness(a, b) >= Likeness.UNKNOWN and not references_clash(a, b)
            if is_possible and len(board.still_open([a, b])) == 2:
                board.take([a, b], "amount", suggested=True)


def _sorted_digits(row: Row) -> str:
    return "".join(sorted(_digits(abs(row.amount))))


def remarks(board: Board, rows: Sequence[Row], open_rows: Sequence[Row]) -> Iterator[tuple[Row, Cause, str]]:
    """For the open rows, among all of `rows`, what may explain each."""
    sizes, is_open = {abs(row.amount) for row in open_rows}, set(open_rows)
    alike = [row for row in rows if abs(row.amount) in sizes]

    def identity(row: Row, amount: Decimal) -> Hashable:
        return row.side, amount, board.party_of(row), row.item.reference

    twins = grouped(sorted(alike, key=lambda row: row in is_open), lambda row: identity(row, row.amount))
    same_day = grouped(alike, lambda row: (row.side, row.amount, board.party_of(row), row.day))
    amounts = grouped(open_rows, lambda row: (row.side, row.amount))
    codes = {(row.side, code) for row in rows if row not in is_open for code in row.codes[:1]}
    for row in open_rows:
        own = twins[identity(row, row.amount)][:_MOST_SHARING] if row.name.words or row.item.reference else []
        reach = _DOUBLED_WITHIN if any(map(str.isdigit, row.item.reference)) else board.days or 0
        earlier = [one for one in own[: own.index(row) if row in own else None] if abs(board.gap(one, row)) <= reach]
        if row.name.words and row.day:
            earlier += [
                one
                for one in same_day[row.side, row.amount, board.party_of(row), row.day][:_MOST_TRIED]
                if one not in is_open
            ]
        reversals = [one for one in twins.get(identity(row, -row.amount), [])[-_MOST_TRIED:] if one in is_open]
        if reversals and own and row.amount:
            yield row, "reversed", f"It is cancelled by {_where(reversals[0])}."
        elif earlier:
            yield row, "double", f"It may be a double posting of {_where(earlier[0])}."
        elif others := amounts.get((LEFT + RIGHT - row.side, row.amount)):
            name = others[0].item.name or others[0].item.reference
            yield (
                row,
                "",
                f"The other side has this amount open too: {f'{name} at ' if name else ''}{_where(others[0])}.",
            )
        elif row.codes and (row.side, row.codes[0]) in codes:
            yield row, "", "Its reference is on another row too."


def _where(row: Row) -> str:
    return row.item.place or f"the row of {row.item.date or 'no date'} on page {row.item.page}"
