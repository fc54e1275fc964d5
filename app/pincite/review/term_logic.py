"""AND, OR, NOT and filters in a search term. They choose among documents; the hits are those of the words wanted."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from pincite.domain.errors import UsageError

_ATOM = r'"[^"]*"|“[^”]*”'
CONNECTOR = r"(?<!\S)(?i:(?P<order>w|pre)?/(?P<reach>\d+|[sp]|(?<=[we]/)))(?!\S)"
GROUP = rf"\((?:{_ATOM}|[^()\"“])*\)"
_JOINT = r"(?i:w|pre)?/\w+"
# Brackets beside a connector hold the words to choose from, and are part of the phrase.
_TOKEN = re.compile(
    rf"(?:from|to|after|before):(?:{_ATOM}|[^\s()]+)|{_ATOM}|{GROUP}(?=\s+{_JOINT}\s)|{_JOINT}\s+{GROUP}|{CONNECTOR}"
    r"|/(?:\\.|[^/])+/(?=[\s)]|$)|[()]|[^\s()]+"
)
_FILTER = re.compile(r"(from|to|after|before):(.+)")
_OPERATORS = ("AND", "OR", "NOT")
_HEADERS = r"\A(?:(?:Subject|From|To|Cc): [^\n]*\n)*?"
_DEEPEST = 20


class Words(NamedTuple):
    expression: str
    is_pattern: bool = False
    """The user wrote the expression."""
    is_counted: bool = True


class Dated(NamedTuple):
    side: str
    day: date


class Joined(NamedTuple):
    operator: Literal["AND", "OR", "NOT"]
    parts: tuple["Condition", ...]


Condition = Words | Dated | Joined


def parse_condition(text: str, words: Callable[[str], Words]) -> Condition:
    """`words` turns a phrase into its regular expression."""
    tokens = list(_TOKEN.finditer(text))
    is_pattern = len(text) > 2 and text[0] == text[-1] == "/" and text.count("/") - text.count("\\/") < 4
    if is_pattern or not any(token[0] in _OPERATORS or _FILTER.fullmatch(token[0]) for token in tokens):
        return words(text)
    if text.count("(") > _DEEPEST or text.count("NOT") > _DEEPEST:
        raise UsageError("It is nested too deeply. Make several terms of it.")
    parser = _Parser(text, tokens, words)
    condition = parser.either()
    if parser.next:
        raise UsageError("A bracket is closed that was not opened.")
    if not any(counted(condition)):
        raise UsageError("It has no words to count. Add some, as in: refund from:smith")
    return condition


def counted(condition: Condition) -> Iterator[Words]:
    if isinstance(condition, Words):
        yield from [condition] if condition.is_counted else []
    elif isinstance(condition, Joined) and condition.operator != "NOT":
        yield from (words for part in condition.parts for words in counted(part))


def leaves(condition: Condition) -> list[Words | Dated]:
    return [leaf for part in condition.parts for leaf in leaves(part)] if isinstance(condition, Joined) else [condition]


def holds(condition: Condition, has: Callable[[Words], bool], day: date | None) -> bool:
    if isinstance(condition, Words):
        return has(condition)
    if isinstance(condition, Dated):
        return day is not None and (day > condition.day if condition.side == "after" else day < condition.day)
    results = [holds(part, has, day) for part in condition.parts]
    return {"AND": all(results), "OR": any(results), "NOT": not results[0]}[condition.operator]


class _Parser:
    def __init__(self, text: str, tokens: list[re.Match[str]], words: Callable[[str], Words]) -> None:
        self._text, self._tokens, self._words = text, tokens, words

    @property
    def next(self) -> str:
        return self._tokens[0][0] if self._tokens else ""

    def _take(self, token: str) -> bool:
        return self.next == token and bool(self._tokens.pop(0))

    def either(self) -> Condition:
        parts = [self._both()]
        while self._take("OR"):
            parts.append(self._both())
        return Joined("OR", tuple(parts))

    def _both(self) -> Condition:
        parts = [self._one()]
        while self._take("AND") or self.next not in ("", "OR", ")"):
            parts.append(self._one())
        return Joined("AND", tuple(parts))

    def _one(self) -> Condition:
        if self._take("NOT"):
            return Joined("NOT", (self._one(),))
        if self._take("("):
            inner = self.either()
            if not self._take(")"):
                raise UsageError("A bracket is not closed.")
            return inner
        if found := _FILTER.fullmatch(self.next):
            self._tokens.pop(0)
            return self._filter(found[1], found[2])
        phrase = []
        while self.next not in ("", "(", ")", *_OPERATORS) and not _FILTER.fullmatch(self.next):
            phrase.append(self._tokens.pop(0))
        if not phrase:
            raise UsageError("AND, OR and NOT need a word or phrase to work on. Put exact words in double quotes.")
        if self.next == "(" and self._tokens[0].start() == phrase[-1].end():
            raise UsageError("Put words with brackets in them, such as 8.2(a), in double quotes.")
        return self._words(self._text[phrase[0].start() : phrase[-1].end()])

    def _filter(self, name: str, value: str) -> Condition:
        if name in ("from", "to"):
            header = "From" if name == "from" else "(?:To|Cc|Bcc)"
            sought = self._words(value)
            return Words(rf"{_HEADERS}{header}: [^\n]*(?:{sought.expression})", sought.is_pattern, is_counted=False)
        try:
            return Dated(name, date.fromisoformat(value))
        except ValueError:
            raise UsageError(f"{name}: takes a date such as 2024-03-31.") from None
