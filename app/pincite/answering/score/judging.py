"""The ranker of figures counts words. The reader then reads each of its likeliest formulas beside the question."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pincite.answering.evidence.pool import Pool
from pincite.answering.limits import Run
from pincite.answering.score.figure_ranker import Ranked
from pincite.answering.score.figure_texts import in_words
from pincite.domain.text import first_words
from pincite.inference.encoder import READER, softmax
from pincite.inference.trained import load_trained

JUDGE = "reading-judge"
MOST_READ = {"fast": 6, "deep": 16}
_MOST_WORDS = 64
_TURNS_TOLD = 3
_EARLIER_WORDS = 24
_TINY = 1e-5


def as_judged(question: str, earlier: Sequence[str]) -> str:
    """`earlier` has the oldest first. The reader's input is cut at its end, so the latest is given first."""
    before = (f"Before: {first_words(one, _EARLIER_WORDS)}" for one in earlier[::-1][:_TURNS_TOLD])
    return " ".join([*question.split()[:_MOST_WORDS], *before])


def judged(run: Run, lane: str, question: str, ranked: Sequence[Ranked], pool: Pool) -> list[Ranked]:
    """The likeliest of `ranked`, each with its chance by both the ranker and the reader, the best first."""
    trained = load_trained(JUDGE)
    read = worth_reading([chance for _, chance in ranked], lane, trained.manifest.thresholds)
    if not read:
        return list(ranked)
    run.relies_on(JUDGE)
    readings, chances = zip(*ranked[:read], strict=True)
    texts = [in_words(reading, pool) for reading in readings]
    relevances = [one.relevance for one in run.score(READER, question, texts)]
    shares = softmax(features(chances, relevances) @ trained.arrays["weights"])[:-1].tolist()
    return sorted(map(Ranked, readings, shares), key=lambda one: -one.chance)


def worth_reading(chances: Sequence[float], lane: str, thresholds: Mapping[str, float]) -> int:
    """How many of the first. A ranker that has no doubt is not worth the reader's time."""
    if not chances or chances[0] >= thresholds["beyond doubt"]:
        return 0
    return sum(chance >= chances[0] * thresholds[f"{lane} rival"] for chance in chances[: MOST_READ[lane]])


def features(chances: Sequence[float], relevances: Sequence[float]) -> NDArray[np.float64]:
    """A row for each reading, and a last one for "none of these"."""
    rows = [
        [1.0, math.log(chance + _TINY), relevance, min(relevance, 0.0), relevance - max(relevances), 0.0]
        for chance, relevance in zip(chances, relevances, strict=True)
    ]
    return np.array([*rows, [0.0] * 5 + [math.log(max(1 - sum(chances), _TINY))]])
