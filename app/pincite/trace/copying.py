"""The trace's part in a backup and a restore."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pincite.domain.system import sync_folder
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


def exchange(files: TraceFiles, new: Path, kept: Path) -> None:
    """Move the trace to `kept` and the one in `new` to its place. The folder stays, because its locks are in use."""
    kept.mkdir(mode=0o700)
    with files.erasure_locked(shared=False), files.index_locked(), files.locked():
        # The keys go last and come first: records without their key would close the gate if this were cut short.
        for path in sorted(files.folder.glob("[!.]*"), key=lambda path: path.name in _KEYS):
            path.rename(kept / path.name)
        for path in sorted(new.glob("[!.]*"), key=lambda path: (path.name not in _KEYS, path.name)):
            path.rename(files.folder / path.name)
        sync_folder(kept)
        sync_folder(files.folder)
