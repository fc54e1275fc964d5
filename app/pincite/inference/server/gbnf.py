"""Reads a GBNF grammar, so that code can check the reply of a server that takes none."""

import re
from dataclasses import dataclass
from functools import cache

from pincite.domain.errors import ModelError

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|[\w-]+ *::=|[\w-]+|\{\d+(?:,\d*)?\}|\S', re.S)
_CHARACTER = re.compile(r"\\x..|\\u....|\\.|.", re.S)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_COUNTS = {"?": "0,1", "*": "0,", "+": "1,"}


@dataclass(frozen=True, eq=False)
class Characters:
    ranges: tuple[tuple[str, str], ...]
    is_negated: bool

    def allows(self, character: str) -> bool:
        return any(first <= character <= last for first, last in self.ranges) != self.is_negated


@dataclass(frozen=True, eq=False)
class Rule:
    name: str


@dataclass(frozen=True, eq=False)
class Choice:
    """Each option is a sequence."""

    options: tuple[tuple["Part", ...], ...]


@dataclass(frozen=True, eq=False)
class Repeat:
    part: "Part"
    least: int
    most: int | None


Part = str | Characters | Rule | Choice | Repeat


class Grammar:
    def __init__(self, source: str) -> None:
        tokens = _TOKEN.findall(source)[::-1]
        self.rules: dict[str, Choice] = {}
        named = {"root", *(token for token in tokens if re.fullmatch(r"[\w-]+", token))}
        try:
            while tokens and tokens[-1].endswith("::="):
                name = tokens.pop().rstrip(" :=")
                self.rules[name] = _choice(tokens)
        except (IndexError, ValueError) as error:
            raise ModelError("The grammar is not valid GBNF.") from error
        if tokens or named - self.rules.keys():
            raise ModelError("The grammar is not valid GBNF.")

    def allows(self, text: str, *, is_cut: bool = False) -> bool:
        """A text that was cut need only begin as the grammar says."""
        beyond = len(text) + 1

        @cache
        def ends(part: Part, start: int) -> frozenset[int]:
            match part:
                case _ if start == beyond:
                    return frozenset([beyond])
                case str() if text.startswith(part, start):
                    return frozenset([start + len(part)])
                case str():
                    return frozenset([beyond] * part.startswith(text[start:]))
                case Characters():
                    return frozenset([start + 1] * (start == len(text) or part.allows(text[start])))
                case Rule():
                    return ends(self.rules[part.name], start)
                case Choice():
                    return frozenset(end for option in part.options for end in through(option, {start}))
                case Repeat():
                    found = fresh = through((part.part,) * part.least, {start})
                    for _ in range(beyond if part.most is None else part.most - part.least):
                        if not (fresh := through((part.part,), fresh) - found):
                            break
                        found |= fresh
                    return frozenset(found)

        def through(parts: tuple[Part, ...], places: set[int]) -> set[int]:
            for part in parts:
                places = {end for place in places for end in ends(part, place)}
            return places

        try:
            reached = ends(Rule("root"), 0)
        except RecursionError:
            return False
        return len(text) in reached or (is_cut and beyond in reached)


def _choice(tokens: list[str]) -> Choice:
    options: list[list[Part]] = [[]]
    while tokens and tokens[-1] != ")" and not tokens[-1].endswith("::="):
        token = tokens.pop()
        if token == "|":
            options.append([])
        elif token in _COUNTS or token[0] == "{":
            least, comma, most = _COUNTS.get(token, token[1:-1]).partition(",")
            limit = int(most) if most else None if comma else int(least)
            options[-1].append(Repeat(options[-1].pop(), int(least), limit))
        elif token == "(":
            options[-1].append(_choice(tokens))
            if tokens.pop() != ")":
                raise ValueError(token)
        else:
            options[-1].append(_leaf(token))
    return Choice(tuple(map(tuple, options)))


def _leaf(token: str) -> Part:
    if token == ".":
        return Characters((), is_negated=True)
    if re.fullmatch(r"[\w-]+", token):
        return Rule(token)
    if len(token) < 2:
        raise ValueError(token)
    written = _CHARACTER.findall(token[1:-1])
    if token[0] == '"':
        return "".join(map(_unescaped, written))
    ranges, rest = [], written[(is_negated := token[1] == "^") :]
    while rest:
        length = 3 if len(rest) > 2 and rest[1] == "-" else 1
        ranges.append((_unescaped(rest[0]), _unescaped(rest[length - 1])))
        rest = rest[length:]
    return Characters(tuple(ranges), is_negated)


def _unescaped(written: str) -> str:
    if len(written) > 2:
        return chr(int(written[2:], 16))
    return _ESCAPES.get(written[1], written[1]) if len(written) == 2 else written
