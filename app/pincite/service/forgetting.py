"""What a purge must also reach outside the gate."""

from collections.abc import Collection
from pathlib import Path

from pincite.domain.system import write_atomically


def forget_cases(home: Path, runs: Collection[str]) -> None:
    """An answer that was marked wrong is saved as a case named after its run, with words from the document."""
    for path in home.glob("*.jsonl"):
        lines = path.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if not any(f'"{run}"'.encode() in line for run in runs)]
        if kept != lines:
            write_atomically(path, b"".join(kept))
