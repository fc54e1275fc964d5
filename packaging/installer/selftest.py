"""Loads every native library, so that an installer finds a release that cannot run here before it switches to it."""

from importlib import import_module

# Pincite comes first because it turns ONNX Runtime's telemetry off.
OWN = ("cli.main", "service.api", "answering.ask", "readers.files", "tui.app")
NATIVE = ("cv2", "duckdb", "lancedb", "llama_cpp", "onnxruntime", "pymupdf", "pyrage", "tokenizers")
for module in (*(f"pincite.{name}" for name in OWN), *NATIVE):
    import_module(module)
import_module("pincite.inference.llama.native").start()
