"""Word a budget's figures, each with its basis and with the months that it really covers."""

import re
from collections.abc import Sequence
from decimal import Decimal

from pincite.answering.books.budget_cells import span_of
from pincite.answering.books.budget_sums import BudgetSum, BudgetSums, Months, Variance, refused
from pincite.answering.books.stating import amount, state
from pincite.answering.result.finding import Finding, Term, Working
from pincite.answering.result.numbers import plain_number, unit_name
from pincite.domain.answers import AnswerTable
from pincite.domain.basis import Basis
from pincite.domain.numbers import rounded
from pincite.domain.text import listed

_ROWS_IN_TEXT = 30
_PLANS: tuple[Basis, ...] = ("budget", "forecast")


class BudgetWording:
    def __init__(self, sums: BudgetSums, asked_scale: int | None, finding: Finding) -> None:
        self._sums, self._asked_scale, self.finding = sums, asked_scale, finding
        self.understood = ""

    def _money(self, value: Decimal, like: BudgetSum) -> str:
        return amount(value / self._scale(like), self._scale(like), like.cells[0].figure.currency)

    def _scale(self, like: BudgetSum) -> int:
        return self._asked_scale or like.cells[0].figure.scale

    def _set_value(self, name: str, added: BudgetSum, taken: BudgetSum | None = None) -> None:
        scale, finding = self._scale(added), self.finding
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

    def value(self, line: str, basis: Basis, months: Months | None) -> None:
        total = self._sums.sum(line, basis, months)
        self.understood = f"{basis.capitalize()} {line}{_when(months or total.months)}."
        if not total.cells:
            raise refused(f"The books have no {basis} figure for {line}{_when(months or ())}.")
        stated = f"{basis.capitalize()} {line}{_when(total.months)} is {self._money(total.value, total)}"
        if months and total.months != months:
            part = "a part year" if len(months) == 12 else "a part of it"
            gaps = [f"There is no {basis} figure for all of {span_of(months)}, only for {part}. {stated}."]
            for other in (other for other in _PLANS if other != basis):
                if (whole := self._sums.sum(line, other, months)).months == months:
                    gaps.append(f"The {other} for {span_of(months)} is {self._money(whole.value, whole)}.")
            refusal = refused(*gaps)
            refusal.finding.background = total.citations
            raise refusal
        state(self.finding, f"{stated}{self._part(total.months, months)}. ", *total.citations)
        self._set_value(self.understood, total)

    def _part(self, months: Months, asked: Months | None) -> str:
        if months == asked or (asked is None and len(months) in (0, 1, 12)):
            return ""
        return ", a part year" if asked is None or len(asked) == 12 else f", a part of {span_of(asked)}"

    def _state(self, one: Variance, when: str = "") -> None:
        ours, theirs = self._sums.bases
        percent = "" if one.percent is None else f" ({rounded(abs(one.percent), 1)}%)"
        side = f"{'over' if one.excess > 0 else 'under'} {theirs}, {'favourable' if one.gain > 0 else 'adverse'}"
        size = f"{self._money(abs(one.excess), one.first)}{percent} {side}" if one.excess else f"on {theirs}"
        first, second = (self._money(total.value, one.first) for total in (one.first, one.second))
        opening, against = f"{one.line}{when} is {size}: {ours} {first} ", f" against {theirs} {second} "
        state(self.finding, opening, *one.first.citations, against, *one.second.citations, ".")

    def variance(self, line: str, form: str, months: Months | None) -> None:
        name = f"{' less '.join(self._sums.bases).capitalize()} for {line}"
        self.understood = f"{name}{_when(months or ())}."
        if (one := self._sums.variance(line, months)) is None:
            raise refused(f"The books do not have both {listed([*self._sums.bases])} for {line}{_when(months or ())}.")
        self._state(
            one, _when(one.first.months) + (f"{part}," if (part := self._part(one.first.months, months)) else "")
        )
        self._set_value(name, one.first, one.second)
        if form != "variance":
            self.finding.verdict = one.excess > 0 if form == "check over" else one.excess < 0

    def variances(self, plan: re.Match[str], months: Months | None) -> None:
        way, among, (ours, theirs) = plan["way"], plan["among"], self._sums.bases
        every = [one for line in self._sums.lines if (one := self._sums.variance(line, months))]
        every = [one for one in every if among == "lines" or one.first.cells[0].is_income == (among == "income")]
        what = {"costs": "cost lines", "income": "income lines"}.get(among, "lines")
        by = f" by more than {plan['limit']}{plan['percent'] or ''}" if plan["limit"] else ""
        test = {"worst": f"worst against {theirs}", "all": f"against {theirs}"}.get(way, f"{way} {theirs}") + by
        self.understood = f"The {what} {test}{_when(months or ())}."
        if not every:
            raise refused(f"The books do not have both {ours} and {theirs} for any {what}{_when(months or ())}.")
        chosen = sorted((one for one in every if _passes(one, plan)), key=lambda one: one.gain)
        if way == "worst":
            details = [one for one in chosen if not _is_a_total(one, every)]
            chosen = details[: int(Decimal(plan["limit"] or 1))]
        own = every[0].first.months
        opening = f"Of {len(every)} {what}{_when(own)}{self._part(own, months)}"
        names = listed([one.line for one in chosen[:_ROWS_IN_TEXT]]) or "none"
        cited = [] if chosen else every[0].first.citations[:1]
        state(self.finding, f"{opening}, {test.removesuffix(by * (way == 'worst'))}: {names}. ", *cited)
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
        self.finding.table = AnswerTable(headers, tuple(rows)) if chosen else None


def _passes(one: Variance, plan: re.Match[str]) -> bool:
    if plan["way"] == "worst":
        return one.gain < 0
    size = abs(one.excess) if not plan["percent"] else Decimal("inf") if one.percent is None else abs(one.percent)
    is_that_way = {"over": one.excess > 0, "under": one.excess < 0}.get(plan["way"], True)
    return is_that_way and (not plan["limit"] or size > Decimal(plan["limit"]))


def _is_a_total(one: Variance, every: Sequence[Variance]) -> bool:
    """The lines just above add up to it, or the first of them less the others does."""
    above = [abs(other.first.value) for other in every[: every.index(one)]]
    runs = (above[start:] for start in range(len(above) - 1))
    is_sum = any(abs(one.first.value) in (sum(run), abs(run[0] - sum(run[1:]))) for run in runs)
    return is_sum or bool(re.search(r"total|profit|surplus|ebit|^net ", one.line, re.I))


def _when(months: Months) -> str:
    return f" for {span_of(months)}" if months else ""
