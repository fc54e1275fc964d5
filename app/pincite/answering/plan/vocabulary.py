"""Give a plan's phrases their meaning: the question's own definitions first, then the glossary."""

import re
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from pincite.answering.plan.formula import Call, Expression, Name, Need, call, map_needs, parse_formula
from pincite.answering.plan.spread import as_percent, earlier
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Glossary, Item, Metric
from pincite.retrieval.names import Directory, Mention
from pincite.retrieval.question import without
from pincite.retrieval.terms import terms

_ASIDE = re.compile(r"\(([^()]*)\)")
_ENTITY = re.compile(r"(?:(?P<group>group)|parent(?: company)?|company)(?: only)? (?=\w)", re.I)
_DEEPEST = 8


def look_up(phrase: str, glossary: Glossary) -> tuple[str, Item | Metric] | None:
    """The entry that a phrase names, with or without its bracketed short form or a leading "total"."""
    bare = _ASIDE.sub(" ", phrase)
    for form in (phrase, bare, re.sub(r"^total ", "", bare, flags=re.I)):
        if (found := glossary.named(form)) and isinstance(found[1], Item | Metric):
            return found[0], found[1]
    return None


def expand(formula: str, need: Need, glossary: Glossary) -> Expression:
    """A glossary formula in terms of line items, for the need's period and company."""

    def visit(node: Expression) -> Expression:
        if isinstance(node, Name):
            if node.key in glossary.items:
                return Need(
                    glossary.items[node.key].names[0],
                    need.period,
                    need.back,
                    node.key,
                    party=need.party,
                    of_parent=need.of_parent,
                )
            return metric_formula(glossary.metrics[node.key], need, glossary)
        if not isinstance(node, Call):
            return node
        arguments = tuple(map(visit, node.arguments))
        if node.name == "prev":
            return earlier(arguments[0])
        if node.name == "mean":
            return call("avg", earlier(arguments[0]), arguments[0])
        return Call(node.name, arguments)

    return visit(parse_formula(formula))


def metric_formula(metric: Metric, need: Need, glossary: Glossary) -> Expression:
    formula = expand(metric.formula, need, glossary)
    return as_percent(formula) if metric.unit == "%" else formula


def as_named(key: str, need: Need, glossary: Glossary, *, from_statements: bool) -> Expression:
    """The need as the glossary's entry `key`. A metric is taken as printed where it is, and computed otherwise."""
    if key not in glossary.metrics:
        return replace(need, phrase=glossary.items[key].names[0] if from_statements else need.phrase, item=key)
    if need.every_period:
        return need
    return call(
        "metric", replace(need, reported=True, exact=True), metric_formula(glossary.metrics[key], need, glossary)
    )


class Vocabulary:
    def __init__(self, glossary: Glossary, mentions: Sequence[Mention], *, from_statements: bool) -> None:
        self._glossary, self._mentions, self._from_statements = glossary, mentions, from_statements
        self._directory = Directory(document for mention in mentions for document in mention.documents)
        self._definitions: dict[object, tuple[str, Callable[[Period], Expression]]] = {}
        self.unused_definitions: set[str] = set()

    def define(self, definitions: Mapping[str, Callable[[Period], Expression]]) -> None:
        self._definitions = {key: (name, body) for name, body in definitions.items() for key in self._keys(name)}
        self.unused_definitions = set(definitions)

    def _keys(self, name: str) -> list[object]:
        entry = look_up(name, self._glossary)
        forms = (name, _ASIDE.sub(" ", name), *_ASIDE.findall(name))
        return [*filter(None, map(terms, forms)), *(entry[:1] if entry else ())]

    def party_of(self, phrase: str) -> tuple[int | None, str]:
        """Which of the question's companies a phrase names first, and the phrase without it."""
        for named in self._directory.mentions(phrase)[:1]:
            rest = without(phrase, [named[:2]])
            for party, mention in enumerate(self._mentions):
                if set(mention.documents) & set(named.documents):
                    return party, rest if terms(rest) else phrase
        return None, phrase

    def plainly(self, expression: Expression) -> Expression:
        """For showing: without the company's name in its phrases."""
        return map_needs(expression, lambda need: replace(need, phrase=self.party_of(need.phrase)[1]))

    def _less_a_part(self, need: Need, depth: int) -> Expression:
        """ "Sales excluding Retail" is seldom a row."""
        whole, _, part = need.phrase.partition(" excluding ")
        if not part or not look_up(whole, self._glossary):
            return need
        total = self.ground(replace(need, phrase=whole), need.party, depth + 1)
        rest = call("-", total, replace(need, phrase=f"{part} {whole}", exact=True))
        return call("either", rest, replace(need, exact=True))

    def ground(self, expression: Expression, party: int = 0, depth: int = 0) -> Expression:
        """`party` owns the figures that name no company."""

        def grounded(need: Need) -> Expression:
            named, phrase = self.party_of(need.phrase)
            if self._from_statements and (entity := _ENTITY.match(phrase)):
                need, phrase = replace(need, of_parent=not entity["group"]), phrase[entity.end() :]
            need = replace(need, phrase=phrase, party=party if named is None else named)
            defined = next((self._definitions[key] for key in self._keys(phrase) if key in self._definitions), None)
            if defined and depth < _DEEPEST:
                name, body = defined
                self.unused_definitions.discard(name)
                formula = earlier(body(need.period), need.back) if need.back else body(need.period)
                return self.ground(formula, need.party, depth + 1)
            if (found := look_up(phrase, self._glossary)) is None:
                return self._less_a_part(need, depth)
            return as_named(found[0], need, self._glossary, from_statements=self._from_statements)

        return map_needs(expression, grounded)
