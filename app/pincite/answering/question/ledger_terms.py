"""The words, numbers and periods of a question to a ledger. What each of them is for is left to the ranker."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from pincite.domain.days import Written, periods_in
from pincite.retrieval.ledger_words import words_of

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NAMED: dict[str, int | Decimal] = {word: number for number, word in enumerate(_SMALL)}
_NAMED |= {"fifteen": 15, "twenty": 20, "thirty": 30}
_NAMED |= {"forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "hundred": 100, "a": 1, "half a": Decimal("0.5")}
_SCALES = {"hundred": 100, "k": 10**3, "grand": 10**3, "thousand": 10**3, "m": 10**6, "mn": 10**6, "mil": 10**6}
_SCALES |= {"million": 10**6, "b": 10**9, "bn": 10**9, "billion": 10**9}
_NUMBER = re.compile(
    rf"(?P<sign>[£$€])?(?<![\w./])(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d+(?:\.\d+)?|{'|'.join(_NAMED)})"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)}))?(?![\w/])",
    re.I,
)
_WINDOW = 3
_ASIDE = {"@name", "@value", "@when", "@period", *"a an the of in on for at to our we is was are were did do".split()}


class Number(NamedTuple):
    words: tuple[int, ...]
    value: Decimal
    form: str
    """How it is written: as money, with a scale, or bare."""


class Terms:
    def __init__(self, question: str) -> None:
        self.text = question
        self.words = words_of(question)
        self.stems = ["#" if word.text[:1].isdigit() else word.stem for word in self.words]

    def places(self, start: int, end: int) -> tuple[int, ...]:
        return tuple(at for at, word in enumerate(self.words) if word.start < end and start < word.end)

    @cached_property
    def periods(self) -> list[tuple[tuple[int, ...], Written]]:
        """Each with the places of its words."""
        return [(self.places(one.start, one.end), one) for one in periods_in(self.text)]

    @cached_property
    def numbers(self) -> list[Number]:
        found = []
        in_dates = {at for places, one in self.periods if len(places) > 1 and one.year for at in places[1:]}
        for one in _NUMBER.finditer(self.text):
            digits, scale = one["digits"].lower(), _SCALES.get((one["scale"] or "").lower(), 1)
            places = self.places(*one.span())
            if places and (scale > 1 or not digits.endswith("a")) and not in_dates.issuperset(places):
                value = Decimal(_NAMED[digits] if digits in _NAMED else digits.replace(",", "")) * scale
                is_money = one["sign"] or scale > 1 or not digits.isalnum()
                found.append(Number(places, value, "money" if is_money else "small" if value < 32 else "bare"))
        return found

    def masked(self, masks: Mapping[int, str]) -> list[str]:
        """The stems, with each run of masked words as its one mask."""
        stems = [masks.get(at, stem) for at, stem in enumerate(self.stems)]
        return [stem for at, stem in enumerate(stems) if at not in masks or not at or stems[at - 1] != stem]

    def phrases(self, masks: Mapping[int, str]) -> tuple[str, ...]:
        """Its words and pairs of words, for a choice that the whole question bears on."""
        stems = ["^", *self.masked(masks), "$"]
        pairs = (f"{first} {second}" for first, second in pairwise(stems))
        return tuple(dict.fromkeys([*stems[1:-1], *pairs]))

    def skeleton(self, masks: Mapping[int, str]) -> tuple[str, ...]:
        """The pairs that are left when its filters, its names and its smallest words are taken out."""
        kept = ["^", *(stem for stem in self.masked(masks) if stem not in _ASIDE), "$"]
        return tuple(f"{first} {second}" for first, second in pairwise(kept))

    def around(self, places: Collection[int]) -> tuple[str, ...]:
        """The words before and after some, for a choice about those."""
        first, last = min(places), max(places)
        before = ["^", *self.stems[:first]][: -_WINDOW - 2 : -1]
        after = [*self.stems[last + 1 :], "$"][:_WINDOW]
        signs = [self.text[self.words[first - 1].end if first else 0 : self.words[first].start].strip()]
        signs.append(self.text[self.words[last].end :][:2].strip()[:1])
        near = [f"<{before[0]}", f">{after[0]}", "<<" + " ".join(before[:2]), ">>" + " ".join(after[:2])]
        return (
            *near,
            *(f"<~{stem}" for stem in before),
            *(f">~{stem}" for stem in after),
            f"({signs[0]}",
            f"){'' if signs[1].isalnum() else signs[1]}",
        )

    def shape(self, at: int) -> str:
        written = self.text[self.words[at].start : self.words[at].end]
        if not written.isalpha():
            return f"digits{min(len(written), 5)}"
        return "upper" if written.isupper() else "title" if written[0].isupper() and at else "lower"
