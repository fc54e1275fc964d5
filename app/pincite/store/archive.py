"""The backup's format: a gzipped tar of a description, the files, and their checksums. Both ways it is a stream."""

import gzip
import hashlib
import io
import os
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

import msgspec

from pincite.domain.care import BACKUP_DESCRIPTION, Backup
from pincite.domain.errors import StoreError
from pincite.system import host
from pincite.system.files import private_file, write_at

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

FORMAT = 1
_CHECKSUMS = "pincite-checksums.json"
_PIECE = 1 << 18
_LONGEST_JSON = 1 << 28
_FOREIGN = "That is not a Pincite backup, or its beginning is damaged"


class _Format(msgspec.Struct):
    format: int


class _Description(_Format):
    backup: Backup


class _Outlet(io.RawIOBase):
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.send = write

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer") -> int:
        self.send(piece := bytes(data))
        return len(piece)


class _Inlet(io.RawIOBase):
    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read, self._held = read, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if not (count := self._held.readinto(buffer)):
            self._held = io.BytesIO(self._read())
            count = self._held.readinto(buffer)
        return count


def write_archive(backup: Backup, files: Iterable[tuple[str, IO[bytes]]], write: Callable[[bytes], None]) -> None:
    outlet = _Outlet(write)
    # The fastest level: most of the bytes are PDFs, which do not shrink.
    with (
        io.BufferedWriter(outlet, _PIECE) as buffered,
        gzip.GzipFile(fileobj=buffered, mode="wb", compresslevel=1) as zipped,
        tarfile.open(fileobj=zipped, mode="w|", bufsize=_PIECE) as tar,
    ):

        def add(name: str, file: IO[bytes]) -> str:
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = file.seek(0, os.SEEK_END), 0o600, int(backup.created.timestamp())
            file.seek(0)
            digest = hashlib.sha256()
            tar.addfile(member, _buffered(lambda: _hashed(file, digest.update)))
            return digest.hexdigest()

        try:
            add(BACKUP_DESCRIPTION, io.BytesIO(msgspec.json.encode(_Description(FORMAT, backup))))
            checksums = {name: add(name, file) for name, file in files}
            add(_CHECKSUMS, io.BytesIO(msgspec.json.encode(checksums)))
        except BaseException:
            # Closing flushes, and a second failure of the receiver would hide the first.
            outlet.send = lambda _: None
            raise


def _hashed(file: IO[bytes], update: Callable[[bytes], None]) -> bytes:
    update(piece := file.read(_PIECE))
    return piece


def unpack_archive(read: Callable[[], bytes], folder: Path, belongs: Callable[[str], bool]) -> Backup:
    """Write its files under `folder`, and raise unless every byte is as it was backed up."""
    backup: Backup | None = None
    found: dict[str, str] = {}
    expected = None
    try:
        with gzip.GzipFile(fileobj=_buffered(read)) as zipped, tarfile.open(fileobj=zipped, mode="r|") as tar:
            for name, file in _members(tar):
                if backup is None:
                    backup = _described(name, file)
                elif name == _CHECKSUMS:
                    expected = msgspec.json.decode(file.read(_LONGEST_JSON), type=dict[str, str])
                elif name in found or not belongs(name):
                    raise _refusal(f"The backup holds {name!r}, which is no part of a data folder")
                else:
                    found[name] = _save(file, folder / name)
            while zipped.read(_PIECE):  # gzip checks its sum only at the very end.
                pass
    except EOFError:
        raise _refusal("The backup is cut short, as by a copy that did not finish") from None
    except (gzip.BadGzipFile, zlib.error, tarfile.TarError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _refusal(f"The backup is damaged ({error})" if backup else _FOREIGN) from error
    if backup is None:
        raise _refusal(_FOREIGN)
    if expected is None:
        raise _refusal("The backup is damaged: it ends before its checksums")
    if wrong := sorted(name for name in {*found, *expected} if found.get(name) != expected.get(name)):
        raise _refusal(f"The backup is damaged: {wrong[0]} is {'altered' if wrong[0] in found else 'missing'}")
    for parent in {folder / parent for name in found for parent in Path(name).parents}:
        host.sync_folder(parent)
    return backup


def _refusal(cause: str) -> StoreError:
    return StoreError(f"{cause}. Nothing was restored.")


def _buffered(read: Callable[[], bytes]) -> IO[bytes]:
    return io.BufferedReader(_Inlet(read), _PIECE)


def _members(tar: tarfile.TarFile) -> Iterator[tuple[str, IO[bytes]]]:
    for member in tar:
        if not member.isreg() or (file := tar.extractfile(member)) is None:
            raise tarfile.ReadError(f"{member.name!r} is not a plain file")
        yield member.name, file


def _described(name: str, file: IO[bytes]) -> Backup:
    if name != BACKUP_DESCRIPTION:
        raise _refusal(_FOREIGN)
    data = file.read(_LONGEST_JSON)
    if (found := msgspec.json.decode(data, type=_Format).format) > FORMAT:
        raise _refusal(f"The backup has format {found} and this Pincite reads up to {FORMAT}. Upgrade Pincite")
    return msgspec.json.decode(data, type=_Description).backup


def _save(file: IO[bytes], path: Path) -> str:
    host.make_private_folder(path.parent)
    digest, size = hashlib.sha256(), 0
    with private_file(path) as descriptor:
        while piece := _hashed(file, digest.update):
            write_at(descriptor, piece, size)
            size += len(piece)
        host.sync_file(descriptor)
    return digest.hexdigest()
