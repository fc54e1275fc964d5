"""Files written for the user, outside the data folder. None replaces the user's own, or leaves a part behind."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pincite.domain.errors import UsageError
from pincite.system import host

_DRAFT_ENDING = ".pincite-part"
_NO_RECEIPTS = (OSError, RuntimeError)  # The second is for an account that has no home folder.
_consented: dict[Path, int] = {}
"""Each with the time at which it had last been changed."""


def allow_replacing(path: Path) -> None:
    """The user has said that an export may replace this file as it is now."""
    with suppress(FileNotFoundError):
        _consented[path.resolve()] = path.stat().st_mtime_ns


def require_replaceable(path: Path) -> None:
    """Only an earlier export is replaced unasked, and only while nobody has changed it."""
    if not path.is_file() or not (found := path.stat()).st_size or _consented.get(path.resolve()) == found.st_mtime_ns:
        return
    try:
        digest = _digest(path)
    except PermissionError as error:
        raise UsageError(f"{path} cannot be read, so it was left alone. It may be open in another program.") from error
    with suppress(*_NO_RECEIPTS):
        if _receipt(path).read_text("ascii") == digest:
            return
    raise UsageError(
        f"{path} exists, and is not as Pincite wrote it, so it was left alone. Choose another name, or give --force."
    )


@contextmanager
def exporting(path: Path) -> Iterator[None]:
    """Around whatever writes an export to `path`."""
    require_replaceable(path)
    yield
    with suppress(*_NO_RECEIPTS):  # Without its receipt, the file counts as the user's own.
        host.make_private_folder((receipt := _receipt(path)).parent)
        receipt.write_text(_digest(path), "ascii")


@contextmanager
def delivering(path: Path) -> Iterator[BinaryIO]:
    """A private file that appears at `path`, whole and durably, if the block succeeds.

    Where the disk allows, it has no name until then, so that even a kill leaves nothing. Elsewhere, the next file that
    is delivered to the folder sweeps up.
    """
    path = path.resolve()
    draft = path.with_name(f"{path.name[:100]}.{os.urandom(4).hex()}{_DRAFT_ENDING}")
    _sweep(path.parent)
    try:
        unnamed = host.open_unnamed(path.parent)
        with open(draft, "x+b", opener=host.open_private) if unnamed is None else open(unnamed, "r+b") as file:
            with suppress(OSError):  # Some shares have no locks.
                host.lock(file.fileno(), shared=False, wait=False)
            yield file
            file.flush()
            host.sync_file(file.fileno())
            if unnamed is not None:
                host.give_name(unnamed, draft)
        host.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    host.sync_folder(path.parent)


def _sweep(folder: Path) -> None:
    """A draft that is still being written is locked."""
    for draft in folder.glob(f"*.????????{_DRAFT_ENDING}"):
        with suppress(OSError), draft.open("r+b") as file:
            if host.lock(file.fileno(), shared=False, wait=False):
                file.close()
                draft.unlink()


def _receipt(path: Path) -> Path:
    """It holds neither the file's name nor its text."""
    return _receipts() / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _receipts() -> Path:
    """They are kept with the user, who may be a client of the service."""
    from platformdirs import user_cache_path

    return user_cache_path("pincite-exports", appauthor=False)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
