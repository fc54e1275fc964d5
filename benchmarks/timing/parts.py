"""Each part runs its probes in processes of their own, and yields rows of the table."""

import json
import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from timing.copies import write_copies
from timing.processes import Finished, add_text, watch

_STARTS = 30
_TOKENS_ALLOWED = 60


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
    return Row(measure, shown(own), f"{shown(other)}, {other_is}", f"{ratio:.3g}", f"≤ {most:g}", ratio <= most)


class Bench:
    """What the parts share. Each piece is made when a part first needs it, and every library is made anew."""

    def __init__(self, args: Namespace) -> None:
        self.args = args
        self.data, self.work = args.data.resolve(), args.work.resolve()
        self.cases = self.data / "cases.jsonl"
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

    @cached_property
    def small_add(self) -> Finished:
        return add_text(self.data / "filings", self.homes / "small")

    @cached_property
    def copies(self) -> Path:
        folder = self.work / f"copies-{self.args.copies}"
        if not folder.exists():
            write_copies(self.data / "filings", self.work / "unfinished/filings", self.args.copies)
            (self.work / "unfinished").rename(folder)
        return folder / "filings"

    @cached_property
    def small_searches(self) -> dict[str, float]:
        home = self.copy_of_small("searched")
        return dict(self.probe("searching", self.cases, home, self.data / "filings", self.homes / "bare")[0])

    @cached_property
    def answering(self) -> list[tuple[Any, Finished]]:
        """The same questions in one process, and then in another."""
        home = self.copy_of_small("asked")
        (home / "settings.toml").write_text(f'[models]\nchat = "{self.args.chat}"\n')
        return [self.probe("answering", self.cases, home, self.args.deep_questions) for _ in range(2)]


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


def answers(bench: Bench) -> Iterator[Row]:
    (first, _), (second, _) = bench.answering
    computed, again = first["prefix_tokens"], second["prefix_tokens"]
    if not computed:
        raise SystemExit("None of the deep questions used the model. Raise --deep-questions.")
    outside, rate = second["outside_seconds"], second["tokens_a_second"]
    measure = f"Outside llama.cpp in a warm deep answer, worst of {len(outside)} (median {median(outside):.2f} s)"
    yield compared(measure, max(outside), _TOKENS_ALLOWED / rate, 1, "s", f"reading {_TOKENS_ALLOWED} tokens")
    yield Row("Prefix tokens computed by a new process", f"{again:,}", f"{computed:,} by the first", "", "0", not again)
    peak = max(finished.peak_bytes for _, finished in bench.answering) / 1e9
    yield Row("Peak memory while answering", f"{peak:.2f} GB", "", "", "< 4 GB", peak < 4)


def peer(bench: Bench) -> Iterator[Row]:
    args, own = bench.args, bench.answering[1][0]
    arguments = bench.data, bench.work / "peer-indexes", args.chat, args.peer_questions or 0, args.peer_seconds
    theirs = bench.probe("peer", *arguments, packages=args.peer_packages.resolve())[0]
    seconds, cut, figures = theirs["seconds"], theirs["cut_off"], own["figure_seconds"]
    measure = f"Figure question, median of {len(seconds)}"
    measure += f" (Pincite on all {len(figures)}: {median(figures.values()):.2f} s, {own['figures_right']} right)"
    row = compared(measure, median(figures[case] for case in seconds), median(seconds.values()), 0.2, "s", "LlamaIndex")
    # An answer that was cut off would have taken longer, so the median is then a lower bound.
    if cut:
        other = f"at least {row.other} ({cut} cut off at {args.peer_seconds:g} s)"
        row = row._replace(other=other, ratio=f"at most {row.ratio}")
    yield row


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
    part.__name__: part for part in (start, search, answers, peer, scale)
}
