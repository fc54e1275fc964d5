"""Times whole `pincite trace search` commands, start-up and rights included, on a million records.

python benchmarks/gate_trace_commands.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from trace_search import DOCUMENTS, fill

from pincite.service.workspace import Workspace
from pincite.trace.log import Trace

SEARCHES = (
    ["--document", DOCUMENTS[7], "--page", "5", "--during", "2026-03"],
    ["--outcome", "denied", "--since", "2026-12-25"],
    ["--user", "user7", "--during", "2026-03"],
    ["liquidated damages"],
)

with tempfile.TemporaryDirectory() as folder:
    Workspace(Path(folder))
    trace = Trace(Path(folder) / "trace")
    fill(trace, 1_000_000)
    trace.runs(1)
    for arguments in SEARCHES:
        wall, cpu = time.perf_counter(), sum(os.times()[2:4])
        command = [sys.executable, "-m", "pincite", "trace", "search", *arguments]
        done = subprocess.run(command, env=os.environ | {"PINCITE_HOME": folder}, capture_output=True, check=True)
        wall, cpu = time.perf_counter() - wall, sum(os.times()[2:4]) - cpu
        print(f"{' '.join(arguments):80} {wall:5.2f} s wall {cpu:5.2f} s CPU {len(done.stdout.splitlines()):5} lines")
