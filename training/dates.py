"""Learn which sentence gives a contract's term, and which date is its own: python -m training.dates DATA WORK"""

import random
import sys
import tomllib
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from pincite.domain.dates import parse_date
from pincite.domain.documents import Block, Page
from pincite.inference.trained import Provenance
from pincite.matter.contract_dates import mentions_in
from pincite.matter.counting import written
from pincite.matter.in_force import InForce
from pincite.matter.key_dates import sentences_of, term_candidates
from pincite.matter.structure import split_paragraphs
from pincite.matter.wording import MODEL
from pincite.readers.text.plain import read_plain
from training.papers import QUESTIONS, as_saved, contracts, plain_words
from training.saving import save

PARTS = ("term", "effective")
_FOLDS = 5
_WRITTEN_CONTRACTS = 150
_FEWEST_CONTRACTS = 4
_THRESHOLDS = {"term": 0.03, "sure term": 0.3, "date": 0.05, "sure date": 0.4}


class Example(NamedTuple):
    contract: int
    features: set[str]
    is_right: bool


def labelled_day(labels: list[dict[str, Any]], category: str) -> date | None:
    answer = next((label["answer"] or "" for label in labels if label["category"] == category), "")
    return parse_date(answer, False)


def examples(number: int, pages: tuple[Page, ...], labels: list[dict[str, Any]]) -> Iterator[tuple[str, Example]]:
    sentences = sentences_of(InForce(split_paragraphs("", pages), (), date.max))
    clauses = [c for label in labels if label["category"] == "Expiration Date" for c in label["clauses"]]
    wanted = {run for clause in clauses for run in _shingles(clause)}
    for _, text, _, features in term_candidates(sentences):
        own = _shingles(text)
        yield "term", Example(number, features, len(own & wanted) > 0.5 * min(len(own), len(wanted)) > 0)
    made, effective = labelled_day(labels, "Agreement Date"), labelled_day(labels, "Effective Date")
    for mention in mentions_in([sentence.paragraph.text for sentence in sentences]):
        if mention.day:
            yield "effective", Example(number, mention.features, mention.day == (effective or made))


def written_contracts() -> Iterator[tuple[tuple[Page, ...], list[dict[str, Any]]]]:
    """Short ones, put together from model-written sentences and labelled like the public ones."""
    sentences = tomllib.loads((QUESTIONS / "contract_terms.toml").read_text(encoding="utf-8"))
    chance = random.Random(26)
    for _ in range(_WRITTEN_CONTRACTS):
        day = date(2005, 1, 1) + timedelta(chance.randrange(7000))
        days = {"day": day, "other": day - timedelta(chance.randint(30, 900)), "later": day + timedelta(900)}
        length = chance.choice(["two years", "ten years", "36 months", "three (3) years", "twelve months"])
        values = {name: written(own) for name, own in days.items()} | {"length": length}
        term = chance.choice(sentences["terms"])
        body = [term, *chance.sample(sentences["other_dates"], 2), *chance.sample(sentences["other_lengths"], 3)]
        chance.shuffle(body)
        lines = [chance.choice(sentences["openings"]), *(f"{at}.1 {text}" for at, text in enumerate(body, 1))]
        labels: list[dict[str, Any]] = [
            {"category": "Expiration Date", "clauses": [term.format_map(values)]},
            {"category": "Agreement Date", "answer": day.isoformat()},
        ]
        yield (Page(1, tuple(Block(line.format_map(values)) for line in lines)),), labels


def fit(rows: list[Example]) -> tuple[tuple[str, ...], np.ndarray]:
    """Only features that several contracts have, so that none is learnt by its names."""
    holders: dict[str, set[int]] = {}
    for row in rows:
        for feature in row.features:
            holders.setdefault(feature, set()).add(row.contract)
    names = tuple(sorted(feature for feature, own in holders.items() if len(own) >= _FEWEST_CONTRACTS))
    table = CountVectorizer(analyzer=list, vocabulary=names).transform([row.features for row in rows])
    model = LogisticRegression(C=0.5, max_iter=500).fit(table, [row.is_right for row in rows])
    kept = np.flatnonzero(np.abs(model.coef_[0]) > 0.02)
    return tuple(names[at] for at in kept), np.array([model.intercept_[0], *model.coef_[0][kept]], np.float32)


def first_is_right(rows: list[Example], public: int) -> float:
    """Of the public contracts, the share whose likeliest candidate is right, by a model that has not seen them."""
    best: dict[int, tuple[float, bool]] = {}
    for fold in range(_FOLDS):
        names, (_, *weights) = fit([row for row in rows if row.contract % _FOLDS != fold])
        weight = dict(zip(names, weights, strict=True))
        for row in (row for row in rows if row.contract % _FOLDS == fold):
            scored = sum(weight.get(feature, 0) for feature in row.features), row.is_right
            best[row.contract] = max(best.get(row.contract, scored), scored)
    answerable = {row.contract for row in rows if row.is_right and row.contract < public}
    return round(float(np.mean([best[number][1] for number in answerable])), 3)


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = plain_words(text)
    return {tuple(words[at : at + 3]) for at in range(len(words) - 2)}


def main() -> None:
    rows: dict[str, list[Example]] = {part: [] for part in PARTS}
    public = [(read_plain(as_saved(one["text"])).pages, one["labels"]) for one in contracts(Path(sys.argv[1]))]
    for number, (pages, labels) in enumerate([*public, *written_contracts()]):
        for part, example in examples(number, pages, labels):
            rows[part].append(example)
    fitted = {part: fit(own) for part, own in rows.items()}
    manifest = Provenance(
        "Which sentence gives a contract's term, and on which day it takes effect.",
        "training/dates.py",
        ("CUAD v1 (The Atticus Project), CC BY 4.0", "training/questions/contract_terms.toml, model-written"),
        {f"{part}: the likeliest is right": first_is_right(own, len(public)) for part, own in rows.items()},
        _THRESHOLDS,
        {part: names for part, (names, _) in fitted.items()},
    )
    save(MODEL, {part: weights for part, (_, weights) in fitted.items()}, manifest)
    print(manifest.scores)


if __name__ == "__main__":
    main()
