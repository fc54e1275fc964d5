"""From a question to its plan. Rules spare the model only when they account for every word."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import cast

from msgspec.structs import replace

from pincite.answering.chat.calls import Model
from pincite.answering.plan import rules, validate
from pincite.answering.plan.coverage import Coverage
from pincite.answering.plan.definitions import Definition, read_body
from pincite.answering.plan.formula import Expression, map_needs, needs_of
from pincite.answering.plan.labels import PHRASE, core
from pincite.answering.plan.model import Author, only_asks, period_choices
from pincite.answering.plan.question import Linked, link
from pincite.answering.plan.reading import PlanReader
from pincite.answering.plan.rewriting import Rewriter
from pincite.answering.plan.spread import spread
from pincite.answering.plan.types import Figures, ItemsLeftOutError, LabelLeftOutError, Part, PlanError, Text, TextKind
from pincite.answering.plan.vocabulary import Vocabulary, look_up
from pincite.answering.plan.written import read_formula
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Glossary, Metric, Topic
from pincite.retrieval.terms import terms

_WORDS_OF_A_NAME = 3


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
        rows: Collection[frozenset[str]],
    ) -> None:
        """`results` are the thread's earlier formulas. `is_a_label` tells a word that heads a row or a column.

        `rows` has the terms of each row's label that was retrieved.
        """
        self._author, self._glossary, self._linked, self._results = Author(model), glossary, linked, results
        self._definitions = definitions
        self._vocabulary = Vocabulary(glossary, linked.question.mentions, from_statements=from_statements)
        self._vocabulary.define({name: self._definition(body) for name, body in definitions})
        inherited = [need.period for result in results for need in needs_of(result)]
        self._periods = period_choices(linked, inherited)
        self._rewriter = Rewriter(self._author, glossary, linked, self._vocabulary, rows)
        earlier = {need.phrase for result in results for need in needs_of(result)}
        spelt = self._rewriter.spelt
        self._coverage = Coverage(self._author, glossary, self._vocabulary, linked, earlier, spelt, is_a_label)

    def by_rule(self, is_row: Callable[[str], bool]) -> Figures | None:
        """For a question that only names figures: as the glossary does, or with a period, as a row does."""
        defined = {terms(name) for name, _ in self._definitions}

        earlier = [core(need.phrase) for result in self._results for need in needs_of(result)]

        def is_name(phrase: str) -> bool:
            if any(core(phrase) < other for other in earlier):
                return False  # It may be short for the earlier figure.
            is_known = look_up(phrase, self._glossary) or terms(phrase) in defined
            return bool(is_known or (self._linked.periods and is_row(phrase)))

        written = rules.exact_names(self._linked, is_name)
        return self._checked(self._reader(lambda _: None).figures(written)) if written else None

    def as_written(self, written: str) -> Figures:
        return self._reader(lambda _: None).figures(written)

    def by_model(self, kind: str, *, has_tables: bool, rival: str = "") -> Part:
        """`rival` is the kind that the question may be instead, if its plan turns out a poor fit."""
        reader = self._reader(self._coverage.check)
        if kind == "figure" and rival not in ("", kind):
            part = self.by_model(kind, has_tables=has_tables)
            is_partial = (
                isinstance(part, Figures) and part.is_look_up and self._coverage.ignored([part.needs[0].phrase])
            )
            return Text(cast(TextKind, rival)) if is_partial else part
        if kind == "yes" and rival == "figure" and has_tables:
            part = self.by_model(kind, has_tables=has_tables)
            return self.by_model(rival, has_tables=has_tables) if isinstance(part, Text) else part
        if kind == "figure":
            return self._defined_figure() or self._checked(self._figures(reader))
        if kind == "rank" and has_tables:
            return self._write("rank", reader.ranking)
        if kind == "yes" and has_tables:
            form = "claim" if self._names_a_figure() else "claim or text"
            try:
                return self._write(form, lambda written: Text("yes") if written == "text" else reader.claim(written))
            except PlanError:
                return Text("yes")
        return Text(cast(TextKind, "fact" if kind in ("rank", "two") else kind))

    def in_plain_names(self, part: Figures) -> Figures | None:
        """For figures that were not found: without a word that the model is sure changes nothing."""
        names, question = dict[str, str](), self._linked.question
        for phrase in set(re.findall(PHRASE, part.written)):
            word, _, rest = phrase.partition(" ")
            if look_up(rest, self._glossary) and not look_up(phrase, self._glossary):
                if word not in question.text.split() or not self._author.changes_nothing(self._linked, rest, word):
                    return None
                names[phrase] = rest
        asked, planned = (self._glossary.scan(terms(text)) for text in (question.topic, part.written))
        if not names or {e for _, _, e in asked if isinstance(e, Metric)} - {e for _, _, e in planned}:
            return None
        plain = self.as_written(re.sub(PHRASE, lambda found: names.get(found[0], found[0]), part.written))
        return replace(plain, assumptions=tuple(f"“{old}” is read as “{new}”." for old, new in names.items()))

    def with_its_row(self, part: Figures) -> Figures | None:
        """For a figure that was not found: with the one row's label that the question has and the plan has not."""
        phrases = set(re.findall(PHRASE, part.written))
        used = set(terms(" ".join(phrases)))
        dropped = [label for label in self._rewriter.spelt if not any(t in used or only_asks(t) for t in core(label))]
        if len(phrases) != 1 or len(dropped) != 1:
            return None
        return self.as_written(self._rewriter.with_labels(part.written, "figure", dropped))

    def in_its_own_words(self, part: Figures) -> Figures | None:
        """For figures that were not found under names that the model made up: the plan in the question's words."""
        said = set(terms(self._linked.question.text)) | {"total"}
        if all(need.item or need.exact or said.issuperset(terms(need.phrase)) for need in part.needs):
            return None
        other = self._checked(self._write("figure", self._reader(self._coverage.check).figures, verbatim=True))
        return other if other.needs != part.needs else None

    def _figures(self, reader: PlanReader) -> Part:
        """Shown earlier results, the model combines them even for a question that names its own figure and period."""
        linked = self._linked
        own = {term for term in core(linked.question.topic) if not only_asks(term)}
        is_whole = bool(linked.periods) and not linked.points_back and len(own) >= _WORDS_OF_A_NAME
        return self._write("figure", reader.figures, results=() if is_whole else self._results)

    def _defined_figure(self) -> Figures | None:
        """A question that asks for just what it defines. Given the name, the model would define it afresh."""
        asking = [part for part in re.split(r"(?<=[?.]) ", self._linked.shown) if part.endswith("?")]
        defined = {terms(name) for name, _ in self._definitions}
        if len(asking) != 1 or not all(spelling in asking[0] for spelling in self._linked.periods):
            return None
        bare = replace(self._linked, shown=asking[0].rpartition(": ")[2])
        written = rules.exact_names(bare, lambda phrase: terms(phrase) in defined)
        return self._reader(self._coverage.check).figures(written) if written else None

    def _write(
        self, form: str, accept: Callable[[str], Part], *, results: Sequence[Expression] = (), verbatim: bool = False
    ) -> Part:
        def mended(written: str) -> Part:
            written = self._rewriter.rewritten(written, form, self._periods, follows=bool(results))
            self._coverage.is_a_bound = bool(re.search(r"[<>=] [\d.]+$", written))
            try:
                return accept(written)
            except LabelLeftOutError as fault:
                return accept(self._rewriter.with_labels(written, form, fault.labels))
            except ItemsLeftOutError as fault:
                return accept(self._rewriter.with_items(written, fault.items))

        self._coverage.begin()
        return self._author.plan(
            form,
            self._linked,
            self._periods,
            results,
            mended,
            () if verbatim else self._glossary.figure_names,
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
