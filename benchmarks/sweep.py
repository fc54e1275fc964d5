"""The CPU seconds of each feature through each interface, on a small library and on one ten times as large.

    python benchmarks/sweep.py [--size N] [--features NAME...] [--interfaces NAME...]

Linux only. A figure counts every process, on both sides of a socket. For Python, the service and MCP it is that of a
second go, if the feature can be repeated, so pages and the encoders' scores are already in memory. A command starts
cold. No feature loads the chat model.
"""

import argparse
import asyncio
import compileall
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import chdir, suppress
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))  # For `demo`.

from sweeping.features import FEATURES, PAPERS, Feature
from sweeping.interfaces import INTERFACES, Interface
from sweeping.papers import write_papers

import pincite
from pincite import Pincite, Workspace


def ticks_below(pid: int) -> int:
    """Of a process's descendants, running or ended."""

    def times(pid: int) -> list[int]:
        return [int(field) for field in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]]

    ticks = sum(times(pid)[2:])
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):  # It has just ended.
            children = [int(child) for child in (thread / "children").read_text().split()]
            ticks += sum(sum(times(child)[:2]) + ticks_below(child) for child in children)
    return ticks


def cpu_seconds() -> float:
    return time.process_time() + ticks_below(os.getpid()) / os.sysconf("SC_CLK_TCK")


async def measure(interface: Interface, features: Sequence[Feature]) -> dict[str, float]:
    seconds = {}
    async with interface.opened() as drive:
        for feature in features:
            if feature.repeats and interface.needs_warming:
                await drive(feature)
            before = cpu_seconds()
            await drive(feature)
            seconds[feature.name] = cpu_seconds() - before
            print(f"  {feature.name}: {seconds[feature.name]:.2f}", file=sys.__stderr__)
    return seconds


def sweep(size: int, features: Sequence[Feature], interfaces: Sequence[str]) -> dict[str, dict[str, float]]:
    """Each interface gets a library of its own, which it fills itself if `add` is to be timed."""
    write_papers(PAPERS, size)
    filled, seconds = Path("filled").resolve(), {}
    for name in interfaces:
        os.environ["PINCITE_HOME"] = str(home := Path(name).resolve())
        offered = [feature for feature in features if INTERFACES[name].offers(feature)]
        if not any(feature.name == "add" for feature in offered):
            if not filled.exists():
                Pincite(Workspace(filled)).add([PAPERS])
            shutil.copytree(filled, home)
        print(f"Size {size}, {name}", file=sys.stderr)
        seconds[name] = asyncio.run(measure(INTERFACES[name], offered))
    return seconds


def main() -> None:
    names = [feature.name for feature in FEATURES]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--size", type=int, default=1, help="of the small library, in hundreds of files")
    parser.add_argument("--features", nargs="+", choices=names, default=names)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    args = parser.parse_args()
    features, runs = [feature for feature in FEATURES if feature.name in args.features], []
    compileall.compile_dir(pincite.__path__[0], quiet=1)  # As it is when installed.
    os.environ.pop("PINCITE_SOCKET", None)  # It would lead to a real library.
    for size in (args.size, 10 * args.size):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            runs.append(sweep(size, features, args.interfaces))
    print(f"| Feature | {' | '.join(args.interfaces)} |\n{'|---' * (len(args.interfaces) + 1)}|")
    for name in (feature.name for feature in features):
        cells = (" → ".join(f"{run[i][name]:.2f}" for run in runs if name in run[i]) for i in args.interfaces)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
