"""What people have decided in a column teaches the reading of its other cells. Nothing that is learnt is stored."""

import hashlib
import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import json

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
_DECISIONS_USED = 60
_NEAR_MISSES = 6
_RIDGE = 0.3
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
            for at in np.flatnonzero(one.views[form].clauses == one.cited)
            if not one.present
        ]

    @cached_property
    def _accepted(self) -> list[Sample]:
        """Where a person gave an answer that no cited clause holds, its clause is the one most like the others."""
        options = [(one, self._options(one)) for one in self._examples if one.present]
        sure = [Sample.of(one.views, self._form, own[0]) for one, own in options if len(own) == 1]
        like = sum((sample.vector for sample in sure), self._asked)
        guesses = ((one, own, one.views[self._form].matrix.scores(like)[own]) for one, own in options if len(own) > 1)
        return sure + [Sample.of(one.views, self._form, own[scores.argmax()]) for one, own, scores in guesses]

    def _options(self, example: Example) -> list[int]:
        candidates = example.views[self._form].candidates
        own = list(range(len(candidates)))
        if self._form in VALUE_READERS:
            own = [at for at, one in enumerate(candidates) if one.value and one.value.text == example.value]
        elif self._column.type == "text":
            wanted = set(words(example.value or ""))
            own = [at for at, one in enumerate(candidates) if wanted <= set(words(one.text))]
        return [at for at in own if candidates[at].clause == example.cited] or own

    @cached_property
    def _weights(self) -> Vector:
        """Ridge regression, against the candidates of each decided paper that come nearest to the accepted ones."""
        like, taken = sum((one.vector for one in self._accepted), self._asked), {one.text for one in self._accepted}
        against = list(self._rejected)
        for example in self._examples:
            nearest = np.argsort(-example.views[self._form].matrix.scores(like))[:_NEAR_MISSES]
            # A paper may say the same thing twice, so in one that says it the very nearest prove nothing.
            samples = (Sample.of(example.views, self._form, at) for at in nearest[2 * example.present :])
            against += [one for one in samples if one.text not in taken or self._form in VALUE_READERS]
        own = np.flatnonzero(self._asked)
        wanted = [Sample(own, self._asked[own], ""), *self._accepted]
        used = np.unique(np.concatenate([one.columns for one in (*wanted, *against)]))
        matrix = np.zeros((len(wanted) + len(against), len(used)), np.float32)
        for row, one in enumerate((*wanted, *against)):
            matrix[row, np.searchsorted(used, one.columns)] = one.values
        targets = np.arange(len(matrix)) < len(wanted)
        weights = np.zeros(BUCKETS, np.float32)
        weights[used] = np.linalg.solve(matrix @ matrix.T + _RIDGE * np.eye(len(matrix)), targets) @ matrix
        return weights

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
        if not (scored := self.features(views)):
            return None
        odds = log_odds(chance(LESSONS, "lesson", scored[1]))
        odds += provenance(LESSONS).thresholds["prior weight"] * log_odds(prior)
        return self._weighing(views, scored[0], 1 / (1 + math.exp(-odds)))

    def features(self, views: Views) -> tuple[int, dict[str, float]] | None:
        """The likeliest candidate, and what speaks for it."""
        if not self._accepted or not views[self._form].candidates:
            return None
        scores = views[self._form].matrix.scores(self._weights)
        accepted, absent = len(self._accepted), sum(not one.present for one in self._examples)
        top = float(np.sqrt(max(0, scores.max())))
        return int(scores.argmax()), {
            "score": top,
            "score by examples": top * float(np.log1p(accepted)),
            "examples": float(np.log1p(accepted)),
            "share": float(np.log((accepted + 1) / (absent + 1))),
        }

    def _weighing(self, views: Views, at: int, present: float) -> Weighing:
        candidate = views[self._form].candidates[at]
        value = candidate.value.text if candidate.value else "Yes" if self._column.type == "yes_no" else None
        return Weighing(present, 1 - present, (candidate.clause,), value)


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
