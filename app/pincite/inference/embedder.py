"""Turns text into unit vectors."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import ModelError
from pincite.inference.installed import ONNX_TOKENIZER, ONNX_WEIGHTS, Manifest
from pincite.inference.onnx_session import open_session

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

# Small batches stay in the processor's cache, and they bound the wait for Ctrl-C.
_BATCH_TOKENS = 512


class Embedder(Protocol):
    @property
    def fingerprint(self) -> str:
        """Differs between embedders whose vectors must not share an index."""

    @property
    def dimensions(self) -> int: ...

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one unit vector for each text, in order. Only the start of a long text counts."""


class OnnxEmbedder:
    """A sentence-transformers model with mean pooling, run by ONNX Runtime."""

    def __init__(self, name: str, folder: Path, manifest: Manifest, *, threads: int) -> None:
        identity = repr((sorted(record.sha256 for record in manifest.files.values()), manifest.context_tokens))
        self.fingerprint = f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        self.dimensions = manifest.dimensions
        self._folder = folder
        self._max_tokens = manifest.context_tokens
        self._threads = threads
        self._lock = threading.Lock()
        self._loaded: tuple[CompiledTokenizer, Any] | None = None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        if not texts:
            return vectors
        with self._lock:
            tokenizer, session = self._loaded = self._loaded or self._load()
        # Broken PDFs yield lone surrogates, which the tokenizer refuses.
        cleaned = (text.encode(errors="replace").decode() for text in texts)
        tokens = [tokenizer.encode(text, encode_special_tokens=True).ids for text in cleaned]
        for batch in _batches_by_length(tokens):
            vectors[batch] = _mean_pooled(session, [tokens[index] for index in batch])
        return vectors

    def _load(self) -> "tuple[CompiledTokenizer, Any]":
        from tokenizers import Tokenizer, Truncation

        try:
            tokenizer = Tokenizer.from_file(str(self._folder / ONNX_TOKENIZER))
            tokenizer.padding = None
            tokenizer.truncation = Truncation(self._max_tokens)
            return tokenizer.compile(), open_session(self._folder / ONNX_WEIGHTS, self._threads)
        except Exception as error:  # Neither library has a common base class for its errors.
            raise ModelError(
                f"The embedder in {self._folder} cannot be loaded: {error}. "
                f"Run `pincite models fetch {self._folder.name}`."
            ) from error


class RememberingEmbedder:
    """Does not embed a recent text again. Not thread-safe. 20,000 texts take about 50 MB."""

    def __init__(self, embedder: Embedder, texts_kept: int = 20_000) -> None:
        self.fingerprint, self.dimensions = embedder.fingerprint, embedder.dimensions
        self._embedder = embedder
        self._texts_kept = texts_kept
        self._vectors: OrderedDict[str, NDArray[np.float32]] = OrderedDict()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, map(np.copy, self._embedder.embed(new)), strict=True))
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for row, text in enumerate(texts):
            vectors[row] = self._vectors[text]
            self._vectors.move_to_end(text)
        while len(self._vectors) > self._texts_kept:
            self._vectors.popitem(last=False)
        return vectors


def _batches_by_length(tokens: Sequence[list[int]]) -> Iterator[list[int]]:
    """Group the indices of texts of like length, so that little time goes on padding."""
    batch: list[int] = []
    for index in sorted(range(len(tokens)), key=lambda index: len(tokens[index])):
        if batch and (len(batch) + 1) * len(tokens[index]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    yield batch


def _mean_pooled(session: Any, tokens: Sequence[list[int]]) -> NDArray[np.float32]:
    ids = np.zeros((len(tokens), max(map(len, tokens))), dtype=np.int64)
    mask = np.zeros_like(ids)
    for row, text in enumerate(tokens):
        ids[row, : len(text)] = text
        mask[row, : len(text)] = 1
    states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
    sums: NDArray[np.float32] = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
    sums /= np.linalg.norm(sums, axis=1, keepdims=True)
    return sums
