"""Makes a model's folder appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pincite.domain.errors import ModelError
from pincite.inference.preparation.progress import Progress
from pincite.system import host


@contextmanager
def exclusive(folder: Path, progress: Progress) -> Iterator[None]:
    """Keep other processes from preparing `folder` at the same time."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        if not host.lock(lock.fileno(), shared=False, wait=False):
            progress("Waiting for another process that is preparing this model", 0, 0)
            host.lock(lock.fileno(), shared=False, wait=True)
        yield


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that replaces `folder` if the block succeeds. Hold `exclusive(folder)` meanwhile."""
    new, old = (folder.with_name(f".{folder.name}.{suffix}") for suffix in ("new", "old"))
    try:
        _put_back(old, folder)
        _remove(new, old)
        new.mkdir()
        yield new
        for path in new.iterdir():
            # One that is read-only is a link to a file that was on the disk already.
            with suppress(PermissionError), path.open("r+b") as file:
                host.sync_file(file.fileno())
        if os.path.lexists(folder):
            host.replace(folder, old)
        host.replace(new, folder)
    finally:
        _put_back(old, folder)  # If that fails too, both copies stay, and the next run tries again.
        _remove(new, old)


def _put_back(old: Path, folder: Path) -> None:
    """A kill, or a virus scanner that holds a new file, may stop the exchange halfway."""
    if os.path.lexists(old) and not os.path.lexists(folder):
        host.replace(old, folder)


def link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source.resolve())
    except OSError:
        require_space(target.parent, source.stat().st_size)
        shutil.copyfile(source, target)


def require_space(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(f"This needs {needed / 1e9:.1f} GB of free space in {folder}, which has {free / 1e9:.1f} GB.")


def _remove(*folders: Path) -> None:
    for folder in folders:
        if folder.is_symlink() or folder.is_file():
            folder.unlink()
        else:
            shutil.rmtree(folder, ignore_errors=True)
