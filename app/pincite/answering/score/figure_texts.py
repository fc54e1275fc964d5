"""A formula in the words that the reader is given: what is done, to which rows and columns, and where they stand."""

from collections.abc import Sequence

from pincite.answering.evidence.pool import Pool
from pincite.answering.readings.formula_candidates import Candidate
from pincite.domain.amount_words import money
from pincite.domain.periods import years_in
from pincite.domain.text import first_words, last_words
from pincite.figures.labels import LIGHT, undated
from pincite.figures.lines import Line, Operand
from pincite.figures.names import when
from pincite.figures.worked import Amount, Applied, Cited, Worked, approximate, leaves

_OPERATIONS = {
    "-": "{0} minus {1}",
    "*": "{0} times {1}",
    "/": "{0} divided by {1}",
    "percent": "{0} as a percentage of {1}",
    "growth": "percentage change from {0} to {1}",
    "fall": "percentage fall from {0} to {1}",
    "cagr": "annual growth rate from {0} to {1}",
}
_SERIES = {
    "+": "sum of",
    "sum": "sum of",
    "avg": "average of",
    "max": "which is highest of",
    "min": "which is lowest of",
    "several": "each of",
    "steady": "whether steady over",
}
_TESTS = {">": "above", "<": "below", ">=": "at least", "<=": "at most", "better": "better than", "worse": "worse than"}
_STATEMENTS = {"income": "income statement", "balance": "balance sheet", "cash_flow": "cash flow statement"}
_AGES = {"current": "latest", "prior": "prior"}
_KINDS = {"percent": "%", "per_share": "per share"}
_MOST_LISTED = 5
_MOST_PLACES = 2
_ROWS_ABOVE = 3
_LABEL_WORDS = 20
_HEADING_WORDS = 9
# The words kept before and after a figure, where its sentence is first quoted and where it is quoted again.
_OF_A_SENTENCE = {False: (22, 12), True: (5, 4)}


def in_words(candidate: Candidate, pool: Pool) -> str:
    telling, parts = _Telling(candidate.operands, pool), candidate.parts
    if candidate.test:
        test = _TESTS[candidate.wording or candidate.test]
        said = f"whether {telling.part(parts[0])} is {test} {telling.part(parts[1])}"
    elif len(parts) > 1:
        said = telling.series(candidate.form, parts)
    else:
        said = telling.part(parts[0], is_whole=True) + (" = negative" if approximate(parts[0]) < 0 else "")
    return f"Figures: {said}. In: {' | '.join(telling.places())}"


class _Telling:
    """A row is named once, since the reader's time goes by the word."""

    def __init__(self, operands: Sequence[Operand], pool: Pool) -> None:
        self._pool, self._operands = pool, operands
        earlier = (operand for turn in pool.earlier for operand in turn.operands)
        self._by_figure = {o.figure: o for o in (*operands, *earlier, *operands) if isinstance(o.worked, Cited)}
        self._last: Line | None = None
        self._is_by_party = len({pool.parties[name] for name, d in pool.documents.items() if d.card.parties}) > 1

    def part(self, worked: Worked, *, is_whole: bool = False) -> str:
        if isinstance(worked, Amount):
            return money(worked.value, worked.scale or 1, "")
        if isinstance(worked, Cited):
            return self._cited(worked)
        back = next((at for at, turn in enumerate(self._pool.earlier) if turn.result.worked == worked), None)
        said = self._applied(worked)
        if back is not None:
            return f"{'an earlier' if back else 'the last'} answer ({said})"
        return said if is_whole or worked.period else f"({said})"

    def series(self, name: str, parts: Sequence[Worked]) -> str:
        listed = parts if len(parts) <= _MOST_LISTED else [*parts[: _MOST_LISTED - 1], parts[-1]]
        count = f" {len(parts)}" if len(parts) > 2 else ""
        return f"{_SERIES[name]}{count}: {'; '.join(map(self.part, listed))}"

    def places(self) -> list[str]:
        return list(dict.fromkeys(self._place(operand) for operand in self._operands))[:_MOST_PLACES]

    def _applied(self, worked: Applied) -> str:
        if worked.label == "days":
            return f"days of {self.part(worked.arguments[0])}"
        if worked.label:
            age = next((_AGES.get(o.age, "") for o in self._operands if o.period == worked.period), "")
            return " ".join(filter(None, [worked.label, when(worked), age]))
        if worked.period and (first := self._by_figure.get(next(leaves(worked)).figure) or self._operands[0]):
            return f"{self._row(first)} [{_column(first)} {worked.period}, from its parts]"
        if worked.name in _SERIES:
            return self.series(worked.name, worked.arguments)
        return _OPERATIONS[worked.name].format(*map(self.part, worked.arguments[:2]))

    def _cited(self, cited: Cited) -> str:
        figure, operand = cited.figure, self._by_figure.get(cited.figure)
        if operand is None:
            return f"{first_words(figure.row, _LABEL_WORDS)} [{when(cited)}]"
        period = [when(cited), _AGES.get(operand.age, ""), self._recalled(operand)]
        if figure.in_table:
            kind = _KINDS.get(figure.kind, "$" if figure.currency else "")
            column = " ".join(filter(None, [_column(operand), *period, kind]))
            return f"{self._row(operand)} [{column}]"
        (start, end), (before, after) = figure.span, _OF_A_SENTENCE[self._last is operand.line]
        self._last = operand.line
        marked = f"[{figure.quote[start:end]}]"
        words = [*figure.quote[:start].split()[-before:], marked, *figure.quote[end:].split()[:after]]
        return f'"{" ".join(words)}" {" ".join(filter(None, period))}'.rstrip()

    def _recalled(self, operand: Operand) -> str:
        back = next((at for at, turn in enumerate(self._pool.earlier) if operand in turn.operands), None)
        return "" if back is None else "earlier" if back else "last"

    def _row(self, operand: Operand) -> str:
        line, last = operand.line, self._last
        self._last = line
        if line is last:
            return "same"
        is_beside = last and last.table is line.table and last.operands[0].figure.parents == operand.figure.parents
        parents = [] if is_beside else [first_words(parent, _HEADING_WORDS) for parent in operand.figure.parents[-1:]]
        name = ": ".join([*parents, first_words(line.text, _LABEL_WORDS)])
        if (
            line.terms <= LIGHT
            and not years_in(line.name)
            and (above := line.table[: line.table.index(line)][-_ROWS_ABOVE:])
        ):
            name += f" (after {', '.join(first_words(row.name, 4) for row in above)})"
        is_as_before = any(other.line is line for turn in self._pool.earlier[:1] for other in turn.operands)
        return f"{name} again" if is_as_before else name

    def _place(self, operand: Operand) -> str:
        line, card = operand.line, operand.line.document.card
        party = first_words(" ".join(card.parties[:1]), 3) if self._is_by_party else ""
        statement = _STATEMENTS.get(operand.figure.statement, "") if line.is_primary and not line.entry else ""
        # A primary statement's name says all that its title would.
        place = f"{'parent company ' if line.entity > 0 else ''}{statement}" if statement else line.place
        return ", ".join(filter(None, [party, place or ("table" if line.name else "text")]))


def _column(operand: Operand) -> str:
    column = undated(operand.figure.column) if operand.period.year else operand.figure.column
    return last_words(column, _HEADING_WORDS) if operand.figure.in_table else ""
