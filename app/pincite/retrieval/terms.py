"""Words as they are indexed and compared."""

import re
import threading
from functools import lru_cache
from itertools import chain

import Stemmer

INDEX_VERSION = 1
"""Raise this when `index_text` changes: the index is then rebuilt."""

STOPWORDS = frozenset(
    """a about above all also am among an and any are as at be been being between both but by can could did do
    does done during each for from get gets got had has have he her his how i if in into is it its many
    may me much must my of on or our s shall she should so some such than that the their them then there
    these they this those to under us was we were what whats when where whether which while who whom
    whose why will with would you your""".split()
)
_THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3})")
_UNSPACED_RUN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]+(?:&[^\W_]+)*")
_local = threading.local()


def _bigrams(run: re.Match[str]) -> str:
    text = run[0]
    return " " + " ".join(text[index : index + 2] for index in range(max(1, len(text) - 1))) + " "


def index_text(text: str) -> str:
    """Make 1,577 one word with 1577, and cut unspaced scripts into overlapping pairs."""
    text = _THOUSANDS_COMMA.sub("", text)
    return text if text.isascii() else _UNSPACED_RUN.sub(_bigrams, text)


def words(text: str) -> list[str]:
    return _WORD.findall(index_text(text.lower()))


def stems(some_words: list[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):  # A stemmer must stay on its thread.
        _local.stemmer = Stemmer.Stemmer("english", 50_000)
    stemmed: list[str] = _local.stemmer.stemWords(some_words)
    return stemmed


@lru_cache(maxsize=8192)
def terms(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning, in order."""
    return tuple(chain.from_iterable(map(_unspaced_terms, text.split())))


@lru_cache(maxsize=65_536)
def _unspaced_terms(text: str) -> tuple[str, ...]:
    """No word spans a space, and most of what stands between two spaces has been seen before."""
    return tuple(stems([word for word in words(text) if word not in STOPWORDS]))
