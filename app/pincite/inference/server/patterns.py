"""A grammar as the `pattern` of a JSON string, in the syntax that every server's decoder shares."""

import re
from collections.abc import Iterator

from pincite.inference.server.gbnf import Characters, Choice, Grammar, Part, Repeat, Rule

# Some decoders apply a pattern to the JSON text and some to its value. They agree on what JSON does not escape.
_ESCAPED_IN_JSON = re.compile(r'["\\\x00-\x1f]')
_OPERATOR = re.compile(r"[\^$.\[\]()|{}*+?]")


class _InexpressibleError(Exception):
    pass


def pattern_for(grammar: Grammar, start: str = "") -> str | None:
    """None if the grammar spells out a line break or a quotation mark. Nesting is left for code to check."""
    try:
        return f"^{_written(start, grammar)}{_written(Rule('root'), grammar)}$"
    except _InexpressibleError:
        return None


def _written(part: Part, grammar: Grammar) -> str:
    match part:
        case str() if _ESCAPED_IN_JSON.search(part):
            raise _InexpressibleError
        case str():
            return _OPERATOR.sub(r"\\\g<0>", part)
        case Characters():
            ranges = "".join("-".join(map(_in_class, dict.fromkeys(ends))) for ends in part.ranges)
            return rf"[^{ranges}\x22\x5c\x00-\x1f]" if part.is_negated else f"[{ranges}]"
        case Rule() if part.name in _rules_under(grammar.rules[part.name], grammar):
            pieces = dict.fromkeys(_written(piece, grammar) for piece in _pieces(part, part.name, grammar, set()))
            return f"({'|'.join(filter(None, pieces))})+"
        case Rule():
            return _written(grammar.rules[part.name], grammar)
        case Choice():
            options = ["".join(_written(each, grammar) for each in option) for option in part.options]
            return f"({'|'.join(filter(None, options))}){'?' * ('' in options)}" if any(options) else ""
        case Repeat():
            inner = _written(part.part, grammar)
            return inner and f"({inner}){{{part.least},{'' if part.most is None else part.most}}}"


def _in_class(character: str) -> str:
    return character if character.isalnum() or not character.isascii() else f"\\x{ord(character):02x}"


def _inside(part: Part, grammar: Grammar) -> list[Part]:
    match part:
        case Rule():
            return [grammar.rules[part.name]]
        case Choice():
            return [each for option in part.options for each in option]
        case Repeat():
            return [part.part]
    return []


def _rules_under(part: Part, grammar: Grammar) -> set[str]:
    waiting, seen = [part], set()
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            waiting += _inside(part, grammar)
    return {each.name for each in seen if isinstance(each, Rule)}


def _pieces(part: Part, rule: str, grammar: Grammar, seen: set[Part]) -> Iterator[Part]:
    """The largest parts of a rule that nests which do not lead back to it."""
    if rule not in _rules_under(part, grammar):
        yield part
    elif part not in seen:
        seen.add(part)
        for inner in _inside(part, grammar):
            yield from _pieces(inner, rule, grammar, seen)
