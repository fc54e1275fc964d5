"""Word the answer to a question about figures. Every number in it is a cited cell or the calculator's result."""

from decimal import Decimal
from itertools import pairwise

from pincite.answering.findings import Finding
from pincite.answering.matching import label_terms
from pincite.answering.plans import Plan
from pincite.answering.working import Applied, Cited, Result, Worked, check_bases, compute, money, operands, unit_name
from pincite.domain.answers import Calculation, Operand
from pincite.domain.numbers import numbers_in, plain, rounded
from pincite.domain.text import listed
from pincite.retrieval.glossary import Item, Metric
from pincite.retrieval.question import Question

_STEADY_POINTS, _STEADY_PERCENT = Decimal(2), Decimal(5)
_AUXILIARIES = frozenset(["do", "does", "did", "has", "have", "had"])
_AS_NOUN = {"grow": "growth", "grew": "growth", "changed": "change", "increased": "increase", "decreased": "decrease"}


class Verdict:
    def __init__(self, question: Question, plan: Plan, worked: list[Worked]) -> None:
        self._question, self._plan, self._worked = question, plan, worked
        self._finding = Finding("answered", assumptions=[plan.assumption] if plan.assumption else [])
        self._cited = [operand for one in worked for operand in operands(one)]
        check_bases(self._cited, question.scale, question.currency)
        first = compute(worked[0], question.scale, question.currency)
        scale = first.scale if first.dimension == "amount" else None
        self._results = [compute(one, scale, question.currency) for one in worked]

    def finding(self) -> Finding:
        finding, plan = self._finding, self._plan
        wording = {
            "figure": self._figure,
            "periods": self._periods,
            "parties": self._parties,
            "threshold": self._threshold,
        }
        finding.text = wording[plan.kind]()
        finding.assumptions += dict.fromkeys(operand.note for operand in self._cited if operand.note)
        if (
            isinstance(plan.entry, Metric)
            and not self._question.definitions
            and not isinstance(self._worked[-1], Cited)
        ):
            finding.assumptions.append(
                f"{_capitalised(plan.entry.names[0])} is taken as {plan.entry.formula.replace('_', ' ')}."
            )
        if self._question.scale and any(not o.figure.scale_known and o.figure.kind == "amount" for o in self._cited):
            finding.assumptions.append("The table states no scale, so its figures are taken as printed.")
        return finding

    def _figure(self) -> str:
        worked, result = self._worked[0], self._results[0]
        for end in _before_and_after(worked) or ():
            self._marks(end)  # Numbers the citations in the order in which they are read.
        self._set_value(worked, result, changed=_is_change(worked))
        if isinstance(worked, Cited):
            when = f" in {worked.when}" if worked.when else ""
            shown = self._shown(result, exact=True)
            return f"{_capitalised(self._subject())} was {shown}{when}{self._party()}. {self._marks(worked)}"
        shown = self._shown(result, changed=_is_change(worked))
        if (ends := _before_and_after(worked)) is not None:
            before, after = (
                f"{self._shown(self._side(end), short=True)} in {_when(end)} {self._marks(end)}" for end in ends
            )
            return f"{_capitalised(self._subject())}{self._party()}: {shown}, from {before} to {after}."
        return f"{_capitalised(self._subject())}{self._party()}: {shown}, from {self._operands(worked)}."

    def _side(self, worked: Worked) -> Result:
        return compute(worked, self._question.scale)

    def _operands(self, worked: Worked) -> str:
        cited = _once(worked)
        is_series = len({operand.need.phrase for operand in cited}) == 1 and all(operand.when for operand in cited)
        return listed(
            [
                f"{o.shown} in {o.when} {self._marks(o)}" if is_series else f"{o.name} {o.shown} {self._marks(o)}"
                for o in cited
            ]
        )

    def _periods(self) -> str:
        results = self._results
        first, last = results[0], results[-1]
        is_rate = last.dimension in ("percent", "ratio")
        step = Applied("-", (self._worked[-1], self._worked[0]))
        change = compute(step, last.scale if last.dimension == "amount" else None)
        self._set_value(step, change, changed=True)
        stops = [
            f"{self._shown(r, short=True)} in {_when(w)} {self._marks(w)}"
            for w, r in zip(self._worked, results, strict=True)
        ]
        moved = "rose" if change.value > 0 else "fell" if change.value < 0 else "was unchanged"
        size = self._shown(change._replace(value=abs(change.value)), changed=True, short=True)
        if not is_rate and first.value > 0:
            size += f" or {self._noted(rounded(abs(change.value) / first.value * 100, 1))}%"
        path = f"from {stops[0]} to {stops[-1]}" + (f", by way of {listed(stops[1:-1])}" if len(stops) > 2 else "")
        sentence = f"{_capitalised(self._subject())}{self._party()} {moved} {path}" + (
            f", by {size}." if change.value else "."
        )
        return self._opening(change.value) + sentence

    def _opening(self, change: Decimal) -> str:
        plan = self._plan
        if not plan.yes_no or not plan.claim:
            return ""
        lower_is_better = (isinstance(plan.entry, Metric) and plan.entry.lower_is_better) or (
            isinstance(plan.entry, Item) and plan.entry.outflow and plan.entry.statement == "income"
        )
        gain = -change if lower_is_better else change
        holds = {"up": change > 0, "down": change < 0, "better": gain > 0, "worse": gain < 0, "changed": change != 0}
        return "Yes. " if holds.get(plan.claim, plan.claim == "steady" and self._is_steady()) else "No. "

    def _is_steady(self) -> bool:
        in_points = self._results[0].dimension == "percent"
        bound = self._plan.bound or (_STEADY_POINTS if in_points else _STEADY_PERCENT)
        self._finding.assumptions.append(
            f"Steady means moving by at most {bound} {'points' if in_points else 'percent'} a period."
        )
        steps = [(abs(b.value - a.value), abs(a.value)) for a, b in pairwise(self._results)]
        return all(step <= (bound if in_points else bound * base / 100) for step, base in steps)

    def _threshold(self) -> str:
        plan, worked, result = self._plan, self._worked[0], self._results[0]
        self._set_value(worked, result)
        bound = plan.bound or Decimal(0)
        value = result.value * result.scale
        holds = value > bound if plan.claim == "above" else value < bound
        side = "above" if value > bound else "below" if value < bound else "equal to"
        limit = self._noted(bound) + "%" * (result.dimension == "percent")
        stated = f"{_capitalised(plan.subject)}{self._party()} was {self._shown(result, short=True)} in {_when(worked)}"
        support = self._marks(worked) if isinstance(worked, Cited) else f"It rests on {self._operands(worked)}."
        return f"{'Yes' if holds else 'No'}. {stated}, which is {side} {limit}. {support}"

    def _parties(self) -> str:
        plan = self._plan
        rows = list(zip((label for label, _ in plan.formulas), self._worked, self._results, strict=True))
        each = [
            f"{label} {self._shown(result)} in {_when(worked)} {self._marks(worked)}" for label, worked, result in rows
        ]
        listing = (
            f"{_capitalised(plan.subject)}: {'; '.join(each)}." if plan.subject else f"The figures: {'; '.join(each)}."
        )
        if not plan.claim:
            if len(rows) == 2:
                step = Applied("abs", (Applied("-", (rows[0][1], rows[1][1])),))
                gap = compute(step, rows[0][2].scale)
                self._set_value(step, gap, changed=True)
                listing += f" The difference is {self._shown(gap, changed=True)}."
            return listing
        pick = max if plan.claim == "above" else min
        label, worked, result = pick(rows, key=lambda row: row[2].value)
        self._set_value(worked, result)
        is_tie = sum(other.value == result.value for _, _, other in rows) > 1
        opening = ("Yes. " if label == rows[0][0] and not is_tie else "No. ") * plan.yes_no
        rank = f"is {'jointly ' * is_tie}the {'highest' if plan.claim == 'above' else 'lowest'}"
        return f"{opening}{_capitalised(label)} {rank}, at {self._shown(result)}. {listing}"

    def _subject(self) -> str:
        worked = self._worked[0]
        if not isinstance(worked, Cited):
            words = [word for word in self._plan.subject.split() if word.lower() not in _AUXILIARIES]
            return " ".join(_AS_NOUN.get(word.lower(), word) for word in words)
        figure = worked.figure
        if worked.need.item or not figure.in_table:
            return worked.need.phrase
        # Name what was read rather than what was asked, so that a reader sees any difference.
        labels = [*figure.parents[-1:], figure.row or "total", figure.column if label_terms(figure.column) else ""]
        return ", ".join(filter(None, labels))

    def _party(self) -> str:
        parties = self._cited[0].figure.document.card.parties if self._cited else ()
        return f" ({parties[0]})" if len(parties) == 1 and len(self._question.mentions) < 2 else ""

    def _marks(self, worked: Worked) -> str:
        return "".join(dict.fromkeys(self._finding.cite(operand.figure.citation()) for operand in operands(worked)))

    def _rounded(self, result: Result, *, short: bool = False) -> Decimal:
        if self._question.places is not None and not (short and self._plan.kind == "figure"):
            return rounded(result.value, self._question.places)
        places = 1 if short and result.dimension == "percent" else 2
        is_small = 0 < abs(result.value) < (0.1 if short else 1)
        return rounded(result.value, places + 2 * is_small + (result.dimension == "amount")).normalize()

    def _shown(self, result: Result, *, changed: bool = False, short: bool = False, exact: bool = False) -> str:
        value = result.value if exact and self._question.places is None else self._rounded(result, short=short)
        value = Decimal(f"{value:f}")
        self._finding.computed.add(abs(value))
        unit = self._unit(result, changed)
        if result.dimension == "percent":
            return f"{value:,f}{'%' if unit == '%' else ' ' + str(unit)}"
        if result.dimension == "per_share" and value.as_tuple().exponent == -1:
            value = rounded(value, 2)
        return money(value, result.scale, result.currency) + " days" * (unit == "days")

    def _unit(self, result: Result, changed: bool) -> str | None:
        if result.dimension == "percent":
            return "percentage points" if changed else "%"
        if result.dimension == "ratio":
            return "days" if isinstance(self._plan.entry, Metric) and self._plan.entry.unit == "days" else "ratio"
        return unit_name(result.scale, result.currency) or None

    def _noted(self, number: Decimal) -> str:
        self._finding.computed |= numbers_in(plain(number))
        return plain(number)

    def _set_value(self, worked: Worked, result: Result, *, changed: bool = False) -> None:
        finding = self._finding
        is_cell = isinstance(worked, Cited)
        finding.value = result.value if is_cell and self._question.places is None else self._rounded(result)
        finding.unit = self._unit(result, changed)
        if not is_cell:
            for one in self._worked:
                self._marks(one)
            listed_operands = tuple(
                Operand(
                    operand.name,
                    float(operand.number),
                    "%"
                    if operand.figure.kind == "percent"
                    else unit_name(operand.figure.scale, operand.figure.currency),
                    finding.citations.index(operand.figure.citation()) + 1,
                )
                for operand in _once(worked)
            )
            finding.calculation = Calculation(result.formula, result.expression, float(result.value), listed_operands)


def _is_change(worked: Worked) -> bool:
    return isinstance(worked, Applied) and (
        worked.name == "-" or (worked.name == "abs" and _is_change(worked.arguments[0]))
    )


def _before_and_after(worked: Worked) -> list[Worked] | None:
    """The two ends of a change in one thing over time."""
    if not isinstance(worked, Applied) or worked.name not in ("-", "growth"):
        return None
    phrases = [{operand.need.phrase for operand in operands(end)} for end in worked.arguments]
    if phrases[0] != phrases[1] or _when(worked.arguments[0]) == _when(worked.arguments[1]):
        return None
    return sorted(worked.arguments, key=lambda end: max(operand.figure.fiscal.order for operand in operands(end)))


def _once(worked: Worked) -> list[Cited]:
    return list({operand.figure.citation(): operand for operand in operands(worked)}.values())


def _when(worked: Worked) -> str:
    latest = max(operands(worked), key=lambda operand: operand.figure.fiscal.order, default=None)
    return (latest.when if latest else "") or "the period reported"


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
