"""Train the models that read a question to a ledger: python -m training.ledgers DATA_FOLDER WORK_FOLDER.

Three folds by organisation give every question scores from models that saw none of its organisation's ledgers. The
trees that give the last chance are fitted to those, so that it holds for ledgers that are new. The three folds'
networks are shipped together.
"""

import gc
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.answering.propose.queries import Candidate, candidates
from pincite.answering.score.ledger_choices import FILTERS, READINGS, SOURCES, WORDS, Ranker
from pincite.answering.score.ledger_features import WANTS, Facts, filter_facts, sense_of, source_facts
from pincite.answering.score.ledger_network import Network
from pincite.answering.score.trees import Features, matrix
from pincite.inference.trained import Arrays, Provenance
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.system import host
from training.ledger_books import write_books
from training.ledger_examples import Example, Library, UnreadError, examples
from training.ledger_labels import Written, written_questions
from training.ledger_network import Lessons, meanings_of
from training.ledger_phrasing import phrased
from training.saving import save
from training.trees import fit_trees, save_trees

FOLDS = 3
_PHRASED = 64
_DATA = (
    "Model-written questions on fictional ledgers and on public spend files, budgets and sample exports",
    "Word vectors from all-MiniLM-L6-v2, Apache-2.0",
)
_LOOSE = {"extra_trees": True, "max_bin": 63, "min_data_in_leaf": 10, "feature_fraction": 0.5}
"""Random splits make smoother chances, which hold better for new ledgers."""
_TREES: dict[str, dict[str, Any]] = {
    SOURCES: _LOOSE | {"rounds": 300, "num_leaves": 8},
    FILTERS: _LOOSE | {"rounds": 400, "num_leaves": 31, "learning_rate": 0.08},
    READINGS: _LOOSE | {"rounds": 600, "num_leaves": 16, "learning_rate": 0.05},
}
_RISING = ("likelihood", "among all", "lead", "weakest filter", "least share", "source", "filters", "source answers")
_RISING += ("source alone", "least as a value", "form", "measure", "group", "comparison", "source missed owner")
_FALLING = ("loose", "loose sum", "loose name", "value left", "unused filter", "period left", "outside left")
_FALLING += ("money left", "mixes bases", "other period", "owner left", "as a value left", "as a column left")
_FALLING += tuple(f"wants {name}" for name in WANTS)


class Rows:
    """What one of the forests is fitted to."""

    def __init__(self, name: str) -> None:
        self._name, self._facts, self._labels, self._folds = name, list[Facts](), list[bool](), list[int]()

    def add(self, facts: Sequence[Facts], labels: Sequence[bool], fold: int) -> None:
        self._facts += facts
        self._labels += labels
        self._folds += [fold] * len(facts)

    @cached_property
    def _table(self) -> tuple[list[str], NDArray[np.float32]]:
        names = sorted({name for row in self._facts for name in row})
        return names, matrix(self._facts, names)

    def fit(self, without: int | None = None) -> "Fitted":
        (names, table), kept = self._table, np.array(self._folds) != without
        trends = [(one in _RISING) - (one in _FALLING) for one in names] if self._name == READINGS else None
        labels = np.array(self._labels)[kept]
        return Fitted(fit_trees(table[kept], labels, monotone_constraints=trends, **_TREES[self._name]), names)


class Fitted(NamedTuple):
    booster: Any
    names: list[str]

    def chances(self, rows: Sequence[Features]) -> NDArray[np.float64]:
        return np.asarray(self.booster.predict(matrix(rows, self.names), num_threads=1))


@contextmanager
def library_of(data: Path, work: Path) -> Iterator[Library]:
    write_books(work / "books")
    workspace = Workspace(work / "home")
    Pincite(workspace).add([work / "books", data / "ledgers/practice"], text_only=True)
    with workspace.gate.task(host.current_account(), "train") as task:
        yield Library(task)


def questions_for(library: Library) -> list[Written]:
    written, ledgers = list(written_questions()), {}
    for one in {(one.library, one.ledger): one for one in written}.values():
        with suppress(UnreadError):
            ledgers[library.named(one)] = one
    for ledger, one in ((ledger, one) for ledger, one in ledgers.items() if ledger.amount is not None):
        share = 0.3 if ledger.rows < 12 else 2 if len(ledger.sources) > 1 or ledger.totals > 10 else 1
        own = phrased(one.ledger, library.cells(ledger.query("rows", (0,))), int(share * _PHRASED))
        written += [question._replace(library=one.library) for question in own]
    return written


def lessons_of(library: Library, meanings: Arrays) -> tuple[Lessons, list[Example]]:
    lessons, every = Lessons(meanings), []
    for example in examples(library, questions_for(library)):
        if not example.fault.startswith("label"):
            lessons.add(example.owner, example.choices)
            every.append(example)
        example.choices = []
    return lessons, every


def folds_of(every: Sequence[Example]) -> dict[str, int]:
    """The largest organisation first, each into the fold that has the fewest questions so far."""
    sizes, folds = [0] * FOLDS, {}
    for owner, count in Counter(one.owner for one in every if not one.written.is_phrased).most_common():
        folds[owner] = sizes.index(min(sizes))
        sizes[folds[owner]] += count
    return folds


def _marked(example: Example, facts: Facts) -> Facts:
    """Phrased questions are easier than real ones. Told which they are, the trees learn from them and stay modest."""
    return facts | {"phrased": 1} if example.written.is_phrased else facts


def part_rows(library: Library, every: Sequence[Example], networks: Sequence[Network]) -> dict[str, Rows]:
    rows, folds = {name: Rows(name) for name in (SOURCES, FILTERS)}, folds_of(every)
    for example in every:
        if (book := example.own) and example.label:
            network = networks[fold := folds[example.owner]]
            sense = sense_of(network, book.terms)
            if not example.written.is_phrased:
                rows[SOURCES].add(
                    source_facts(network, example.books, sense), [one is book for one in example.books], fold
                )
            if example.right is not None:
                right = set(map(id, example.right))
                told = filter_facts(network, book, example.filters_of(library, book), sense)
                told = [(one, facts) for one, facts in told if id(one) in right or id(one) not in example.neutral]
                rows[FILTERS].add(
                    [_marked(example, facts) for _, facts in told], [id(one) in right for one, _ in told], fold
                )
    return rows


class Trial(NamedTuple):
    example: Example
    found: list[Candidate]
    right: list[bool]
    chances: NDArray[np.float64]


def trials_of(library: Library, every: Sequence[Example], rankers: Sequence[Ranker]) -> list[Trial]:
    """The readings of each question, by models that never saw its organisation. They have no chances yet."""
    trials, folds = [], folds_of(every)
    for example in (one for at, one in enumerate(every) if at % 2 or not one.written.is_phrased):
        found = candidates(rankers[folds[example.owner]], example.books, partial(example.filters_of, library))
        trials.append(Trial(example, found, [example.is_right(library, one) for one in found], np.zeros(len(found))))
    return trials


def weigh(trials: Sequence[Trial]) -> Rows:
    """Gives the trials their chances, and returns what the last trees are fitted to."""
    readings, folds = Rows(READINGS), folds_of([trial.example for trial in trials])
    for trial in trials:
        readings.add(
            [_marked(trial.example, one.facts) for one in trial.found], trial.right, folds[trial.example.owner]
        )
    last = [readings.fit(fold) for fold in range(FOLDS)]
    for trial in (trial for trial in trials if trial.found):
        trial.chances[:] = last[folds[trial.example.owner]].chances([one.facts for one in trial.found])
    return readings


def train(library: Library) -> list[Trial]:
    """Saves the models, and returns how each question fares with models that never saw its organisation."""
    lessons, every = lessons_of(library, meanings_of(one.question for one in written_questions()))
    folds = folds_of(every)
    fitted = [lessons.fit({owner for owner in folds if folds[owner] != fold}, fold) for fold in range(FOLDS)]
    networks = [Network(lessons.together([one])) for one in fitted]
    rows = part_rows(library, every, networks)
    rankers = [Ranker(one, {name: rows[name].fit(fold) for name in rows}) for fold, one in enumerate(networks)]
    trials = trials_of(library, every, rankers)
    _save(lessons.together(fitted), rows | {READINGS: weigh(trials)}, scores_of(trials))
    return trials


def scores_of(trials: Sequence[Trial]) -> dict[str, float]:
    """A question that has no answer is right if it is declined."""
    trials = [one for one in trials if not one.example.written.is_phrased]
    best = np.array([max(one.chances, default=0) for one in trials])
    is_right = np.array([bool(one.found) and one.right[int(np.argmax(one.chances))] for one in trials])
    is_none = np.array([one.example.label is None for one in trials])
    scores = {
        "questions": len(trials),
        "first is right": is_right[~is_none].mean(),
        "any is right": np.mean([any(one.right) for one in trials if one.example.label]),
    }
    for threshold in (0.5, 0.6, 0.75):
        answered = best >= threshold
        scores[f"right at {threshold}"] = np.mean(np.where(answered, is_right, is_none))
        scores[f"wrong at {threshold}"] = np.mean(answered & ~is_right)
    return {name: round(float(score), 3) for name, score in scores.items()}


def _save(network: Arrays, rows: dict[str, Rows], scores: dict[str, float]) -> None:
    descriptions = {
        WORDS: "Reads the words of a question to a ledger, for each choice that makes up its query.",
        SOURCES: "Says which ledger a question is about.",
        FILTERS: "Says which filters a question to a ledger means.",
        READINGS: "Gives the chance that a ledger query answers a question.",
    }
    manifests = {
        name: Provenance(text, "training/ledgers.py", _DATA, scores if name == READINGS else {})
        for name, text in descriptions.items()
    }
    save(WORDS, network, manifests[WORDS])
    for name, own in rows.items():
        save_trees(name, *own.fit(), manifests[name])


if __name__ == "__main__":
    # Millions of small objects live to the end, and searching them for cycles would take most of the time.
    gc.set_threshold(100_000, 50, 1000)
    with library_of(Path(sys.argv[1]), Path(sys.argv[2]) / "ledgers") as opened:
        print(scores_of(train(opened)))
