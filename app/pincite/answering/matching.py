"""How well a figure fits a need: by its labels, and by its period."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from pincite.answering.figures import Figure
from pincite.answering.formula import Need
from pincite.answering.vocabulary import NEUTRAL
from pincite.domain.periods import MONTH, YEAR, Period
from pincite.readers.tables.context import units_note
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.glossary import Glossary, Item, Metric
from pincite.retrieval.terms import stems, terms

SURE, PLAUSIBLE = 0.8, 0.5

_PERIOD_WORDS = re.compile(
    rf"\b(?:{MONTH}(?: \d\d?\b)?|\d\d? (?={MONTH})|(?:FY|F) ?\d+|{YEAR}|Q[1-4]|(?:\w+|\d+)[ -](?:months|weeks)"
    r"|(?:first|second|third|fourth)(?: quarter|$)|ended|ending|fiscal|years?|unaudited|restated|revised|notes? \d+)\b",
    re.I,
)
_ASIDE = re.compile(r"\([^()]*\)")
_LIGHT = NEUTRAL | frozenset(stems(["total", "net", "expense", "expenses", "cost", "costs", "all"]))
_WHOLE = frozenset(stems("total consolidated worldwide amount reported gaap".split()))
_OPPOSITES = frozenset(
    stems(
        ["non", "gross", "adjusted", "diluted", "basic", "deferred", "current", "accumulated", "percentage", "percent"]
    )
)
_ABOUT_RATES = re.compile(r"%|percent|\brates?\b|margin|ratio|growth|yield|share of|return|mix|change", re.I)
_COMPARISON_COLUMN = re.compile(r"change|varian|increase|decrease|\bvs\b|growth|better|∆|Δ", re.I)


class Candidate(NamedTuple):
    figure: Figure
    score: float


@lru_cache(maxsize=16384)
def plain_label(label: str) -> str:
    """The form that the glossary's patterns are written against."""
    while _ASIDE.search(label):
        label = _ASIDE.sub(" ", label)
    label = re.sub(r"['’]", "", label.lower().replace("&", " and "))
    return " ".join(re.sub(r"[\W_]+", " ", label).split())


@lru_cache(maxsize=16384)
def label_terms(label: str) -> frozenset[str]:
    note = units_note(label)
    return frozenset(_terms(_PERIOD_WORDS.sub(" ", label.replace(note, " ") if note else label)))


def _terms(text: str) -> tuple[str, ...]:
    return terms(re.sub(r"%|percentage", " percent ", text, flags=re.I))


def item_rank(item: Item, figure: Figure) -> int | None:
    """Which of an item's patterns names the figure's row, if any does."""
    parent = plain_label(figure.parents[-1]) if figure.parents else ""
    label = plain_label(figure.row)
    labels = [label] if label and label != "total" else [f"total {parent}"]
    if item.kind == "per_share":
        labels = [f"{parent} {label}"]
    elif label in ("net", "total net"):
        labels = [f"{parent} net"]
    labels.append(f"under {parent} {label}")
    if figure.kind != item.kind:
        return None
    return next((rank for rank, row in enumerate(item.rows) for text in labels if re.fullmatch(row, text)), None)


def is_part(item: Item, figure: Figure) -> bool:
    label, parent = plain_label(figure.row), plain_label(" ".join(figure.parents[-1:]))
    return bool(item.parts and (re.fullmatch(item.parts, label) or re.fullmatch(item.parts, f"under {parent} {label}")))


def period_score(wanted: Period, figure: Figure) -> float:
    """1 for the period asked; less where that takes an assumption; 0 for any other."""
    printed, fiscal, card = figure.period, figure.fiscal, figure.document.card
    if not wanted:
        return 1.0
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
        is_flow = figure.statement in ("income", "cash_flow")
        length = printed.months == wanted.months or (printed.months is None and (not is_flow or card.quarter == 1))
        return year * (
            wanted.quarter in (None, quarter) and length and (bool(wanted.quarter) or printed.months is not None)
        )
    is_one_month = printed.month and not printed.day and not printed.months
    is_year = printed.months == 12 or (printed.months is None and fiscal.quarter in (None, 4) and not is_one_month)
    return year * is_year


class Matcher:
    """Scores figures against one need's phrase."""

    def __init__(self, need: Need, glossary: Glossary) -> None:
        self._need = need
        self._item = glossary.items.get(need.item)
        found = _terms(need.phrase)
        self._own = frozenset(found)
        self._concepts: list[tuple[frozenset[str], list[frozenset[str]]]] = []
        for start, end, entry in glossary.scan(found):
            others = [frozenset(terms(name)) for name in entry.names] if entry else []
            if isinstance(entry, Item | Metric):
                # "Net income" must not stand in for "profit" inside "gross profit on ...", so keep near synonyms only.
                others = [other for other in others if len(other) >= end - start or len(found) == end - start]
            self._concepts.append((frozenset(found[start:end]), others))
        self._wants_rate = bool(_ABOUT_RATES.search(need.phrase))

    def score(self, figure: Figure, page_terms: frozenset[str]) -> float:
        is_comparison = _COMPARISON_COLUMN.search(figure.column) and not _COMPARISON_COLUMN.search(self._need.phrase)
        if is_comparison or figure.superseded:
            return 0.0
        row, column = label_terms(figure.row) | self._own & set(terms(figure.row)), label_terms(figure.column)
        parents = frozenset().union(*map(label_terms, figure.parents))
        title = label_terms(figure.title)
        is_total = figure.in_table and row <= {"total"} and column - _LIGHT <= self._own
        places = [
            (row | column, 1.0),
            (parents, 1.0 if is_total else 0.95),
            (title, 0.92 if is_total else 0.8),
            (page_terms, 0.25 if figure.document.card.kind in REPORTS else 0.5),
        ]
        coverage, matched = self._coverage(places)
        # What the labels say that the question does not.
        core = (label_terms(_ASIDE.sub(" ", figure.row)) or row) - _LIGHT
        extra = core - matched
        precision = 1 - len(extra) / len(core) if core else 1.0
        if not figure.in_table:
            precision = 1.0 - 0.06 * len(extra)
            coverage = coverage if self._own - _LIGHT <= matched & (row | title) else 0.0
        if not core & matched and not (column - _LIGHT) & matched and not is_total and not self._own & row:
            return 0.0
        score = coverage * (0.45 + 0.55 * precision) * (0.8 if extra & _OPPOSITES else 1.0)
        if self._item and item_rank(self._item, figure) is not None:
            score = max(score, 0.93)
        score -= 0.04 * min(3, len(column - matched - _LIGHT)) + 0.015 * min(3, len(parents - matched - NEUTRAL))
        score -= 0.02 * len((row ^ self._own) & _LIGHT - NEUTRAL) + 0.01 * len(row - core - matched - _LIGHT)
        if figure.kind == "percent" and not self._wants_rate:
            score -= 0.12
        if figure.kind != "percent" and "percent" in self._own:
            score *= 0.7
        return score * (1.0 if figure.in_table else 0.9)

    def is_twin(self, best: Figure, other: Figure) -> bool:
        """In the same row, under a header that the question does no more to rule out than the best one's."""
        same_row = (best.page, best.position[:2], best.kind) == (other.page, other.position[:2], other.kind)
        ours, theirs = label_terms(best.column), label_terms(other.column)
        is_named = (ours - theirs) & (self._own | _WHOLE)
        return same_row and best.fiscal == other.fiscal and not is_named and not _COMPARISON_COLUMN.search(other.column)

    def _coverage(self, places: Sequence[tuple[frozenset[str], float]]) -> tuple[float, set[str]]:
        matched: set[str] = set()
        total = earned = 0.0
        absent = 0
        labels = places[0][0] | places[1][0]
        for own, others in self._concepts:
            synonym = next((other for other in others if other <= labels and not own <= labels), None)
            for term in own:
                credit = 0.95 if synonym else next((credit for found, credit in places if term in found), 0.0)
                weight = 1.0 if term not in _LIGHT else 0.1 if credit > 0.9 or term not in NEUTRAL else 0.0
                weight *= 0.2 if term in _LIGHT and term != "total" else 1.0
                total, earned = total + weight, earned + weight * credit
                absent += not credit and weight == 1.0
            matched |= synonym or own
        # A word that is nowhere on the page means that the page is about something else.
        return (earned / total if total else 0.0) * 0.75**absent, matched


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -round(candidate.score, 3))
