"""Finds a term in one document: in whole words of any alphabet, and across the end of a page."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from pincite.domain.documents import Page
from pincite.domain.text import squeeze
from pincite.retrieval.patterns import Pattern, around
from pincite.review.term_logic import Words

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Scripts in which a space does not mark the end of a word."""
_CONTEXT = 60
_NOT_ASCII = re.compile(rf"[^\x00-\x7f{UNSPACED}]")


class Found(NamedTuple):
    page: int
    last_page: int
    words: str
    snippet: str


def is_foreign_letter(character: str) -> bool:
    return bool(_NOT_ASCII.match(character)) and unicodedata.category(character)[0] in "LM"


def fenced(character: str) -> str:
    """RE2 knows the edges of words in ASCII only. Between underscores, any letter is part of a word."""
    return f"_{character}_" if is_foreign_letter(character) else character


class Searched:
    """The text of pages that follow one another runs on, without their headers and footers, which stand apart."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._stretches: list[_Stretch] = []
        for _, run in groupby(enumerate(pages), lambda each: each[1].number - each[0]):
            self._stretches.append(_Stretch([(page.number, _text(page, in_margins=False)) for _, page in run]))
        self._stretches += [_Stretch([(p.number, text)]) for p in pages if (text := _text(p, in_margins=True))]

    def has(self, words: Words) -> bool:
        return any(next(stretch.spans(words), None) for stretch in self._stretches)

    def hits(self, wanted: Sequence[Words]) -> list[Found]:
        return sorted((hit for stretch in self._stretches for hit in stretch.hits(wanted)), key=lambda hit: hit.page)


class _Stretch:
    def __init__(self, pages: Iterable[tuple[int, str]]) -> None:
        self._numbers, texts = zip(
            *((number, unicodedata.normalize("NFC", text)) for number, text in pages), strict=True
        )
        self._starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        self._text = "\n".join(texts)

    def hits(self, wanted: Sequence[Words]) -> Iterator[Found]:
        reached = 0
        for start, end in sorted(span for words in wanted for span in self.spans(words)):
            if start >= reached:
                reached = end
                first, last = (bisect_right(self._starts, place) - 1 for place in (start, end - 1))
                # The words around it come from its own pages, which are those that the trace records as shown.
                left, right = (
                    max(self._starts[first], start - 2 * _CONTEXT),
                    min(self._starts[last + 1], end + 2 * _CONTEXT),
                )
                snippet = around(self._text[left:right], start - left, end - left, _CONTEXT)
                yield Found(self._numbers[first], self._numbers[last], squeeze(self._text[start:end]), snippet)

    def spans(self, words: Words) -> Iterator[tuple[int, int]]:
        pattern = _compiled(words.expression)
        if words.is_pattern or self._text.isascii():
            return pattern.spans(self._text)
        text, fences = self._fenced
        return (
            (start - bisect_left(fences, start), end - bisect_left(fences, end)) for start, end in pattern.spans(text)
        )

    @cached_property
    def _fenced(self) -> tuple[str, list[int]]:
        """The text, and where in it the added underscores are."""
        letters = (found.start() for found in _NOT_ASCII.finditer(self._text) if is_foreign_letter(found[0]))
        fences = [place + 2 * count + side for count, place in enumerate(letters) for side in (0, 2)]
        return _NOT_ASCII.sub(lambda found: fenced(found[0]), self._text), fences


@lru_cache(maxsize=4096)
def _compiled(expression: str) -> Pattern:
    return Pattern(expression, regex=True)


def _text(page: Page, *, in_margins: bool) -> str:
    return "\n".join(block.text for block in page.blocks if (block.kind == "margin") == in_margins)
