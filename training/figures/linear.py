"""Fits the linear models over words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, hstack

from pincite.answering.score.figure_reader import HEADS
from pincite.inference.trained import Arrays
from training.figures.teaching import Contest, Lesson

_LEAST_WEIGHT = 0.01
_PENALTY = 5.0
_BATCH = 128
_RATE = 0.22


def fit_readers(lessons: Sequence[Lesson], held_out: Sequence[int | None]) -> list[Arrays]:
    """One for each fold that is left out."""
    return [a | b for a, b in zip(_classes(lessons, held_out), _crosses(lessons, held_out), strict=True)]


def _crosses(lessons: Sequence[Lesson], held_out: Sequence[int | None]) -> Iterator[Arrays]:
    """A line competes with the question's other lines, and a column with its line's other columns."""
    contests = [(lesson, contest) for lesson in lessons for contest in lesson.contests]
    terms = _frequent((lesson.asking for lesson, _ in contests), 3)
    keys = _frequent((_winning(contest) for _, contest in contests), 2)
    # A cross is worth a weight only if it leads to the answer of several questions.
    asked = sparse((lesson.asking for lesson, _ in contests), terms)
    found = (asked.T @ sparse((_winning(contest) for _, contest in contests), keys)).toarray()
    term_of, key_of = np.nonzero(found > np.array([3 if key.startswith("r:") else 1 for key in keys]))
    crosses = np.full(found.shape, -1, np.int32)
    crosses[term_of, key_of] = np.arange(len(term_of))
    offered = sparse((own for _, contest in contests for own in contest.keys), keys)
    sizes = np.array([len(contest.keys) for _, contest in contests])
    places, values, counts = [], [], []
    for at, ((lesson, _), end) in enumerate(zip(contests, np.cumsum(sizes), strict=True)):
        own, ends = asked.indices[slice(*asked.indptr[at : at + 2])], offered.indptr[end - sizes[at] : end + 1]
        grid = crosses[own[None, :], offered.indices[ends[0] : ends[-1], None]]
        rows, columns = np.nonzero(grid >= 0)
        places.append(grid[rows, columns])
        values.append(np.array([lesson.asking[terms[term]] for term in own], np.float32)[columns])
        counts.append(np.diff(np.searchsorted(rows, ends - ends[0])))
    starts = np.cumsum(np.concatenate([[0], *counts]))
    table = csr_matrix((np.concatenate(values), np.concatenate(places), starts), (sizes.sum(), len(term_of)))
    widths = sorted({contest.beside.shape[1] for _, contest in contests})
    beside = [
        np.vstack([c.beside if c.beside.shape[1] == width else np.zeros((len(c.keys), width)) for _, c in contests])
        for width in widths
    ]
    table = hstack([table, csr_matrix(np.hstack(beside, dtype=np.float32))], "csr")
    labels, groups = np.concatenate([c.is_right for _, c in contests]), np.repeat(np.arange(len(sizes)), sizes)
    penalties = np.concatenate([np.full(len(term_of), _PENALTY), np.full(sum(widths), 0.1)])
    for fold in held_out:
        is_taught = np.array([lesson.fold != fold for lesson, _ in contests])[groups]
        weights = _ranking(table, labels, groups, is_taught, penalties)
        crossed, of_columns, of_lines = np.split(weights, len(term_of) + np.array([0, widths[0]]))
        strong = np.flatnonzero(abs(crossed) > _LEAST_WEIGHT)
        yield {
            "terms": packed(terms),
            "keys": packed(keys),
            "starts": np.searchsorted(term_of[strong], np.arange(len(terms) + 1)),
            "crossed": key_of[strong].astype(np.int32),
            "weights": crossed[strong].astype(np.float16),
            "column_weights": of_columns,
            "line_weights": of_lines,
        }


def _winning(contest: Contest) -> set[str]:
    return {key for own, is_right in zip(contest.keys, contest.is_right, strict=True) if is_right for key in own}


def _ranking(
    table: csr_matrix, labels: np.ndarray, groups: np.ndarray, is_taught: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """The weights under which each group's relevant rows are likeliest."""
    wanted = is_taught * labels / np.bincount(groups, labels)[groups]
    # Steps are scaled by how often a feature occurs, or the rare ones would hardly move.
    steps = 1 / np.sqrt(0.03 * np.bincount(table.indices, table.data**2, len(penalties)) + penalties)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * steps
        odds = np.exp(np.clip(table @ weights.astype(np.float32), -40, 40), dtype=float)
        shares = odds / np.bincount(groups, odds)[groups]
        value = -wanted @ np.log(shares) + penalties @ weights**2 / 2
        return value, (table.T @ (shares * is_taught - wanted).astype(np.float32) + penalties * weights) * steps

    best = minimize(loss, np.zeros(len(steps)), jac=True, method="L-BFGS-B", options={"maxiter": 30, "maxcor": 5})
    return np.asarray(best.x * steps)


def _classes(lessons: Sequence[Lesson], held_out: Sequence[int | None]) -> Iterator[Arrays]:
    taught = [(lesson, phrasing) for lesson in lessons if lesson.classes for phrasing in lesson.phrasings]
    phrases = _frequent((phrasing for _, phrasing in taught), 5)
    table, folds = sparse((own for _, own in taught), phrases), np.array([lesson.fold for lesson, _ in taught])
    labels = np.array(
        [
            [names.index(x.classes[head]) if head in x.classes else -1 for head, names in HEADS.items()]
            for x, _ in taught
        ]
    )
    for fold in held_out:
        weights = fit_classes(table, labels, list(map(len, HEADS.values())), np.flatnonzero(folds != fold))
        yield {"phrases": packed(phrases), "classes": np.round(weights * 32).astype(np.float16) / 32}


def fit_classes(
    table: csr_matrix, labels: np.ndarray, sizes: Sequence[int], rows: np.ndarray, epochs: int = 3
) -> np.ndarray:
    """A logistic regression for each column of `labels`, where -1 is unknown, fitted together with Adagrad."""
    seeded, starts = np.random.default_rng(0), np.cumsum([0, *sizes[:-1]])
    weights = np.zeros((table.shape[1], sum(sizes)), np.float32)
    squares = np.ones_like(weights)
    for batch in np.array_split(
        np.concatenate([seeded.permutation(rows) for _ in range(epochs)]), epochs * len(rows) // _BATCH
    ):
        part, own = table[batch], labels[batch]
        used, places = np.unique(part.indices, return_inverse=True)
        part = csr_matrix((part.data, places, part.indptr), (len(batch), len(used)))
        odds = np.exp(np.clip(part @ weights[used], -30, 30))
        errors = odds * np.repeat((own >= 0) / np.add.reduceat(odds, starts, 1), sizes, 1)
        errors[np.nonzero(own >= 0)[0], (own + starts)[own >= 0]] -= 1
        gradient = part.T @ errors.astype(np.float32)
        squares[used] = total = squares[used] + gradient**2
        weights[used] -= _RATE * gradient / np.sqrt(total)
    return weights


def _frequent(rows: Iterable[Iterable[str]], least: int) -> list[str]:
    return sorted(name for name, count in Counter(name for row in rows for name in row).items() if count >= least)


def sparse(rows: Iterable[Iterable[str]], names: Sequence[str]) -> csr_matrix:
    columns, places, ends = {name: at for at, name in enumerate(names)}, list[int](), [0]
    for row in rows:
        places += [columns[name] for name in row if name in columns]
        ends.append(len(places))
    return csr_matrix((np.ones(len(places), np.float32), places, ends), (len(ends) - 1, len(names)))


def packed(texts: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(texts).encode(), np.uint8)
