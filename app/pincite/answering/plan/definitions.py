"""Formulas that a question spells out in symbols, as in "Cover: cash / (rent + interest)". Code reads the symbols."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from pincite.answering.plan.formula import Expression, Number, parse_formula
from pincite.answering.plan.types import PlanError
from pincite.domain.errors import UsageError
from pincite.domain.text import squeeze
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.terms import terms

_SENTENCE_BREAK = re.compile(r"(?<=[?.]) +(?=[A-Z])")
_DEFINITION = re.compile(r"(?P<head>[^:=?]{2,80}?) ?[:=] ?(?P<body>[^:=?]+?)\.?")
_SYMBOL = re.compile(r"([()*×÷+]| [-−/] |/(?=\()|(?<=\))/)")


class Definition(NamedTuple):
    name: str
    body: str


def split_definitions(text: str, glossary: Glossary) -> tuple[str, list[Definition]]:
    """The question without its definitions, and those."""
    parts = _SENTENCE_BREAK.split(squeeze(text))
    found = {
        part: match
        for part in parts
        if (match := _DEFINITION.fullmatch(part)) and set(_SYMBOL.findall(match["body"])) - {"(", ")"}
    }
    if len(found) == len(parts):
        return text, []
    definitions = []
    for part, match in found.items():
        elsewhere = " ".join(other for other in parts if other != part and other not in found)
        elsewhere += " ".join(["", *(other["body"] for other in found.values() if other is not match)])
        definitions.append(Definition(_name(match["head"], elsewhere, glossary), match["body"]))
    return " ".join(part for part in parts if part not in found), definitions


def _name(head: str, elsewhere: str, glossary: Glossary) -> str:
    """The longest run of the head's words that the question uses elsewhere or that the glossary knows."""
    words, used = head.split(), f" {' '.join(terms(elsewhere))} "
    runs = (
        " ".join(words[start : start + length])
        for length in range(len(words), 0, -1)
        for start in range(len(words) - length + 1)
        if terms(words[start]) and terms(words[start + length - 1])
    )
    return next((run for run in runs if f" {' '.join(terms(run))} " in used or glossary.named(run)), words[0])


def read_body(body: str, operand: Callable[[str], Expression]) -> Expression:
    """`operand` reads the words between two symbols."""
    pieces = [piece.strip() for piece in _SYMBOL.split(body) if piece.strip()]
    is_symbol = [len(piece) == 1 and not piece.isalnum() for piece in pieces]
    written = " ".join(piece if is_symbol[index] else f"#{index}" for index, piece in enumerate(pieces))

    def refer(token: str) -> Expression:
        piece = pieces[int(token[1:])]
        return Number(Decimal(piece)) if re.fullmatch(r"\d+(?:\.\d+)?", piece) else operand(piece)

    try:
        return parse_formula(written, refer)
    except UsageError as error:
        raise PlanError(f"has a definition that cannot be read. {error}".rstrip(".")) from error
