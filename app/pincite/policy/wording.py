"""A document's words, without what a change of format changes: layout, punctuation and the spelling of numbers."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import sha256
from itertools import accumulate, chain, islice
from typing import NamedTuple
from zlib import crc32

import numpy
from numpy.typing import NDArray

from pincite.domain.dates import DATE, find_date
from pincite.domain.documents import Page

PHRASE = 4
"""The words in a phrase. Texts are compared by the phrases that they share."""
BLANK = "0_"
"""Stands for a gap in a form, and counts as a number."""
MOMENT = "0at"
"""Starts the word for a day and a time."""

_WIDE = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\d+(?:[-/.,:']\d+)+|[{_WIDE}]|[^\W_{_WIDE}]+|_{{3,}}|●")
_DATE = re.compile(r"(\d{1,4})([-/.])(\d\d?)\2(\d{2,4})")
# A label and the first word of a sentence have a capital without being names.
_NO_NAME = re.compile(r"[A-Z](?:[a-z]++(?=:)|(?:(?<=^.)|(?<=[a-z]{2}[.!?] .))[a-z]*+(?=,? [a-z]))", re.M)
_HEADER_ORDER = ("Subject", "From", "To", "Cc", "Date")
_LABEL = r"\b(?:Subject|From|To|Cc|Bcc|Date|Sent|Attachments|Importance)"
_HEADER = re.compile(rf"({_LABEL}): ((?:(?!{_LABEL}: )[^\n]){{0,2000}}+)\s*")
_HEADERS = re.compile(rf"(?:{_HEADER.pattern}){{3,9}}")
_ADDRESS = re.compile(r"(?<=\S) (?:<[^<>\s]+>|\[mailto:[^\[\]\s]+\])")
_MOMENT = re.compile(
    rf"(?:\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}},? )?(?P<day>(?i:{DATE})),?(?: at)? \d\d?:(?P<minute>\d\d)"
    r"(?::\d\d)?(?: ?[AaPp][Mm]\b)?(?: [-+]\d{4})?"
)
_CLOCK = re.compile(r"\d:\d\d")
_PHRASES_OF_A_PAGE = 16
_MOST_PARTICULARS = 256
_FEW_WORDS = 40
_MIXER = numpy.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[numpy.uint64]
Flags = NDArray[numpy.bool_]


class Sketch(NamedTuple):
    """A sample of a text, as 32-bit hashes, by which to find the few texts that are worth comparing with it."""

    phrases: bytes
    particulars: bytes
    """Its first names and numbers, which tell it from others on the same template."""


class Wording:
    def __init__(self, pages: Sequence[Page], count: int) -> None:
        by_number = {page.number: _words_of(_text(page, in_margins=False) or page.text) for page in pages}
        by_page = [by_number.get(number, []) for number in range(1, count + 1)]
        self.words = list(chain.from_iterable(by_page))
        self.margins = {word.lower() for page in pages for word in _words_of(_text(page, in_margins=True))}
        """Another format may repeat these words among the others."""
        starts = list(accumulate(map(len, by_page), initial=0))
        self.pages = {number: slice(starts[number - 1], starts[number]) for number in range(1, count + 1)}
        self.hashes = _hashes(self.words)
        self.phrases = _phrases(self.hashes)
        """One for each word but the last few: the phrase that starts there."""
        self.digest = sha256(self.hashes.tobytes() + repr(starts).encode()).hexdigest()
        """The same for the same words on the same pages."""

    def within(self, phrases: Hashes) -> Flags:
        """For each word, whether it is part of one of these phrases."""
        found = numpy.isin(self.phrases, phrases)
        flags = numpy.zeros(len(self.words), bool)
        for offset in range(PHRASE):
            flags[offset : offset + len(found)] |= found
        return flags

    def sketch(self) -> Sketch:
        samples = [numpy.sort(self.phrases[page])[:_PHRASES_OF_A_PAGE] for page in self.pages.values()]
        if len(self.words) < _FEW_WORDS:  # One changed letter could spoil all its phrases.
            samples.append(self.hashes)
        particulars = islice(filter(is_particular, dict.fromkeys(self.words)), _MOST_PARTICULARS)
        return Sketch(_packed(numpy.concatenate(samples)), _packed(_hashes(list(particulars))))


def is_particular(word: str) -> bool:
    """A name or a number. In a script without capitals, any word may be a name."""
    return not (word[0].islower() and word.isalpha())


def _text(page: Page, *, in_margins: bool) -> str:
    """A sheet's name counts as a margin, since a CSV file has its own name there."""
    sheets = {table.title.partition(":")[0] for table in page.tables if table.lines}
    return "\n".join(b.text for b in page.blocks if (b.kind == "margin" or b.text in sheets) == in_margins)


def _words_of(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text)
    text = _HEADERS.sub(_in_one_order, text) if "From: " in text else text
    text = _NO_NAME.sub(lambda word: word[0].lower(), _MOMENT.sub(_moment, text) if _CLOCK.search(text) else text)
    return [word if word.isalpha() else _plain(word) for word in _WORD.findall(text)]


def _in_one_order(headers: re.Match[str]) -> str:
    """An email's, which a printout or a forward sets out in its own way."""
    fields = {label.replace("Sent", "Date"): value for label, value in _HEADER.findall(headers[0])}
    return "".join(f"{label}: {_ADDRESS.sub('', fields[label])}\n" for label in _HEADER_ORDER if label in fields)


def _moment(written: re.Match[str]) -> str:
    """As one word, without the hour, which depends on the time zone."""
    day = find_date(written["day"])
    return f" {MOMENT}{day:%y%m%d}{written['minute']} " if day else written[0]


def _plain(word: str) -> str:
    if word[0] in "_●":
        return BLANK
    if date := _DATE.fullmatch(word):
        return "-".join(sorted(part[-2:].zfill(2) for part in date.group(1, 3, 4)))
    number = word.replace(",", "").replace("'", "")
    return number.rstrip("0").rstrip(".") if number.count(".") == 1 else number


def _hashes(words: Sequence[str]) -> Hashes:
    return numpy.fromiter((crc32(word.lower().encode()) for word in words), numpy.uint64, len(words))


def _phrases(words: Hashes) -> Hashes:
    count = max(len(words) - PHRASE + 1, 0)
    phrases = numpy.zeros(count, numpy.uint64)
    for offset in range(PHRASE):
        phrases = (phrases + words[offset : offset + count]) * _MIXER
    return phrases


def _packed(hashes: Hashes) -> bytes:
    return numpy.unique((hashes ^ (hashes >> numpy.uint64(32))).astype("<u4")).tobytes()
