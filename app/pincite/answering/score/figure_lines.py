"""What the trees are told of each line: a row, a sentence or a metric."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pincite.answering.evidence.pool import Pool
from pincite.answering.readings.formula_candidates import FORMS
from pincite.answering.score.figure_matching import Array, Matching
from pincite.answering.score.figure_reader import HEADS, Reader
from pincite.domain.periods import Period
from pincite.figures.labels import LIGHT, is_a_deduction, plain_label
from pincite.figures.lines import Line
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.figure_lines import line_terms

BESIDE_THE_CROSSES = "exact_label loose_label loose_near loose_all label_meant label_extra recalled named".split()
_AGAINST_THE_BEST = """read by_words exact_label exact_all loose_label loose_near loose_all phrase label_pairs recalled
    recalled_sum named both_ways thread_both_ways doc_fit""".split()
_SHORTEST_INITIALS = 3


class Table:
    """Named features of some things. A question's own features have one value for them all."""

    def __init__(self, size: int, columns: Mapping[str, Array | Sequence[float] | float]) -> None:
        self.names, self.values = _places(tuple(columns)), np.empty((len(columns), size), np.float32)
        for at, column in enumerate(columns.values()):
            self.values[at] = column

    def __getitem__(self, name: str) -> Array:
        return np.asarray(self.values[self.names[name]])

    def columns(
        self, rows: Array | slice = slice(None), names: Sequence[str] = (), prefix: str = ""
    ) -> dict[str, Array]:
        return dict(zip([prefix + name for name in names or self.names], self.matrix(names)[rows].T, strict=True))

    def matrix(self, names: Sequence[str] = ()) -> Array:
        return (self.values[[self.names[name] for name in names]] if names else self.values).T


@cache
def _places(names: tuple[str, ...]) -> dict[str, int]:
    return {name: at for at, name in enumerate(names)}


def columns_of(rows: Sequence[tuple[float, ...]], names: Sequence[str]) -> dict[str, Array]:
    return dict(zip(names, np.array(rows, np.float32).reshape(-1, len(names)).T, strict=True))


class _Traits(NamedTuple):
    in_table: bool
    is_total: bool
    is_bare: bool
    is_primary: bool
    is_metric: bool
    is_deduction: bool
    entity: int
    kind: int
    place: int
    row_place: float
    rows: int
    in_line: int
    dated_share: float
    page: float
    pages: float
    label_terms: int
    is_report: bool


@lru_cache(maxsize=20_000)
def _traits(line: Line) -> _Traits:
    first, document = line.operands[0].figure, line.document
    place = first.statement if first.statement in HEADS["place"] else ""
    return _Traits(
        bool(line.name),
        line.is_total,
        line.terms <= LIGHT,
        line.is_primary,
        bool(line.entry),
        is_a_deduction(line.name),
        line.entity,
        HEADS["kind"].index(first.kind),
        HEADS["place"].index(place if line.name else "sentence"),
        line.table.index(line) / len(line.table),
        len(line.table),
        len(line.operands),
        sum(bool(operand.period.year) for operand in line.operands) / len(line.operands),
        first.page / document.pages,
        round(math.log(document.pages, 6)),
        len(line.terms),
        document.card.kind in REPORTS,
    )


@lru_cache(maxsize=20_000)
def _spelling(line: Line) -> tuple[str, str, frozenset[tuple[str, str]], tuple[Period, ...]]:
    """Its label as a phrase, its initials, its pairs of terms, and its periods."""
    terms = line_terms(line.text)
    initials = "".join(term[0] for term in terms) if line.name else ""
    return f" {plain_label(line.name)} ", initials, frozenset(pairwise(terms)), tuple(o.printed for o in line.operands)


class LineWeighing:
    def __init__(self, pool: Pool, matching: Matching) -> None:
        self.pool, self.matching, self.lines = pool, matching, list(pool.lines)
        self._unread = Table(len(self.lines), self._by_words() | self._by_place())
        self.explained: Array
        """For each line, how far its label accounts for each word."""

    @property
    def beside_the_crosses(self) -> Array:
        return self._unread.matrix(BESIDE_THE_CROSSES)

    def table(self, reader: Reader) -> Table:
        turns, own = self.pool.asked.turns, self._unread.columns()
        self.classes = reader.classes(turns)
        own["crosses"] = reader.log_odds(turns, self.lines)
        own["read"] = own["crosses"] + self.beside_the_crosses @ reader.line_weights
        own["place_chance"] = np.array(list(self.classes["place"].values()))[own["place"].astype(int)]
        # A line is good or bad by its rivals.
        own |= {f"{name}_behind": own[name].max() - own[name] for name in _AGAINST_THE_BEST}
        tables = np.unique([id(line.table) for line in self.lines], return_inverse=True)[1]
        best_of_table = np.full(len(own["read"]), -99.0)
        np.maximum.at(best_of_table, tables, own["read"])
        own["table_behind"] = own["read"].max() - best_of_table[tables]
        rough = own["read"] + 3 * own["by_words"] + 2 * own["thread_both_ways"] + 3 * (own["same_line"] > 0)
        own["rough_rank"] = np.argsort(np.argsort(-rough, kind="stable"))
        return Table(len(self.lines), {**own, **self.of_question, "best_read": own["read"].max()})

    @cached_property
    def of_question(self) -> dict[str, float]:
        pool, asked, form, matching = self.pool, self.pool.asked, self.classes["form"], self.matching
        heads = ("shift", "thing", "entity", "kind")
        return {f"{head}_{name}": self.classes[head][name] for head in heads for name in HEADS[head][1:]} | {
            "is_value": form["value"],
            "is_prose": form["none"],
            "is_over_time": form["diff"] + form["growth"] + form["fall"] + form["cagr"],
            "is_share": form["pct"] + form["ratio"] + form["days"],
            "is_series": form["sum"] + form["avg"] + form["several"],
            "is_ranking": form["max"] + form["min"],
            "is_comparison": form["compare"],
            "periods": len(asked.periods),
            "span": len(asked.span),
            "words": len(asked.words),
            "needed": matching.needs.sum(),
            "most_needed": matching.needs.max(initial=0),
            "lacking": float(matching.worst_missed(matching.presence)),
            "says_percent": asked.says_percent,
            "wants_scale": bool(asked.question.scale),
            "turns": len(pool.earlier),
            "turns_lost": len(asked.turns) - 1 - len(pool.earlier),
            "last_form": FORMS.index(pool.earlier[0].form) if pool.earlier else -1,
            "mentions": len(asked.question.mentions),
            "parties": len({pool.parties[name] for name, d in pool.documents.items() if d.card.parties}),
        }

    def _by_words(self) -> dict[str, Array]:
        pool, matching, lines, covered = self.pool, self.matching, self.lines, self.matching.covered
        label, parents, columns, title, around, beside = (
            matching.match([getattr(line, field) for line in lines])
            for field in ("words", "parents", "columns", "title", "around", "beside")
        )
        recalled, recalled_sum, recalled_within, explained = matching.recalled(label, around)
        self.explained = np.maximum(label.loose, explained)
        entries = [(row, pool.entry_words[line]) for row, line in enumerate(lines) if line in pool.entry_words]
        has_initials = np.zeros(len(lines))
        for at, word in enumerate(matching.words):
            self.explained[[row for row, own in entries if word in own], at] = 1
            for row, line in enumerate(lines if len(word) < 6 and matching.needs[at] > 0.2 else ()):
                if word in (initials := _spelling(line)[1]) and (word == initials or len(word) >= _SHORTEST_INITIALS):
                    has_initials[row] = share = len(word) / len(initials)
                    self.explained[row, at] = max(self.explained[row, at], 0.7 * share)
        near = np.maximum.reduce([self.explained, parents.loose, columns.loose])
        everywhere, exactly = (
            np.maximum(near, around.loose),
            np.maximum.reduce([label.exact, columns.exact, around.exact]),
        )
        self.best_explained = everywhere.max(0)
        named = np.array([pool.named.get(line, 0) for line in lines])
        meant = np.maximum(label.share(label.meant), named > 1)
        places = np.arange(len(matching.words)) / (len(pool.asked.words) + 0.1)
        said = self.explained * matching.needs
        return {
            "exact_label": covered(label.exact),
            "exact_all": covered(exactly),
            "loose_label": covered(self.explained),
            "loose_near": covered(near),
            "loose_all": covered(everywhere),
            "loose_table": covered(np.maximum(everywhere, beside.loose)),
            "needed_in_label": said.sum(1),
            "needed_in_title": title.loose @ matching.needs,
            "needed_in_columns": np.maximum(0, columns.loose - self.explained) @ matching.needs,
            "unneeded_in_label": label.exact @ ((1 - matching.needs) * (matching.needs > 0)),
            "missed": (1 - everywhere) @ matching.needs,
            "worst_missed": matching.worst_missed(everywhere),
            "worst_missed_near": matching.worst_missed(near),
            "worst_elsewhere": ((self.best_explained - everywhere) * matching.weights).max(1, initial=0),
            "last_label": covered(self.explained, matching.last_needs),
            "last_all": covered(everywhere, matching.last_needs),
            "older_label": covered(self.explained, matching.older_needs),
            "label_asked": label.share(label.asked),
            "label_meant": meant,
            "label_in_thread": label.share(label.in_thread),
            "label_extra": np.minimum(4, label.mass * (1 - meant)),
            "parents_meant": parents.share(parents.in_thread),
            "parents_extra": parents.mass - parents.in_thread,
            "title_meant": title.share(title.in_thread),
            "title_extra": title.mass - title.in_thread,
            "columns_extra": columns.mass - columns.in_thread,
            "both_ways": covered(everywhere) * covered(near) ** 0.5 * (0.2 + meant),
            "thread_both_ways": covered(near, matching.needs + matching.last_needs / 2) * label.share(label.in_thread),
            "recalled": recalled,
            "recalled_sum": recalled_sum,
            "recalled_within": recalled_within,
            "initials": has_initials,
            "named": named,
            "position": np.where(said.sum(1) > 0.1, said @ places / (said.sum(1) + 1e-6), -1),
        }

    def _by_place(self) -> dict[str, Array]:
        pool, asked, lines = self.pool, self.pool.asked, self.lines
        phrase, pairs = f" {plain_label(asked.question.text.replace('(', ' '))} ", set(pairwise(asked.words))
        years = [str(period.year) for period in asked.periods if period.year]
        last = [operand.line for turn in pool.earlier[:1] for operand in turn.operands]
        used = {o.line: at for at, turn in reversed(list(enumerate(pool.earlier, 1))) for o in turn.operands}
        namesakes, best = Counter(line.terms for line in lines), max(pool.lines.values()) or 1.0
        documents = {name: self._of_document(name) for name in {line.document.name for line in lines}}
        fits: dict[object, tuple[float, float]] = {}
        rows = []
        for line in lines:
            label, _, own_pairs, periods = _spelling(line)
            if (key := (line.document.name, periods, line.operands[0].figure.statement)) not in fits:
                each = [
                    max(o.fit(period) or o.is_a_month_of(period) for o in line.operands) for period in asked.periods
                ]
                fits[key] = max(each, default=-1), min(each, default=-1)
            thread = (
                (any(x.table is line.table for x in last), any(x.terms == line.terms for x in last)) if last else (0, 0)
            )
            words = len(label.split()) if label in phrase else 0, len(pairs & own_pairs), pool.lines[line] / best
            own = namesakes[line.terms], any(map(line.name.__contains__, years)), used.get(line, 0)
            rows.append((*words, *own, *thread, *fits[key], *documents[line.document.name], *_traits(line)))
        names = """phrase label_pairs by_words namesakes year_in_label same_line same_table same_label line_fit
            least_line_fit doc_fit absent absent_names has_own_word""".split()
        return columns_of(rows, [*names, *_Traits._fields])

    def _of_document(self, name: str) -> tuple[float, ...]:
        pool, needs, counts = self.pool, self.matching.meaning.needs[0], self.pool.counts.get(name, {})
        absent = {word for word in needs if not counts.get(word)}
        others = [found for other, found in pool.counts.items() if pool.parties[other] != pool.parties.get(name)]
        is_its_own = (counts.get(word, 0) > 8 and not any(c.get(word) for c in others) for word in needs)
        lacking = sum(needs[word] for word in needs if word in absent)
        return pool.fits.get(name, 0), lacking, len(absent & pool.asked.names), bool(others) and any(is_its_own)
