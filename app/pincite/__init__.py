"""Offline answers about a firm's documents, cited to the page and cell."""

import os

# onnxruntime writes a device id and calls home as soon as it is imported, and PyMuPDF may import it too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
