"""Linear models over words: what arithmetic a question wants, and which labels and columns its words point to."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pincite.answering.question.figures import phrasing
from pincite.answering.readings.formula_candidates import FORMS, INNERS, TESTS
from pincite.inference.encoder import softmax
from pincite.inference.trained import Arrays, load_trained
from pincite.retrieval.terms import terms

MODEL = "figure-reader"
HEADS = {
    "form": FORMS,
    "inner": INNERS,
    "test": TESTS,
    "shift": ("same", "earlier", "later"),
    "thing": ("same", "other"),
}
"""How a question is classed. `shift` and `thing` set its year and its row against those of the turn before."""
_NEAR_A_FIGURE = 7


@lru_cache(maxsize=64)
def asking(question: str) -> dict[str, float]:
    """A question's terms with their weights. "" stands for any question."""
    own, *before = (tuple(term for term in terms(turn) if not term[0].isdigit()) for turn in question.split(" || "))
    inherited = dict.fromkeys(before[0], 0.5) if before and len(own) < 4 else {}
    return inherited | dict.fromkeys(["", *own, *map(" ".join, pairwise(own))], 1.0)


@lru_cache(maxsize=200_000)
def offering(text: str) -> tuple[tuple[str, ...], frozenset[str], frozenset[str]]:
    """The keys that a question's terms are crossed with, the terms of its label, and its other terms."""
    label, _, rest = text.partition(" | ")
    kind, colon, body = label.partition(": ")
    kind, label = (kind, body) if colon and kind in ("text", "figure", "column", "computed") else ("row", label)
    if kind == "figure":
        before, _, after = label.partition(" [ ")
        label = " ".join([*before.split()[-_NEAR_A_FIGURE:], *after.split()[:_NEAR_A_FIGURE]])
        rest += " percent" if "%" in after.partition("]")[0] else ""
    own, others = (frozenset(t for t in terms(part) if not t[0].isdigit()) for part in (label, rest))
    is_a_detail = kind in ("figure", "column")
    keys = [f"{'c' if kind == 'column' else 'l'}:{term}" for term in own if kind != "text"]
    keys += [f"{'c' if is_a_detail else 'r'}:{term}" for term in (own if kind == "text" else others)]
    return (kind, *sorted(keys)), own, others


def overlap(asked: dict[str, float], text: str) -> dict[str, float]:
    (kind, *_), own, others = offering(text)
    matched = sum(asked.get(term, 0) for term in own)
    return {
        f"{kind} matched": matched,
        f"{kind} share": matched / (len(own) + 0.5),
        f"{kind} left": (len(own) - matched) ** 0.5,
        f"{kind} around": sum(asked.get(term, 0) for term in others - own),
    }


class Reader:
    def __init__(self, arrays: Arrays) -> None:
        self._phrases = {phrase: at for at, phrase in enumerate(_unpacked(arrays["phrases"]))}
        self._classes = arrays["classes"].astype(np.float32)
        self._crossed: dict[str, dict[str, float]] = defaultdict(dict)
        for pair, weight in zip(_unpacked(arrays["pairs"]), arrays["weights"].tolist(), strict=True):
            asked, _, offered = pair.partition("|")
            self._crossed[asked][offered] = weight

    def log_odds(self, question: str, texts: Sequence[str]) -> list[float]:
        """That each line or column is one that is asked about."""
        asked, weights, general = asking(question), defaultdict[str, float](float), self._crossed["*"]
        for term, share in asked.items():
            for key, weight in self._crossed.get(term, {}).items():
                weights[key] += share * weight

        def relevance(text: str) -> float:
            crossed = sum(weights.get(key, 0) for key in offering(text)[0])
            return crossed + sum(general.get(name, 0) * value for name, value in overlap(asked, text).items())

        return list(map(relevance, texts))

    def classes(self, question: str) -> dict[str, dict[str, float]]:
        logits = self._classes[[self._phrases[p] for p in phrasing(question) if p in self._phrases]].sum(0)
        parts = np.split(logits, np.cumsum([len(HEADS[head]) for head in HEADS])[:-1])
        chances = (softmax(part).tolist() for part in parts)
        return {h: dict(zip(HEADS[h], own, strict=True)) for h, own in zip(HEADS, chances, strict=True)}


def _unpacked(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")


@cache
def load_reader() -> Reader:
    return Reader(load_trained(MODEL).arrays)
