"""Opens a model in ONNX Runtime, with its telemetry off."""

import os
from pathlib import Path
from typing import Any


def open_session(weights: Path, threads: int) -> Any:
    # Without this, the import alone writes a device id and later tries to send telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Threads that spin while idle would take the cores from llama.cpp.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
