"""What runs on a Dask worker: the same limited reading process as at home, kept warm between files."""

import os
import queue
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from distributed import get_worker
from msgspec import Struct, msgpack

from pincite import __version__
from pincite.domain.library import Reading
from pincite.ingest.pool import ReadingProcess
from pincite.ingest.worker import Request
from pincite.readers.files import READER_VERSION

_idle: queue.SimpleQueue[tuple[ReadingProcess, Path]] = queue.SimpleQueue()


class Result(Struct, frozen=True):
    reading: Reading | None = None
    holds_files: bool = False


def reader_version() -> str:
    """All that decides how a file is read."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("pymupdf", "rapidocr"))
    model = Path(os.environ.get("PINCITE_OCR_MODEL", "")).name
    return f"Pincite {__version__}, reader {READER_VERSION}, {libraries}{f', {model}' * bool(model)}"


def read(name: str, data: bytes, force_ocr: bool) -> bytes:
    """Nothing of the file stays on the disk. Dask clears the folder of a worker that was killed."""
    try:
        process, scratch = _idle.get_nowait()
    except queue.Empty:
        scratch = Path(tempfile.mkdtemp(prefix="pincite-", dir=get_worker().local_directory))
        process = ReadingProcess(scratch)
    try:
        file = Path(tempfile.mkdtemp(dir=scratch), Path(name).name)
        file.write_bytes(data)
        response = process.read(Request(name, os.fsencode(file), name, force_ocr=force_ocr))
        return msgpack.encode(Result(response.reading, bool(response.members or response.failed_members)))
    finally:
        for left in sorted(scratch.rglob("*"), reverse=True):
            with suppress(OSError):
                left.rmdir() if left.is_dir() else left.unlink()
        _idle.put((process, scratch))


def rest() -> None:
    """End the idle reading processes, whose memory still holds what they read."""
    with suppress(queue.Empty):
        while True:
            process, scratch = _idle.get_nowait()
            process.close()
            with suppress(OSError):
                scratch.rmdir()
