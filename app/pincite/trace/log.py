"""Writing the trace and reading it back by run. Searching, verifying, exporting and erasing have their own modules."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from pincite.domain.audit import JSON, Record, Run
from pincite.domain.errors import NotFoundError, TraceError, UsageError
from pincite.trace.files import TraceFiles, failing_as
from pincite.trace.lines import TextLine, digest
from pincite.trace.writer import Entry, Writer

if TYPE_CHECKING:
    from pincite.trace.index import Index

CANNOT_READ = "Cannot read the trace"
CANNOT_WRITE = "Nothing is released, because the trace cannot be written"


def new_run_id() -> str:
    """Random throughout, so that a short prefix is nearly always unique."""
    return os.urandom(8).hex()


class Trace:
    def __init__(self, folder: Path) -> None:
        self.files = TraceFiles(folder)
        self.writer = Writer(self.files)

    @cached_property
    def index(self) -> "Index":
        from pincite.trace.index import Index

        return Index(self.files)

    def append(
        self,
        run: str,
        event: str,
        *,
        user: str,
        acting_as: str | None = None,
        facts: Mapping[str, JSON] = {},
        pages: Mapping[str, Sequence[int]] = {},
        text: Mapping[str, JSON] = {},
    ) -> None:
        """Returns once the record is on disk. Whatever may quote a document belongs in `text`, never in `facts`."""
        try:
            with failing_as(CANNOT_WRITE), self.files.locked():
                self.writer.append(Entry(run, event, user, acting_as, facts, pages, text))
        except (TypeError, ValueError, OverflowError, msgspec.EncodeError) as error:
            raise TraceError(f"{CANNOT_WRITE}: the record '{event}' is malformed: {error}.") from error

    def public_key(self) -> bytes:
        """As PEM. Give it to the auditor by another route than the pack."""
        with failing_as(CANNOT_READ), self.files.locked():
            return self.writer.key.public.pem

    def runs(self, limit: int | None = 20, *, user: str | None = None) -> list[Run]:
        """Newest first."""
        return [summarise(records) for records in islice(self.runs_with("start", user), limit and max(limit, 0))]

    def runs_with(self, event: str, user: str | None = None) -> Iterator[list[Record]]:
        """The records of each run that has this event, newest first. No lock is held between runs."""
        before = 2**62
        while True:
            with failing_as(CANNOT_READ), self.index.opened() as database:
                rows = database.execute(
                    "SELECT id, run FROM records WHERE id < :before AND event = :event "
                    "AND (:user IS NULL OR :user IN (user, acting_as)) ORDER BY id DESC LIMIT 64",
                    {"before": before, "event": event, "user": user and user.lower()},
                ).fetchall()
            if not rows:
                return
            before = rows[-1][0]
            yield from filter(None, self.records_of(run for _, run in rows).values())

    def records_of(self, runs: Iterable[str]) -> dict[str, list[Record]]:
        with failing_as(CANNOT_READ), self.index.opened() as database:
            return {run: list(self.index.records(database, "WHERE run = ? ORDER BY id", run)) for run in runs}

    def documents(self, *, tool: str | None = None) -> set[str]:
        """Every document that a record concerns, or that a change made by `tool` does."""
        changed = (
            " WHERE EXISTS (SELECT 1 FROM concerns JOIN records ON records.id = record"
            " WHERE document = documents.id AND event = 'change' AND tool = :tool)"
        )
        with failing_as(CANNOT_READ), self.index.opened() as database:
            return {
                name
                for (name,) in database.execute(f"SELECT name FROM documents{changed * bool(tool)}", {"tool": tool})
            }

    def records(self, run: str, *, user: str | None = None) -> list[Record]:
        """The records of the run with this id, or of the only one whose id starts so, among those of `user`."""
        run = run.strip().encode(errors="replace").decode()
        with failing_as(CANNOT_READ), self.index.opened() as database:
            starting_so = database.execute(
                "SELECT DISTINCT run FROM records WHERE run >= :first AND run < :end "
                "AND (:user IS NULL OR :user IN (user, acting_as)) ORDER BY run LIMIT 2",
                {"first": run, "end": run + "\U0010ffff", "user": user and user.lower()},
            )
            ids = [found for (found,) in starting_so] if run else []
            if len(ids) > 1 and ids[0] != run:
                raise UsageError(f"Several runs start with '{run}'. Give more of the id.")
            if ids and (records := list(self.index.records(database, "WHERE run = ? ORDER BY id", ids[0]))):
                return records
        raise NotFoundError(f"The trace has no run '{run}'.")

    def text_of(self, record: Record) -> dict[str, Any] | None:
        """The text as it was recorded: empty if there was none, None if it has been erased."""
        if not record.text:
            return {}
        with failing_as(CANNOT_READ):
            line = self.files.text_line(record.text)
        if digest(line) == record.text.sha256:
            return msgspec.json.decode(line, type=TextLine).text
        if not line.startswith(b"{"):
            return None
        raise TraceError(f"The text of record {record.seq} does not match its hash. Run 'pincite trace verify'.")


def pages_of(records: Iterable[Record]) -> dict[str, tuple[int, ...]]:
    """Everything that a run touched. Any of its text may quote any of it, so rights must be checked on the whole."""
    touched: dict[str, set[int]] = {}
    for record in records:
        for document, pages in record.pages.items():
            touched.setdefault(document, set()).update(pages)
    return {document: tuple(sorted(pages)) for document, pages in touched.items()}


def summarise(records: Sequence[Record]) -> Run:
    first = records[0]
    end = next((record for record in reversed(records) if record.event == "end"), None)
    return Run(
        id=first.run,
        started=first.time,
        user=first.user,
        acting_as=first.acting_as,
        command=str(first.facts.get("command", "")),
        outcome=str(end.facts.get("outcome", "")) if end else None,
        seconds=(end.time - first.time).total_seconds() if end else None,
        pages=pages_of(records),
        first=first,
    )
