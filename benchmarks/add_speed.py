"""Time `pincite add --text-only` against bare PyMuPDF text extraction on the same cores, and watch its memory.

python benchmarks/add_speed.py FOLDER    (Linux)
"""

import os
import sys
import tempfile
import time
from multiprocessing import Pool
from pathlib import Path

import pymupdf
from timing.processes import add_text


def extract(path: Path) -> int:
    with pymupdf.open(path) as document:
        return sum(len(page.get_text()) for page in document)


def main(folder: Path) -> None:
    files = sorted(folder.rglob("*.pdf"), key=lambda path: -path.stat().st_size)
    started = time.perf_counter()
    with Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(extract, files, chunksize=1)
    bare = time.perf_counter() - started

    with tempfile.TemporaryDirectory() as home:
        added = add_text(folder, Path(home))
    ratio, peak = added.seconds / bare, added.peak_bytes / 2**20
    print(f"PyMuPDF {bare:.1f} s, add {added.seconds:.1f} s: {ratio:.1f} times; peak {peak:.0f} MiB in all")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
