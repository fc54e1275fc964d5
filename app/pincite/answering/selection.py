"""Choose, among the figures on the desk, the one that a need means."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from pincite.answering.desk import Desk
from pincite.answering.figures import Figure
from pincite.answering.findings import Finding, UnsettledError
from pincite.answering.formula import Need
from pincite.answering.matching import (
    PLAUSIBLE,
    SURE,
    Candidate,
    Matcher,
    best_first,
    is_part,
    item_rank,
    period_score,
    plain_label,
)
from pincite.answering.sources import rivals, same_matter, which_one
from pincite.answering.working import Applied, Cited, Worked
from pincite.domain.periods import Period
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.glossary import Glossary, Item

_FROM_STATEMENT = 1.4
_EXACT = 0.86
_TIE, _RIVAL = 0.012, 0.08
_STOCK = re.compile(r"\b(?:balance|headcount|outstanding|on hand|at (?:the )?end|rate|price|average)\b", re.I)


class Selection(NamedTuple):
    worked: Worked | None = None
    doubtful: tuple[Figure, ...] = ()
    """Near matches, or equally good ones that differ, for the model to choose from."""
    missing: tuple[Period, ...] = ()
    """The months or quarters still lacking from a year that is reported in parts."""
    parts: tuple[Cited, ...] = ()


class Selector:
    def __init__(self, need: Need, fits: dict[str, float], desk: Desk, glossary: Glossary) -> None:
        self._need, self._fits, self._desk, self._glossary = need, fits, desk, glossary
        self._item: Item | None = glossary.items.get(need.item)
        self._matcher = Matcher(need, glossary)
        self._order = {name: rank for rank, name in enumerate(fits)}

    def select(self, *, statements_only: bool = False) -> Selection:
        candidates = self._candidates(statements_only)
        bar = _EXACT if self._need.exact else SURE
        sure = [candidate for candidate in candidates if candidate.score >= bar]
        if timely := self._in_period(sure):
            return self._settle(timely)
        if (assembled := self._from_parts(sure)).parts:
            return assembled
        if self._need.exact:
            return Selection()
        return Selection(doubtful=_distinct(self._in_period([c for c in candidates if c.score >= PLAUSIBLE])))

    def accept(self, figure: Figure) -> Worked:
        if self._need.every_period:
            return self._whole_row(figure)
        note = ""
        if self._need.period.year and period_score(self._need.period, figure) < 1:
            note = f"{self._need.period} is read as “{figure.column or figure.document.card.title}”."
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
        return bool(item and item.outflow and figure.number < 0)

    def statement_rows(self) -> list[Figure]:
        """The need's home statement in its period, from the best document that has both."""
        home = self._item.statement if self._item else ""
        rows = [Candidate(f, 1.0) for f in self._figures() if home and f.statement == home and self._is_primary(f)]
        timely = [candidate.figure for candidate in self._in_period(rows)]
        best = min(timely, key=lambda figure: self._order[figure.document.name], default=None)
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
        if len(parts) == 1:
            return self.accept(parts[0])
        return Applied("sum", tuple(Cited(replace(self._need, phrase=f.row), f, self._is_negated(f)) for f in parts))

    def _figures(self) -> list[Figure]:
        return [figure for figure in self._desk.figures if figure.document.name in self._fits]

    def _is_primary(self, figure: Figure) -> bool:
        return (figure.document.name, figure.page) not in self._desk.secondary_statements

    def _candidates(self, statements_only: bool) -> list[Candidate]:
        item, found = self._item, []
        first_rows: dict[tuple[str, int], object] = {}
        for figure in self._figures():
            at_home = item and item.statement and figure.statement == item.statement and self._is_primary(figure)
            if item and at_home and (rank := item_rank(item, figure)) is not None and not figure.superseded:
                # Of two rows with one label the first is meant: the second is a subtotal's echo or a long-term part.
                place = figure.page, figure.position[:2]
                is_echo = first_rows.setdefault((figure.document.name, rank), place) != place
                found.append(Candidate(self._net(item, figure), _FROM_STATEMENT - 0.03 * rank - 0.015 * is_echo))
            elif not statements_only and (score := self._matcher.score(figure, self._desk.page_terms(figure))) > 0.3:
                found.append(Candidate(figure, score + 0.03 * (bool(figure.statement) and self._is_primary(figure))))
        return found

    def _net(self, item: Item, figure: Figure) -> Figure:
        """Where a deduction follows the row, the figure meant is the subtotal after it."""
        below = self._column_around(figure) if item.net_of else {}
        if 1 in below and 2 in below and re.fullmatch(item.net_of, plain_label(below[1].row)):
            return below[2]
        return figure

    def _column_around(self, figure: Figure) -> dict[int, Figure]:
        """By how many rows each stands below the figure."""
        column = (f for f in self._desk.table_of(figure) if f.position[2] == figure.position[2])
        return {other.position[1] - figure.position[1]: other for other in column}

    def _in_period(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        wanted = self._need.period
        scored = [Candidate(c.figure, c.score * fit) for c in candidates if (fit := period_score(wanted, c.figure))]
        if wanted.year or not scored:
            return best_first(scored)
        # No year was named: count back from the latest that the best source reports.
        top = max(candidate.score for candidate in scored)
        best = [c.figure for c in scored if c.score > top - _RIVAL]
        if all(figure.document.card.kind in REPORTS for figure in best):
            leader = min(self._order[figure.document.name] for figure in best)
            best = [figure for figure in best if self._order[figure.document.name] == leader]
        dated = [figure for figure in best if figure.fiscal.year]
        whole_years = [figure for figure in dated if period_score(Period(figure.fiscal.year), figure)]
        latest = max(whole_years or dated, key=lambda f: (f.fiscal.order, -(f.period.months or 0)), default=None)
        if latest is None:
            return [] if self._need.back else best_first(scored)
        year = (latest.fiscal.year or 0) - self._need.back
        in_year = [candidate for candidate in scored if candidate.figure.fiscal.year == year]
        if whole_years:
            return best_first(candidate for candidate in in_year if period_score(Period(year), candidate.figure))
        return best_first(
            candidate for candidate in in_year if _part_of_year(candidate.figure) == _part_of_year(latest)
        )

    def _settle(self, timely: list[Candidate]) -> Selection:
        contenders = [candidate for candidate in timely if candidate.score > timely[0].score - 2 * _RIVAL]
        leader = min(contenders, key=lambda candidate: self._order[candidate.figure.document.name]).figure.document
        if leader.card.kind not in REPORTS:
            leader = timely[0].figure.document
        own = [candidate for candidate in timely if candidate.figure.document == leader]
        tied = [candidate.figure for candidate in own if candidate.score >= own[0].score - _TIE]
        tied += [c.figure for c in own if c.figure not in tied and self._matcher.is_twin(tied[0], c.figure)]
        tied = [figure for figure in tied if figure.restated] or tied
        if len(_distinct([Candidate(figure, 1) for figure in tied])) > 1 and not self._need.every_period:
            votes = Counter(abs(figure.base) for figure in tied).most_common(2)
            if votes[0][1] == votes[1][1]:
                return Selection(doubtful=_distinct([Candidate(figure, 1) for figure in tied]))
            tied = [figure for figure in tied if abs(figure.base) == votes[0][0]]
        chosen = tied[0]
        others = [c.figure for c in timely if c.figure.document != leader and c.score > own[0].score - _RIVAL]
        figure, note = self._against_other_sources(chosen, others)
        worked = self.accept(figure)
        return Selection(worked._replace(note=note) if note and isinstance(worked, Cited) else worked)

    def _against_other_sources(self, chosen: Figure, others: list[Figure]) -> tuple[Figure, str]:
        near = [f for f in others if self._fits[f.document.name] >= 0.85 * self._fits[chosen.document.name]]
        if len(distinct := rivals([figure.document for figure in [chosen, *near]])) > 1:
            raise UnsettledError(Finding("insufficient", gaps=[which_one(distinct)], settled=True))
        # A report's other tables are no evidence against it unless they carry the same label.
        comparable = [f for f in others if same_matter(f.document, chosen.document) and f.kind == chosen.kind]
        agreeing = {figure.document for figure in comparable if figure.agrees_with(chosen)}
        differing = [figure for figure in comparable if figure.document not in agreeing]
        if not differing:
            return chosen, ""
        by_date = sorted([chosen, *differing], key=_issued)
        if restated := [figure for figure in by_date if figure.restated]:
            old = next(figure for figure in by_date if figure is not restated[-1])
            return restated[
                -1
            ], f"{restated[-1].document.name} supersedes the figure in {old.document.name}, page {old.page}."
        if (
            all(figure.document.card.kind in REPORTS for figure in by_date)
            and len({(_issued(f), f.document.card.kind) for f in by_date}) > 1
        ):
            other = differing[0]
            return (
                chosen,
                f"{other.document.name}, page {other.page}, shows another figure, not marked as restated.",
            )
        finding = Finding("conflict", settled=True)
        sides = [
            f"{f.document.name} gives {Cited(self._need, f).shown} {finding.cite(f.citation())}"
            for f in (chosen, differing[0])
        ]
        finding.text = f"The sources disagree on {self._need}: {'; '.join(sides)}."
        finding.gaps.append(f"Which source holds for {self._need}.")
        raise UnsettledError(finding)

    def _whole_row(self, figure: Figure) -> Worked:
        """The figure's whole series: its row where periods run along the top, else its column."""
        _, row, column = figure.position
        table = self._desk.table_of(figure)
        for line in ([f for f in table if f.position[1] == row], [f for f in table if f.position[2] == column]):
            series = [
                f
                for f in line
                if f.period and f.kind == figure.kind and self._matcher.score(f, self._desk.page_terms(f)) > 0.3
            ]
            if len({f.period for f in series}) == len(series) > 1:
                return Applied("series", tuple(Cited(replace(self._need, period=f.fiscal), f) for f in series))
        raise UnsettledError(Finding("insufficient", gaps=[f"Which periods of {self._need.phrase} to take."]))

    def _from_parts(self, sure: list[Candidate]) -> Selection:
        wanted = self._need.period
        if (
            not wanted.year
            or wanted.month
            or _STOCK.search(self._need.phrase)
            or (self._item and self._item.statement == "balance")
        ):
            return Selection()
        months = (
            range(3 * wanted.quarter - 2, 3 * wanted.quarter + 1)
            if wanted.quarter
            else range(1, (wanted.months or 12) + 1)
        )
        splits: list[tuple[list[Period], Callable[[Period], bool]]] = [
            (
                [Period(wanted.year, month=month) for month in months],
                lambda printed: not printed.months and not printed.day,
            )
        ]
        if not wanted.quarter:
            quarters = [Period(wanted.year, quarter, months=3) for quarter in range(1, (wanted.months or 12) // 3 + 1)]
            splits.append((quarters, lambda printed: printed.months == 3))
        for periods, fits_split in splits:
            pool = [
                c for c in sure if c.figure.kind == "amount" and c.figure.period.year and fits_split(c.figure.period)
            ]
            parts, missing = [], []
            for period in periods:
                part = Selector(replace(self._need, period=period), self._fits, self._desk, self._glossary)
                timely = [c for c in part._in_period(pool) if c.figure.period.month or not period.month]
                worked = part._settle(timely).worked if timely else None
                parts += [worked] if isinstance(worked, Cited) else []
                missing += [] if isinstance(worked, Cited) else [period]
            if parts:
                return Selection(None if missing else Applied("sum", tuple(parts)), (), tuple(missing), tuple(parts))
        return Selection()


def _part_of_year(figure: Figure) -> tuple[int | None, ...]:
    fiscal = figure.fiscal
    return fiscal.quarter, fiscal.months, None if fiscal.day else fiscal.month


def _issued(figure: Figure) -> tuple[date, bool]:
    return figure.document.card.period_end or date.min, figure.document.card.amends


def _distinct(candidates: Sequence[Candidate]) -> tuple[Figure, ...]:
    kept: list[Figure] = []
    for figure, _ in candidates:
        if not any(figure.agrees_with(other) for other in kept):
            kept.append(figure)
    return tuple(kept[:4])
