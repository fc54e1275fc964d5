"""Pair each value on a form with its label: the words to its left, those above it, or in a grid both."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from pincite.domain.dates import DATE, day_comes_first, parse_date
from pincite.domain.documents import Page
from pincite.domain.forms import FormField, Phrase
from pincite.domain.numbers import CURRENCY_CODES, SIGN
from pincite.domain.rights import REDACTED
from pincite.readers.tables.cells import typed

_DAY = rf"(?:{DATE}|(?<![\d/.-])\d\d?(?:/\d\d?/|\.\d\d?\.|-\w\w?\w?-)(?:\d{{4}}|\d\d)(?![\d/]))"
_ONE_DAY = re.compile(_DAY, re.I)
_DAYS = re.compile(rf"({_DAY})(?: ?(?:-|–|to|thru|through) ?({_DAY}))?(?: [\d:]+ ?(?:[AP]M)?)?", re.I)
_MONEY = rf"(?:(?:{SIGN}|{'|'.join(CURRENCY_CODES)}) ?)"
_AMOUNT = rf"\(?-?(?:{_MONEY}[\d.,']*\d|\d[\d.,']*[.,]\d\d|\d{{1,3}}(?:,\d{{3}})+)(?: ?{_MONEY})?\)?"
_RUNS_ON = re.compile(rf"(.*?[^\W\d_][.#)%]?|.*?\d%\)?) ({_DAYS.pattern}|{_AMOUNT})", re.I)
_NUMBERED = re.compile(r"(.*(?:#|\bno\.?|\bnumber)) ?(\S*\d\S*)", re.I)
_US_ADDRESS = re.compile(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?\b")
_LONGEST_LABEL, _MOST_PHRASES = 6, 1500


def stored_phrases(page: Page) -> Iterator[Phrase]:
    """For a page with no file to measure: each line and each cell in a place of its own."""
    rows = [row for block in page.blocks for row in (block.table.grid() if block.table else [[block.text]])]
    for line, row in enumerate(rows):
        for column, text in enumerate(row):
            parts = [part for part in re.split(r"(?<=:) ", text) if part]
            for place, part in enumerate(parts):
                left, width = 100.0 * column + 90 * place / len(parts), 90 / len(parts)
                yield Phrase(
                    page.number, (left, 12.0 * line, left + width - 1, 12.0 * line + 10), part, is_placed=False
                )


def labelled_values(phrases: Sequence[Phrase]) -> list[FormField]:
    text = " ".join(phrase.text for phrase in phrases)
    day_first = day_comes_first(found[0] for found in _ONE_DAY.finditer(text))
    if day_first is None and ("£" in text or ("$" in text and _US_ADDRESS.search(text))):
        day_first = "£" in text
    pages = groupby(sorted(phrases, key=lambda phrase: (phrase.page, phrase.box[1])), lambda phrase: phrase.page)
    return [field for _, own in pages for field in _Form([*own][:_MOST_PHRASES], day_first).fields()]


def _kind(text: str) -> str:
    if _DAYS.fullmatch(text):
        return "date"
    return "amount" if re.fullmatch(_AMOUNT, text) and typed(text).number is not None else "text"


def _split(phrase: Phrase) -> list[Phrase]:
    """A label may run on into its value with no more than a space between."""
    found = _kind(phrase.text) == "text" and (_RUNS_ON.fullmatch(phrase.text) or _NUMBERED.fullmatch(phrase.text))
    if not found:
        return [phrase]
    left, top, right, bottom = phrase.box
    cut = left + (right - left) * found.start(2) / len(phrase.text)
    label = phrase._replace(box=(left, top, cut - 1, bottom), text=f"{found[1]}:")
    return [label, phrase._replace(box=(cut, top, right, bottom), text=found[2])]


def _is_label(phrase: Phrase) -> bool:
    text = re.sub(r"[\d.]+ ?%", "", phrase.text)
    is_words = sum(map(str.isalpha, text)) > 1 + 3 * sum(map(str.isdigit, text))
    return is_words and len(text.split()) <= _LONGEST_LABEL and REDACTED not in text


class _Form:
    def __init__(self, phrases: Sequence[Phrase], day_first: bool | None) -> None:
        self._phrases = [part for phrase in phrases for part in _split(phrase)]
        self._kinds = {phrase: _kind(phrase.text) for phrase in self._phrases}
        self._day_first = day_first

    def fields(self) -> Iterator[FormField]:
        for phrase in self._phrases:
            if self._kinds[phrase] != "text" or phrase.text.strip("$£€ ") == REDACTED:
                for label in self._labels(phrase):
                    yield from self._typed(label.strip(" :"), phrase)
            elif _is_label(phrase) and (value := self._text_of(phrase)):
                yield FormField(phrase.text.strip(" :"), "text", value.text * (REDACTED not in value.text), value)

    def _typed(self, label: str, phrase: Phrase) -> Iterator[FormField]:
        if not (days := _DAYS.fullmatch(phrase.text)):
            number = typed(phrase.text).number
            yield FormField(label, "amount", "" if number is None else f"{number:f}", phrase)
            return
        first, last = (str(parse_date(day, self._day_first) or "") if day else None for day in days.groups())
        if last is None:
            yield FormField(label, "date", first or "", phrase)
        else:
            yield FormField(f"{label}, start", "date", first or "", phrase, is_in_a_range=True)
            yield FormField(f"{label}, end", "date", last, phrase, is_in_a_range=True)

    def _beside(self, phrase: Phrase, side: int) -> list[Phrase]:
        """On its line, the nearest first: to the right for 1, and to the left for -1."""
        _, top, _, bottom = phrase.box
        level = (p for p in self._phrases if abs(p.box[1] + p.box[3] - top - bottom) < 0.9 * (bottom - top))
        return sorted((p for p in level if (p.box[0] - phrase.box[0]) * side > 0), key=lambda p: p.box[0] * side)

    def _stacked(self, phrase: Phrase, way: int) -> list[Phrase]:
        """In its column, the nearest first: below it for 1, and above it for -1."""
        left, top, right, bottom = phrase.box
        column = (p for p in self._phrases if p.box[0] < right and left < p.box[2])
        return sorted(
            (p for p in column if (p.box[1] - top) * way > 0.55 * (bottom - top)), key=lambda p: p.box[1] * way
        )

    def _labels(self, value: Phrase) -> list[str]:
        left, above = self._beside(value, -1), self._stacked(value, -1)
        height = value.box[3] - value.box[1]
        row = next((p for p in left if _is_label(p)), None)
        header, edge = None, value.box[1]
        for phrase in above:
            if edge - phrase.box[3] > 1.5 * height or (header := phrase if _is_label(phrase) else None):
                break
            edge = phrase.box[1]
        is_beside = row is not None and row is left[0]
        # In a list of labels and values, what stands above a value is the value before it.
        is_listed = (
            row and header and is_beside and any(abs(p.box[0] - row.box[0]) < 2 for p in self._beside(header, -1)[:1])
        )
        if row and is_listed and header and header.style == value.style and value.is_placed:
            return [row.text]
        if row and is_beside and (row.text.endswith(":") or not header or header is not above[0]):
            return [row.text]
        if header and header is above[0] and not header.text.endswith(":") * is_beside:
            return [header.text, *([row.text] if row and is_beside and value.box[0] - row.box[2] < 16 * height else [])]
        return [f"{row.text.strip(' :')} {header.text if header else ''}"] if row else [header.text] if header else []

    def _text_of(self, label: Phrase) -> Phrase | None:
        """Of the two places where its value could be, the one that is set in another style than the label."""
        height = label.box[3] - label.box[1]
        right = [p for p in self._beside(label, 1)[:1] if not label.is_placed or p.box[0] - label.box[2] < 16 * height]
        below = [p for p in self._stacked(label, 1)[:1] if p.box[1] - label.box[3] < 1.2 * height]
        below = [p for p in below if abs(p.box[0] - label.box[0]) < 2 * height and not self._has_own_label(p, label)]
        free = [p for p in [*right, *below] if not p.text.endswith(":")]
        has_colon = label.text.endswith(":")
        chosen = next((p for p in free if p.style != label.style or (has_colon and p in right)), next(iter(free), None))
        return chosen if chosen and self._kinds[chosen] == "text" and any(map(str.isalnum, chosen.text)) else None

    def _has_own_label(self, value: Phrase, other: Phrase) -> bool:
        return any(
            p.text.endswith(":") and value.box[0] - p.box[2] < 60 and p is not other
            for p in self._beside(value, -1)[:1]
        )
