"""Formulas that a question spells out in symbols, as in "Cover: cash / (rent + interest)"."""

import re
from typing import NamedTuple

from pincite.domain.errors import UsageError
from pincite.domain.formulas import Expression, parse_formula
from pincite.retrieval.terms import terms

_SENTENCE_BREAK = re.compile(r"(?<=[?.]) +(?=[A-Z])")
_DEFINITION = re.compile(r"(?P<head>[^:=?]{2,80}?) ?(?:[:=]|\bdefined as:?) ?(?P<body>[^:=?]+?)\.?")
_SYMBOL = re.compile(r"([()*×÷+]| [-−/] |/(?=\()|(?<=\))/)")
_MOST_PHRASES = 8


class Definition(NamedTuple):
    rest: str
    """The question without it."""
    name: str
    text: str
    formula: Expression
    """Its names are "#0", "#1" and so on, for the phrases."""
    phrases: tuple[str, ...]


def find_definition(text: str) -> Definition | None:
    parts = _SENTENCE_BREAK.split(text)
    stated = {part: found for part in parts if len(parts) > 1 and (found := _DEFINITION.fullmatch(part))}
    # One definition may use another.
    inner = {terms(found["head"]): found["body"] for found in stated.values() if terms(found["head"])}
    for part, found in stated.items():
        body = "".join(f" ({inner[terms(p)]}) " if terms(p) in inner else p for p in _SYMBOL.split(found["body"]))
        pieces = [piece.strip() for piece in _SYMBOL.split(body) if piece.strip()]
        phrases = tuple(dict.fromkeys(piece for piece in pieces if any(map(str.isalpha, piece))))
        if not set(pieces) & set("*×÷+-−/") or not 0 < len(phrases) <= _MOST_PHRASES:
            continue
        try:
            formula = parse_formula(" ".join(f"#{phrases.index(p)}" if p in phrases else p for p in pieces))
        except UsageError:
            continue
        rest = " ".join(
            other for other in parts if other != part and not (other in stated and stated[other]["body"] in body)
        )
        if name := _name(found["head"], rest):
            return Definition(rest, name, found["body"], formula, phrases)
    return None


def _name(head: str, rest: str) -> str:
    """The longest run of the head's words that the question uses. A definition of anything else does not apply."""
    words, used = head.split(), f" {' '.join(terms(rest))} "
    runs = (
        " ".join(words[start : start + length])
        for length in range(len(words), 0, -1)
        for start in range(len(words) - length + 1)
        if terms(words[start]) and terms(words[start + length - 1])
    )
    return next((run for run in runs if f" {' '.join(terms(run))} " in used), "")
