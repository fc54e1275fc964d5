"""Starts llama.cpp quietly and reads what a GGUF file says about itself."""

import ctypes
import sys
from collections import deque
from functools import cache

import llama_cpp
from llama_cpp import _ggml

from pincite.domain.errors import ModelError

_ERROR_LEVEL = 4
_errors: deque[str] = deque(maxlen=2)


def _keep_errors(level: int, text: bytes, _: ctypes.c_void_p) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text.decode(errors="replace").strip())


_log_callback = llama_cpp.llama_log_callback(_keep_errors)


@cache
def start() -> None:
    llama_cpp.llama_log_set(_log_callback, ctypes.c_void_p())
    _load_kernel()
    llama_cpp.llama_backend_init()


def _load_kernel() -> None:
    """A bundle has a kernel for each kind of processor. Left to itself, llama.cpp seeks them in the working folder."""
    # On Linux a wheel holds copies of ggml, and only libllama's handle leads to the one that is in use.
    ggml = _ggml.libggml if sys.platform == "win32" else llama_cpp.llama_cpp._lib
    if not ggml.ggml_backend_reg_count():
        ggml.ggml_backend_load_all_from_path(bytes(_ggml.libggml_base_path))
    if not ggml.ggml_backend_reg_count():
        raise ModelError(f"None of llama.cpp's kernels in {_ggml.libggml_base_path} runs on this processor.")


def instruction_sets() -> bytes:
    """What the loaded kernel uses, such as `AVX2 = 1 | FMA = 1`."""
    start()
    return bytes(llama_cpp.llama_print_system_info())


def take_errors() -> str:
    """llama.cpp returns null on failure and gives the reason only in its log."""
    reason = "; ".join(_errors) or "llama.cpp gave no reason"
    _errors.clear()
    return reason


def metadata(model: llama_cpp.llama_model_p, key: str) -> str:
    """Return a short value, or "" if the file has none."""
    buffer = ctypes.create_string_buffer(256)
    llama_cpp.llama_model_meta_val_str(model, key.encode(), buffer, len(buffer))
    return buffer.value.decode(errors="replace")
