"""The trace's part in a backup and a restore."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pincite.system import host
from pincite.trace.files import TraceFiles
from pincite.trace.keys import PRIVATE_KEY, PUBLIC_KEY

_KEYS = (PRIVATE_KEY, PUBLIC_KEY)
_NUMBERED = re.compile(r"[0-9]{12}\.(?:jsonl|text)")


def is_trace_file(name: str) -> bool:
    """The search index is left out: it is rebuilt when it is first needed."""
    return name in (*_KEYS, "head") or bool(_NUMBERED.fullmatch(name))


@contextmanager
def snapshot(files: TraceFiles, copy: Callable[[Path], IO[bytes]]) -> Iterator[tuple[int, dict[str, Path | IO[bytes]]]]:
    """The number of records, and the files as they are now. Writers wait only while the last segment is copied."""
    with files.erasure_locked(shared=True):
        with files.locked():
            finished = {path(n) for n in files.segments()[:-1] for path in (files.chain_path, files.text_path)}
            paths = sorted(path for path in files.folder.iterdir() if is_trace_file(path.name))
            taken = files.head().seq, {path.name: path if path in finished else copy(path) for path in paths}
        yield taken


def move(source: Path, target: Path, files: TraceFiles) -> None:
    """Move a trace into or out of the folder of `files`, which stays, since its locks are in use. Safe to repeat."""
    host.make_private_folder(target)
    with files.erasure_locked(shared=False), files.index_locked(), files.locked():
        # The keys go last and come first: a process that is still running must never find records without them.
        is_leaving = source == files.folder
        for path in sorted(source.glob("[!.]*"), key=lambda path: ((path.name in _KEYS) == is_leaving, path.name)):
            host.replace(path, target / path.name)
        host.sync_folder(source)
        host.sync_folder(target)
