"""A model that does as the test says."""

import json
import math
import re

import jsonschema

from pincite.inference.chat import Reply, ToolCall

NEEDS_THE_MODEL = "What is the annual leave allowance, and who approves expense claims?"
"""Under either profile: the small one has the chat model take it apart."""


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

    A choice is scripted as an option, True or False, or the chance of the first option. Unscripted, it is in doubt.
    Text must keep to its form, as a real model's would. Unscripted, it is empty, like a reply that had no room.

    A turn of a conversation, under "agent", is a `call`, a tuple of calls, or plain text. Unscripted, it finds nothing.
    """

    name = "scripted"
    sha256 = "0" * 64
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
        return default if reply is None else reply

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

    def generate(self, prompt, *, max_tokens, form=None, on_text=None, should_stop=None):
        text = self._next(prompt, "")
        if text and form:
            assert form.text_of(form.value_of(text)) == text, f"{prompt.name} cannot be answered {text!r}"
        return Reply(text, self.count_tokens(prompt.user), self.count_tokens(text), 0.0)

    def choose(self, prompt, options, *, should_stop=None):
        reply = self._next(prompt, 0.55)
        place, chance = (0, reply) if isinstance(reply, float) else ([o.strip() for o in options].index(reply), 0.9)
        chances = [chance if n == place else (1 - chance) / (len(options) - 1) for n in range(len(options))]
        chosen = options[chances.index(max(chances))]
        return Reply(chosen, self.count_tokens(prompt.user), 0, 0.0, scores=tuple(map(math.log, chances)))
