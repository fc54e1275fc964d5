"""Make a validated part of a plan from a written formula, whether a rule or the model wrote it."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.plan import mending, validate
from pincite.answering.plan.formula import (
    COMPARISONS,
    Call,
    Expression,
    Need,
    Number,
    map_needs,
    map_numbers,
    needs_of,
)
from pincite.answering.plan.question import PERCENT, Linked
from pincite.answering.plan.spread import as_percent, earlier, in_time_order, period_of, spread
from pincite.answering.plan.types import TRENDS, Claim, Figures, Measure, PlanError, Ranking
from pincite.answering.plan.vocabulary import Vocabulary, expand, look_up
from pincite.answering.plan.written import in_words, read_formula, write_formula
from pincite.domain.periods import Period, years_in
from pincite.retrieval.glossary import Glossary, Judgement, Metric

_STEADY_PERIODS, _MOST_MEASURES = 3, 120
_STAMMER = re.compile(r"(\[[^\]]+\])(?: - \1){2,}")


class PlanReader:
    def __init__(
        self,
        linked: Linked,
        glossary: Glossary,
        vocabulary: Vocabulary,
        periods: dict[str, Period],
        results: Sequence[Expression],
        check_words: Callable[[list[str]], None],
    ) -> None:
        """`check_words` is given the plan's phrases, and raises if they leave out what matters."""
        self._linked, self._glossary, self._vocabulary = linked, glossary, vocabulary
        self._periods, self._results, self._check_words = periods, results, check_words

    def figures(self, written: str) -> Figures:
        body, source, *_ = *re.split(r"(?<=[\])\d]) as of (?=[^\]]+$)", written), ""
        trees = [mending.against_its_base(mending.as_growth(self._read(part))) for part in body.split("; ")]
        trees = [tree for tree in trees if tree not in self._results] or trees
        if self._results and not self._linked.periods and "change" in self._linked.asking.lower():
            trees = [mending.against_its_start(tree) for tree in trees]
        if not self._results:
            trees = [mending.as_a_gap(tree, is_compared=" than " in self._linked.shown) for tree in trees]
        phrases = " ".join(need.phrase for need in needs_of(trees[0]))
        if len(trees) == 1 and "average" in self._linked.asking.lower().split() and "average" not in phrases.lower():
            trees = [mending.averaged(trees[0])]
        if len(trees) == 1 and PERCENT.search(self._linked.shown) and not PERCENT.search(f"{body} {phrases}"):
            trees = [mending.in_percent(trees[0])]
        if not self._results and not PERCENT.search(self._linked.shown):
            trees = [mending.side_by_side(tree) for tree in trees]
        if self._results and not PERCENT.search(self._linked.shown):
            trees = [mending.as_ratio(tree) for tree in trees]
        formulas = [formula for tree in trees for formula in spread(tree)]
        formulas, as_of = mending.with_their_own_year(formulas, self._periods.get(source, Period()))
        formulas, as_of = mending.falling_due(formulas, as_of)
        as_of = self._validate(formulas, as_of)
        kept = write_formula(trees[0]) if len(trees) == 1 else ""
        return Figures(measures=self._measures(formulas), written=kept, as_of=as_of)

    def claim(self, written: str) -> Claim:
        negated = written.startswith("not ")
        tree = self._read(written.removeprefix("not "))
        if not isinstance(tree, Call) or tree.name not in (*COMPARISONS, *TRENDS, "is", "healthy"):
            raise PlanError("is not a claim")
        sides = [one for argument in tree.arguments for one in spread(argument)]
        if tree.name in ("is", "healthy"):
            self._validate(sides)
            return replace(self._rule_of_thumb(sides[0]), negated=negated)
        if self._linked.has_negation and not negated and tree.name not in ("<=", ">=", "steady"):
            raise PlanError("leaves out: not")
        test = tree.name
        if test in COMPARISONS and len(sides) == 2 and sides[0] == sides[1] and isinstance(sides[0], Need):
            sides[1] = earlier(sides[0])  # With one period named, a figure is held against the year before.
        if isinstance(sides[0], Number):
            sides, test = sides[::-1], test.translate(str.maketrans("<>", "><"))
        bound = next((side for side in sides if isinstance(side, Number)), None)
        formulas: list[Expression] = [side for side in sides if not isinstance(side, Number)]
        if test in TRENDS:
            while 0 < len(formulas) < (_STEADY_PERIODS if test == "steady" and len(sides) < 3 else 2):
                formulas.insert(0, earlier(in_time_order(formulas)[0]))
            formulas = in_time_order(formulas)
        elif len(sides) != 2 or len(set(formulas)) != 2 - bool(bound) or mending.is_on_both_sides(*sides):
            raise PlanError("does not compare two things")
        as_of = self._validate([Call(test, tuple(sides)), *formulas])
        measures = self._measures(formulas)
        if len(measures) != len(formulas):
            raise PlanError("does not say which company each figure is of")
        return Claim(test, bound, negated, measures=measures, written=write_formula(formulas[-1]), as_of=as_of)

    def ranking(self, written: str) -> Ranking:
        direction, _, rest = written.partition(" ")
        body, _, among = rest.rpartition(" among ") if re.search(r"[\])] among ", rest) else (rest, "", "")
        if len(named := re.split(r",? (?:and|or) |, ", among)) > 1 and body.count("[") == 1:
            body, among = "; ".join(body.replace("[", f"[{name} ") for name in named), ""
        formulas = [formula for part in body.split("; ") for formula in spread(self._read(part))]
        as_of = validate.source_period(self._linked, formulas, Period())
        is_open = bool(among) and len(self._linked.question.mentions) < 2 and len(formulas) == 1
        measures = self._measures(formulas)
        if is_open:
            measures = (replace(measures[0], formula=formulas[0]),)
        elif len(measures) < 2:
            raise PlanError("has nothing to choose among")
        return Ranking(direction == "highest", among * is_open, measures=measures, as_of=as_of)

    def _read(self, text: str) -> Expression:
        numbers, text = self._linked.numbers, _STAMMER.sub(r"\1", text).removesuffix(" * 1")
        for first, last in self._linked.ranges:
            text = text.replace(f"|{first}, {last}]", f"|{first} to {last}]")
        formula = map_numbers(read_formula(text, self._periods, self._results), lambda n: numbers.get(n.value, n))
        needs, periods = list(needs_of(formula)), set(self._linked.periods.values())
        is_undated = not any(need.period or need.back or years_in(need.phrase) for need in needs)
        if is_undated and len(periods) == 1 and not self._results:
            formula = map_needs(formula, lambda need: replace(need, period=next(iter(periods))))
        is_one_moment = len(set(needs_of(formula))) == 1
        return map_needs(formula, self._at_the_start) if is_one_moment and self._linked.opens_a_period else formula

    def _at_the_start(self, need: Need) -> Need:
        """A year opens with the balance sheet that closed the one before. A note has a row for it."""
        if not need.period.year or re.search(r"\b(?:start|begin|opening)", need.phrase, re.I):
            return need
        if look_up(need.phrase, self._glossary):
            return replace(need, period=replace(need.period, year=need.period.year - 1))
        return replace(need, phrase=f"{need.phrase} beginning balance")

    def _validate(self, formulas: Sequence[Expression], as_of: Period | None = None) -> Period:
        if not any(any(needs_of(formula)) for formula in formulas):
            raise PlanError("names no figure")
        for formula in formulas:
            validate.check_dimensions(formula, self._glossary)
        validate.check_numbers(self._linked, formulas)
        source = validate.source_period(self._linked, formulas, as_of or Period())
        self._check_words(list(dict.fromkeys(need.phrase for formula in formulas for need in needs_of(formula))))
        return source

    def _measures(self, formulas: Sequence[Expression]) -> tuple[Measure, ...]:
        """A formula that names none of several companies is meant of each."""
        mentions, vocabulary = self._linked.question.mentions, self._vocabulary
        named = [[vocabulary.party_of(need.phrase)[0] for need in needs_of(formula)] for formula in formulas]
        used = {party for parties in named for party in parties}
        if len(mentions) > 1 and used != {None} and None in used:
            unnamed = [party for party in range(len(mentions)) if party not in used]
            parties = unnamed[:1] or [0]
            used = (used - {None}) | set(parties)
        else:
            parties = list(range(len(mentions))) if used == {None} and mentions else [0]
            used = set(parties) if used == {None} else used
        if dropped := [mention.name for party, mention in enumerate(mentions) if party not in used]:
            raise PlanError(f"leaves out: {dropped[0]}")
        measures = [self._measure(formula, party) for party in parties for formula in formulas]
        if len(measures) > _MOST_MEASURES:
            raise PlanError(f"asks for more than {_MOST_MEASURES} figures")
        return tuple(dict.fromkeys(measures))

    def _measure(self, formula: Expression, party: int) -> Measure:
        mentions, grounded = self._linked.question.mentions, self._vocabulary.ground(formula, party)
        parties = {need.party for need in needs_of(grounded)}
        owner = mentions[min(parties)].name if mentions and len(parties) == 1 else ""
        plain = self._vocabulary.plainly(formula) if len(parties) == 1 else formula
        phrases = {need.phrase for need in needs_of(plain)}
        entry = look_up(min(phrases), self._glossary) if len(phrases) == 1 else None
        return Measure(
            in_words(plain, dated=False),
            in_words(plain),
            grounded,
            period_of(formula),
            owner,
            entry[1] if entry else None,
        )

    def _rule_of_thumb(self, subject: Expression) -> Claim:
        """A judgement such as "capital-intensive", or a healthy level, as the glossary defines it."""
        need = subject if isinstance(subject, Need) else Need("")
        glossary = self._glossary
        entry = glossary.judgement_in(need.phrase) or next(iter((look_up(need.phrase, glossary) or ())[1:]), None)
        if isinstance(entry, Judgement):
            named = glossary.metrics.get(entry.formula) or glossary.items.get(entry.formula)
            name = entry.label or (named.names[0] if named else entry.formula)
            formula = expand(entry.formula, need, glossary)
            formula = as_percent(formula) if entry.unit == "%" else formula
            mentions = self._linked.question.mentions
            measure = Measure(name, name, formula, need.period, mentions[0].name if mentions else "", named)
            rule = f"The glossary's rule of thumb: {entry.names[0]} means {name} above {entry.threshold:g}."
            return Claim(">", Number(Decimal(str(entry.threshold))), measures=(measure,), assumptions=(rule,))
        if isinstance(entry, Metric) and entry.healthy_from is not None:
            rule = f"The glossary's rule of thumb: a {entry.names[0]} above {entry.healthy_from:g} is healthy."
            bound = Number(Decimal(str(entry.healthy_from)))
            return Claim(">", bound, measures=self._measures([need])[:1], assumptions=(rule,))
        raise PlanError("has no rule in the glossary")
