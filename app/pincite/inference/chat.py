"""What the rest of Pincite knows about a chat model. Importing this does not load llama.cpp."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol, runtime_checkable

import msgspec

from pincite.inference.reply_forms import ReplyForm


class Prompt(msgspec.Struct, frozen=True):
    """One request.

    `system` and `examples` (pairs of user and assistant turns) are the fixed prefix. Its state is saved to disk, so
    document text belongs in `user`, which is never saved and can hold no special tokens.
    """

    system: str
    examples: tuple[tuple[str, str], ...]
    user: str
    name: str = ""
    """Which of Pincite's prompts this is. The model never sees it."""


class ToolCall(msgspec.Struct, frozen=True):
    name: str
    arguments: str
    """JSON, if the model wrote it well."""
    id: str = ""


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    """Its text may come from a document, so it can hold no special tokens and its state is never saved."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    """Those that the assistant makes, or the one that a tool's message answers."""
    thought: str = ""
    """Some models need their reasoning back while they call tools."""


class ToolSchema(msgspec.Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]


class Conversation(msgspec.Struct, frozen=True):
    """`system` and `tools` are the fixed prefix."""

    system: str
    tools: tuple[ToolSchema, ...]
    messages: tuple[Message, ...]
    must_call: str = ""
    """The only tool that is left, if there is just one."""
    name: str = ""

    @property
    def callable(self) -> list[ToolSchema]:
        return [tool for tool in self.tools if self.must_call in ("", tool.name)]


class Reply(msgspec.Struct, frozen=True):
    """What the model wrote, and what that cost.

    `prompt_tokens` counts only the tokens evaluated in this call. Of those, `prefix_tokens` belong to a fixed prefix
    that had no saved state. `seconds` includes loading the weights on first use. `truncated` says that the prompt
    did not fit the context, so that the reply must not be used.
    """

    text: str
    prompt_tokens: int
    output_tokens: int
    seconds: float
    truncated: bool = False
    scores: tuple[float, ...] = ()
    prefix_tokens: int = 0
    calls: tuple[ToolCall, ...] = ()
    thought: str = ""
    context_used: int = 0
    """The length of a conversation with this reply, in tokens."""
    has_odds: bool = True
    """False if a server gave no probabilities, so that `scores` say only which option was written."""


class ChatModel(Protocol):
    """Safe to share between threads. Once `should_stop()` is true, a call raises `CancelledError` within a second."""

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str:
        """The checksum of the weights, as recorded when they were installed."""

    @property
    def context_tokens(self) -> int:
        """The longest prompt and reply together."""

    def count_tokens(self, text: str) -> int: ...

    def converse(
        self, conversation: Conversation, *, max_tokens: int, should_stop: Callable[[], bool] | None = None
    ) -> Reply:
        """The assistant's next turn, which should call tools. A conversation is never shortened to fit."""

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int,
        form: ReplyForm | None = None,
        on_text: Callable[[str], None] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Reply:
        """Decode greedily. The reply keeps to `form`, and `on_text` gets each new piece."""

    def choose(self, prompt: Prompt, options: Sequence[str], *, should_stop: Callable[[], bool] | None = None) -> Reply:
        """Pick an option without generating.

        `scores` holds the log-probability of each option's first token, normalised over the options, so the first
        tokens must differ.
        """


@runtime_checkable
class Preparable(Protocol):
    """A model that can do a prompt's fixed work ahead of the call, so that no question is charged for it."""

    def prepare(self, prompt: Prompt, on_reading: Callable[[], None], should_stop: Callable[[], bool]) -> None:
        """Load the weights. If the prompt's prefix has no saved state, call `on_reading` and read it."""
