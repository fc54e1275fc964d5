"""Turns a prompt into tokens that fit the context."""

from dataclasses import dataclass
from functools import lru_cache

from pincite.domain.errors import ModelError
from pincite.inference.chat import Prompt
from pincite.inference.llama.template import ChatTemplate
from pincite.inference.llama.vocabulary import Vocabulary

_CUT_MARK = "\n[...]\n"
_LEAST_ROOM = 32
# Far above any real text's average, so cutting by characters first saves time and changes nothing.
_MOST_CHARACTERS_A_TOKEN = 32


@dataclass(frozen=True)
class PromptTokens:
    prefix: tuple[int, ...]
    rest: tuple[int, ...]
    reply_room: int
    truncated: bool


class PromptEncoder:
    def __init__(self, vocabulary: Vocabulary, context_tokens: int) -> None:
        bos, eos = (vocabulary.piece(token).decode(errors="replace") for token in (vocabulary.bos, vocabulary.eos))
        self.template = ChatTemplate(vocabulary.chat_template, bos=bos, eos=eos)
        self._vocabulary = vocabulary
        self._context_tokens = context_tokens
        self._cached_frame = lru_cache(maxsize=64)(self._frame)

    def encode(self, prompt: Prompt, max_tokens: int) -> PromptTokens:
        """Where the user's text and the reply cannot both have what they want, each may claim half of the room."""
        prefix, gap, closing = self._cached_frame(prompt.system, prompt.examples)
        room = self._context_tokens - len(prefix) - len(closing)
        if room < _LEAST_ROOM:
            raise ModelError(
                f"The prompt's fixed parts take {len(prefix) + len(closing):,} tokens, "
                f"which leaves no room in the model's context of {self._context_tokens:,}."
            )
        text, half = gap + prompt.user, room * _MOST_CHARACTERS_A_TOKEN // 2
        too_long = len(text) > 2 * half
        user = self._vocabulary.tokenize_text(text[:half] + _CUT_MARK + text[-half:] if too_long else text)
        reply_room = min(max_tokens, max(room - len(user), room // 2))
        fitted = self._cut_middle(user, room - reply_room)
        return PromptTokens(prefix, (*fitted, *closing), reply_room, too_long or len(fitted) < len(user))

    def _frame(
        self, system: str, examples: tuple[tuple[str, str], ...]
    ) -> tuple[tuple[int, ...], str, tuple[int, ...]]:
        before, after = self.template.frame(system, examples)
        # A space before the user's text belongs to its first token.
        opening = before.rstrip(" ")
        prefix = self._vocabulary.begun(self._vocabulary.tokenize_template(opening))
        return tuple(prefix), before[len(opening) :], tuple(self._vocabulary.tokenize_template(after))

    def _cut_middle(self, tokens: list[int], limit: int) -> list[int]:
        if len(tokens) <= limit:
            return tokens
        mark = self._vocabulary.tokenize_text(_CUT_MARK)
        kept = (limit - len(mark)) // 2
        return tokens[:kept] + mark + tokens[-kept:]
