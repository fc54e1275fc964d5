"""Loads every native library, so that install.sh finds a release that cannot run here before it switches to it."""

from importlib import import_module

# Pincite comes first because it turns ONNX Runtime's telemetry off.
for module in ("pincite.service.api", "cv2", "duckdb", "lancedb", "llama_cpp", "onnxruntime", "pymupdf", "tokenizers"):
    import_module(module)
