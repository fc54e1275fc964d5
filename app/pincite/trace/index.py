"""A SQLite index of where records lie. It holds no text, catches up when it is read, and can always be rebuilt."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice

from pincite.domain.audit import Record
from pincite.domain.errors import TraceError
from pincite.system.files import private_file
from pincite.trace.files import Extent, TraceFiles
from pincite.trace.lines import digest, parse_record

_NAME = "index-1.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS records (
    id INTEGER PRIMARY KEY, seq, time, run, event, user, acting_as, tool, outcome, decision, segment, offset, size);
CREATE INDEX IF NOT EXISTS by_seq ON records (seq);
CREATE INDEX IF NOT EXISTS by_run ON records (run);
CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, name UNIQUE);
CREATE TABLE IF NOT EXISTS concerns (document, record, pages, PRIMARY KEY (document, record)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, segment, offset, size, sha256);
"""
_BATCH = 50_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SYNONYMS = {"deny": "denied", "allow": "allowed"}


def microseconds(time: datetime) -> int:
    return ((time if time.tzinfo else time.astimezone()) - _EPOCH) // timedelta(microseconds=1)


def term(value: object) -> str | None:
    """A fact as it is indexed and looked up."""
    return _SYNONYMS.get(value.lower(), value.lower()) if isinstance(value, str) else None


class Index:
    def __init__(self, files: TraceFiles) -> None:
        self._files = files
        self._path = files.folder / _NAME

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        """A connection that knows every record written before this call."""
        with self._files.index_locked():
            with self._files.locked():
                extent = self._files.extent()
            try:
                try:
                    self._catch_up(extent)
                except sqlite3.DatabaseError:
                    self._delete()
                    self._catch_up(extent)
                with closing(sqlite3.connect(self._path)) as database:
                    yield database
            except sqlite3.DatabaseError as error:
                self._delete()
                raise TraceError(f"Cannot use the trace's index: {error}. The next command rebuilds it.") from error

    def discard(self) -> None:
        with self._files.index_locked():
            self._delete()

    def records(self, database: sqlite3.Connection, clauses: str, *values: object) -> Iterator[Record]:
        """Records are always read from the chain itself."""
        for place in database.execute(f"SELECT segment, offset, size FROM records {clauses}", values):
            if record := parse_record(self._files.line_at(*place)):
                yield record

    def _delete(self) -> None:
        for path in self._files.folder.glob(f"{_NAME}*"):
            path.unlink(missing_ok=True)

    def _catch_up(self, extent: Extent) -> None:
        with private_file(self._path):
            pass
        with closing(sqlite3.connect(self._path)) as database:
            database.executescript(f"PRAGMA cache_size = -64000; BEGIN; {_SCHEMA} COMMIT;")
            after = (0, 0)
            for segment, offset, size, sha256 in database.execute("SELECT segment, offset, size, sha256 FROM progress"):
                if digest(self._files.line_at(segment, offset, size)) != sha256:
                    raise sqlite3.DatabaseError("the chain is no longer the one indexed")
                after = segment, offset + size
            lines = (place for place in self._files.lines(extent, after) if place[2].endswith(b"\n"))
            while batch := list(islice(lines, _BATCH)):
                with database:
                    _add(database, batch)


def _add(database: sqlite3.Connection, lines: list[tuple[int, int, bytes]]) -> None:
    documents: dict[str, int] = dict(database.execute("SELECT name, id FROM documents"))
    known = len(documents)
    (last_id,) = database.execute("SELECT coalesce(max(id), 0) FROM records").fetchone()
    rows, concerns = [], []
    for row_id, (segment, offset, line) in enumerate(lines, last_id + 1):
        if not (record := parse_record(line)):
            continue
        fact = record.facts.get
        who = record.user.lower(), record.acting_as and record.acting_as.lower()
        what = term(fact("tool") or fact("command")), term(fact("outcome")), term(fact("decision"))
        when = record.seq, microseconds(record.time)
        rows.append((row_id, *when, record.run, record.event, *who, *what, segment, offset, len(line)))
        for name, pages in record.pages.items():
            concerns.append((documents.setdefault(name, len(documents)), row_id, f",{','.join(map(str, pages))},"))
    database.executemany(f"INSERT INTO records VALUES ({','.join('?' * 13)})", rows)
    database.executemany("INSERT INTO documents (name, id) VALUES (?, ?)", islice(documents.items(), known, None))
    database.executemany("INSERT INTO concerns VALUES (?, ?, ?)", sorted(concerns))
    segment, offset, line = lines[-1]
    database.execute("REPLACE INTO progress VALUES (1, ?, ?, ?, ?)", (segment, offset, len(line), digest(line)))
