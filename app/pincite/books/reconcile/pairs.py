"""Pair rows of equal amounts, one with one: by reference, by name, and last by amount and date alone."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from pincite.books.reconcile.board import Board, Sides, grouped, references_clash
from pincite.books.reconcile.names import Likeness
from pincite.books.reconcile.sides import Row

Grade = Callable[[Row, Row], int | None]
"""How good a pair is, or None if it is no pair."""
Lot = deque[Row]
"""Rows of one side that nothing tells apart."""

_NEAREST = 6
_ALL_TRIED = 16
_LONG_CODE = 6
_LATEST = 92
_RIVALS = "Another row fits as well."


def by_reference(board: Board) -> None:
    def grade(a: Row, b: Row) -> int | None:
        return None if (likeness := board.likeness(a, b)) == Likeness.DIFFERENT else likeness

    # A whole reference goes before a code inside one, which may be no more than its digits.
    for codes in (slice(1), slice(None)):
        for sides in board.sharing(lambda row: [(code, row.amount) for code in row.codes[codes]]):  # noqa: B023
            # What many rows share, such as a customer's number, says whose a row is and not which.
            is_common = max(map(len, sides)) > _ALL_TRIED
            for a, b, has_rival in _best_pairs(board, sides, grade):
                is_unclear = has_rival and (is_common or _rivals_differ(board, sides))
                board.take([a, b], "reference", _RIVALS if is_unclear else _lateness(board, a, b), suggested=is_unclear)


def by_name(board: Board) -> None:
    def grade(a: Row, b: Row) -> int | None:
        if not board.is_near(a, b) or (likeness := board.likeness(a, b)) < Likeness.AGREES:
            return None
        return None if references_clash(a, b) else likeness

    for sides in board.sharing(lambda row: [row.amount] if row.name.words else []):
        for a, b, has_rival in _best_pairs(board, sides, grade):
            is_vague = board.is_vague(a) or board.is_vague(b)
            doubt = (
                "The name is cut so short that it fits several parties." if is_vague else _RIVALS if has_rival else ""
            )
            board.take([a, b], "name", doubt, suggested=bool(doubt))


def by_amount(board: Board) -> None:
    """What is left rests on less, so a person is to confirm it."""
    for sides in board.sharing(lambda row: [row.amount]):
        is_alone = len(sides[0]) == len(sides[1]) == 1
        for a, b, _ in _best_pairs(board, sides, lambda a, b: _weak_grade(board, a, b, is_alone=is_alone)):  # noqa: B023
            board.take([a, b], "amount", _doubt(board, a, b), suggested=True)


def _weak_grade(board: Board, a: Row, b: Row, *, is_alone: bool) -> int | None:
    likeness, is_near, gap = board.likeness(a, b), board.is_near(a, b), board.gap(a, b)
    if likeness == Likeness.DIFFERENT:
        # A supplier may be paid under its trading name. A short number, though, is used by many.
        return 0 if is_alone and any(len(code) >= _LONG_CODE and code in b.codes for code in a.codes) else None
    if references_clash(a, b):
        return 1 if likeness >= Likeness.AGREES and is_near and board.days is not None else None
    if likeness >= Likeness.AGREES:
        return 2 if is_near or (abs(gap) <= _LATEST and gap * board.direction >= 0) else None
    is_dated = board.days is not None and a.day is not None and b.day is not None
    if not is_near or not (is_dated or is_alone or likeness == Likeness.PARTLY):
        return None
    return 4 if likeness == Likeness.PARTLY else 3


def _doubt(board: Board, a: Row, b: Row) -> str:
    likeness = board.likeness(a, b)
    if likeness == Likeness.DIFFERENT:
        return "The reference and the amount agree, but the names do not."
    if references_clash(a, b):
        return "The name, the amount and the date agree, but the references do not."
    if likeness >= Likeness.AGREES:
        return _lateness(board, a, b) or _RIVALS
    alone = "Matched by amount alone." if board.days is None else "Matched by amount and date alone."
    return f"{alone} The names are only partly alike." if likeness == Likeness.PARTLY else alone


def _lateness(board: Board, a: Row, b: Row) -> str:
    return "" if board.is_near(a, b) else f"The dates are {abs(board.gap(a, b)):,} days apart."


def _rivals_differ(board: Board, sides: Sides) -> bool:
    return any(len(set(map(board.party_of, rows))) > 1 for rows in sides)


def _best_pairs(board: Board, sides: Sides, grade: Grade) -> Iterator[tuple[Row, Row, bool]]:
    """Each row at most once, the best pairs first, with whether a different row would have done as well."""
    left, right = sides
    if len(left) == len(right) == 1:
        if grade(left[0], right[0]) is not None:
            yield left[0], right[0], False
        return
    lots = [
        [deque(own) for own in grouped(rows, lambda row: (board.party_of(row), row.day, _series(row))).values()]
        for rows in sides
    ]
    graded = [(mark, a, b) for a, b in _neighbours(*lots) if (mark := grade(lots[0][a][0], lots[1][b][0])) is not None]
    firsts = [[lot[0] for lot in side] for side in lots]
    graded.sort(key=lambda pair: (-pair[0], board.distance(firsts[0][pair[1]], firsts[1][pair[2]]), *pair[1:]))
    options: dict[Row, list[tuple[int, int]]] = defaultdict(list)
    for mark, a, b in graded:
        options[firsts[0][a]].append((mark, b))
        options[firsts[1][b]].append((mark, a))
    by_party = [grouped(sorted(rows, key=lambda row: row.day or 0), board.party_of) for rows in sides]
    in_turn_tried: set[Hashable] = set()
    for mark, *chosen in graded:
        pair = [firsts[side][at] for side, at in enumerate(chosen)]
        parties = tuple(map(board.party_of, pair))
        rivals = [
            firsts[side][at]
            for side in (0, 1)
            for other, at in options[pair[1 - side]][: 2 * _ALL_TRIED]
            if other >= mark and at != chosen[side] and _has_open(board, lots[side][at])
        ]
        is_contested = any(board.party_of(rival) != parties[rival.side] for rival in rivals)
        ours, theirs = by_party[0][parties[0]], by_party[1][parties[1]]
        if not is_contested and len(ours) == len(theirs) and parties not in in_turn_tried:
            # A payment that recurs is cleared in the order in which it was made.
            in_turn_tried.add(parties)
            in_turn = list(zip(board.still_open(ours), board.still_open(theirs), strict=False))
            if len(in_turn) == len(ours) and all(grade(a, b) == mark for a, b in in_turn):
                yield from ((a, b, False) for a, b in in_turn)
        while all(_has_open(board, lots[side][at]) for side, at in enumerate(chosen)):
            yield lots[0][chosen[0]].popleft(), lots[1][chosen[1]].popleft(), bool(rivals)


def _series(row: Row) -> Hashable:
    return tuple(map(len, row.codes))


def _has_open(board: Board, lot: Lot) -> bool:
    while lot and lot[0] not in board.open[lot[0].side]:
        lot.popleft()
    return bool(lot)


def _neighbours(left: Sequence[Lot], right: Sequence[Lot]) -> set[tuple[int, int]]:
    """The pairs worth grading. Among many, those are the nearest in time of each like name, and of the nameless."""
    if min(len(left), len(right)) <= _ALL_TRIED:
        return {(a, b) for a in range(len(left)) for b in range(len(right))}
    found = {(a, b) for a, b in nearest([lot[0] for lot in left], [lot[0] for lot in right])}
    return found | {(a, b) for b, a in nearest([lot[0] for lot in right], [lot[0] for lot in left])}


def nearest(rows: Sequence[Row], others: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """For each row, a few of the others, both by their places."""
    blocks: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for day, at in sorted((row.day or 0, at) for at, row in enumerate(others)):
        for block in others[at].name.blocks():
            blocks[block].append((day, at))
    for at, row in enumerate(rows):
        # The rarest parts of a name tell the most.
        own = sorted((block for block in row.name.blocks() if block in blocks), key=lambda b: (len(blocks[b]), b))
        for block in {*own[: 1 if own and len(blocks[own[0]]) == 1 else 2], ""}:
            dated = blocks.get(block, [])
            middle = bisect_left(dated, (row.day or 0, 0))
            yield from ((at, other) for _, other in dated[max(0, middle - _NEAREST) : middle + _NEAREST])
