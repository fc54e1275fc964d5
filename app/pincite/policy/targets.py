"""The documents and pages that a rule names."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import re2
from msgspec import Struct

from pincite.domain.library import HOLDERS

LAST_PAGE = sys.maxsize
_PAGE_RANGE = re.compile(r"\s*([0-9]{1,9})\s*(?:([-–—])\s*([0-9]{1,9})?\s*)?")
_PART_OF_A_NAME = re.compile(r"[/*]|\.[^\W\d]\w*$")
_FILE_ENDING = re.compile(r"\.[^\W\d]\w{0,4}$")
_GLOB_TOKEN = re.compile(r"(?<![^/])\*\*+/|\*\*+|\[[^\[\]/]+\]|.", re.DOTALL)
_NOT_LITERAL = re.compile(r"\*\*+/?|\[[^\[\]/]+\]|[*?]")
_CONTAINER = re.compile(f"(?:{'|'.join(map(re.escape, HOLDERS))})(?=/)", re.I)
_GRAM = 4
_WILDCARDS = {"*": "[^/]*", "?": "[^/]"}


class Target(Struct, frozen=True):
    glob: str
    pages: tuple[tuple[int, int], ...] = ()
    """Inclusive ranges; none means the whole document."""

    @property
    def is_whole_home(self) -> bool:
        return self.glob in ("**", "**/*", "*/**", "**/**") and not self.pages

    def passes_down(self, effect: str) -> bool:
        """Page numbers mean nothing in an attachment: a deny then covers all of it, and an allow none."""
        return not self.pages or effect == "deny"

    def has_page(self, page: int) -> bool:
        return not self.pages or any(first <= page <= last for first, last in self.pages)


def fold(name: str) -> str:
    """Letter case and the way an accent is encoded never tell two names apart."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


def containers_of(document: str) -> list[str]:
    """The emails, archives and other files that a document came out of. It inherits their rules."""
    return [document[: found.end()] for found in _CONTAINER.finditer(document)]


def is_plain_name(document: str) -> bool:
    return {"", ".", ".."}.isdisjoint(document.split("/"))


@lru_cache(maxsize=8192)
def parse_target(text: str) -> Target:
    """Raises ValueError, with advice, for anything that could be read in two ways."""
    glob, mark, tail = text.rpartition("#")
    if mark and not _PART_OF_A_NAME.search(tail):
        pages = tuple(_page_range(part) for part in re.split("[,;]", tail))
    else:
        glob, pages = text, ()
    glob = glob.strip()
    glob = "**" if glob == "*" else glob + "**" if glob.endswith("/") else glob
    if "\\" in glob:
        raise ValueError(f"'{text}' has a backslash; separate folders with /")
    if not is_plain_name(glob):
        raise ValueError(f"'{text}' is not a document name; write collection/path, with no leading /, // or ..")
    if glob.startswith("*.") and "/" not in glob:
        raise ValueError(f"'{text}' names no collection; write **/{text} for every folder")
    if glob.count("[") != glob.count("]"):
        raise ValueError(f"'{text}' has an unclosed bracket; write ? for a bracket that is part of a name")
    if re.search(r"\{.*,.*\}", glob):
        raise ValueError(f"'{text}' lists alternatives in braces; write one rule for each")
    return Target(fold(glob), pages)


def looks_like_a_file(name: str) -> bool:
    return bool(_FILE_ENDING.search(name))


def wider_reading(text: str) -> str | None:
    """`firm/Matter #12` may be a folder rather than a page, and `merger.pdf` a file's name without its folder."""
    target = parse_target(text)
    if looks_like_a_file(target.glob):
        return None if "/" in target.glob or "**" in target.glob else f"**/{text}"
    return f"{text}/**" if target.pages and not target.glob.endswith("*") else None


def _page_range(text: str) -> tuple[int, int]:
    if found := _PAGE_RANGE.fullmatch(text):
        first = int(found[1])
        last = int(found[3]) if found[3] else LAST_PAGE if found[2] else first
        if 1 <= first <= last:
            return first, last
    raise ValueError(f"'#{text}' is not a range of pages; write #4, #4-6 or #4-, counting from 1")


def glob_expression(glob: str, *, denying: bool) -> bytes:
    """An RE2 expression for whole names. Where a glob has a narrow and a wide reading, a deny takes both."""
    parts = []
    for token in _GLOB_TOKEN.findall(glob):
        if token.startswith("**"):
            parts.append("(?:.*/)?" if token.endswith("/") else ".*")
        elif len(token) > 1 and denying:
            parts.append(f"(?:{_literal(token)}|{_character_set(token[1:-1])})")
        else:
            parts.append(_WILDCARDS.get(token) or _literal(token))
    if denying and not glob.endswith("*"):
        parts.append("(?:/.*)?")
    return ("(?s)" + "".join(parts)).encode()


def _literal(text: str) -> str:
    return "".join(letter if letter.isalnum() else f"\\x{{{ord(letter):x}}}" for letter in text)


def _character_set(inside: str) -> str:
    negated = inside[0] in "!^" and len(inside) > 1
    members = re.findall(r"(.)(?:-(.))?", inside[negated:], re.DOTALL)
    ranges = ("-".join(_literal(end) for end in sorted((low, high or low))) for low, high in members)
    return f"[{'^/' if negated else ''}{''.join(ranges)}]"


@lru_cache(maxsize=8192)
def _compiled(expression: bytes) -> Any:
    """RE2, because a backtracking matcher can take minutes over a glob with many stars."""
    return re2.compile(expression)


def _encoded(document: str) -> bytes:
    return fold(document).encode(errors="replace")


def covers(target_text: str, effect: str, document: str, page: int) -> bool:
    """The matcher that Casbin calls. An empty document stands for the home as a whole."""
    target = parse_target(target_text)
    if not document:
        return target.is_whole_home
    names = [document] * target.has_page(page) + (containers_of(document) if target.passes_down(effect) else [])
    expression = _compiled(glob_expression(target.glob, denying=effect == "deny"))
    return any(expression.fullmatch(_encoded(name)) for name in names)


class GlobSet:
    """Finds every target that matches a name.

    Each is filed under the rarest few letters that a matching name must contain, so that a name is tried against
    only a handful. One RE2 set of them all is several times slower once many begin with **.
    """

    def __init__(self, globs: Iterable[tuple[str, str]]) -> None:
        """Takes each glob with its rule's effect."""
        self._places: dict[bytes, list[int]] = {}
        self._everywhere: list[int] = []
        needed: dict[bytes, set[str]] = {}
        for place, (glob, effect) in enumerate(globs):
            if glob == "**":
                self._everywhere.append(place)
                continue
            expression = glob_expression(glob, denying=effect == "deny")
            self._places.setdefault(expression, []).append(place)
            needed[expression] = {gram for literal in _NOT_LITERAL.split(glob) for gram in _grams(literal)}
        frequency = Counter(gram for grams in needed.values() for gram in grams)
        self._by_gram: dict[str, list[bytes]] = {"": []}
        for expression, grams in needed.items():
            rarest = min(grams, key=lambda gram: (frequency[gram], gram), default="")
            self._by_gram.setdefault(rarest, []).append(expression)

    def matching(self, document: str) -> tuple[int, ...]:
        if not self._places:
            return tuple(self._everywhere)
        name = _encoded(document)
        grams = self._by_gram.keys() & {"", *_grams(name.decode())}
        matched = (each for gram in grams for each in self._by_gram[gram] if _compiled(each).fullmatch(name))
        return tuple(
            sorted([*self._everywhere, *(place for expression in matched for place in self._places[expression])])
        )


def _grams(text: str) -> list[str]:
    return [text[start : start + _GRAM] for start in range(len(text) - _GRAM + 1)]
