"""A tuned cross-encoder: it reads a question beside a text, and scores the pair."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import CancelledError, ModelError
from pincite.inference.catalogue import read_catalogue
from pincite.inference.installed import ONNX_TOKENIZER, ONNX_WEIGHTS
from pincite.inference.onnx_session import open_session
from pincite.inference.pairs import LONGEST_QUESTION, LONGEST_TEXT, WordTokenizer
from pincite.inference.trained import provenance

FINDER = "clause-finder"
READER = "clause-reader"
_LONGEST_SPAN = 60
_PAIRS_REMEMBERED = 4096


class Span(NamedTuple):
    first: int
    last: int
    """Both count the text's words, as `str.split` gives them."""
    chance: float


class Scores(NamedTuple):
    relevance: float
    """The log-odds of this text against none at all."""
    classes: dict[str, dict[str, float]]
    """For each of the model's heads, the chance of each class."""
    span: Span | None


class Encoder:
    """Each pair is run alone, so its scores never depend on the others. Safe to share between threads."""

    def __init__(self, name: str, folder: Path, *, threads: int) -> None:
        self.name = name
        self._folder = folder
        self._heads = provenance(name).names
        self._is_text_first = read_catalogue()[name].text_first
        self._threads = threads
        self._lock = threading.Lock()
        self._loaded: tuple[WordTokenizer, Any] | None = None
        self._score = lru_cache(_PAIRS_REMEMBERED)(self._run)

    def read(self, question: str, texts: Sequence[str], should_stop: Callable[[], bool] = bool) -> list[Scores]:
        """To classify a question, pass one empty text."""

        def score(text: str) -> Scores:
            if should_stop():
                raise CancelledError("Stopped.")
            return self._score(question, text)

        self.load()
        # Short texts keep the cores busier side by side than one after another, and most so with the longest first.
        in_order = sorted(dict.fromkeys(texts), key=len, reverse=True)
        with ThreadPoolExecutor(self._threads) as pool:
            scores = dict(zip(in_order, pool.map(score, in_order), strict=True))
        return [scores[text] for text in texts]

    def load_ahead(self) -> None:
        """Return at once, and load on a spare core if there is one. Loading does not hold up Python."""

        def load() -> None:
            with suppress(ModelError):
                self.load()

        if self._threads > 1 and not (self._loaded or self._lock.locked()):
            threading.Thread(target=load, name=f"load {self.name}").start()

    def load(self) -> tuple[WordTokenizer, Any]:
        with self._lock:
            try:
                self._loaded = self._loaded or (
                    WordTokenizer(self._folder / ONNX_TOKENIZER),
                    open_session(self._folder / ONNX_WEIGHTS, 1),
                )
            except Exception as error:  # Neither library has a common base class for its errors.
                raise ModelError(
                    f"The model {self.name!r} cannot be loaded: {error}. Run `pincite models fetch {self.name}`."
                ) from error
            return self._loaded

    def _run(self, question: str, text: str) -> Scores:
        tokenizer, session = self.load()
        asked, read = tokenizer.tokens(question, LONGEST_QUESTION), tokenizer.tokens(text, LONGEST_TEXT)
        first, second = (read, asked) if self._is_text_first else (asked, read)
        ids = [tokenizer.opening, *first, tokenizer.separator, *second, tokenizer.separator]
        start = 1 if self._is_text_first else len(asked) + 2
        inputs = {"ids": np.array(ids, np.int64), "segments": (np.arange(len(ids)) > len(first) + 1).astype(np.int64)}
        logits, edges = session.run(None, inputs)
        classes, at = {}, 1
        for head, names in self._heads.items():
            classes[head] = dict(zip(names, softmax(logits[0, at : at + len(names)]).tolist(), strict=True))
            at += len(names)
        span = _best_span(edges[start : start + len(read)], tokenizer.owners(text)) if read else None
        return Scores(float(logits[0, 0]), classes, span)


def softmax(logits: NDArray[Any]) -> NDArray[np.float64]:
    weights = np.exp(logits.astype(np.float64) - logits.max())
    return np.asarray(weights / weights.sum())


def _best_span(edges: NDArray[np.float32], owners: Sequence[int]) -> Span:
    chances = np.tril(np.triu(np.outer(softmax(edges[:, 0]), softmax(edges[:, 1]))), _LONGEST_SPAN)
    first, last = divmod(int(chances.argmax()), len(chances))
    return Span(owners[first], owners[last], float(chances[first, last]))
