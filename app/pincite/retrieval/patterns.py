"""Find a phrase or a regular expression in text, in linear time."""

from collections.abc import Iterator
from typing import Any

import re2

from pincite.domain.errors import UsageError
from pincite.domain.text import squeeze

_QUOTES = {"'": "['’]", "’": "['’]", '"': '["“”]', "“": '["“”]', "”": '["“”]', " ": r"\s+"}


class Pattern:
    """Matches its text literally, whatever the case or line breaks, and also as a regular expression if it is one."""

    def __init__(self, pattern: str, *, regex: bool | None = None) -> None:
        if not pattern.strip():
            raise UsageError("Give a phrase or pattern to look for.")
        literal = "".join(_QUOTES.get(character) or re2.escape(character) for character in squeeze(pattern))
        expression = None if regex is False else _compile(pattern, strict=bool(regex))
        # "8.2(a)" and "$5.00" are phrases to their readers, not expressions.
        is_expression = regex or any(mark in pattern for mark in ("\\", "[", "|", "*", "+", "?", "{", "^"))
        alternatives = [pattern] if regex else [literal, pattern] if expression and is_expression else [literal]
        self._compiled = _compile("|".join(f"(?:{alternative})" for alternative in alternatives), strict=True)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        return (found.span() for found in self._compiled.finditer(text) if found.end() > found.start())

    def snippets(self, text: str, context: int) -> Iterator[str]:
        return (around(text, start, end, context) for start, end in self.spans(text))


def around(text: str, start: int, end: int, context: int) -> str:
    """A match with whole words around it."""
    left, right = max(0, start - context), min(len(text), end + context)
    if left and (space := text.find(" ", left, start)) >= 0:
        left = space
    if right < len(text) and (space := text.rfind(" ", end, right)) >= 0:
        right = space
    return squeeze(text[left:right])


def _compile(pattern: str, *, strict: bool) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        if strict:
            reason = error.args[0].decode() if isinstance(error.args[0], bytes) else error
            raise UsageError(f"The pattern is not valid ({reason}). Look-around is not supported.") from error
        return None
