"""Adds records durably. Nothing but the key is remembered between calls, so any number of writers can take turns."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from pincite.domain.audit import JSON, Record, TextSeal
from pincite.domain.errors import TraceError
from pincite.system import host
from pincite.system.files import private_file, write_at
from pincite.trace.files import TraceFiles
from pincite.trace.keys import PRIVATE_KEY, SigningKey
from pincite.trace.lines import (
    FORMAT,
    RECOVERED,
    Link,
    TextLine,
    digest,
    encode,
    is_signed,
    is_torn,
    parse_record,
    signed_line,
)

SEGMENT_BYTES = 64 << 20
_HEAD_BYTES = 128
_FRAGMENT_KEPT = 1000


class Entry(Struct, frozen=True):
    """What a caller wants recorded."""

    run: str
    event: str
    user: str
    acting_as: str | None = None
    facts: Mapping[str, JSON] = {}
    pages: Mapping[str, Sequence[int]] = {}
    text: Mapping[str, JSON] = {}


class Tail(Struct, frozen=True):
    """Where the next record goes, and what it follows."""

    segment: int
    offset: int
    link: Link


def now() -> datetime:
    return datetime.now(UTC)


class Writer:
    """Every method must be called with the trace locked."""

    def __init__(self, files: TraceFiles) -> None:
        self._files = files
        self._key: tuple[bytes, SigningKey] | None = None

    @property
    def key(self) -> SigningKey:
        """Loaded again when its file changes: a restore puts another chain, with its key, under running processes."""
        path = self._files.folder / PRIVATE_KEY
        if self._key is None or not path.exists() or path.read_bytes() != self._key[0]:
            key = SigningKey.of(self._files.folder, may_create=not self._files.segments())
            self._key = path.read_bytes(), key
        return self._key[1]

    def append(self, entry: Entry) -> None:
        key = self.key
        tail, fragment = self.tail()
        if fragment:
            kept = fragment[:_FRAGMENT_KEPT].decode(errors="replace")
            facts: dict[str, JSON] = {"bytes": len(fragment), "fragment": kept}
            tail = self._write(Entry(RECOVERED, RECOVERED, entry.user, facts=facts), tail, key)
        if tail.offset >= SEGMENT_BYTES and tail.link.seq >= tail.segment:
            tail = Tail(tail.link.seq + 1, 0, tail.link)
        self._write(entry, tail, key)

    def tail(self) -> tuple[Tail, bytes]:
        """The end of the chain, and the torn record after it if there is one."""
        segments = self._files.segments()
        segment = segments[-1] if segments else 1
        path = self._files.chain_path(segment)
        size = path.stat().st_size if segments else 0
        lines = (line for each in reversed(segments) for line in self._files.lines_backwards(each))
        last, fragment = next(lines, b""), b""
        if size and not last.endswith(b"\n"):
            if not is_torn(last):
                _write_durably(path, b"\n", size)
                last, size = last + b"\n", size + 1
            else:
                fragment, last = last, next(lines, b"")
        # A damaged chain still takes records: otherwise nobody could run the traced command that finds the damage.
        record = parse_record(last) or next(filter(None, map(parse_record, lines)), None)
        if record and record.v > FORMAT and is_signed(last, self.key.public, "record"):
            raise TraceError(f"The trace has format {record.v}, from a newer Pincite. Upgrade this one.")
        link = Link(record.seq, digest(last)) if record else Link()
        # Follow the last record as it was written, so that a cut or an edit stays evident and a restore mends it.
        head = self._files.head()
        if head.seq == link.seq or head.seq > link.seq + bool(fragment):
            link = head
        return Tail(segment, size - len(fragment), link), fragment

    def _write(self, entry: Entry, tail: Tail, key: SigningKey) -> Tail:
        seq = tail.link.seq + 1
        record = Record(
            v=FORMAT,
            seq=seq,
            time=now(),
            run=entry.run,
            event=entry.event,
            user=entry.user,
            acting_as=entry.acting_as,
            facts=dict(entry.facts),
            pages={document: tuple(sorted(set(map(int, pages)))) for document, pages in entry.pages.items()},
            text=self._write_text(entry.text, tail.segment, seq) if entry.text else None,
            prev=tail.link.sha256,
        )
        line = signed_line(record, key, "record")
        if not parse_record(line):
            raise TypeError("its run, event and user must be strings")
        _write_durably(self._files.chain_path(tail.segment), line, tail.offset)
        link = Link(seq, digest(line))
        with suppress(OSError), private_file(self._files.head_path) as head:
            write_at(head, encode(link).ljust(_HEAD_BYTES), 0)
        return Tail(tail.segment, tail.offset + len(line), link)

    def _write_text(self, text: Mapping[str, JSON], segment: int, seq: int) -> TextSeal:
        line = encode(TextLine(seq, os.urandom(16).hex(), dict(text))) + b"\n"
        path = self._files.text_path(segment)
        size = path.stat().st_size if path.exists() else 0
        ends_whole = not size or self._files.text_line(TextSeal("", segment, size - 1, 1)) == b"\n"
        lead = b"" if ends_whole else b"\n"
        _write_durably(path, lead + line, size)
        return TextSeal(digest(line), segment, size + len(lead), len(line))


def _write_durably(path: Path, data: bytes, offset: int) -> None:
    """Make `data` the end of the file. After a failure, such as a full disk, no part of it stays."""
    with private_file(path) as descriptor:
        size = os.fstat(descriptor).st_size
        try:
            write_at(descriptor, data, offset)
            if size > offset + len(data):
                os.ftruncate(descriptor, offset + len(data))
            host.sync_file(descriptor)
            if not offset:
                host.sync_folder(path.parent)
        except OSError:
            with suppress(OSError):
                os.ftruncate(descriptor, size)
            raise
