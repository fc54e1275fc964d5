"""Remembers a model's replies, so that tuning the code around it pays for each prompt once.

This is for development only: the file holds replies, which may quote documents, outside the gate.
"""

import hashlib
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from pincite.domain.errors import CancelledError
from pincite.inference.chat import ChatModel, Conversation, Prompt, Reply
from pincite.inference.reply_forms import ReplyForm


class _Record(msgspec.Struct, frozen=True):
    key: str
    value: Reply | int


class CachedChat:
    """A `ChatModel` whose repeated replies keep their first token counts and seconds.

    `model_factory` is called on the first miss, or when the model's name, checksum or budget is asked for. Replies are
    keyed by the request alone, so give each model its own file.
    """

    def __init__(self, model_factory: Callable[[], ChatModel], path: Path) -> None:
        self._model_factory = model_factory
        self._path = path
        self._lock = threading.Lock()
        self._values = _read(path)

    @cached_property
    def _model(self) -> ChatModel:
        return self._model_factory()

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def sha256(self) -> str:
        return self._model.sha256

    @property
    def context_tokens(self) -> int:
        return self._model.context_tokens

    def count_tokens(self, text: str) -> int:
        key = _key("count", text)
        if not isinstance(count := self._values.get(key), int):
            count = self._model.count_tokens(text)
            self._store(key, count)
        return count

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int,
        form: ReplyForm | None = None,
        on_text: Callable[[str], None] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Reply:
        key = _key("generate", prompt, max_tokens, form)
        if (reply := self._recall(key, should_stop)) is None:
            reply = self._model.generate(
                prompt, max_tokens=max_tokens, form=form, on_text=on_text, should_stop=should_stop
            )
            self._store(key, reply)
        elif on_text is not None and reply.text:
            on_text(reply.text)
        return reply

    def choose(self, prompt: Prompt, options: Sequence[str], *, should_stop: Callable[[], bool] | None = None) -> Reply:
        key = _key("choose", prompt, tuple(options))
        if (reply := self._recall(key, should_stop)) is None:
            reply = self._model.choose(prompt, options, should_stop=should_stop)
            self._store(key, reply)
        return reply

    def converse(
        self, conversation: Conversation, *, max_tokens: int, should_stop: Callable[[], bool] | None = None
    ) -> Reply:
        key = _key("converse", conversation, max_tokens)
        if (reply := self._recall(key, should_stop)) is None:
            reply = self._model.converse(conversation, max_tokens=max_tokens, should_stop=should_stop)
            self._store(key, reply)
        return reply

    def _recall(self, key: str, should_stop: Callable[[], bool] | None) -> Reply | None:
        if should_stop is not None and should_stop():
            raise CancelledError("Stopped.")
        reply = self._values.get(key)
        return reply if isinstance(reply, Reply) else None

    def _store(self, key: str, value: Reply | int) -> None:
        with self._lock:
            self._values[key] = value
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                # The newline comes first, to close any line that a killed process left open.
                file.write(b"\n" + msgspec.json.encode(_Record(key, value)))


def _key(*request: object) -> str:
    return hashlib.sha256(ascii(request).encode()).hexdigest()


def _read(path: Path) -> dict[str, Reply | int]:
    values = {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            record = msgspec.json.decode(line, type=_Record)
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue
        values[record.key] = record.value
    return values
