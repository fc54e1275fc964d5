"""Unpack the files inside an archive, a mailbox, an email or a document. Each becomes a document of its own."""

import io
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pincite.domain.errors import UnreadableFileError
from pincite.domain.library import MAIL
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.archives import entry_name, open_archive
from pincite.readers.formats import format_of
from pincite.readers.office.passwords import unlocked
from pincite.system import host

_LITTER = frozenset(["thumbs.db", "desktop.ini", "__macosx"])
_ENCRYPTED = 0x1
_BATCH_MESSAGES = 2000
_BATCH_BYTES = 512 * 1024**2


class Member(NamedTuple):
    name: str
    """Its path inside the container, with nothing in it that could point outside."""
    file: Path | None
    reason: str = ""
    subject_name: str = ""
    """For a message, the file name that is made of its subject."""
    resume_at: int = 0
    """Not a member, but the end of a batch: the position in its mailbox at which the next one starts."""


def is_litter(name: str) -> bool:
    """Lock files, and what file managers leave behind."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def unpack(path: Path, folder: Path, password: str | None, room: int, start: int = 0) -> Iterator[Member]:
    """Write the members into `folder`. Together they may take `room` bytes. An Outlook mailbox comes in batches."""
    if path.suffix.lower() == ".zip":
        yield from _unzip(path, folder, password, room)
        return
    from pincite.readers.mail.names import without_subject

    taken: dict[str, int] = {}
    size, is_mail = 0, path.suffix.lower() in MAIL
    given = name = ""
    last = start
    with unlocked(path, password) as plain:
        for count, (position, offered, data) in enumerate(_placed_in(plain, password, start), 1):
            if position > last and (count > _BATCH_MESSAGES or size > _BATCH_BYTES):
                yield Member("", None, resume_at=position)
                return
            last = position
            limits.require(count, limits.MEMBERS, "attachments or messages, or more")
            if isinstance(data, UnreadableFileError):
                # What cannot be read of a message is named after it.
                own = name + offered.removeprefix(given) if offered.startswith(given) else offered
                yield Member(unique_name(own, taken), None, str(data))
            else:
                limits.require(size := size + len(data), room, "bytes when unpacked, or more")
                given, name = offered, unique_name(offered, taken)
                subject_name = ""
                if is_mail and (plain_name := without_subject(name, data)) != name:
                    name, subject_name = unique_name(plain_name, taken), name.rpartition("/")[2]
                yield _written(name, io.BytesIO(data), folder)._replace(subject_name=subject_name)


def _placed_in(path: Path, password: str | None, start: int) -> Iterable[tuple[int, str, bytes | UnreadableFileError]]:
    """Only an Outlook mailbox has positions at which to resume."""
    if format_of(path) == "pst":
        from pincite.readers.mail.pst import pst_messages

        return pst_messages(path, start)
    return ((0, name, data) for name, data in _held_in(path, password))


def _held_in(path: Path, password: str | None) -> Iterable[tuple[str, bytes | UnreadableFileError]]:
    match format_of(path):
        case "mail":
            from pincite.readers.mail.message import attachments

            return attachments(path)
        case "mbox":
            from pincite.readers.mail.mailboxes import mbox_messages

            return mbox_messages(path)
        case "pdf":
            from pincite.readers.pdf import embedded as in_pdf

            return in_pdf.embedded_files(path, password)
        case "docx" | "xlsx" | "pptx":
            from pincite.readers.office import embedded as in_office

            return in_office.embedded_files(path)
    return ()


def _unzip(path: Path, folder: Path, password: str | None, room: int) -> Iterator[Member]:
    taken: dict[str, int] = {}
    with open_archive(path, room) as archive:
        for entry in archive.infolist():
            parts = _parts(entry_name(entry))
            if entry.is_dir() or any(map(is_litter, parts)):
                continue
            name = unique_name("/".join(parts), taken)
            try:
                with archive.open(entry, pwd=password.encode() if password else None) as source:
                    yield _written(name, source, folder)
            except NotImplementedError:
                yield Member(name, None, "its compression or encryption is not supported; unpack it first")
            except (RuntimeError, zipfile.BadZipFile, zlib.error, EOFError):
                locked = "the password is wrong" if password else "it needs a password (--password-file)"
                yield Member(name, None, locked if entry.flag_bits & _ENCRYPTED else "it is damaged in the archive")


def _parts(name: str) -> list[str]:
    parts = (squeeze(scrub(part)) for part in unicodedata.normalize("NFC", name).replace("\\", "/").split("/"))
    return [part for part in parts if part.strip(".")]


def unique_name(name: str, taken: dict[str, int]) -> str:
    """`taken` has the last number tried for each name, so that a thousand of one name need not each count from 2."""
    path = PurePosixPath(*_parts(name) or ["unnamed"])
    unique = plain = str(path)
    while unique in taken:
        taken[plain] += 1
        unique = str(path.with_name(f"{path.stem} ({taken[plain]}){path.suffix}"))
    taken[unique] = 1
    return unique


def short_name(name: str) -> str:
    """The end of a document's name, short enough for any file system."""
    return host.file_name(PurePosixPath(name).name[-60:])


def _written(name: str, source: IO[bytes], folder: Path) -> Member:
    # The readers take the format, and a hint at the title, from the file's name.
    file = Path(tempfile.mkdtemp(dir=folder), short_name(name))
    with file.open("wb") as target:
        shutil.copyfileobj(source, target)
    return Member(name, file)
