"""SentencePiece models such as Phi-3.5 may open a reply with a space: "▁Yes" is their Yes, and another token."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from pincite.inference.chat import Reply

if TYPE_CHECKING:
    from pincite.inference.llama.vocabulary import Vocabulary

_ROOT = re.compile(r"^root ::= (.*)$", re.M)


def choose_spaced_or_not(
    vocabulary: "Vocabulary", options: Sequence[str], choose: Callable[[Sequence[str]], Reply]
) -> Reply:
    """An option's score is that of both its spellings."""
    if not vocabulary.adds_space:
        return choose(options)
    plain = vocabulary.first_tokens(options)
    spaced = [vocabulary.tokenize_text(f" {option}")[0] for option in options]
    extra = [
        n for n, token in enumerate(spaced) if [*plain, *spaced].count(token) == 1 and vocabulary.piece(token).strip()
    ]
    reply = choose([*options, *(f" {options[index]}" for index in extra)])
    scores = np.array(reply.scores[: len(options)])
    scores[extra] = np.logaddexp(scores[extra], reply.scores[len(options) :])
    return replace(reply, text=options[int(scores.argmax())], scores=tuple(scores.tolist()))


def allowing_space(vocabulary: "Vocabulary", grammar: str) -> str:
    return _ROOT.sub(r'root ::= " "? (\1)', grammar) if vocabulary.adds_space else grammar
