"""What kind of question it is, by a linear model over its wording. Each is a chance, never a ruling."""

import re
import zlib
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pincite.inference.encoder import softmax
from pincite.inference.trained import load_trained
from pincite.retrieval.terms import stems

QUESTION_KINDS = "question-kinds"
BUCKETS = 2**16
_TOKEN = re.compile(r"[^\W\d_]+|\d[\d,./]*\d|\d|[?%$£€,.:]")
_SENTENCE = re.compile(r"(?<=[.?!,:;-]) ")
_DIGIT = re.compile(r"\d")


class Kinds(NamedTuple):
    source: dict[str, float]
    """Where the answer stands: in running text, in a report's figures, or in a ledger's rows."""
    form: dict[str, float]
    """What an answer from text looks like. `compute` needs arithmetic on the asker's own facts."""
    moment: dict[str, float]
    """Which state of an amended contract is meant."""
    job: dict[str, float]
    """`plain` is one question with one answer. The others each need a reading of their own."""


def kinds_of(question: str, earlier: str = "") -> Kinds:
    model, own = load_trained(QUESTION_KINDS), wording(question, earlier)
    heads = {}
    for head, names in model.manifest.names.items():
        odds = model.arrays[head][own].sum(axis=0, dtype=np.float64) / np.sqrt(len(own)) + model.arrays[f"{head} bias"]
        heads[head] = dict(zip(names, softmax(odds).tolist(), strict=True))
    return Kinds(**heads)


def wording(question: str, earlier: str = "") -> list[int]:
    """The buckets of its words, of their pairs, and of how it and its sentences open."""
    words = _words(question)
    found = ["", *words, *map(" ".join, pairwise(["^", *words, "$"])), f"length {min(len(words) // 4, 6)}"]
    openings = [_words(sentence)[:2] for sentence in _SENTENCE.split(question)]
    found += [f"opens {' '.join(opening[:count])}" for opening in openings for count in (1, 2)]
    found += [f"last opens {' '.join(openings[-1][:count])}" for count in (1, 2)]
    found += [f"earlier {word}" for word in _words(earlier)]
    return sorted({zlib.crc32(feature.encode(errors="replace")) % BUCKETS for feature in found})


def likeliest(chances: dict[str, float]) -> str:
    return max(chances, key=lambda name: chances[name])


def _words(text: str) -> list[str]:
    return stems([_DIGIT.sub("0", token) for token in _TOKEN.findall(text.lower())])
