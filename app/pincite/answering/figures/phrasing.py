"""Word an answer about figures. Every number in it is a cited cell or the calculator's result."""

import operator
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from pincite.answering.evidence.labels import label_terms, undated
from pincite.answering.figures.compute import (
    Applied,
    Cited,
    Result,
    Worked,
    check_bases,
    compute,
    notes,
    operands,
    refuse,
)
from pincite.answering.plan.formula import Number
from pincite.answering.plan.spread import OVER_TIME
from pincite.answering.plan.types import TRENDS, Claim, Measure
from pincite.answering.result.finding import Finding, Pieces, Sentence, Term, Working
from pincite.answering.result.numbers import money, plain_number, unit_name
from pincite.answering.result.stopping import answered
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.numbers import numbers_in, plain, rounded
from pincite.retrieval.glossary import Item, Metric
from pincite.retrieval.question import Question

_STEADY_POINTS, _STEADY_PERCENT = Decimal(2), Decimal(5)
_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "=": operator.eq}
_ROWS_IN_TEXT = 30
Solved = Sequence[tuple[Measure, Worked]]


class FigureWording:
    def __init__(self, question: Question, solved: Solved) -> None:
        self._question, self._solved = question, solved
        self._finding = answered()
        self._computed: set[Decimal] = set()
        self._cited = [operand for _, worked in solved for operand in operands(worked)]
        self._scale = question.scale or next((o.figure.scale for o in self._cited if o.figure.kind == "amount"), None)

    def figure(self) -> Finding:
        ((measure, worked),) = self._solved
        result = self._result(worked)
        self._set_value(measure, worked, result)
        if isinstance(worked, Cited):
            when = f" in {worked.when}" if worked.when else ""
            stated = f"{_capitalised(_subject(measure, worked))} was {self._shown(measure, result, exact=True)}"
            return self._said(f"{stated}{when}{self._party(measure)}. ", *_marks(worked))
        shown = self._shown(measure, result, changed=_is_change(worked))
        if ends := _before_and_after(worked):
            subject = re.sub(r"^.*? (?:in|of) ", "", measure.name, count=1)
            moved = _moved(self._result(ends[1]).value - self._result(ends[0]).value)
            size = f" by {shown.lstrip('-')}{' a year' * _is(worked, 'cagr')}" * (moved != "was unchanged")
            before, after = (self._stop(measure, end) for end in ends)
            return self._said(
                f"{_capitalised(subject)}{self._party(measure)} {moved}{size}, from ", *before, " to ", *after, "."
            )
        return self._said(
            f"{_capitalised(measure.dated_name)}{self._party(measure)}: {shown}, from ", *_working(worked), "."
        )

    def table(self, wanted: Sequence[Measure], *, adds_up: bool = False) -> Finding:
        """Measures down the side and periods along the top; with one period, companies along the top."""
        by_party = len({m.party for m in wanted}) > 1
        is_trend = len({m.period for m in wanted}) > 1
        found = dict(self._solved)
        rows: dict[str, dict[str, Measure]] = {}
        for measure in sorted(wanted, key=lambda m: m.period.order):
            label = f"{measure.party}: {measure.name}" if by_party and is_trend else _capitalised(measure.name)
            column = str(measure.period) if is_trend or not by_party else measure.party
            rows.setdefault(label, {})[column or "Latest"] = measure
        columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
        grid = []
        for label, cells in rows.items():
            own = {c: (m, found[m], self._result(found[m], alone=True)) for c, m in cells.items() if m in found}
            units = {self._unit(m, result, _is_change(worked)) for m, worked, result in own.values()}
            if len(units) > 1:
                own = {c: (m, worked, self._result(worked)) for c, (m, worked, _) in own.items()}
                units = {self._unit(m, result, _is_change(worked)) for m, worked, result in own.values()}
            values = (plain_number(self._value(*own[c][1:])) if c in own else None for c in columns)
            grid.append((f"{label} ({' or '.join(sorted(filter(None, units)))})".removesuffix(" ()"), *values))
            if own and len(grid) <= _ROWS_IN_TEXT:
                stops = [self._stop(m, w, r, c if by_party and not is_trend else "") for c, (m, w, r) in own.items()]
                (measure, worked, result), *others = own.values()
                if not others and (ends := _before_and_after(worked)):
                    before, after = (self._stop(measure, end) for end in ends)
                    size = self._shown(measure, result, changed=_is_change(worked), short=True)
                    stops = [(f"{size}, from ", *before, " to ", *after)]
                self._say(
                    f"{label}{self._party(next(iter(cells.values()))) * (not by_party)}: ", *_joined(stops, "; "), "."
                )
        self._finding.table = AnswerTable(("", *columns), tuple(grid), is_trend)
        if len(wanted) == len(found) == 2 and len(rows) == 1:
            self._difference("change" if is_trend else "gap")
        elif adds_up and not is_trend:
            measure, total = wanted[0], Applied("sum", tuple(found.values()))
            self._set_value(measure, total, self._result(total))
            self._say(f"Together they come to {self._shown(measure, self._result(total))}.")
        return self._finished()

    def claim(self, claim: Claim) -> Finding:
        check_bases(self._cited, self._question.scale, self._question.currency)
        holds = self._trend(claim) if claim.test in TRENDS else self._comparison(claim)
        self._finding.verdict = holds != claim.negated
        return self._finished()

    def ranking(self, labels: Sequence[str], *, highest: bool, measure_name: str, caveat: str = "") -> Finding:
        check_bases(self._cited, self._question.scale, self._question.currency)
        rows = [
            (label, m, worked, self._result(worked)) for label, (m, worked) in zip(labels, self._solved, strict=True)
        ]
        rows.sort(key=lambda row: row[3].value, reverse=highest)
        label, measure, worked, result = rows[0]
        self._set_value(measure, worked, result)
        rank = f"{'jointly ' * (rows[1][3].value == result.value)}the {'highest' if highest else 'lowest'}"
        shown = self._shown(measure, result, exact=isinstance(worked, Cited))
        self._say(f"{_capitalised(label)} is {rank}{caveat}, at {shown}. ", *_marks(worked))
        stops = [self._stop(m, one, r, name) for name, m, one, r in rows[1:_ROWS_IN_TEXT]]
        self._say(f"The other{'s' * (len(rows) > 2)}, for {_when(worked)}: ", *_joined(stops, "; "), ".")
        heading = f"{_capitalised(measure_name)} ({self._unit(measure, result, False) or ''})".removesuffix(" ()")
        grid = tuple((name, plain_number(self._value(one, r))) for name, _, one, r in rows)
        self._finding.table = AnswerTable(("", heading), grid)
        return self._finished()

    def _difference(self, name: str) -> None:
        (measure, first), (_, second) = sorted(self._solved, key=lambda pair: pair[0].period.order)
        if len({operand.figure.currency for operand in self._cited} - {""}) < 2:
            step = Applied(name, (first, second))
            result = self._result(step)
            self._set_value(measure, step, result)
            self._say(
                f"The {'change' if name == 'change' else 'difference'} is {self._shown(measure, result, changed=True)}."
            )

    def _trend(self, claim: Claim) -> bool:
        measure, worked = self._solved[-1][0], [worked for _, worked in self._solved]
        results = [self._result(one) for one in worked]
        step = Applied("change", (worked[0], worked[-1]))
        change = self._result(step)
        self._set_value(measure, step, change)
        stops = [self._stop(measure, one) for one in worked]
        size = self._shown(measure, change._replace(value=abs(change.value)), changed=True, short=True)
        if change.dimension not in ("percent", "ratio") and results[0].value > 0:
            size += f" or {self._noted(rounded(abs(change.value) / results[0].value * 100, 1))}%"
        between = (", by way of ", *_joined(stops[1:-1], ", ")) if len(stops) > 2 else ()
        opening = f"{_capitalised(measure.name)}{self._party(measure)} {_moved(change.value)} from "
        self._say(opening, *stops[0], " to ", *stops[-1], *between, f", by {size}." if change.value else ".")
        entry = measure.entry
        is_a_cost = isinstance(entry, Item) and entry.outflow and entry.statement == "income"
        gain = -change.value if is_a_cost or (isinstance(entry, Metric) and entry.lower_is_better) else change.value
        grown = _size(measure, worked[-1], results[-1]) - _size(measure, worked[0], results[0])
        holds = {
            "rose": grown > 0,
            "fell": grown < 0,
            "improved": gain > 0,
            "worsened": gain < 0,
            "changed": grown != 0,
        }
        return holds[claim.test] if claim.test in holds else self._is_steady(results, claim.bound)

    def _is_steady(self, results: list[Result], given: Number | None) -> bool:
        in_points = results[0].dimension == "percent"
        bound = given.value if given else _STEADY_POINTS if in_points else _STEADY_PERCENT
        unit = "points" if in_points else "percent"
        self._finding.assumptions.append(f"Steady means moving by at most {bound} {unit} a period.")
        steps = [(abs(b.value - a.value), abs(a.value)) for a, b in pairwise(results)]
        return all(step <= (bound if in_points else bound * base / 100) for step, base in steps)

    def _comparison(self, claim: Claim) -> bool:
        measure, worked = self._solved[0]
        result = self._result(worked)
        self._set_value(measure, worked, result)
        value = _size(measure, worked, result)
        if claim.bound:
            if result.dimension == "amount" and f"{claim.bound.value:f}%" in self._question.text:
                raise refuse(f"{_capitalised(measure.name)} is an amount, and the bound a percentage.", self._cited)
            scale = (claim.bound.scale or self._question.scale or 1) if result.dimension == "amount" else 1
            other = claim.bound.value * scale / result.scale
            limit = money(claim.bound.value, scale, result.currency * bool(claim.bound.scale))
            self._computed.add(abs(claim.bound.value))
            against: Pieces = (f"{limit}{'%' * (result.dimension == 'percent')}",)
        else:
            second, theirs = self._solved[1]
            self._result(Applied("-", (worked, theirs)))  # Refuses things of different kinds.
            other = _size(second, theirs, self._result(theirs))
            named = f"{second.name}{self._party(second)} of " * (
                (second.name, second.party) != (measure.name, measure.party)
            )
            against = (named, *self._stop(second, theirs))
        side = "above" if value > other else "below" if value < other else "equal to"
        relation = f", which is {side} " if value == result.value else ", against "
        subject = f"{_capitalised(_subject(measure, worked))}{self._party(measure)} was "
        self._say(subject, *self._stop(measure, worked), relation, *against, ".")
        if isinstance(worked, Applied):
            self._say("It rests on ", *_working(worked), ".")
        return bool(_OPERATORS[claim.test](value, other))

    def _result(self, worked: Worked, *, alone: bool = False) -> Result:
        question = self._question
        check_bases(list(operands(worked)), question.scale, question.currency)
        return compute(worked, question.scale if alone else self._scale, question.currency)

    def _stop(self, measure: Measure, worked: Worked, result: Result | None = None, label: str = "") -> Pieces:
        """A value with its period or its label, and its marks."""
        is_cell = isinstance(worked, Cited)
        shown = self._shown(measure, result or self._result(worked), short=not is_cell, exact=is_cell)
        when = f" in {_when(worked)}" * bool(_when(worked))
        return (f"{label} {shown} " if label else f"{shown}{when} ", *_marks(worked))

    def _party(self, measure: Measure) -> str:
        parties = self._cited[0].figure.document.card.parties if self._cited else ()
        name = measure.party or (parties[0] if len(parties) == 1 and len(self._question.mentions) < 2 else "")
        return f" ({name})" * bool(name)

    def _value(self, worked: Worked, result: Result) -> Decimal:
        return result.value if isinstance(worked, Cited) and self._question.places is None else self._rounded(result)

    def _rounded(self, result: Result, *, short: bool = False) -> Decimal:
        if self._question.places is not None and not short:
            return rounded(result.value, self._question.places)
        places = 1 if short and result.dimension == "percent" else 2
        is_small = 0 < abs(result.value) < (0.1 if short else 1)
        return rounded(result.value, places + 2 * is_small + (result.dimension == "amount")).normalize()

    def _shown(
        self, measure: Measure, result: Result, *, changed: bool = False, short: bool = False, exact: bool = False
    ) -> str:
        value = result.value if exact and self._question.places is None else self._rounded(result, short=short)
        value = Decimal(f"{value:f}")
        self._computed.add(abs(value))
        unit = self._unit(measure, result, changed)
        if result.dimension == "percent":
            return f"{value:,f}{'%' if unit == '%' else ' ' + str(unit)}"
        if result.dimension == "per_share" and value.as_tuple().exponent == -1:
            value = rounded(value, 2)
        return money(value, result.scale, result.currency) + " days" * (unit == "days")

    def _unit(self, measure: Measure, result: Result, changed: bool) -> str | None:
        if result.dimension == "percent":
            return "percentage points" if changed else "%"
        if result.dimension == "ratio":
            return "days" if isinstance(measure.entry, Metric) and measure.entry.unit == "days" else "ratio"
        return unit_name(result.scale, result.currency) or None

    def _noted(self, number: Decimal) -> str:
        self._computed |= numbers_in(plain(number))
        return plain(number)

    def _set_value(self, measure: Measure, worked: Worked, result: Result) -> None:
        finding = self._finding
        finding.value, finding.unit = self._value(worked, result), self._unit(measure, result, _is_change(worked))
        if not isinstance(worked, Cited):
            terms = tuple(Term(o.name, o.number, _unit_of(o), o.figure.citation()) for o in _once(worked))
            finding.working = Working(result.formula, result.expression, result.value, terms)

    def _say(self, *pieces: str | Citation) -> None:
        # Periods and the constants of a formula come from the plan, which was validated against the question.
        named = " ".join(f"{m.dated_name} {_when(w)} {' '.join(o.name for o in operands(w))}" for m, w in self._solved)
        self._finding.sentences.append(Sentence(pieces, frozenset(self._computed | numbers_in(named))))

    def _said(self, *pieces: str | Citation) -> Finding:
        self._say(*pieces)
        return self._finished()

    def _finished(self) -> Finding:
        finding = self._finding
        finding.rows = {operand.need.phrase: operand.figure.citation() for operand in self._cited}
        finding.assumptions += dict.fromkeys(note for _, worked in self._solved for note in notes(worked))
        if self._question.scale and any(not o.figure.scale_known and o.figure.kind == "amount" for o in self._cited):
            finding.assumptions.append("The table states no scale, so its figures are taken as printed.")
        return finding


def _size(measure: Measure, worked: Worked, result: Result) -> Decimal:
    """Asked about as a loss, a result that is printed negative is a positive amount."""
    if not isinstance(worked, Cited) or "loss" not in label_terms(measure.name):
        return result.value
    may_be_a_gain = re.search(r"income|profit|earnings|gain", worked.figure.row, re.I)
    return -result.value if may_be_a_gain else abs(result.value)


def _subject(measure: Measure, worked: Worked) -> str:
    """What was read rather than what was asked, so that a reader sees any difference."""
    if not isinstance(worked, Cited) or not worked.figure.in_table:
        return measure.name
    figure = worked.figure
    if worked.need.item:
        return "parent company " * worked.need.of_parent + worked.need.phrase
    if not label_terms(figure.row):
        return measure.name
    heading = [
        parent.capitalize() if parent.isupper() else parent for parent in figure.parents[-1:] if label_terms(parent)
    ]
    return ", ".join(filter(None, [*heading, figure.row, undated(figure.column)]))


def _working(worked: Worked) -> Pieces:
    cited = _once(worked)
    is_series = len({operand.need.phrase for operand in cited}) == 1 and all(operand.when for operand in cited)
    parts = [(f"{o.shown} in {o.when} " if is_series else f"{o.name} {o.shown} ", o.figure.citation()) for o in cited]
    return (*_joined(parts[:-1], ", "), " and " * (len(parts) > 1), *parts[-1]) if parts else ()


def _joined(parts: Sequence[Pieces], joint: str) -> Pieces:
    return tuple(piece for index, part in enumerate(parts) for piece in (joint * bool(index), *part))


def _marks(worked: Worked) -> list[Citation]:
    return [operand.figure.citation() for operand in _once(worked)]


def _unit_of(operand: Cited) -> str:
    figure = operand.figure
    return "%" if figure.kind == "percent" else unit_name(figure.scale, figure.currency)


def _is(worked: Worked, *names: str) -> bool:
    return isinstance(worked, Applied) and worked.name in names


def _is_change(worked: Worked) -> bool:
    return _is(worked, "-", "change", "drop", "gap")


def _moved(change: Decimal) -> str:
    return "rose" if change > 0 else "fell" if change < 0 else "was unchanged"


def _before_and_after(worked: Worked) -> Sequence[Worked] | None:
    """The two ends of a change in one thing over time."""
    if not isinstance(worked, Applied) or worked.name not in OVER_TIME:
        return None
    ends = worked.arguments[:2]
    phrases = [{operand.need.phrase for operand in operands(end)} for end in ends]
    return ends if phrases[0] == phrases[1] and _when(ends[0]) != _when(ends[1]) else None


def _once(worked: Worked) -> list[Cited]:
    return list({(o.figure.table, o.figure.position): o for o in operands(worked)}.values())


def _when(worked: Worked) -> str:
    if isinstance(worked, Applied) and worked.period:
        return str(worked.period)
    latest = max(operands(worked), key=lambda operand: operand.figure.fiscal.order, default=None)
    return latest.when if latest else ""


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
