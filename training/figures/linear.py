"""Fits the linear models over words."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from pincite.answering.question.figures import phrasing
from pincite.answering.score.figure_reader import HEADS, asking, offering, overlap
from pincite.inference.trained import Arrays
from training.figures.teaching import Lesson

_LEAST_WEIGHT = 0.01
_PENALTY = 4.0
_NEVER = -8.0


def fit_readers(lessons: Sequence[Lesson], held_out: Sequence[int | None]) -> list[Arrays]:
    """One for each fold that is left out."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Stopping early costs no accuracy.
        return [a | b for a, b in zip(_classes(lessons, held_out), _crosses(lessons, held_out), strict=True)]


def _crosses(lessons: Sequence[Lesson], held_out: Sequence[int | None]) -> Iterable[Arrays]:
    pairs = [(lesson, text) for lesson in lessons for text in lesson.texts]
    found: Counter[tuple[str, str]] = Counter()
    for lesson in lessons:
        keys = {key for text, is_relevant in lesson.texts.items() if is_relevant for key in offering(text)[0]}
        found.update((term, key) for term in asking(lesson.question) for key in keys)
    # A cross is worth a weight only if it leads to the answer of more than one question.
    kept: dict[str, set[str]] = defaultdict(set)
    for (term, key), count in found.items():
        if count > (3 if key.startswith("r:") else 1):
            kept[term].add(key)

    def row(question: str, text: str) -> dict[str, float]:
        own, keys = asking(question), offering(text)[0]
        crossed = {f"{t}|{key}": share for t, share in own.items() if t in kept for key in kept[t].intersection(keys)}
        return crossed | {f"*|{name}": value for name, value in overlap(own, text).items()}

    names = [f"{term}|{key}" for term in sorted(kept) for key in sorted(kept[term])]
    names += sorted({f"*|{name}" for text in {text for _, text in pairs} for name in overlap({}, text)})
    table = _table((row(lesson.question, text) for lesson, text in pairs), names)
    labels, folds = np.array([(lesson.texts[text], lesson.fold) for lesson, text in pairs]).T
    # A line competes with the question's other lines, and a column with its other columns.
    contests = [(id(lesson), text.startswith(("column:", "figure:"))) for lesson, text in pairs]
    numbers = {contest: at for at, contest in enumerate(dict.fromkeys(contests))}
    groups, penalties = np.array([numbers[c] for c in contests]), np.array([_PENALTY * (n[0] != "*") for n in names])
    for fold in held_out:
        rows = np.flatnonzero((folds != fold) & (np.bincount(groups, labels) > 0)[groups])
        weights = _ranking(table[rows], labels[rows], groups[rows], penalties + 0.1)
        strong = np.flatnonzero(abs(weights) > _LEAST_WEIGHT)
        yield {"pairs": _packed(names[at] for at in strong), "weights": weights[strong].astype(np.float16)}


def _ranking(table: csr_matrix, labels: np.ndarray, groups: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The weights under which each group's relevant rows are likeliest."""
    wanted = labels / np.bincount(groups, labels)[groups]
    # Steps are scaled by how often a feature occurs, or the rare ones would hardly move.
    steps = 1 / np.sqrt(0.1 * np.asarray(table.power(2).sum(0)).ravel() + penalties)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * steps
        odds = np.exp(np.clip(table @ weights, -40, 40))
        shares = odds / np.bincount(groups, odds)[groups]
        value = -wanted @ np.log(shares) + penalties @ weights**2 / 2
        return value, (table.T @ (shares - wanted) + penalties * weights) * steps

    return (
        minimize(loss, np.zeros(len(steps)), jac=True, method="L-BFGS-B", options={"maxiter": 30, "maxcor": 5}).x
        * steps
    )


def _classes(lessons: Sequence[Lesson], held_out: Sequence[int | None]) -> Iterable[Arrays]:
    taught = [lesson for lesson in lessons if lesson.classes]
    rows = [dict.fromkeys(phrasing(lesson.question), 1.0) for lesson in taught]
    phrases = sorted(phrase for phrase, count in Counter(p for row in rows for p in row).items() if count > 2)
    table = _table(rows, phrases)
    for fold in held_out:
        weights = np.hstack([_head(head, taught, table, fold) for head in HEADS])
        yield {"phrases": _packed(phrases), "classes": np.round(weights * 64).astype(np.float16) / 64}


def _head(head: str, lessons: Sequence[Lesson], table: csr_matrix, fold: int | None) -> np.ndarray:
    rows = [at for at, lesson in enumerate(lessons) if lesson.fold != fold and head in lesson.classes]
    labels = [HEADS[head].index(lessons[at].classes[head]) for at in rows]
    model = LogisticRegression(C=1.5, max_iter=45).fit(table[rows].astype(np.float32), labels)
    weights, fitted = np.zeros((table.shape[1], len(HEADS[head]))), model.coef_.T.copy()
    # The empty phrase, which every question has, holds the intercepts.
    weights[0], fitted[0] = _NEVER, fitted[0] + model.intercept_
    weights[:, model.classes_] = fitted if len(model.classes_) > 2 else np.hstack([-fitted, fitted]) / 2
    return weights


def _table(rows: Iterable[Mapping[str, float]], names: Sequence[str]) -> csr_matrix:
    columns = {name: at for at, name in enumerate(names)}
    places, values, ends = list[int](), list[float](), [0]
    for row in rows:
        known = [name for name in row if name in columns]
        places += map(columns.__getitem__, known)
        values += map(row.__getitem__, known)
        ends.append(len(places))
    parts = np.array(values), np.array(places, np.int32), np.array(ends, np.int32)
    return csr_matrix(parts, (len(ends) - 1, len(names)))


def _packed(texts: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(texts).encode(), np.uint8)
