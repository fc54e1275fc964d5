"""Fits the matcher that tells whether a user's column means the same as a trained one."""

import random
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from sklearn.linear_model import LogisticRegression

from pincite.inference.catalogue import OWN_EMBEDDER
from pincite.inference.models import load_embedder
from pincite.inference.trained import Provenance
from pincite.retrieval.terms import terms
from pincite.review.matching import (
    MATCHER,
    Nearest,
    chance_of_same,
    nearest,
    polarity_features,
    wording_hash,
)
from pincite.review.ngrams import BUCKETS, Hashes, hashed, ngrams, within
from training.column_topics import TAUGHT
from training.papers import QUESTIONS, records
from training.saving import save

_SAME = 0.4
_FOLDS = 4
_RIDGE = 0.4
_OTHER = len(TAUGHT)
_NUMBERS = {one.key: at for at, one in enumerate(TAUGHT)}
_SENSES = list(dict.fromkeys(one.sense for one in TAUGHT))
_FILLED_EACH = 3
_NDA_SUBJECTS = ("the recipient", "the receiving party", "a party")
_SUBJECTS = ("a party", "either party", "one of the parties")
_ALLOWING = (
    "May {who} {act}?",
    "Can {who} {act}?",
    "Is {who} allowed to {act}?",
    "Is {who} permitted to {act}?",
    "Is {who} free to {act}?",
    "Does the agreement let {who} {act}?",
    "Does {who} have the right to {act}?",
    "Does the contract allow {who} to {act}?",
    "Is {who} entitled to {act}?",
)
_FORBIDDING = (
    "Is {who} forbidden to {act}?",
    "Is it prohibited for {who} to {act}?",
    "Does {who} agree not to {act}?",
    "Does the agreement forbid {who} to {act}?",
    "Must {who} not {act}?",
    "Is {who} barred, so that it cannot {act}?",
    "Is {who} not allowed to {act}?",
    "Is {who} restricted in its freedom to {act}?",
    "Does the contract prevent or prohibit an attempt by {who} to {act}?",
)
_HAVING = (
    "Is there {term}?",
    "Does the agreement contain {term}?",
    "Does the contract include {term}?",
    "Does it provide for {term}?",
)
_LACKING = (
    "Is there no {term}?",
    "No {term}",
    "Does the agreement lack {term}?",
    "Is the contract without {term}?",
    "Does it omit {term}?",
)
Arrays = dict[str, NDArray[Any]]


class Wording(NamedTuple):
    question: str
    topic: int
    is_same: bool = True
    is_filled_in: bool = False
    """Made from a template, so it is not scored."""


def wordings(data: Path) -> list[Wording]:
    found = [
        Wording(row["question"], _NUMBERS.get(row["kind"].lstrip("!"), _OTHER), not row["kind"].startswith("!"))
        for row in records(QUESTIONS / "columns.jsonl")
    ]
    statements = dict.fromkeys(row["statement"] for row in records(data / "training/nda_evidence.jsonl.gz"))
    found += [Wording(text, _NUMBERS[f"nda{at}"], is_filled_in=True) for at, text in enumerate(statements)]
    return list({wording_hash(one.question): one for one in (*found, *_written())}.values())


def _written() -> Iterator[Wording]:
    seeded, topic = random.Random(0), _OTHER
    for line in (QUESTIONS / "column_wordings.txt").read_text().splitlines():
        mark, _, rest = line.partition(" ")
        topic = _NUMBERS[rest] if mark == "=" else topic
        for text in rest.split(" | ") if mark not in "#=" else ():
            if mark in "+-?":
                yield Wording(text, _OTHER if mark == "?" else topic, mark != "-")
                continue
            sides = (_ALLOWING, _FORBIDDING) if mark == "do" else (_HAVING, _LACKING)
            same, opposite = sides[::-1] if mark == "do" and TAUGHT[topic].sense == "ban" else sides
            subjects = _NDA_SUBJECTS if TAUGHT[topic].key.startswith("nda") else _SUBJECTS
            for templates, count in ((same, _FILLED_EACH), (opposite, _FILLED_EACH - 1)):
                for template in seeded.sample(templates, count):
                    question = template.format(who=seeded.choice(subjects), act=text, term=_after(template, text))
                    yield Wording(question, topic, templates is same, is_filled_in=True)


def _after(template: str, term: str) -> str:
    return term.removeprefix("a ").removeprefix("an ") if "no {term}" in template.lower() else term


def _indicators(features: Sequence[Hashes], fewest: int) -> tuple[Any, Hashes]:
    """A column for each feature that enough wordings have."""
    rows = np.repeat(np.arange(len(features)), [len(one) for one in features])
    matrix = sparse.csr_matrix(
        (np.ones(len(rows), np.float32), (rows, np.concatenate(features))), (len(features), BUCKETS)
    )
    used = np.flatnonzero(np.bincount(matrix.indices, minlength=BUCKETS) >= fewest)
    return matrix[:, used], used.astype(np.uint32)


def _subjects(rows: Sequence[Wording], vectors: NDArray[Any]) -> Arrays:
    """Ridge regression on the embedder's vector and the words, for each topic and for none."""
    features = [np.unique(ngrams(row.question)) for row in rows]
    counts, used = _indicators(features, 2)
    rarity = np.log(len(rows) / np.asarray(counts.sum(axis=0)).ravel()) / 5
    lengths = np.sqrt([max(1, len(one)) for one in features])
    matrix = (sparse.diags(1 / lengths) @ counts @ sparse.diags(rarity)).astype(np.float32)
    topics = np.array([row.topic for row in rows])
    kernel = vectors @ vectors.T + (matrix @ matrix.T).toarray() + _RIDGE * np.eye(len(rows), dtype=np.float32)
    dual = linalg.solve(kernel, np.eye(_OTHER + 1, dtype=np.float32)[topics], assume_a="pos")
    centres = np.array([vectors[topics == topic].sum(axis=0) for topic in range(_OTHER)])
    own_words = [within(row.topic, hashed(terms(row.question))) for row in rows if row.topic != _OTHER]
    return {
        "words": used,
        "word weights": (np.round(rarity[:, None] * (matrix.T @ dual) * 64) / 64).astype(np.float16),
        "vector weights": (vectors.T @ dual).astype(np.float16),
        "centres": (centres / np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-6)).astype(np.float16),
        "topic words": np.unique(np.concatenate(own_words)).astype(np.uint32),
    }


def _polarities(rows: Sequence[Wording]) -> Arrays:
    senses = np.array([_SENSES.index(one.sense) for one in TAUGHT])
    own = [row for row in rows if row.topic != _OTHER]
    matrix, used = _indicators([polarity_features(row.question, row.topic, senses[row.topic]) for row in own], 1)
    model = LogisticRegression(C=1, solver="liblinear", fit_intercept=False, class_weight={True: 1, False: 3})
    weights = model.fit(matrix, [row.is_same for row in own]).coef_[0]
    kept = np.abs(weights) > 0.02
    return {"senses": senses, "signs": used[kept], "sign weights": weights[kept].astype(np.float16)}


def _tried(rows: Sequence[Wording], vectors: NDArray[Any], unseen: NDArray[Any]) -> Iterator[tuple[Wording, Nearest]]:
    """What a matcher that was fitted without some wordings makes of them."""
    seen = [row for row, is_unseen in zip(rows, unseen, strict=True) if not is_unseen]
    arrays, taught = _subjects(seen, vectors[~unseen]) | _polarities(seen), {row.topic for row in seen}
    for at in np.flatnonzero(unseen):
        row = rows[at]
        is_yes_no = TAUGHT[row.topic].topic.form == "yes_no" if row.topic != _OTHER else asks_whether(row.question)
        fits = np.array([(one.topic.form == "yes_no") == is_yes_no and n in taught for n, one in enumerate(TAUGHT)])
        if not row.is_filled_in:
            yield row, nearest(arrays, row.question, vectors[at], fits)


def asks_whether(question: str) -> bool:
    return question.split()[0] in ("Is", "Are", "Does", "Do", "Must", "May", "Can", "Has")


def train_matcher(data: Path) -> None:
    rows = wordings(data)
    vectors = load_embedder(OWN_EMBEDDER, threads=1).embed([row.question for row in rows])
    folds = np.array([zlib.crc32(row.question.encode()) % _FOLDS for row in rows])
    known = [pair for fold in range(_FOLDS) for pair in _tried(rows, vectors, folds == fold)]
    # A topic that is left out stands for a column that nobody foresaw.
    left_out = np.array([row.topic % _FOLDS if row.topic != _OTHER else -1 for row in rows])
    new = [pair for fold in range(_FOLDS) for pair in _tried(rows, vectors, left_out == fold)]
    model = LogisticRegression(C=30, max_iter=500).fit(
        [best.features for _, best in (*known, *new)],
        [row.topic == best.topic for row, best in (*known, *new)],
        sample_weight=[1] * len(known) + [0.3] * len(new),
    )
    arrays = _subjects(rows, vectors) | _polarities(rows) | {"same": np.r_[model.intercept_, model.coef_[0]]}
    arrays["wordings"] = np.array([wording_hash(row.question) for row in rows], np.uint32)
    arrays["meanings"] = np.array([row.topic if row.is_same else _OTHER for row in rows], np.uint8)

    def share(pairs: Sequence[tuple[Wording, Nearest]], *, to_its_own: bool = False) -> float:
        matched = [chance_of_same(arrays, b) >= _SAME and (b.topic == row.topic or not to_its_own) for row, b in pairs]
        return round(sum(matched) / len(pairs), 3)

    same = [(row, best) for row, best in known if row.topic != _OTHER and row.is_same]
    scores = {
        "same meaning, matched": share(same, to_its_own=True),
        "same meaning, matched with another": round(share(same) - share(same, to_its_own=True), 3),
        "opposite, matched": share([(row, best) for row, best in known if row.topic != _OTHER and not row.is_same]),
        "other, matched": share([(row, best) for row, best in known if row.topic == _OTHER]),
        "topic left out, matched": share(new),
    }
    print(scores)
    data_used = ("training/questions/columns.jsonl and column_wordings.txt, model-written", "ContractNLI, CC BY 4.0")
    description = "Whether a column of a review means the same as a trained one."
    names = {"topics": tuple(one.name for one in TAUGHT)}
    save(MATCHER, arrays, Provenance(description, "training/columns.py", data_used, scores, {"same": _SAME}, names))
