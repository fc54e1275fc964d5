"""A model's weights, and the one sequence of tokens that it has read."""

import ctypes
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import ModelError
from pincite.inference.llama import native
from pincite.inference.llama.worker import ShouldStop, Worker

_SEQUENCE = 0
_ALL_LAYERS = -1
_GGML_TYPE_BF16 = 30
_K_QUANTS = frozenset(map(str, range(llama_cpp.LLAMA_FTYPE_MOSTLY_Q2_K, llama_cpp.LLAMA_FTYPE_MOSTLY_Q6_K + 1)))


@dataclass(frozen=True)
class EngineOptions:
    """docs/speed.md has the reasons for the defaults."""

    context_tokens: int
    threads: int
    gpu_layers: int | None = None
    batch_tokens: int = 512
    flash_attention: bool = False
    repack: bool = True
    bfloat_memory: bool | None = None
    """None leaves it to the processor."""

    def suited_to(self, file_type: str, build: bytes) -> "EngineOptions":
        """`build` is llama.cpp's list of the instructions that its kernel uses."""
        # With VNNI, llama.cpp's tiles read K-quants twice as fast, but only weights that it has not repacked.
        has_fast_tiles = file_type in _K_QUANTS and b"AVX512_VNNI = 1" in build
        bfloat_memory = b"AVX512_BF16 = 1" in build if self.bfloat_memory is None else self.bfloat_memory
        return replace(self, repack=not has_fast_tiles, bfloat_memory=bfloat_memory)


class Engine:
    """Not thread-safe. `tokens` is what the model has read, and stays true when a call is stopped or fails."""

    def __init__(self, path: Path, options: EngineOptions, worker: Worker) -> None:
        """Run this on `worker`, whose abort also stops the loading."""
        native.start()
        self.tokens: list[int] = []
        self._worker = worker
        self._batch_tokens = options.batch_tokens
        layers = _ALL_LAYERS if options.gpu_layers is None else options.gpu_layers
        layers = layers if llama_cpp.llama_supports_gpu_offload() else 0
        model = _load_weights(path, layers, worker, repack=options.repack)
        context = llama_cpp.llama_init_from_model(model, _context_parameters(options, on_gpu=layers != 0))
        if not context:
            llama_cpp.llama_model_free(model)
            raise ModelError(f"llama.cpp cannot run {path}: {native.take_errors()}")
        # At exit the system frees everything, and another thread may still be using it.
        weakref.finalize(self, _free, context, model).atexit = False
        llama_cpp.llama_set_abort_callback(context, worker.abort_callback, worker.abort_data)
        memory, vocabulary = llama_cpp.llama_get_memory(context), llama_cpp.llama_model_get_vocab(model)
        if not memory or not vocabulary:
            raise ModelError(f"{path} cannot generate text, so it is not a chat model.")
        self._context, self._memory = context, memory
        self._vocabulary_size = llama_cpp.llama_vocab_n_tokens(vocabulary)
        self._window = llama_cpp.llama_model_n_swa(model)
        # Named only when it is on, so that prefixes stored on other processors keep their key.
        self.state_format = repr(
            (llama_cpp.__version__, options.context_tokens, options.batch_tokens, options.flash_attention, layers)
        )
        if options.bfloat_memory:
            self.state_format += " bfloat"
        if self._window:  # States that were saved without this may have been rolled back too far.
            self.state_format += f" window {self._window}"

    def read(self, tokens: Sequence[int], should_stop: ShouldStop = None) -> None:
        try:
            for start in range(0, len(tokens), self._batch_tokens):
                self._decode(tokens[start : start + self._batch_tokens], should_stop)
        except BaseException:
            # Nobody knows how much of an interrupted batch was kept.
            self.tokens = []
            raise

    def logits(self) -> NDArray[np.float32]:
        """Return a copy of the scores for the token after those just read."""
        pointer = llama_cpp.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(pointer, shape=(self._vocabulary_size,)).copy()

    def keep(self, count: int) -> bool:
        """Forget all but the first `count` tokens. A model that cannot go back so far forgets everything.

        A recurrent one never can. One with a sliding window cannot once it has lost the window before `count`, as a
        restored state has, though llama.cpp would go on without it.
        """
        kept, self.tokens = self.tokens[:count], []
        oldest = llama_cpp.llama_memory_seq_pos_min(self._memory, _SEQUENCE)
        has_window = not self._window or oldest <= max(0, count - self._window + 1)
        if kept and has_window and llama_cpp.llama_memory_seq_rm(self._memory, _SEQUENCE, count, -1):
            self.tokens = kept
        else:
            llama_cpp.llama_memory_clear(self._memory, False)
        return len(self.tokens) == count

    def save(self) -> bytes:
        size = llama_cpp.llama_state_seq_get_size(self._context, _SEQUENCE)
        buffer = (ctypes.c_uint8 * size)()
        written = llama_cpp.llama_state_seq_get_data(self._context, buffer, size, _SEQUENCE)
        return ctypes.string_at(buffer, written)

    def restore(self, tokens: Sequence[int], state: bytes) -> bool:
        self.keep(0)
        source = ctypes.cast(ctypes.c_char_p(state), ctypes.POINTER(ctypes.c_uint8 * len(state))).contents
        if not llama_cpp.llama_state_seq_set_data(self._context, source, len(state), _SEQUENCE):
            self.keep(0)
            return False
        self.tokens = list(tokens)
        return True

    def _decode(self, tokens: Sequence[int], should_stop: ShouldStop) -> None:
        array = (llama_cpp.llama_token * len(tokens))(*tokens)
        status = self._worker.run(
            lambda: llama_cpp.llama_decode(self._context, llama_cpp.llama_batch_get_one(array, len(array))), should_stop
        )
        if status:
            raise ModelError(f"llama.cpp failed with status {status}: {native.take_errors()}")
        self.tokens += tokens


def _load_weights(path: Path, gpu_layers: int, worker: Worker, *, repack: bool) -> llama_cpp.llama_model_p:
    parameters = llama_cpp.llama_model_default_params()
    parameters.n_gpu_layers = gpu_layers
    parameters.use_extra_bufts = repack
    # A mapped file would stay resident beside the repacked copies of its weights.
    parameters.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
    parameters.progress_callback = llama_cpp.llama_progress_callback(lambda *_: not worker.aborting)
    model: llama_cpp.llama_model_p | None = llama_cpp.llama_model_load_from_file(bytes(path), parameters)
    if not model:
        raise ModelError(f"llama.cpp cannot load {path}: {native.take_errors()}")
    return model


def _context_parameters(options: EngineOptions, *, on_gpu: bool) -> llama_cpp.llama_context_params:
    parameters: llama_cpp.llama_context_params = llama_cpp.llama_context_default_params()
    parameters.n_ctx = options.context_tokens
    parameters.n_batch = parameters.n_ubatch = options.batch_tokens
    parameters.n_threads = parameters.n_threads_batch = options.threads
    if not on_gpu:
        parameters.flash_attn_type = int(options.flash_attention)
        if options.bfloat_memory:
            parameters.type_k = parameters.type_v = _GGML_TYPE_BF16
    return parameters


def _free(context: llama_cpp.llama_context_p, model: llama_cpp.llama_model_p) -> None:
    llama_cpp.llama_free(context)
    llama_cpp.llama_model_free(model)
