"""The trained columns. Linear models score a paper's candidates. A calibrator turns the best scores into chances."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.inference.encoder import softmax
from pincite.inference.trained import load_trained, provenance
from pincite.review.candidates import Candidate, Views
from pincite.review.ngrams import BUCKETS, Hashes, Matrix, Vector

SCORERS = "column-scorers"
OUTCOMES = ("found", "other", "silent")
"""`other` is a clause that says No, or one whose value is not the best candidate."""
_BEST = 3
_SHARPNESS = 2.0
_FLOOR = -1.5
_CLAUSE_WEIGHT = 0.5
_TWIN = 0.5
_TWIN_MARGIN = 0.8
_SCORERS_KEPT = 96


class Topic(NamedTuple):
    name: str
    form: str
    """yes_no, or the kind of value that it gives."""


class Weighing(NamedTuple):
    """What some model makes of one cell."""

    found: float
    """The chance that the answer is Yes, or that `value` is right."""
    absent: float
    """The chance that the answer is No, or that there is no value."""
    clauses: tuple[int, ...]
    """Those to cite for an answer or a doubt, the best first."""
    value: str | None = None
    says_no: int | None = None
    sure: float = 1.0
    """The chance at which the model's manifest lets a cell be decided."""
    denied: float = 0.0
    """The part of `absent` that is a clause saying No."""


class Evidence(NamedTuple):
    features: list[float]
    yes: Vector
    """A score for each clause."""
    no: Vector
    value: Candidate | None

    @property
    def shares(self) -> dict[int, float]:
        """The few clauses on the subject, whichever way they decide it."""
        either = np.maximum(self.yes, self.no)
        best = np.argsort(-either, kind="stable")[:_BEST]
        return dict(zip(best.tolist(), softmax(_SHARPNESS * either[best]).tolist(), strict=True))


def topics() -> list[Topic]:
    return [Topic(name, form) for form, names in provenance(SCORERS).names.items() for name in names]


@cache
def rarity() -> Vector:
    return load_trained(SCORERS).arrays["rarity"].astype(np.float32)


def weigh(topic: Topic, views: Views) -> Weighing:
    arrays = load_trained(SCORERS).arrays
    scores = {}
    for head, form in heads_of(topic).items():
        if f"{topic.name}: {head}" in arrays:
            bias, weights = _scorer(f"{topic.name}: {head}")
            scores[head] = bias + views[form].matrix.scores(weights)
    evidence = gather(topic, scores, views)
    found, other, silent = softmax(arrays[topic.name] @ np.array([1, *evidence.features])).tolist()
    best, *others = np.argsort(-evidence.yes, kind="stable")[:2].tolist()
    sure = provenance(SCORERS).thresholds[topic.name]
    if topic.form == "yes_no":
        clauses = (best, *(at for at in others if evidence.yes[at] > 0))
        says_no = int(evidence.no.argmax()) if other > silent else None
        return Weighing(found, other + silent, clauses, "Yes", says_no, sure, other)
    if not (chosen := evidence.value) or not chosen.value:
        return Weighing(0.0, silent, (best,), sure=sure)
    return Weighing(found, silent, (chosen.clause if found > other else best,), chosen.value.text, sure=sure)


def heads_of(topic: Topic) -> dict[str, str]:
    """Each scorer's name, with the form of the candidates that it scores."""
    heads = {"clause yes": "clause", "sentence yes": "sentence"}
    if topic.form == "yes_no":
        return heads | {"clause no": "clause", "sentence no": "sentence", "verdict": "clause"}
    return heads | {"value": topic.form}


def gather(topic: Topic, scores: Mapping[str, Vector], views: Views) -> Evidence:
    """A scorer for which there were too few examples is left out of `scores`."""
    by_clause = {}
    for head in ("clause yes", "sentence yes", "clause no", "sentence no"):
        by_clause[head] = own = np.full(len(views.clauses), _FLOOR, np.float32)
        if head in scores:
            np.maximum.at(own, views[head.split()[0]].clauses, scores[head])
    yes, no = ((by_clause[f"clause {side}"] + by_clause[f"sentence {side}"]) / 2 for side in ("yes", "no"))
    features = [score for own in (*by_clause.values(), yes) for score in _highest(own)]
    features.append(float(np.log(len(yes))) / 4)
    if topic.form == "yes_no":
        shares = Evidence([], yes, no, None).shares if "verdict" in scores else {}
        features.append(sum(share * float(scores["verdict"][at]) for at, share in shares.items()))
        return Evidence(features, yes, no, None)
    view = views[topic.form]
    if not view.candidates:
        return Evidence([*features, _FLOOR, _FLOOR, 0.0, 0.0, 0.0], yes, no, None)
    totals = scores["value"] + _CLAUSE_WEIGHT * yes[view.clauses]
    best = _before_its_twins(totals, view.clauses, views["clause"].matrix)
    chosen, texts = view.candidates[best], [one.value and one.value.text for one in view.candidates]
    agrees = np.array([text == texts[best] for text in texts])
    lead = float(totals[best] - totals[~agrees].max(initial=_FLOOR))
    features += [max(_FLOOR, float(scores["value"][best])), float(yes[chosen.clause]), min(max(lead, 0), 1)]
    return Evidence([*features, float(np.log(agrees.sum())) / 2, 1.0], yes, no, chosen)


def _before_its_twins(totals: NDArray[np.floating], owners: Hashes, clauses: Matrix) -> int:
    """Of two clauses that say nearly the same, the first is the agreement's own and the second an exhibit's."""
    best = int(totals.argmax())
    alike = clauses.scores(clauses.row(int(owners[best])))[owners] >= _TWIN
    first = owners[alike & (totals > totals[best] - _TWIN_MARGIN)].min(initial=owners[best])
    return int(np.where(owners == first, totals, -np.inf).argmax())


def _highest(scores: Vector) -> list[float]:
    return [*np.sort(scores)[::-1][:2].tolist(), _FLOOR][:2]


@lru_cache(_SCORERS_KEPT)
def _scorer(name: str) -> tuple[float, Vector]:
    """Only the largest weights are stored, after the bias, with the steps between their places."""
    arrays, weights = load_trained(SCORERS).arrays, np.zeros(BUCKETS, np.float32)
    weights[np.cumsum(arrays[f"{name} steps"], dtype=np.int64)] = arrays[name][1:]
    return float(arrays[name][0]), weights
