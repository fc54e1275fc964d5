"""Search terms as lawyers write them, and the report of where they occur."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec import Struct

from pincite.domain.errors import UsageError
from pincite.domain.text import squeeze
from pincite.retrieval.patterns import Pattern
from pincite.review.term_logic import CONNECTOR, GROUP, Condition, Words, leaves, parse_condition
from pincite.review.term_search import UNSPACED, Found, fenced, is_foreign_letter

_FARTHEST = 200
_QUOTED = r'"[^"]*"|“[^”]*”'
_CONNECTOR = re.compile(rf"{_QUOTED}|{CONNECTOR}")
_UNKNOWN_CONNECTOR = re.compile(r"(?i)\s(?:(?:w|pre)?/[a-z]{1,4}|\+(?:\d+|[sp]))\s")
_WITHIN = {
    "p": r"[^\n]*?",
    # A stop ends no sentence inside a number, after an abbreviation or before a small letter.
    "s": r"(?:[^.!?\n]|[.!?][^\s\"”’)]|\b(?:inc|corp|co|ltd|no|mrs?|ms|dr|[a-z])\.[ ,)]|\. (?-i:[a-z]))*?",
}
_LISTED_TERM = re.compile(rf"\s*(/.*?/(?=\s*(?:;|$))|(?:{_QUOTED}|[^;])+)")
_PATTERN_SIGNS = re.compile(r"[\\|^]|\.[*+]|\[\w-\w|\{\d|[\])][*+?]|\w\?\w")
_CHARACTERS = {
    **dict.fromkeys("'’", "['’]"),
    **dict.fromkeys('"“”', '["“”]'),
    **dict.fromkeys("-‐‑–", r"[-‐‑–]\s*"),
    " ": r"[\s\pZ]+",
    "*": r"[\pL\pM\pN_]*",
}


class Term(Struct, frozen=True):
    text: str
    condition: Condition


class PageHits(Struct, frozen=True):
    term: str
    document: str
    page: int
    hits: int
    first: str
    """The words of the first hit on the page."""
    snippet: str = ""
    """That hit with the words around it."""
    last_page: int = 0
    """Where that hit ends."""


class Unsearched(Struct, frozen=True):
    document: str
    reason: str
    pages: tuple[int, ...] = ()
    """Empty for the whole file."""


class TermTotal(Struct, frozen=True):
    term: str
    hits: int
    documents: int
    pages: int


class TermReport(Struct, frozen=True):
    terms: tuple[str, ...]
    searched: tuple[str, ...]
    """The documents of which at least one page was searched."""
    hits: tuple[PageHits, ...]
    unsearched: tuple[Unsearched, ...]

    def totals(self) -> list[TermTotal]:
        by_term = {term: [found for found in self.hits if found.term == term] for term in self.terms}
        return [
            TermTotal(term, sum(found.hits for found in pages), len({found.document for found in pages}), len(pages))
            for term, pages in by_term.items()
        ]

    def by_document(self) -> dict[tuple[str, str], list[PageHits]]:
        """The pages with hits, for each term and document that has any."""
        return {key: list(pages) for key, pages in groupby(self.hits, lambda found: (found.term, found.document))}


def parse_terms(texts: Iterable[str]) -> list[Term]:
    """Without blanks and repeats. Raises `UsageError`, naming the term, for one that cannot be searched."""
    terms = []
    for text in dict.fromkeys(filter(None, (text.strip() for text in texts))):
        try:
            condition = parse_condition(unicodedata.normalize("NFC", text), _words)
            for leaf in leaves(condition):
                if isinstance(leaf, Words):
                    Pattern(leaf.expression, regex=True)
        except UsageError as error:
            raise UsageError(f"Cannot search for {text}: {error}") from error
        terms.append(Term(text, condition))
    if not terms:
        raise UsageError("Give at least one term to search for.")
    return terms


def split_terms(line: str) -> list[str]:
    """Terms typed on one line, at the semicolons outside quotation marks and patterns."""
    return [term.strip() for term in _LISTED_TERM.findall(line) if term.strip()]


def tally(term: Term, document: str, found: Sequence[Found]) -> list[PageHits]:
    by_page = (list(hits) for _, hits in groupby(found, lambda hit: hit.page))
    firsts = ((hits[0], len(hits)) for hits in by_page)
    return [
        PageHits(term.text, document, hit.page, count, hit.words, hit.snippet, hit.last_page) for hit, count in firsts
    ]


def page_ranges(pages: Sequence[int]) -> str:
    """Such as "2, 4-6"."""
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _words(text: str) -> Words:
    return (
        Words(text[1:-1], is_pattern=True) if len(text) > 2 and text[0] == text[-1] == "/" else Words(_expression(text))
    )


def _expression(text: str) -> str:
    connectors = [found for found in _CONNECTOR.finditer(text) if found["reach"] is not None]
    if not connectors:
        return _phrase(text)
    connector = connectors[0]
    if len(connectors) > 1:
        raise UsageError("A term takes one w/N, /s or /p. Make two terms of it.")
    reach = connector["reach"].lower()
    if reach not in _WITHIN and not 1 <= int(reach[:9] or 0) <= _FARTHEST:
        raise UsageError(
            f"{connector['order'] or ''}/ takes s, p or a number of words from 1 to {_FARTHEST}, as in w/10."
        )
    sides = text[: connector.start()].strip(), text[connector.end() :].strip()
    if not all(sides):
        raise UsageError(f"{connector[0]} needs a word or phrase on each side.")
    left, right = map(_side, sides)
    between = _WITHIN.get(reach) or rf"(?:[^\s{UNSPACED}]*(?:\s+|[{UNSPACED}]\s*)){{0,{int(reach)}}}?[^\s{UNSPACED}]*?"
    in_order = left + between + right
    return in_order if (connector["order"] or "").lower() == "pre" else f"{in_order}|{right}{between}{left}"


def _side(text: str) -> str:
    """A phrase, or in brackets some phrases to choose from."""
    if not re.fullmatch(GROUP, text):
        return _phrase(text)
    if re.search(r"\b(?:AND|NOT)\b", re.sub(_QUOTED, "", text)):
        raise UsageError("Brackets beside a connector may hold only phrases joined by OR.")
    parted = re.sub(rf"({_QUOTED})|\s+OR\s+", lambda found: found[1] or "\0", text[1:-1])
    return "(?:" + "|".join(_phrase(choice.strip()) for choice in parted.split("\0")) + ")"


def _phrase(text: str) -> str:
    """Syntax that is not understood is refused, since searching for it as words would report a false zero."""
    if re.fullmatch(_QUOTED, text):
        text = text[1:-1]
    elif _UNKNOWN_CONNECTOR.search(text):
        raise UsageError("The connectors are w/N, pre/N, /N, /s and /p. Put exact words in double quotes.")
    elif _PATTERN_SIGNS.search(text):
        raise UsageError("Write a regular expression as /pattern/, or put exact words in double quotes.")
    else:
        text = re.sub(r"(?<=\w)!(?!\S)", "*", text)
    text = squeeze(text)
    if not text.strip("* "):
        raise UsageError("It holds no word.")
    body = "".join(_CHARACTERS.get(character) or re.escape(fenced(character)) for character in text)
    return _edge(text[0]) + body + _edge(text[-1])


def _edge(character: str) -> str:
    return r"\b" if (character.isascii() and character.isalnum()) or is_foreign_letter(character) else ""
