"""A `ChatModel` that gives a llama.cpp server the same prompts as the built-in one gets."""

import math
import time
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from pincite.domain.server_address import ServerAddress
from pincite.inference.chat import Conversation, Prompt, Reply
from pincite.inference.llama.prompting import PromptEncoder
from pincite.inference.llama.spacing import allowing_space, choose_spaced_or_not
from pincite.inference.reply_forms import ReplyForm
from pincite.inference.server.connection import Connection
from pincite.inference.server.openai_chat import OpenAIChat
from pincite.inference.server.vocabulary import Properties, ServerVocabulary

_BIAS = 60.0
_LEAST_CHANCE = 1e-30


class _Candidate(Struct):
    id: int
    prob: float


class _Position(Struct):
    top_probs: list[_Candidate] = []


class _Timings(Struct):
    prompt_n: int = 0


class _Event(Struct):
    content: str = ""
    stop: bool = False
    stop_type: str = ""
    tokens_predicted: int = 0
    completion_probabilities: list[_Position] = []
    timings: _Timings | None = None
    error: object = None


class ServerChat:
    """Each call asks the server afresh what it runs, since it may have been restarted with another model."""

    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        self._seen: Properties | None = None
        self._calling = OpenAIChat(address, "default", 0)

    @property
    def name(self) -> str:
        return f"{self._seen.model if self._seen else 'a model'} at {self._address}"

    @property
    def sha256(self) -> str:
        """Of the server's description of itself: it does not tell its weights' checksum."""
        return (self._seen or self._open(None).properties).sha256

    @property
    def context_tokens(self) -> int:
        return (self._seen or self._open(None).properties).default_generation_settings.n_ctx

    def converse(
        self, conversation: Conversation, *, max_tokens: int, should_stop: Callable[[], bool] | None = None
    ) -> Reply:
        """The server knows each model's form of a tool call, but only on its OpenAI-compatible path."""
        self._open(should_stop)
        return self._calling.converse(conversation, max_tokens=max_tokens, should_stop=should_stop)

    def count_tokens(self, text: str) -> int:
        return len(self._open(None).vocabulary.tokenize_text(text))

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int,
        form: ReplyForm | None = None,
        on_text: Callable[[str], None] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Reply:
        if max_tokens < 1:
            raise ValueError(f"max_tokens must be at least 1, not {max_tokens}")
        call = self._open(should_stop)
        greedy = {"temperature": 0, "grammar": allowing_space(call.vocabulary, form.grammar) if form else ""}
        return call.complete(prompt, max_tokens, greedy, on_text)[0]

    def choose(self, prompt: Prompt, options: Sequence[str], *, should_stop: Callable[[], bool] | None = None) -> Reply:
        call = self._open(should_stop)
        return choose_spaced_or_not(call.vocabulary, options, lambda spelt: self._choose(call, prompt, spelt))

    def _choose(self, call: "_Call", prompt: Prompt, options: Sequence[str]) -> Reply:
        firsts = call.vocabulary.first_tokens(options)
        # The server lists only its likeliest tokens. One bias on every option lifts them there and keeps their odds.
        biased = {"logit_bias": [[token, _BIAS] for token in firsts], "temperature": 1}
        reply, chances = call.complete(prompt, 1, biased | {"n_probs": len(firsts), "post_sampling_probs": True}, None)
        if not (total := sum(chances.get(token, 0) for token in firsts)):
            raise call.connection.failure("gave no probabilities for a choice. Upgrade it.")
        scores = tuple(math.log(max(chances.get(token, 0) / total, _LEAST_CHANCE)) for token in firsts)
        chosen = options[scores.index(max(scores))]
        return Reply(chosen, reply.prompt_tokens, 0, reply.seconds, reply.truncated, scores, reply.prefix_tokens)

    def _open(self, should_stop: Callable[[], bool] | None) -> "_Call":
        call = _Call(Connection(self._address, should_stop))
        self._seen = call.properties
        return call


class _Call:
    def __init__(self, connection: Connection) -> None:
        self._started = time.perf_counter()
        self.connection = connection
        self.properties = connection.fetch("/props", None, Properties)
        self.vocabulary = ServerVocabulary(connection, self.properties)

    def complete(
        self, prompt: Prompt, max_tokens: int, sampling: Mapping[str, object], on_text: Callable[[str], None] | None
    ) -> tuple[Reply, dict[int, float]]:
        """The reply, and the probabilities of first tokens if `sampling` asks for them."""
        # The server stops one token short of a full context.
        encoder = PromptEncoder(self.vocabulary, self.properties.default_generation_settings.n_ctx - 1)
        tokens = encoder.encode(prompt, max_tokens)
        request = {
            "prompt": tokens.prefix + tokens.rest,
            "n_predict": tokens.reply_room,
            "stream": True,
            "cache_prompt": True,
            # No penalty or cut-off that the server was started with may change a reply.
            "samplers": ["temperature"],
            "mirostat": 0,
            "dynatemp_range": 0,
            **sampling,
        }
        pieces: list[str] = []
        chances: dict[int, float] = {}
        with self.connection.stream("/completion", request, _Event) as events:
            for event in events:
                if event.error:
                    raise self.connection.failure("failed in the middle of a reply. Its log says why.")
                pieces.append(event.content)
                if on_text is not None and event.content:
                    on_text(event.content)
                if not chances and event.completion_probabilities:
                    chances = {each.id: each.prob for each in event.completion_probabilities[0].top_probs}
                if event.stop:
                    read, seconds = (event.timings or _Timings()).prompt_n, time.perf_counter() - self._started
                    # The fixed prefix is no part of a lane's budget.
                    prefix = max(read - len(tokens.rest), 0)
                    written = event.tokens_predicted - (event.stop_type == "eos")
                    return Reply("".join(pieces), read, written, seconds, tokens.truncated, (), prefix), chances
        raise self.connection.broke_off()
