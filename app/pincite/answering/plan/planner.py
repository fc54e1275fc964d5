"""From a question to its plan. Rules spare the model only when they account for every word."""

import re
from collections.abc import Callable, Sequence
from typing import cast

from msgspec.structs import replace

from pincite.answering.evidence.labels import LIGHT
from pincite.answering.model.calls import Model
from pincite.answering.plan import rules, validate
from pincite.answering.plan.definitions import Definition, read_body
from pincite.answering.plan.formula import Expression, map_needs, needs_of
from pincite.answering.plan.model import Author, period_choices
from pincite.answering.plan.question import Linked, link
from pincite.answering.plan.reading import PlanReader
from pincite.answering.plan.spread import spread
from pincite.answering.plan.types import Figures, Part, PlanError, Text, TextKind
from pincite.answering.plan.vocabulary import Vocabulary, look_up
from pincite.answering.plan.written import read_formula
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Glossary, Topic
from pincite.retrieval.terms import terms


class Planner:
    def __init__(
        self,
        model: Model,
        glossary: Glossary,
        linked: Linked,
        definitions: Sequence[Definition],
        results: Sequence[Expression] = (),
        *,
        from_statements: bool,
    ) -> None:
        """`results` are the formulas of the thread's earlier turns."""
        self._author, self._glossary, self._linked, self._results = Author(model), glossary, linked, results
        self._definitions = definitions
        self._vocabulary = Vocabulary(glossary, linked.question.mentions, from_statements=from_statements)
        self._vocabulary.define({name: self._definition(body) for name, body in definitions})
        inherited = [need.period for result in results for need in needs_of(result)]
        self._periods = period_choices(linked, inherited)
        self._warned_of: set[str] = set()

    def by_rule(self, is_row: Callable[[str], bool]) -> Figures | None:
        """For a question that only names figures: as the glossary does, or with a period, as a row does."""
        defined = {terms(name) for name, _ in self._definitions}

        def is_name(phrase: str) -> bool:
            is_known = look_up(phrase, self._glossary) or terms(phrase) in defined
            return bool(is_known or (self._linked.periods and is_row(phrase)))

        written = rules.exact_names(self._linked, is_name)
        return self._checked(self._reader(lambda _: None).figures(written)) if written else None

    def by_model(self, kind: str, *, has_tables: bool) -> Part:
        reader = self._reader(self._check_words)
        if kind == "figure":
            return self._checked(self._write("figure", reader.figures))
        if kind == "rank" and has_tables:
            return self._write("rank", reader.ranking)
        if kind == "yes" and has_tables:
            form = "claim" if self._names_a_figure() else "claim or text"
            try:
                return self._write(form, lambda written: Text("yes") if written == "text" else reader.claim(written))
            except PlanError:
                return Text("yes")
        return Text(cast(TextKind, "fact" if kind in ("rank", "two") else kind))

    def _write(self, form: str, accept: Callable[[str], Part]) -> Part:
        return self._author.plan(
            form,
            self._linked,
            self._periods,
            self._results if form == "figure" else (),
            accept,
            self._glossary.figure_names,
        )

    def _reader(self, check_words: Callable[[list[str]], None]) -> PlanReader:
        return PlanReader(self._linked, self._glossary, self._vocabulary, self._periods, self._results, check_words)

    def _checked(self, part: Part) -> Figures:
        # Falling back on the glossary's formula would answer a different question.
        if self._definitions and len(self._vocabulary.unused_definitions) == len(dict(self._definitions)):
            raise PlanError(f"does not use the definition of {self._definitions[0].name}")
        return cast(Figures, part)

    def _names_a_figure(self) -> bool:
        entries = (entry for _, _, entry in self._glossary.scan(terms(self._linked.question.topic.partition("?")[0])))
        return any(entry and not isinstance(entry, Topic) for entry in entries)

    def _check_words(self, phrases: list[str]) -> None:
        earlier = {need.phrase for result in self._results for need in needs_of(result)}
        said = set(terms(" ".join([self._linked.question.text, *earlier])))
        for phrase in phrases:
            own = terms(phrase)
            invented = [
                own[start] for start, _, entry in self._glossary.scan(own) if not entry and own[start] not in LIGHT
            ]
            if invented and not any(validate.is_among(term, said) for term in own):
                raise PlanError(f"is not in the question: {phrase}")
        words = validate.left_out(self._linked, [*phrases, *earlier], self._glossary)
        openers = set(re.findall(r"(?:^|[.?:] )(\w+)", self._linked.question.text))
        names = [word for word in words if word[:1].isupper() and word not in openers and len(word) > 1]
        # A second plan stands if it took up any of the words, since the others may have been misjudged.
        if self._warned_of and self._warned_of <= set(words):
            raise PlanError(f"leaves out: {' '.join(sorted(self._warned_of, key=words.index))}")
        # Other words still count when a row is matched, but a glossary name leads straight to its statement.
        is_exposed = names or any(look_up(phrase, self._glossary) for phrase in set(phrases) - earlier)
        if is_exposed and not self._warned_of and self._author.narrows(self._linked, phrases, words):
            self._warned_of = set(names or words)
            raise PlanError(f"leaves out: {' '.join(names or words)}")

    def _definition(self, body: str) -> Callable[[Period], Expression]:
        operands: dict[str, Expression] = {}

        def operand(words: str) -> Expression:
            if words not in operands:
                linked = link(words, [])
                periods = period_choices(linked, ())
                defined = {terms(name) for name, _ in self._definitions}

                def accept(written: str) -> Expression:
                    formulas = spread(read_formula(written, periods))
                    validate.source_period(linked, formulas, Period())
                    if len(formulas) > 1:
                        raise PlanError("gives several figures where one is needed")
                    return formulas[0]

                named = rules.exact_names(linked, lambda p: bool(look_up(p, self._glossary)) or terms(p) in defined)
                operands[words] = (
                    accept(named)
                    if named
                    else self._author.plan("figure", linked, periods, (), accept, self._glossary.figure_names)
                )
            return operands[words]

        return lambda period: map_needs(
            read_body(body, operand), lambda need: need if need.period else replace(need, period=period)
        )
