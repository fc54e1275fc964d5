"""`/v1/chat/completions` under a JSON schema, and the ways in which servers differ over it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations

import msgspec
from msgspec import Struct

from pincite.inference.server.connection import Connection, RefusedError
from pincite.inference.server.messages import FIELD

_WRAPPING_TOKENS = 24
_THINKING_TOKENS = 2048
_MOST_ALTERNATIVES = 20
_EXTRAS: dict[str, dict[str, object]] = {
    # The first is Ollama's switch for thinking, and the second that of llama-server and vLLM.
    "effort": {"reasoning_effort": "none"},
    "template": {"chat_template_kwargs": {"enable_thinking": False}},
    "logprobs": {"logprobs": True, "top_logprobs": _MOST_ALTERNATIVES},
}
_THOUGHT = re.compile(r"\s*<think>.*?(?:</think>|$)", re.S)
_OPENING = re.compile(rf'\{{\s*"{FIELD}"\s*:\s*(?=")')
_UNCLOSED = re.compile(r'"(?:[^"\\]|\\[^u]|\\u(?![dD][89abAB]..(?!\\u....))....)*')


class Token(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: list["Token"] | None = None


class _Logprobs(Struct):
    content: list[Token] | None = None


class _Message(Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Response(Struct):
    choices: list[_Choice]
    model: str = ""
    usage: _Usage | None = None


class Completion(Struct, frozen=True):
    value: str
    is_cut: bool
    tokens: list[Token]
    model: str
    prompt_tokens: int
    output_tokens: int


class Completions:
    """Remembers which optional fields the server refuses, and whether its model thinks whatever it is told."""

    def __init__(self) -> None:
        self._refused: frozenset[str] = frozenset()
        self._thinks = False

    def complete(
        self,
        connection: Connection,
        model: str,
        turns: Sequence[tuple[str, str]],
        limits: Mapping[str, object],
        max_tokens: int,
    ) -> Completion:
        """`limits` is the string's `enum`, its `pattern` or neither."""
        thinks = self._thinks
        request = {
            "model": model,
            "messages": [{"role": role, "content": text} for role, text in turns],
            "max_tokens": max_tokens + _WRAPPING_TOKENS + _THINKING_TOKENS * thinks,
            "temperature": 0,
            "stream": False,
        }
        response = self._send(connection, request, limits)
        if not response.choices:
            raise connection.failure("gave an empty reply. Its log says why.")
        choice, usage = response.choices[0], response.usage or _Usage()
        message, is_cut = choice.message, choice.finish_reason == "length"
        thought = _THOUGHT.match(content := message.content or "")
        if thought or message.reasoning or message.reasoning_content:
            self._thinks = True
            if is_cut and not thinks:
                return self.complete(connection, model, turns, limits, max_tokens)
        opening = _OPENING.search(content, thought.end() if thought else 0)
        string = opening and _UNCLOSED.match(content, opening.end())
        if string and ((is_closed := content.startswith('"', string.end())) or is_cut):
            with suppress(msgspec.DecodeError):
                value = msgspec.json.decode(string[0] + '"', type=str)
                tokens = (choice.logprobs and choice.logprobs.content) or []
                # Thoughts are no part of a lane's budget.
                written = min(usage.completion_tokens, max_tokens)
                return Completion(value, not is_closed, tokens, response.model or model, usage.prompt_tokens, written)
        if is_cut and self._thinks:
            raise connection.failure(f"was still thinking after {_THINKING_TOKENS:,} tokens. Turn its thinking off.")
        raise connection.failure("did not keep to the JSON schema. Upgrade it, or turn on its structured output.")

    def _send(self, connection: Connection, request: Mapping[str, object], limits: Mapping[str, object]) -> _Response:
        """A refusal does not say which field is at fault in any common way, so the fewest are left out in turn."""
        wanted = ["effort", "template", *["logprobs"] * ("enum" in limits), *["pattern"] * ("pattern" in limits)]
        wanted = [name for name in wanted if name not in self._refused]
        attempts = [left_out for count in range(len(wanted) + 1) for left_out in combinations(wanted, count)]
        while True:
            left_out = attempts.pop(0)
            used = set(wanted) - set(left_out)
            string = {"type": "string"} | {key: limits[key] for key in limits if key != "pattern" or key in used}
            schema = {"type": "object", "properties": {FIELD: string}, "required": [FIELD]}
            named = {"name": FIELD, "strict": True, "schema": schema | {"additionalProperties": False}}
            body = {**request, "response_format": {"type": "json_schema", "json_schema": named}}
            body |= {key: value for name in used for key, value in _EXTRAS.get(name, {}).items()}
            try:
                response = connection.fetch("/v1/chat/completions", body, _Response, is_slow=True)
            except RefusedError:
                if not attempts:
                    raise
            else:
                # The next pattern may be one that it can compile.
                self._refused |= set(left_out) - {"pattern"}
                return response
