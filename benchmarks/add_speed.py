"""Time `pincite add --text-only` against bare PyMuPDF text extraction on the same cores, and watch its memory.

python benchmarks/add_speed.py FOLDER    (Linux)
"""

import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import Pool
from pathlib import Path

import pymupdf


def extract(path: Path) -> int:
    with pymupdf.open(path) as document:
        return sum(len(page.get_text()) for page in document)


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


def main(folder: Path) -> None:
    files = sorted(folder.rglob("*.pdf"), key=lambda path: -path.stat().st_size)
    started = time.perf_counter()
    with Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(extract, files, chunksize=1)
    bare = time.perf_counter() - started

    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "pincite", "add", str(folder), "--text-only"]
        started, peak = time.perf_counter(), 0
        adding = subprocess.Popen(command, env=os.environ | {"PINCITE_HOME": home}, stderr=subprocess.DEVNULL)
        while adding.poll() is None:
            peak = max(peak, resident_bytes(adding.pid))
            time.sleep(0.1)
        added = time.perf_counter() - started
    print(f"PyMuPDF {bare:.1f} s, add {added:.1f} s: {added / bare:.1f} times; peak {peak / 2**20:.0f} MiB in all")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
