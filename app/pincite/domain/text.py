"""Small operations on running text."""

import re
import unicodedata

from pincite.domain.errors import UsageError

LONGEST_QUESTION = 5000
"""Characters, or about 800 words."""
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
    # Joiners belong to some scripts' spelling. After a Latin letter or a figure they are a typesetter's leftovers.
    "|(?<![^\x00-\u024f\u200c-\u2014\u20ac])[\u200c\u2060]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
# Converted text may have lost its capitals and set a space before each stop.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])[\"”’)]?\s+(?=[\"“(•]?[A-Z•]|\d+\.\d* ?[A-Z])|(?<=[。！？])|(?<=[^.\s] \.)\s+(?=[a-z]|\d{3})"
)
_SHORT_FORM = r"(?:\b(?:Inc|Corp|Co|Ltd|No|Nos|Mr|Mrs|Ms|Dr|Jr|St|vs|approx|Sec|Art|Adj|[A-Z])|\b[A-Za-z]\.[A-Za-z])"
_ABBREVIATION = re.compile(rf"(?:{_SHORT_FORM}|^[\d.]+|(?i:{_SHORT_FORM}) )\.$")
_UP_TO_NINETEEN = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMBER_WORDS = dict(zip([*_UP_TO_NINETEEN, *_TENS], [*range(20), *range(20, 100, 10)], strict=True))


def scrub(text: str) -> str:
    """Drop the characters that could drive a terminal or reorder what it shows."""
    return _CONTROLS.sub("", text)


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def saved_text(data: bytes) -> str:
    """UTF-8, or the UTF-16 that Notepad and PowerShell's > write."""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")


def require_short(question: str, where: str = "") -> None:
    if len(question) > LONGEST_QUESTION:
        raise UsageError(
            f"{where}A question or search may have {LONGEST_QUESTION:,} characters, and this has {len(question):,}. "
            "To ask about a long text, add it as a document."
        )


def squeeze(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + " …"


def sentences(text: str, longest: int = 600) -> list[str]:
    """Verbatim sentences. One longer than `longest` is cut at a clause or a word."""
    found: list[str] = []
    start = 0
    for end in _SENTENCE_END.finditer(text):
        sentence = text[start : end.end()].strip()
        if not _ABBREVIATION.search(sentence[-12:] if len(sentence) > 12 else sentence):
            found += _pieces(sentence, longest)
            start = end.end()
    return found + _pieces(text[start:].strip(), longest)


def _pieces(sentence: str, longest: int) -> list[str]:
    pieces = []
    while len(sentence) > longest:
        breaks = (sentence.rfind(mark, longest // 2, longest) for mark in ("; ", ", ", "，", " "))
        cut = next((position + 1 for position in breaks if position > 0), longest)
        pieces.append(sentence[:cut].strip())
        sentence = sentence[cut:].strip()
    return [*pieces, sentence] if sentence else pieces


def listed(items: list[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def first_words(text: str, count: int) -> str:
    return " ".join(text.split()[:count])


def last_words(text: str, count: int) -> str:
    return " ".join(text.split()[-count:])
