"""Propose the columns that two lists are matched by, from their values: headers seldom agree."""

from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import cache
from itertools import product
from typing import TypeVar

from msgspec.structs import replace

from pincite.books.lists import Listing
from pincite.books.reconcile.names import Likeness, name_in, resemblance
from pincite.books.reconcile.sides import codes_in
from pincite.domain.books import UNUSED, MatchKey
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import LedgerColumn

Pairs = list[tuple[int, int]]
"""A row on the left and one on the right."""
Columns = tuple[str, str]

_MOST_TRIED = 2000
_FEW = 4
_NAMING = ("party", "description")

T = TypeVar("T")


def proposed(left: Listing, right: Listing, given: MatchKey) -> MatchKey:
    """`given`, with what it leaves open filled in."""
    if given.days < 0:
        raise UsageError("The number of days cannot be negative.")
    if given.amount == UNUSED:
        raise UsageError("A reconciliation needs an amount on each side.")
    sides = left, right
    for side in sides:
        if not side.measures:
            side.main_measure()
    amounts = {
        pair: (left.amounts(left.measures[pair[0]]), right.amounts(right.measures[pair[1]]))
        for pair in _options(given.amount, sides, [side.measures for side in sides])
    }
    linked = _linked(sides, given)

    def agreeing(pairs: Pairs, amount: Columns) -> tuple[Pairs, bool]:
        """The pairs whose amounts are equal, with the right side's signs as they are or turned round."""
        ours, theirs = amounts[amount]
        same, turned = ([(a, b) for a, b in pairs if (own := ours[a]) and sign * own == theirs[b]] for sign in (1, -1))
        return (turned, True) if len(turned) > len(same) else (same, False)

    def preference(amount: Columns) -> tuple[int, Decimal]:
        """Of net and gross, or of debits alone and debits less credits, the fuller is meant."""
        proven = sum(_follows_a_balance(side, name) for side, name in zip(sides, amount, strict=True))
        return proven, sum((abs(value) for side in amounts[amount] for value in _some(side) if value), Decimal(0))

    liked = {amount: preference(amount) for amount in amounts}
    by_amount = {amount: agreeing(_same_amounts(*amounts[amount]), amount) for amount in amounts}
    fits = {(r, a): (len(agreeing(linked[r], a)[0]), len(linked[r]), liked[a]) for r in linked for a in amounts}
    reference, amount = max(fits, key=lambda pair: fits[pair], default=(UNUSED, UNUSED))
    pairs, is_turned = agreeing(linked[reference], amount) if fits else ([], False)
    most = max(amounts, key=lambda one: (len(by_amount[one][0]), liked[one]))
    if len(pairs) < len(by_amount[most][0]) / _FEW or not fits:
        # Too few references to go by, though those that there are still count.
        amount, reference = most, reference if pairs else given.reference or UNUSED
        pairs, is_turned = by_amount[most]
    name = _names(sides, pairs, given)
    return replace(
        given,
        reference=reference,
        amount=amount,
        name=name,
        date=_dates(sides, pairs, given, is_needed=reference == name == UNUSED),
        opposite_signs=is_turned if given.opposite_signs is None else given.opposite_signs,
    )


def _some(values: Sequence[T]) -> Sequence[T]:
    return values[:: len(values) // _MOST_TRIED + 1]


def _follows_a_balance(side: Listing, measure: str) -> bool:
    return side.measures[measure] == (side.ledger.amount,) and side.ledger.with_role("balance") is not None


def _options(given: Columns | None, sides: Sequence[Listing], columns: Sequence[Collection[str]]) -> list[Columns]:
    if given is None:
        return list(product(columns[0], columns[1]))
    if given == UNUSED:
        return []
    left, right = (side.column_called(name, list(own)) for name, side, own in zip(given, sides, columns, strict=True))
    return [(left, right)]


def _linked(sides: Sequence[Listing], given: MatchKey) -> dict[Columns, Pairs]:
    """Rows that share a code which few others have. A supplier's number is on too many to be a reference."""
    texts = [side.named("text") for side in sides]
    if given.reference is None:
        left, right = sides
        texts[0] = {name: at for name, at in texts[0].items() if _may_refer(left.columns[at], right)}
        texts[1] = {name: at for name, at in texts[1].items() if _may_refer(right.columns[at], left)}

    @cache
    def rare(side: int, column: str) -> dict[str, int]:
        cells = sides[side].texts(texts[side][column])
        rows = _some(range(len(cells))) if side == 0 else range(len(cells))
        codes = {text: codes_in(text) for text in {cells[at] for at in rows}}
        counts = Counter(code for at in rows for code in codes[cells[at]])
        return {code: at for at in rows for code in codes[cells[at]] if counts[code] <= _FEW}

    def pairs(left: str, right: str) -> Pairs:
        ours = rare(0, left)
        theirs = rare(1, right) if ours else {}
        return list({at: theirs[code] for code, at in reversed(ours.items()) if code in theirs}.items())

    return {pair: found for pair in _options(given.reference, sides, texts) if (found := pairs(*pair))}


def _may_refer(column: LedgerColumn, other: Listing) -> bool:
    """A number in a party's name is no reference, unless the other side has references that it may be quoting."""
    return column.role != "party" or other.ledger.with_role("reference") is not None


def _same_amounts(left: Sequence[Decimal | None], right: Sequence[Decimal | None]) -> Pairs:
    wanted = {abs(value): at for at in _some(range(len(left))) if (value := left[at])}
    places = {size: at for at, value in enumerate(right) if value and (size := abs(value)) in wanted}
    return [(wanted[size], at) for size, at in places.items()]


def _names(sides: Sequence[Listing], pairs: Pairs, given: MatchKey) -> Columns:
    """The columns in which the most different names agree, or else those whose headers promise names."""
    texts, read, scores = [side.named("text") for side in sides], cache(name_in), {}
    for pair in _options(given.name, sides, texts):
        a, b = texts[0][pair[0]], texts[1][pair[1]]
        names = {(read(sides[0].entries[x].cells[a]), read(sides[1].entries[y].cells[b])) for x, y in pairs[:300]}
        agreeing = {left.words for left, right in names if resemblance(left, right) >= Likeness.AGREES}
        roles = [sides[0].columns[a].role, sides[1].columns[b].role]
        is_promised = all(role in _NAMING for role in roles)
        if given.name or is_promised or (len(agreeing) > 1 and set(roles) <= {*_NAMING, "", "account", "reference"}):
            # Two columns of parties are meant even where their descriptions agree a little more often.
            scores[pair] = len(agreeing) * (1 + roles.count("party")), roles.count("party"), is_promised
    return max(scores, key=lambda pair: scores[pair], default=UNUSED)


def _dates(sides: Sequence[Listing], pairs: Pairs, given: MatchKey, *, is_needed: bool) -> Columns:
    """Dates of different events, such as an invoice's and its payment's, are not compared if anything else will do."""
    columns, scores = [side.named("date") for side in sides], {}
    for pair in _options(given.date, sides, columns):
        ours, theirs = (side.days(own[name]) for side, own, name in zip(sides, columns, pair, strict=True))
        gaps = [abs((first - second).days) for a, b in pairs if (first := ours[a]) and (second := theirs[b])]
        scores[pair] = sum(gap <= given.days for gap in gaps), -sum(gaps)
    best = max(scores, key=lambda pair: scores[pair], default=UNUSED)
    is_telling = len(pairs) >= _FEW and scores and 2 * scores[best][0] < len(pairs)
    return UNUSED if is_telling and not (given.date or is_needed) else best
