"""Answers prompts with one loaded model, evaluating as few tokens as it can."""

import codecs
import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from llama_cpp.llama_grammar import json_schema_to_gbnf

from pincite.inference.chat import Conversation, Prompt, Reply, ToolCall
from pincite.inference.installed import SHARED_PREFIXES
from pincite.inference.llama import native
from pincite.inference.llama.engine import Engine, EngineOptions
from pincite.inference.llama.prefix_states import PrefixStates
from pincite.inference.llama.prompting import PromptEncoder, PromptTokens
from pincite.inference.llama.sampling import GreedySampler
from pincite.inference.llama.tool_calls import ConversationEncoder
from pincite.inference.llama.vocabulary import Vocabulary
from pincite.inference.llama.worker import ShouldStop, Worker
from pincite.inference.reply_forms import Option

_LEAST_CALL_TOKENS = 64


class Session:
    """Not thread-safe, except for `vocabulary`. The weights load with the first prompt."""

    def __init__(self, path: Path, sha256: str, options: EngineOptions, cache: Path) -> None:
        self._path, self._sha256, self._cache = path, sha256, cache
        self._worker = Worker()
        self._engine: Engine | None = None
        # On the worker, llama.cpp's log callback cannot swallow a Ctrl-C.
        self.vocabulary = self._worker.run(lambda: Vocabulary(path), None)
        self._options = options.suited_to(self.vocabulary.metadata("general.file_type"), native.instruction_sets())
        self._encoder = PromptEncoder(self.vocabulary, options.context_tokens)

    def generate(
        self,
        prompt: Prompt,
        max_tokens: int,
        grammar: str | None,
        on_text: Callable[[str], None] | None,
        should_stop: ShouldStop,
    ) -> Reply:
        started = time.perf_counter()
        tokens = self._encoder.encode(prompt, max_tokens)
        with GreedySampler(self.vocabulary, grammar) as sampler:
            engine = self._loaded(should_stop)
            prefix_cost, cost = self._read_prompt(engine, tokens, should_stop)
            pieces = self._write(engine, sampler, tokens.reply_room, on_text, should_stop)
        seconds = time.perf_counter() - started
        return Reply("".join(pieces), cost, len(pieces), seconds, tokens.truncated, prefix_tokens=prefix_cost)

    def converse(self, conversation: Conversation, max_tokens: int, should_stop: ShouldStop) -> Reply:
        """One call: a tool's name, then its arguments under the grammar of its schema."""
        started, vocabulary = time.perf_counter(), self.vocabulary
        prefix, rest = self._conversations.encode(conversation)
        room = self._options.context_tokens - len(prefix) - len(rest)
        if room < _LEAST_CALL_TOKENS:
            return Reply("", 0, 0, time.perf_counter() - started, truncated=True)
        engine, tools = self._loaded(should_stop), {tool.name: tool for tool in conversation.callable}
        prefix_cost, cost = self._read_prompt(engine, PromptTokens(prefix, rest, room, False), should_stop)
        with GreedySampler(vocabulary, Option(tuple(tools)).grammar) as sampler:
            name = "".join(self._write(engine, sampler, room, None, should_stop, reads_last=True))
        engine.read(vocabulary.tokenize_template(self._conversations.middle.rstrip(" ")), should_stop)
        grammar = json_schema_to_gbnf(json.dumps(tools[name].parameters), list(_keys_in(tools[name].parameters)))
        with GreedySampler(vocabulary, grammar.replace("root ::= ", 'root ::= " "? ')) as sampler:
            room = min(max_tokens, self._options.context_tokens - len(engine.tokens))
            pieces = self._write(engine, sampler, room, None, should_stop)
        calls, seconds = (ToolCall(name, "".join(pieces).strip()),), time.perf_counter() - started
        used = len(engine.tokens)
        return Reply("", cost, len(pieces), seconds, prefix_tokens=prefix_cost, calls=calls, context_used=used)

    def _write(
        self,
        engine: Engine,
        sampler: GreedySampler,
        room: int,
        on_text: Callable[[str], None] | None,
        should_stop: ShouldStop,
        *,
        reads_last: bool = False,
    ) -> list[str]:
        """One piece for each token. The last token is read only if something is to follow it."""
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        pieces: list[str] = []
        while (token := sampler.next_token(logits := engine.logits())) is not None:
            pieces.append(decoder.decode(self.vocabulary.piece(token)))
            if on_text is not None and pieces[-1]:
                on_text(pieces[-1])
            is_last = len(pieces) == room or sampler.must_end(logits)
            if reads_last or not is_last:
                engine.read([token], should_stop)
            if is_last:
                break
        return pieces

    @cached_property
    def _conversations(self) -> ConversationEncoder:
        return ConversationEncoder(self._encoder.template, self.vocabulary)

    def choose(self, prompt: Prompt, options: Sequence[str], should_stop: ShouldStop) -> Reply:
        started = time.perf_counter()
        firsts = self.vocabulary.first_tokens(options)
        tokens = self._encoder.encode(prompt, 0)
        engine = self._loaded(should_stop)
        prefix_cost, cost = self._read_prompt(engine, tokens, should_stop)
        logits = engine.logits()[firsts].astype(np.float64)
        scores = tuple((logits - np.logaddexp.reduce(logits)).tolist())
        seconds = time.perf_counter() - started
        return Reply(options[int(logits.argmax())], cost, 0, seconds, tokens.truncated, scores, prefix_cost)

    def prepare(self, prompt: Prompt, on_reading: Callable[[], None], should_stop: ShouldStop) -> None:
        prefix, engine = self._encoder.encode(prompt, 0).prefix, self._loaded(should_stop)
        if _shared_length(engine.tokens, prefix) < len(prefix):
            if self._states.get(prefix) is None:
                on_reading()
            self._enter_prefix(engine, prefix, should_stop)

    def export_prefix(self, prompt: Prompt, folder: Path) -> None:
        prefix, engine = self._encoder.encode(prompt, 0).prefix, self._loaded(None)
        self._enter_prefix(engine, prefix, None)
        self._states.write(prefix, engine.save(), folder)

    def _loaded(self, should_stop: ShouldStop) -> Engine:
        self._worker.drain()
        if self._engine is None:
            self._engine = self._worker.run(lambda: Engine(self._path, self._options, self._worker), should_stop)
        return self._engine

    @cached_property
    def _states(self) -> PrefixStates:
        identity = f"{self._sha256} {self._loaded(None).state_format}"
        return PrefixStates(self._cache, identity, shared=self._path.with_name(SHARED_PREFIXES))

    def _read_prompt(self, engine: Engine, tokens: PromptTokens, should_stop: ShouldStop) -> tuple[int, int]:
        """Return how many tokens were evaluated: of the prefix, and in all."""
        whole = tokens.prefix + tokens.rest
        # The last token is always read, because that is what yields the logits.
        shared = _shared_length(engine.tokens, whole[:-1])
        prefix_cost = 0
        if shared < len(tokens.prefix) or not engine.keep(shared):
            prefix_cost = self._enter_prefix(engine, tokens.prefix, should_stop)
        unread = whole[len(engine.tokens) :]
        engine.read(unread, should_stop)
        return prefix_cost, prefix_cost + len(unread)

    def _enter_prefix(self, engine: Engine, prefix: tuple[int, ...], should_stop: ShouldStop) -> int:
        state = self._states.get(prefix)
        if state and engine.restore(prefix, state):
            return 0
        # One prompt may extend another.
        engine.keep(_shared_length(engine.tokens, prefix[:-1]))
        engine.read(prefix[len(engine.tokens) :], should_stop)
        # Saved before the user's text is read, so that no state holds anything from a document.
        self._states.put(prefix, engine.save())
        return len(prefix)


def _keys_in(schema: dict[str, Any]) -> Iterator[str]:
    """In the order in which they are to be written."""
    for key, inner in schema.get("properties", {}).items():
        yield key
        yield from _keys_in(inner.get("items", inner))


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
