"""The formulas that the ranker of figures offered, as lessons for the reader and for its judge.

The ranker's recipe records its likeliest readings of every question, as scored by trees that never saw the question's
organisation. The reader learns from six organisations in seven, and the judge is fitted on the seventh.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize

from pincite.answering.score.confidence import threshold
from pincite.answering.score.judging import JUDGE, MOST_READ, features, worth_reading
from pincite.inference.encoder import softmax
from pincite.inference.trained import Provenance
from training.encoders import Group, Pair
from training.figures.examples import UNTEMPLATED
from training.papers import is_held_out
from training.saving import save

HELD_OUT = 1
"""The fold that is scored, and not taught."""
_RECORD = "formulas.jsonl"
_NEAREST_RIVALS = 4
_OTHER_RIVALS = 1
_MANIFEST = Provenance(
    "Joins a ranker's chances with the reader's scores of the same readings.",
    "training/judged.py",
    (
        "Model-written questions and fictional papers (training/questions)",
        "FinQA and ConvFinQA (Chen et al.), MIT",
        "TAT-QA (Zhu et al.), CC BY 4.0, as collected in UDA, CC BY-SA 4.0",
    ),
    thresholds={"beyond doubt": 0.99, "fast rival": 0.01, "deep rival": 0.001},
)


class Offered(msgspec.Struct, omit_defaults=True):
    text: str
    right: bool
    chance: float
    added: bool = False
    """True for a right reading that the ranker did not offer."""


class Question(msgspec.Struct):
    question: str
    group: str
    source: str
    candidates: list[Offered]
    answerable: bool = True

    @property
    def offered(self) -> list[Offered]:
        return [one for one in self.candidates if not one.added][: MOST_READ["deep"]]


class _Scored(NamedTuple):
    question: Question
    relevances: Sequence[float]

    def table(self, lane: str) -> tuple[np.ndarray, np.ndarray] | None:
        """The features of the readings that would be read, and whether each, or else none, is right."""
        chances = [one.chance for one in self.question.offered]
        if not (count := worth_reading(chances, lane, _MANIFEST.thresholds)):
            return None
        right = [one.right for one in self.question.offered[:count]]
        return features(chances[:count], self.relevances[:count]), np.array([*right, not any(right)])


def record(questions: Iterable[Question], work: Path) -> None:
    (work / _RECORD).write_bytes(msgspec.json.Encoder().encode_lines(questions))


def _recorded(work: Path) -> list[Question]:
    return msgspec.json.Decoder(Question).decode_lines((work / _RECORD).read_bytes())


def _held_out(work: Path) -> list[Question]:
    return [one for one in _recorded(work) if is_held_out(one.group) and one.offered]


def taught_groups(work: Path, seeded: random.Random) -> Iterator[Group]:
    for question in (one for one in _recorded(work) if not is_held_out(one.group)):
        right = [one.text for one in question.candidates if one.right][:1]
        wrong = list(dict.fromkeys(one.text for one in question.candidates if not one.right and one.text not in right))
        others = wrong[_NEAREST_RIVALS:]
        wrong = wrong[:_NEAREST_RIVALS] + seeded.sample(others, min(len(others), _OTHER_RIVALS))
        yield Group(question.question, [*(Pair(text, True) for text in right), *(Pair(text, False) for text in wrong)])


def held_out_groups(work: Path) -> Iterator[Group]:
    for question in _held_out(work):
        yield Group(question.question, [Pair(one.text) for one in question.offered], HELD_OUT)


def fit_judge(relevances: Iterable[float], work: Path) -> None:
    """`relevances` are the reader's, for the pairs of `held_out_groups` in their order."""
    given = iter(relevances)
    scored = [_Scored(one, [float(next(given)) for _ in one.offered]) for one in _held_out(work)]
    weights = _fitted([one for one in scored if one.question.source in UNTEMPLATED])
    save(JUDGE, {"weights": weights}, msgspec.structs.replace(_MANIFEST, scores=_measured(scored, weights)))


def _fitted(scored: Sequence[_Scored]) -> np.ndarray:
    """The weights under which the right choices are likeliest, in both lanes."""
    tables = [table for one in scored for lane in MOST_READ if (table := one.table(lane))]
    rows, is_right = (np.concatenate(part) for part in zip(*tables, strict=True))
    owners = np.repeat(np.arange(len(tables)), [len(right) for _, right in tables])

    def surprise(weights: np.ndarray) -> float:
        odds = np.exp(np.clip(rows @ weights, -50, 50))
        return float(-np.log(np.bincount(owners, odds * is_right) / np.bincount(owners, odds)).mean())

    return np.asarray(minimize(surprise, np.zeros(rows.shape[1])).x)


def _measured(scored: Sequence[_Scored], weights: np.ndarray) -> dict[str, float]:
    """By the source of the questions: what is right of those with an answer, and what is wrong of them all."""
    tallies = defaultdict(list)
    for one in scored:
        offered, table = one.question.offered, one.table("deep")
        chances = softmax(table[0] @ weights)[:-1] if table else np.array([offered[0].chance])
        is_right, is_sure = offered[int(chances.argmax())].right, chances.max() >= threshold("figure")
        tallies[one.question.source].append((one.question.answerable, offered[0].right, is_right, is_sure))
    found = {}
    for source, tally in tallies.items():
        answerable, by_ranker, right, sure = np.array(tally).T
        if source in UNTEMPLATED:
            found[f"{source}: ranker's first choice right"] = by_ranker[answerable].mean()
            found[f"{source}: first choice right"] = right[answerable].mean()
            found[f"{source}: answered right"] = (right & sure)[answerable].mean()
        found[f"{source}: answered wrong"] = (~right & sure).mean()
    return {name: round(float(score), 3) for name, score in found.items()}
