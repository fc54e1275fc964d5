"""Checks a chain, record by record, and makes the checkpoints that pin its end."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta

import msgspec
from msgspec import Struct

from pincite.domain.audit import Finding, Record, Verification
from pincite.domain.errors import TraceError
from pincite.domain.text import saved_text
from pincite.trace.files import Extent, failing_as
from pincite.trace.keys import PUBLIC_KEY, PublicKey
from pincite.trace.lines import ERASED, FORMAT, RECOVERED, Link, digest, is_signed, is_torn, parse_record, signed_line
from pincite.trace.log import CANNOT_READ, Trace
from pincite.trace.writer import now

_CLOCK_TOLERANCE = timedelta(milliseconds=100)


class Checkpoint(Struct, frozen=True):
    v: int
    time: datetime
    key: str
    last: Link


def checkpoint(trace: Trace) -> bytes:
    """One signed line to keep where the holder of the signing key cannot reach it."""
    with failing_as(CANNOT_READ), trace.files.locked():
        key = trace.writer.key
        last = trace.writer.tail()[0].link
    return signed_line(Checkpoint(FORMAT, now(), key.public.fingerprint, last), key, "checkpoint")


def verify(trace: Trace, checkpoints: Sequence[bytes] = (), public_key: bytes | None = None) -> Verification:
    """Check every signature, link and text. `public_key` is a copy kept elsewhere; the default is the trace's own."""
    files = trace.files
    with failing_as(CANNOT_READ), files.erasure_locked(shared=True):
        with files.locked():
            extent, head = files.extent(), files.head()
            own = files.folder / PUBLIC_KEY
            pem = own.read_bytes() if own.exists() and public_key is None else public_key
            key = trace.writer.key.public if pem is None else PublicKey(pem)
        return verify_extent(trace, extent, head, key, checkpoints)


def verify_extent(
    trace: Trace, extent: Extent, head: Link, key: PublicKey, checkpoints: Sequence[bytes] = ()
) -> Verification:
    lost: dict[str, list[int]] = {}
    erased = 0

    def check_text(record: Record) -> None:
        nonlocal erased
        if record.text and digest(trace.files.text_line(record.text)) != record.text.sha256:
            lost.setdefault(record.run, []).append(record.seq)
        if record.event == ERASED:
            erased += sum(len(lost.pop(run, ())) for run in record.facts.get("runs", ()))

    check = ChainCheck(key, checkpoints, head)
    problem = check.run((line for _, _, line in trace.files.lines(extent)), check_text)
    if not problem and lost:
        seq = min(seqs[0] for seqs in lost.values())
        problem = Finding("text", seq, f"The text of record {seq} was changed or removed without a recorded purge.")
    if not problem and (strays := trace.files.strays()):
        problem = Finding("inserted", None, f"{strays[0]} is in the trace's folder but is no part of the chain.")
    return Verification(check.last.seq, key.fingerprint, problem, tuple(check.warnings), erased)


class ChainCheck:
    """One pass over a chain's lines, wherever they come from."""

    def __init__(self, key: PublicKey, checkpoints: Sequence[bytes], head: Link) -> None:
        self.last = Link()
        self.warnings: list[Finding] = []
        self._key = key
        self._head = head
        self._pins = [pin for data in checkpoints for pin in _read_checkpoints(data)]
        self._time: datetime | None = None
        self._torn = False

    def run(self, lines: Iterator[bytes], visit: Callable[[Record], None]) -> Finding | None:
        """The first problem, if any. `visit` is given each sound record."""
        pinned = {self._head.seq: {self._head.sha256}}
        for line, pin in self._pins:
            if not is_signed(line, self._key, "checkpoint"):
                message = f"The checkpoint of {pin.time:%Y-%m-%d} was altered, or the trace's key has been replaced."
                return Finding("rewritten", None, message)
            pinned.setdefault(pin.last.seq, set()).add(pin.last.sha256)
        for line in lines:
            if is_torn(line) and (following := next(lines, None)) is None:
                self._torn = True
                self._warn_torn(self.last.seq + 1, len(line))
                break
            if is_torn(line):
                return self._diagnose(line, iter([following or b"", *lines]))
            line = line if line.endswith(b"\n") else line + b"\n"
            record = self._next_record(line)
            if not record:
                return self._diagnose(line, lines)
            link = Link(record.seq, digest(line))
            if pinned.get(link.seq, {link.sha256}) != {link.sha256}:
                message = f"Record {link.seq} is not the one checkpointed: the trace was cut or rewritten by then."
                return Finding("rewritten", link.seq, message)
            self.last = link
            self._note(record)
            visit(record)
        return self._cut_off()

    def _next_record(self, line: bytes) -> Record | None:
        record = parse_record(line)
        follows = record and (record.seq, record.prev) == (self.last.seq + 1, self.last.sha256) and record.v <= FORMAT
        return record if follows and is_signed(line, self._key, "record") else None

    def _note(self, record: Record) -> None:
        if self._time and record.time < self._time - _CLOCK_TOLERANCE:
            message = f"The clock ran backwards by {self._time - record.time} before record {record.seq}."
            self.warnings.append(Finding("clock", record.seq, message))
        self._time = record.time
        if record.event == RECOVERED:
            self._warn_torn(record.seq, record.facts.get("bytes", 0))

    def _warn_torn(self, seq: int, size: int) -> None:
        message = f"The write of record {seq} was torn after {size} bytes, as a crash or a full disk leaves it."
        self.warnings.append(Finding("torn", seq, message))

    def _cut_off(self) -> Finding | None:
        known = max([self._head.seq - self._torn, *(pin.last.seq for _, pin in self._pins)])
        if known <= self.last.seq:
            return None
        message = f"The trace was cut off: it ends at record {self.last.seq}, but it had reached record {known}."
        return Finding("cut_off", self.last.seq + 1, message)

    def _diagnose(self, line: bytes, rest: Iterator[bytes]) -> Finding:
        seq = self.last.seq + 1
        genuine = is_signed(line, self._key, "record")
        record = parse_record(line) if genuine else None
        if genuine and (not record or record.v > FORMAT):
            return Finding("format", seq, f"Record {seq} was written by a newer Pincite. Upgrade to verify it.")
        comes_later = any(self._next_record(later) for later in rest)
        if record and record.seq > seq:
            if comes_later:
                return Finding("reordered", seq, f"Record {seq} was reordered: record {record.seq} is in its place.")
            more = f", as were those up to {record.seq - 1}" if record.seq > seq + 1 else ""
            return Finding("removed", seq, f"Record {seq} was removed{more}.")
        if comes_later or (record and record.seq < seq) or (not record and 0 < self._head.seq < seq):
            what = f"A copy of record {record.seq}" if record else "A line that this key did not sign"
            return Finding("inserted", seq, f"{what} was inserted where record {seq} belongs.")
        if record:
            return Finding("rewritten", seq, f"Record {seq} is signed but follows another history than this one.")
        cause = "was changed" if seq > 1 else "was changed, or the public key is not this trace's"
        return Finding("changed", seq, f"Record {seq} {cause}: its signature does not hold.")


def _read_checkpoints(data: bytes) -> list[tuple[bytes, Checkpoint]]:
    """A file may gather several, and may have passed through an email or an editor."""
    try:
        text = saved_text(data)
        found = [(f"{line}\n".encode(), msgspec.json.decode(line, type=Checkpoint)) for line in text.split()]
    except (msgspec.DecodeError, UnicodeDecodeError):
        found = []
    if not found:
        raise TraceError("That is not a trace checkpoint. Expected the line of JSON exactly as it was exported.")
    return found
