"""Calls to the model. Each is short, constrained, counted and traced."""

import math
from collections.abc import Callable, Sequence

from pincite.answering.chat.prefixes import prompt
from pincite.answering.limits import OutOfBudgetError, Run
from pincite.domain.errors import CancelledError
from pincite.inference.chat import ChatModel, Conversation, Preparable, Prompt, Reply
from pincite.inference.reply_forms import Line, ReplyForm

_SUREST = math.log(1e9)
_CHARACTERS_PER_TOKEN = 4


class Model:
    def __init__(self, run: Run) -> None:
        self._run = run

    def write(self, name: str, user: str, max_tokens: int, form: ReplyForm | None = None) -> str:
        """One line, unless another form is given."""

        def generate(chat: ChatModel, asked: Prompt) -> Reply:
            return chat.generate(asked, max_tokens=max_tokens, form=form or Line(), should_stop=self._run.must_stop)

        return self._call(prompt(name, user), generate).text.strip()

    def choose(self, name: str, user: str, options: Sequence[str]) -> dict[str, float]:
        """The probability of each option, the likeliest first."""
        scored = sorted(zip(options, self._chosen(name, user, options).scores, strict=True), key=lambda pair: -pair[1])
        return {option: math.exp(score) for option, score in scored}

    def margin(self, name: str, user: str, *, without_odds: float = _SUREST) -> float:
        """The log-odds of Yes against No. A bare Yes or No, from a server that gives no odds, counts `without_odds`."""
        reply = self._chosen(name, user, ["Yes", "No"])
        (yes, no), limit = reply.scores, _SUREST if reply.has_odds else without_odds
        return min(max(yes - no, -limit), limit)

    def _chosen(self, name: str, user: str, options: Sequence[str]) -> Reply:
        return self._call(
            prompt(name, user), lambda chat, asked: chat.choose(asked, options, should_stop=self._run.must_stop)
        )

    def _announce_first_use(self) -> None:
        self._run.move("plan", "model", "The model is reading its instructions, which it does once.", counts=False)

    def converse(self, conversation: Conversation, max_tokens: int, recorded: int) -> Reply:
        """The first `recorded` messages are in the trace already."""
        new = "\n\n".join(message.text for message in conversation.messages[recorded:])
        self._run.check()
        return self._traced(
            conversation.name,
            new,
            lambda chat: chat.converse(conversation, max_tokens=max_tokens, should_stop=self._run.must_stop),
        )

    def _call(self, asked: Prompt, ask: Callable[[ChatModel, Prompt], Reply]) -> Reply:
        def prepared(chat: ChatModel) -> Reply:
            if isinstance(chat, Preparable):
                with self._run.uncharged():
                    chat.prepare(asked, self._announce_first_use, self._run.should_stop)
            return ask(chat, asked)

        self._run.check(len(asked.user) // _CHARACTERS_PER_TOKEN)
        return self._traced(asked.name, asked.user, prepared)

    def _traced(self, name: str, user: str, ask: Callable[[ChatModel], Reply]) -> Reply:
        run = self._run
        chat = run.resources.chat()
        facts = {"prompt": name, "model": chat.name}
        try:
            reply = ask(chat)
        except CancelledError:
            run.task.record("model", facts | {"interrupted": True}, text={"user": user})
            run.check()  # Tells running out of time from being cancelled.
            raise
        run.pace.note(reply)
        run.prompt_tokens += reply.prompt_tokens
        run.prefix_tokens += reply.prefix_tokens
        run.output_tokens += reply.output_tokens
        costs = {"seconds": round(reply.seconds, 2), "prompt_tokens": reply.prompt_tokens}
        written = "\n".join([reply.text, *(f"{call.name} {call.arguments}" for call in reply.calls)])
        run.task.record(
            "model",
            {**facts, "model": chat.name, "model_sha256": chat.sha256, **costs, "output_tokens": reply.output_tokens},
            text={"user": user, "reply": written, "scores": list(reply.scores)},
        )
        if reply.truncated:
            raise OutOfBudgetError("What had to be read does not fit the model's context.")
        return reply
