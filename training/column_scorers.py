"""Fits the scorers and the calibrator of each trained column. Every score reported is from cross-validation."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from pincite.review.candidates import Candidate, Views
from pincite.review.ngrams import BUCKETS, Matrix, Vector, ngrams, word_hashes
from pincite.review.trained import OUTCOMES, Evidence, gather, heads_of
from training.column_labels import Label, Labelled
from training.column_topics import Taught

FOLDS = 4
_WEIGHTS_KEPT = 2000
_FEWEST_NOES = 20
_HARD_NEGATIVES = 2500
_EASY_NEGATIVES = 1500
_WHOLE_WEIGHT = 3.0
_IMPOSSIBLE = -20.0


class Scorer(NamedTuple):
    bias: float
    weights: Vector

    def stored(self, name: str) -> dict[str, NDArray[Any]]:
        places = np.flatnonzero(self.weights)
        steps = np.diff(places, prepend=0).astype(np.uint32)
        return {name: np.r_[self.bias, self.weights[places]].astype(np.float16), f"{name} steps": steps}


class Fitted(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    papers: list[Labelled]
    chances: NDArray[Any]
    """For each paper, of each of `OUTCOMES`."""
    outcomes: NDArray[Any]


def rarity_in(papers: Sequence[Labelled]) -> Vector:
    """In steps of a half, which compress well."""
    counts, clauses = np.zeros(BUCKETS), [clause for one in papers for clause in one.paper.clauses]
    for clause in clauses:
        counts[ngrams(clause.text)] += 1
    return (np.round(2 * (np.log(len(clauses) / (counts + 10)) + 1)) / 2).astype(np.float32)


def as_sparse(matrix: Matrix) -> Any:
    return sparse.csr_matrix((matrix.values, (matrix.rows, matrix.columns)), shape=(matrix.size, BUCKETS))


class Corpus:
    def __init__(self, papers: Sequence[Labelled], views: Sequence[Views]) -> None:
        self.papers, self.views = papers, views
        self.folds = np.array([zlib.crc32(one.name.encode()) % FOLDS for one in papers])
        self.stacked = cache(self._stacked)

    def _stacked(self, form: str) -> tuple[Any, NDArray[Any]]:
        """All candidates, and the paper that each is in."""
        matrices = [own[form].matrix for own in self.views]
        owners = np.repeat(np.arange(len(matrices)), [matrix.size for matrix in matrices])
        return sparse.vstack(list(map(as_sparse, matrices)), "csr"), owners


def fit_topic(taught: Taught, corpus: Corpus) -> Fitted:
    topic, arrays = taught.topic, {}
    labels = {at: one.labels[taught.key] for at, one in enumerate(corpus.papers) if taught.key in one.labels}
    scores: dict[int, dict[str, Vector]] = {at: {} for at in labels}
    for head, form in heads_of(topic).items():
        stance = "no" if head.endswith(" no") else "yes"
        if sum(label.stance == stance for label in labels.values()) < (_FEWEST_NOES if stance == "no" else 1):
            continue
        matrix, owners = corpus.stacked(form)
        starts = np.searchsorted(owners, np.arange(len(corpus.papers) + 1))
        if head == "verdict":
            *by_fold, final = _verdicts(taught, corpus, labels, scores)
        else:
            *by_fold, final = _finders(corpus, labels, form, stance)
        arrays |= final.stored(f"{topic.name}: {head}")
        scored = [scorer.bias + matrix @ scorer.weights for scorer in by_fold]
        for at in labels:
            scores[at][head] = scored[corpus.folds[at]][starts[at] : starts[at + 1]]
    # A label that lacks its value, as when that is blacked out, cannot say whether a candidate is right.
    labels = {at: one for at, one in labels.items() if topic.form == "yes_no" or one.stance == "silent" or one.values}
    evidence = [gather(topic, scores[at], corpus.views[at]) for at in labels]
    outcomes = np.array([_outcome(taught, label, own) for label, own in zip(labels.values(), evidence, strict=True)])
    features, papers = np.array([[1, *own.features] for own in evidence]), [corpus.papers[at] for at in labels]
    weights, folds = np.array([_WHOLE_WEIGHT if one.is_whole else 1 for one in papers]), corpus.folds[list(labels)]
    logits = np.zeros((len(papers), len(OUTCOMES)))
    for fold in range(FOLDS):
        seen = folds != fold
        logits[~seen] = features[~seen] @ _calibrator(features[seen], outcomes[seen], weights[seen]).T
    arrays[topic.name] = _calibrator(features, outcomes, weights).astype(np.float32)
    return Fitted(arrays, papers, np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), outcomes)


def _finders(corpus: Corpus, labels: dict[int, Label], form: str, stance: str) -> list[Scorer]:
    """One for each fold, and then one from all the papers."""
    matrix, owners = corpus.stacked(form)
    wanted, weights = np.zeros(len(owners), bool), np.zeros(len(owners))
    for at, label in labels.items():
        own = slice(*np.searchsorted(owners, [at, at + 1]))
        weights[own] = 1.5 if corpus.papers[at].is_whole else 1
        if label.stance == stance:
            wanted[own] = _evidence(label, corpus.views[at][form].candidates, form)
            # The labels do not mark every clause that says it.
            weights[own] *= np.where(wanted[own], 2, 0.4 if form in ("clause", "sentence") else 1)
    seeded, scorers = np.random.default_rng(0), []
    for fold in range(FOLDS + 1):
        seen = (corpus.folds[owners] != fold) & (weights > 0)
        positives, negatives = np.flatnonzero(seen & wanted), np.flatnonzero(seen & ~wanted)
        easy = seeded.permutation(negatives)[:_EASY_NEGATIVES]
        contrast = np.asarray(matrix[positives].mean(axis=0) - matrix[easy].mean(axis=0), np.float32).ravel()
        hard = negatives[np.argsort(-(matrix @ contrast)[negatives])[:_HARD_NEGATIVES]]
        rows = np.unique(np.r_[positives, easy, hard])
        scorers.append(fit_scorer(matrix[rows], wanted[rows], weights[rows]))
    return scorers


def _evidence(label: Label, candidates: Sequence[Candidate], form: str) -> list[bool]:
    if form != "sentence":
        return list(map(label.holds, candidates))
    quoted = _runs(label.quoted)

    def is_quoted(text: str) -> bool:
        own = _runs(text)
        return len(own & quoted) > min(len(own) / 2, len(quoted) / 2, 12)

    return [label.holds(one) and is_quoted(one.text) for one in candidates]


def _runs(text: str) -> set[tuple[int, ...]]:
    hashes = word_hashes(text).tolist()
    return set(zip(hashes, hashes[1:], hashes[2:], strict=False))


def _verdicts(
    taught: Taught, corpus: Corpus, labels: dict[int, Label], scores: dict[int, dict[str, Vector]]
) -> list[Scorer]:
    """From the clauses that were put first in each paper, to tell a Yes from a near miss."""
    matrix, owners = corpus.stacked("clause")
    mixing = sparse.lil_matrix((len(labels), len(owners)), dtype=np.float32)
    for row, at in enumerate(labels):
        for clause, share in gather(taught.topic, scores[at], corpus.views[at]).shares.items():
            mixing[row, np.searchsorted(owners, at) + clause] = share
    mixed, wanted = mixing.tocsr() @ matrix, np.array([label.stance == "yes" for label in labels.values()])
    seen = (corpus.folds[list(labels)] != fold for fold in range(FOLDS + 1))
    return [fit_scorer(mixed[rows], wanted[rows], np.full(rows.sum(), 2.0)) for rows in seen]


def fit_scorer(matrix: Any, wanted: NDArray[Any], weights: NDArray[Any]) -> Scorer:
    """A support vector machine, with each feature scaled by how well it tells the classes apart alone."""
    counts = np.bincount(matrix.indices, minlength=BUCKETS)
    used = np.flatnonzero(counts > 1)
    places = np.cumsum(counts > 1) - 1
    data = matrix.data * (counts[matrix.indices] > 1)
    matrix = sparse.csr_matrix((data, places[matrix.indices].clip(0), matrix.indptr), (len(wanted), len(used)))
    matrix.eliminate_zeros()
    within = np.bincount(matrix[wanted].indices, minlength=len(used)) + 1
    without = counts[used] - within + 2
    scale = np.abs(np.log(within / within.sum() / (without / without.sum()))) + 0.2
    matrix.data = matrix.data * scale[matrix.indices]
    model = LinearSVC(C=0.5, tol=0.03, dual=True, random_state=0).fit(matrix, wanted, sample_weight=weights)
    own, full = model.coef_[0] * scale, np.zeros(BUCKETS, np.float32)
    kept = np.argsort(-np.abs(own) * np.sqrt(counts[used]))[:_WEIGHTS_KEPT]
    full[used[kept]] = np.round(own[kept] * 32) / 32
    return Scorer(float(model.intercept_[0]), full)


def _outcome(taught: Taught, label: Label, evidence: Evidence) -> int:
    chosen = evidence.value and evidence.value.value
    is_right = taught.topic.form == "yes_no" or bool(chosen and chosen.text in label.values)
    return OUTCOMES.index(
        "silent" if label.stance == "silent" else "found" if label.stance == "yes" and is_right else "other"
    )


def _calibrator(features: NDArray[Any], outcomes: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """A row of weights for each outcome, with the bias first."""
    model = LogisticRegression(C=1, max_iter=300).fit(features[:, 1:], outcomes, sample_weight=weights / weights.mean())
    rows, fitted = np.zeros((len(OUTCOMES), features.shape[1])), np.c_[model.intercept_, model.coef_]
    rows[:, 0] = _IMPOSSIBLE
    rows[model.classes_] = fitted if len(fitted) > 1 else [0 * fitted[0], fitted[0]]
    return rows
