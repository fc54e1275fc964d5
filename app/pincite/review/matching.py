"""Whether a user's column means the same as a trained one. Most wordings mean none of them, or the opposite of one."""

import zlib
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.domain.reviews import Column
from pincite.inference.catalogue import OWN_EMBEDDER
from pincite.inference.embedder import Embedder
from pincite.inference.models import load_embedder
from pincite.inference.trained import load_trained
from pincite.retrieval.terms import stems, terms, words
from pincite.review.ngrams import Hashes, Vector, hashed, ngrams, within
from pincite.review.trained import Topic, topics

MATCHER = "column-matcher"
"""The weights fit this one's vectors, whichever embedder the library is searched with."""
FORMS = {"yes_no": ("yes_no",), "date": ("date",), "duration": ("duration",), "text": ("place", "date", "duration")}
_SENSES_START = 1000
_MOST_UNSEEN = 4
# A column that is taken for its opposite is wrong in every row, so that doubt weighs more.
_POLARITY_DOUBT = 0.7
_CUE_COPIES = 3
# The words that can turn a question round. What each does to a topic is learnt.
_CUE_WORDS = {
    "not": "no not nothing never neither nor t",
    "non": "non",
    "there": "there",
    "clause": "clause provision covenant obligation duty requirement",
    "lacking": "lack missing absent omit silent",
    "without": "without",
    "forbidden": "forbid forbidden prohibit bar ban restrict refrain prevent stop exclude deny withhold",
    "allowed": "may can allow permit let entitled",
    "free": "free freely unrestricted",
    "must": "must require need obliged",
    "only": "only solely exclusively confined limited",
    "beyond": "beyond too also other any",
}
_CUES = {stem: cue for cue, some in _CUE_WORDS.items() for stem in stems(some.split())}


class Nearest(NamedTuple):
    topic: int
    features: list[float]
    polarity: float
    """The log-odds that its Yes is the topic's Yes."""


def trained_topic(column: Column) -> Topic | None:
    return _matched(" ".join(column.question.split()), column.type)


@lru_cache(1024)
def _matched(question: str, kind: str) -> Topic | None:
    _, manifest, arrays = load_trained(MATCHER)
    by_name = {topic.name: topic for topic in topics()}
    known = [by_name[name] for name in manifest.names["topics"]]
    fits = np.array([topic.form in FORMS.get(kind, ()) for topic in known])
    if not fits.any():
        return None
    if (taught := np.flatnonzero(arrays["wordings"] == wording_hash(question))).size:
        at = int(arrays["meanings"][taught[0]])
        return known[at] if at < len(known) and fits[at] else None
    best = nearest(arrays, question, own_embedder().embed([question])[0], fits)
    return known[best.topic] if chance_of_same(arrays, best) >= manifest.thresholds["same"] else None


def wording_hash(question: str) -> int:
    return zlib.crc32(" ".join(words(question)).encode())


def nearest(arrays: Mapping[str, NDArray[Any]], question: str, vector: Vector, fits: NDArray[np.bool_]) -> Nearest:
    """The last column of the weights is for the questions that mean no topic."""
    own = np.unique(ngrams(question))
    by_words = arrays["word weights"][np.isin(arrays["words"], own)].sum(axis=0, dtype=np.float32)
    *scores, other = (vector @ arrays["vector weights"] + by_words / np.sqrt(max(1, len(own)))).tolist()
    at, *rivals = sorted(np.flatnonzero(fits).tolist(), key=lambda topic: -scores[topic])
    content = hashed(set(terms(question)))
    unseen = int((~np.isin(within(at, content), arrays["topic words"])).sum())
    signs = np.isin(arrays["signs"], polarity_features(question, at, int(arrays["senses"][at])))
    features = [
        scores[at],
        max((scores[rival] for rival in rivals), default=0),
        other,
        float(vector @ arrays["centres"][at]),
        min(unseen, _MOST_UNSEEN) / _MOST_UNSEEN,
        unseen / max(1, len(content)),
    ]
    return Nearest(at, features, float(arrays["sign weights"][signs].sum()))


def chance_of_same(arrays: Mapping[str, NDArray[Any]], best: Nearest) -> float:
    odds = np.array([arrays["same"] @ [1, *best.features], best.polarity - _POLARITY_DOUBT])
    return float(np.prod(1 / (1 + np.exp(-odds))))


def polarity_features(question: str, topic: int, sense: int) -> Hashes:
    """The same "may they" turns a ban into its opposite, but not a permission, so cues count for each sense apart."""
    own = words(question)
    cues = ["asked", *(_CUES[stem] for stem in stems(own) if stem in _CUES)]
    named = hashed([" ".join(cues), *cues, *map(" ".join, pairwise(cues))])
    particular = np.concatenate([named, ngrams(question)])
    # Copies let what holds for a whole sense outweigh the words of one topic.
    shared = (within(_SENSES_START * (1 + copy) + sense, named) for copy in range(_CUE_COPIES))
    return np.unique(np.concatenate([*shared, within(topic, particular)]))


@cache
def own_embedder() -> Embedder:
    return load_embedder(OWN_EMBEDDER, threads=1)
