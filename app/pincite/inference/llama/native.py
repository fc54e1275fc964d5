"""Starts llama.cpp quietly and reads what a GGUF file says about itself."""

import ctypes
from collections import deque
from functools import cache

import llama_cpp

_ERROR_LEVEL = 4
_errors: deque[str] = deque(maxlen=2)


def _keep_errors(level: int, text: bytes, _: ctypes.c_void_p) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text.decode(errors="replace").strip())


_log_callback = llama_cpp.llama_log_callback(_keep_errors)


@cache
def start() -> None:
    llama_cpp.llama_log_set(_log_callback, ctypes.c_void_p())
    llama_cpp.llama_backend_init()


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
