"""A grouped sum over a long ledger, against DuckDB reading the same rows from CSV and grouping them.

python benchmarks/ledger_speed.py FOLDER [ROWS]

The first run makes the ledger in FOLDER and adds it. Each query starts with nothing of the ledger in memory.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import duckdb

from pincite.domain.pivots import Pivot
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace

RUNS = 5


def write_ledger(path, count):
    chance = random.Random(1)
    vendors = ["".join(chance.choices("aeiourstlnmbk", k=8)).title() + " Ltd" for _ in range(200)]
    with path.open("w") as file:
        file.write("Invoice,Vendor,Date,Net\n")
        for number in range(count):
            net, day = chance.randrange(500, 2_000_000, 5), date(2024, 1, 1) + timedelta(number * 365 // count)
            file.write(f"PI-{number:07},{chance.choice(vendors)},{day},{net / 100:.2f}\n")


def timed(work):
    """By the clock and in CPU time, which is the steadier on a busy machine."""
    clock, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, time.perf_counter() - clock, time.process_time() - cpu


def main(folder, count):
    path, home = folder / "books/ledger.csv", folder / "home"
    if not home.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_ledger(path, count)
        adding = [sys.executable, "-m", "pincite", "add", str(path), "--text-only"]
        subprocess.run(adding, check=True, env=os.environ | {"PINCITE_HOME": str(home)})
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"add: {used.ru_utime + used.ru_stime:.0f} CPU seconds, {used.ru_maxrss / 1024:.0f} MiB")

    def plain():
        with duckdb.connect() as connection:
            query = "SELECT Vendor, sum(Net) FROM read_csv(?) GROUP BY 1"
            return {vendor: round(total, 2) for vendor, total in connection.execute(query, [str(path)]).fetchall()}

    pincite = Pincite(Workspace(home))

    def queried():
        pincite.workspace.gate._vault.ledgers.clear()
        return dict(pincite.query(Pivot(("ledger.csv",), measure="Net", by=("Vendor",))).table.rows)

    assert queried() == plain()
    runs = [(timed(plain), timed(queried)) for _ in range(RUNS)]
    for index, measure in ((1, "clock"), (2, "CPU")):
        theirs, ours = (statistics.median(run[side][index] for run in runs) for side in (0, 1))
        print(f"{measure}: Pincite {ours:.3f} s, DuckDB {theirs:.3f} s, ratio {ours / theirs:.2f}")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1_000_000)
