"""Learn which names in a contract's opening are its parties: python -m training.parties DATA WORK"""

import random
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from pincite.readers.cards.party_candidates import Candidate, Opening
from pincite.readers.cards.preamble import (
    WEIGHTS,
    Model,
    Regression,
    checksum,
    chosen,
    front_matter,
    shortlist,
    signatures_in,
)
from pincite.retrieval.names import party_key
from training.papers import QUESTIONS, contracts, text_pages

_FOLDS = 5
_WRITTEN_OPENINGS = 160
_FEWEST_CONTRACTS = 4
_DESCRIPTION = re.compile(r"(?i)[\"“]|\( ?(?:the\b|[\"“]|formerly)| and its |, an? | d/?b/?a | doing business ")


class Example(NamedTuple):
    candidates: list[Candidate]
    parties: set[str]


def labelled_parties(labels: list[dict[str, Any]]) -> set[str]:
    """The labels mark each party's short forms too, and their answer puts those in quotes."""
    names: set[str] = set()
    for label in (label for label in labels if label["category"] == "Parties"):
        answer = label["answer"] or ""
        short = {party_key(word) for word in re.findall(r"[\"“]([^\"“”()]+)[\"”]", answer)}
        names |= {party_key(_DESCRIPTION.split(part)[0]) for part in answer.split(";")} - short
        names |= {party_key(words) for words in label["clauses"] if len(words.split()) > 1} - short
        names |= {party_key(words) for words in label["clauses"] if party_key(words) != "".join(words.lower().split())}
    return names - {""}


def written_openings() -> Iterator[Example]:
    parts = tomllib.loads((QUESTIONS / "contract_openings.toml").read_text(encoding="utf-8"))
    chance = random.Random(26)

    def word() -> str:
        return "".join(chance.choice("bdfhklmnprstw") + chance.choice("aeiou") for _ in range(3)).title()

    def company() -> str:
        return " ".join(filter(None, [word(), chance.choice(parts["trades"]), chance.choice(parts["forms"])]))

    def address() -> str:
        return f"{chance.randint(1, 90)} {word()} {chance.choice(parts['streets'])}, {word()}"

    for _ in range(_WRITTEN_OPENINGS):
        case = str.upper if chance.random() < 0.3 else str
        a, b = case(company()), case(company() if chance.random() < 0.85 else f"{word()} {word()}")
        values = dict(zip("rs", chance.choice(parts["roles"]), strict=True))
        values |= {"a": a, "b": b, "x": company(), "p": f"{word()} {word()}", "address": address()}
        values |= {"address2": address(), "title": case(chance.choice(parts["titles"])), "day": "3 March 2021"}
        text = f"{chance.choice(parts['openings'])}\n{chance.choice(parts['bodies'])}".format_map(values)
        signed = chance.choice(["", f"{a} {b} {values['p']}"])
        yield Example(list(Opening(text, signed).candidates()), {party_key(a), party_key(b)})


class Table:
    """Only features that several contracts have, so that no party is learnt by its name."""

    def __init__(self, examples: list[Example]) -> None:
        holders = Counter(f for one in examples for f in set[str]().union(*(c.features for c in one.candidates)))
        self.names = sorted(feature for feature, number in holders.items() if number >= _FEWEST_CONTRACTS)
        rows = [(number, one, c) for number, one in enumerate(examples) for c in one.candidates]
        vectorizer = CountVectorizer(analyzer=list, vocabulary=self.names, dtype=np.float64)
        self.cells = vectorizer.transform([c.features for _, _, c in rows])
        self.contract = np.array([number for number, _, _ in rows])
        self.party = [(n, key) if (key := party_key(c.name)) in one.parties else None for n, one, c in rows]
        self.is_party = np.array([party is not None for party in self.party])

    def fit(self, rows: np.ndarray, strength: float) -> LogisticRegression:
        model = LogisticRegression(C=strength, solver="liblinear", tol=1e-3, intercept_scaling=5, random_state=0)
        return model.fit(self.cells[rows], self.is_party[rows])

    def fit_to_introductions(self, is_used: np.ndarray) -> LogisticRegression:
        """A party is named often and introduced once, so later rounds learn only from its likeliest mention."""
        best = {party: at for at, party in reversed(list(enumerate(self.party))) if party}
        rows = ~self.is_party & (np.arange(len(self.party)) % 4 == 0)
        for _ in range(3):
            rows[list(best.values())] = True
            model = self.fit(rows & is_used, 0.5)
            odds = model.decision_function(self.cells)
            best = {party: at for at in np.argsort(odds).tolist() if (party := self.party[at])}
            rows = ~self.is_party & (odds > -8)
        return model

    def regression(self, model: LogisticRegression) -> Regression:
        weights = zip(self.names, model.coef_[0].tolist(), strict=True)
        return Regression(round(float(model.intercept_[0]), 2), {n: round(w, 2) for n, w in weights if abs(w) > 0.02})


def train(examples: list[Example]) -> tuple[Regression, Regression, list[list[Candidate]]]:
    """The two regressions, and each example's parties as chosen by a pair that was fitted to the other folds."""
    mentions = Table(examples)
    odds = np.zeros(len(mentions.contract))
    for fold in range(_FOLDS):
        is_held = mentions.contract % _FOLDS == fold
        odds[is_held] = mentions.fit_to_introductions(~is_held).decision_function(mentions.cells[is_held])
    listed = [
        Example(shortlist(zip(odds[mentions.contract == number].tolist(), candidates, strict=True)), parties)
        for number, (candidates, parties) in enumerate(examples)
    ]
    names = Table(listed)
    folds = [names.regression(names.fit(names.contract % _FOLDS != fold, 0.3)) for fold in range(_FOLDS)]
    return (
        mentions.regression(mentions.fit_to_introductions(mentions.contract >= 0)),
        names.regression(names.fit(names.contract >= 0, 0.3)),
        [chosen(one.candidates, folds[number % _FOLDS]) for number, one in enumerate(listed)],
    )


def main() -> None:
    public = []
    for one in contracts(Path(sys.argv[1])):
        pages = text_pages(one["text"], Path(sys.argv[2]))
        candidates = Opening(front_matter(pages), signatures_in(pages)).candidates()
        public.append(Example(list(candidates), labelled_parties(one["labels"])))
    alone, together, found = train([*public, *written_openings()])
    named = [party_key(party.name) in one.parties for one, own in zip(public, found, strict=False) for party in own]
    scores = {"parties named": len(named), "exactly as labelled": sum(named)}
    data = "CUAD v1 (The Atticus Project), CC BY 4.0", "training/questions/contract_openings.toml, model-written"
    model = Model("training/parties.py", data, scores, alone, together, checksum(alone, together))
    WEIGHTS.write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n")
    print(scores)


if __name__ == "__main__":
    main()
