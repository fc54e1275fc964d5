"""Formulas as trees, and the parser for their written form. Nothing here is ever passed to `eval`."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import NoReturn

from msgspec import Struct

from pincite.domain.errors import UsageError


class Number(Struct, frozen=True):
    value: Decimal


class Day(Struct, frozen=True):
    value: date


class Name(Struct, frozen=True):
    """A glossary key, or whatever else the caller gives a meaning to."""

    key: str


class Call(Struct, frozen=True):
    """An operator or function."""

    name: str
    arguments: "tuple[Expression, ...]"


Expression = Number | Day | Name | Call

COMPARISONS = ("<=", ">=", "<", ">", "==", "=", "!=")
_TOKEN = re.compile(
    r"\s*(\d{4}-\d\d-\d\d"
    r"|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+|\[[^\[\]]*\]|#\d+|[A-Za-z_]\w*|[<>=!]=|\S)"
)
_SPELLINGS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "$": None, "€": None, "£": None})
_LONGEST = 5000
_DEEPEST = 40


def call(name: str, *arguments: Expression) -> Call:
    return Call(name, arguments)


def parse_formula(text: str) -> Expression:
    """A [figure], or an earlier result such as #1, becomes a `Name` with its brackets or mark."""
    if len(text) > _LONGEST:
        raise UsageError(f"The formula is longer than {_LONGEST} characters.")
    return _Parser(_TOKEN.findall(text.translate(_SPELLINGS))).whole()


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]
        self._depth = 0

    def whole(self) -> Expression:
        expression = self._comparison()
        if self._tokens:
            self._fail("an operator")
        return expression

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens and self._tokens[-1] in wanted else None

    def _fail(self, expected: str) -> NoReturn:
        found = repr(self._tokens[-1]) if self._tokens else "the end"
        raise UsageError(f"The formula has {found} where {expected} should be.")

    def _comparison(self) -> Expression:
        left = self._chain(("+", "-"), self._product)
        operator = self._take(*COMPARISONS)
        return call(operator, left, self._chain(("+", "-"), self._product)) if operator else left

    def _product(self) -> Expression:
        return self._chain(("*", "/"), self._signed)

    def _chain(self, operators: tuple[str, ...], operand: Callable[[], Expression]) -> Expression:
        left, length = operand(), 0
        while operator := self._take(*operators):
            left, length = call(operator, left, operand()), length + 1
            if length > 200:
                raise UsageError("The formula has too many terms; use sum(a, b, ...).")
        return left

    def _signed(self) -> Expression:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise UsageError(f"The formula is nested more than {_DEEPEST} deep.")
        if sign := self._take("-", "+"):
            result = call("neg", self._signed()) if sign == "-" else self._signed()
        else:
            result = self._atom()
            if self._take("%"):
                result = call("/", result, Number(Decimal(100)))
            if self._take("^"):
                result = call("^", result, self._signed())
        self._depth -= 1
        return result

    def _atom(self) -> Expression:
        if self._take("("):
            inner = self._comparison()
            return inner if self._take(")") else self._fail("')'")
        if not self._tokens or not re.match(r"[\w\[]|[.#]\d", self._tokens[-1], re.ASCII) or self._tokens[-1] == "[":
            self._fail("a number")
        token = self._tokens.pop()
        if token[0] in "[#":
            return Name(token)
        if re.fullmatch(r"\d{4}-\d\d-\d\d", token):
            try:
                return Day(date.fromisoformat(token))
            except ValueError as error:
                raise UsageError(f"{token} is not a date: {error}.") from error
        if token[0].isdigit() or token[0] == ".":
            return Number(Decimal(token.replace(",", "")))
        if not self._take("("):
            return Name(token)
        arguments = [self._comparison()]
        while self._take(",", ";"):
            arguments.append(self._comparison())
        return Call(token.lower(), tuple(arguments)) if self._take(")") else self._fail("')'")
