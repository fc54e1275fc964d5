"""Find the figures that a formula needs: on the desk in the fast lane, by investigating in the deep one."""

import calendar
from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.figures import Figure
from pincite.answering.formula import Call, Expression, Need, Number, map_needs
from pincite.answering.inquiry import STATEMENT_NAMES, Inquiry
from pincite.answering.matching import label_terms
from pincite.answering.selection import Selection, Selector
from pincite.answering.stopping import BARREN_ROUNDS, Standing, stop
from pincite.answering.vocabulary import expand
from pincite.answering.working import Applied, Cited, Worked
from pincite.domain.text import listed, shorten
from pincite.retrieval.choice import REPORTS

_WORTH_OPENING = 0.4
_REPORTS_TRIED = 3
_MODEL_IS_SURE = 0.7
_MOST_ROUNDS = 14


class Resolver:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._run = inquiry.run
        self._resolved: dict[Need, Worked | None] = {}
        self.gaps: dict[Need, str] = {}
        self.not_reported: list[tuple[Need, Figure]] = []
        """Line items that their statement, once read, turned out not to have."""
        self.found: list[Cited] = []
        self.barren_rounds = 0

    def resolve(self, formula: Expression, *, alone: bool = True) -> Worked | None:
        if isinstance(formula, Number):
            return formula
        if isinstance(formula, Need):
            if formula not in self._resolved:
                self._resolved[formula] = self._find(formula, alone)
            return self._resolved[formula]
        if not isinstance(formula, Call):
            return None
        if formula.name == "either":
            return self._first_reading(formula, alone)
        arguments: list[Worked] = []
        for argument in formula.arguments:
            worked = self.resolve(argument, alone=alone and formula.name in ("-", "growth", "avg", "cagr"))
            if worked is None:
                return None
            arguments += worked.arguments if isinstance(worked, Applied) and worked.name == "series" else [worked]
        return Applied(formula.name, tuple(arguments))

    def _first_reading(self, formula: Call, alone: bool) -> Worked | None:
        for reading in formula.arguments:
            gaps, found = dict(self.gaps), list(self.found)
            if (worked := self.resolve(reading, alone=alone)) is not None:
                return worked
            if reading is not formula.arguments[-1]:
                self.gaps, self.found = gaps, found
        return None

    def _find(self, need: Need, alone: bool) -> Worked | None:
        inquiry = self._inquiry
        fits = inquiry.sources.for_period(need.party, need.period)
        selector = Selector(need, fits, inquiry.desk, self._run.glossary)
        item = self._run.glossary.items.get(need.item)
        worked = None
        if item and item.statement and inquiry.sources.has_statements:
            worked = self._from_statement(need, selector, fits)
            if worked is None and (rows := selector.statement_rows()):
                self.not_reported.append((need, rows[0]))
                # Elsewhere in a report the same label is usually a segment's, which must not enter a formula.
                if not alone or item.statement in inquiry.question.statements:
                    self.gaps[need] = (
                        f"The {STATEMENT_NAMES[item.statement]} of {rows[0].document.name} has no {need.phrase}."
                    )
                    return None
        worked = worked or self._by_searching(need, selector, fits)
        if worked is not None:
            self._run.cover(str(need))
            self.found += [worked] if isinstance(worked, Cited) else []
        return worked

    def _from_statement(self, need: Need, selector: Selector, fits: dict[str, float]) -> Worked | None:
        inquiry, item = self._inquiry, self._run.glossary.items[need.item]
        reports = [name for name, fit in fits.items() if fit >= _WORTH_OPENING][:_REPORTS_TRIED]
        if inquiry.all_tools:
            for name in reports:
                if inquiry.read_statement(name, item.statement, str(need)) and any(
                    figure.document.name == name for figure in selector.statement_rows()
                ):
                    break
            for name in self._amendments(need, fits):
                inquiry.read_statement(name, item.statement, f"a restatement of {need}")
        elif inquiry.deep and not selector.statement_rows():
            query = f"{need} {STATEMENT_NAMES[item.statement]}"
            inquiry.search(query, f"Look for {need}.", {name: fits[name] for name in reports})
        if (worked := selector.from_statement()) or not selector.statement_rows():
            return worked
        if item.otherwise:
            formula = expand(item.otherwise, need.period, self._run.glossary)
            return self.resolve(map_needs(formula, lambda n: replace(n, back=need.back, party=need.party)), alone=False)
        return Number(Decimal(0)) if item.optional else None

    def _amendments(self, need: Need, fits: dict[str, float]) -> list[str]:
        """Amended reports for the period, and the next year's report, whose comparatives may be restated."""
        year, documents = need.period.year, self._inquiry.sources.documents
        cards = {name: documents[name].card for name in fits if documents[name].card.kind == "annual report"}
        asked = max((period.year or 0 for period in self._inquiry.question.periods), default=0)
        return [
            name
            for name, card in cards.items()
            if year and (card.fiscal_year == year + 1 == asked + 1 or (card.amends and card.fiscal_year == year))
        ][:2]

    def _by_searching(self, need: Need, selector: Selector, fits: dict[str, float]) -> Worked | None:
        selection = selector.select()
        if self._inquiry.deep:
            selection = self._investigate(need, selector, fits, selection)
        if selection.worked:
            return selection.worked
        if selection.missing:
            self.found += selection.parts
            self.gaps[need] = (
                f"{need.phrase} for {listed([str(period) for period in selection.missing])} was not found."
            )
            return None
        if selection.doubtful and self._inquiry.deep and (figure := self._ask_model(need, selection.doubtful)):
            worked = selector.accept(figure)
            note = f"“{need.phrase}” is read as the row “{figure.row}”."
            return worked._replace(note=note) if isinstance(worked, Cited) else worked
        self.gaps[need] = f"{need} was not found."
        return None

    def _investigate(self, need: Need, selector: Selector, fits: dict[str, float], selection: Selection) -> Selection:
        moves, barren = self._moves(need, fits), 0
        for _ in range(_MOST_ROUNDS):
            before = selection
            if selection.missing:
                self._look_for_parts(need, selection, fits)
            elif next(moves, None) is None:
                break
            selection = selector.select()
            progressed = len(selection.parts) > len(before.parts) or selection.doubtful[:1] != before.doubtful[:1]
            barren = 0 if progressed else barren + 1
            if stop(Standing(int(selection.worked is None), barren, moves_left=not need.exact)):
                break
        self.barren_rounds = min(barren, BARREN_ROUNDS) if selection.worked is None else 0
        return selection

    def _moves(self, need: Need, fits: dict[str, float]) -> Iterator[bool]:
        """Ever wider looks for one figure. The caller judges each before the next is taken."""
        inquiry = self._inquiry
        if inquiry.has_read_all(fits):
            return
        documents = inquiry.sources.documents
        within = {
            name: fit for name, fit in fits.items() if fit >= _WORTH_OPENING or documents[name].card.kind not in REPORTS
        }
        hits = inquiry.search(str(replace(need, back=0)), f"Look for {need}.", within)
        if inquiry.all_tools and hits and hits[0].page:
            inquiry.read(hits[0].document, [hits[0].page], f"Read the page that best matches {need}.")
        yield True
        if inquiry.has_read_all(fits) or not within:
            return
        best = next(iter(within))
        if inquiry.all_tools and documents[best].card.kind in REPORTS:
            matches = inquiry.grep(need.phrase, best, f"Search missed {need}; look for its exact words.")
            in_tables = [match.page for match in matches if "|" in match.text]
            inquiry.read(best, list(dict.fromkeys(in_tables))[:4], f"Read the tables that mention {need.phrase}.")
        else:
            inquiry.search(str(replace(need, back=0)), f"Look for {need} on pages not yet seen.", within, unseen=True)
        yield True

    def _look_for_parts(self, need: Need, selection: Selection, fits: dict[str, float]) -> None:
        names = [calendar.month_name[period.month] if period.month else str(period) for period in selection.missing]
        reason = f"{len(names)} of {len(names) + len(selection.parts)} parts of {need} are missing: {listed(names)}."
        query = f"{need.phrase} {' '.join(name.lower() for name in names)} {need.period.year}"
        self._inquiry.search(query, reason, dict.fromkeys(fits, 1.0), unseen=True)

    def _ask_model(self, need: Need, figures: tuple[Figure, ...]) -> Figure | None:
        self._run.move("read", "model", f"Choose which of {len(figures)} rows, if any, is {need}.", counts=False)
        chances = self._inquiry.model.pick(
            "pick_row", f"Figure: {need.phrase}", [_described(f, figures) for f in figures]
        )
        return figures[chances.index(max(chances))] if max(chances) >= _MODEL_IS_SURE else None


def _described(figure: Figure, among: tuple[Figure, ...]) -> str:
    """With as much context as tells it from the others."""
    label = ": ".join([*figure.parents[-1:], figure.row or "Total"])
    twins = [other for other in among if other is not figure and other.row == figure.row]
    if label_terms(figure.column) or any(other.column != figure.column for other in twins):
        label += f" ({shorten(figure.column, 60)})"
    if any(other.title != figure.title for other in twins):
        label += f", in: {figure.title[-90:]}"
    return shorten(label, 220)
