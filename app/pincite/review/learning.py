"""What people have decided in a column teaches the reading of its other cells. Nothing that is learnt is stored."""

import hashlib
import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import json
from numpy.typing import NDArray

from pincite.answering.score.linear import chance, log_odds
from pincite.domain.answers import Citation
from pincite.domain.reviews import Column, ReviewCell
from pincite.domain.text import squeeze
from pincite.inference.trained import provenance
from pincite.retrieval.terms import words
from pincite.review.candidates import VALUE_READERS, Views
from pincite.review.ngrams import BUCKETS, Hashes, Matrix, Vector, ngrams
from pincite.review.trained import Weighing, rarity

LESSONS = "column-lessons"
_FEWEST_DECISIONS = 4
_DECISIONS_USED = 60
_NEAR_MISSES = 6
_REPEATS = 3
_RIDGE = 1.0
_BLUR = 0.06
_SAME_WORDS = 0.75
_QUOTE_MATCHED = 80
_NEGATION = re.compile(r"(?i)\b(?:not|non|no|neither|never|nothing|without|except|unless)\b")


class Example(NamedTuple):
    views: Views
    present: bool
    cited: int | None
    """The clause that was shown when the person decided."""
    value: str | None = None


class Sample(NamedTuple):
    columns: Hashes
    values: Vector
    text: str

    @classmethod
    def of(cls, views: Views, form: str, at: int) -> "Sample":
        view = views[form]
        own = slice(*np.searchsorted(view.matrix.rows, [at, at + 1]))
        return cls(view.matrix.columns[own], view.matrix.values[own], view.candidates[at].text)

    @property
    def vector(self) -> Vector:
        vector = np.zeros(BUCKETS, np.float32)
        vector[self.columns] = self.values
        return vector


class Fitted(NamedTuple):
    weights: Vector
    tops: Vector
    """How high each decided paper scores when it is left out of the fitting, which shows where the line lies."""
    present: NDArray[np.bool_]


def teaches(cell: ReviewCell) -> bool:
    return cell.decision is not None and cell.decision.action != "flagged" and cell.present is not None


def lesson_ids(decided: Sequence[ReviewCell]) -> list[str]:
    """One for the decisions up to each moment, the latest first. So a cell that was read earlier is still found."""
    ids, running = [], hashlib.sha256()
    for cell in decided:
        running.update(json.encode([cell.document, cell.value, cell.citations, cell.note, cell.decision]))
        ids.append(running.hexdigest()[:16])
    return ids[::-1]


def cited_clause(views: Views, citations: Sequence[Citation]) -> int | None:
    for quote in (squeeze(citation.quote or "")[:_QUOTE_MATCHED] for citation in citations):
        for at, clause in enumerate(views.clauses):
            if quote and quote in clause.words:
                return at
    return None


class Lesson:
    """A scorer of the column's candidates, fitted to the clauses that people accepted and those that they did not."""

    def __init__(self, column: Column, form: str, examples: Sequence[Example]) -> None:
        self._column, self._form = column, form
        self._examples = [one for one in examples[-_DECISIONS_USED:] if one.views[form].candidates]
        self._asked = Matrix.of([ngrams(column.question)], rarity()).row(0)
        self._rejected = [
            Sample.of(one.views, form, at)
            for one in self._examples
            for at in np.flatnonzero(one.views[form].clauses == one.cited).tolist()
            if not one.present
        ]

    @cached_property
    def _taught(self) -> dict[int, Sample]:
        """By example. Where a person gave an answer that no cited clause holds, it is the one most like the others."""
        options = {number: self._options(one) for number, one in enumerate(self._examples) if one.present}
        taught = {number: self._sample(number, own[0]) for number, own in options.items() if len(own) == 1}
        like = sum((sample.vector for sample in taught.values()), self._asked)
        for number, own in options.items():
            if len(own) > 1:
                taught[number] = self._sample(number, own[self._scores(number, like)[own].argmax()])
        return taught

    @property
    def _accepted(self) -> list[Sample]:
        return list(self._taught.values())

    def _sample(self, example: int, at: int) -> Sample:
        return Sample.of(self._examples[example].views, self._form, at)

    def _scores(self, example: int, weights: Vector) -> Vector:
        return self._examples[example].views[self._form].matrix.scores(weights)

    def _options(self, example: Example) -> list[int]:
        own, clauses = self._holding(example), example.views[self._form].clauses
        return [at for at in own if clauses[at] == example.cited] or own

    def _holding(self, example: Example) -> list[int]:
        """The candidates that could give the decided value."""
        candidates = example.views[self._form].candidates
        if self._form in VALUE_READERS:
            return [at for at, one in enumerate(candidates) if one.value and one.value.text == example.value]
        wanted = set(words(example.value or "")) if self._column.type == "text" else set()
        return [at for at, one in enumerate(candidates) if not wanted or wanted <= set(words(one.text))]

    @cached_property
    def _fitted(self) -> Fitted:
        """Ridge regression, against the candidates of each decided paper that come nearest to the accepted ones."""
        like, taken = sum((one.vector for one in self._accepted), self._asked), {one.text for one in self._accepted}
        own = np.flatnonzero(self._asked)
        rows = [(-1, Sample(own, self._asked[own], ""), 1), *((n, one, 1) for n, one in self._taught.items())]
        for number, example in enumerate(self._examples):
            nearest = np.argsort(-self._scores(number, like))[:_NEAR_MISSES]
            # A paper may say the same thing twice, so in one that says it the very nearest prove nothing.
            if example.present and self._form not in VALUE_READERS:
                samples = [one for at in nearest[_REPEATS:] if (one := self._sample(number, at)).text not in taken]
            else:
                right = set(self._holding(example)) if example.present else set()
                samples = [self._sample(number, at) for at in nearest if at not in right]
            rows += [(number, one, 0) for one in samples]
        owners, targets = np.array([owner for owner, _, _ in rows]), np.array([target for _, _, target in rows])
        used = np.unique(np.concatenate([one.columns for _, one, _ in rows]))
        matrix = np.zeros((len(rows), len(used)), np.float32)
        for row, (_, one, _) in enumerate(rows):
            matrix[row, np.searchsorted(used, one.columns)] = one.values
        kernel = matrix @ matrix.T + _RIDGE * np.eye(len(rows))

        def without(example: int) -> Vector:
            kept, dual, weights = owners != example, np.zeros(len(rows), np.float32), np.zeros(BUCKETS, np.float32)
            dual[kept] = np.linalg.solve(kernel[kept][:, kept], targets[kept])
            weights[used] = dual @ matrix
            return weights

        tops = np.array([_height(self._scores(n, without(n)).max()) for n in range(len(self._examples))])
        return Fitted(without(len(self._examples)), tops, np.array([one.present for one in self._examples]))

    def weigh(self, views: Views, cited: int | None, prior: float | None) -> Weighing | None:
        """A clause in nearly the words of a decided one is decided likewise, if the decisions agree.

        Other clauses are weighed only if there is a `prior`: the chance that the paper has it, before any lesson.
        """
        accepted = {at for one in self._accepted for at in self._twins(views, one)}
        rejected = {at for one in self._rejected for at in self._twins(views, one)}
        if accepted and not accepted & rejected:
            return self._weighing(views, min(accepted), 1.0)
        weighing = None if prior is None else self._scored(views, prior)
        is_elsewhere = weighing and weighing.found > weighing.absent and weighing.clauses != (cited,)
        if not accepted and not is_elsewhere and cited in views[self._form].clauses[list(rejected)].tolist():
            return Weighing(0.0, 1.0, ())
        return weighing

    def _twins(self, views: Views, sample: Sample) -> list[int]:
        """One "not" reverses a clause and hardly changes its words."""
        view = views[self._form]
        alike = np.flatnonzero(view.matrix.scores(sample.vector) >= _SAME_WORDS).tolist()
        return [at for at in alike if _negations(view.candidates[at].text) == _negations(sample.text)]

    def _scored(self, views: Views, prior: float) -> Weighing | None:
        if len(self._examples) < _FEWEST_DECISIONS or not (scored := self.features(views)):
            return None
        odds = log_odds(chance(LESSONS, "lesson", scored[1]))
        odds += provenance(LESSONS).thresholds["prior weight"] * log_odds(prior)
        return self._weighing(views, scored[0], 1 / (1 + math.exp(-odds)))

    def features(self, views: Views) -> tuple[int, dict[str, float]] | None:
        """The likeliest candidate, and what speaks for it."""
        if not self._accepted or not views[self._form].candidates:
            return None
        weights, tops, present = self._fitted
        scores = views[self._form].matrix.scores(weights)
        top, accepted, absent = _height(scores.max()), int(present.sum()), int((~present).sum())
        votes = np.tanh((top - tops) / _BLUR)
        return int(scores.argmax()), {
            "score": top,
            "against those that have it": float(votes[present].sum()) / (accepted + 1),
            "against those that lack it": float(votes[~present].sum()) / (absent + 1),
            "above their mean": (top - float(tops.mean())) * float(np.log(len(tops))),
            "examples": float(np.log1p(accepted)),
            "share": float(np.log((accepted + 1) / (absent + 1))),
        }

    def _weighing(self, views: Views, at: int, present: float) -> Weighing:
        candidate = views[self._form].candidates[at]
        value = candidate.value.text if candidate.value else "Yes" if self._column.type == "yes_no" else None
        return Weighing(present, 1 - present, (candidate.clause,), value, sure=provenance(LESSONS).thresholds["sure"])


def _height(score: float) -> float:
    return math.sqrt(max(0, score))


def _negations(text: str) -> list[str]:
    return sorted(_NEGATION.findall(text.lower()))


def most_instructive(cells: Sequence[ReviewCell]) -> list[ReviewCell]:
    """The unsure cells. First come those that are most in doubt, and whose clause is most like that of the others."""
    worth: dict[ReviewCell, float] = {}
    by_column: dict[str, list[ReviewCell]] = {}
    for cell in cells:
        if cell.status == "unsure" and not cell.decision:
            by_column.setdefault(cell.column, []).append(cell)
    for own in by_column.values():
        matrix = Matrix.of([ngrams(" ".join(c.quote or "" for c in cell.citations[:1])) for cell in own], rarity())
        total = np.bincount(matrix.columns, matrix.values, BUCKETS).astype(np.float32)
        for cell, kin in zip(own, matrix.scores(total).tolist(), strict=True):
            worth[cell] = 0 if cell.chance is None else kin * cell.chance * (1 - cell.chance)
    return sorted(worth, key=lambda cell: -worth[cell])
