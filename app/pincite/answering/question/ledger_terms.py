"""The words, numbers and periods of a question to a ledger. What each of them is for is left to the ranker."""

import re
from decimal import Decimal
from functools import cached_property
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
_NEGATIONS = {"not", "t", "non", "never"}
"""The second is the end of "isn't"."""
_LINKS = set("a an the be been being at by for from in of on to under with within".split())

Sentence = tuple[tuple[str, ...], ...]
"""What is known of the whole question, then of each word, with its stem and its pair of stems first, and of its end."""


class Number(NamedTuple):
    words: tuple[int, ...]
    value: Decimal
    form: str
    """How it is written: as money, with a scale, or bare."""


class Terms:
    def __init__(self, question: str) -> None:
        # The sign says as much as any word.
        self.text = question.replace("%", " percent ")
        self.words = words_of(self.text)
        self.stems = ["#" if word.text[:1].isdigit() else word.stem for word in self.words]

    def places(self, start: int, end: int) -> tuple[int, ...]:
        return tuple(at for at, word in enumerate(self.words) if word.start < end and start < word.end)

    def is_negated(self, at: int) -> bool:
        """As "Kent" is in "not in Kent". A question that opens with "isn't" negates nothing."""
        before = next((place for place in reversed(range(at)) if self.words[place].text not in _LINKS), None)
        return (
            before is not None
            and self.words[before].text in _NEGATIONS
            and (before, self.words[before].text) != (1, "t")
        )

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

    @cached_property
    def sentence(self) -> Sentence:
        gaps = zip([0, *(word.end for word in self.words)], [*(word.start for word in self.words), None], strict=True)
        signs = [self.text[start:end].replace(" ", "")[:2] for start, end in gaps]
        known = [
            [stem, f"{before} {stem}", self.shape(at), f"-{word.text[-2:]}", f"({signs[at]}", f"){signs[at + 1][:1]}"]
            for at, (before, stem, word) in enumerate(zip(["^", *self.stems], self.stems, self.words, strict=False))
        ]
        for places, one in self.periods:
            for at in places:
                known[at] += ["@when", f"@when {bool(one.year)} {one.months} {bool(one.day)} {at == places[0]}"]
        for number in self.numbers:
            for at in number.words:
                known[at].append(f"@number {number.form}")
        return ("^",), *(tuple(dict.fromkeys(own)) for own in known), ("$", f"({signs[-1]}")

    def shape(self, at: int) -> str:
        written = self.text[self.words[at].start : self.words[at].end]
        if not written.isalpha():
            return f"digits{min(len(written), 5)}"
        return "upper" if written.isupper() else "title" if written[0].isupper() and at else "lower"
