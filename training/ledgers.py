"""Train the models that read a question to a ledger: python -m training.ledgers DATA_FOLDER WORK_FOLDER.

Three folds by organisation give every question scores from models that saw none of its organisation's ledgers. The
trees that give the last chance are fitted to those, so that it holds for ledgers that are new.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from pincite.answering.propose.queries import Candidate, candidates
from pincite.answering.score.ledger_choices import FILTERS, READINGS, SLOTS, SOURCES, WORDS, Ranker, slots_of
from pincite.answering.score.ledger_features import Facts, filter_facts, source_facts, word_weights
from pincite.answering.score.ledger_readings import WANTS
from pincite.answering.score.trees import matrix
from pincite.inference.trained import Provenance
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.system import host
from training.ledger_books import write_books
from training.ledger_examples import Example, Library, examples
from training.ledger_labels import Written, written_questions
from training.ledger_phrasing import phrased
from training.saving import save
from training.trees import fit_trees, save_trees

FOLDS = 3
_PHRASED = 60
_DATA = ("Model-written questions on fictional ledgers and on public spend files, budgets and sample exports",)
_PENALTY = 0.15
_SPARSITY = 0.3
"""A few words decide each choice, so the size of a weight is charged too, and not only its square."""
_SMALLEST_WEIGHT = 0.003
_TREES: dict[str, dict[str, Any]] = {
    SOURCES: {"rounds": 120, "num_leaves": 8, "min_data_in_leaf": 40},
    FILTERS: {
        "rounds": 200,
        "num_leaves": 31,
        "learning_rate": 0.1,
        "max_bin": 63,
        "min_data_in_leaf": 15,
        "feature_fraction": 0.6,
    },
    READINGS: {"rounds": 260, "num_leaves": 12, "learning_rate": 0.04, "min_data_in_leaf": 30, "feature_fraction": 0.6},
}
_RISING = ("likelihood", "among all", "lead", "weakest filter", "least share", "score", "words", "source", "filters")
_FALLING = ("none", "loose", "loose sum", "loose name", "value left", "unused filter", "period left", "outside left")
_FALLING += ("money left", "mixes bases", "other period", *(f"wants {name}" for name in WANTS))


class Rows(NamedTuple):
    facts: list[Facts]
    labels: list[bool]
    folds: list[int]


class Fitted:
    def __init__(self, name: str, rows: Rows, without: int | None = None) -> None:
        self.names, table = _matrix(rows)
        kept = np.array(rows.folds) != without
        trends = [(one in _RISING) - (one in _FALLING) for one in self.names] if name == READINGS else None
        self.booster = fit_trees(table[kept], np.array(rows.labels)[kept], monotone_constraints=trends, **_TREES[name])

    def chances(self, rows: Sequence[Facts]) -> NDArray[np.float64]:  # type: ignore[type-var]
        return np.asarray(self.booster.predict(matrix(rows, self.names), num_threads=1))


_MATRICES: dict[int, tuple[Rows, list[str], NDArray[np.float32]]] = {}


def _matrix(rows: Rows) -> tuple[list[str], NDArray[np.float32]]:
    if id(rows) not in _MATRICES:
        names = sorted({name for row in rows.facts for name in row})
        _MATRICES[id(rows)] = rows, names, matrix(rows.facts, names)
    return _MATRICES[id(rows)][1:]


class Choices:
    """Every choice of every example, for a model that is linear in the pairs of a word and a tag."""

    def __init__(self, every: Sequence[Example], folds: dict[str, int]) -> None:
        owners = {owner: number for number, owner in enumerate(folds)}
        slots, right, sizes, self._owners = [], [], [], []
        for example in every:
            for options, marks in example.choices:
                slots += [slots_of(option).astype(np.int32) for option in options]
                right += marks
                sizes.append(len(options))
                self._owners.append(owners[example.owner])
        lengths = np.array([len(own) for own in slots])
        self._used, columns = np.unique(np.concatenate(slots), return_inverse=True)
        ends = np.concatenate([[0], np.cumsum(lengths)])
        self._table = csr_matrix((np.ones(len(columns), np.float32), columns.astype(np.int32), ends))
        self._right, self._sizes = np.array(right), np.array(sizes)
        self._folds = np.array(list(folds.values()))

    def fit(self, without: int | None = None) -> NDArray[np.float32]:
        kept = self._folds[self._owners] != without
        rows, sizes = np.repeat(kept, self._sizes), self._sizes[kept]
        table, right, owners = self._table[rows], self._right[rows], np.repeat(self._owners, self._sizes)[rows]
        # A pair that only one organisation's questions have teaches nothing of the next.
        by_owner = csr_matrix((np.ones(len(owners), np.float32), (owners, np.arange(len(owners))))) @ table
        shared = np.flatnonzero(
            (by_owner.getnnz(axis=0) > 1)
            & (np.asarray(table[right].sum(axis=0)).ravel() + (table.getnnz(axis=0) > 25) > 0)
        )
        table = table[:, shared]
        starts, is_alone = np.cumsum(sizes) - sizes, sizes == 1
        against_nothing = is_alone & ~right[starts]

        def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            odds = np.exp(np.clip(table @ weights.astype(np.float32), -40, 40).astype(np.float64))
            whole, meant = (
                np.add.reduceat(odds, starts) + is_alone,
                np.add.reduceat(odds * right, starts) + against_nothing,
            )
            errors = odds / np.repeat(whole, sizes) - odds * right / np.repeat(meant, sizes)
            lengths = np.sqrt(weights * weights + 0.0025)
            cost = np.log(whole / meant).sum() + _PENALTY * weights @ weights / 2 + _SPARSITY * lengths.sum()
            return cost, table.T @ errors.astype(np.float32) + (_PENALTY + _SPARSITY / lengths) * weights

        # Common pairs are scaled down, so that the search treats all alike.
        scale = 1 / np.sqrt(4 + table[right].getnnz(axis=0) + 0.03 * table.getnnz(axis=0))

        def scaled(steps: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            value, slope = loss(steps * scale)
            return value, slope * scale

        fitted = (
            scale
            * minimize(
                scaled, np.zeros(len(shared)), jac=True, method="L-BFGS-B", options={"maxiter": 90, "maxcor": 6}
            ).x
        )
        weights = np.zeros(SLOTS, np.float32)
        weights[self._used[shared]] = np.where(abs(fitted) < _SMALLEST_WEIGHT, 0, fitted).astype(np.float16)
        return weights


@contextmanager
def library_of(data: Path, work: Path) -> Iterator[Library]:
    write_books(work / "books")
    workspace = Workspace(work / "home")
    Pincite(workspace).add([work / "books", data / "ledgers/practice"], text_only=True)
    with workspace.gate.task(host.current_account(), "train") as task:
        yield Library(task)


def questions_for(library: Library) -> list[Written]:
    written = list(written_questions())
    ledgers = {library.named(name, is_alone=False): name for name in dict.fromkeys(one.ledger for one in written)}
    for ledger, name in ledgers.items():
        count = (
            _PHRASED // 3
            if ledger.rows < 12
            else _PHRASED * 2
            if len(ledger.sources) > 1 or ledger.totals > 10
            else _PHRASED
        )
        written += phrased(name, library.cells(ledger.query("rows", (0,))), count)
    return written


def folds_of(every: Sequence[Example]) -> dict[str, int]:
    """The largest organisation first, each into the fold that has the fewest questions so far."""
    counts = {owner: sum(one.owner == owner for one in every) for owner in sorted({one.owner for one in every})}
    sizes, folds = [0] * FOLDS, {}
    for owner in sorted(counts, key=lambda owner: -counts[owner]):
        folds[owner] = sizes.index(min(sizes))
        sizes[folds[owner]] += counts[owner]
    return folds


def part_rows(
    library: Library, every: Sequence[Example], folds: dict[str, int], weights: Sequence[NDArray[np.float32]]
) -> dict[str, Rows]:
    rows = {SOURCES: Rows([], [], []), FILTERS: Rows([], [], [])}

    def add(name: str, facts: Sequence[Facts], labels: Sequence[bool], fold: int) -> None:
        rows[name].facts.extend(facts)
        rows[name].labels.extend(labels)
        rows[name].folds.extend([fold] * len(facts))

    for example in every:
        if (book := example.own) and example.label:
            fold = folds[example.owner]
            ranker = Ranker(weights[fold], {})
            words = word_weights(ranker, book.terms)
            if not example.written.is_phrased:
                add(SOURCES, source_facts(ranker, example.books, words), [one is book for one in example.books], fold)
            if example.right is not None:
                filters, right = example.filters_of(library, book), set(map(id, example.right))
                told = [
                    (facts, id(one) in right)
                    for one, facts in filter_facts(ranker, book, filters, words)
                    if id(one) in right or id(one) not in example.neutral
                ]
                add(FILTERS, [facts for facts, _ in told], [is_right for _, is_right in told], fold)
    return rows


class Trial(NamedTuple):
    example: Example
    found: list[Candidate]
    right: list[bool]
    chances: NDArray[np.float64]


def train(library: Library, every: Sequence[Example]) -> list[Trial]:
    """Saves the models, and returns how each question fares with models that never saw its organisation."""
    every = [example for example in every if not example.fault.startswith("label")]
    folds = folds_of(every)
    choices = Choices(every, folds)
    weights = [choices.fit(fold) for fold in range(FOLDS)]
    rows = part_rows(library, every, folds, weights)
    rankers = [
        Ranker(weights[fold], {name: Fitted(name, own, fold) for name, own in rows.items()}) for fold in range(FOLDS)
    ]
    readings, trials = Rows([], [], []), []
    for example in (example for example in every if not example.written.is_phrased):
        found = candidates(rankers[folds[example.owner]], example.books, lambda book: example.filters_of(library, book))  # noqa: B023
        trials.append(Trial(example, found, [example.is_right(library, one) for one in found], np.zeros(len(found))))
        readings.facts.extend(one.facts for one in found)
        readings.labels.extend(trials[-1].right)
        readings.folds.extend([folds[example.owner]] * len(found))
    last = [Fitted(READINGS, readings, fold) for fold in range(FOLDS)]
    for trial in (trial for trial in trials if trial.found):
        trial.chances[:] = last[folds[trial.example.owner]].chances([one.facts for one in trial.found])
    _save(choices.fit(), rows | {READINGS: readings}, scores_of(trials))
    return trials


def scores_of(trials: Sequence[Trial]) -> dict[str, float]:
    """A question that has no answer is right if it is declined."""
    best = np.array([max(one.chances, default=0) for one in trials])
    is_right = np.array([bool(one.found) and one.right[int(np.argmax(one.chances))] for one in trials])
    is_none = np.array([one.example.label is None for one in trials])
    scores = {
        "questions": len(trials),
        "first is right": is_right[~is_none].mean(),
        "any is right": np.mean([any(one.right) for one in trials if one.example.label]),
    }
    for threshold in (0.5, 0.6, 0.7):
        answered = best >= threshold
        scores[f"right at {threshold}"] = np.mean(np.where(answered, is_right, is_none))
        scores[f"wrong at {threshold}"] = np.mean(answered & ~is_right)
    return {name: round(float(score), 3) for name, score in scores.items()}


def _save(weights: NDArray[np.float32], rows: dict[str, Rows], scores: dict[str, float]) -> None:
    descriptions = {
        WORDS: "Weighs the words of a question to a ledger, for each choice that makes up its query.",
        SOURCES: "Says which ledger a question is about.",
        FILTERS: "Says which filters a question to a ledger means.",
        READINGS: "Gives the chance that a ledger query answers a question.",
    }
    manifests = {
        name: Provenance(text, "training/ledgers.py", _DATA, scores if name == READINGS else {})
        for name, text in descriptions.items()
    }
    used = np.flatnonzero(weights)
    save(
        WORDS,
        {"gaps": np.diff(used, prepend=0).astype(np.uint32), "weights": weights[used].astype(np.float16)},
        manifests[WORDS],
    )
    for name, own in rows.items():
        fitted = Fitted(name, own)
        save_trees(name, fitted.booster, fitted.names, manifests[name])


if __name__ == "__main__":
    with library_of(Path(sys.argv[1]), Path(sys.argv[2]) / "ledgers") as opened:
        print(scores_of(train(opened, list(examples(opened, questions_for(opened))))))
