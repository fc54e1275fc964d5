"""`/v1/chat/completions`, and the ways in which servers differ over it."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Literal, Protocol

from msgspec import Struct

from pincite.inference.chat import ToolCall
from pincite.inference.server.connection import Connection, StatusError
from pincite.inference.server.messages import Fields

Thinking = Literal["off", "brief", "usual"]

MOST_ALTERNATIVES = 20
_REFUSALS = (400, 422)
_SWITCHES: dict[Thinking, Fields] = {
    "off": {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}},
    "brief": {"reasoning_effort": "low"},
    "usual": {},
}
_THOUGHT = re.compile(r"\s*<think>(.*?)(?:</think>|$)", re.S)


class Token(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: list["Token"] | None = None


class Order(Struct, frozen=True):
    """One request, whatever the server."""

    model: str
    fields: Fields
    """`messages`, and `tools` if there are any, in the OpenAI-compatible form."""
    max_tokens: int
    thinking: Thinking = "usual"
    schema: Fields | None = None
    wants_odds: bool = False


class Completion(Struct, frozen=True):
    content: str = ""
    thought: str = ""
    calls: tuple[ToolCall, ...] = ()
    is_cut: bool = False
    """The reply ran out of room."""
    tokens: tuple[Token, ...] = ()
    model: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0


class Dialect(Protocol):
    def complete(self, connection: Connection, order: Order) -> Completion: ...


class _Function(Struct):
    name: str
    arguments: str


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None


class _Logprobs(Struct):
    content: list[Token] | None = None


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


def apart(content: str, thought: str) -> tuple[str, str]:
    """The reply and the thought before it, which some servers leave in the reply."""
    found = _THOUGHT.match(content)
    return (content[found.end() :], found[1] or " ") if found else (content, thought)


class Completions:
    """Remembers which optional fields the server refuses. A failure of its own (HTTP 500) is no refusal."""

    def __init__(self) -> None:
        self._refused: list[tuple[str, object]] = []

    def complete(self, connection: Connection, order: Order) -> Completion:
        response = self._send(connection, order)
        if not response.choices:
            raise connection.failure("gave an empty reply. Its log says why.")
        choice, usage = response.choices[0], response.usage or _Usage()
        message = choice.message
        return Completion(
            *apart(message.content or "", message.reasoning or message.reasoning_content or ""),
            tuple(ToolCall(c.function.name, c.function.arguments, c.id or "") for c in message.tool_calls or ()),
            choice.finish_reason == "length",
            tuple((choice.logprobs and choice.logprobs.content) or ()),
            response.model or order.model,
            usage.prompt_tokens,
            usage.completion_tokens,
        )

    def _send(self, connection: Connection, order: Order) -> _Response:
        """A refusal does not say which field is at fault in any common way, so the fewest are left out in turn."""
        request = {"model": order.model, **order.fields, "max_tokens": order.max_tokens, "stream": False}
        if order.schema:
            named = {"name": "reply", "strict": True, "schema": order.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        wanted = [field for field in _optional_fields(order) if field not in self._refused]
        attempts = [left_out for count in range(len(wanted) + 1) for left_out in combinations(wanted, count)]
        while True:
            left_out = attempts.pop(0)
            body = request | dict(field for field in wanted if field not in left_out)
            body |= {"top_logprobs": MOST_ALTERNATIVES} if "logprobs" in body else {}
            try:
                response = connection.fetch("/v1/chat/completions", body, _Response, is_slow=True)
            except StatusError as error:
                if not attempts or error.status not in _REFUSALS or error.is_too_long:
                    raise
            else:
                # Some servers answer 400 while they load a model. That must not cost the probabilities for good.
                self._refused += [field for field in left_out if field[0] != "logprobs"]
                return response


def _optional_fields(order: Order) -> Iterator[tuple[str, object]]:
    yield from _SWITCHES[order.thinking].items()
    # A model that thinks goes round in circles when it decodes greedily, so it keeps the server's own sampling.
    if order.thinking != "usual":
        yield "temperature", 0
    if order.wants_odds:
        yield "logprobs", True
    if "tools" in order.fields:
        yield "tool_choice", "required"
