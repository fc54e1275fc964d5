"""Find which words of a question a ledger has: in its values, its headers or its name, as written or nearly so."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from math import log
from typing import NamedTuple

from pincite.domain.ledgers import Mention
from pincite.retrieval.terms import STOPWORDS, stems
from pincite.retrieval.values import folded

_WORD = re.compile(
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+|[^\W\d_](?:[&/.][^\W\d_](?![^\W_]))+|[\u3400-\u9fff]"
    r"|(?!(?<=\w['’])s\b)[^\W_\u3400-\u9fff]+"
)
_DIGITS = re.compile(r"\d{3,}")
FILLERS = STOPWORDS | set("ltd limited inc llc llp plc gmbh ag kg sa bv pty corp co com www".split())
_SLIGHT = FILLERS | {"uk", "total"}
"""Words that a name is known without."""
_BY_INITIALS = 0.85
_BY_ITS_START = 0.8
INSIDE_A_WORD = 0.7
_CONTRACTED = 0.55
_LEAST_ALIKE = 0.8
_MOST_LISTED = 200
_MOST_PHRASES = 5
_BEST_VALUES = 3
_MOST_MENTIONS = 48
_MOST_A_WORD = 14
_FEW_VALUES = 400


class Word(NamedTuple):
    start: int
    end: int
    text: str
    """In lower case, without accents or punctuation."""
    stem: str


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[Word, ...]:
    found = [*_WORD.finditer(text)]
    plain = [
        one[0].replace(",", "").removesuffix(".0")
        if one[0][0].isdigit() and not one[0].isalnum()
        else folded(one[0]).replace(" ", "")
        for one in found
    ]
    return tuple(Word(*one.span(), word, stem) for one, word, stem in zip(found, plain, stems(plain), strict=True))


def _initials(words: Sequence[Word]) -> set[str]:
    """With its small words and without, as in BoI and DCMS."""
    ways = (words, [w for w in words if w.text not in STOPWORDS], [w for w in words if w.text not in _SLIGHT])
    found = {"".join(word.text[:1] for word in way) for way in ways if len(way) > 1}
    # A very short first word is initials itself, as in HMRC and NHSBT.
    return found | {words[0].text + one[1:] for one in found if len(words[0].text) < 4}


class Vocabulary:
    """Some words, to be looked up as people misspell and shorten them."""

    def __init__(self, words: Collection[Word]) -> None:
        self._stems = {word.stem for word in words}
        self._texts = {word.text: word.stem for word in words}
        self._by_letter: dict[str, list[str]] = defaultdict(list)
        self._by_digits: dict[str, set[str]] = defaultdict(set)
        for text, stem in self._texts.items():
            if text[:3].isalpha():
                self._by_letter[text[0]].append(text)
            for digits in _DIGITS.findall(text):
                self._by_digits[digits.lstrip("0")].add(stem)
        self._long = [text for text in self._texts if len(text) > 6 and not text.isdigit()]

    def alike(self, word: Word) -> dict[str, float]:
        """The stems that a word may stand for, each with its likeness."""
        text, found = word.text, {}
        if text.isdigit():
            found = dict.fromkeys(self._by_digits.get(text.lstrip("0"), ()), _BY_ITS_START)
        elif len(text) > 2 and text not in STOPWORDS and word.stem not in self._stems:
            found = {self._texts[own]: INSIDE_A_WORD for own in self._long if len(text) > 4 and text in own}
            for own in self._by_letter.get(text[0], ()):
                if likeness := _likeness(text, own):
                    found[self._texts[own]] = max(likeness, found.get(self._texts[own], 0))
            found |= {self._texts[text[:-1]]: 0.95} if text[-1] == "s" and text[:-1] in self._texts else {}
        return found | ({word.stem: 1.0} if word.stem in self._stems else {})

    def lookups(self, words: Sequence[Word]) -> list[dict[str, float]]:
        """Two words may be written as one."""
        found = [self.alike(word) for word in words]
        for at, (first, second) in enumerate(pairwise(words)):
            if stem := self._texts.get(first.text + second.text):
                found[at][stem] = found[at + 1][stem] = 0.95
        return found


@lru_cache(maxsize=65_536)
def _likeness(text: str, own: str) -> float:
    if own.startswith(text) or (len(own) > 3 and text.startswith(own)):
        return _BY_ITS_START if min(len(text), len(own)) > 3 else INSIDE_A_WORD
    letters = iter(own)
    if len(text) < 6 < len(own) and text[:2] == own[:2] and all(letter in letters for letter in text.removesuffix("s")):
        return _CONTRACTED
    if min(len(text), len(own)) < 4 or abs(len(text) - len(own)) > 3:
        return 0.0
    matcher = SequenceMatcher(None, text, own)
    ratio = matcher.ratio() if matcher.quick_ratio() >= _LEAST_ALIKE else 0.0
    return 0.9 * ratio if ratio >= _LEAST_ALIKE else 0.0


class Label:
    """A name, a title or a header."""

    def __init__(self, *texts: str) -> None:
        phrases = [words_of(text) for text in texts]
        self.words = [word for phrase in phrases for word in phrase if word.text not in STOPWORDS]
        self._vocabulary = Vocabulary(self.words)
        runs = (
            phrase[at : at + size] for phrase in phrases for size in range(2, 7) for at in range(len(phrase) - size + 1)
        )
        self._initials = {one for run in runs if not {run[0].text, run[-1].text} & STOPWORDS for one in _initials(run)}
        self._short = {word.text for word in self.words if 1 < len(word.text) < 6}

    def likeness(self, words: Sequence[Word]) -> list[float]:
        """For each word of a question. Either side may give only initials."""
        found = [max(alike.values(), default=0.0) for alike in self._vocabulary.lookups(words)]
        for at, word in enumerate(words):
            if word.text in self._initials and word.text not in STOPWORDS and word.text.isalpha():
                found[at] = max(found[at], _BY_INITIALS)
        for at, end, initials in _runs(tuple(words)):
            if initials in self._short:
                found[at:end] = [max(one, INSIDE_A_WORD) for one in found[at:end]]
        return found

    def share(self, words: Sequence[Word]) -> float:
        """How much of it a question names."""
        named = {stem for alike in self._vocabulary.lookups(words) for stem in alike}
        return sum(word.stem in named for word in self.words) / max(len(self.words), 1)


@lru_cache(maxsize=64)
def _runs(words: tuple[Word, ...]) -> list[tuple[int, int, str]]:
    spans = ((at, end) for at in range(len(words)) for end in range(at + 2, min(at + 6, len(words)) + 1))
    trimmed = ((at, end) for at, end in spans if not {words[at].text, words[end - 1].text} & STOPWORDS)
    return [(at, end, initials) for at, end in trimmed for initials in _initials(words[at:end])]


@lru_cache(maxsize=4096)
def label(*texts: str) -> Label:
    return Label(*texts)


class _Hit(NamedTuple):
    value: str
    share: float
    likeness: float
    is_in_order: bool
    phrase: str


class ColumnValues:
    """The values of one column. `totals` are those of rows that add up others."""

    def __init__(self, column: int, values: Collection[str], totals: Collection[str] = ()) -> None:
        self._column, self._totals = column, totals
        self._words = {value: words_of.__wrapped__(value) for value in sorted(values) if len(value) < 300}
        self._holders: dict[str, list[str]] = defaultdict(list)
        self._by_initials: dict[str, dict[str, float]] = defaultdict(dict)
        for value, words in self._words.items():
            for stem in {word.stem for word in words}:
                self._holders[stem].append(value)
            named = [word for word in words if word.text.isalpha()] if len(words) < 12 else []
            runs = [(0, len(named))]
            if len(values) <= _FEW_VALUES:
                runs += [(at, end) for at in range(len(named)) for end in range(at + 2, len(named) + 1)]
            for at, end in reversed(runs):
                share = sum(w.text not in _SLIGHT for w in named[at:end]) / max(
                    sum(w.text not in _SLIGHT for w in named), 1
                )
                for initials in _initials(named[at:end]) if share > 0.5 else ():
                    self._by_initials[initials][value] = max(share, self._by_initials[initials].get(value, 0))
        self._vocabulary = Vocabulary({word for words in self._words.values() for word in words})

    def has(self, word: Word) -> bool:
        return word.stem in self._holders

    def _weight(self, word: Word) -> float:
        if word.text in _SLIGHT:
            return 0.05
        return (0.3 if word.text.isdigit() else 1) * log(2 + len(self._words) / len(self._holders[word.stem]))

    def mentions(self, words: Sequence[Word]) -> Iterator[Mention]:
        lookups = self._vocabulary.lookups(words)
        telling = [at for at, word in enumerate(words) if word.text not in _SLIGHT or word.text == "it"]
        found = {value for at in telling for stem in lookups[at] for value in self._holders[stem]}
        hits: dict[tuple[int, ...], list[_Hit]] = defaultdict(list)
        for value in sorted(found):
            for run, hit in self._runs_of(value, words, lookups):
                hits[run].append(hit)
        for at in telling:
            text = words[at].text
            named = self._by_initials.get(text) or self._by_initials.get(text.removesuffix("s"), {})
            likeness = _BY_INITIALS - 0.15 * (len(text) < 3)
            hits[at,] += [_Hit(value, share, likeness, True, value) for value, share in named.items() if len(text) > 1]
        for at in (at for at, word in enumerate(words) if at not in telling and word.text not in STOPWORDS):
            # SA is a legal form, but also a type of document.
            codes = (value for value in self._holders.get(words[at].stem, ()) if len(self._words[value]) == 1)
            hits[at,] += [_Hit(value, 1, 1, True, value) for value in codes if value.isupper() and len(value) < 4]
        runs = [run for run, own in hits.items() if own]
        for run in runs:
            wider = [hit for other in runs if set(run) < set(other) for hit in hits[other]]
            yield from self._mentions_of(run, hits[run], wider)
        for at in (at for at in telling if (at,) not in runs):
            # In "Amazon, both Prime and Marketplace", each value has more of the words than the one they share.
            if len(sharing := [run for run in runs if run[0] == at]) > 1:
                every = [hit for run in sharing for hit in hits[run]]
                yield from (one for one in self._mentions_of((at,), every, every) if one.rank < 0)

    def _runs_of(
        self, value: str, words: Sequence[Word], lookups: Sequence[Mapping[str, float]]
    ) -> Iterator[tuple[tuple[int, ...], _Hit]]:
        """Each stretch of the question whose words the value has, with at most one other word between two."""
        own = self._words[value]
        places = {word.stem: place for place, word in reversed([*enumerate(own)])}
        runs: list[dict[int, tuple[float, int]]] = []
        for at, alike in enumerate(lookups):
            if matched := [(likeness, places[stem]) for stem, likeness in alike.items() if stem in places]:
                between = [word for word in words[max(runs[-1]) + 1 : at] if word.text not in STOPWORDS] if runs else []
                if not runs or len(between) > 1 or at - max(runs[-1]) > 3:
                    runs.append({})
                runs[-1][at] = max(matched)
        for run in runs:
            if key := tuple(at for at in run if words[at].text not in _SLIGHT or words[at].text == "it"):
                order = [run[at][1] for at in key]
                named = {own[place].stem for _, place in run.values()}
                share = sum(self._weight(word) for word in own if word.stem in named) / sum(map(self._weight, own))
                phrase = value[own[min(order)].start : own[max(order)].end]
                yield key, _Hit(value, share, min(run[at][0] for at in key), order == sorted(order), phrase)

    def _mentions_of(self, run: tuple[int, ...], own: list[_Hit], wider: list[_Hit]) -> Iterator[Mention]:
        """The best values one by one, each with its other spellings, and then all that have the words."""
        own.sort(key=lambda hit: -hit.share * hit.likeness)
        spellings: dict[tuple[str, ...], list[_Hit]] = defaultdict(list)
        for hit in own:
            name = (word.stem for word in self._words[hit.value] if word.text not in _SLIGHT)
            spellings[(*name, str(hit.value in self._totals))].append(hit)
        every = [hit for hit in (*own, *wider) if hit.value not in self._totals]
        values = tuple(dict.fromkeys(hit.value for hit in every))
        for rank, alike in enumerate([*spellings.values()][:_BEST_VALUES]):
            best, named = alike[0], tuple(dict.fromkeys(hit.value for hit in alike))
            passed_over = len(set(values) - set(named))
            yield Mention(
                self._column,
                run,
                named,
                best.likeness,
                best.share,
                passed_over,
                best.is_in_order,
                rank,
                is_total=best.value in self._totals,
            )
        if len(spellings) + len(wider) > 1 and len(values) > 1:
            phrases = tuple({hit.phrase.lower(): hit.phrase for hit in every}.values())
            is_part = len(values) > _MOST_PHRASES >= len(phrases)
            if is_part or len(values) <= _MOST_LISTED:
                likeness = min(hit.likeness for hit in own)
                yield Mention(
                    self._column,
                    run,
                    phrases if is_part else values,
                    likeness,
                    own[0].share,
                    0,
                    own[0].is_in_order,
                    -1,
                    is_part,
                )


def best_mentions(columns: Sequence[ColumnValues], words: Sequence[Word]) -> tuple[Mention, ...]:
    """Each word has its turn, so that a common one does not crowd out the rest."""
    found = [mention for column in columns for mention in column.mentions(words)]
    found.sort(key=lambda one: -(len(one.words) + 3 * one.share + 0.5 * (one.rank < 0)) * one.likeness)
    counts, turns = Counter[int](), []
    for one in found:
        turns.append(min(counts[at] for at in one.words))
        counts.update(one.words)
    ranked = sorted(zip(turns, found, strict=True), key=lambda pair: pair[0])
    return tuple(one for turn, one in ranked[:_MOST_MENTIONS] if turn < _MOST_A_WORD)
