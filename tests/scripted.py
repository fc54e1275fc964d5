"""A model that does as the test says."""

import math

from pincite.inference.chat import Reply


class ScriptedChat:
    """Each reply is a string, or a function of the prompt. With none left it declines: NONE, N or Unknown.

    Screening a passage takes no reply: `screen` decides, and passes everything unless replaced.
    """

    name = "scripted"
    sha256 = "0" * 64
    evidence_tokens = 450

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []
        self.screen = lambda prompt: True

    def count_tokens(self, text):
        return len(text) // 4

    def _next(self, prompt, default):
        self.prompts.append(prompt)
        reply = self.replies.pop(0) if self.replies else default
        return reply(prompt) if callable(reply) else reply

    def generate(self, prompt, *, max_tokens, grammar=None, on_text=None, should_stop=None):
        text = self._next(prompt, "NONE")
        return Reply(text, self.count_tokens(prompt.user), self.count_tokens(text), 0.0)

    def choose(self, prompt, options, *, should_stop=None):
        if list(options) == ["Yes", "No"]:
            self.prompts.append(prompt)
            chosen = "Yes" if self.screen(prompt) else "No"
        else:
            chosen = self._next(prompt, options[-1])
        chosen = chosen if chosen in options else options[-1]
        scores = tuple(math.log(0.97 if option == chosen else 0.03 / (len(options) - 1)) for option in options)
        return Reply(chosen, self.count_tokens(prompt.user), 0, 0.0, scores=scores)
