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
from pincite.answering.plan.types import Figures, LabelLeftOutError, Part, PlanError, Text, TextKind
from pincite.answering.plan.vocabulary import Vocabulary, look_up
from pincite.answering.plan.written import read_formula
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Glossary, Topic
from pincite.retrieval.terms import terms

_PHRASE = r"(?<=\[)[^|\]]+"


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
        is_a_label: Callable[[str], bool],
    ) -> None:
        """`results` are the thread's earlier formulas. `is_a_label` tells a word that heads a row or a column."""
        self._author, self._glossary, self._linked, self._results = Author(model), glossary, linked, results
        self._definitions, self._is_a_label = definitions, is_a_label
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

    def as_written(self, written: str) -> Figures:
        return self._reader(lambda _: None).figures(written)

    def by_model(self, kind: str, *, has_tables: bool) -> Part:
        reader = self._reader(self._check_words)
        if kind == "figure":
            return self._defined_figure() or self._checked(self._write("figure", reader.figures))
        if kind == "rank" and has_tables:
            return self._write("rank", reader.ranking)
        if kind == "yes" and has_tables:
            form = "claim" if self._names_a_figure() else "claim or text"
            try:
                return self._write(form, lambda written: Text("yes") if written == "text" else reader.claim(written))
            except PlanError:
                return Text("yes")
        return Text(cast(TextKind, "fact" if kind in ("rank", "two") else kind))

    def _defined_figure(self) -> Figures | None:
        """A question that asks for just what it defines. Given the name, the model would define it afresh."""
        asking = [part for part in re.split(r"(?<=[?.]) ", self._linked.shown) if part.endswith("?")]
        defined = {terms(name) for name, _ in self._definitions}
        if len(asking) != 1 or not all(spelling in asking[0] for spelling in self._linked.periods):
            return None
        written = rules.exact_names(replace(self._linked, shown=asking[0]), lambda phrase: terms(phrase) in defined)
        return self._reader(self._check_words).figures(written) if written else None

    def _write(self, form: str, accept: Callable[[str], Part]) -> Part:
        def mended(written: str) -> Part:
            try:
                return accept(written)
            except LabelLeftOutError as fault:
                return accept(self._narrowed(written, fault.words))

        return self._author.plan(
            form,
            self._linked,
            self._periods,
            self._results if form == "figure" else (),
            mended,
            self._glossary.figure_names,
        )

    def _narrowed(self, written: str, words: str) -> str:
        """Put a label before the figures that it must belong to, if there is no doubt which those are."""
        parts = [set(re.findall(_PHRASE, part)) for part in written.split("; ")]
        phrases = set().union(*parts)
        if any(len(part) > 1 for part in parts):
            bare = {phrase for phrase in phrases if look_up(phrase, self._glossary)}
            phrases = bare if len(bare) == 1 else set()
        return re.sub(_PHRASE, lambda found: f"{words} {found[0]}" if found[0] in phrases else found[0], written)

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
        names = validate.names_left_out(self._linked, [*phrases, *earlier], self._glossary)
        # A second plan stands if it took up any of the words, since the others may have been misjudged.
        if self._warned_of:
            if self._warned_of <= {*words, *names}:
                raise PlanError(f"leaves out: {' '.join(sorted(self._warned_of))}")
            return
        # Other words still count when a row is matched, but a known phrase leads straight to its row.
        text = self._linked.question.text.lower()
        known = [phrase for phrase in phrases if phrase in earlier or look_up(phrase, self._glossary)]
        qualifiers = [word for word in words if any(f"{word.lower()} {phrase}" in text for phrase in known)]
        labels = [word for word in dict.fromkeys([*names, *qualifiers]) if self._is_a_label(word)]
        is_exposed = names or set(known) - earlier
        words = list(dict.fromkeys([*names, *words]))
        if labels or (is_exposed and self._author.narrows(self._linked, phrases, words, has_names=bool(names))):
            missed = labels or names or words
            self._warned_of = set(missed)
            raise LabelLeftOutError(" ".join(labels)) if labels else PlanError(f"leaves out: {' '.join(missed)}")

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
