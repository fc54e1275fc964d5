"""The parts of the chat model that run on llama.cpp."""

import os

from pincite.domain.errors import ModelError, ModelMissingError

# OpenMP reads this when llama.cpp loads. Its usual long spin wastes a core whenever another program needs one too.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")

_KERNELS = ("AVX512_BF16", "AVX512_VNNI", "AVX512", "AVX_VNNI", "AVX2", "NEON")


def require_llama_cpp() -> None:
    """Call this before importing the modules here, to turn a broken build into a message."""
    try:
        import llama_cpp  # noqa: F401
    except ModuleNotFoundError as error:
        raise ModelMissingError(f"llama.cpp is not installed ({error}). In a checkout, run `make setup`.") from error
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelError(f"llama.cpp cannot be loaded: {error}. Reinstall llama-cpp-python.") from error


def kernel_name() -> str:
    """The newest instructions that llama.cpp uses on this processor."""
    require_llama_cpp()
    from pincite.inference.llama import native

    used = native.instruction_sets().decode()
    return next((name for name in _KERNELS if f" {name} = 1" in used), "generic")
