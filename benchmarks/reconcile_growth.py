"""How the time and memory of `pincite reconcile` grow with the rows on each side.

    python benchmarks/reconcile_growth.py FOLDER [ROWS]...

The first run makes the files in FOLDER and adds them. Half of the bank's lines quote a reference and the rest only a
name. A tenth have one amount, and some are missing, mistyped or nameless.
"""

import os
import random
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path


def write_sides(folder, count):
    chance = random.Random(count)
    names = [" ".join("".join(chance.choices("aeiourstlnmbk", k=7)).title() for _ in "ab") for _ in range(count // 40)]
    with (folder / f"cash-{count}.csv").open("w") as cash, (folder / f"bank-{count}.csv").open("w") as bank:
        cash.write("Date,Payee,Reference,Amount\n")
        bank.write("Date,Description,Amount\n")
        for number in range(count):
            day, name, luck = date(2024, 1, 1) + timedelta(number * 365 // count), chance.choice(names), chance.random()
            pence = 999 if number % 10 == 0 else chance.randrange(500, 5_000_000)
            cash.write(f"{day},{name} Ltd,PI-{number:07},{-pence / 100:.2f}\n")
            text = "CHEQUE" if luck > 0.98 else f"FPO {name.upper()}" + (f" PI{number:07}" if luck > 0.5 else "")
            pence += 9 if luck < 0.01 else chance.randrange(10**6) if luck < 0.03 else 0
            bank.write(f"{day + timedelta(chance.randrange(4))},{text},{-pence / 100:.2f}\n")


def measured(home, *arguments):
    """CPU seconds, and the peak of memory in MiB."""
    command = [sys.executable, "-m", "pincite", *map(str, arguments)]
    process = subprocess.Popen(command, env=os.environ | {"PINCITE_HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, status, use = os.wait4(process.pid, 0)
    assert status == 0, command
    return use.ru_utime + use.ru_stime, use.ru_maxrss / 1024


def main(folder, counts):
    seconds = []
    for count in counts:
        files, home = folder / f"files-{count}", folder / f"home-{count}"
        if not home.exists():
            files.mkdir(parents=True, exist_ok=True)
            write_sides(files, count)
            measured(home, "add", files, "--text-only")
        cpu, memory = measured(home, "reconcile", f"cash-{count}.csv", f"bank-{count}.csv")
        seconds.append(cpu)
        print(f"{count:,} rows a side: {cpu:.1f} CPU seconds, {memory:,.0f} MiB", flush=True)
    print(f"{counts[-1] / counts[0]:g} times the rows take {seconds[-1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(count) for count in sys.argv[2:]] or [20_000, 200_000])
