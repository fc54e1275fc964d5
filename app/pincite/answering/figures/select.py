"""Choose, among the figures in evidence, the one that a need means."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pincite.answering.evidence.cells import Figure
from pincite.answering.evidence.labels import LIGHT, label_terms, plain_label
from pincite.answering.figures.compute import Applied, Cited, Worked
from pincite.answering.figures.lines import Lines
from pincite.answering.figures.match import (
    EXACT,
    SURE,
    Candidate,
    best_first,
    is_part,
    is_total_of,
    item_rank,
    period_score,
    same_labels,
    same_line,
)
from pincite.answering.loop.sources import which_one
from pincite.answering.plan.formula import Need
from pincite.answering.precedence import prevailing, rivals
from pincite.answering.result.finding import UnsettledError
from pincite.answering.result.stopping import declined
from pincite.domain.basis import bases_named
from pincite.domain.periods import Period
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.glossary import Item

_FROM_STATEMENT, _KNOWN_LINE = 1.4, 1.25
_TIE, _CLOSE, _RIVAL, _REPEATED, _WORTH_SHOWING = 0.012, 0.04, 0.08, 0.025, 0.2
_COST = re.compile(r"\b(?:expenses?|costs?|fees?|paid)\b", re.I)
_GAIN = re.compile(r"\b(?:income|benefit|gain|credit|net|accrued|prepaid|deferred)\b", re.I)
_DEDUCTED = {
    "cash_flow": re.compile(r"\b(?:(?:re)?payments?|(?:re)?purchases?)\b", re.I),
    "balance": re.compile(r"\b(?:creditors|liabilit(?:y|ies)|payables?|borrowings|loans)\b", re.I),
}
_OPENING = re.compile(r"\b(?:start|begin\w*|opening|brought forward|jan\w* 1|1 jan\w*)\b", re.I)
_STOCK = re.compile(r"\b(?:balance|headcount|outstanding|on hand|at (?:the )?end|rate|price|average)\b", re.I)


class Selection(NamedTuple):
    worked: Worked | None = None
    tied: tuple[Figure, ...] = ()
    """Equally good matches that differ."""
    missing: tuple[Period, ...] = ()
    """The months or quarters still lacking from a year that is reported in parts."""
    parts: tuple[Cited, ...] = ()
    score: float = 0.0


class Selector:
    def __init__(self, need: Need, lines: Lines) -> None:
        self._need, self._lines, self._evidence = need, lines, lines.evidence
        self._item: Item | None = lines.glossary.items.get(need.item)
        self._matcher = lines.matcher(need)
        self.fits = lines.fits(need)
        self._order = {name: rank for rank, name in enumerate(self.fits)}

    def select(self, *, statements_only: bool = False) -> Selection:
        bar = EXACT if self._need.exact else SURE
        sure = [candidate for candidate in self._candidates(statements_only) if candidate.score >= bar]
        if timely := self._in_period(sure):
            return self._settle(timely)
        return self._from_parts(sure)

    def near_matches(self) -> list[Candidate]:
        return self._in_period([c for c in self._candidates(False) if c.score >= _WORTH_SHOWING])

    @property
    def has_a_line(self) -> bool:
        """Whether the phrase was found for another period in the same document."""
        known = self._lines.known(self._need)
        return known is not None and known.document.name == next(iter(self.fits), None)

    def is_a_share_of_it(self, figure: Figure) -> bool:
        return figure.kind == "percent" and self._matcher.wants_an_amount

    def rows_in_period(self) -> list[Figure]:
        """Every figure that could be the need, by its period alone."""
        admitted = [Candidate(figure, 1.0) for figure in self._figures() if self._matcher.admits(figure)]
        return [candidate.figure for candidate in self._in_period(admitted)]

    def accept(self, figure: Figure) -> Worked:
        if self._need.every_period:
            return self._whole_row(figure)
        note = ""
        if self._need.period.year and figure.period and period_score(self._need.period, figure) < 1:
            note = f"{self._need.period} is read as “{figure.column or figure.period}”."
        if figure.basis and figure.basis not in bases_named(self._need.phrase):
            note = f"The figure for {self._need} is the {figure.basis} one. {note}".strip()
        return Cited(self._need, figure, self._is_negated(figure), note)

    def _is_negated(self, figure: Figure) -> bool:
        item = self._item
        if item and item.deducted and figure.statement:
            # Tax can be a charge or a credit, so only the subtotals around it tell how its sign is printed.
            column = self._column_around(figure)
            below = [column[offset].number for offset in range(1, 5) if offset in column]
            if -1 in column and below:
                added, taken = column[-1].number + figure.number, column[-1].number - figure.number
                return min(abs(total - added) for total in below) < min(abs(total - taken) for total in below)
        is_a_cost = (
            figure.statement in ("income", "cash_flow") and _COST.search(figure.row) and not _GAIN.search(figure.row)
        )
        # Some reports print in brackets whatever is paid out or owed.
        is_deducted = _DEDUCTED.get(figure.statement) if figure.document.card.kind in REPORTS else None
        is_owed = is_deducted and is_deducted.search(figure.row) and not re.search(r"\bnet\b|assets", figure.row, re.I)
        return bool((item.outflow if item else is_a_cost) or is_owed) and figure.number < 0

    def statement_rows(self) -> list[Figure]:
        """The need's home statement in its period, from the best document that has both."""
        home = self._item.statement if self._item else ""
        rows = [Candidate(f, 1.0) for f in self._figures() if home and f.statement == home and self._is_primary(f)]
        timely = [candidate.figure for candidate in self._in_period(rows)]
        best = min(timely, key=lambda f: (self._order[f.document.name], -self._matcher.column_fit(f)), default=None)
        return [f for f in timely if best and f.document == best.document and f.column == best.column]

    def from_statement(self) -> Worked | None:
        """The item's own row, or the sum of its parts where the best statement has no row for the whole."""
        whole = self.select(statements_only=True).worked
        parts = [figure for figure in self.statement_rows() if self._item and is_part(self._item, figure)]
        if not parts or self._need.every_period:
            return whole
        row = whole.figure if isinstance(whole, Cited) else None
        if row and row not in parts and (row.document == parts[0].document or row.restated):
            return whole
        return self.accept(parts[0]) if len(parts) == 1 else self.combined([("+", part) for part in parts])

    def combined(self, parts: Sequence[tuple[str, Figure]]) -> Worked:
        """Rows, each with the sign that it is taken with."""
        (_, first), *rest = (
            (sign, Cited(replace(self._need, phrase=f.row), f, self._is_negated(f))) for sign, f in parts
        )
        worked: Worked = first
        for sign, part in rest:
            worked = Applied(sign, (worked, part))
        return worked

    def _figures(self) -> list[Figure]:
        return [figure for figure in self._evidence.figures if figure.document.name in self.fits]

    def _is_primary(self, figure: Figure) -> bool:
        is_secondary = (figure.document.name, figure.page) in self._evidence.secondary_statements
        return self._need.of_parent or not is_secondary

    def _candidates(self, statements_only: bool) -> list[Candidate]:
        item, found = self._item, []
        first_rows: dict[tuple[str, int], object] = {}
        known = self._lines.known(self._need)
        parts = self._lines.parts_of(self._need)
        groups = self._lines.groups()
        support = {} if statements_only else self._lines.support(self._need)
        for figure in self._figures():
            at_home = item and item.statement and figure.statement == item.statement and self._is_primary(figure)
            if item and at_home and (rank := item_rank(item, figure)) is not None and self._matcher.admits(figure):
                # Of two rows with one label the first is meant: the second is a subtotal's echo or a long-term part.
                place = figure.page, figure.position[:2]
                is_echo = first_rows.setdefault((figure.document.name, rank), place) != place
                score = _FROM_STATEMENT - 0.03 * rank - 0.015 * is_echo + self._matcher.column_fit(figure)
                found.append(Candidate(self._net(item, figure), score))
            elif statements_only:
                continue
            elif known and (same_line(known, figure) or self._is_alone_in_its_period(known, figure)):
                found.append(Candidate(figure, _KNOWN_LINE))
            elif any(is_total_of(part, figure) for part in parts):
                found.append(Candidate(figure, _KNOWN_LINE - 0.02 * figure.position[1] / 10))
            elif (score := self._matcher.score(figure, self._evidence.page_terms(figure))) > 0:
                if known and same_labels(known, figure):
                    score = max(score, SURE) + _RIVAL
                elif known and known.document == figure.document and score < EXACT:
                    continue  # A looser label is another thing than the line that was found.
                is_beside = bool(figure.parents) and (figure.table, figure.parents) in groups
                is_statement = bool(figure.statement) and self._is_primary(figure)
                found.append(
                    Candidate(figure, score + 0.03 * is_statement + support.get(figure.table, 0.0) + 0.03 * is_beside)
                )
        return found

    def _is_alone_in_its_period(self, known: Figure, figure: Figure) -> bool:
        """Where a row has one column for each period, other words over a column do not make it another line."""
        if not figure.in_table or (figure.table, figure.position[1]) != (known.table, known.position[1]):
            return False
        periods = [f.period for f in self._evidence.table_of(known) if f.position[1] == known.position[1] and f.period]
        is_alike = figure.kind == known.kind and self._matcher.admits(figure)
        return is_alike and figure.period in periods and known.period in periods and len(set(periods)) == len(periods)

    def _net(self, item: Item, figure: Figure) -> Figure:
        """Where a deduction follows the row, the figure meant is the subtotal after it."""
        below = self._column_around(figure) if item.net_of else {}
        if 1 in below and 2 in below and re.fullmatch(item.net_of, plain_label(below[1].row)):
            return below[2]
        return figure

    def _column_around(self, figure: Figure) -> dict[int, Figure]:
        """By how many rows each stands below the figure."""
        column = (f for f in self._evidence.table_of(figure) if f.position[2] == figure.position[2])
        return {other.position[1] - figure.position[1]: other for other in column}

    def _in_period(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        wanted, is_flow = self._need.period, bool(self._item and self._item.statement in ("income", "cash_flow"))
        scored = [
            Candidate(c.figure, c.score * fit)
            for c in candidates
            if (fit := period_score(wanted, c.figure, is_flow=is_flow))
        ]
        if wanted.year or not scored:
            return best_first(scored)
        # No year was named: count back from the latest that the best source reports.
        top = max(candidate.score for candidate in scored)
        undated = [c for c in scored if not c.figure.fiscal.year and not self._need.back]
        if any(candidate.score == top for candidate in undated) and not self._need.every_period:
            return best_first(undated)
        best = [c.figure for c in scored if c.score > top - _RIVAL]
        if all(figure.document.card.kind in REPORTS for figure in best):
            leader = min(self._order[figure.document.name] for figure in best)
            best = [figure for figure in best if self._order[figure.document.name] == leader]
        dated = [figure for figure in best if figure.fiscal.year]
        dated = [f for f in dated if f.fiscal.order[0] <= (f.document.card.fiscal_year or 9999)] or dated
        whole_years = [figure for figure in dated if period_score(Period(figure.fiscal.year), figure)]
        latest = max(whole_years or dated, key=lambda f: (f.fiscal.order, -(f.period.months or 0)), default=None)
        if latest is None:
            return [] if self._need.back else best_first(scored)
        year = (latest.fiscal.year or 0) - self._need.back
        in_year = [candidate for candidate in scored if candidate.figure.fiscal.year == year]
        if whole_years:
            return best_first([*(c for c in in_year if period_score(Period(year), c.figure)), *undated])
        return best_first([*(c for c in in_year if _part_of_year(c.figure) == _part_of_year(latest)), *undated])

    def _settle(self, timely: list[Candidate]) -> Selection:
        contenders = [candidate for candidate in timely if candidate.score > timely[0].score - 2 * _RIVAL]
        leader = min(contenders, key=lambda candidate: self._order[candidate.figure.document.name]).figure.document
        if leader.card.kind not in REPORTS:
            leader = timely[0].figure.document
        own = [candidate for candidate in timely if candidate.figure.document == leader]
        close = [candidate for candidate in own if candidate.score >= own[0].score - _CLOSE]
        # What a report repeats is its headline figure; a segment's or a sub-table's stands once.
        repeats = Counter(value for value, _ in {(abs(c.figure.base), c.figure.page) for c in close})
        close = best_first(
            c._replace(score=c.score + _REPEATED * min(2, repeats[abs(c.figure.base)] - 1)) for c in close
        )
        tied = [candidate.figure for candidate in close if candidate.score >= close[0].score - _TIE]
        tied += [c.figure for c in own if c.figure not in tied and self._matcher.is_twin(tied[0], c.figure)]
        tied = [figure for figure in tied if figure.restated] or tied
        tied = [f for f in tied if re.search(r"\d", f.row) and self._lines.spells_out(f.row)] or tied
        if not _OPENING.search(self._need.phrase) and not self._need.period.month:
            tied = [figure for figure in tied if not _OPENING.search(figure.row)] or tied
        # A column that the question names for another of its figures is meant for this one too.
        columns = {figure: label_terms(figure.column) - LIGHT for figure in tied}
        if all(columns.values()):
            tied = [figure for figure in tied if columns[figure] <= self._lines.asked] or tied
        if len(differing := distinct(tied)) > 1 and not self._need.every_period:
            return Selection(tied=tuple(differing))
        chosen = tied[0]
        others = [c.figure for c in timely if c.figure.document != leader and c.score > own[0].score - _RIVAL]
        near = [f for f in others if self.fits[f.document.name] >= 0.85 * self.fits[leader.name]]
        if len(companies := rivals([figure.document for figure in [chosen, *near]])) > 1:
            raise UnsettledError(which_one(companies, self._evidence.documents.values()))
        figure, note = prevailing(str(self._need), chosen, others)
        worked = self.accept(figure)
        return Selection(
            worked._replace(note=note) if note and isinstance(worked, Cited) else worked, score=own[0].score
        )

    def _whole_row(self, figure: Figure) -> Worked:
        """The figure's whole series: its row where periods run along the top, else its column."""
        series = [f for f in self._evidence.table_of(figure) if f.period and (f == figure or same_line(figure, f))]
        if len({f.period for f in series}) == len(series) > 1:
            return Applied("series", tuple(Cited(replace(self._need, period=f.fiscal), f) for f in series))
        raise UnsettledError(declined(f"It is not clear which periods of {self._need.phrase} to take."))

    def _from_parts(self, sure: list[Candidate]) -> Selection:
        wanted = self._need.period
        is_stock = _STOCK.search(self._need.phrase) or (self._item and self._item.statement == "balance")
        last = 3 * wanted.quarter if wanted.quarter else wanted.months or 12
        first = last - (wanted.months or 12) + 1
        if not wanted.year or wanted.month or is_stock or first < 1:
            return Selection()
        months = [Period(wanted.year, month=month) for month in range(first, last + 1)]
        quarters = [Period(wanted.year, quarter, months=3) for quarter in range((first + 2) // 3, last // 3 + 1)]
        splits: list[tuple[list[Period], Callable[[Period], bool]]] = [(months, lambda p: not p.months and not p.day)]
        if len(quarters) > 1:
            splits.append((quarters, lambda printed: printed.months == 3))
        for periods, fits_split in splits:
            pool = [
                c for c in sure if c.figure.kind == "amount" and c.figure.period.year and fits_split(c.figure.period)
            ]
            parts, missing = [], []
            for period in periods if pool else ():
                part = Selector(replace(self._need, period=period), self._lines)
                timely = [c for c in part._in_period(pool) if c.figure.period.month or not period.month]
                worked = part._settle(timely).worked if timely else None
                parts += [worked] if isinstance(worked, Cited) else []
                missing += [] if isinstance(worked, Cited) else [period]
            if len(parts) > 1:
                whole = None if missing else Applied("sum", tuple(parts), period=wanted)
                return Selection(whole, (), tuple(missing), tuple(parts), EXACT)
        return Selection()


def _part_of_year(figure: Figure) -> tuple[int | None, ...]:
    fiscal = figure.fiscal
    return fiscal.quarter, fiscal.months, None if fiscal.day else fiscal.month


def distinct(figures: Sequence[Figure]) -> list[Figure]:
    """The first of each value."""
    kept: list[Figure] = []
    for figure in figures:
        if not any(figure.agrees_with(other) for other in kept):
            kept.append(figure)
    return kept
