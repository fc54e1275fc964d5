"""How well a figure fits a need: by its labels, and by its period."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from pincite.answering.evidence.cells import Figure
from pincite.answering.evidence.labels import (
    ASIDE,
    EMPTY,
    LIGHT,
    SOFT,
    label_terms,
    plain_label,
    term_sequence,
    undated,
)
from pincite.answering.plan.formula import Need
from pincite.domain.basis import bases_named
from pincite.domain.periods import Period, years_in
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.glossary import Entry, Glossary, Item, Metric, Topic
from pincite.retrieval.terms import stems, terms

EXACT, SURE, PLAUSIBLE = 0.88, 0.8, 0.5

_WHOLE = frozenset(stems("total consolidated group worldwide amount reported gaap end closing".split()))
_OPPOSITES = frozenset(
    stems("noncurrent nongaap gross adjusted diluted basic deferred current accumulated percent".split())
)
_ABOUT_RATES = re.compile(r"%|percent|\brates?\b|margin|ratio|growth|yield|share of|return|mix|change", re.I)
_NEGATIVE = re.compile(r"(?i)\b(?:not|never)\b|n['’]t\b")
_LEAVING_OUT = re.compile(r"\b(?:before|excluding|net of)\b", re.I)
_PARENT = re.compile(r"^(?:parent|company)\b", re.I)
_PARENT_STATEMENT = re.compile(r"(?<!and )\b(?:parent|company) (?:balance sheet|statements? of|cash flow)", re.I)
_COMPARISON = re.compile(r"change|varian|increase|decrease|\bvs\b|growth|better|∆|Δ", re.I)


class Candidate(NamedTuple):
    figure: Figure
    score: float


def item_rank(item: Item, figure: Figure) -> int | None:
    """Which of an item's patterns names the figure's row, if any does."""
    if figure.kind != item.kind or not figure.in_table:
        return None
    return _item_rank(item, figure.row, figure.parents[-1] if figure.parents else "")


@lru_cache(maxsize=65536)
def _item_rank(item: Item, row: str, heading: str) -> int | None:
    label, parent = plain_label(row), plain_label(heading)
    labels = [label] if label and label != "total" else [f"total {parent}"]
    if item.kind == "per_share":
        labels = [f"{parent} {label}"]
    elif label in ("net", "total net"):
        labels = [f"{parent} net"]
    labels.append(f"under {parent} {label}")
    return next((rank for rank, row in enumerate(item.rows) for text in labels if re.fullmatch(row, text)), None)


def is_part(item: Item, figure: Figure) -> bool:
    label, parent = plain_label(figure.row), plain_label(" ".join(figure.parents[-1:]))
    return bool(item.parts and (re.fullmatch(item.parts, label) or re.fullmatch(item.parts, f"under {parent} {label}")))


def is_total_of(part: Figure, other: Figure) -> bool:
    """Further down the part's column, or along its row."""
    if part.table != other.table or part.kind != other.kind or not part.in_table:
        return False
    if part.position[1] == other.position[1]:
        return "total" in label_terms(other.column) and not years_in(other.column)
    is_below = part.position[2] == other.position[2] and other.position[1] > part.position[1]
    return is_below and "total" in label_terms(other.row)


def same_labels(first: Figure, second: Figure) -> bool:
    """As when each year has a table of its own."""
    labels = [(f.kind, *map(label_terms, (f.row, f.column, " ".join(f.parents)))) for f in (first, second)]
    return first.in_table and labels[0] == labels[1] and bool(labels[0][1] or labels[0][2])


def is_of_the_parent(figure: Figure) -> bool:
    """In the parent company's own statement or column, rather than the group's."""
    return bool(_PARENT.search(undated(figure.column)) or _PARENT_STATEMENT.search(figure.title))


def is_comparison(figure: Figure) -> bool:
    return bool(_COMPARISON.search(figure.column))


def same_line(first: Figure, second: Figure) -> bool:
    """One thing in two periods: along a row, down a column of periods, or listed in one sentence."""
    if first.table != second.table or first.kind != second.kind or is_comparison(first) != is_comparison(second):
        return False
    if first.position[1] == second.position[1]:
        return label_terms(first.column) == label_terms(second.column)
    if not first.in_table:
        return first.quote == second.quote and first.period != second.period and len(label_terms(second.row)) < 3
    labels = [(label_terms(f.row), frozenset().union(*map(label_terms, f.parents))) for f in (first, second)]
    return first.position[2] == second.position[2] and labels[0] == labels[1] and first.period != second.period


def period_score(wanted: Period, figure: Figure, *, is_flow: bool = False) -> float:
    """1 for the period asked; less where that takes an assumption; 0 for any other."""
    printed, fiscal, card = figure.period, figure.fiscal, figure.document.card
    if not wanted:
        return 1.0
    if (
        figure.in_table
        and printed.year != wanted.year
        and str(wanted) in figure.row.split()[:1] + figure.row.split()[-1:]
    ):
        return 0.9 * (len(years_in(figure.row)) == 1)  # "2026 Notes" are named by the year in which they fall due.
    if not printed.year and not printed.quarter and not printed.month:
        is_whole_year = not wanted.quarter and not wanted.month and card.quarter in (None, 4)
        own = card.fiscal_year == wanted.year and (is_whole_year or card.quarter == wanted.quarter)
        return 0.85 if (own if card.kind in REPORTS else card.fiscal_year in (None, wanted.year)) else 0.0
    if wanted.month:
        if wanted.year not in (None, printed.year) or (wanted.months and printed.months not in (None, wanted.months)):
            return 0.0
        if printed.month is None:
            is_year_end = (
                wanted.day and not printed.quarter and (not card.period_end or card.period_end.month == wanted.month)
            )
            return 0.9 if is_year_end else 0.0
        return float(
            printed.month == wanted.month and (not wanted.day or abs(wanted.day - (printed.day or wanted.day)) <= 7)
        )
    year = 1.0 if wanted.year in (None, fiscal.year) else 0.9 if wanted.year == printed.year and printed.month else 0.0
    if wanted.quarter or wanted.months in (3, 6, 9):
        quarter = fiscal.quarter or (printed.month and printed.months == 3 and (printed.month + 2) // 3)
        is_flow = is_flow or figure.statement in ("income", "cash_flow")
        length = printed.months == wanted.months or (printed.months is None and (not is_flow or card.quarter == 1))
        return year * (
            wanted.quarter in (None, quarter) and length and (bool(wanted.quarter) or printed.months is not None)
        )
    is_closing_month = card.kind == "annual report" and card.period_end and card.period_end.month == printed.month
    is_one_month = printed.month and not printed.day and not printed.months and not is_closing_month
    is_year = printed.months == 12 or (printed.months is None and fiscal.quarter in (None, 4) and not is_one_month)
    return year * is_year


class Matcher:
    """Scores figures against one phrase, whatever their periods."""

    def __init__(self, need: Need, glossary: Glossary, context: frozenset[str] = frozenset()) -> None:
        """`context` holds the question's words that the plan did not use. A label that has them fits better."""
        self._context = context - LIGHT
        self._phrase = need.phrase
        self._item, self._of_parent = glossary.items.get(need.item), need.of_parent
        found = term_sequence(need.phrase)
        self._own, self._sequence = frozenset(found), found
        self._concepts: list[tuple[frozenset[str], list[frozenset[str]], Entry | None]] = []
        for start, end, entry in glossary.scan(found):
            others = [frozenset(terms(name)) for name in entry.names] if entry else []
            others += [frozenset(terms(name)) for name in entry.finds] if isinstance(entry, Topic) else []
            if isinstance(entry, Item | Metric):
                # "Net income" must not stand in for "profit" inside "gross profit on ...", so keep near synonyms only.
                others = [other for other in others if len(other) >= end - start or len(found) == end - start]
            self._concepts.append((frozenset(found[start:end]), others, entry))
        self._wants_rate = bool(_ABOUT_RATES.search(need.phrase))
        self.wants_an_amount = not self._wants_rate and any(isinstance(entry, Item) for _, _, entry in self._concepts)
        self._wants_comparison = bool(_COMPARISON.search(need.phrase))
        self._bases = bases_named(need.phrase) or bases_named(" ".join(context))[:1] or ("actual",)
        self._scores: dict[Figure, float] = {}

    def score(self, figure: Figure, page_terms: frozenset[str]) -> float:
        if figure not in self._scores:
            self._scores[figure] = self._score(figure, page_terms) if self.admits(figure) else 0.0
        return self._scores[figure]

    def admits(self, figure: Figure) -> bool:
        is_the_group_s = self._of_parent and figure.statement and not is_of_the_parent(figure)
        if (figure.basis and figure.basis not in self._bases) or self._is_left_out_of(figure):
            return False
        if figure.denied & self._own and not _NEGATIVE.search(self._phrase):
            return False
        return not figure.superseded and not is_the_group_s and (self._wants_comparison or not is_comparison(figure))

    def _is_left_out_of(self, figure: Figure) -> bool:
        """A profit before tax is not the tax."""
        if not figure.in_table or not (word := _LEAVING_OUT.search(figure.row)):
            return False
        left_out = set(terms(figure.row[word.end() :]))
        return bool(self._own) and self._own <= left_out - set(terms(figure.row[: word.end()]))

    def is_twin(self, best: Figure, other: Figure) -> bool:
        """In the same row, under a header that the question does no more to rule out than the best one's."""
        same_row = (best.page, best.position[:2], best.kind) == (other.page, other.position[:2], other.kind)
        ours, theirs = label_terms(best.column), label_terms(other.column)
        is_named = (ours - theirs) & (self._own | self._context | _WHOLE) or (theirs > ours and not theirs & _WHOLE)
        is_named = is_named or is_of_the_parent(best) != is_of_the_parent(other)
        return same_row and best.fiscal == other.fiscal and not is_named and not is_comparison(other)

    def column_fit(self, figure: Figure) -> float:
        """Of a statement's columns for one period, the group's is meant unless another is named."""
        return 0.02 * bool(label_terms(figure.column) & _WHOLE) - 0.05 * (is_of_the_parent(figure) != self._of_parent)

    def _score(self, figure: Figure, page_terms: frozenset[str]) -> float:
        row, column = label_terms(figure.row) | self._own & set(terms(figure.row)), label_terms(figure.column)
        column |= self._own & set(terms(figure.column))
        parents = frozenset().union(*map(label_terms, figure.parents))
        title = label_terms(figure.title)
        is_total = figure.in_table and row - EMPTY <= {"total"} and column - LIGHT - _WHOLE <= self._own | self._context
        places = [
            (row | column, 1.0),
            (parents, 1.0 if is_total else 0.95 if figure.in_table else 0.85),
            (title, 0.92 if is_total else 0.8),
            (page_terms, 0.25 if figure.document.card.kind in REPORTS else 0.5),
        ]
        coverage, matched = self._coverage(figure, places)
        # What the labels say that the question does not.
        core = (label_terms(ASIDE.sub(" ", figure.row)) or row) - LIGHT
        in_context = (core | column | parents) & self._context - matched
        matched |= in_context
        extra = core - matched
        if not core and figure.parents and figure.in_table and not is_total:  # The heading names such a row.
            core = label_terms(figure.parents[-1]) - LIGHT
            extra = core - matched
        precision = 1 - len(extra) / len(core) if core else 1.0
        if not figure.in_table:
            precision = max(0.3, 1.0 - 0.06 * len(extra))
        is_named = (core | column - LIGHT) & matched - in_context or self._own & row
        if not is_named and not is_total and not (parents & matched and not figure.in_table):
            return 0.0
        score = coverage * (0.45 + 0.55 * precision) * (0.8 if extra & _OPPOSITES else 1.0)
        if self._item and item_rank(self._item, figure) is not None:
            score = max(score, 0.93)
        score -= 0.04 * min(3, len(column - matched - LIGHT - _WHOLE))
        score -= 0.015 * min(3, len(parents - matched - EMPTY))
        score -= 0.02 * len((row ^ self._own) & LIGHT - EMPTY) + 0.01 * len(row - core - matched - LIGHT)
        score += 0.03 * bool((column | parents) & self._own & (EMPTY | SOFT - {"total"})) + 0.015 * bool(
            column & _WHOLE
        )
        score += 0.04 * (term_sequence(ASIDE.sub(" ", figure.row)) == self._sequence) + 0.03 * bool(column & in_context)
        if "total" in self._own and figure.in_table and not row and years_in(figure.row):
            score *= 0.75  # One year of a schedule is not its total.
        score += 0.02 * min(3, len(in_context)) * figure.in_table
        score -= 0.06 * (is_of_the_parent(figure) != self._of_parent)
        if figure.kind == "percent" and not self._wants_rate:
            score = 0.6 * score if self.wants_an_amount or not figure.in_table else score - 0.12
        if figure.kind != "percent" and "percent" in self._own:
            score *= 0.7
        return score * (1.0 if figure.in_table else 0.9)

    def _coverage(self, figure: Figure, places: Sequence[tuple[frozenset[str], float]]) -> tuple[float, set[str]]:
        matched: set[str] = set()
        total = earned = 0.0
        absent = 0
        labels = places[0][0] | places[1][0]
        for own, others, entry in self._concepts:
            synonym, worth = self._synonym(figure, own, others, entry, labels, places[2])
            for term in own:
                credit = max(worth, next((credit for found, credit in places if term in found), 0.0))
                if credit < 0.9 and (kin := next((other for other in labels if _is_kin(term, other)), None)):
                    credit = 0.9
                    matched.add(kin)
                weight = 1.0 if term not in LIGHT else 0.12 if term in SOFT else 0.02
                total, earned = total + weight, earned + weight * credit
                absent += not credit and weight == 1.0
            matched |= own | synonym
        # A word that is nowhere on the page means that the page is about something else.
        return (earned / total if total else 0.0) * 0.75**absent, matched

    @staticmethod
    def _synonym(
        figure: Figure,
        own: frozenset[str],
        others: list[frozenset[str]],
        entry: Entry | None,
        labels: frozenset[str],
        title: tuple[frozenset[str], float],
    ) -> tuple[frozenset[str], float]:
        """The other words that stand for a concept here, and the credit that they earn."""
        if own <= labels:
            return frozenset(), 0.0
        if isinstance(entry, Item) and item_rank(entry, figure) is not None:
            return label_terms(figure.row), 0.95
        for found, credit in ((labels, 1.0), title):
            if synonym := next((other for other in others if other <= found), None):
                return synonym, 0.95 * credit
        return frozenset(), 0.0


@lru_cache(maxsize=65536)
def _is_kin(first: str, second: str) -> bool:
    """ "Member" and "membership", "Canada" and "Canadian"."""
    shared = max(5, min(len(first), len(second)) - 1)
    return len(first) >= shared and first[:shared] == second[:shared]


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -round(candidate.score, 3))
