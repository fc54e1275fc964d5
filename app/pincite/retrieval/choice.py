"""Choose the documents first: who, which period, what kind."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from pincite.domain.documents import Card
from pincite.domain.library import Document
from pincite.domain.periods import Period
from pincite.retrieval.question import Question
from pincite.retrieval.terms import terms

REPORTS = ("annual report", "quarterly report", "earnings release", "current report")
_KINDS_NAMED = (
    ("current report", re.compile(r"\b8-?k\b|current report", re.I)),
    ("annual report", re.compile(r"\b10-?k\b|annual report", re.I)),
    ("quarterly report", re.compile(r"\b10-?q\b|quarterly report", re.I)),
    ("earnings release", re.compile(r"earnings (?:release|report|call)|press release", re.I)),
    ("contract", re.compile(r"\b(?:agreement|contract|lease)\b", re.I)),
    ("handbook", re.compile(r"\b(?:handbook|policy)\b", re.I)),
)


def choose_documents(question: Question, documents: Sequence[Document]) -> list[tuple[Document, float]]:
    """The documents that the question may mean, each with how well it fits, best first. The best has fit 1."""
    named = [{document.name for document in mention.documents} for mention in question.mentions]
    times_named = Counter(name for names in named for name in names)
    candidates = [d for d in documents if d.name in times_named] or list(documents)
    period = max(question.periods, key=lambda period: period.order, default=None)
    latest = max((d.card.fiscal_year or 0 for d in candidates if d.card.kind == "annual report"), default=0)
    kinds = [kind for kind, pattern in _KINDS_NAMED if pattern.search(question.text)]
    topic = set(terms(question.topic))
    fits = []
    for document in candidates:
        card = document.card
        fit = period_fit(card, period) if period and period.year else _recency(card, latest, bool(named))
        if card.kind in kinds:
            fit *= 1.6 if card.kind in REPORTS else 1.25
        if card.kind not in REPORTS:
            fit *= 1 + 0.1 * min(3, len(topic.intersection(_name_terms(card.title, document.name))))
        # A contract between two named parties fits better than each party's other papers.
        fits.append(fit * times_named.get(document.name, 1))
    best = max(fits, default=1.0)
    return sorted(((d, fit / best) for d, fit in zip(candidates, fits, strict=True)), key=lambda pair: -pair[1])


@lru_cache(maxsize=200_000)
def _name_terms(title: str, name: str) -> tuple[str, ...]:
    """Every question goes through every name. Cut at the slashes, most parts of one have been seen before."""
    return terms(f"{title} {name.replace('/', ' ')}")


def period_fit(card: Card, period: Period) -> float:
    """How likely a document is to be the source for a period."""
    if period.year is None or card.fiscal_year is None:
        return 0.8
    end = card.period_end
    if period.month and end and (end.year, end.month) == (period.year, period.month):
        return 1.5 if period.day in (None, end.day) else 1.1
    later = card.fiscal_year - period.year
    by_year = {0: 1.0, 1: 0.6, 2: 0.45, -1: 0.3}.get(later, 0.2 if later > 0 else 0.1 + 0.001 * later)
    if later == -1 and end and end.year == period.year:
        by_year = 0.85  # Outsiders name a year by its end, whatever the company calls it.
    if card.kind not in REPORTS:
        return max(by_year, 0.5)
    quarter = period.quarter or (period.months // 3 if period.months in (6, 9) else None)
    if quarter:
        covered = card.quarter or (4 if card.kind == "annual report" else None)
        return by_year * (1.0 if card.quarter == quarter else 0.7 if covered == quarter else 0.45)
    return by_year * (1.0 if card.kind == "annual report" else 0.85 if card.quarter == 4 else 0.6)


def _recency(card: Card, latest: int, about_one_party: bool) -> float:
    """With no period named, the present is meant."""
    if card.kind not in REPORTS or card.fiscal_year is None:
        return 1.0
    age = max(0, latest - card.fiscal_year)
    if not about_one_party:
        return max(0.8, 0.95 - 0.03 * age)
    return (1.0 if card.kind == "annual report" else 0.9) * max(0.4, 0.8**age)
