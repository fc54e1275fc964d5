"""The chat model on llama.cpp: nothing loads until it is needed, and one call runs at a time."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.errors import CancelledError
from pincite.inference.chat import Conversation, Prompt, Reply
from pincite.inference.installed import CHAT_WEIGHTS, Manifest
from pincite.inference.llama import require_llama_cpp
from pincite.inference.reply_forms import ReplyForm

if TYPE_CHECKING:
    from pincite.inference.llama.session import Session

_POLL_SECONDS = 0.05


class LlamaChat:
    def __init__(
        self, name: str, folder: Path, manifest: Manifest, *, threads: int, gpu_layers: int | None, cache: Path
    ) -> None:
        self.name = name
        self.sha256 = manifest.sha256
        self._path = folder / CHAT_WEIGHTS
        self.context_tokens = manifest.context_tokens
        self._threads, self._gpu_layers, self._cache = threads, gpu_layers, cache
        self._session: Session | None = None
        self._opening = threading.Lock()
        self._running = threading.Lock()

    def count_tokens(self, text: str) -> int:
        return len(self._opened().vocabulary.tokenize_text(text))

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
        with self._turn(should_stop) as session:
            from pincite.inference.llama.spacing import allowing_space

            grammar = allowing_space(session.vocabulary, form.grammar) if form else None
            return session.generate(prompt, max_tokens, grammar, on_text, should_stop)

    def choose(self, prompt: Prompt, options: Sequence[str], *, should_stop: Callable[[], bool] | None = None) -> Reply:
        with self._turn(should_stop) as session:
            from pincite.inference.llama.spacing import choose_spaced_or_not

            return choose_spaced_or_not(
                session.vocabulary, options, lambda spelt: session.choose(prompt, spelt, should_stop)
            )

    def converse(
        self, conversation: Conversation, *, max_tokens: int, should_stop: Callable[[], bool] | None = None
    ) -> Reply:
        with self._turn(should_stop) as session:
            return session.converse(conversation, max_tokens, should_stop)

    def prepare(self, prompt: Prompt, on_reading: Callable[[], None], should_stop: Callable[[], bool]) -> None:
        with self._turn(should_stop) as session:
            session.prepare(prompt, on_reading, should_stop)

    @contextmanager
    def _turn(self, should_stop: Callable[[], bool] | None) -> "Iterator[Session]":
        while not self._running.acquire(timeout=_POLL_SECONDS):
            if should_stop is not None and should_stop():
                raise CancelledError("Stopped.")
        try:
            yield self._opened()
        finally:
            self._running.release()

    def _opened(self) -> "Session":
        with self._opening:
            if self._session is None:
                require_llama_cpp()
                from pincite.inference.llama.engine import EngineOptions
                from pincite.inference.llama.session import Session

                options = EngineOptions(self.context_tokens, self._threads, self._gpu_layers)
                self._session = Session(self._path, self.sha256, options, self._cache)
            return self._session
