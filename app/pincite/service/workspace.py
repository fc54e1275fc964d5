"""What a process shares among its users: the settings, the gate and the models."""

import threading
from collections.abc import Callable
from pathlib import Path

from pincite.domain.errors import ModelMissingError
from pincite.domain.settings import load_settings
from pincite.gate.gate import Gate, prepare_home
from pincite.inference.chat import ChatModel
from pincite.inference.embedder import Embedder
from pincite.inference.models import load_configured_chat, load_embedder
from pincite.inference.reply_cache import CachedChat
from pincite.retrieval.glossary import Glossary
from pincite.system import host
from pincite.system.files import data_home


class Workspace:
    """Models load on first use. `chat` and `embedder` stand in for the installed ones."""

    def __init__(
        self,
        home: Path | None = None,
        *,
        chat: ChatModel | None = None,
        embedder: Callable[[], Embedder | None] | None = None,
        reply_cache: Path | None = None,
    ) -> None:
        self.home = home or data_home()
        prepare_home(self.home, host.current_account())
        self.settings = load_settings(self.home)
        self.glossary = Glossary(self.home / "glossary.toml")
        self.embedder = embedder or self._installed_embedder
        self.gate = Gate(self.home, self.settings, self.glossary, self.embedder)
        self._chat = CachedChat(self._load_chat, reply_cache) if reply_cache else chat
        self._embedder: Embedder | None = None
        self._loading = threading.Lock()

    def chat(self) -> ChatModel:
        with self._loading:
            self._chat = self._chat or self._load_chat()
            return self._chat

    def seconds_queued(self) -> float:
        """Only the service queues for the model."""
        return 0.0

    def _load_chat(self) -> ChatModel:
        return load_configured_chat(self.settings.models, cache=self.home / "prefixes")

    def _installed_embedder(self) -> Embedder | None:
        """None if it is not installed: keyword search carries on alone."""
        with self._loading:
            try:
                models = self.settings.models
                self._embedder = self._embedder or load_embedder(models.embedder, threads=models.threads)
            except ModelMissingError:
                return None
            return self._embedder
