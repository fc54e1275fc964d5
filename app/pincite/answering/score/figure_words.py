"""The words of labels that a question's own words stand for, as learnt from questions and the rows that answer them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise

from pincite.answering.question.figures import Asked
from pincite.inference.trained import load_trained
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.ranking import make_query
from pincite.retrieval.terms import terms

MODEL = "label-words"
Lexicon = Mapping[str, Sequence[tuple[str, float]]]
"""For a term or a pair of terms, each term of a label with its weight."""
_MOST_ADDED = 30
_SYNONYM = 0.5
_LEARNT = 0.85
_EARLIER = (0.6, 0.45, 0.3)


@cache
def load_lexicon() -> Lexicon:
    arrays = load_trained(MODEL).arrays
    lexicon: dict[str, list[tuple[str, float]]] = {}
    for asked, label, weight in zip(*(arrays[name].tolist() for name in ("asked", "label", "weight")), strict=True):
        lexicon.setdefault(asked, []).append((label, weight))
    return lexicon


def keys_of(words: Sequence[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


def sought_terms(asked: Asked, lexicon: Lexicon, glossary: Glossary) -> dict[str, float]:
    """The question's own terms weigh 1."""
    # A long question stands on its own.
    fading = 1.0 if len(asked.words) < 5 else 0.6
    turns = [
        (1.0, asked.words),
        *((w * fading, words) for w, words in zip(_EARLIER, asked.earlier_words, strict=False)),
    ]
    learnt: dict[str, float] = defaultdict(float)
    for share, words in turns:
        for key in keys_of(words):
            for term, weight in lexicon.get(key, ()):
                learnt[term] += share * weight
    sought = {term: min(_LEARNT, learnt[term]) for term in sorted(learnt, key=lambda t: -learnt[t])[:_MOST_ADDED]}
    synonyms = terms(make_query(asked.question, glossary).index_words)
    named = terms(" ".join(asked.question.text[m.start : m.end] for m in asked.question.mentions))
    years = tuple(str(period.year) for period in asked.periods if period.year)
    for weight, words in [(_SYNONYM, synonyms), (0.2, named), (0.3, years), *turns]:
        sought |= {word: max(weight, sought.get(word, 0)) for word in words}
    return sought
