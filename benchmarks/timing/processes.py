"""Run a command, and watch its time and memory. Linux only."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Finished(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """Resident, of the process and its descendants together."""


def resident_bytes(pid: int) -> int:
    """Of a process and all its descendants."""
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = [
            child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        ]
    except OSError:
        return 0
    return own + sum(resident_bytes(int(child)) for child in children)


def watch(command: Sequence[object], **environment: object) -> Finished:
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), env=variables, stdout=output, stderr=errors)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.1)
        seconds, (_, status, usage) = time.perf_counter() - started, ended
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{process.args} exited with {process.returncode}:\n{errors.read()[-2000:]}")
        # The kernel's own high-water mark catches a peak between two samples.
        return Finished(output.read(), seconds, usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss * 1024))


def add_text(folder: Path, home: Path) -> Finished:
    command = [sys.executable, "-m", "pincite", "add", folder, "--text-only", "--json"]
    return watch(command, PINCITE_HOME=home)
