"""A model that does as the test says."""

import math

from pincite.inference.chat import Reply

_DEFAULTS = {"kind": "fact", "narrows": "No", "row": "No", "rows": "none", "lineup": "none", "move": "stop"}
_DEFAULTS |= {"books": "rows", "query_words": "No", "cash": "other", "subtracts": "difference", "direction": "either"}
_DEFAULTS |= {"extreme": "high", "measure": "rate"}


class ScriptedChat:
    """`replies` is keyed by the prompt's name. Each is a string, a function of the prompt, or a list of those in turn.

    Unscripted, it takes a question for one of fact, passes every Yes/No check, picks no row and writes NONE.
    A choice is made with the option that the reply starts or ends with, so "The text says so. Yes" scripts both
    calls of `judge`. A function may also answer True or False.
    """

    name = "scripted"
    sha256 = "0" * 64
    evidence_tokens = 450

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

    def generate(self, prompt, *, max_tokens, grammar=None, on_text=None, should_stop=None):
        text = self._next(prompt, "NONE").removeprefix(prompt.reply_start)
        if prompt.name == "judge":
            text = text.removesuffix(" Yes").removesuffix(" No")
        return Reply(text, self.count_tokens(prompt.user), self.count_tokens(text), 0.0)

    def choose(self, prompt, options, *, should_stop=None):
        words = self._next(prompt, "Yes").split() or [""]
        chosen = next((o for word in (words[0], words[-1]) for o in options if o.strip() == word), options[-1])
        scores = tuple(math.log(0.97 if option == chosen else 0.03 / (len(options) - 1)) for option in options)
        return Reply(chosen, self.count_tokens(prompt.user), 0, 0.0, scores=scores)
