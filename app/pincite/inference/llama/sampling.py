"""Greedy decoding, free or under a grammar."""

import ctypes
from typing import Self

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import ModelError
from pincite.inference.llama import native
from pincite.inference.llama.vocabulary import Vocabulary

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])
_SHORTLIST = 256


class GreedySampler:
    """Picks the likeliest token that the grammar allows. It never picks markup such as <think>."""

    def __init__(self, vocabulary: Vocabulary, grammar: str | None) -> None:
        self._vocabulary = vocabulary
        self._grammar = None if grammar is None else _compile(vocabulary, grammar)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._grammar is not None:
            llama_cpp.llama_sampler_free(self._grammar)

    def next_token(self, logits: NDArray[np.float32]) -> int | None:
        """Return the next token, or None at the end of the reply."""
        token = self._best(logits, may_end=True)
        if token is None:
            raise ModelError("The grammar allows nothing that this model can write.")
        if self._vocabulary.ends_reply(token):
            return None
        if self._grammar is not None:
            llama_cpp.llama_sampler_accept(self._grammar, token)
        return token

    def must_end(self, last_logits: NDArray[np.float32]) -> bool:
        """Tell whether the grammar is used up, which saves running the model just to hear it stop."""
        if self._grammar is None or self._vocabulary.eos == llama_cpp.LLAMA_TOKEN_NULL:
            return False
        may_end = self._allowed(np.array([self._vocabulary.eos])).size > 0
        return may_end and self._best(last_logits, may_end=False) is None

    def _best(self, logits: NDArray[np.float32], *, may_end: bool) -> int | None:
        # Checking the whole vocabulary costs a tenth of a token's time, and the favourite is usually allowed.
        for count in (1, _SHORTLIST, len(logits)):
            allowed = self._allowed(_likeliest(logits, count))
            for token in map(int, allowed[np.argsort(-logits[allowed], kind="stable")]):
                if may_end if self._vocabulary.ends_reply(token) else not self._vocabulary.is_markup(token):
                    return token
        return None

    def _allowed(self, tokens: NDArray[np.intp]) -> NDArray[np.intp]:
        if self._grammar is None:
            return tokens
        candidates = np.zeros(len(tokens), dtype=_CANDIDATE)
        candidates["id"] = tokens
        array = llama_cpp.llama_token_data_array(
            data=candidates.ctypes.data_as(llama_cpp.llama_token_data_p), size=len(tokens), selected=-1, sorted=False
        )
        llama_cpp.llama_sampler_apply(self._grammar, ctypes.byref(array))
        allowed: NDArray[np.intp] = tokens[np.isfinite(candidates["logit"])]
        return allowed


def _likeliest(logits: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    if count == 1:
        return np.array([logits.argmax()])
    return np.arange(len(logits)) if count >= len(logits) else np.argpartition(logits, -count)[-count:]


def _compile(vocabulary: Vocabulary, grammar: str) -> object:
    # llama.cpp would stop reading at a NUL, and takes an empty grammar to allow everything.
    if not grammar.strip() or "\0" in grammar:
        raise ModelError("The grammar is not valid GBNF: it is empty or holds a NUL character.")
    sampler = llama_cpp.llama_sampler_init_grammar(vocabulary.handle, grammar.encode(errors="replace"), b"root")
    if not sampler:
        raise ModelError(f"The grammar is not valid GBNF: {native.take_errors()}")
    return sampler
