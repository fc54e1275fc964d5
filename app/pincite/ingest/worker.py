"""The process that reads files. It takes one request a line on standard input, and replies on standard output."""

import gc
import hashlib
import os
import signal
import sys
from pathlib import Path

from msgspec import Struct, json, msgpack

from pincite.domain.errors import UnreadableFileError
from pincite.domain.library import Contents, Document, EncodedPage, Failure, Reading, TableEntry
from pincite.retrieval.terms import index_text


class Request(Struct, frozen=True):
    name: str
    path: bytes
    password: str | None = None


class Response(Struct, frozen=True):
    reading: Reading | None = None
    failure: Failure | None = None


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def printable(path: Path | bytes) -> str:
    return os.fsencode(path).decode(errors="replace")


def read_request(request: Request) -> Response:
    from pincite.readers.files import READER_VERSION, read_file

    path = Path(os.fsdecode(request.path))
    try:
        sha256 = file_hash(path)
        content = read_file(path, request.password)
    except UnreadableFileError as error:
        reason = str(error)
    except OSError as error:
        reason = f"it cannot be opened: {error.strerror}"
    except MemoryError:
        reason = "reading it needs more memory than the limit allows"
    except Exception as error:  # One odd file must not end the run. Its message might quote the document.
        reason = f"the reader failed on it ({type(error).__name__})"
    else:
        count = content.pages[-1].number
        document = Document(
            request.name, count, content.card, sha256, os.urandom(8).hex(), READER_VERSION, "", content.notices
        )
        tables = tuple(TableEntry(p.number, t.title, len(t.rows), t.statement) for p in content.pages for t in p.tables)
        pages = tuple(EncodedPage(page.number, json.encode(page), index_text(page.text)) for page in content.pages)
        return Response(Reading(document, request.path, Contents(content.outline, tables), pages))
    return Response(failure=Failure(printable(path), reason, request.name))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Native libraries print; only replies may reach the pipe.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    gc.set_threshold(200_000)  # Reading makes millions of small tuples and no cycles.
    for line in sys.stdin.buffer:
        reply = msgpack.encode(read_request(json.decode(line, type=Request)))
        replies.write(len(reply).to_bytes(8, "big") + reply)
        replies.flush()


if __name__ == "__main__":
    main()
