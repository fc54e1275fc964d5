"""Whether one text is another saved again, and where its pages went.

Two contracts on one template share nearly all their words, as a copy does, so a share cannot tell them apart. What does
is that in the same place one has another name, or in several places another number.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import islice
from os.path import commonprefix

import numpy

from pincite.domain.library import Likeness
from pincite.policy.wording import MOMENT, PHRASE, Flags, Wording, is_particular

_NEARLY_ALL = 0.8
_FEWEST_WORDS = 6
_SHORT_TEXT = 40
_LARGE_VOCABULARY = 150
_LONGEST_ALIGNED = 60
_REWRITTEN_WORDS = 6
_WORDS_FOR_ONE_MORE_CHANGE = 3000
_SHORTEST_QUOTATION = 12
_NUMBERING = re.compile(r"\d\d?(?:\.\d\d?)*[a-z]?|[a-z]|[ivx]+")
_CALENDAR = re.compile(
    r"(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
)

_Change = tuple[list[str], list[str]]


def likeness(source: Wording, other: Wording) -> Likeness | None:
    """What `other` is to `source`."""
    shortest = min(len(source.words), len(other.words))
    if shortest < _FEWEST_WORDS:
        return "copy" if shortest and numpy.array_equal(source.hashes, other.hashes) else None
    if abs(len(source.words) - len(other.words)) < 2 and _are_near(source.words, other.words):
        return "copy"
    kept, borrowed = source.within(other.phrases), other.within(source.phrases)
    if min(kept.mean(), borrowed.mean()) < _NEARLY_ALL and _is_rearranged(source, other):
        return "copy"
    if max(kept.mean(), borrowed.mean()) < _NEARLY_ALL or _are_apart(_changes(source, kept, other, borrowed), shortest):
        return None
    if kept.mean() < _NEARLY_ALL:
        return "excerpt"
    if _shares_only_a_footer(source, kept):
        return None
    return "copy" if borrowed.mean() >= 0.5 else "bundle"


def carried_pages(source: Wording, closed: Collection[int], other: Wording) -> set[int] | None:
    """The pages of a copy or a later version that have text of these pages. None if that cannot be told."""
    if source.digest == other.digest:
        return set(closed)
    carried = _pages_with(other, _borrowed_from(source, closed, other))
    told_apart = _borrowed_from(source, closed, source)
    for page in (source.pages[number] for number in closed):
        # A page of a few words, or one that repeats an open page, has no phrase of its own to be found by.
        if len(words := source.hashes[page]) and not told_apart[page].any():
            twins = {n for n, there in other.pages.items() if numpy.array_equal(words, other.hashes[there])}
            if not twins:
                return None
            carried |= twins
    kept, borrowed = source.within(other.phrases), other.within(source.phrases)
    if any(_share(kept[source.pages[number]]) < 0.5 for number in closed):
        # A page that is not found was dropped, or else rewritten as any page with new words.
        changed = {
            n for n, page in other.pages.items() if not borrowed[page].any() or (~borrowed[page]).sum() >= PHRASE
        }
        if changed and not (len(source.pages) == len(other.pages) and changed <= set(closed)):
            return None
        carried |= changed
    for number, page in other.pages.items():
        if number - 1 in carried and _share(borrowed[page]) < 0.5:  # A closed passage may have grown by a page.
            carried.add(number)
    return carried


def quoting_pages(source: Wording, closed: Collection[int], bundle: Wording) -> set[int]:
    """For a bundle or an excerpt. Among other text a phrase or two is chance, so only longer runs count."""
    borrowed = _borrowed_from(source, closed, bundle)
    longest = max((source.pages[number].stop - source.pages[number].start for number in closed), default=0)
    for start, end in _runs(borrowed):
        if end - start < min(_SHORTEST_QUOTATION, longest):
            borrowed[start:end] = False
    return _pages_with(bundle, borrowed)


def _borrowed_from(source: Wording, closed: Collection[int], other: Wording) -> Flags:
    """The words of `other` in phrases that `source` has on these pages and on no others."""
    is_closed = numpy.zeros(len(source.words), bool)
    for number in closed:
        is_closed[source.pages[number]] = True
    count = len(source.phrases)
    first, last = is_closed[:count], is_closed[PHRASE - 1 : PHRASE - 1 + count]
    return other.within(numpy.setdiff1d(source.phrases[first & last], source.phrases[~first & ~last]))


def _pages_with(wording: Wording, flags: Flags) -> set[int]:
    return {number for number, page in wording.pages.items() if flags[page].any()}


def _share(flags: Flags) -> float:
    return float(flags.mean()) if len(flags) else 0.0


def _runs(flags: Flags) -> list[tuple[int, int]]:
    edges = numpy.flatnonzero(numpy.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _shares_only_a_footer(source: Wording, kept: Flags) -> bool:
    """Most of a short email is its sender's footer. A copy also has its time, or the words that it opens with."""
    sent = next((n for n, word in enumerate(source.words[:_LONGEST_ALIGNED]) if word.startswith(MOMENT)), None)
    return sent is not None and not kept[sent : sent + 2].any()


def _is_rearranged(source: Wording, other: Wording) -> bool:
    """The fields of a form come in another order in each format, but hardly a word takes the place of another."""
    margins = source.margins | other.margins
    one, two = (Counter(word for word in map(str.lower, each.words) if word not in margins) for each in (source, other))
    if min(len(one), len(two)) > _LARGE_VOCABULARY:  # Then it need not matter how often a heading is repeated.
        one, two = Counter(one.keys()), Counter(two.keys())
    if min(one.total(), two.total()) < _SHORT_TEXT or (one & two).total() < _NEARLY_ALL * max(one.total(), two.total()):
        return False
    lost, gained = _only_in(source, other), _only_in(other, source)
    return min(len(lost), len(gained)) < 2 and not (any(map(_is_name, lost)) and any(map(_is_name, gained)))


def _only_in(one: Wording, other: Wording) -> list[str]:
    """Some of its words. A format may join or split words, so they are sought among the other's letters."""
    known = {word.lower() for word in other.words} | other.margins
    letters = "".join(other.words).lower()
    missing = (word for word in dict.fromkeys(one.words) if word.lower() not in known)
    return list(islice((word for word in missing if word.lower() not in letters), _LONGEST_ALIGNED))


def _changes(source: Wording, kept: Flags, other: Wording, borrowed: Flags) -> Iterator[_Change]:
    """Words that stand in place of others. Those that were only added, dropped or moved are no change."""
    lost = {source.words[place].lower() for place in numpy.flatnonzero(~kept)} | source.margins
    gained = {other.words[place].lower() for place in numpy.flatnonzero(~borrowed)} | other.margins
    for old, new in _facing_gaps(source, kept, other, borrowed):
        aligned = SequenceMatcher(None, [word.lower() for word in old], [word.lower() for word in new], autojunk=False)
        for kind, old_start, old_end, new_start, new_end in aligned.get_opcodes():
            was = [word for word in old[old_start:old_end] if word.lower() not in gained]
            now = [word for word in new[new_start:new_end] if word.lower() not in lost]
            if kind == "replace" and was and now:
                yield was, now


def _facing_gaps(source: Wording, kept: Flags, other: Wording, borrowed: Flags) -> Iterator[_Change]:
    """Stretches that each text alone has, paired where the same words come before or after them."""

    def edges(wording: Wording, start: int, end: int) -> tuple[bytes, bytes]:
        return wording.hashes[max(start - PHRASE, 0) : start].tobytes(), wording.hashes[end : end + PHRASE].tobytes()

    between = {edges(other, *gap): gap for gap in _runs(~borrowed)}
    after = {before: gap for (before, _), gap in between.items()}
    ahead_of = {following: gap for (_, following), gap in between.items()}
    for start, end in _runs(~kept):
        before, following = edges(source, start, end)
        old = source.words[start:end]
        if gap := between.get((before, following)) or (after.get(before) if before else None):
            yield old[:_LONGEST_ALIGNED], other.words[slice(*gap)][:_LONGEST_ALIGNED]
        elif following and (gap := ahead_of.get(following)):
            yield old[-_LONGEST_ALIGNED:], other.words[slice(*gap)][-_LONGEST_ALIGNED:]


def _are_apart(changes: Iterator[_Change], length: int) -> bool:
    """Another name decides it. So do two other changes, or more in a long text, which a new format garbles more."""
    found: set[object] = set()
    for was, now in changes:
        if _are_near(was, now) and not any(map(_is_figure, (*was, *now))):
            continue  # A misspelling, or a word broken at the end of a line.
        if length < _SHORT_TEXT or (any(map(_is_name, was)) and any(map(_is_name, now))):
            return True
        is_telling = any(map(_is_figure, was)) and any(map(_is_figure, now))
        is_rewritten = min(len(was), len(now)) >= _REWRITTEN_WORDS
        # A new format renumbers many clauses and notes, so all small changes count as one.
        kinds = [kind for kind, holds in (("figure", is_telling), ("passage", is_rewritten)) if holds]
        found.update([(kind, *was, *now) for kind in kinds] or ["small"])
        if len(found) >= 2 + length // _WORDS_FOR_ONE_MORE_CHANGE:
            return True
    return False


def _is_name(word: str) -> bool:
    lower = word.lower()
    return word.isalpha() and is_particular(word) and not (_NUMBERING.fullmatch(lower) or _CALENDAR.fullmatch(lower))


def _is_figure(word: str) -> bool:
    return bool(_CALENDAR.fullmatch(word.lower()) and word[0].isupper()) or not (
        word.isalpha() or _NUMBERING.fullmatch(word)
    )


def _are_near(first: list[str], second: list[str]) -> bool:
    """The same letters but for one."""
    one, other = "".join(first).lower(), "".join(second).lower()
    if abs(len(one) - len(other)) > 1:
        return False
    same = len(commonprefix([one, other]))  # noqa: RUF071
    return other[same + 1 :] in (one[same + 1 :], one[same:]) or other[same:] == one[same + 1 :]
