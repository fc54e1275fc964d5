"""A question about a budget: one line on one basis, its variance, or the lines that are over or under."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pincite.answering.books.budget_cells import BudgetCell, budget_cells, own_year, span_of
from pincite.answering.books.days import Span, UnclearDateError, respelt, spans_in
from pincite.answering.books.ledgers import own_terms
from pincite.answering.books.offer import amounts_in, blanked
from pincite.answering.books.stating import amount, state
from pincite.answering.books.word_check import WordCheck
from pincite.answering.evidence.labels import LIGHT
from pincite.answering.figures.select import distinct
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Read
from pincite.answering.plan.grammar import one_of
from pincite.answering.plan.types import PlanError
from pincite.answering.result.finding import Finding, Term, UnsettledError, Working
from pincite.answering.result.numbers import plain_number, unit_name
from pincite.answering.result.stopping import answered, declined
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.basis import Basis, bases_named
from pincite.domain.numbers import rounded
from pincite.domain.text import listed, squeeze
from pincite.retrieval.question import unit_spans
from pincite.retrieval.terms import terms

_MOST_PAGES, _MOST_LINES, _ROWS_IN_TEXT = 15, 24, 30
_WRITTEN = re.compile(
    r"(?P<form>actual|budget|forecast|variance|check over|check under) \[(?P<line>.+)\]"
    r"|(?P<way>over|under|all|worst) (?P<among>costs|income|lines)(?: by (?P<limit>[\d.]+)(?P<percent>%)?)?"
)
Months = tuple[date, ...]


class _Sum(NamedTuple):
    cells: tuple[BudgetCell, ...]

    @property
    def months(self) -> Months:
        return tuple(sorted(month for cell in self.cells for month in cell.months))

    @property
    def value(self) -> Decimal:
        return sum((cell.figure.base for cell in self.cells), Decimal(0))

    @property
    def citations(self) -> list[Citation]:
        return [cell.figure.citation() for cell in self.cells]


class _Variance(NamedTuple):
    line: str
    first: _Sum
    second: _Sum

    @property
    def excess(self) -> Decimal:
        """Costs are printed negative in some budgets, and more of them is still an excess."""
        is_deducted = self.second.value < 0 and not self.first.cells[0].is_income
        return (self.first.value - self.second.value) * (-1 if is_deducted else 1)

    @property
    def percent(self) -> Decimal | None:
        return self.excess / abs(self.second.value) * 100 if self.second.value else None

    @property
    def gain(self) -> Decimal:
        return self.excess if self.first.cells[0].is_income else -self.excess


class BudgetQuestion:
    def __init__(self, investigation: Investigation, question: str, names: Sequence[str]) -> None:
        self._investigation, self._question = investigation, question
        self._documents = [investigation.sources.documents[name] for name in names]
        for document in self._documents:
            pages = tuple(range(1, min(document.pages, _MOST_PAGES) + 1))
            investigation.reread(Read(f"Read the budget in {document.name}.", document.name, pages))
        figures = (
            [figure for figure in investigation.evidence.figures if figure.document.name in names] if names else []
        )
        self._cells = budget_cells(figures)
        actual = [month for cell in self._cells if cell.basis == "actual" for month in cell.months]
        latest = max(actual or [month for cell in self._cells for month in cell.months], default=date.today())
        try:
            self._spans = spans_in(question, span_of([latest]).last)
        except UnclearDateError:
            self._cells, self._spans = [], []
        self._lines = {squeeze(re.sub(r'[\[\]"\\]', " ", cell.line)): cell.line for cell in self._cells}
        self._finding = answered()
        self.understood = ""

    @property
    def is_timely(self) -> bool:
        held = {month for cell in self._cells for month in cell.months}
        return bool(self._cells) and (not held or all(held & set(span.days.months) for span in self._spans))

    @property
    def has_period(self) -> bool:
        return bool(self._spans)

    @property
    def covered(self) -> set[str]:
        """The question's terms that the budget has."""
        asked = set(terms(self._question))
        lines = [self._said(line) for line in self._lines]
        own = {term for document in self._documents for term in own_terms(document)}
        return {term for term in asked & own.union(*lines, self._basis_terms()) if not term.isdigit()}

    def names_a_line(self) -> bool:
        return any(map(self._said, self._lines))

    def answer(self) -> Finding | None:
        """None if the model sees no such question in it. Raises `PlanError` if it writes nothing that stands."""
        investigation, asked = self._investigation, respelt(self._question, self._spans)
        investigation.run.move("plan", "model", "Work out which line of the budget is meant.", counts=False)
        lines = sorted(self._lines, key=lambda line: not self._said(line))[:_MOST_LINES]
        lines = [line for line in self._lines if line in lines]
        rest = blanked(self._question, [*(span[:2] for span in self._spans), *unit_spans(self._question)])
        amounts = {f"{one.value:f}": one for one in amounts_in(rest)}
        limit = f'(" by " {one_of(amounts)} "%"?)?' * bool(amounts)
        grammar = (
            'root ::= "none" | ("actual" | "budget" | "forecast" | "variance" | "check over" | "check under") " [" '
            f'{one_of(lines)} "]" | ("over" | "under" | "all" | "worst") (" costs" | " income" | " lines") {limit}'
        )
        written = investigation.model.write("budget", f"Lines: {'; '.join(lines)}\n{asked}", 30, grammar)
        plan = _WRITTEN.fullmatch(written)
        if not plan or (plan["line"] and plan["line"] not in lines) or (plan["limit"] or "0") not in (*amounts, "0"):
            return None
        self._check(plan, blanked(rest, [amounts[plan["limit"]][:2]] if plan["limit"] in amounts else []), asked)
        investigation.run.move("answer", "calculate", "Work out the result from the budget's cells.", counts=False)
        for months in self._periods():
            if not plan["line"]:
                self._variances(plan, months)
            elif plan["form"] in ("actual", "budget", "forecast"):
                self._value(self._lines[plan["line"]], bases_named(plan["form"])[0], months)
            else:
                self._one_variance(self._lines[plan["line"]], plan["form"], months)
        if len(self._periods()) > 1:
            self._finding.value = self._finding.unit = self._finding.working = self._finding.verdict = None
        return self._finding

    def _basis_terms(self) -> set[str]:
        return {term for word in self._question.split() if bases_named(word.strip("?.,")) for term in terms(word)}

    def _said(self, line: str) -> set[str]:
        """The question's terms that name the line, in its own words or the glossary's."""
        asked, own = terms(self._question), terms(line)
        if (core := set(own) - LIGHT or set(own)) and core <= set(asked):
            return set(own) & set(asked)
        scan = self._investigation.run.glossary.scan
        entries = [entry for start, end, entry in scan(own) if entry and end - start == len(own)]
        return {term for start, end, entry in scan(asked) if entry in entries for term in asked[start:end]}

    def _check(self, plan: re.Match[str], rest: str, asked: str) -> None:
        named = [basis for word in self._question.split() for basis in bases_named(word.strip("?.,"))]
        if plan["form"] in ("actual", "budget", "forecast") and set(named) - {plan["form"]}:
            raise PlanError(f"leaves out: {listed(sorted(set(named) - {plan['form']}))}")
        line, model = plan["line"] or "", self._investigation.model
        known = self._basis_terms().union(*map(own_terms, self._documents), terms(line), self._said(line))
        known |= {term for cell in self._cells if cell.line == line for term in terms(cell.figure.title)}
        check = WordCheck(model, "budget", asked)
        words = check.left_out(plan[0], rest, known)
        if line and not self._said(line):
            wanted = " ".join(
                word for word in self._question.split() if set(terms(word)) & set(terms(" ".join([*words, line])))
            )
            if not wanted or model.margin("row", f"Wanted: {wanted.strip('?.,')}\nFound: Budget > {line}") <= 0:
                raise PlanError(
                    f"finds no line for “{wanted.strip('?.,')}”" if wanted else "finds no line that is named"
                )
            self._finding.assumptions.append(f"“{wanted.strip('?.,')}” is read as “{line}”.")
            words = [word for word in words if not word.islower()]
        said = self._said(line)
        others = {term for other in self._lines if line for term in self._said(other) - said - known}
        check.require(plan[0], words, [word for word in words if others & set(terms(word))])

    def _periods(self) -> list[Months | None]:
        """None is the year so far."""
        spans, year = self._spans, own_year(self._cells)
        to_date = [span for span in spans if span.is_to_date]
        if not spans or (to_date and all(len(s.days.months) == 12 for s in spans if s not in to_date)):
            return [None]
        if to_date and (others := [span for span in spans if span not in to_date]):
            start = year[0] if year else to_date[0].days.first
            return [span_of([start, others[0].days.last]).months]
        if len(spans) == 2 and re.fullmatch(r" ?(?:to|through|-|–) ?", self._question[spans[0].end : spans[1].start]):
            return [span_of([spans[0].days.first, spans[1].days.last]).months]
        return [self._in_own_year(span, year) for span in spans]

    def _in_own_year(self, span: Span, year: Months) -> Months:
        """A budget from April to March has its own year and quarters."""
        months, written = span.days.months, self._question[span.start : span.end].upper()
        if not year or year[0].month == 1 or (len(months) < 12 and not re.search(r"[QH]\d|QUARTER|HALF", written)):
            return months
        own = tuple(year[month.month - 1] for month in months)
        note = f"{written} is read as {span_of(own)}, by the budget's own year."
        self._finding.assumptions += [note] * (note not in self._finding.assumptions)
        return own

    def _sum(self, line: str, basis: Basis, months: Months | None) -> _Sum:
        """As much of the months as the cells cover, from the fewest cells."""
        cells = [cell for cell in self._cells if (cell.line, cell.basis) == (line, basis)]
        if any(cell.months for cell in cells) or months:
            cells = [cell for cell in cells if cell.months and (months is None or set(cell.months) <= set(months))]
        # A year to date is taken to start in January, which is only a guess if the months are there too.
        cells = [cell for cell in cells if not cell.is_to_date or self._is_needed(cell, cells)]
        chosen: list[BudgetCell] = []
        for cell in sorted(cells, key=lambda cell: -len(cell.months)):
            if not any(cell.months == one.months or set(cell.months) & set(one.months) for one in chosen):
                chosen.append(self._the_one([other for other in cells if other.months == cell.months]))
        return _Sum(tuple(sorted(chosen, key=lambda cell: cell.months)))

    def _is_needed(self, cell: BudgetCell, cells: Sequence[BudgetCell]) -> bool:
        year = own_year(self._cells)
        return not year or year[0].month == 1 or len(cells) == 1

    def _the_one(self, cells: list[BudgetCell]) -> BudgetCell:
        asked = set(terms(self._question))
        fits = [len(asked & own_terms(cell.figure.document, cell.figure.title) - self._basis_terms()) for cell in cells]
        best = [cell for cell, fit in zip(cells, fits, strict=True) if fit == max(fits)]
        if len(figures := distinct([cell.figure for cell in best])) > 1:
            places = listed([f"“{f.title.partition(':')[0]}” of {f.document.name}" for f in figures[:4]], "or")
            raise _refused(f"The {cells[0].basis} for {cells[0].line} could be that in {places}. Name one.")
        return best[0]

    def _money(self, value: Decimal, like: _Sum) -> str:
        return amount(value / self._scale(like), self._scale(like), like.cells[0].figure.currency)

    def _scale(self, like: _Sum) -> int:
        return self._investigation.question.scale or like.cells[0].figure.scale

    def _set_value(self, name: str, added: _Sum, taken: _Sum | None = None) -> None:
        scale, finding = self._scale(added), self._finding
        unit, cells = unit_name(scale, added.cells[0].figure.currency), [*added.cells, *(taken.cells if taken else ())]
        finding.value, finding.unit = (added.value - (taken.value if taken else 0)) / scale, unit or None
        if len(cells) > 1:
            signs = ["", *[" + "] * (len(added.cells) - 1), *[" - "] * (len(cells) - len(added.cells))]
            parts = [
                Term(f"{c.basis} {c.line}{_when(c.months)}", c.figure.base / scale, unit, c.figure.citation())
                for c in cells
            ]
            expression = "".join(f"{sign}({part.value:f})" for sign, part in zip(signs, parts, strict=True))
            finding.working = Working(name, re.sub(r"\(([\d.]+)\)", r"\1", expression), finding.value, tuple(parts))

    def _value(self, line: str, basis: Basis, months: Months | None) -> None:
        total = self._sum(line, basis, months)
        self.understood = f"{basis.capitalize()} {line}{_when(months or total.months)}."
        if not total.cells:
            raise _refused(f"The books have no {basis} figure for {line}{_when(months or ())}.")
        stated = f"{basis.capitalize()} {line}{_when(total.months)} is {self._money(total.value, total)}"
        if months and total.months != months:
            part = "a part year" if len(months) == 12 else "a part of it"
            gaps = [f"There is no {basis} figure for all of {span_of(months)}, only for {part}. {stated}."]
            for other in (basis_ for basis_ in ("budget", "forecast") if basis_ != basis):
                if (whole := self._sum(line, bases_named(other)[0], months)).months == months:
                    gaps.append(f"The {other} for {span_of(months)} is {self._money(whole.value, whole)}.")
            refusal = _refused(*gaps)
            refusal.finding.background = total.citations
            raise refusal
        state(self._finding, f"{stated}{self._part(total.months, months)}. ", *total.citations)
        self._set_value(self.understood, total)

    def _part(self, months: Months, asked: Months | None) -> str:
        if months == asked or (asked is None and len(months) in (0, 1, 12)):
            return ""
        return ", a part year" if asked is None or len(asked) == 12 else f", a part of {span_of(asked)}"

    def _bases(self) -> tuple[Basis, Basis]:
        named, held = set(bases_named(self._question)), {cell.basis for cell in self._cells}
        if "forecast" in named or "budget" not in held:
            return ("forecast", "budget") if "budget" in named & held else ("actual", "forecast")
        return "actual", "budget"

    def _variance(self, line: str, months: Months | None) -> _Variance | None:
        """Over the months that both bases have."""
        ours, theirs = self._bases()
        first = self._sum(line, ours, months)
        second = self._sum(line, theirs, first.months or None)
        if not first.cells or not second.cells or first.months != second.months:
            return None
        if len({cell.figure.currency for cell in (*first.cells, *second.cells)} - {""}) > 1:
            raise _refused(f"The {ours} and the {theirs} for {line} are in different currencies.")
        return _Variance(line, first, second)

    def _state(self, one: _Variance, when: str = "") -> None:
        ours, theirs = self._bases()
        percent = "" if one.percent is None else f" ({rounded(abs(one.percent), 1)}%)"
        side = f"{'over' if one.excess > 0 else 'under'} {theirs}, {'favourable' if one.gain > 0 else 'adverse'}"
        size = f"{self._money(abs(one.excess), one.first)}{percent} {side}" if one.excess else f"on {theirs}"
        first, second = (self._money(total.value, one.first) for total in (one.first, one.second))
        opening, against = f"{one.line}{when} is {size}: {ours} {first} ", f" against {theirs} {second} "
        state(self._finding, opening, *one.first.citations, against, *one.second.citations, ".")

    def _one_variance(self, line: str, form: str, months: Months | None) -> None:
        name = f"{' less '.join(self._bases()).capitalize()} for {line}"
        self.understood = f"{name}{_when(months or ())}."
        if (one := self._variance(line, months)) is None:
            raise _refused(f"The books do not have both {listed([*self._bases()])} for {line}{_when(months or ())}.")
        self._state(
            one, _when(one.first.months) + (f"{part}," if (part := self._part(one.first.months, months)) else "")
        )
        self._set_value(name, one.first, one.second)
        if form != "variance":
            self._finding.verdict = one.excess > 0 if form == "check over" else one.excess < 0

    def _variances(self, plan: re.Match[str], months: Months | None) -> None:
        way, among, (ours, theirs) = plan["way"], plan["among"], self._bases()
        every = [one for line in self._lines.values() if (one := self._variance(line, months))]
        every = [one for one in every if among == "lines" or one.first.cells[0].is_income == (among == "income")]
        what = {"costs": "cost lines", "income": "income lines"}.get(among, "lines")
        by = f" by more than {plan['limit']}{plan['percent'] or ''}" if plan["limit"] else ""
        test = {"worst": f"worst against {theirs}", "all": f"against {theirs}"}.get(way, f"{way} {theirs}") + by
        self.understood = f"The {what} {test}{_when(months or ())}."
        if not every:
            raise _refused(f"The books do not have both {ours} and {theirs} for any {what}{_when(months or ())}.")
        chosen = sorted((one for one in every if _passes(one, plan)), key=lambda one: one.gain)
        if way == "worst":
            details = [one for one in chosen if not _is_a_total(one, every)]
            chosen = details[: int(Decimal(plan["limit"] or 1))]
        own = every[0].first.months
        opening = f"Of {len(every)} {what}{_when(own)}{self._part(own, months)}"
        names = listed([one.line for one in chosen[:_ROWS_IN_TEXT]]) or "none"
        cited = [] if chosen else every[0].first.citations[:1]
        state(self._finding, f"{opening}, {test.removesuffix(by * (way == 'worst'))}: {names}. ", *cited)
        for one in chosen[:_ROWS_IN_TEXT]:
            self._state(one)
        scale = self._scale(every[0].first)
        rows = (
            (
                one.line,
                *(plain_number(value / scale) for value in (one.first.value, one.second.value, one.excess)),
                "" if one.percent is None else float(rounded(one.percent, 1)),
            )
            for one in chosen
        )
        unit = unit_name(scale, every[0].first.cells[0].figure.currency)
        headers = (unit, ours.capitalize(), theirs.capitalize(), "Variance", "Variance (%)")
        self._finding.table = AnswerTable(headers, tuple(rows)) if chosen else None


def _passes(one: _Variance, plan: re.Match[str]) -> bool:
    if plan["way"] == "worst":
        return one.gain < 0
    size = abs(one.excess) if not plan["percent"] else Decimal("inf") if one.percent is None else abs(one.percent)
    is_that_way = {"over": one.excess > 0, "under": one.excess < 0}.get(plan["way"], True)
    return is_that_way and (not plan["limit"] or size > Decimal(plan["limit"]))


def _is_a_total(one: _Variance, every: Sequence[_Variance]) -> bool:
    """The lines just above add up to it, or the first of them less the others does."""
    above = [abs(other.first.value) for other in every[: every.index(one)]]
    runs = (above[start:] for start in range(len(above) - 1))
    is_sum = any(abs(one.first.value) in (sum(run), abs(run[0] - sum(run[1:]))) for run in runs)
    return is_sum or bool(re.search(r"total|profit|surplus|ebit|^net ", one.line, re.I))


def _when(months: Months) -> str:
    return f" for {span_of(months)}" if months else ""


def _refused(*gaps: str) -> UnsettledError:
    return UnsettledError(declined(*gaps, reason="The books do not have the figures.", settled=True))
