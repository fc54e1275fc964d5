"""Short connections to DuckDB, which allows one writer or many readers but never both."""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from pincite.domain.errors import StoreError
from pincite.store import migrations
from pincite.store.witness import Witness, lost
from pincite.system import host
from pincite.system.files import file_lock, write_atomically

Connection = duckdb.DuckDBPyConnection

_OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "memory_limit": "768MB",
    # Zstandard packs 2,048 pages as one stream, and reading one of them would unpack all that come before it.
    "zstd_min_string_length": 2**40,
    "lock_configuration": True,
}
_UNSEALED = {"enable_external_access": True, "lock_configuration": False}
# A file that is attached when access ends may be attached again. Nothing else may.
_SEAL = "SET enable_external_access = false; SET lock_configuration = true"
# A checkpoint merges row groups in memory, and the usual group would hold 122,880 pages.
_SMALL_GROUPS = "ROW_GROUP_SIZE 2048"
_READERS_KEPT = 4


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "library.duckdb"
        self._lock = folder / "library.lock"
        self._stamp = folder / "library.stamp"
        self.witness = Witness(folder)
        self._migrated = False
        self._idle_readers: deque[Connection] = deque(maxlen=_READERS_KEPT)

    def stamp(self) -> bytes:
        """Changes with every write, or if the file is exchanged, so that what was read can be kept until then."""
        stamp = b""
        with suppress(FileNotFoundError):
            file = self.path.stat()
            stamp = b"%d %d " % (file.st_ino, file.st_mtime_ns)
            stamp += self._stamp.read_bytes()
        return stamp

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        self._migrate()
        with self.reading_as_found() as connection:
            self.witness.check(connection)
            yield connection

    @contextmanager
    def writing(self, *, vouched_for: bool = False) -> Iterator[Connection]:
        """One transaction: all of it happens, or none. `vouched_for` starts the witness."""
        self._migrate()
        with file_lock(self._lock):
            self._require_file()
            with self._connect(Path(":memory:"), temp_directory=f"{self.path}.tmp", **_UNSEALED) as connection:
                connection.execute(f"ATTACH {_quoted(self.path)} AS library ({_SMALL_GROUPS}); USE library; {_SEAL}")
                self.witness.check(connection)
                write_atomically(self._stamp, os.urandom(16).hex().encode())
                connection.begin()
                yield connection
                connection.execute("UPDATE state SET generation = generation + 1")
                connection.commit()
                if vouched_for or self.witness.path.exists():
                    self.witness.note(connection)

    def forget_witness(self) -> None:
        """Whatever database is there then counts as the library, and a missing one is made anew."""
        with file_lock(self._lock):
            for path in (self.witness.path, self._stamp):
                path.unlink(missing_ok=True)
        self._migrated = False

    def rewrite(self) -> None:
        """Deleted text survives CHECKPOINT and VACUUM. Only a copy to a new file leaves it behind."""
        self._migrate()
        fresh = self.path.with_suffix(".new")
        with file_lock(self._lock):
            self._require_file()
            self._drop_drafts()
            # Attaching counts as external access. Extensions stay off, and no outside text reaches these statements.
            try:
                with self._connect(Path(":memory:"), enable_external_access=True) as connection:
                    for alias, path in (("stale", self.path), ("fresh", fresh)):
                        connection.execute(f"ATTACH {_quoted(path)} AS {alias}")
                    connection.execute("CHECKPOINT stale; COPY FROM DATABASE stale TO fresh")
                    connection.execute("DETACH stale; DETACH fresh")
                shutil.copymode(self.path, fresh)
                host.replace(fresh, self.path)
            finally:
                self._drop_drafts()  # Half a copy may be what filled the disk.
            host.sync_folder(self.path.parent)

    def _drop_drafts(self) -> None:
        for draft in self.path.parent.glob("library.new*"):
            draft.unlink()

    def _require_file(self) -> None:
        if not self.path.exists():
            raise lost(self.path.parent, "is missing")

    def _migrate(self) -> None:
        if not self.path.exists():
            self._migrated = False
        elif not self._migrated:
            with self.reading_as_found() as connection:
                self.witness.check(connection)
                self._migrated = migrations.format_version(connection) == len(migrations.MIGRATIONS)
        if not self._migrated:
            with file_lock(self._lock):
                if self.witness.path.exists() or self._stamp.exists():
                    self._require_file()
                self._drop_drafts()
                try:
                    self._upgrade_a_copy(self.path.with_suffix(".new"))
                finally:
                    self._drop_drafts()
            self._migrated = True

    def _upgrade_a_copy(self, draft: Path) -> None:
        """The old database stays as it is until the new one has been closed, opened again and counted."""
        before: dict[str, int] = {}
        if self.path.exists():
            with self._connect(self.path) as connection:
                if migrations.format_version(connection) == len(migrations.MIGRATIONS):
                    return  # Another process was first.
                connection.execute("CHECKPOINT")
                before = migrations.row_counts(connection)
            try:
                shutil.copy(self.path, draft)
            except OSError as error:
                raise StoreError(f"The library cannot be upgraded, and is unchanged: {error.strerror}.") from error
        with self._connect(draft) as connection:
            migrations.migrate(connection)
        with self._connect(draft) as connection:
            after = migrations.row_counts(connection)
        if short := sorted(table for table, count in before.items() if after.get(table, 0) < count):
            raise StoreError(f"The library's upgrade would lose {', '.join(short)}, so the library is unchanged.")
        with draft.open("r+b") as file:
            host.sync_file(file.fileno())
        host.replace(draft, self.path)
        host.sync_folder(self.path.parent)

    @contextmanager
    def reading_as_found(self) -> Iterator[Connection]:
        """Starting DuckDB takes ten times as long as attaching a file, so readers stay and only let go of the file."""
        attach = f"ATTACH {_quoted(self.path)} AS library (READ_ONLY); USE library"
        with file_lock(self._lock, shared=True), self._explained():
            self._require_file()
            try:
                reader = self._idle_readers.pop()
            except IndexError:
                reader = duckdb.connect(config=_OFFLINE | _UNSEALED | {"temp_directory": ""})
                attach += f"; {_SEAL}"
            try:
                reader.execute(attach)
                yield reader
                reader.execute("USE memory; DETACH library")
            except BaseException:
                reader.close()
                raise
            self._idle_readers.append(reader)

    @contextmanager
    def _connect(self, path: Path, **settings: bool | str) -> Iterator[Connection]:
        with self._explained(), duckdb.connect(path, config=_OFFLINE | settings) as connection:
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise StoreError(f"The library at {self.path} cannot be used: {str(error).splitlines()[0]}") from error


def insert(connection: Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """In one statement: `executemany` takes a millisecond for each row."""
    if rows:
        columns = [list(column) for column in zip(*rows, strict=True)]
        connection.execute(f"INSERT INTO {table} SELECT {', '.join(['unnest(?)'] * len(columns))}", columns)


def _quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"
