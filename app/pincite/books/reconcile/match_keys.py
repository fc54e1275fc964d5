"""Propose the columns that two lists are matched by, from their values: headers seldom agree."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from itertools import product

from msgspec.structs import replace

from pincite.books.reconcile.lists import Listing
from pincite.domain.books import MatchKey
from pincite.domain.errors import UsageError
from pincite.domain.rights import REDACTED

UNUSED = ("", "")
_SHORTEST_PART, _MOST_TRIED, _FEW = 4, 2000, 4
Pairs = list[tuple[int, int]]


def references(listing: Listing, column: int) -> list[tuple[str, ...]]:
    """For each row, the cell and each code in it, without punctuation: a bank prints a reference among other words."""

    def keys(text: str) -> tuple[str, ...]:
        whole, *parts = (re.sub(r"[\W_]", "", part).upper().lstrip("0") for part in (text, *text.split()))
        codes = (part for part in parts if len(part) >= _SHORTEST_PART and any(map(str.isdigit, part)))
        return () if REDACTED in text or not whole else tuple(dict.fromkeys([whole, *codes]))

    return [keys(line.cells[column]) for line in listing.lines]


def proposed(left: Listing, right: Listing, given: MatchKey) -> MatchKey:
    if given.days < 0:
        raise UsageError("The number of days cannot be negative.")
    sides = left, right
    measures = [side.measures() for side in sides]
    for side, own in zip(sides, measures, strict=True):
        if not own:
            raise UsageError(f"{side.name} has no column of amounts. Its columns are {_names(side)}.")
    if given.amount == UNUSED:
        raise UsageError("A reconciliation needs an amount on each side.")
    amounts = {
        pair: (left.amounts(measures[0][pair[0]]), right.amounts(measures[1][pair[1]]))
        for pair in _options(given.amount, sides, measures)
    }
    texts = [side.named("text") for side in sides]
    linked = {
        pair: _linked(references(left, texts[0][pair[0]]), references(right, texts[1][pair[1]]))
        for pair in _options(given.reference, sides, texts)
    }

    def agreeing(pairs: Pairs, amount: tuple[str, str]) -> Pairs:
        ours, theirs = amounts[amount]
        return [(a, b) for a, b in pairs if (size := ours[a]) and abs(size) == abs(theirs[b] or 0)]

    def size(amount: tuple[str, str]) -> Decimal:
        """Of net and gross, or of debits alone and debits less credits, the fuller is meant."""
        return sum((abs(value) for side in amounts[amount] for value in side if value), Decimal(0))

    by_amount = {amount: _same_amounts(*amounts[amount]) for amount in amounts}
    fits = {
        (r, a): (len(agreeing(linked[r], a)), len(linked[r]), size(a)) for r in linked for a in amounts if linked[r]
    }
    reference, amount = max(fits, key=lambda pair: fits[pair], default=(UNUSED, UNUSED))
    pairs = agreeing(linked[reference], amount) if fits else []
    most = max(amounts, key=lambda one: (len(by_amount[one]), size(one)))
    if len(pairs) < len(by_amount[most]) / _FEW or not fits:
        # Too few references to go by, though those that there are still count.
        amount, reference = most, reference if pairs else given.reference or UNUSED
        pairs = by_amount[most]
    ours, theirs = amounts[amount]
    turned = 2 * sum(ours[a] != theirs[b] for a, b in pairs) > len(pairs)
    date = _dates(sides, pairs, given, is_needed=reference == UNUSED)
    signs = turned if given.opposite_signs is None else given.opposite_signs
    return replace(given, reference=reference, amount=amount, date=date, opposite_signs=signs)


def _names(side: Listing) -> str:
    return ", ".join(column.name for column in side.columns)


def _options(
    given: tuple[str, str] | None, sides: Sequence[Listing], columns: Sequence[Collection[str]]
) -> list[tuple[str, str]]:
    if given is None:
        return list(product(columns[0], columns[1]))
    if given == UNUSED:
        return []
    chosen = []
    for name, side, own in zip(given, sides, columns, strict=True):
        if (found := next((one for one in own if one.lower() == name.strip().lower()), None)) is None:
            raise UsageError(f"{side.name} has no such column as “{name}”. It can be: {', '.join(own) or 'none'}.")
        chosen.append(found)
    return [(chosen[0], chosen[1])]


def _linked(left: Sequence[tuple[str, ...]], right: Sequence[tuple[str, ...]]) -> Pairs:
    """Rows that share a code which few others have. A supplier's number is on too many to be a reference."""
    counts = [Counter(key for keys in side for key in keys) for side in (left, right)]
    first = {key: at for at, keys in enumerate(right) for key in keys if max(counts[0][key], counts[1][key]) <= _FEW}
    shared = (
        (at, next((first[k] for k in keys if k in first and not k.isalpha()), None)) for at, keys in enumerate(left)
    )
    return [(at, other) for at, other in shared if other is not None]


def _same_amounts(left: Sequence[Decimal | None], right: Sequence[Decimal | None]) -> Pairs:
    places: Mapping[Decimal, int] = {abs(value): at for at, value in enumerate(right) if value}
    return [(at, places[size]) for size, at in {abs(v): at for at, v in enumerate(left) if v}.items() if size in places]


def _dates(sides: Sequence[Listing], pairs: Pairs, given: MatchKey, *, is_needed: bool) -> tuple[str, str]:
    """Dates of different events, such as an invoice's and its payment's, are not compared if references will do."""
    columns, tried = [side.named("date") for side in sides], pairs[:_MOST_TRIED]
    scores = {}
    for pair in _options(given.date, sides, columns):
        ours, theirs = (side.days(own[name]) for side, own, name in zip(sides, columns, pair, strict=True))
        gaps = [abs((first - second).days) for a, b in tried if (first := ours[a]) and (second := theirs[b])]
        scores[pair] = sum(gap <= given.days for gap in gaps), -sum(gaps)
    best = max(scores, key=lambda pair: scores[pair], default=UNUSED)
    return best if scores and (given.date or is_needed or 2 * scores[best][0] > len(tried)) else UNUSED
