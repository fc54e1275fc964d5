"""A signed zip file for an auditor: the whole chain, the text that they may read, and reports."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from msgspec import Struct

from pincite.domain.audit import Finding, MayRead, Record, TraceQuery, Verification
from pincite.domain.errors import TraceError, UsageError
from pincite.system.outputs import delivering
from pincite.trace.files import Extent, failing_as
from pincite.trace.keys import PUBLIC_KEY, PublicKey
from pincite.trace.lines import FORMAT, Link, digest, is_signed, parse_record, signed_line
from pincite.trace.log import Trace
from pincite.trace.reports import Shown, csv_report, html_report
from pincite.trace.search import search
from pincite.trace.verification import ChainCheck, Checkpoint, verify_extent
from pincite.trace.writer import now

_MANIFEST, _CHAIN, _TEXT, _CHECKPOINT = "manifest.json", "trace.jsonl", "text.jsonl", "checkpoint.json"


class Manifest(Struct, frozen=True):
    v: int
    time: datetime
    last: Link
    files: dict[str, str]
    """The SHA-256 of every other member."""
    problem: Finding | None = None
    """What verifying the trace found when the pack was made."""


class _Contents:
    """The trace up to one moment, as one reader may see it."""

    def __init__(self, trace: Trace, extent: Extent, may_read: MayRead, only: set[int] | None) -> None:
        self._trace, self._extent, self._only = trace, extent, only
        touched: dict[str, dict[str, set[int]]] = {}
        for record in self._all_records():
            of_run = touched.setdefault(record.run, {})
            for document, pages in record.pages.items():
                of_run.setdefault(document, set()).update(pages)
        self._readable = {
            run for run, of_run in touched.items() if may_read({name: sorted(at) for name, at in of_run.items()})
        }

    def chain(self) -> Iterator[bytes]:
        return (line for _, _, line in self._trace.files.lines(self._extent))

    def text_lines(self) -> Iterator[bytes]:
        for record in self._chosen():
            if record.text and record.run in self._readable:
                line = self._trace.files.text_line(record.text)
                if digest(line) == record.text.sha256:
                    yield line

    def shown(self) -> Iterator[Shown]:
        for record in self._chosen():
            if record.text and record.run not in self._readable:
                yield record, "withheld"
                continue
            try:
                text = self._trace.text_of(record)
            except TraceError:
                yield record, "altered"
            else:
                yield record, "erased" if text is None else text

    def _all_records(self) -> Iterator[Record]:
        return filter(None, map(parse_record, self.chain()))

    def _chosen(self) -> Iterator[Record]:
        return (record for record in self._all_records() if self._only is None or record.seq in self._only)


def export(trace: Trace, path: Path, may_read: MayRead, query: TraceQuery | None = None) -> Verification:
    """Write a pack, or one report if `path` ends in .html or .csv. `query` narrows the reports and text, not the chain.

    A trace that does not verify is exported all the same, since it is evidence, and the pack says so.
    """
    if path.resolve().is_relative_to(trace.files.folder.resolve()):
        raise UsageError("Export to a place outside the trace's own folder.")
    with failing_as(f"Cannot export the trace to {path}"), trace.files.erasure_locked(shared=True):
        with trace.files.locked():
            key = trace.writer.key
            last = trace.writer.tail()[0].link
            extent, head = trace.files.extent(), trace.files.head()
        verification = verify_extent(trace, extent, head, key.public)
        found = search(trace, msgspec.structs.replace(query, limit=None), may_read) if query else None
        contents = _Contents(trace, extent, may_read, None if found is None else {record.seq for record in found})
        reports = {
            "report.html": map(str.encode, html_report(contents.shown(), verification)),
            "report.csv": map(str.encode, csv_report(contents.shown())),
        }
        with delivering(path) as file:
            if report := reports.get(f"report{path.suffix.lower()}"):
                file.writelines(report)
                return verification
            pin = signed_line(Checkpoint(FORMAT, now(), key.public.fingerprint, last), key, "checkpoint")
            members: dict[str, Iterable[bytes]] = {_CHAIN: contents.chain(), _TEXT: contents.text_lines(), **reports}
            members |= {_CHECKPOINT: [pin], PUBLIC_KEY: [key.public.pem]}
            with ZipFile(file, "w", ZIP_DEFLATED) as pack:
                hashes = {name: _add(pack, name, parts) for name, parts in members.items()}
                manifest = Manifest(FORMAT, now(), last, hashes, verification.problem)
                pack.writestr(_MANIFEST, signed_line(manifest, key, "pack"))
    return verification


def _add(pack: ZipFile, name: str, parts: Iterable[bytes]) -> str:
    running = sha256()
    with pack.open(name, "w", force_zip64=True) as member:
        for part in parts:
            member.write(part)
            running.update(part)
    return running.hexdigest()


def verify_pack(path: Path, public_key: bytes | None, checkpoints: Sequence[bytes] = ()) -> Verification:
    """Needs no home. Without `public_key` the pack's own copy is used, which cannot show who made it."""
    try:
        with failing_as(f"Cannot read {path}"), ZipFile(path) as pack:
            key = PublicKey(pack.read(PUBLIC_KEY) if public_key is None else public_key)
            check = ChainCheck(key, checkpoints, Link())
            problem = _first_problem(pack, key, check)
    except (BadZipFile, KeyError, EOFError, zlib.error, NotImplementedError, RuntimeError) as error:
        raise TraceError(f"{path} is not a trace pack, or is damaged: {error}.") from error
    if public_key is None:
        advice = f"Checked with the pack's own key. Compare its SHA-256, {key.fingerprint}, with one you trust."
        check.warnings.append(Finding("pack", None, advice))
    return Verification(check.last.seq, key.fingerprint, problem, tuple(check.warnings))


def _first_problem(pack: ZipFile, key: PublicKey, check: ChainCheck) -> Finding | None:
    line = pack.read(_MANIFEST)
    if not is_signed(line, key, "pack"):
        return Finding("pack", None, "The pack's manifest was changed, or was signed with another key.")
    manifest = None
    with suppress(msgspec.DecodeError):
        manifest = msgspec.json.decode(line, type=Manifest)
    if not manifest or manifest.v > FORMAT:
        return Finding("format", None, "The pack was made by a newer Pincite. Upgrade to verify it.")
    if sorted(pack.namelist()) != sorted([_MANIFEST, *manifest.files]):
        return Finding("pack", None, f"The pack must hold exactly {_MANIFEST}, {', '.join(manifest.files)}.")
    with pack.open(_CHAIN) as chain, pack.open(_TEXT) as texts:
        waiting = texts.readline()

        def match_text(record: Record) -> None:
            nonlocal waiting
            if waiting and record.text and record.text.sha256 == digest(waiting):
                waiting = texts.readline()

        if problem := check.run(iter(chain), match_text):
            return problem
    if check.last.seq < manifest.last.seq:
        message = f"The pack was cut off: it ends at record {check.last.seq} of {manifest.last.seq}."
        return Finding("cut_off", check.last.seq + 1, message)
    if waiting:
        return Finding("text", None, f"{_TEXT} holds text that no record vouches for.")
    for name, expected in manifest.files.items():
        running = sha256()
        with pack.open(name) as member:
            while block := member.read(1 << 20):
                running.update(block)
        if running.hexdigest() != expected:
            return Finding("pack", None, f"{name} was changed after the pack was signed.")
    return manifest.problem
