"""The tests of a ledger's numbers as a whole: gaps in their sequence, and Benford's law."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from pincite.books.examine.entries import Outcome
from pincite.books.examine.postings import MOST_CITED, NotTestableError, Postings
from pincite.domain.examinations import DigitCount, Flagged
from pincite.domain.ledgers import Entry
from pincite.domain.rights import REDACTED
from pincite.domain.text import listed

_NUMBERED = re.compile(r"(.*?)(\d{1,18})(?:\.0)?(\D*)")
_SHORTEST_SERIES = 4
_IN_SEQUENCE = 0.6
_JOURNALS_IN_SEQUENCE = 0.25
_SMALLEST_JUMP = 100
"""A step beyond this, and beyond the series' own length, starts another series."""
_FEWEST_FOR_BENFORD = 100
_SMALLEST_FOR_BENFORD = 10
_NONCONFORMING = 0.015
"""The mean absolute deviation beyond which Nigrini calls first digits nonconforming."""
_CHI_SQUARE_AT_ONE_PERCENT = 20.09


class _Series(NamedTuple):
    before: str
    after: str


def gaps(postings: Postings, void: Sequence[Entry]) -> Outcome:
    """A number that was voided is accounted for."""
    listing, journals = postings.listing, postings.journals
    findings, tested = list[Flagged](), []
    for column in [journals.column] if journals else postings.references:
        if any(REDACTED in text for text in listing.texts(column)):
            raise NotTestableError(f"The policy hides some of {postings.name_of(column)} from you.")
        series: dict[_Series, dict[int, tuple[Entry, int]]] = defaultdict(dict)
        for entry in (*listing.entries, *void):
            if parts := _NUMBERED.fullmatch(entry.cells[column]):
                series[_Series(parts[1], parts[3])].setdefault(int(parts[2]), (entry, len(parts[2])))
        for name, numbers in series.items():
            steps = list(pairwise(sorted(numbers)))
            # Journals are numbered by the firm itself, so a few neighbours are enough to show a sequence.
            least = _JOURNALS_IN_SEQUENCE if journals else _IN_SEQUENCE
            if len(numbers) >= _SHORTEST_SERIES and sum(b - a == 1 for a, b in steps) >= least * len(steps):
                tested.append(postings.name_of(column))
                findings += _missing(postings, tested[-1], name, numbers)
    if not tested:
        raise NotTestableError("No column of references runs in sequence.")
    return f"Numbers that are missing from {listed(list(dict.fromkeys(tested)))}.", findings


def _missing(
    postings: Postings, column: str, name: _Series, numbers: dict[int, tuple[Entry, int]]
) -> Iterator[Flagged]:
    for low, high in pairwise(sorted(numbers)):
        if 1 < high - low <= max(_SMALLEST_JUMP, len(numbers)):
            first, last = (f"{name.before}{number:0{numbers[low][1]}}{name.after}" for number in (low + 1, high - 1))
            what = f"{first} is missing" if first == last else f"{first} to {last} are missing ({high - low - 1:,})"
            citations = tuple(postings.listing.citation(numbers[number][0]) for number in (low, high))
            yield Flagged("gaps", f"{what} from {column}.", None, citations)


def benford(postings: Postings) -> tuple[Outcome, list[DigitCount]]:
    """A journal's credits repeat its debits, so only those count."""
    sizes = {
        at: abs(amount)
        for at, amount in enumerate(postings.amounts)
        if (amount if postings.journals else abs(amount)) >= _SMALLEST_FOR_BENFORD
    }
    if (total := len(sizes)) < _FEWEST_FOR_BENFORD:
        raise NotTestableError(
            f"It needs {_FEWEST_FOR_BENFORD} amounts of {_SMALLEST_FOR_BENFORD} or more, and has {total}."
        )
    firsts = {at: size.as_tuple().digits[0] for at, size in sizes.items()}
    counts = Counter(firsts.values())
    digits = [DigitCount(d, counts[d], counts[d] / total, math.log10(1 + 1 / d)) for d in range(1, 10)]
    deviation = sum(abs(one.share - one.expected) for one in digits) / len(digits)

    def surprise(one: DigitCount) -> float:
        return total * (one.share - one.expected) ** 2 / one.expected

    how = f"First digits of {total:,} amounts. Mean absolute deviation {deviation:.4f}; the limit is {_NONCONFORMING}."
    if deviation <= _NONCONFORMING or sum(map(surprise, digits)) <= _CHI_SQUARE_AT_ONE_PERCENT:
        return (how if deviation <= _NONCONFORMING else f"{how} So few amounts may do that by chance.", []), digits
    worst = max((one for one in digits if one.share > one.expected), key=surprise)
    rows = [at for at, first in firsts.items() if first == worst.digit]
    what = (
        f"The first digits do not follow Benford's law: {worst.count:,} amounts start with {worst.digit}, "
        f"where {worst.expected * total:,.0f} are expected."
    )
    ordered = sorted(sizes.values())
    if ordered[-1 - total // 20] < 100 * ordered[total // 20]:
        what += " Most lie within a narrow range, which alone may explain it."
    largest = heapq.nlargest(MOST_CITED, rows, key=sizes.__getitem__)
    return (how, [postings.flag("benford", what, sum((sizes[at] for at in rows), Decimal(0)), largest)]), digits
