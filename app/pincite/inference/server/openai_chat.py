"""A `ChatModel` on any server with the OpenAI-compatible protocol, such as Ollama, vLLM or LM Studio."""

import hashlib
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pincite.domain.server_address import ServerAddress
from pincite.inference.chat import Prompt, Reply
from pincite.inference.server.completions import Completion, Completions, Token
from pincite.inference.server.connection import Connection
from pincite.inference.server.gbnf import Grammar
from pincite.inference.server.messages import FIELD, as_reply, harmless, messages
from pincite.inference.server.patterns import pattern_for

_CHARACTERS_PER_TOKEN = 4
_LEAST_CHANCE = 1e-30
_VALUE = re.compile(rf'"{FIELD}"\s*:\s*"')
_RELAYED = re.compile(r"[:-]cloud$", re.I)
_ADVICE = {
    400: "It refused the prompt or its JSON schema. Check that its context holds 8,192 tokens; its log says more.",
    404: "Check `server_model` in settings.toml, and that the server has that model and offers /v1/chat/completions.",
}


class _Model(Struct):
    id: str


class _Models(Struct):
    data: list[_Model] | None = None


class OpenAIChat:
    """The server is trusted with no rule: a reply counts only if code finds that the grammar allows it."""

    def __init__(self, address: ServerAddress, model: str, evidence_tokens: int) -> None:
        self.evidence_tokens = evidence_tokens
        self._address, self._model, self._seen = address, model, model
        self._completions = Completions()

    @property
    def name(self) -> str:
        return f"{_shown(self._seen) or 'a model'} at {self._address}"

    @property
    def sha256(self) -> str:
        """Of the model's name and address: the protocol does not tell its weights' checksum."""
        seen = self._seen or self._chosen(Connection(self._address, None, _ADVICE))
        return hashlib.sha256(f"{seen} {self._address}".encode()).hexdigest()

    def count_tokens(self, text: str) -> int:
        """An estimate: the protocol has no tokenizer."""
        return math.ceil(len(text) / _CHARACTERS_PER_TOKEN)

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int,
        grammar: str | None = None,
        on_text: Callable[[str], None] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Reply:
        """A reply that the grammar forbids comes back empty, like one that had no room."""
        if max_tokens < 1:
            raise ValueError(f"max_tokens must be at least 1, not {max_tokens}")
        rules, start, turns = None if grammar is None else Grammar(grammar), prompt.reply_start, messages(prompt)
        if start:  # Servers do not agree on how to continue a turn, so the model writes its opening too.
            turns[-1] = ("user", f"{turns[-1][1]}\nBegin with: {harmless(start)}")
        limits = {"pattern": pattern} if rules and (pattern := pattern_for(rules, start)) else {}
        completion, reply = self._ask(prompt, turns, limits, max_tokens + self.count_tokens(start), should_stop)
        text = completion.value.removeprefix(start)
        if not completion.value.startswith(start) or (rules and not rules.allows(text, is_cut=completion.is_cut)):
            text = ""
        if on_text is not None and text:
            on_text(text)
        return replace(reply, text=text)

    def choose(self, prompt: Prompt, options: Sequence[str], *, should_stop: Callable[[], bool] | None = None) -> Reply:
        """Without probabilities from the server, the option that the model wrote gets all the weight."""
        names, turns = [option.strip() for option in options], messages(prompt)
        if prompt.reply_start:
            question = f"Which comes next: {' or '.join(names)}?"
            turns += [("assistant", as_reply(harmless(prompt.reply_start))), ("user", question)]
        completion, reply = self._ask(prompt, turns, {"enum": names}, max(map(len, names)), should_stop)
        if (written := completion.value.strip()) not in names:
            raise Connection(self._address, None).failure("chose none of the options in the JSON schema. Upgrade it.")
        chances = _chances(completion.tokens, names) or [float(name == written) for name in names]
        scores = tuple(math.log(max(chance / sum(chances), _LEAST_CHANCE)) for chance in chances)
        return replace(reply, text=options[scores.index(max(scores))], scores=scores, output_tokens=0)

    def _ask(
        self,
        prompt: Prompt,
        turns: list[tuple[str, str]],
        limits: Mapping[str, object],
        max_tokens: int,
        should_stop: Callable[[], bool] | None,
    ) -> tuple[Completion, Reply]:
        started, connection = time.perf_counter(), Connection(self._address, should_stop, _ADVICE)
        completion = self._completions.complete(connection, self._chosen(connection), turns, limits, max_tokens)
        self._seen, read = completion.model, completion.prompt_tokens
        # The fixed prefix is no part of a lane's budget.
        prefix = max(read - self.count_tokens(prompt.user), 0)
        return completion, Reply("", read, completion.output_tokens, time.perf_counter() - started, False, (), prefix)

    def _chosen(self, connection: Connection) -> str:
        names = [self._model]
        if not self._model:
            names = [model.id for model in connection.fetch("/v1/models", None, _Models).data or []]
        if len(names) != 1:
            offered = ", ".join(map(_shown, names[:20])) or "no model"
            raise connection.failure(f"offers {offered}. Name one as `server_model` in settings.toml.")
        if _RELAYED.search(names[0]):
            raise connection.failure(f"would pass document text to the internet for {_shown(names[0])}. Name another.")
        return names[0]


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
