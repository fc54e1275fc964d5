"""The files embedded in a Word document, a workbook or a presentation."""

import io
import posixpath
import struct
from collections.abc import Iterator
from pathlib import Path

from pincite.readers.office.packages import open_package, related_parts
from pincite.readers.office.passwords import COMPOUND

_WHOLE_FILES = {"WordDocument": ".doc", "Workbook": ".xls", "PowerPoint Document": ".ppt"}
_PACKAGED = {b"word/document": ".docx", b"xl/workbook": ".xlsx", b"ppt/presentation": ".pptx"}


def embedded_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Not the workbook behind a chart, which is no file to the reader."""
    with open_package(path) as package:
        names = package.namelist()
        if not any("/embeddings/" in name for name in names):
            return
        links = (related_parts(package, name) for name in names if name.endswith(".xml") and "/charts/" not in name)
        parts = {part for link in links for kind in ("package", "oleObject") for part in link.get(kind, {}).values()}
        for part in sorted(parts):
            name, data = posixpath.basename(part), package.read(part)
            yield _inside_object(name, data) if name.endswith(".bin") and data.startswith(COMPOUND) else (name, data)


def _inside_object(name: str, data: bytes) -> tuple[str, bytes]:
    import olefile

    stem = name.removesuffix(".bin")
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            if file.exists("\x01Ole10Native"):
                return _dropped_file(file.openstream("\x01Ole10Native").read())
            for stream in filter(file.exists, ("CONTENTS", "Package")):
                inner = file.openstream(stream).read()
                packaged = (ending for mark, ending in _PACKAGED.items() if mark in inner)
                return stem + (".pdf" if inner.startswith(b"%PDF") else next(packaged, ".bin")), inner
            return stem + next((ending for stream, ending in _WHOLE_FILES.items() if file.exists(stream)), ".bin"), data
    except (OSError, ValueError, struct.error):
        return name, data


def _dropped_file(stream: bytes) -> tuple[str, bytes]:
    """Any file dragged into a document: its label, its path, a temporary path, and then its bytes."""
    label, _, rest = stream[6:].split(b"\0", 2)
    start = 8 + struct.unpack_from("<I", rest, 4)[0]
    (size,) = struct.unpack_from("<I", rest, start)
    return label.decode("cp1252", "replace").rpartition("\\")[2], rest[start + 4 : start + 4 + size]
