"""Turns a question and a text into an encoder's input. Training uses this too, so both see the same tokens."""

from functools import lru_cache
from itertools import chain
from pathlib import Path

LONGEST_QUESTION = 96
LONGEST_TEXT = 320
_WORDS_REMEMBERED = 100_000


class WordTokenizer:
    """Works a word at a time, so that a span of tokens is known as a span of words."""

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.padding = tokenizer.truncation = None
        self._compiled = tokenizer.compile()
        self.opening, self.separator = self._compiled.encode("").ids
        self.word = lru_cache(_WORDS_REMEMBERED)(self._word)

    def tokens(self, text: str, limit: int) -> list[int]:
        return list(chain.from_iterable(map(self.word, text.split()[:limit])))[:limit]

    def owners(self, text: str) -> list[int]:
        """For each of a text's tokens, the number of its word."""
        words = text.split()[:LONGEST_TEXT]
        return [number for number, word in enumerate(words) for _ in self.word(word)][:LONGEST_TEXT]

    def _word(self, word: str) -> tuple[int, ...]:
        # Broken PDFs yield lone surrogates, which the tokenizer refuses.
        cleaned = word.encode(errors="replace").decode()
        ids = self._compiled.encode(cleaned, add_special_tokens=False, encode_special_tokens=True).ids
        return tuple(one for one in ids if one not in (self.opening, self.separator))
