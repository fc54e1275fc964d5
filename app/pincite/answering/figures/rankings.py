"""Which segment, region or line is highest: find the table that lists the alternatives, so that code can compare."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from decimal import Decimal
from typing import NamedTuple

from pincite.answering.evidence.cells import Figure
from pincite.answering.evidence.labels import LIGHT, label_terms
from pincite.answering.figures.compute import Applied, Cited, Worked
from pincite.answering.figures.match import is_comparison, period_score, same_line
from pincite.answering.figures.rows import HANDLES
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Move, Search
from pincite.answering.loop.policy import Digest
from pincite.answering.plan.formula import Call, Need, needs_of
from pincite.answering.plan.types import Ranking
from pincite.domain.text import shorten
from pincite.retrieval.glossary import Item
from pincite.retrieval.terms import terms

_NOT_AN_ALTERNATIVE = re.compile(
    r"^$|\b(?:total|consolidated|worldwide|eliminations?|corporate|unallocated|intersegment|reconciling"
    r"|subtotal)\b|^(?:all )?other",
    re.I,
)
_LEAST_FIT, _ROUNDING, _HITS, _NAMED = 0.55, Decimal("0.03"), 24, 6
_DOUBT = 0.25
"""Offered a list and "none", a small model leans to none."""


class Lineup(NamedTuple):
    """Figures that stand side by side in one table, and the words that say what they are."""

    members: tuple[tuple[str, Figure], ...]
    measure: str
    context: str
    total: Decimal | None
    """The table's own total, if the members and the rows set aside add up to it."""


class Field(NamedTuple):
    """The alternatives, each worked out."""

    lineup: Lineup
    worked: list[Worked]


class RankingGoal:
    def __init__(self, investigation: Investigation, ranking: Ranking) -> None:
        formula = ranking.measures[0].formula
        self._investigation, self._among = investigation, ranking.among
        self._need = max(needs_of(formula), key=lambda need: need.period.order)
        self._movement = (
            formula.name if isinstance(formula, Call) and formula.name in ("growth", "change", "drop") else ""
        )
        self._fits = investigation.sources.for_period(0, self._need.period)
        self._shown: set[Lineup] = set()

    def settle(self) -> None:
        return None

    def obvious_moves(self) -> Iterator[Move]:
        need = self._need
        query = f"{need.phrase} {self._among} {need.period}"
        yield Search(f"Look for a table of {need.phrase} by {self._among}.", query, self._fits, _HITS)

    def consult(self) -> Field | None:
        investigation = self._investigation
        fields = [field for field in self._fields() if field.lineup not in self._shown]
        offered = dict(zip(HANDLES, fields[: investigation.run.profile.candidates], strict=False))
        if not offered:
            return None
        self._shown |= {field.lineup for field in offered.values()}
        lines = [f"Wanted: {self._need.phrase} of each {self._among}"]
        lines += [f"{handle}: {_described(field.lineup)}" for handle, field in offered.items()]
        investigation.run.move("read", "model", f"Choose which table lists every {self._among}.", counts=False)
        chances = investigation.model.choose("lineup", "\n".join(lines), [*offered, "none"])
        chances["none"] *= _DOUBT
        return offered.get(max(chances, key=lambda option: chances[option]))

    def digest(self) -> Digest | None:
        return Digest(f"{self._need} by {self._among}", [lineup.measure for lineup in self._shown], self._fits)

    def leads(self) -> Hashable:
        return tuple(field.lineup for field in self._fields()[:3])

    def _fields(self) -> list[Field]:
        """The best first, one for each set of alternatives."""
        evidence, period = self._investigation.evidence, self._need.period
        figures = [f for f in evidence.figures if f.in_table and self._fits.get(f.document.name, 0) > 0.7]
        scored = []
        for lineup in _lineups(figures):
            first = lineup.members[0][1]
            line = [other for other in evidence.table_of(first) if same_line(first, other)]
            is_latest = all(other.fiscal.order <= first.fiscal.order for other in line)
            fit = self._fit(lineup) if (period_score(period, first) if period.year else is_latest) else 0.0
            if fit >= _LEAST_FIT and (worked := self._worked(lineup)):
                scored.append((fit * self._fits[first.document.name] + 0.1 * bool(lineup.total), Field(lineup, worked)))
        # A part of a larger table adds up to less than the whole does.
        scored.sort(key=lambda pair: (-round(pair[0], 1), -(pair[1].lineup.total or 0)))
        distinct: dict[frozenset[str], Field] = {}
        for _, field in scored:
            distinct.setdefault(frozenset(label.lower() for label, _ in field.lineup.members), field)
        return list(distinct.values())

    def _fit(self, lineup: Lineup) -> float:
        first, glossary = lineup.members[0][1], self._investigation.run.glossary
        measure, context = label_terms(lineup.measure), label_terms(lineup.context)
        places = ((measure, 1.0), (measure | context, 0.85), (self._investigation.evidence.page_terms(first), 0.45))
        found = terms(f"{self._need.phrase} {self._among}")
        concepts = [
            [set(found[start:end]), *(set(terms(name)) for name in (entry.names if entry else ()))]
            for start, end, entry in glossary.scan(found)
        ]
        credits = [next((c for held, c in places if any(name <= held for name in names)), 0.0) for names in concepts]
        unasked = measure - LIGHT - {term for names in concepts for name in names for term in name}
        entries = (entry for _, _, entry in glossary.scan(found))
        is_at_home = any(
            isinstance(entry, Item) and entry.statement == first.statement == "balance" for entry in entries
        )
        is_share = first.kind == "percent" and not is_comparison(first) and "%" not in self._need.phrase
        fit = sum(credits) / max(1, len(credits)) - 0.03 * min(len(unasked), 4)
        return fit + 0.2 * is_at_home - 0.2 * is_share

    def _worked(self, lineup: Lineup) -> list[Worked]:
        """Empty if the table cannot give what is wanted of every member."""
        first = lineup.members[0][1]
        if is_comparison(first) and (self._movement != "growth" or first.kind != "percent"):
            return []
        cited = [Cited(Need(label, self._need.period), figure) for label, figure in lineup.members]
        if not self._movement or is_comparison(first):
            return list(cited)
        worked: list[Worked] = []
        for one in cited:
            fiscal = one.figure.fiscal
            wanted = (fiscal.year or 0) - 1, fiscal.quarter, fiscal.months
            line = (f for f in self._investigation.evidence.table_of(one.figure) if same_line(one.figure, f))
            before = next((f for f in line if (f.fiscal.year, f.fiscal.quarter, f.fiscal.months) == wanted), None)
            if before is None or one.figure.kind == "percent" or (self._movement == "growth" and before.number <= 0):
                return []
            worked.append(Applied(self._movement, (Cited(Need(one.need.phrase, before.fiscal), before), one)))
        return worked


def _described(lineup: Lineup) -> str:
    names = [shorten(label, 30) for label, _ in lineup.members]
    heading = f"{lineup.context[-50:]} {lineup.measure[:60]}".strip()
    return f"{heading}: {', '.join(names[:_NAMED])}{', …' * (len(names) > _NAMED)}"


def _lineups(figures: list[Figure]) -> Iterator[Lineup]:
    down: dict[object, list[Figure]] = defaultdict(list)
    across: dict[object, list[Figure]] = defaultdict(list)
    columns: dict[object, list[Figure]] = defaultdict(list)
    for figure in figures:
        columns[figure.table, figure.position[2]].append(figure)
    subtotals = {(f.table, f.position[1]) for column in columns.values() for f in _subtotals(column)}
    for figure in figures:
        across[figure.table, figure.position[1], figure.period, figure.kind].append(figure)
        if (figure.table, figure.position[1]) not in subtotals:
            down[figure.table, figure.position[2], figure.parents[:1], figure.kind].append(figure)
            if len(figure.parents) > 1:
                down[figure.table, figure.position[2], figure.parents, figure.kind].append(figure)
    for group in down.values():
        first = group[0]
        shared = [parent for parent in first.parents if all(parent in figure.parents for figure in group)]
        members = tuple((figure.row, figure) for figure in group if not _NOT_AN_ALTERNATIVE.search(figure.row))
        if len({label for label, _ in members}) == len(members) > 1:
            total = _total(group, columns[first.table, first.position[2]])
            yield Lineup(members, " ".join([*shared[-1:], first.column]), " ".join([first.title, *shared[:-1]]), total)
    for group in across.values():
        members = tuple(
            (f.column, f) for f in group if label_terms(f.column) and not _NOT_AN_ALTERNATIVE.search(f.column)
        )
        if len({label for label, _ in members}) == len(members) > 1 and not any(map(is_comparison, group)):
            yield Lineup(members, group[0].row, " ".join([group[0].title, *group[0].parents]), _total(group, group))


def _subtotals(column: list[Figure]) -> Iterator[Figure]:
    """Rows that add up two or more just above them, whatever they are called."""
    for end, figure in enumerate(column if column[0].position[2] == 0 else ()):
        if figure.number and any(sum(f.number for f in column[start:end]) == figure.number for start in range(end - 1)):
            yield figure


def _total(group: list[Figure], beside: list[Figure]) -> Decimal | None:
    parts = [
        f
        for f in group
        if not re.search(r"\b(?:total|consolidated)\b", f"{f.row} {f.column}" if group is beside else f.row, re.I)
    ]
    added = sum(figure.base for figure in parts)
    totals = (abs(f.base) for f in beside if f not in parts and abs(f.base - added) <= _ROUNDING * abs(f.base))
    return next(totals, None)
