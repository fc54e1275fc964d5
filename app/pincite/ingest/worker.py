"""The process that reads files. It takes one request a line on standard input, and replies on standard output."""

import gc
import hashlib
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, json, msgpack
from msgspec.structs import replace

from pincite.domain.errors import DamagedWeightsError, UnreadableFileError
from pincite.domain.library import CONTAINERS, HOLDERS, Contents, Document, EncodedPage, Failure, Reading, TableEntry
from pincite.readers import limits
from pincite.readers.containers import unpack
from pincite.readers.formats import is_supported
from pincite.readers.options import MostlyScannedError, Options
from pincite.retrieval.terms import index_text
from pincite.system import host

_HASHED_AT_A_TIME = 8 * 1024**2
_MAILBOX_EXPANSION = 4


class Request(Struct, frozen=True):
    name: str
    path: bytes
    shown_path: str
    """What a report calls the file. A member's own path is a temporary one."""
    password: str | None = None
    force_ocr: bool = False
    unpack_only: bool = False
    """For an unchanged container, some of whose members may have failed or been removed."""
    depth: int = 0
    room: int = limits.EXPANDED_BYTES
    is_copy: bool = False
    """It is a copy of a kept original, to be deleted once it is stored."""
    bad_pages: tuple[int, ...] = ()
    subject_name: str = ""
    start: int = 0
    """In a mailbox, the position of the first message of this batch."""
    puts_off_scans: bool = False


class Response(Struct, frozen=True):
    reading: Reading | None = None
    failure: Failure | None = None
    members: tuple[Request, ...] = ()
    failed_members: tuple[Failure, ...] = ()
    rest: Request | None = None
    """For the next batch of a mailbox, so that its messages never all lie unpacked."""
    is_put_off: bool = False
    """The file is a scan, and nothing of it was read."""


def file_hash(path: Path, on_progress: Callable[[], None] = lambda: None) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(_HASHED_AT_A_TIME):
            digest.update(piece)
            if len(piece) == _HASHED_AT_A_TIME:
                on_progress()
    return digest.hexdigest()


def printable(path: Path | bytes) -> str:
    return os.fsencode(path).decode(errors="replace")


def read_request(
    request: Request, on_progress: Callable[[], None], on_page: Callable[[int], None] = lambda _: None
) -> Response:
    path = Path(os.fsdecode(request.path))
    options = Options(
        request.password,
        request.force_ocr,
        on_progress,
        on_page=on_page,
        bad_pages=request.bad_pages,
        puts_off_scans=request.puts_off_scans,
    )
    try:
        reading = None if request.unpack_only else _reading(request, path, options)
        if path.suffix.lower() not in HOLDERS:
            return Response(reading)
        response = Response(reading, None, *_members(request, path, on_progress))
        return response if path.suffix.lower() in CONTAINERS else _without_unsupported(response)
    except MostlyScannedError:
        return Response(is_put_off=True)
    except (UnreadableFileError, DamagedWeightsError) as error:
        reason = str(error)
    except OSError as error:
        reason = host.why_unopened(error)
    except MemoryError:
        reason = "reading it needs more memory than the limit allows"
    except RecursionError:
        reason = "its contents are nested too deeply"
    except Exception as error:  # One odd file must not end the run. Its message might quote the document.
        reason = f"it is damaged, or the reader failed on it ({type(error).__name__})"
    return Response(failure=Failure(request.shown_path, reason, request.name))


def _without_unsupported(response: Response) -> Response:
    """Programs embed their own data in a document. That is worth a notice, but it is no failure."""
    members = tuple(member for member in response.members if is_supported(member.name))
    reading, count = response.reading, len(response.members) - len(members)
    if reading and count:
        notice = f"Embedded files in formats that are not supported are not read: {count}."
        reading = replace(reading, document=replace(reading.document, notices=(*reading.document.notices, notice)))
    return replace(response, reading=reading, members=members)


def _reading(request: Request, path: Path, options: Options) -> Reading:
    from pincite.readers.files import READER_VERSION, read_file

    limits.require(path.stat().st_size, limits.file_bytes(path), "bytes")
    sha256 = file_hash(path, options.on_progress)
    content = read_file(path, options)
    count = content.pages[-1].number
    document = Document(
        request.name, count, content.card, sha256, os.urandom(8).hex(), READER_VERSION, "", content.notices
    )
    tables = tuple(TableEntry(p.number, t.title, len(t.rows), t.statement) for p in content.pages for t in p.tables)
    pages = tuple(EncodedPage(page.number, json.encode(page), index_text(page.text)) for page in content.pages)
    return Reading(document, request.path, Contents(content.outline, tables), pages, request.subject_name)


def _members(
    request: Request, path: Path, on_progress: Callable[[], None]
) -> tuple[tuple[Request, ...], tuple[Failure, ...], Request | None]:
    files, subject_names, failures = {}, {}, []
    room, resume_at = request.room, 0
    if not (request.depth or request.start) and limits.file_bytes(path) == limits.MAILBOX_BYTES:
        room += _MAILBOX_EXPANSION * path.stat().st_size
    for member in unpack(path, Path(tempfile.gettempdir()), request.password, room, request.start):
        limits.require(request.depth + 1, limits.NESTING, "levels of nesting")
        on_progress()
        if member.resume_at:
            resume_at = member.resume_at
        elif member.file:
            files[member.name], subject_names[member.name] = member.file, member.subject_name
        else:
            failures.append(
                Failure(f"{request.shown_path}/{member.name}", member.reason, f"{request.name}/{member.name}")
            )
    # Inner containers share the room that is left, so that nesting cannot multiply it.
    sizes = {name: file.stat().st_size for name, file in files.items()}
    room -= sum(sizes.values())
    left = min(room, limits.EXPANDED_BYTES)
    packed = sum(size for name, size in sizes.items() if name.lower().endswith(HOLDERS)) or 1
    members = tuple(
        Request(
            f"{request.name}/{name}",
            os.fsencode(file),
            f"{request.shown_path}/{name}",
            request.password,
            request.force_ocr,
            depth=request.depth + 1,
            room=min(left, left * sizes[name] // packed),
            subject_name=subject_names[name],
            puts_off_scans=request.puts_off_scans,
        )
        for name, file in files.items()
    )
    rest = replace(request, unpack_only=True, room=room, start=resume_at) if resume_at else None
    return members, tuple(failures), rest


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    host.confine(int(sys.argv[1]))
    # Native libraries print; only replies may reach the pipe.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(message: Response | int | None = None) -> None:
        """None says that the work goes on, and a number says with which page."""
        reply = msgpack.encode(message)
        replies.write(len(reply).to_bytes(8, "big") + reply)
        replies.flush()

    gc.set_threshold(200_000)  # Reading makes millions of small tuples and few cycles.
    for line in sys.stdin.buffer:
        send(read_request(json.decode(line, type=Request), send, send))


if __name__ == "__main__":
    main()
