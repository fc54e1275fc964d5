"""The rows that are still open and the matches made so far, with what every kind of match needs to know."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import median_low
from typing import NamedTuple, TypeVar

from pincite.books.reconcile.names import Likeness, Parties, resemblance
from pincite.books.reconcile.sides import LEFT, RIGHT, Row
from pincite.domain.books import UNUSED, MatchBasis, MatchKey

Sides = tuple[list[Row], list[Row]]

_MOST_TRIED = 2000
_FEWEST_TO_TELL = 5
_USUALLY_NAMED = 0.3
_ONE_WAY = 0.9
_LETTERS = re.compile(r"\D+")

K = TypeVar("K", bound=Hashable)


class Match(NamedTuple):
    left: Sequence[Row]
    right: Sequence[Row]
    basis: MatchBasis
    note: str = ""
    suggested: bool = False


def grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups: dict[K, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


class Board:
    def __init__(self, left: Sequence[Row], right: Sequence[Row], key: MatchKey, are_names: Sequence[bool]) -> None:
        self.open = dict.fromkeys(left), dict.fromkeys(right)
        self.matches: list[Match] = []
        self._doubted: set[Hashable] = set()
        self.days = None if key.date == UNUSED else key.days
        self.parties = Parties([(row.party for row in rows) for rows in (left, right)], are_names)
        for row in (*left, *right):
            row.name = self.parties.names[row.side][row.party]
        # Rows that alone have their amount are nearly all true pairs, and show how the two sides usually differ.
        lone = [(a[0], b[0]) for a, b in self.sharing(lambda row: [row.amount]) if len(a) == len(b) == 1]
        lone = lone[:: len(lone) // _MOST_TRIED + 1]
        gaps = [b.day - a.day for a, b in lone if a.day and b.day]
        self.lag = median_low(gaps) if gaps else 0
        signs = [1 if gap > 0 else -1 for gap in gaps if gap]
        is_one_way = len(signs) >= _FEWEST_TO_TELL and abs(sum(signs)) >= (2 * _ONE_WAY - 1) * len(signs)
        self.direction = (1 if sum(signs) > 0 else -1) if is_one_way else 0
        """1 if the right side is nearly always the later, and -1 if the left is."""
        named = [resemblance(a.name, b.name) > Likeness.UNKNOWN for a, b in lone if a.name.words and b.name.words]
        self.parties.are_comparable = sum(named) >= max(1, _USUALLY_NAMED * len(named)) or (
            len(named) < _FEWEST_TO_TELL and any(are_names)
        )

    def sharing(self, keys: Callable[[Row], Iterable[Hashable]]) -> Iterator[Sides]:
        """For each key that both sides have, the rows with it that are still open when its turn comes."""
        ours, theirs = defaultdict[Hashable, list[Row]](list), defaultdict[Hashable, list[Row]](list)
        for row in self.open[LEFT]:
            for key in keys(row):
                ours[key].append(row)
        for row in self.open[RIGHT]:
            for key in keys(row):
                if key in ours:
                    theirs[key].append(row)
        for key, rows in theirs.items():
            if (right := self.still_open(rows)) and (left := self.still_open(ours[key])):
                yield left, right

    def still_open(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row in self.open[row.side]]

    def take(self, rows: Sequence[Row], basis: MatchBasis, note: str = "", *, suggested: bool = False) -> None:
        self.set_aside(rows)
        left, right = ([row for row in rows if row.side == side] for side in (LEFT, RIGHT))
        self.matches.append(Match(left, right, basis, note, suggested))
        self._doubted.update(map(self._kind_of, rows if suggested else ()))

    def has_a_doubted_twin(self, row: Row) -> bool:
        """A row of its party and amount went into a suggestion, so the two may have changed places."""
        return self._kind_of(row) in self._doubted

    def _kind_of(self, row: Row) -> Hashable:
        return row.side, row.amount, self.party_of(row)

    def set_aside(self, rows: Iterable[Row]) -> None:
        for row in rows:
            del self.open[row.side][row]

    def likeness(self, a: Row, b: Row) -> Likeness:
        return self.parties.likeness(b.name, a.name) if a.side else self.parties.likeness(a.name, b.name)

    def is_vague(self, row: Row) -> bool:
        return self.parties.fits_several(row.side, row.name)

    def party_of(self, row: Row) -> Hashable:
        return self.parties.identity(row.side, row.name)

    def gap(self, a: Row, b: Row) -> int:
        """By how many days the right side is the later."""
        return 0 if a.day is None or b.day is None else a.day - b.day if a.side else b.day - a.day

    def is_near(self, a: Row, b: Row) -> bool:
        """What is brought forward has been waiting, so any later date will do."""
        if self.days is None or abs(self.gap(a, b)) <= self.days:
            return True
        earlier, later = sorted((a, b), key=lambda row: row.day or 0)
        return earlier.item.brought_forward and not later.item.brought_forward

    def distance(self, a: Row, b: Row) -> tuple[bool, int]:
        """For choosing among rows that are otherwise alike: the usual delay is the likeliest."""
        gap = self.gap(a, b)
        return gap * self.direction < 0, abs(gap - self.lag)


def references_clash(a: Row, b: Row) -> bool:
    """Two references of one series that are not the same. A number among a bank's words must start alike too."""
    if not (a.codes and b.codes) or not set(a.codes).isdisjoint(b.codes):
        return False
    start = 2 if " " in a.item.reference or " " in b.item.reference else 0
    ours, theirs = ({(len(code), code[:start], *_LETTERS.findall(code)) for code in row.codes} for row in (a, b))
    return not ours.isdisjoint(theirs)
