"""Unpack the files inside an archive or an email, each of which becomes a document of its own."""

import io
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.system import host

CONTAINERS = (".zip", ".eml", ".msg")
_LITTER = frozenset(["thumbs.db", "desktop.ini", "__macosx"])
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800


class Member(NamedTuple):
    name: str
    """Its path inside the container, with nothing in it that could point outside."""
    file: Path | None
    reason: str = ""


def is_litter(name: str) -> bool:
    """Lock files, and what file managers leave behind."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def read_archive(path: Path) -> Content:
    """The members are not named here, because the policy may hide some of them."""
    _open_archive(path, limits.EXPANDED_BYTES).close()
    return Content((Page(1, (Block("ZIP archive. Its members are separate documents."),)),))


def unpack(path: Path, folder: Path, password: str | None, room: int) -> Iterator[Member]:
    """Write the members into `folder`. Together they may take `room` bytes."""
    taken: dict[str, int] = {}
    if path.suffix.lower() != ".zip":
        from pincite.readers.mail.message import attachments

        for count, (name, data) in enumerate(attachments(path), 1):
            limits.require(count, limits.MEMBERS, "attachments or more")
            yield _written(_unique(name, taken), io.BytesIO(data), folder)
        return
    with _open_archive(path, room) as archive:
        for entry in archive.infolist():
            parts = _parts(_entry_name(entry))
            if entry.is_dir() or any(map(is_litter, parts)):
                continue
            name = _unique("/".join(parts), taken)
            try:
                with archive.open(entry, pwd=password.encode() if password else None) as source:
                    yield _written(name, source, folder)
            except NotImplementedError:
                yield Member(name, None, "its compression or encryption is not supported; unpack it first")
            except (RuntimeError, zipfile.BadZipFile, zlib.error, EOFError):
                locked = "the password is wrong" if password else "it needs a password (--password-file)"
                yield Member(name, None, locked if entry.flag_bits & _ENCRYPTED else "it is damaged in the archive")


def _open_archive(path: Path, room: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise UnreadableFileError("it is cut short, damaged or not a ZIP archive") from error
    limits.require_modest_expansion(archive, path, room)
    return archive


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and Chinese Windows writes GBK."""
    if entry.flag_bits & _NAMED_IN_UTF8:
        return entry.filename
    raw = entry.filename.encode("cp437", "replace")
    for encoding in ("utf-8", "gb2312"):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    return entry.filename


def _parts(name: str) -> list[str]:
    parts = (squeeze(scrub(part)) for part in unicodedata.normalize("NFC", name).replace("\\", "/").split("/"))
    return [part for part in parts if part.strip(".")]


def _unique(name: str, taken: dict[str, int]) -> str:
    """`taken` has the last number tried for each name, so that a thousand of one name need not each count from 2."""
    path = PurePosixPath(*_parts(name) or ["unnamed"])
    unique = plain = str(path)
    while unique in taken:
        taken[plain] += 1
        unique = str(path.with_name(f"{path.stem} ({taken[plain]}){path.suffix}"))
    taken[unique] = 1
    return unique


def _written(name: str, source: IO[bytes], folder: Path) -> Member:
    # The readers take the format, and a hint at the title, from the file's name.
    file = Path(tempfile.mkdtemp(dir=folder), host.file_name(PurePosixPath(name).name[-60:]))
    with file.open("wb") as target:
        shutil.copyfileobj(source, target)
    return Member(name, file)
