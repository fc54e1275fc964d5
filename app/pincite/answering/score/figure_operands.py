"""What the trees are told of each figure of the likeliest lines."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pincite.answering.readings.formula_candidates import FORMS
from pincite.answering.score.figure_lines import LineWeighing, Table, columns_of
from pincite.answering.score.figure_matching import Array, Matching
from pincite.answering.score.figure_reader import HEADS, Reader
from pincite.domain.periods import Period
from pincite.figures.labels import entity_of
from pincite.figures.lines import Line, Operand

_BEST_LINES = 16
_SUREST_LINES = 4
_FAR_BEHIND = 7.0
_MOST_OF_A_LINE = 16
_ABSENT = -9.0
_OF_A_PERIOD = """fit year_position baseline asked_rank in_span from_latest_asked from_earliest_asked report_is_asked
    fit_before""".split()
_OF_THE_THREAD = "back result used role_before same_column same_column_terms same_document turn_shift".split()


class _Traits(NamedTuple):
    column_is_total: bool
    column_is_change: bool
    column_place: int
    namesake_columns: int
    own_entity: int
    own_kind: int
    is_made: bool
    has_currency: bool
    scale_known: bool
    digits: int
    sign: float
    is_superseded: bool
    basis: int
    is_dated: bool
    months: int
    is_part_year: bool
    age: float
    line_age: int


@lru_cache(maxsize=20_000)
def _traits(operand: Operand) -> _Traits:
    line, figure, period = operand.line, operand.figure, operand.period
    own_year = line.document.card.fiscal_year
    return _Traits(
        bool(operand.terms & {"total", "consolid"}),
        bool(operand.terms & {"chang", "increas", "decreas", "varianc"}) or figure.column == "change",
        figure.position[2],
        sum(other.year == operand.year for other in line.operands),
        (entity_of(figure.column) if figure.in_table else 0) or line.entity,
        HEADS["kind"].index(figure.kind),
        operand not in line.operands,
        bool(figure.currency),
        figure.scale_known,
        len(figure.number.normalize().as_tuple().digits) if figure.number else 0,
        math.copysign(bool(operand.value), operand.value),
        figure.superseded,
        ("", "actual", "budget", "forecast").index(figure.basis),
        bool(period.year),
        period.months or 0,
        period.quarter in (1, 2, 3),
        own_year - operand.year if own_year else _ABSENT,
        max(other.year for other in line.operands) - operand.year,
    )


def beside_the_crosses(matching: Matching, operands: Sequence[Operand], periods: Sequence[Period]) -> Array:
    near = matching.match([operand.near for operand in operands])
    fits = [max(map(operand.fit, periods), default=0) for operand in operands]
    return np.array([matching.covered(near.loose), near.share(near.in_thread), fits]).T


class OperandWeighing:
    def __init__(self, lines: LineWeighing, table: Table, log_odds: Array, reader: Reader) -> None:
        """`log_odds` are those of the lines, of which only the best are kept."""
        self.pool, self.matching, self.reader = lines.pool, lines.matching, reader
        self.classes, self.best_explained = lines.classes, lines.best_explained
        self.of_question = lines.of_question | {"best_line": float(log_odds.max())}
        order, pool = np.argsort(-log_odds, kind="stable"), self.pool
        self._odds = {lines.lines[at]: float(log_odds[at]) for at in order}
        parties = {pool.parties.get(line.document.name): line for line in reversed(self._odds)}
        best = [line for line, odds in self._odds.items() if odds > log_odds.max() - _FAR_BEHIND][:_BEST_LINES]
        recalled = [operand.line for turn in pool.earlier[:4] for operand in turn.operands]
        named = [line for line, share in pool.named.items() if share > 1]
        self._kept = {line: at for at, line in enumerate(dict.fromkeys([*best, *parties.values(), *recalled, *named]))}
        # The last row stands for any line that was not kept.
        places = {line: at for at, line in enumerate(lines.lines)}
        rows = np.array([*(places.get(line, order[-1]) for line in self._kept), order[-1]])
        odds = np.array([*(self._odds.get(line, _ABSENT) for line in self._kept), _ABSENT])
        of_party = [self._odds[parties.get(pool.parties.get(x.document.name), best[0])] for x in self._kept]
        of_table = [max(self._odds.get(other, _ABSENT) for other in line.table) for line in self._kept]
        own = {"line": odds, "line_gap": odds - log_odds.max(), "party_gap": odds - np.array([*of_party, 0])}
        own |= {"line_rank": np.arange(len(odds)), "best_in_table": np.array([*of_table, _ABSENT])}
        self._lines = Table(len(rows), table.columns(rows) | own)
        self._explained = lines.explained[rows] * (odds > _ABSENT)[:, None]

    def operands(self) -> list[Operand]:
        pool, found = self.pool, list[Operand]()
        for rank, line in enumerate(self._kept):
            own = self._likeliest_of(line)
            found += own
            for period in pool.asked.periods[:3] if rank < _SUREST_LINES else ():
                for one in {operand.terms: operand for operand in own[::-1]}.values():
                    if not any(other.fit(period) for other in pool.relatives(one)) and (made := pool.at(one, period)):
                        found += [made] if all(made.worked != other.worked for other in found) else []
        return list(dict.fromkeys([*found, *(turn.result for turn in pool.earlier[:4])]))

    def table(self, operands: Sequence[Operand]) -> tuple[Table, Array, Array]:
        """With how far the labels of each, and then its headings too, account for each word."""
        asked, matching, covered = self.pool.asked, self.matching, self.matching.covered
        rows = np.array([self._kept.get(operand.line, -1) for operand in operands])
        own = self._lines.columns(rows) | self._by_place(operands)
        near = matching.match([operand.near for operand in operands])
        clause = matching.match([o.line.parents | o.line.words if o.line.name else o.terms for o in operands])
        around = matching.match([operand.line.around for operand in operands])
        label = self._explained[rows]
        explained = np.maximum.reduce([label * own["in_table"][:, None], near.loose, clause.loose])
        everywhere = np.maximum.reduce([explained, label, around.loose])
        lines = np.unique([id(operand.line) for operand in operands], return_inverse=True)[1]
        is_in_line, sizes = lines[:, None] == lines, np.array([abs(operand.value) for operand in operands])
        beside = np.array([covered(near.loose), near.share(near.in_thread), np.maximum(0, own["fit"])]).T
        own["detail"] = self.reader.log_odds(asked.turns, operands) + beside @ self.reader.column_weights
        own |= {"near_covered": beside[:, 0], "near_meant": beside[:, 1], "near_extra": near.mass - near.in_thread}
        own |= {"own_covered": covered(explained), "all_covered": covered(everywhere)}
        own |= {"own_missed": matching.worst_missed(everywhere), "near_asked": near.share(near.asked)}
        own["near_before"] = covered(near.loose, matching.last_needs + matching.older_needs / 2)
        for name in ("detail", "near_covered", "own_covered", "fit", "near_meant"):
            own[f"{name}_in_line"] = np.where(is_in_line, own[name], -99).max(1) - own[name]
        own["all_covered_behind"] = own["all_covered"].max() - own["all_covered"]
        parent, kinds = self.classes["entity"]["parent"], np.array(list(self.classes["kind"].values()))
        own["entity_chance"] = np.where(own["own_entity"] > 0, parent, 1 - parent)
        own["kind_chance"] = kinds[own["own_kind"].astype(int)]
        chances, is_same = 1 / (1 + np.exp(-own["line"])), (sizes[:, None] == sizes) & (sizes > 0) & ~is_in_line
        own["agreeing"] = is_same @ chances
        own["best_twin"] = np.where(is_same, own["line"], _ABSENT).max(1) - own["line"]
        own["size_in_line"] = sizes / (np.where(is_in_line, sizes, 0).max(1) + 1e-9)
        said, places = near.loose * matching.needs, np.arange(len(matching.words)) / (len(asked.words) + 0.1)
        own["column_position"] = np.where(said.sum(1) > 0.1, said @ places / (said.sum(1) + 1e-6), -1)
        return Table(len(operands), {**own, **self.of_question}), explained, everywhere

    def _likeliest_of(self, line: Line) -> list[Operand]:
        if len(line.operands) <= _MOST_OF_A_LINE:
            return line.operands
        odds = beside_the_crosses(self.matching, line.operands, self.pool.asked.periods) @ self.reader.column_weights
        return [line.operands[at] for at in np.argsort(-odds, kind="stable")[:_MOST_OF_A_LINE]]

    def _by_place(self, operands: Sequence[Operand]) -> dict[str, Array]:
        asked, periods, rows = self.pool.asked, dict[object, tuple[float, ...]](), []
        given, statements = {amount.value for amount in asked.amounts}, asked.question.statements
        for operand in operands:
            figure = operand.figure
            if (key := (figure.document.name, operand.printed, figure.statement)) not in periods:
                periods[key] = self._of_period(operand)
            named = figure.statement in statements if statements else -1
            own = named, not figure.denied.isdisjoint(asked.words), abs(figure.number) in given
            rows.append((*own, *periods[key], *self._of_the_thread(operand), *_traits(operand)))
        names = ["in_statement_named", "is_denied", "is_given", *_OF_A_PERIOD, *_OF_THE_THREAD, *_Traits._fields]
        return columns_of(rows, names)

    def _of_period(self, operand: Operand) -> tuple[float, ...]:
        asked, year = self.pool.asked, operand.year
        fits, years = [operand.fit(period) for period in asked.periods], {p.year for p in asked.periods if p.year}
        fit, before = max(fits, default=-1), next((said.periods for said in asked.turns[1:] if said.periods), ())
        return (
            fit,
            fits.index(fit) if fit > 0 else -1,
            fit > 0 and asked.periods[fits.index(fit)] in asked.baselines,
            sum(other > year for other in years) if fit > 0 else -1,
            any(map(operand.fit, asked.span)),
            year - max(years) if years and year else _ABSENT,
            year - min(years) if years and year else _ABSENT,
            operand.line.document.card.fiscal_year in years,
            max(map(operand.fit, before), default=-1),
        )

    def _of_the_thread(self, operand: Operand) -> tuple[float, ...]:
        if not (turns := self.pool.earlier):
            return 0, 0, 0, 0, 0, 0, 0, _ABSENT
        last, year = turns[0].operands, turns[0].result.year
        back = next((at for at, turn in enumerate(turns, 1) if turn.result is operand), 0)
        difference = next((turn.operands for turn in turns if turn.form in ("diff", "sum", "growth")), ())
        return (
            back,
            FORMS.index(turns[back - 1].form) if back and operand not in turns[back - 1].operands else 0,
            next((at for at, turn in enumerate(turns, 1) if operand in turn.operands), 0),
            difference.index(operand) + 1 if operand in difference else 0,
            any(other.figure.column == operand.figure.column for other in last),
            any(other.terms == operand.terms for other in last),
            last[0].line.document.name == operand.line.document.name,
            operand.year - year if operand.year and year else _ABSENT,
        )
