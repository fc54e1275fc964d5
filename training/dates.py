"""Learn a contract's term, its own date, and when its end is right: python -m training.dates DATA WORK"""

import random
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from pincite.domain.dates import parse_date
from pincite.domain.documents import Block, Page
from pincite.domain.matter import KeyDate
from pincite.inference.trained import Provenance
from pincite.matter.amending.binding import unbound
from pincite.matter.contract_dates import mentions_in
from pincite.matter.counting import Period, last_day, written
from pincite.matter.in_force import InForce
from pincite.matter.structure import split_paragraphs
from pincite.matter.term import Sentence, named_dates, reckon, sentences_of, term_candidates
from pincite.matter.wording import MODEL, Wording
from training.papers import QUESTIONS, contracts, plain_words, text_pages
from training.saving import save

PARTS = ("term", "effective")
_FOLDS = 5
_WRITTEN_CONTRACTS = 240
_WRITTEN_WEIGHT = 0.3
_LENGTHS = {"two years": 24, "ten years": 120, "36 months": 36, "three (3) years": 36, "twelve months": 12}
_FEWEST_CONTRACTS = 4
_THRESHOLDS = {"term": 0.03, "sure term": 0.3, "date": 0.05, "sure date": 0.4, "end": 0.5, "sure end": 0.7}
Labels = list[dict[str, Any]]
Paper = tuple[list[Sentence], Labels]
Part = tuple[tuple[str, ...], np.ndarray]


class Example(NamedTuple):
    contract: int
    features: set[str]
    is_right: bool


class Outcome(NamedTuple):
    contract: int
    signs: Mapping[str, float]
    is_right: bool
    is_written: bool
    is_dated: bool
    """Its labels give the day on which it ends."""


def labelled_day(labels: Labels, category: str) -> date | None:
    return parse_date(_answer(labels, category), False)


def paper(pages: Sequence[Page], labels: Labels) -> Paper:
    return sentences_of(InForce(split_paragraphs("", unbound(pages)[0]), (), date.max)), labels


def examples(number: int, sentences: list[Sentence], labels: Labels) -> Iterator[tuple[str, Example]]:
    wanted = _term_shingles(labels)
    for _, text, _, features in term_candidates(sentences):
        yield "term", Example(number, features, _gives_the_term(text, wanted))
    made, effective = labelled_day(labels, "Agreement Date"), labelled_day(labels, "Effective Date")
    for mention in mentions_in([sentence.paragraph.text for sentence in sentences]):
        if mention.day:
            yield "effective", Example(number, mention.features, mention.day == (effective or made))


def written_contracts() -> Iterator[Paper]:
    """Short ones, put together from model-written sentences and labelled like the public ones."""
    sentences = tomllib.loads((QUESTIONS / "contract_terms.toml").read_text(encoding="utf-8"))
    chance = random.Random(26)
    for number in range(_WRITTEN_CONTRACTS):
        day = date(2005, 1, 1) + timedelta(chance.randrange(7000))
        days = {"day": day, "other": day - timedelta(chance.randint(30, 900)), "later": day + timedelta(900)}
        length, months = chance.choice(list(_LENGTHS.items()))
        values = {name: written(own) for name, own in days.items()} | {"length": length}
        # In turn, so that a fold holds out wordings as well as contracts.
        term = sentences["terms"][number % len(sentences["terms"])]
        end = days["later"] if "{later}" in term else last_day(day, Period(months, "month"))
        others = chance.sample(sentences["other_lengths"][number % _FOLDS :: _FOLDS], 3)
        has_term = number % 7 > 1
        body = [*[term] * has_term, *chance.sample(sentences["other_dates"], 2), *others]
        chance.shuffle(body)
        lines = [chance.choice(sentences["openings"]), *(f"{at}.1 {text}" for at, text in enumerate(body, 1))]
        labels: list[dict[str, Any]] = [
            *[{"category": "Expiration Date", "clauses": [term.format_map(values)], "answer": str(end)}] * has_term,
            {"category": "Agreement Date", "answer": day.isoformat()},
        ]
        yield paper([Page(1, tuple(Block(line.format_map(values)) for line in lines))], labels)


def fit(rows: list[Example]) -> Part:
    """Only features that several contracts have, so that none is learnt by its names."""
    holders: dict[str, set[int]] = {}
    for row in rows:
        for feature in row.features:
            holders.setdefault(feature, set()).add(row.contract)
    names = tuple(sorted(feature for feature, own in holders.items() if len(own) >= _FEWEST_CONTRACTS))
    table = CountVectorizer(analyzer=list, vocabulary=names).transform([row.features for row in rows])
    model = LogisticRegression(C=0.2, max_iter=500).fit(table, [row.is_right for row in rows])
    kept = np.flatnonzero(np.abs(model.coef_[0]) > 0.02)
    return tuple(names[at] for at in kept), np.array([model.intercept_[0], *model.coef_[0][kept]], np.float32)


def fit_end(rows: list[Outcome]) -> Part:
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform([row.signs for row in rows])
    weights = [_WRITTEN_WEIGHT if row.is_written else 1 for row in rows]
    model = LogisticRegression(C=0.3, max_iter=500).fit(table, [row.is_right for row in rows], weights)
    return tuple(vectorizer.feature_names_), np.array([model.intercept_[0], *model.coef_[0]], np.float32)


def wording(parts: Mapping[str, Part]) -> Wording:
    return Wording({p: (float(w[0]), dict(zip(names, w[1:].tolist(), strict=True))) for p, (names, w) in parts.items()})


def is_right(end: KeyDate, start: KeyDate | None, labels: Labels) -> bool | None:
    """None if the labels give no day, but agree with the sentence and the start from which one was counted."""
    if wanted := labelled_day(labels, "Expiration Date"):
        return abs((end.date - wanted).days) <= 1
    answer = _answer(labels, "Expiration Date").lower()
    is_from_its_start = not start or start.date in (
        labelled_day(labels, f"{w} Date") for w in ("Agreement", "Effective")
    )
    is_its_sentence = any(_gives_the_term(c.quote or "", _term_shingles(labels)) for c in end.citations)
    is_its_month = answer.lstrip("0").startswith(f"{end.date.month}/")
    return None if is_its_sentence and (is_from_its_start or is_its_month) and answer != "perpetual" else False


def outcomes(papers: list[Paper], public: int, rows: Mapping[str, list[Example]]) -> Iterator[Outcome]:
    """The end of each contract, as worked out by models that have not seen it."""
    for fold in range(_FOLDS):
        model = wording({part: fit([r for r in own if r.contract % _FOLDS != fold]) for part, own in rows.items()})
        for number in range(fold, len(papers), _FOLDS):
            sentences, labels = papers[number]
            found = reckon(sentences, named_dates(sentences), model)
            if found and found.end and (verdict := is_right(found.end, found.start, labels)) is not None:
                is_dated = bool(labelled_day(labels, "Expiration Date"))
                yield Outcome(number, found.signs, verdict, number >= public, is_dated)


def held_out_chances(rows: list[Outcome]) -> list[float]:
    models = [wording({"end": fit_end([r for r in rows if r.contract % _FOLDS != fold])}) for fold in range(_FOLDS)]
    return [models[row.contract % _FOLDS].chance("end", row.signs) for row in rows]


def _answer(labels: Labels, category: str) -> str:
    return next((label["answer"] or "" for label in labels if label["category"] == category), "")


def _term_shingles(labels: Labels) -> set[tuple[str, ...]]:
    clauses = (clause for label in labels if label["category"] == "Expiration Date" for clause in label["clauses"])
    return {run for clause in clauses for run in _shingles(clause)}


def _gives_the_term(text: str, wanted: set[tuple[str, ...]]) -> bool:
    own = _shingles(text)
    return len(own & wanted) > 0.5 * min(len(own), len(wanted)) > 0


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = plain_words(text)
    return {tuple(words[at : at + 3]) for at in range(len(words) - 2)}


def main() -> None:
    public = [paper(text_pages(one["text"], Path(sys.argv[2])), one["labels"]) for one in contracts(Path(sys.argv[1]))]
    papers = [*public, *written_contracts()]
    rows: dict[str, list[Example]] = {part: [] for part in PARTS}
    for number, (sentences, labels) in enumerate(papers):
        for part, example in examples(number, sentences, labels):
            rows[part].append(example)
    ends = list(outcomes(papers, len(public), rows))
    scores = Counter(
        f"{'dated' if row.is_dated else 'undated'}, {'right' if row.is_right else 'wrong'}, "
        f"{'given' if chance >= _THRESHOLDS['end'] else 'withheld'}"
        for row, chance in zip(ends, held_out_chances(ends), strict=True)
        if not row.is_written
    )
    fitted = {part: fit(own) for part, own in rows.items()} | {"end": fit_end(ends)}
    manifest = Provenance(
        "Which sentence gives a contract's term, on which day it takes effect, and whether the end is then right.",
        "training/dates.py",
        ("CUAD v1 (The Atticus Project), CC BY 4.0", "training/questions/contract_terms.toml, model-written"),
        dict(sorted(scores.items())),
        _THRESHOLDS,
        {part: names for part, (names, _) in fitted.items()},
    )
    save(MODEL, {part: weights for part, (_, weights) in fitted.items()}, manifest)
    print(manifest.scores)


if __name__ == "__main__":
    main()
