"""Quantizes a GGUF file. The work runs in a child process, because Ctrl-C cannot interrupt the native call."""

import ctypes
import re
import subprocess
import sys
from collections import deque
from pathlib import Path

from pincite.domain.errors import ModelError
from pincite.inference.preparation.progress import Progress
from pincite.system import host

_TENSOR_LINE = re.compile(r"\[\s*(\d+)/\s*(\d+)\]")


def quantize(source: Path, target: Path, quantization: str, progress: Progress) -> None:
    step, size = f"Quantizing to {quantization}", source.stat().st_size
    progress(step, 0, size)
    # -P keeps files in the working directory from shadowing modules.
    command = [sys.executable, "-P", "-m", __name__, str(source), str(target), quantization]
    last_lines: deque[str] = deque(maxlen=2)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as child:
        try:
            for line in child.stdout or ():
                last_lines.append(line.strip())
                if tensor := _TENSOR_LINE.match(line):
                    progress(step, size * int(tensor[1]) // int(tensor[2]), size)
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        raise ModelError(f"{step} failed with status {child.returncode}: {' '.join(last_lines)}")


def _run(source: str, target: str, quantization: str) -> int:
    import llama_cpp

    from pincite.inference.llama import native

    native.start()
    parameters = llama_cpp.llama_model_quantize_default_params()
    parameters.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantization}")
    parameters.nthread = host.physical_cores()
    # No callback restores llama.cpp's own log on standard error, which the parent reads for progress.
    llama_cpp.llama_log_set(ctypes.cast(0, llama_cpp.llama_log_callback), ctypes.c_void_p())
    return int(llama_cpp.llama_model_quantize(bytes(Path(source)), bytes(Path(target)), ctypes.byref(parameters)))


if __name__ == "__main__":
    sys.exit(_run(*sys.argv[1:]))
