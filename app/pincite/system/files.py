"""Private, locked and durable files, alike on every system."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pincite.system import host


def data_home() -> Path:
    if chosen := os.environ.get("PINCITE_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("pincite", appauthor=False)


@contextmanager
def private_file(path: Path) -> Iterator[int]:
    """A descriptor for reading and writing a file that only its owner may open, created if need be."""
    descriptor = host.open_private(path, os.O_RDWR | os.O_CREAT)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def file_lock(path: Path, *, shared: bool = False, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Exclude other processes and other threads. Not re-entrant; released if the holder is killed."""
    with private_file(path) as descriptor:
        try:
            if not host.lock(descriptor, shared=shared, wait=False):
                if on_wait:
                    on_wait()
                host.lock(descriptor, shared=shared, wait=True)
            yield
        finally:
            # A child forked meanwhile shares the descriptor, so closing alone would leave the lock held.
            with suppress(OSError):
                host.unlock(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, whole and durably, if the block succeeds. A new file is private."""
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "x+b", opener=host.open_private) as file:
            with suppress(FileNotFoundError, PermissionError):
                host.copy_access(path, file.fileno())
            yield file
            file.flush()
            host.sync_file(file.fileno())
        host.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    host.sync_folder(path.parent)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    written = 0
    while written < len(data):
        written += host.write_some(descriptor, data[written:], offset + written)
