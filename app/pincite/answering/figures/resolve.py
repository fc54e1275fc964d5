"""Turn a formula's needs into cited figures."""

import re
from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.evidence.cells import Figure
from pincite.answering.evidence.labels import LIGHT, label_terms
from pincite.answering.figures.compute import Applied, Cited, Worked, compute, operands
from pincite.answering.figures.derive import derivations
from pincite.answering.figures.lines import Lines
from pincite.answering.figures.parts import is_a_step
from pincite.answering.figures.pursuit import WORTH_OPENING, FigureGoal
from pincite.answering.figures.rows import named
from pincite.answering.figures.select import Selector
from pincite.answering.loop.investigation import STATEMENT_NAMES, Investigation
from pincite.answering.loop.moves import Search
from pincite.answering.loop.run import pursue
from pincite.answering.plan.formula import Call, Expression, Need, Number, needs_of
from pincite.answering.plan.spread import OVER_TIME
from pincite.answering.plan.vocabulary import expand
from pincite.answering.precedence import restating
from pincite.answering.result.finding import UnsettledError
from pincite.domain.answers import Choice, Citation
from pincite.domain.text import listed, shorten
from pincite.retrieval.glossary import Item
from pincite.retrieval.terms import terms

_REPORTS_TRIED = 3
_SAME_BASIS = Decimal("0.1")


class Resolver:
    def __init__(self, investigation: Investigation, needs: Sequence[Need], cited: dict[str, Citation]) -> None:
        self._investigation, self._run = investigation, investigation.run
        self._lines = Lines(investigation, needs, cited)
        self._resolved: dict[Need, Worked | None] = {}
        self.gaps: dict[Need, str] = {}
        self.choices: list[Choice] = []
        self.not_reported: list[tuple[Need, Figure]] = []
        """Line items that their statement, once read, turned out not to have; each with a row of that statement."""
        self.found: list[Cited] = []
        self.barren_rounds = 0

    def resolve(self, formula: Expression, *, alone: bool = True) -> Worked | None:
        """`alone` is false inside a formula over different things."""
        if isinstance(formula, Number):
            return formula
        if isinstance(formula, Need):
            if formula not in self._resolved:
                self._resolved[formula] = self._find(formula, alone)
            return self._resolved[formula]
        if not isinstance(formula, Call):
            return None
        if formula.name == "either":
            return self._first_reading(formula.arguments, alone)
        if formula.name == "metric":
            return self._metric(formula)
        resolved: dict[Expression, Worked] = {}
        # The latest period and the most telling phrase go first, so that the others keep to their line and table.
        for argument in sorted(formula.arguments, key=_telling, reverse=True):
            worked = self.resolve(argument, alone=alone and formula.name in (*OVER_TIME, "-", "avg", "sum"))
            if worked is None:
                return None
            resolved[argument] = worked
        arguments = [one for argument in formula.arguments for one in _members(resolved[argument])]
        return (formula.name == "change" and self._step(arguments)) or Applied(formula.name, tuple(arguments))

    def _step(self, ends: Sequence[Worked]) -> Cited | None:
        """In a table that explains a change, each row is a change already."""
        first, last = ends[0], ends[-1]
        if not isinstance(first, Cited) or not isinstance(last, Cited) or first.figure != last.figure:
            return None
        table, years = self._investigation.evidence.table_of(last.figure), [e.need.period.year for e in (first, last)]
        moved = replace(last.need, phrase=f"the change from {last.figure.row}")
        return last._replace(need=moved, negated=False) if is_a_step(last.figure, table, years) else None

    def _first_reading(self, readings: Sequence[Expression], alone: bool) -> Worked | None:
        for reading in readings:
            gaps, found = dict(self.gaps), list(self.found)
            if (worked := self.resolve(reading, alone=alone)) is not None:
                return worked
            if reading is not readings[-1]:
                self.gaps, self.found = gaps, found
        return None

    def _metric(self, formula: Call) -> Worked | None:
        """What a report prints is preferred, unless it is plainly on another basis, such as a segment's."""
        need, definition = formula.arguments
        assert isinstance(need, Need)
        if not self._investigation.sources.has_statements:
            return self._first_reading([replace(need, exact=False), definition], True)
        before = dict(self.gaps)
        computed = self.resolve(definition, alone=False)
        if computed is None:
            after, reported = dict(self.gaps), self.resolve(need)
            self.gaps = before if reported else after
            return reported
        reported = Selector(need, self._lines).select().worked
        return reported if isinstance(reported, Cited) and self._is_preferred(reported, computed) else computed

    def _is_preferred(self, reported: Cited, computed: Worked) -> bool:
        try:
            theirs, ours = compute(reported, 1), compute(computed, 1)
        except UnsettledError:
            return False
        places, asked = -int(reported.number.as_tuple().exponent), self._investigation.question.places
        is_rounded = theirs.dimension != "amount" and places < (asked or 0)
        is_alike = (theirs.dimension == "percent") == (ours.dimension == "percent")
        return is_alike and not is_rounded and abs(theirs.value - ours.value) <= _SAME_BASIS * abs(ours.value)

    def _find(self, need: Need, alone: bool) -> Worked | None:
        selector, item = Selector(need, self._lines), self._run.glossary.items.get(need.item)
        sources, worked = self._investigation.sources, None
        if item and item.statement and sources.has_statements:
            if not sources.covers(need.party, need.period):
                party = sources.question.mentions[need.party].name if sources.question.mentions else "the company"
                self.gaps[need] = f"The library has no report of {party} that covers {need.period}."
                return None
            worked = self._from_statement(need, item, selector) or self._derived(need, selector)
            worked = (alone and self._without_others(need, worked)) or worked
            if worked is None and (rows := selector.statement_rows()):
                self.not_reported.append((need, rows[0]))
                # Elsewhere in a report the same label is usually a segment's, which must not enter a formula.
                if not alone and not (worked := self._from_its_note(need, selector, rows)):
                    statement = STATEMENT_NAMES[item.statement]
                    self.gaps[need] = f"The {statement} of {rows[0].document.name} has no line for {need.phrase}."
                    return None
        worked = worked or self._by_investigating(need, selector)
        if worked is not None:
            self._run.cover(str(need))
            self.found += operands(worked)
        if isinstance(worked, Cited):
            self._lines.keep(need, worked.figure)
        return worked

    def _from_statement(self, need: Need, item: Item, selector: Selector) -> Worked | None:
        investigation = self._investigation
        if investigation.router.lane == "fast" and (worked := selector.from_statement()):
            return worked
        likely = (investigation.sources.documents[name] for name, fit in selector.fits.items() if fit >= WORTH_OPENING)
        reports = [document.name for document in likely if document.card.kind != "contract"][:_REPORTS_TRIED]
        if investigation.all_tools:
            for name in reports:
                if investigation.read_statement(name, item.statement, str(need), every=need.of_parent) and any(
                    figure.document.name == name for figure in selector.statement_rows()
                ):
                    break
            latest = max((period.year or 0 for period in investigation.question.periods), default=0)
            documents = [investigation.sources.documents[name] for name in selector.fits]
            for report in restating(documents, need.period.year, latest)[:2] if need.period.year else ():
                investigation.read_statement(report.name, item.statement, f"a restatement of {need}")
        elif not selector.statement_rows():
            within = {name: selector.fits[name] for name in reports}
            investigation.search(Search(f"Look for {need}.", f"{need} {STATEMENT_NAMES[item.statement]}", within))
        if (worked := selector.from_statement()) or not selector.statement_rows():
            return worked
        if item.otherwise:
            return self.resolve(expand(item.otherwise, need, self._run.glossary), alone=False)
        if item.optional and not self._is_asked_for(need):
            return Number(Decimal(0))
        return None

    def _from_its_note(self, need: Need, selector: Selector, rows: Sequence[Figure]) -> Worked | None:
        """A row of the note that breaks down a line of the statement, and so adds up to that line."""
        investigation, name = self._investigation, rows[0].document.name
        investigation.search(Search(f"Look for {need} in the notes.", str(need), {name: 1.0}))
        worked = selector.select().worked
        if not isinstance(worked, Cited) or not (found := worked.figure).in_table or found.document.name != name:
            return None
        *parts, total = (f for f in investigation.evidence.table_of(found) if f.position[2] == found.position[2])
        adds_up = found in parts and sum(part.number for part in parts) == total.number
        return worked if adds_up and any(abs(row.base) == abs(total.base) for row in rows) else None

    def _without_others(self, need: Need, worked: Worked | None) -> Worked | None:
        """A statement's "Trade and other payables" is more than was asked for, and a note has the part."""
        investigation = self._investigation
        if not isinstance(worked, Cited) or "other" in terms(investigation.question.text):
            return None
        label, found = re.subn(r"(?i) and other(?= \w)", "", worked.figure.row)
        if not found or not label_terms(label) & set(terms(investigation.question.text)):
            return None
        part = replace(need, phrase=label.lower(), item="", exact=True)
        investigation.search(Search(f"Look for {part} alone.", str(part), {worked.figure.document.name: 1.0}))
        own = Selector(part, self._lines).select().worked
        return own if isinstance(own, Cited) and "other" not in label_terms(own.figure.row) else None

    def _is_asked_for(self, need: Need) -> bool:
        return set(terms(need.phrase)) <= set(terms(self._investigation.question.text))

    def _derived(self, need: Need, selector: Selector) -> Worked | None:
        item, documents = self._run.glossary.items.get(need.item), self._investigation.sources.documents
        if not selector.fits or (item and (item.statement == "balance" or item.kind != "amount")):
            return None

        def directly(part: Expression) -> Worked | None:
            if isinstance(part, Need):
                own = Selector(part, self._lines)
                worked = self._from_statement(part, item, own) if item and item.statement else None
                worked = worked or own.select().worked
                return worked if worked and all(o.figure.kind == "amount" for o in operands(worked)) else None
            assert isinstance(part, Call)
            sides = [side for argument in part.arguments if (side := directly(argument))]
            return Applied(part.name, tuple(sides)) if len(sides) == len(part.arguments) else None

        for formula in derivations(need, documents[next(iter(selector.fits))].card):
            if isinstance(worked := directly(formula), Applied):
                note = f"{need.period} is not reported by itself, so it is worked out from other periods."
                return worked._replace(note=note, period=need.period)
        return None

    def _by_investigating(self, need: Need, selector: Selector) -> Worked | None:
        goal = FigureGoal(self._investigation, need, selector)
        is_part_of_a_year = need.period.quarter or need.period.months
        if is_part_of_a_year and not need.item and not selector.select().worked:
            for move in goal.obvious_moves():
                self._investigation.take(move)
            if not selector.select().worked and (derived := self._derived(need, selector)):
                return derived
        worked, self.barren_rounds = pursue(self._investigation, goal)
        if worked is None:
            self.found += goal.selection.parts
            self.gaps[need] = self._gap(need, goal)
        return worked

    def _gap(self, need: Need, goal: FigureGoal) -> str:
        if missing := goal.selection.missing:
            return f"I found {need.phrase} for part of the period, but not for {listed(list(map(str, missing)))}."
        if tied := goal.selection.tied:
            self.choices = [Choice(f"{named(f)} (page {f.page})", (), need.phrase, f.citation()) for f in tied[:6]]
            labels = "; ".join(choice.label for choice in self.choices)
            return f"Several rows could be {need}: {labels}. Say which."
        rows = [f"“{shorten(f.row, 60)}”" for f in goal.nearest if f.in_table and label_terms(f.row)][:2]
        near = f" The nearest {'rows are' if len(rows) > 1 else 'row is'} {listed(rows)}." if rows else ""
        documents = self._investigation.sources.documents
        where = min(self._lines.fits(need), key=lambda name: documents[name].card.kind == "contract", default="")
        is_one = len(self._lines.fits(need)) == 1 or self._investigation.question.mentions
        return f"I looked for {need} in {where if is_one else 'the library'} and did not find it.{near}"


def _members(worked: Worked) -> tuple[Worked, ...]:
    return worked.arguments if isinstance(worked, Applied) and worked.name == "series" else (worked,)


def _telling(expression: Expression) -> tuple[int, tuple[int, int, int]]:
    return max(
        ((len(set(terms(n.phrase)) - LIGHT), n.period.order) for n in needs_of(expression)), default=(0, (0, 0, 0))
    )
