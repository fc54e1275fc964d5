"""Check that a query drops nothing: no period, number or name, and no word that says which rows are meant."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from pincite.answering.chat.calls import Model
from pincite.answering.chat.prefixes import prompt
from pincite.answering.plan.types import PlanError
from pincite.domain.dates import MONTH
from pincite.retrieval.terms import terms

_WORD = re.compile(r"[^\W_]+(?:[&'’-][^\W_]+)*")
_DEGREE = re.compile(r"\b(?:(?!inter|requ)\w{3,}est|most|least|more|less|over|under|above|below)\b")
"""Superlatives and comparatives, which a query expresses by its order or its sign."""
_COMPARING = frozenset("top bottom worst over under variance having".split())
_PLAINLY = 0.5


class WordCheck:
    """For one question. A word that the model has once found plainly telling stays so, whatever is written next."""

    def __init__(self, model: Model, prompt_name: str, question: str) -> None:
        self._model, self._prompt, self._question = model, prompt_name, question
        self._telling: set[str] = set()
        self._doubted: dict[frozenset[str], list[str]] = {}
        """Words that the model narrowly found telling, by the terms of the query that left them out."""

    def left_out(self, written: str, rest: str, known: Collection[str]) -> list[str]:
        """`rest` is the question without what the query used. `known` are the terms of its tables and columns."""
        shape, usual = _shape(written, self._question), _usual(self._prompt)

        def is_used(term: str) -> bool:
            return term in known or term in terms(" ".join(shape)) or (term in usual and usual[term] <= shape)

        rest = _DEGREE.sub(" ", rest) if shape & _COMPARING else rest
        return [word for word in _WORD.findall(rest) if not all(map(is_used, terms(word.replace("n't", " not"))))]

    def require(self, written: str, words: list[str], names: Iterable[str] = ()) -> None:
        """`names` are words that are a value of the table."""
        openers = set(re.findall(r"(?:^|[.?:] )(\w+)", self._question))
        is_plain = self._question != self._question.upper() and not self._question.istitle()
        proper = [word for word in words if is_plain and word.istitle() and word not in openers]
        figures = [word for word in words if any(map(str.isdigit, word))]
        query = frozenset(terms(written))
        needed = {*proper, *figures, *names, *self._telling, *self._doubted.get(query, ())}
        if certain := [word for word in words if word in needed]:
            raise PlanError(f"leaves out: {' '.join(certain)}")
        if not words:
            return
        margin = self._model.margin("query_words", f"{self._question}\n{written}\nLeft out: {', '.join(words)}")
        if margin > 0:
            self._telling |= set(words if margin > _PLAINLY else ())
            self._doubted[query] = words
            raise PlanError(f"leaves out: {' '.join(words)}")


def _shape(written: str, question: str) -> frozenset[str]:
    """A query's own words, and whether it has a value that the question only implies."""
    is_implied = any(value.lower() not in question.lower() for value in re.findall(r'"([^"]*)"', written))
    bare = re.sub(rf'\[[^\]]*\]|"[^"]*"|\b(?:{MONTH}|Q?\d[\d.]*)', " ", written, flags=re.I)
    return frozenset([*bare.replace(",", " ").split(), *["implied"] * is_implied]) - {"where", "and", "in", "of"}


@cache
def _usual(name: str) -> dict[str, frozenset[str]]:
    """The words that the prompt's examples ask with, each with what all their queries then have. It saves a call."""
    shapes: dict[str, frozenset[str]] = {}
    for user, written in prompt(name).examples:
        question = user.rpartition("\n")[2]
        if written != "none" and not question.startswith("Not "):
            values = set(terms(" ".join(re.findall(r'"[^"]*"', written))))
            for term in set(terms(" ".join(w for w in question.split() if not w[1:2].isupper()))) - values:
                if term.isalpha() and not re.fullmatch(MONTH, term):
                    shapes[term] = shapes.get(term, _shape(written, question)) & _shape(written, question)
    return shapes
