"""A model's tokenizer and chat template, loaded without its weights."""

import ctypes
import weakref
from collections.abc import Sequence
from pathlib import Path

import llama_cpp

from pincite.domain.errors import ModelError
from pincite.inference.llama import native


class Vocabulary:
    def __init__(self, path: Path) -> None:
        native.start()
        parameters = llama_cpp.llama_model_default_params()
        parameters.vocab_only = True
        model = llama_cpp.llama_model_load_from_file(bytes(path), parameters)
        if not model:
            raise ModelError(f"llama.cpp cannot read {path}: {native.take_errors()}")
        weakref.finalize(self, llama_cpp.llama_model_free, model).atexit = False
        handle = llama_cpp.llama_model_get_vocab(model)
        if not handle or llama_cpp.llama_vocab_type(handle) == llama_cpp.LLAMA_VOCAB_TYPE_NONE:
            raise ModelError(f"{path} has no tokenizer, so it is not a chat model.")
        self._model = model
        self.handle = handle
        self.size = llama_cpp.llama_vocab_n_tokens(handle)
        self.bos = llama_cpp.llama_vocab_bos(handle)
        self.eos = llama_cpp.llama_vocab_eos(handle)
        self.adds_bos = llama_cpp.llama_vocab_get_add_bos(handle)
        self.chat_template = (llama_cpp.llama_model_chat_template(model, None) or b"").decode(errors="replace")
        self.adds_space = self.piece(self._tokenize("a", special=False)[0]).startswith(b" ")

    def metadata(self, key: str) -> str:
        return native.metadata(self._model, key)

    def tokenize_template(self, text: str) -> list[int]:
        """Tokenize trusted text, in which special tokens count."""
        return self._tokenize(text, special=True)

    def begun(self, tokens: list[int]) -> list[int]:
        """With the token that starts a text, if the model wants one and the template has not written it."""
        return [self.bos, *tokens] if self.adds_bos and tokens[:1] != [self.bos] else tokens

    def first_tokens(self, options: Sequence[str]) -> list[int]:
        firsts = [token for option in options for token in self.tokenize_text(option)[:1]]
        if not options or len(set(firsts)) < len(options):
            raise ModelError("A choice needs options that are not empty and that each start with a different token.")
        return firsts

    def tokenize_text(self, text: str) -> list[int]:
        """Tokenize text as the continuation of a prompt. Whatever it spells, the result has no special token."""
        tokens = self._tokenize_continuation(text)
        if "<" not in text:
            return tokens
        plain = []
        for token in tokens:
            if self.is_markup(token):
                # llama.cpp recognises tokens such as <think> even when told to ignore special ones.
                tag = self.piece(token).decode(errors="replace")
                plain += self._tokenize_continuation(tag[:1]) + self._tokenize_continuation(tag[1:])
            else:
                plain.append(token)
        return plain

    def piece(self, token: int) -> bytes:
        """Return a token's bytes, which may be part of a character."""
        if token == llama_cpp.LLAMA_TOKEN_NULL:
            return b""
        buffer = ctypes.create_string_buffer(64)
        while (size := llama_cpp.llama_token_to_piece(self.handle, token, buffer, len(buffer), 0, True)) < 0:
            buffer = ctypes.create_string_buffer(-size)
        return buffer.raw[:size]

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self.handle, token))

    def is_markup(self, token: int) -> bool:
        attributes = llama_cpp.llama_vocab_get_attr(self.handle, token)
        if attributes & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED:
            return self.piece(token).startswith(b"<")
        return bool(attributes & llama_cpp.LLAMA_TOKEN_ATTR_CONTROL)

    def _tokenize_continuation(self, text: str) -> list[int]:
        if not self.adds_space:
            return self._tokenize(text, special=False)
        # SentencePiece puts a space before any text. Let a newline take it, and drop both.
        lead, tokens = self._tokenize("\n", special=False), self._tokenize("\n" + text, special=False)
        return tokens[len(lead) :] if tokens[: len(lead)] == lead else self._tokenize(text, special=False)

    def _tokenize(self, text: str, *, special: bool) -> list[int]:
        data = text.encode(errors="replace")
        buffer = (llama_cpp.llama_token * (len(data) + 8))()
        while (
            count := llama_cpp.llama_tokenize(self.handle, data, len(data), buffer, len(buffer), False, special)
        ) < 0:
            buffer = (llama_cpp.llama_token * -count)()
        return list(buffer[:count])
