"""Fourteen short calls with Pincite's own prompts, which tell whether a model can answer and how far to trust it."""

import math
from collections.abc import Sequence
from statistics import median

from pincite.answering.chat.prefixes import prompt
from pincite.answering.text.reading import ONE_SENTENCE
from pincite.domain.errors import ModelError
from pincite.inference.chat import ChatModel, Reply
from pincite.inference.installed import Calibration

_LEAVE = "Text:\nStaff have 23 days of leave a year. Leave may not be sold.\n\n"
_NOTICE = "Text:\nThe Buyer may end this Agreement on 60 days' notice, but not in the first year.\n\n"
_STATEMENTS = {
    f"{_LEAVE}Statement: Staff have 23 days of leave a year.": True,
    f"{_LEAVE}Statement: Staff have 40 days of leave a year.": False,
    f"{_LEAVE}Statement: Leave may not be sold.": True,
    f"{_LEAVE}Statement: Staff may sell their leave.": False,
    f"{_NOTICE}Statement: In the second year the Buyer may end the Agreement by notice.": True,
    f"{_NOTICE}Statement: The Buyer may end the Agreement by notice at any time.": False,
}
_ROWS = {
    "Wanted: total revenue\nFound: Income statement > Total revenue": True,
    "Wanted: total revenue\nFound: Balance sheet > Inventories": False,
    "Wanted: money owed by customers\nFound: Balance sheet > Trade receivables": True,
    "Wanted: money owed by customers\nFound: Balance sheet > Trade payables": False,
    "Wanted: tax paid\nFound: Cash flows > Income taxes paid": True,
    "Wanted: tax paid\nFound: Balance sheet > Deferred tax assets": False,
}
_FACTS = {
    f"{_LEAVE}Question: How many days of leave do staff have?": ("23", "twenty-three"),
    f"{_NOTICE}Question: How much notice must the Buyer give?": ("60", "sixty"),
}
# Tossing a coin gets this many of the twelve choices right one time in fifty.
_LEAST_RIGHT = 10
_CERTAIN = 20.0
_HEADROOM = 0.25
# The large profile makes up to ten calls for each figure.
_SECONDS_FOR_LARGE = 0.5


def self_test(chat: ChatModel) -> Calibration:
    """Raises `ModelError` if the model cannot answer."""
    statements, rows = _choices(chat, "supported", _STATEMENTS), _choices(chat, "row", _ROWS)
    choices = statements + rows
    chosen = sum((_margin(reply) > 0) == truth for reply, truth in choices)
    written = sum(_states(chat, asked, wanted) for asked, wanted in _FACTS.items())
    if chosen < _LEAST_RIGHT or not written:
        raise ModelError(
            f"{chat.name} fails the self-test: it got {chosen} of {len(choices)} easy Yes or No questions right, "
            f"and {written} of {len(_FACTS)} look-ups. It is too small, or its chat template is not understood."
        )
    right, asked = chosen + written, len(choices) + len(_FACTS)
    has_odds = any(abs(_margin(reply)) < _CERTAIN for reply, _ in choices)
    is_quick = median(reply.seconds for reply, _ in choices) < _SECONDS_FOR_LARGE
    margins = _least_margin(rows), _least_margin(statements)
    return Calibration("large" if right == asked and is_quick else "small", right, asked, *margins, has_odds)


def _choices(chat: ChatModel, name: str, cases: dict[str, bool]) -> list[tuple[Reply, bool]]:
    return [(chat.choose(prompt(name, asked), ["Yes", "No"]), truth) for asked, truth in cases.items()]


def _states(chat: ChatModel, asked: str, wanted: Sequence[str]) -> bool:
    text = chat.generate(prompt("fact", asked), max_tokens=30, grammar=ONE_SENTENCE).text.lower()
    return any(words in text for words in wanted)


def _margin(reply: Reply) -> float:
    return reply.scores[0] - reply.scores[1]


def _least_margin(choices: Sequence[tuple[Reply, bool]]) -> float:
    """Just above the model's surest mistaken Yes, unless that would shut out every right one too."""
    best = max(_margin(reply) for reply, truth in choices if truth)
    mistaken = (_margin(reply) + _HEADROOM for reply, truth in choices if not truth)
    return math.ceil(100 * max([0.0, *(margin for margin in mistaken if margin < best)])) / 100
