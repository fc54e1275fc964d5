"""A `ChatModel` on any server with the OpenAI-compatible protocol, such as Ollama, vLLM or LM Studio."""

import hashlib
import json
import math
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from pincite.domain.server_address import ServerAddress
from pincite.inference.chat import Conversation, Prompt, Reply
from pincite.inference.reply_forms import Line, Option, ReplyForm
from pincite.inference.server.completions import Completion, Completions, Dialect, Order, Thinking, Token
from pincite.inference.server.connection import Connection, StatusError
from pincite.inference.server.messages import FIELD, Fields, conversation_fields, prompt_fields
from pincite.inference.server.ollama import Ollama, described

_CHARACTERS_PER_TOKEN = 4
_MOST_CHARACTERS_PER_TOKEN = 10
"""No tokenizer packs text tighter than this, so a server that read fewer tokens has cut the prompt."""
_WRAPPING_TOKENS = 24
_THINKING_TOKENS = 2048
_LEAST_CHANCE = 1e-30
_VALUE = re.compile(rf'"{FIELD}"\s*:\s*"')
_RELAYED = re.compile(r"[:-]cloud$", re.I)
_ADVICE = {
    400: "It refused the prompt, its JSON schema or its tools; its log says why.",
    404: "Check `server_model` in settings.toml, and that the server has that model and offers /v1/chat/completions.",
}


class _Model(Struct):
    id: str


class _Models(Struct):
    data: list[_Model] | None = None


class _TooLongError(Exception):
    """The prompt does not fit the server's context."""


class OpenAIChat:
    """The server is trusted with no rule: a reply counts only if code finds that it has its form."""

    def __init__(self, address: ServerAddress, model: str, context_tokens: int) -> None:
        self.context_tokens = context_tokens
        self._address, self._model, self._seen = address, model, model
        self._completions = Completions()
        self._thinking: Thinking = "off"

    @property
    def name(self) -> str:
        return f"{_shown(self._seen) or 'a model'} at {self._address}"

    @property
    def sha256(self) -> str:
        """Of the model's name and address: the protocol does not tell its weights' checksum."""
        seen = self._seen or self._chosen(Connection(self._address, None, _ADVICE))[0]
        return hashlib.sha256(f"{seen} {self._address}".encode()).hexdigest()

    def count_tokens(self, text: str) -> int:
        """An estimate: the protocol has no tokenizer."""
        return math.ceil(len(text) / _CHARACTERS_PER_TOKEN)

    def converse(
        self, conversation: Conversation, *, max_tokens: int, should_stop: Callable[[], bool] | None = None
    ) -> Reply:
        started, fields = time.perf_counter(), conversation_fields(conversation)
        try:
            done = self._complete(Order("", fields, max_tokens), should_stop)
        except _TooLongError:
            return Reply("", 0, 0, time.perf_counter() - started, truncated=True)
        read = done.prompt_tokens or self.count_tokens(str(fields))
        # Servers keep what they have read, so only what follows the model's last turn is new to them.
        last = max((n for n, message in enumerate(conversation.messages) if message.role == "assistant"), default=-1)
        new = min(read, sum(self.count_tokens(message.text) for message in conversation.messages[last + 1 :]))
        reply = Reply(done.content, new, done.output_tokens, time.perf_counter() - started)
        return replace(reply, calls=done.calls, thought=done.thought, context_used=read + done.output_tokens)

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int,
        form: ReplyForm | None = None,
        on_text: Callable[[str], None] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Reply:
        """A reply that had no room comes back empty."""
        if max_tokens < 1:
            raise ValueError(f"max_tokens must be at least 1, not {max_tokens}")
        _, reply = self._ask(prompt, form or Line(), max_tokens, should_stop)
        if on_text is not None and reply.text:
            on_text(reply.text)
        return reply

    def choose(self, prompt: Prompt, options: Sequence[str], *, should_stop: Callable[[], bool] | None = None) -> Reply:
        """Without probabilities from the server, the option that the model wrote gets all the weight."""
        completion, reply = self._ask(prompt, Option(tuple(options)), max(map(len, options)), should_stop)
        if reply.truncated:
            return replace(reply, scores=(-math.log(len(options)),) * len(options))
        if not reply.text:
            raise Connection(self._address, None).failure("chose none of the options in the JSON schema. Upgrade it.")
        odds = _chances(completion.tokens, options)
        chances = odds or [float(option == reply.text) for option in options]
        scores = tuple(math.log(max(chance / sum(chances), _LEAST_CHANCE)) for chance in chances)
        chosen = options[scores.index(max(scores))]
        return replace(reply, text=chosen, scores=scores, output_tokens=0, has_odds=bool(odds))

    def _ask(
        self, prompt: Prompt, form: ReplyForm, max_tokens: int, should_stop: Callable[[], bool] | None
    ) -> tuple[Completion, Reply]:
        """Told not to think, some models write nothing and some servers drop the schema. Then the model may think."""
        started, fields = time.perf_counter(), prompt_fields(prompt, form)
        schema: Fields = {"type": "object", "properties": {FIELD: form.schema}, "required": [FIELD]}
        schema |= {"additionalProperties": False}
        modes: list[Thinking] = ["off", "brief"] if self._thinking == "off" else ["brief"]
        for thinking in modes:
            room = max_tokens + _WRAPPING_TOKENS + (_THINKING_TOKENS if thinking == "brief" else 0)
            try:
                done = self._complete(Order("", fields, room, thinking, schema, isinstance(form, Option)), should_stop)
            except _TooLongError:
                return Completion(), Reply("", 0, 0, time.perf_counter() - started, truncated=True)
            if (text := _text_in(done, form)) is not None:
                self._thinking, read = thinking, done.prompt_tokens
                # Neither the fixed prefix nor a thought is any part of a lane's budget.
                prefix, written = max(read - self.count_tokens(prompt.user), 0), min(done.output_tokens, max_tokens)
                return done, Reply(text, read, written, time.perf_counter() - started, prefix_tokens=prefix)
        failure = Connection(self._address, None).failure
        if done.is_cut and done.thought:
            raise failure(f"was still thinking after {_THINKING_TOKENS:,} tokens. Turn its thinking off.")
        raise failure("did not keep to the JSON schema. Upgrade it, or turn on its structured output.")

    def _complete(self, order: Order, should_stop: Callable[[], bool] | None) -> Completion:
        connection = Connection(self._address, should_stop, _ADVICE)
        model, dialect = self._chosen(connection)
        try:
            done = dialect.complete(connection, replace(order, model=model))
        except StatusError as error:
            if error.is_too_long:
                raise _TooLongError from error
            raise
        self._seen = done.model
        sent = sum(len("".join(message["content"].split())) for message in order.fields["messages"])
        if 0 < done.prompt_tokens < sent / _MOST_CHARACTERS_PER_TOKEN:
            raise _TooLongError
        return done

    def _chosen(self, connection: Connection) -> tuple[str, Dialect]:
        """Asked afresh for each call, since a name may have been given to a cloud model meanwhile."""
        names = [self._model]
        if not self._model:
            names = [model.id for model in connection.fetch("/v1/models", None, _Models).data or []]
        if len(names) != 1:
            offered = ", ".join(map(_shown, names[:20])) or "no model"
            raise connection.failure(f"offers {offered}. Name one as `server_model` in settings.toml.")
        if _RELAYED.search(name := names[0]) or ((ollama := described(connection, name)) and ollama.remote_host):
            raise connection.failure(f"would pass document text to the internet for {_shown(name)}. Name another.")
        if ollama is None:
            return name, self._completions
        self.context_tokens = min(self.context_tokens, ollama.context_tokens or self.context_tokens)
        return name, Ollama(ollama, self.context_tokens)


def _text_in(done: Completion, form: ReplyForm) -> str | None:
    """None if the reply does not have the form, and empty if it ran out of room."""
    # LM Studio gives some models' whole reply as their thought.
    is_in_thought = not done.content.strip() and not done.is_cut
    written = done.thought.strip() if is_in_thought else "".join(done.content.partition("{")[1:])
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        # Under a schema, a model may write spaces until it is cut off, in place of the last brace.
        return form.text_of(json.JSONDecoder().raw_decode(written + "}")[0][FIELD])
    return "" if done.is_cut and written else None


def _shown(model: str) -> str:
    """llama-server and vLLM name a model by its path."""
    return "".join(filter(str.isprintable, model.rpartition("/")[2] if model.startswith("/") else model))[:200]


def _chances(tokens: Sequence[Token], names: Sequence[str]) -> list[float]:
    """Of each option, at the token that holds the value's first character. Empty if the server does not tell."""
    text = "".join(token.token for token in tokens)
    value = max((found.end() for found in _VALUE.finditer(text)), default=len(text))
    start = 0
    for token in tokens:
        if start + len(token.token) > value:
            break
        start += len(token.token)
    else:
        return []
    rivals = {each.token: each.logprob for each in [token, *(token.top_logprobs or [])] if each.logprob is not None}
    chances = [0.0] * len(names)
    for piece, logprob in rivals.items():
        begun = piece[value - start :].lstrip() if piece.startswith(text[start:value]) else ""
        fitting = [index for index, name in enumerate(names) if begun and f'{name}"}}'.startswith(begun)]
        for index in fitting:
            chances[index] += math.exp(min(logprob, 0)) / len(fitting)
    if not any(chances) or len(rivals) < 2:
        return []
    # An option that is not listed is no likelier than the last that is.
    least = math.exp(min(*rivals.values(), 0))
    return [chance or min(least, max(chances) / 2) for chance in chances]
