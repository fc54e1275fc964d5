"""Match two lists by reference, amount and date. Each row is used once, so the differences add up to the whole."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple, get_args

from pincite.books.reconcile.lists import Listing
from pincite.books.reconcile.match_keys import UNUSED, proposed, references
from pincite.domain.answers import Citation
from pincite.domain.books import Item, MatchKey, MatchStatus, Pairing, Reconciliation, Side, Subtotal
from pincite.domain.errors import UsageError

_ORDER = ("differs", "left_only", "right_only", "matched")
_MOST_PARTS = 50


def plain_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)


class _Row(NamedTuple):
    number: int
    keys: tuple[str, ...]
    amount: Decimal
    day: date | None
    item: Item
    citation: Citation


class _Pair(NamedTuple):
    status: MatchStatus
    left: _Row | None
    right: _Row | None
    note: str = ""

    @property
    def difference(self) -> Decimal:
        return (self.left.amount if self.left else Decimal(0)) - (self.right.amount if self.right else 0)


def reconciled(left: Listing, right: Listing, given: MatchKey) -> Reconciliation:
    if left.documents == right.documents and left.name == right.name:
        raise UsageError(f"Both sides are {left.name}. Name two lists.")
    key = proposed(left, right, given)
    assert key.amount
    units = [side.unit(side.measures()[name]) for side, name in zip((left, right), key.amount, strict=True)]
    if all(units) and units[0] != units[1]:
        raise UsageError(f"{left.name} is in {units[0]} and {right.name} in {units[1]}, and no rate is given.")
    ours, theirs = _rows(left, key, 0), _rows(right, key, 1)
    pairs = sorted(_Matching(ours, theirs, key).pairs(), key=lambda pair: _ORDER.index(pair.status))
    subtotals = (
        Subtotal(status, len(own), plain_number(sum((pair.difference for pair in own), Decimal(0))))
        for status in get_args(MatchStatus)
        for own in [[pair for pair in pairs if pair.status == status]]
    )
    pairings = (
        Pairing(
            pair.status,
            pair.left.item if pair.left else None,
            pair.right.item if pair.right else None,
            tuple(row.citation for row in (pair.left, pair.right) if row),
            plain_number(pair.difference),
            pair.note,
        )
        for pair in pairs
    )
    difference = plain_number(_total(ours) - _total(theirs))
    sides = _side(left, ours), _side(right, theirs)
    return Reconciliation(key, *sides, tuple(pairings), tuple(subtotals), difference, units[0] or units[1])


def _total(rows: Sequence[_Row]) -> Decimal:
    return sum((row.amount for row in rows), Decimal(0))


def _side(listing: Listing, rows: Sequence[_Row]) -> Side:
    blank = len(listing.lines) - len(rows)
    left_out = (*listing.left_out, *[f"Rows of {listing.name} with no amount: {blank:,}."] * bool(blank))
    options = tuple(listing.named("text")), tuple(listing.measures()), tuple(listing.named("date"))
    return Side(listing.name, listing.documents, len(rows), plain_number(_total(rows)), *options, left_out)


def _rows(listing: Listing, key: MatchKey, side: int) -> list[_Row]:
    texts, dates, count = listing.named("text"), listing.named("date"), len(listing.lines)
    reference = texts.get((key.reference or UNUSED)[side])
    dated = dates.get((key.date or UNUSED)[side], next(iter(dates.values()), None))
    keys = references(listing, reference) if reference is not None else [()] * count
    days = listing.days(dated) if dated is not None else [None] * count
    amounts = listing.amounts(listing.measures()[(key.amount or UNUSED)[side]])
    letters = {i: sum(sum(map(str.isalpha, line.cells[i])) for line in listing.lines[:50]) for i in texts.values()}
    named = max(set(letters) - {reference}, key=lambda index: letters[index], default=None)
    rows = []
    for number, (line, own, day, amount) in enumerate(zip(listing.lines, keys, days, amounts, strict=True)):
        if amount is not None:
            amount, at = -amount if side and key.opposite_signs else amount, line.citation
            printed, name = ("" if index is None else line.cells[index] for index in (reference, named))
            item = Item(at.document, at.page, at.place, printed, day, plain_number(amount), name)
            rows.append(_Row(number, own, amount, day, item, at))
    return rows


class _Matching:
    def __init__(self, left: Sequence[_Row], right: Sequence[_Row], key: MatchKey) -> None:
        self._free = [{row.number: row for row in rows} for rows in (left, right)]
        self._days = key.days if key.date != UNUSED else None
        self._matched_keys: set[str] = set()

    def pairs(self) -> Iterator[_Pair]:
        fewest = min(map(len, self._free))
        yield from (by_reference := list(self._by_reference()))
        yield from self._by_amount(has_references=2 * len(by_reference) > fewest)
        for side, rows in enumerate(self._free):
            for row in rows.values():
                note = "Its reference is on another row too." * (not self._matched_keys.isdisjoint(row.keys))
                yield _Pair("right_only", None, row, note) if side else _Pair("left_only", row, None, note)

    def _gap(self, left: _Row, right: _Row) -> int:
        return abs((left.day - right.day).days) if self._days is not None and left.day and right.day else 0

    def _take(self, left: _Row, right: _Row, note: str = "") -> _Pair:
        del self._free[0][left.number], self._free[1][right.number]
        if left.amount != right.amount:
            return _Pair("differs", left, right, "The amounts differ.")
        if (gap := self._gap(left, right)) > (self._days or 0):
            return _Pair("differs", left, right, f"The dates are {gap} days apart.")
        return _Pair("matched", left, right, note)

    def _by_reference(self) -> Iterator[_Pair]:
        shared: dict[str, tuple[list[_Row], list[_Row]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate(self._free):
            for row in rows.values():
                for key in row.keys:
                    shared[key][side].append(row)
        # The rarest code of a row is its own. A year or an account's number is also on others.
        for key in sorted(shared, key=lambda key: sum(map(len, shared[key]))):
            left, right = (
                [row for row in rows if row.number in free] for rows, free in zip(shared[key], self._free, strict=True)
            )
            is_whole = any(row.keys[0] == key for row in (*left, *right))
            if left and right and len(left) + len(right) <= _MOST_PARTS and (is_whole or len(left) == len(right) == 1):
                self._matched_keys.add(key)
                yield from self._within(left, right, is_a_code=not key.isalpha())

    def _within(self, left: list[_Row], right: list[_Row], *, is_a_code: bool) -> Iterator[_Pair]:
        """Rows with one reference: equal amounts, then a row against its parts, then the nearest amounts."""

        def rest(side: int) -> list[_Row]:
            return [row for row in (left, right)[side] if row.number in self._free[side]]

        ranked = sorted(
            ((a, b) for a in left for b in right), key=lambda p: (abs(p[0].amount - p[1].amount), self._gap(*p))
        )
        for a, b in ranked:
            if a.number not in self._free[0] or b.number not in self._free[1]:
                continue
            if a.amount != b.amount and _total(rest(0)) == _total(rest(1)):
                yield from self._in_parts(rest(0), rest(1))
            elif is_a_code or (a.amount == b.amount and self._gap(a, b) <= (self._days or 0)):
                yield self._take(a, b)

    def _in_parts(self, left: list[_Row], right: list[_Row]) -> Iterator[_Pair]:
        note = f"{len(left)} on the left and {len(right)} on the right add up to the same."
        for place in range(max(len(left), len(right))):
            a, b = (rows[place] if place < len(rows) else None for rows in (left, right))
            yield _Pair("matched", a, b, note)
        for free, rows in zip(self._free, (left, right), strict=True):
            for row in rows:
                del free[row.number]

    def _by_amount(self, *, has_references: bool) -> Iterator[_Pair]:
        """Where references are the rule, two different ones are two things, whatever their amounts."""
        waiting: dict[tuple[Decimal, date | None], deque[_Row]] = defaultdict(deque)
        for row in self._free[1].values():
            waiting[row.amount, row.day if self._days is not None else None].append(row)
        counts = Counter(row.amount for rows in self._free for row in rows.values())
        note = "Matched by amount alone." if self._days is None else "Matched by amount and date."
        dates = [row.day for rows in self._free for row in rows.values() if row.day]
        reach = min(self._days or 0, (max(dates) - min(dates)).days if dates else 0)
        for shift in sorted(range(-reach, reach + 1), key=abs):
            for row in list(self._free[0].values()):
                day = row.day + timedelta(shift) if row.day and self._days is not None else None
                others = waiting.get((row.amount, day), ()) if day or counts[row.amount] == 2 else ()
                if other := next(
                    (o for o in others if not (has_references and _has_a_code(row) and _has_a_code(o))), None
                ):
                    waiting[row.amount, day].remove(other)
                    yield self._take(row, other, note)


def _has_a_code(row: _Row) -> bool:
    return any(not key.isalpha() for key in row.keys)
