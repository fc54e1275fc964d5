"""Whether some words, and the numbers in them, are in a source."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.dates import dates_in
from pincite.domain.numbers import DIGITS, own_scale
from pincite.domain.periods import years_in
from pincite.domain.text import NUMBER_WORDS
from pincite.matter.values import durations_in

_AMOUNT = re.compile(rf"({DIGITS})\)?(?: ?(thousand|[mb]illion|lakh|crore|[mbt]n|mm|[kmb])s?\b)?", re.I)
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]")
_OMISSION = re.compile(r"\[?(?:…|\.\.\.)\]?")
_SCALES = tuple(Decimal(1000) ** power for power in range(-3, 4))


class Amount(NamedTuple):
    number: Decimal
    """Without its sign, which words may give."""
    scale: int | None = None
    """None where nothing says it."""
    is_result: bool = False

    def __str__(self) -> str:
        return f"{self.number:,f}"

    def follows_from(self, source: "Amount") -> bool:
        """Equal, but for rounding and a change of scale."""
        factors: Iterable[Decimal]
        if source.scale and self.scale:
            factors = [Decimal(source.scale) / self.scale]
        else:
            factors = _SCALES if self.scale else [Decimal(1), Decimal(source.scale or 1)]
        # One digit says too little: half of all numbers round to some number that is at hand.
        may_round = source.is_result or len(self.number.as_tuple().digits) > 1
        tolerance = Decimal(5).scaleb(int(self.number.as_tuple().exponent) - 1) if may_round else 0
        return any(abs(source.number * factor - self.number) <= tolerance for factor in factors)


def amounts_said(text: str) -> Iterator[Amount]:
    """Those in digits, and the length of each period that is spelt out."""
    for digits, suffix in _AMOUNT.findall(text):
        yield Amount(
            Decimal(digits.replace(",", "")), own_scale(f"$1{'bn' if suffix in ('b', 'B') else suffix.lower()}")
        )
    spelt = (found.text for found in durations_in(text) if text[found.start].isalpha())
    yield from (Amount(Decimal(duration.split()[0])) for duration in spelt if duration)


def amounts_given(text: str) -> set[Amount]:
    """All that a source may be taken to say in digits."""
    numbers = [NUMBER_WORDS[word] for word in re.findall(r"[a-z]+", text.lower()) if word in NUMBER_WORDS]
    numbers += [year % 100 for year in years_in(text)]
    numbers += [number for found in dates_in(text) if found.day for number in (found.day.year, found.day.month)]
    return {*amounts_said(text), *(Amount(Decimal(number), 1) for number in numbers)}


def located(quotation: str, text: str) -> str | None:
    """The quotation as the text has it. Case, spacing and punctuation may differ, and "…" may stand for an omission."""
    tokens = list(_WORD.finditer(text))
    letters = [_folded(token[0]) for token in tokens]
    owners, whole = [index for index, own in enumerate(letters) for _ in own], "".join(letters)
    pieces = ["".join(map(_folded, _WORD.findall(piece))) for piece in _OMISSION.split(quotation)]
    if not (span := _shortest_span(list(filter(None, pieces)), whole)):
        return None
    start, end = tokens[owners[span[0]]].start(), tokens[owners[span[1] - 1]].end()
    # A quotation takes in the whole of its first and last words, with their signs and brackets.
    opening, closing = re.search(r"\S{0,30}\Z", text[:start]), re.match(r"\S{0,30}", text[end:])
    return f"{opening[0] if opening else ''}{text[start:end]}{closing[0] if closing else ''}"


def _shortest_span(pieces: list[str], whole: str) -> tuple[int, int] | None:
    """From the pieces' first occurrence in order, back to the nearest start."""
    end = 0
    for piece in pieces:
        if (start := whole.find(piece, end)) < 0:
            return None
        end = start + len(piece)
    start = end
    for piece in reversed(pieces):
        start = whole.rfind(piece, 0, start)
    return (start, end) if pieces else None


def _folded(token: str) -> str:
    """A number is fenced, so that 30 is not found in 130."""
    return f"<{token}>" if token[0].isdigit() else unicodedata.normalize("NFKC", token).casefold()
