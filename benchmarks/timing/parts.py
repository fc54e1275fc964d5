"""Each part runs its probes in processes of their own, and yields rows of the table."""

import json
import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections import ChainMap
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

from timing.copies import write_copies
from timing.processes import Finished, add_text, watch
from timing.questions import BLIND_LINES

_STARTS = 30


class Result(NamedTuple):
    seconds: float
    is_answered: bool
    is_right: bool


Results = dict[str, Result]


class Row(NamedTuple):
    measure: str
    own: str
    other: str
    ratio: str
    target: str
    is_met: bool


def compared(measure: str, own: float, other: float, most: float, unit: str, other_is: str) -> Row:
    def shown(value: float) -> str:
        return f"{value:,.{2 if value < 10 else 0}f} {unit}"

    ratio = own / other
    return Row(measure, shown(own), f"{shown(other)}, {other_is}", f"{ratio:.3g}", f"≤ {most:.3g}", ratio <= most)


class Bench:
    """What the parts share. Each piece is made when a part first needs it, and every library is made anew."""

    def __init__(self, args: Namespace) -> None:
        self.args = args
        self.data, self.work = args.data.resolve(), args.work.resolve()
        self.cases, self.filings = self.data / "finance/cases.jsonl", self.data / "finance/filings"
        self.homes = self.work / "homes"
        shutil.rmtree(self.homes, ignore_errors=True)

    def probe(self, name: str, *arguments: object, packages: Path | None = None) -> tuple[Any, Finished]:
        folders = [Path(__file__).parents[1], os.environ.get("PYTHONPATH"), packages]
        path = os.pathsep.join(str(folder) for folder in folders if folder)
        finished = watch([sys.executable, "-m", f"timing.{name}", *arguments], PYTHONPATH=path)
        return json.loads(finished.output), finished

    def copy_of_small(self, name: str) -> Path:
        assert self.small_add.output
        return Path(shutil.copytree(self.homes / "small", self.homes / name))

    def ask(self, half: str) -> tuple[Results, int]:
        """With the peak memory."""
        runs = [self._put("asking", name, half, self._library(name, half)) for name in BLIND_LINES]
        return dict(ChainMap(*(results for results, _ in runs))), max(finished.peak_bytes for _, finished in runs)

    def ask_peer(self, half: str) -> Results:
        rest, packages = (self.work / "peer-indexes", self.args.chat), self.args.peer_packages.resolve()
        return dict(ChainMap(*(self._put("peer", name, half, *rest, packages=packages)[0] for name in BLIND_LINES)))

    def _put(
        self, probe: str, name: str, half: str, *rest: object, packages: Path | None = None
    ) -> tuple[Results, Finished]:
        results, finished = self.probe(probe, self.data, name, half, self.args.questions, *rest, packages=packages)
        return {case: Result(*result) for case, result in results.items()}, finished

    def _library(self, name: str, half: str) -> Path:
        if not (home := self.homes / f"{name}-{half}").exists():
            add_text(self.data / name / half, home)
            (home / "settings.toml").write_text(f'[models]\nchat = "{self.args.chat}"\n')
        return home

    @cached_property
    def small_add(self) -> Finished:
        return add_text(self.filings, self.homes / "small")

    @cached_property
    def copies(self) -> Path:
        folder = self.work / f"copies-{self.args.copies}"
        if not folder.exists():
            write_copies(self.filings, self.work / "unfinished/filings", self.args.copies)
            (self.work / "unfinished").rename(folder)
        return folder / "filings"

    @cached_property
    def small_searches(self) -> dict[str, float]:
        home = self.copy_of_small("searched")
        return dict(self.probe("searching", self.cases, home, self.filings, self.homes / "bare")[0])

    @cached_property
    def practised(self) -> tuple[Results, int]:
        return self.ask("practice")


def start(_: Bench) -> Iterator[Row]:
    # An installation has its bytecode, which the first start writes.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def milliseconds(*command: object) -> float:
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), env=environment, stdout=subprocess.DEVNULL, check=True)
        return (time.perf_counter() - started) * 1000

    python = Path(sys.executable)
    commands = (python.with_name("pincite"), "--help"), (python, "-c", "pass")
    own, bare = zip(*([milliseconds(*command) for command in commands] for _ in range(_STARTS)), strict=True)
    yield compared("`pincite --help`", median(own), median(bare), 5, "ms", "`python -c pass`")


def search(bench: Bench) -> Iterator[Row]:
    times = bench.small_searches
    yield compared("Warm search, gate included", times["hybrid"], times["bare"], 4, "ms", "bare LanceDB hybrid query")


def memory(bench: Bench) -> Iterator[Row]:
    peak = bench.practised[1] / 1e9
    yield Row("Peak memory while answering", f"{peak:.2f} GB", "", "", "< 4 GB", peak < 4)


def peer(bench: Bench) -> Iterator[Row]:
    half = "practice" if bench.args.practice else "blind"
    sides = own, _ = bench.ask(half)[0], bench.ask_peer(half)
    answered = [case for case in own if own[case].is_answered]
    for cases, which in ((answered, f"the {len(answered)} that Pincite answers"), (own, f"all {len(own)}")):
        medians = (median(side[case].seconds for case in cases) for side in sides)
        row = compared(f"Median time of {which}", *medians, 1 / 30, "s", "LlamaIndex")
        yield row if cases is answered else row._replace(target="", is_met=True)
    slow, other = (quantiles((one.seconds for one in side.values()), n=20, method="inclusive")[-1] for side in sides)
    yield Row("95th percentile", f"{slow:.1f} s", f"{other:.0f} s, LlamaIndex", "", "< 120 s", slow < 120)
    right, other = (sum(one.is_right for one in side.values()) for side in sides)
    yield Row("Right", str(right), f"{other}, LlamaIndex", "", f"≥ {2 * other}", right >= 2 * other)
    wrong, other = (sum(one.is_answered and not one.is_right for one in side.values()) for side in sides)
    yield Row("Wrong", str(wrong), f"{other}, LlamaIndex", "", f"≤ {other // 2}", wrong <= other / 2)


def busy(bench: Bench) -> Iterator[Row]:
    idle = bench.practised[0]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinning:
        try:
            loaded = bench.ask("practice")[0]
        finally:
            spinning.kill()
    worst = max(idle, key=lambda case: loaded[case].seconds / idle[case].seconds)
    measure = f"A question beside one busy process, worst of {len(idle)}"
    yield compared(measure, loaded[worst].seconds, idle[worst].seconds, 2.5, "s", "idle")


def scale(bench: Bench) -> Iterator[Row]:
    small, home = bench.small_add, bench.homes / "large"
    large = add_text(bench.copies, home)
    size, base = (f"{json.loads(added.output)['pages']:,} pages" for added in (large, small))
    yield compared(f"`add --text-only`, {size}", large.seconds, small.seconds, 12, "s", base)
    yield compared("Its peak memory", large.peak_bytes / 2**20, small.peak_bytes / 2**20, 2, "MiB", base)
    times = bench.probe("searching", bench.cases, home, bench.copies)[0]
    for kind, label in (("keywords", "without"), ("hybrid", "with")):
        yield compared(f"Search {label} vectors, {size}", times[kind], bench.small_searches[kind], 3, "ms", base)


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    part.__name__: part for part in (start, search, memory, peer, busy, scale)
}
