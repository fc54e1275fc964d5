"""How much one file may ask of the machine. Each limit is far above real use; docs/formats.md lists them."""

import zipfile
from pathlib import Path, PurePath

from pincite.domain.errors import UnreadableFileError

FILE_BYTES = 2 * 1024**3
MAILBOX_BYTES = 50 * 1024**3
"""Outlook's own limit for a PST or OST file."""
TEXT_BYTES = 256 * 1024**2
EXPANDED_BYTES = 4 * 1024**3
OFFICE_EXPANDED_BYTES = 1024**3
EXPANSION_RATIO = 200
PAGES = 20_000
BAD_PAGES = 5
PIXELS = 200_000_000
CELLS = 5_000_000
MEMBERS = 20_000
NESTING = 5
MEMORY_BYTES = 6 * 1024**3
SECONDS = 300

# Small files of one repeated line compress very well, and do no harm.
_RATIO_APPLIES_FROM = 100 * 1024**2


def file_bytes(file: PurePath) -> int:
    return MAILBOX_BYTES if file.suffix.lower() in (".pst", ".ost") else FILE_BYTES


def require(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise UnreadableFileError(f"it has {amount:,} {what}, over the limit of {limit:,}")


def require_modest_expansion(archive: zipfile.ZipFile, path: Path, limit: int) -> None:
    """The declared sizes can be trusted: `zipfile` never returns more than they say."""
    require(len(archive.infolist()), MEMBERS, "members")
    expanded = sum(member.file_size for member in archive.infolist())
    require(
        expanded, min(limit, max(_RATIO_APPLIES_FROM, EXPANSION_RATIO * path.stat().st_size)), "bytes when unpacked"
    )
