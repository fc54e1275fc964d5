"""A model that does as the test says."""

import json
import math
import re

import jsonschema

from pincite.inference.chat import Reply, ToolCall

_DEFAULTS = {"kind": "fact", "narrows": "No", "row": "No", "rows": "none", "lineup": "none", "move": "stop"}
_DEFAULTS |= {"books": "rows", "query_words": "No", "cash": "other", "subtracts": "difference", "direction": "either"}
_DEFAULTS |= {"extreme": "high", "measure": "rate"}


def call(tool, /, *, is_valid=True, **arguments):
    """Like a real model under a schema, the scripted one refuses to make an invalid call unless it is told to."""
    return {
        "name": tool,
        "arguments": {key.removesuffix("_"): value for key, value in arguments.items()},
        "is_valid": is_valid,
    }


def handle(conversation, words):
    """Of the first passage or row shown that has these words."""
    shown = "\n".join(message.text for message in conversation.messages if message.role == "tool")
    return next(own for own, text in re.findall(r"(?ms)^\[([pr]\d+)\] (.*?)(?=^\[|^## |\Z)", shown) if words in text)


class ScriptedChat:
    """`replies` is keyed by the prompt's name. Each is a string, a function of the prompt, or a list of those in turn.

    Unscripted, it takes a question for one of fact, passes every Yes/No check, picks no row and writes NONE.
    A choice is made with the option that the reply starts or ends with, so "The text says so. Yes" scripts both
    calls of `judge`. A function may also answer True or False, or the chance of the first option.

    A turn of a conversation, under "agent", is a `call`, a tuple of calls, or plain text. Unscripted, it finds nothing.
    """

    name = "scripted"
    sha256 = "0" * 64
    evidence_tokens = 450
    context_tokens = 32_768

    def __init__(self, **replies):
        self.replies = replies
        self.prompts = []

    def count_tokens(self, text):
        return len(text) // 4

    def asked(self, name):
        return [prompt for prompt in self.prompts if prompt.name == name]

    def _next(self, prompt, default):
        self.prompts.append(prompt)
        reply = self.replies.get(prompt.name, self.replies.get("*"))
        if isinstance(reply, list):
            reply = reply.pop(0) if reply else None
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, bool):
            return "Yes" if reply else "No"
        return _DEFAULTS.get(prompt.name, default) if reply is None else reply

    def converse(self, conversation, *, max_tokens, should_stop=None):
        turn = self._next(conversation, call("answer", status="not_found"))
        used = sum(self.count_tokens(message.text) for message in conversation.messages)
        new, is_cut = self.count_tokens(conversation.messages[-1].text), used > self.context_tokens
        if isinstance(turn, str):
            return Reply(turn, new, self.count_tokens(turn), 0.0, is_cut)
        calls, schemas = (
            turn if isinstance(turn, tuple) else (turn,),
            {t.name: t.parameters for t in conversation.callable},
        )
        for one in (one for one in calls if one["is_valid"]):
            jsonschema.validate(one["arguments"], schemas[one["name"]])
        made = tuple(ToolCall(one["name"], json.dumps(one["arguments"])) for one in calls)
        return Reply("", new, self.count_tokens(repr(made)), 0.0, is_cut, calls=made)

    def generate(self, prompt, *, max_tokens, grammar=None, on_text=None, should_stop=None):
        text = self._next(prompt, "NONE").removeprefix(prompt.reply_start)
        if prompt.name == "judge":
            text = text.removesuffix(" Yes").removesuffix(" No")
        return Reply(text, self.count_tokens(prompt.user), self.count_tokens(text), 0.0)

    def choose(self, prompt, options, *, should_stop=None):
        reply = self._next(prompt, "Yes")
        if isinstance(reply, float):
            chances = [reply, *[(1 - reply) / (len(options) - 1)] * (len(options) - 1)]
            chosen = options[chances.index(max(chances))]
            return Reply(chosen, self.count_tokens(prompt.user), 0, 0.0, scores=tuple(map(math.log, chances)))
        words = reply.split() or [""]
        chosen = next((o for word in (words[0], words[-1]) for o in options if o.strip() == word), options[-1])
        scores = tuple(math.log(0.97 if option == chosen else 0.03 / (len(options) - 1)) for option in options)
        return Reply(chosen, self.count_tokens(prompt.user), 0, 0.0, scores=scores)
