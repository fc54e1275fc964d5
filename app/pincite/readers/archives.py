"""Open a ZIP archive within the limits, and read its members' names."""

import zipfile
from pathlib import Path

from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits

_NAMED_IN_UTF8 = 0x800


def open_archive(path: Path, room: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise UnreadableFileError("it is cut short, damaged or not a ZIP archive") from error
    limits.require_modest_expansion(archive, path, room)
    return archive


def entry_name(entry: zipfile.ZipInfo) -> str:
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
