"""Ollama's own protocol. Its OpenAI-compatible one cuts a long prompt with no sign, and cannot set the context."""

from typing import Any

import msgspec
from msgspec import Struct

from pincite.inference.chat import ToolCall
from pincite.inference.server.completions import MOST_ALTERNATIVES, Completion, Order, Token, apart
from pincite.inference.server.connection import Connection, NotUnderstoodError, StatusError
from pincite.inference.server.messages import Fields

_NO_SUCH_PATH = (400, 404, 405, 501)


class Description(Struct):
    remote_host: str = ""
    """Where a cloud model runs, whatever it is called here."""
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None

    @property
    def architecture(self) -> str:
        return str((self.model_info or {}).get("general.architecture", ""))

    @property
    def context_tokens(self) -> int | None:
        info = self.model_info or {}
        return next((value for key, value in info.items() if key.endswith(".context_length")), None)


class _Function(Struct):
    name: str
    arguments: Fields | None = None


class _Call(Struct):
    function: _Function


class _Message(Struct):
    content: str = ""
    thinking: str = ""
    tool_calls: list[_Call] | None = None


class _Response(Struct):
    message: _Message
    model: str = ""
    done_reason: str = ""
    logprobs: list[Token] | None = None
    prompt_eval_count: int = 0
    eval_count: int = 0


def described(connection: Connection, model: str) -> Description | None:
    """None if the server is not Ollama. Any other failure is raised, so that no cloud model slips through."""
    try:
        description = connection.fetch("/api/show", {"model": model}, Description)
    except NotUnderstoodError:
        return None
    except StatusError as error:
        if error.status in _NO_SUCH_PATH:
            return None
        raise
    # Some builds of llama-server answer too, but name no architecture.
    return description if description.remote_host or description.architecture else None


class Ollama:
    def __init__(self, description: Description, context_tokens: int) -> None:
        self._can_think = "thinking" in (description.capabilities or ())
        self._is_gpt_oss = description.architecture in ("gptoss", "gpt-oss")
        self._context_tokens = context_tokens

    def complete(self, connection: Connection, order: Order) -> Completion:
        options = {"num_ctx": self._context_tokens, "num_predict": order.max_tokens}
        body = {
            "model": order.model,
            **order.fields,
            "messages": [_native(message) for message in order.fields["messages"]],
            "options": options | ({} if order.thinking == "usual" else {"temperature": 0}),
            "stream": False,
            "truncate": False,
            "shift": False,
        }
        body |= {"format": order.schema} if order.schema else {}
        body |= {"logprobs": True, "top_logprobs": MOST_ALTERNATIVES} if order.wants_odds else {}
        if self._can_think and order.thinking != "usual":
            # Only gpt-oss has levels, and it cannot stop thinking. Any other model refuses a level.
            has_levels = order.thinking == "brief" and self._is_gpt_oss
            body["think"] = "low" if has_levels else order.thinking == "brief"
        response = connection.fetch("/api/chat", body, _Response, is_slow=True)
        made = (call.function for call in response.message.tool_calls or ())
        return Completion(
            *apart(response.message.content, response.message.thinking),
            tuple(ToolCall(call.name, msgspec.json.encode(call.arguments or {}).decode()) for call in made),
            response.done_reason == "length",
            tuple(response.logprobs or ()),
            response.model or order.model,
            response.prompt_eval_count,
            response.eval_count,
        )


def _native(message: Fields) -> Fields:
    made = (call["function"] for call in message.get("tool_calls", ()))
    calls = [{"function": {"name": one["name"], "arguments": msgspec.json.decode(one["arguments"])}} for one in made]
    own = {"tool_calls": calls, "thinking": message.get("reasoning_content"), "tool_name": message.get("name")}
    return {"role": message["role"], "content": message["content"]} | {key: own[key] for key in own if own[key]}
