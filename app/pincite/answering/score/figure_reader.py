"""Linear models over words: what arithmetic a question wants, and which labels and columns its words point to."""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache

import numpy as np

from pincite.answering.question.figures import Said, phrasing
from pincite.answering.readings.formula_candidates import CONSTANTS, FORMS, INNERS, TESTS
from pincite.answering.score.figure_matching import Array
from pincite.answering.score.figure_words import Weights, keys_of, unpacked
from pincite.figures.lines import Line, Operand
from pincite.inference.trained import Arrays, load_trained

MODEL = "figure-reader"
HEADS = {
    "form": FORMS,
    "inner": INNERS,
    "test": TESTS,
    "constant": CONSTANTS,
    "sign": ("positive", "negative"),
    "order": ("same", "earlier", "later"),
    "named": ("first", "second"),
    "dated": ("first", "second"),
    "shift": ("same", "earlier", "later"),
    "thing": ("same", "other"),
    "entity": ("group", "parent"),
    "kind": ("amount", "percent", "per_share"),
    "place": ("sentence", "", "income", "balance", "cash_flow"),
}
"""How a question is classed. `order` sets a formula's first year against its second. `named` and `dated` say where in
the question its first figure and that figure's period come. `shift` and `thing` set the question's year and row against
those of the turn before."""
_STARTS = np.cumsum([0, *map(len, HEADS.values())])
Classes = dict[str, dict[str, float]]


def asking(turns: Sequence[Said]) -> Weights:
    """A question's terms with their weights. "" stands for any question."""
    own, *before = ([word for word in said.words if not word[0].isdigit()] for said in turns[:2])
    inherited = dict.fromkeys(before[0], 0.5) if before and len(own) < 4 else {}
    return inherited | dict.fromkeys(["", *keys_of(own)], min(1.0, 3 / (len(own) + 1) ** 0.5))


def offering(one: Line | Operand) -> list[str]:
    """The keys that a question's terms are crossed with."""
    if isinstance(one, Operand):
        near = (f"c:{term}" for term in sorted(one.near) if term.isalpha())
        return [f"age:{one.age or 'undated'}", f"kind:{one.figure.kind}", *near]
    sort = "computed" if one.entry else "row" if one.name else "text"
    fields = {"l": one.terms, "r": one.around} if one.name else {"r": one.terms}
    return [sort, *(f"{key}:{term}" for key, own in fields.items() for term in sorted(own)[:30] if term.isalpha())]


class Reader:
    def __init__(self, arrays: Arrays) -> None:
        self._phrases, self._terms, self._keys = (
            {text: at for at, text in enumerate(unpacked(arrays[name]))} for name in ("phrases", "terms", "keys")
        )
        self._classes, self._weights = arrays["classes"].astype(np.float32), arrays["weights"].astype(np.float32)
        self._starts, self._crossed = arrays["starts"], arrays["crossed"]
        self.line_weights, self.column_weights = arrays["line_weights"], arrays["column_weights"]
        """Of the few features that the crosses were fitted beside."""
        self._places = lru_cache(20_000)(self._places_of)

    def log_odds(self, turns: Sequence[Said], offered: Sequence[Line | Operand]) -> Array:
        """What the words add to the log-odds that each line or column is one that is asked about."""
        weights = np.zeros(len(self._keys), np.float32)
        for term, share in asking(turns).items():
            if (at := self._terms.get(term)) is not None:
                own = slice(*self._starts[at : at + 2])
                weights[self._crossed[own]] += share * self._weights[own]
        places = list(map(self._places, offered))
        owners = np.repeat(np.arange(len(places)), list(map(len, places)))
        return np.bincount(owners, weights[np.concatenate([np.zeros(0, int), *places])], len(places))

    def classes(self, turns: Sequence[Said], labelled: Collection[str] = ()) -> Classes:
        known = [at for phrase in phrasing(turns, labelled) if (at := self._phrases.get(phrase)) is not None]
        odds = np.exp(self._classes[known].sum(0, dtype=np.float64))
        chances = iter((odds / np.repeat(np.add.reduceat(odds, _STARTS[:-1]), np.diff(_STARTS))).tolist())
        return {head: dict(zip(names, chances, strict=False)) for head, names in HEADS.items()}

    def _places_of(self, one: Line | Operand) -> Array:
        return np.array([self._keys[key] for key in offering(one) if key in self._keys], int)


@cache
def load_reader() -> Reader:
    return Reader(load_trained(MODEL).arrays)
