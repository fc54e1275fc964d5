"""Word an answer about figures. Every number in it is a cited figure or the calculator's result."""

import operator
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from pincite.answering.question.figures import Asked
from pincite.answering.result.finding import Finding, Pieces, Term, Working, stated
from pincite.answering.result.numbers import money, plain_number, printed, unit_name
from pincite.answering.result.stopping import answered
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.numbers import rounded
from pincite.figures.arithmetic import MismatchError, Result, check_bases, compute, written
from pincite.figures.names import capitalised, ends_of, full_name, party_of, period_of, subject, when
from pincite.figures.worked import Amount, Applied, Cited, Worked, applied, leaves

_TESTS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_STEADY_POINTS = Decimal(2)
_STEADY_PERCENT = Decimal(5)
_ROWS_IN_TEXT = 30
_MOST_QUOTED = 3


class FormulaWording:
    def __init__(self, asked: Asked, parts: Sequence[Worked]) -> None:
        self._asked, self._question, self._parts = asked, asked.question, parts
        self._finding = answered()
        self._figures = list(dict.fromkeys(leaf.figure for part in parts for leaf in leaves(part)))
        self._is_by_party = len({party_of(part) for part in parts} - {""}) > 1

    def figure(self) -> Finding:
        (worked,) = self._parts
        result = self._set_value(worked)
        shown, party = self._shown(worked, result), f" ({party_of(worked)})" if party_of(worked) else ""
        if isinstance(worked, Cited) and not worked.figure.in_table:
            self._say(capitalised(f"{shown}{_in(worked)}{party}. "), *_marks(worked))
        elif isinstance(worked, Cited):
            self._say(f"{capitalised(subject(worked))} was {shown}{_in(worked)}{party}. ", *_marks(worked))
        elif ends := ends_of(worked):
            before, after = (self._result(end).value for end in ends)
            # A loss that grows has fallen, which nobody would say.
            moved = "changed" if min(before, after) < 0 and before != after else _moved(after - before)
            size = "" if before == after else f" by {shown if moved == 'changed' else shown.replace('-', '')}"
            size += " a year" if getattr(worked, "name", "") == "cagr" else ""
            opening = f"{capitalised(subject(ends[1]))}{party} {moved}{size}, from "
            self._say(opening, *self._stop(ends[0]), " to ", *self._stop(ends[1]), ".")
        else:
            self._say(f"{capitalised(full_name(worked))}{party}: {shown}, from ", *_working(worked), ".")
        return self._finished()

    def table(self) -> Finding:
        """Things down the side and periods along the top; with one period, companies along the top."""
        parts = sorted(self._parts, key=lambda part: period_of(part).order)
        is_trend = len({when(part) for part in parts}) > 1
        rows: dict[str, dict[str, Worked]] = {}
        for part in parts:
            label = capitalised(subject(parts[0] if self._is_by_party and self._is_one_each() else part))
            label = f"{party_of(part)}: {label}" if self._is_by_party and is_trend else label
            column = (party_of(part) if self._is_by_party and not is_trend else when(part)) or "Latest"
            rows.setdefault(f"{label} ({len(rows) + 1})" if column in rows.get(label, ()) else label, {})[column] = part
        columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
        grid = []
        for label, cells in rows.items():
            scale = self._question.scale or self._result(next(iter(cells.values()))).scale
            results = {column: self._result(part, scale) for column, part in cells.items()}
            units = " or ".join(sorted({_unit(cells[column], result) or "" for column, result in results.items()}))
            values = (plain_number(self._value(cells[c], results[c])) if c in cells else None for c in columns)
            grid.append((f"{label} ({units})".removesuffix(" ()"), *values))
            stops = [self._stop(part, c if self._is_by_party and not is_trend else "") for c, part in cells.items()]
            if len(grid) <= _ROWS_IN_TEXT:
                self._say(f"{label}: ", *_joined(stops, "; "), ".")
        self._finding.table = AnswerTable(("", *columns), tuple(grid), is_trend)
        currencies = {figure.currency for figure in self._figures} - {""}
        if len(parts) == 2 and len(rows) == 1 and len(currencies) < 2:
            step = applied("-", *(parts[::-1] if is_trend else parts))
            self._say(f"The {'change' if is_trend else 'difference'} is {self._shown(step, self._set_value(step))}.")
        return self._finished()

    def comparison(self, test: str) -> Finding:
        first, second = self._parts
        result = self._set_value(first)
        if isinstance(second, Amount):
            if result.dimension == "amount" and f"{second.value:f}%" in self._question.text:
                raise MismatchError(
                    f"{capitalised(subject(first))} is an amount, and the bound a percentage.", self._figures
                )
            if (second.scale or 1) > 1 and not any(figure.scale_known for figure in self._figures):
                raise MismatchError("The table does not say if it is in thousands or millions.", self._figures)
            is_money = second.scale and result.dimension == "amount"
            other = second.value * (second.scale or 1) / result.scale if is_money else second.value
            limit = money(second.value, second.scale or 1, result.currency if second.scale else "")
            against: Pieces = (f"{limit}%" if result.dimension == "percent" else limit,)
            gap = result.value - other
            if second.value and second not in self._asked.amounts:
                self._finding.assumptions.append(f"The bound of {against[0]} is the glossary's rule of thumb.")
        else:
            gap = self._result(applied("-", first, second)).value
            is_the_same = (subject(first), party_of(first)) == (subject(second), party_of(second))
            against = ("" if is_the_same else f"{self._named(second)} of ", *self._stop(second))
        side = "above" if gap > 0 else "below" if gap < 0 else "equal to"
        self._say(f"{capitalised(self._named(first))} was ", *self._stop(first), f", which is {side} ", *against, ".")
        if isinstance(first, Cited) and (ends := ends_of(applied("-", first, second))):
            before, after = (self._result(end, result.scale).value for end in ends)
            if min(before, after) > 0 and before != after and result.dimension != "percent":
                self._say(f"It {_moved(after - before)} by {rounded(abs(after / before - 1) * 100, 1)}%.")
        elif isinstance(first, Applied):
            self._say("It rests on ", *_working(first), ".")
        self._finding.verdict = bool(_TESTS[test](gap, 0))
        return self._finished()

    def steadiness(self) -> Finding:
        parts = sorted(self._parts, key=lambda part: period_of(part).order)
        check_bases(self._figures)
        results = [self._result(part, self._result(parts[0]).scale) for part in parts]
        in_points = results[0].dimension == "percent"
        given = [a.value for a in self._asked.amounts if f"{a.value:f}%" in self._question.text]
        bound = given[0] if given else _STEADY_POINTS if in_points else _STEADY_PERCENT
        steps = [(abs(b.value - a.value), abs(a.value)) for a, b in pairwise(results)]
        self._finding.verdict = all(step <= (bound if in_points else bound * base / 100) for step, base in steps)
        self._say(f"{capitalised(self._named(parts[0]))} was ", *_joined([self._stop(p) for p in parts], ", "), ".")
        unit = "points" if in_points else "percent"
        self._finding.assumptions.append(f"Steady means moving by at most {bound} {unit} a period.")
        return self._finished()

    def ranking(self) -> Finding:
        """The parts come in their order, the winner first."""
        check_bases(self._figures, self._question.currency)
        best, scale = self._parts[0], self._result(self._parts[0]).scale
        labels, results = self._labels(), [self._result(part, scale) for part in self._parts]
        rank = "highest" if results[0].value >= results[-1].value else "lowest"
        rank = f"jointly the {rank}" if results[0].value == results[1].value else f"the {rank}"
        shown = self._shown(best, self._set_value(best))
        self._say(f"{capitalised(labels[0])} is {rank} of these {len(labels)}, at {shown}. ", *_marks(best))
        stops = [self._stop(part, label) for part, label in zip(self._parts, labels, strict=True)][1:_ROWS_IN_TEXT]
        self._say("The others: " if len(stops) > 1 else "The other: ", *_joined(stops, "; "), ".")
        values = (plain_number(self._value(*pair)) for pair in zip(self._parts, results, strict=True))
        self._finding.table = AnswerTable(("", _unit(best, results[0]) or ""), tuple(zip(labels, values, strict=True)))
        return self._finished()

    def _is_one_each(self) -> bool:
        return len({(party_of(part), when(part)) for part in self._parts}) == len(self._parts)

    def _labels(self) -> list[str]:
        """What tells the rivals apart."""
        figures = [list(leaves(part))[-1].figure for part in self._parts]
        ways = (
            [party_of(part) for part in self._parts],
            [figure.row if figure.in_table else "" for figure in figures],
            [" ".join(figure.parents[-1:]) if figure.in_table else "" for figure in figures],
            [when(part) for part in self._parts],
            [figure.column for figure in figures],
        )
        found = next((labels for labels in ways if all(labels) and len(set(labels)) > len(labels) * 0.8), None)
        return found or [full_name(part) for part in self._parts]

    def _named(self, worked: Worked) -> str:
        return f"{subject(worked)} ({party_of(worked)})".removesuffix(" ()")

    def _result(self, worked: Worked, scale: int | None = None) -> Result:
        result = compute(worked, scale or self._question.scale, self._question.currency)
        if result.is_scale_assumed and not scale:
            self._finding.assumptions.append("A table here states no scale: its figures are taken as printed.")
        return result

    def _stop(self, worked: Worked, label: str = "") -> Pieces:
        """A value with its period or its label, and its marks."""
        shown = self._shown(worked, self._result(worked), short=True)
        return (f"{label} {shown} " if label else f"{shown}{_in(worked)} ", *_marks(worked))

    def _value(self, worked: Worked, result: Result, *, short: bool = False) -> Decimal:
        if self._question.places is not None and not short:
            return rounded(result.value, self._question.places)
        if isinstance(worked, Cited):
            return worked.number if worked.number == result.value else Decimal(f"{result.value.normalize():f}")
        places = 1 if short and result.dimension == "percent" else 3 if result.dimension == "amount" else 2
        is_small = 0 < abs(result.value) < (0.1 if short else 1)
        return Decimal(f"{rounded(result.value, places + 2 if is_small else places).normalize():f}")

    def _shown(self, worked: Worked, result: Result, *, short: bool = False) -> str:
        value, unit = self._value(worked, result, short=short), _unit(worked, result)
        if result.dimension == "percent":
            return f"{value:,f}%" if unit == "%" else f"{value:,f} {unit}"
        return money(value, result.scale, result.currency) + (" days" if unit == "days" else "")

    def _set_value(self, worked: Worked) -> Result:
        finding, result = self._finding, self._result(worked)
        finding.value, finding.unit = self._value(worked, result), _unit(worked, result)
        if isinstance(worked, Applied):
            terms = tuple(Term(full_name(o), o.number, _unit_of(o), o.figure.citation()) for o in _once(worked))
            formula = written(worked, lambda leaf: f"[{full_name(leaf)}]" if isinstance(leaf, Cited) else subject(leaf))
            finding.working = Working(formula, result.expression, result.value, terms)
        return result

    def _say(self, *pieces: str | Citation) -> None:
        self._finding.sentences.append(stated(*pieces))

    def _finished(self) -> Finding:
        finding = self._finding
        sentences = dict.fromkeys(figure.citation() for figure in self._figures if not figure.in_table)
        finding.quotations = list(sentences)[:_MOST_QUOTED]
        finding.assumptions = list(dict.fromkeys([*finding.assumptions, *(n for p in self._parts for n in _notes(p))]))
        return finding


def _notes(worked: Worked) -> list[str]:
    if isinstance(worked, Cited) and worked.negated:
        return ["A figure that is printed as a deduction is given as a positive amount."]
    if not isinstance(worked, Applied):
        return []
    return [*filter(None, [worked.note]), *(note for argument in worked.arguments for note in _notes(argument))]


def _unit(worked: Worked, result: Result) -> str | None:
    if result.dimension == "percent":
        return "percentage points" if getattr(worked, "name", "") == "-" else "%"
    if result.dimension == "ratio":
        return "days" if _is_in_days(worked) else "ratio"
    return unit_name(result.scale, result.currency) or None


def _is_in_days(worked: Worked) -> bool:
    if not isinstance(worked, Applied):
        return isinstance(worked, Amount) and worked.value in (360, 365)
    return any(map(_is_in_days, worked.arguments[:1] if worked.name == "/" else worked.arguments))


def _unit_of(cited: Cited) -> str:
    return "%" if cited.figure.kind == "percent" else unit_name(cited.figure.scale, cited.figure.currency)


def _in(worked: Worked) -> str:
    return f" in {when(worked)}" if when(worked) else ""


def _working(worked: Worked) -> Pieces:
    cited = _once(worked)
    is_series = len(set(map(subject, cited))) == 1
    shown = [printed(one.figure, negated=one.negated) for one in cited]
    names = ["" if is_series or not one.figure.in_table else f"{subject(one)} of " for one in cited]
    parts = [(f"{n}{s}{_in(one)} ", one.figure.citation()) for n, s, one in zip(names, shown, cited, strict=True)]
    return (*_joined(parts[:-1], ", "), " and " if len(parts) > 1 else "", *parts[-1])


def _joined(parts: Sequence[Pieces], joint: str) -> Pieces:
    return tuple(piece for index, part in enumerate(parts) for piece in (joint if index else "", *part))


def _marks(worked: Worked) -> list[Citation]:
    return list(dict.fromkeys(cited.figure.citation() for cited in leaves(worked)))


def _once(worked: Worked) -> list[Cited]:
    return list({(cited.figure.table, cited.figure.position): cited for cited in leaves(worked)}.values())


def _moved(change: Decimal) -> str:
    return "rose" if change > 0 else "fell" if change < 0 else "was unchanged"
