"""Line up two versions, word by word or paragraph by paragraph, in time that grows little faster than their length."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from pincite.retrieval.terms import terms

Change = tuple[Literal["same", "removed", "added"], str]

PLAIN = str.maketrans("‘’“”‐‑–—", "''\"\"----", "\u00ad")
_TOKEN = re.compile(r"\d[\d,.]*\d|\w+|\s+|.", re.S)
_MOST_CELLS = 4 * 10**8
"""Beyond this, the longest common subsequence would take too much memory, and an edit script stands in."""
_ALIKE = 0.6
_ALIKE_IN_PLACE = 0.35
_REWORDED = 0.3
_MOST_WORDS = 5000
_SMALL_GAP = 400
_MOST_SHARERS = 12
_MOST_CANDIDATES = 4


class Gap(NamedTuple):
    """A stretch that differs."""

    old: range
    new: range


class Pairing(NamedTuple):
    partners: dict[int, int]
    """Each new item's old one."""
    in_order: set[int]
    """The new items whose partners keep their order. The others have moved."""


def gaps_between(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Gap]:
    codes: dict[Hashable, int] = {}
    first, second = ([codes.setdefault(item, len(codes)) for item in side] for side in (old, new))
    opcodes = Indel.opcodes if len(first) * len(second) <= _MOST_CELLS else Levenshtein.opcodes
    gaps: list[Gap] = []
    for tag, a, b, c, d in opcodes(first, second).as_list():
        if tag != "equal":
            if gaps and (gaps[-1].old.stop, gaps[-1].new.stop) == (a, c):
                joined = gaps.pop()
                a, c = joined.old.start, joined.new.start
            gaps.append(Gap(range(a, b), range(c, d)))
    return gaps


def likeness(first: str, second: str) -> float:
    """The share of their words that they have in the same order."""
    return Indel.normalized_similarity(_words(first)[:_MOST_WORDS], _words(second)[:_MOST_WORDS])


def word_changes(old: str, new: str, *, exactly: bool = False) -> list[Change]:
    """Unless `exactly`, spacing and the style of quotation marks are not changes."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    # Spaces are left out of the match, or they would outvote the words.
    places = [[at for at, token in enumerate(side) if not token.isspace()] for side in (before, after)]
    keys = [[side[at].translate(PLAIN) for at in own] for side, own in zip((before, after), places, strict=True)]
    anchors = [
        (places[0][i], places[1][j]) for i, j in _matches(_without_islands(gaps_between(*keys), keys[1]), len(keys[1]))
    ]
    changes: list[Change] = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors, (len(before), len(after))]):
        changes += _between("".join(before[i + 1 : next_i]), "".join(after[j + 1 : next_j]), exactly=exactly)
        if next_j < len(after):
            is_same = before[next_i] == after[next_j] or not exactly
            changes += [("same", after[next_j])] if is_same else [("removed", before[next_i]), ("added", after[next_j])]
    return _joined(changes)


def paired(old: Sequence[str], new: Sequence[str], names: tuple[Sequence[str], Sequence[str]] | None = None) -> Pairing:
    """Pair paragraphs that are the same, alike or reworded. Two in one gap that have one of the `names` are a pair."""
    gaps = gaps_between(old, new)
    partners = {j: i for i, j in _matches(gaps, len(new))}
    ordered, taken = sorted(partners), set[int]()
    for _, j, i in sorted(_candidates(old, new, gaps, names), key=lambda found: (-found[0], abs(found[1] - found[2]))):
        if j in partners or i in taken:
            continue
        at = bisect(ordered, j)
        keeps_order = (not at or partners[ordered[at - 1]] < i) and (at == len(ordered) or i < partners[ordered[at]])
        if keeps_order or likeness(old[i], new[j]) >= _ALIKE:
            partners[j] = i
            taken.add(i)
        if keeps_order:
            ordered.insert(at, j)
    return Pairing(partners, set(ordered))


def _candidates(
    old: Sequence[str], new: Sequence[str], gaps: list[Gap], names: tuple[Sequence[str], Sequence[str]] | None
) -> Iterator[tuple[float, int, int]]:
    holders: dict[Hashable, list[int]] = {}
    for i in (i for gap in gaps for i in gap.old):
        for mark in _marks(old[i]):
            holders.setdefault(mark, []).append(i)
    for gap in gaps:
        named = {names[0][i]: i for i in gap.old if names[0][i]} if names else {}
        is_small = len(gap.old) * len(gap.new) <= _SMALL_GAP
        for turn, j in enumerate(gap.new):
            sharers = (own for mark in _marks(new[j]) if len(own := holders.get(mark, [])) <= _MOST_SHARERS)
            likely = [i for i, _ in Counter(i for own in sharers for i in own).most_common(_MOST_CANDIDATES)]
            namesake = named.get(names[1][j]) if names else None
            near = gap.old if is_small else gap.old[turn : turn + 1]
            for i in dict.fromkeys([*likely, *near, *([] if namesake is None else [namesake])]):
                score = 2.0 if old[i] == new[j] else likeness(old[i], new[j])
                if i == namesake:
                    yield score + _ALIKE, j, i
                elif score >= (_ALIKE_IN_PLACE if i in near and len(gap.old) == len(gap.new) else _ALIKE):
                    yield score + (0.05 if i in gap.old else 0), j, i
                elif i in near and (shared := _shared_terms(old[i], new[j])) >= _REWORDED:
                    yield shared / 2, j, i


def _marks(text: str) -> set[Hashable]:
    return {text, *pairwise(_words(text))}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _shared_terms(first: str, second: str) -> float:
    """A reworded clause keeps its subject, if not its order."""
    own, other = set(terms(first)), set(terms(second))
    return 2 * len(own & other) / (len(own) + len(other)) if len(own & other) > 2 else 0.0


def _matches(gaps: Sequence[Gap], new_length: int) -> Iterator[tuple[int, int]]:
    i = j = 0
    for gap in gaps:
        yield from zip(range(i, gap.old.start), range(j, gap.new.start), strict=True)
        i, j = gap.old.stop, gap.new.stop
    yield from zip(range(i, i + new_length - j), range(j, new_length), strict=True)


def _without_islands(gaps: list[Gap], new: Sequence[str]) -> list[Gap]:
    """A lone "the" or comma between two long changes is chance, and makes them hard to read."""
    kept: list[Gap] = []
    for gap in gaps:
        if kept and len("".join(new[kept[-1].new.stop : gap.new.start])) <= 3 and min(_size(kept[-1]), _size(gap)) > 2:
            last = kept.pop()
            gap = Gap(range(last.old.start, gap.old.stop), range(last.new.start, gap.new.stop))
        kept.append(gap)
    return kept


def _size(gap: Gap) -> int:
    return len(gap.old) + len(gap.new)


def _between(was: str, now: str, *, exactly: bool) -> list[Change]:
    """Of what lies between two words that are kept. The spaces at its ends are kept too, where both sides have them."""
    if was == now or not (exactly or was.strip() or now.strip()):
        return [("same", now)]
    head = tail = ""
    if was[:1].isspace() and now[:1].isspace() and (was[0] == now[0] or not exactly):
        head, was, now = now[0], was[1:], now[1:]
    if was[-1:].isspace() and now[-1:].isspace() and (was[-1] == now[-1] or not exactly):
        tail, was, now = now[-1], was[:-1], now[:-1]
    return [("same", head), ("removed", was), ("added", now), ("same", tail)]


def _joined(changes: list[Change]) -> list[Change]:
    runs: list[tuple[Change, list[str]]] = []
    for change in (change for change in changes if change[1]):
        if not runs or runs[-1][0][0] != change[0]:
            runs.append((change, []))
        runs[-1][1].append(change[1])
    return [(first[0], "".join(texts)) for first, texts in runs]
