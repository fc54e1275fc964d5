"""The server's tokenizer. Prompts go to it as token numbers, so that nothing in a document can be a control token."""

import hashlib
import re
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from pincite.inference.llama.vocabulary import Vocabulary
from pincite.inference.server.connection import Connection

_NO_TOKEN = -1
_TAG = re.compile(rb"<.+>")


class _Context(Struct):
    n_ctx: int


class Properties(Struct):
    default_generation_settings: _Context
    model_path: str = ""
    chat_template: str = ""
    bos_token: str = ""
    eos_token: str = ""
    build_info: str = ""

    @property
    def model(self) -> str:
        return PurePosixPath(self.model_path).name or "a model"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()


class _Token(Struct):
    id: int
    piece: str | list[int]


class _Tokens(Struct):
    tokens: list[_Token]


class ServerVocabulary(Vocabulary):
    """Takes the rules for document text from `Vocabulary`, and the tokens from the server instead of a file."""

    def __init__(self, connection: Connection, properties: Properties) -> None:
        self._connection = connection
        self._pieces: dict[int, bytes] = {}
        self.chat_template = properties.chat_template
        self.bos, self.eos = self._special(properties.bos_token), self._special(properties.eos_token)
        sample = self._tokenize("a", special=False, framed=True)
        self.adds_bos = sample[:1] == [self.bos]
        self.adds_space = any(self.piece(token).startswith(b" ") for token in sample)

    def piece(self, token: int) -> bytes:
        """Of a token that this object has returned."""
        return self._pieces.get(token, b"")

    def is_markup(self, token: int) -> bool:
        # The server does not tell a token's kind. Splitting an ordinary one of this shape does no harm.
        return bool(_TAG.fullmatch(self.piece(token)))

    def _special(self, text: str) -> int:
        return self._tokenize(text, special=True)[-1] if text else _NO_TOKEN

    def _tokenize(self, text: str, *, special: bool, framed: bool = False) -> list[int]:
        if not text:
            return []
        content = text.encode(errors="replace").decode()
        request = {"content": content, "parse_special": special, "add_special": framed, "with_pieces": True}
        tokens = self._connection.fetch("/tokenize", request, _Tokens).tokens
        if not tokens:
            raise self._connection.failure("has no tokenizer. Start it with a chat model.")
        self._pieces |= {t.id: t.piece.encode() if isinstance(t.piece, str) else bytes(t.piece) for t in tokens}
        return [token.id for token in tokens]
