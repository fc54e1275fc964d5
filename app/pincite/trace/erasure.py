"""Erases text from the disk and leaves the chain whole."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from pincite.domain.audit import Erasure, Record
from pincite.system import host
from pincite.system.files import private_file, write_at
from pincite.trace.files import TraceFiles, failing_as
from pincite.trace.lines import ERASED, parse_record
from pincite.trace.log import Trace
from pincite.trace.writer import Entry

_RUNS_PER_RECORD = 1000
_CHUNK = 1 << 20


def erase(
    trace: Trace, *documents: str, contents: Collection[str] = (), run: str, user: str, acting_as: str | None = None
) -> Erasure:
    """Erase all text of every run that touched one of the documents, or one of these hashes under any name.

    After a crash, call it again.
    """
    files = trace.files
    with failing_as("Cannot erase the trace's text"), files.erasure_locked(shared=False), files.locked():
        # Settle a last record that lacks only its newline, so that it is seen here.
        trace.writer.tail()
        # The chain is read rather than the index: nothing vouches for the index.
        touched = set(_runs_touching(files, set(documents), contents))
        kept: dict[int, list[tuple[int, int]]] = {segment: [] for segment in files.text_segments()}
        doomed: list[str] = []
        for record in _records(files):
            if record.text and record.run in touched:
                doomed.append(record.run)
            elif record.text and record.text.segment in kept:
                kept[record.text.segment].append((record.text.offset, record.text.offset + record.text.size))
        # Recorded first, so that a crash cannot leave text missing that no record accounts for.
        runs = sorted(set(doomed))
        for start in range(0, max(len(runs), 1), _RUNS_PER_RECORD):
            facts = {"runs": runs[start : start + _RUNS_PER_RECORD]}
            trace.writer.append(Entry(run, ERASED, user, acting_as, facts, dict.fromkeys(documents, ())))
        for segment, ranges in kept.items():
            _blank_all_but(files.text_path(segment), ranges)
    return Erasure(len(runs), len(doomed))


def _runs_touching(files: TraceFiles, documents: set[str], contents: Collection[str]) -> Iterator[str]:
    last_seen: dict[str, str] = {}
    for record in _records(files):
        # An add and most releases say which content a name had at that moment.
        last_seen |= record.facts.get("sha256", {})
        if any(name in documents or last_seen.get(name) in contents for name in record.pages):
            yield record.run


def _records(files: TraceFiles) -> Iterator[Record]:
    return filter(None, (parse_record(line) for _, _, line in files.lines(files.extent())))


def _blank_all_but(path: Path, kept: list[tuple[int, int]]) -> None:
    """Overwrite in place. Naming what stays also catches text whose record a crash never wrote."""
    with private_file(path) as descriptor:
        size = os.fstat(descriptor).st_size
        position = 0
        for start, end in [*sorted(kept), (size, size)]:
            gap_end = min(start, size)
            for offset in range(position, gap_end, _CHUNK):
                write_at(descriptor, b" " * (min(_CHUNK, gap_end - offset) - 1) + b"\n", offset)
            position = max(position, end)
        host.sync_file(descriptor)
