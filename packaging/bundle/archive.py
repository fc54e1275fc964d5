"""Writes archives that say nothing of the builder's account or umask."""

import tarfile
import zipfile
from pathlib import Path


def write_tar(folder: Path, target: Path, *, gzip_level: int) -> None:
    """Level 0 suits weights and wheels, which do not shrink, and still lets tar notice a damaged copy."""
    with tarfile.open(target, "w:gz", compresslevel=gzip_level) as archive:
        archive.add(folder, folder.name, filter=_anonymous)


def write_zip(folder: Path, target: Path) -> None:
    """With no folder around the files, since Windows makes one as it unpacks them."""
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            name = path.relative_to(folder)
            archive.write(
                path, name, zipfile.ZIP_STORED if name.parts[0] in ("models", "wheels") else zipfile.ZIP_DEFLATED
            )


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.mode = 0o755 if member.isdir() or member.mode & 0o100 else 0o644
    # A fraction of a second would cost each member an extended header.
    member.mtime = int(member.mtime)
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
