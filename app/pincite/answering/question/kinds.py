"""What kind of question it is, by a linear model over its wording. Each is a chance, never a ruling."""

import re
import zlib
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from pincite.answering.question.references import proper_names
from pincite.inference.encoder import softmax
from pincite.inference.trained import load_trained
from pincite.retrieval.terms import stems

QUESTION_KINDS = "question-kinds"
JOB_IN_BOOKS = "job in books"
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
    # "Compared with" makes a job of a question about contracts, but not of one about figures.
    text, of_books = heads["source"]["text"], heads.pop(JOB_IN_BOOKS)
    jobs = dict.fromkeys([*heads["job"], *of_books])
    heads["job"] = {job: text * heads["job"].get(job, 0) + (1 - text) * of_books.get(job, 0) for job in jobs}
    return Kinds(**heads)


def wording(question: str, earlier: str = "") -> list[int]:
    """The buckets of its words, of their pairs, of its names, and of how it and its sentences open."""
    words = _words(question)
    # "And who pays?" follows a question. It does not join two.
    words = words[1:] if words[:1] == ["and"] else words
    found = ["", *words, *map(" ".join, pairwise(["^", *words, "$"])), f"length {min(len(words) // 4, 6)}"]
    openings = [_words(sentence)[:2] for sentence in _SENTENCE.split(question)]
    found += [f"opens {' '.join(opening[:count])}" for opening in openings for count in (1, 2)]
    found += [f"last opens {' '.join(openings[-1][:count])}" for count in (1, 2)]
    # Which party is named tells nothing, but how many are, and where, does.
    names = set(_words(" ".join(proper_names(question))))
    shape = [word for word, _ in groupby("NAME" if word in names else word for word in words)]
    found += [" ".join(pair) for pair in pairwise(shape) if "NAME" in pair]
    found += [f"names {word}" for word in ("", *shape)] if shape.count("NAME") > 1 else []
    found += [f"earlier {word}" for word in _words(earlier)]
    return sorted({zlib.crc32(feature.encode(errors="replace")) % BUCKETS for feature in found})


def likeliest(chances: dict[str, float]) -> str:
    return max(chances, key=lambda name: chances[name])


def _words(text: str) -> list[str]:
    return stems([_DIGIT.sub("0", token) for token in _TOKEN.findall(text.lower())])
