"""Writing the trace and reading it back by run. Searching, verifying, exporting and erasing have their own modules."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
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
        with failing_as(CANNOT_READ), self.index.opened() as database:
            starts = database.execute(
                "SELECT run FROM records WHERE event = 'start' AND (:user IS NULL OR :user IN (user, acting_as)) "
                "ORDER BY id DESC LIMIT :limit",
                {"user": user and user.lower(), "limit": -1 if limit is None else max(limit, 0)},
            )
            each = (list(self.index.records(database, "WHERE run = ? ORDER BY id", run)) for (run,) in starts)
            return [summarise(records) for records in each if records]

    def records(self, run: str) -> list[Record]:
        """The records of the run with this id, or of the only one whose id starts so."""
        run = run.strip().encode(errors="replace").decode()
        with failing_as(CANNOT_READ), self.index.opened() as database:
            starting_so = "SELECT DISTINCT run FROM records WHERE run >= ? AND run < ? ORDER BY run LIMIT 2"
            ids = [found for (found,) in database.execute(starting_so, (run, run + "\U0010ffff"))] if run else []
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
