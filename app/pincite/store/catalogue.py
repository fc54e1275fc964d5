"""Documents, their pages and their typed cells, in DuckDB."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, json

from pincite.domain.audit import Hold
from pincite.domain.documents import Card, Page
from pincite.domain.library import Contents, Document, Failure, Reading
from pincite.store import renaming
from pincite.store.database import Connection, Database, insert
from pincite.store.holdings import Edition, Holdings, Named, Purge, Ruled
from pincite.store.kept_ledgers import KeptLedgers
from pincite.store.listing import read_holdings
from pincite.store.page_rows import read_pages
from pincite.store.reconciliations import Reconciliations
from pincite.store.reviews import Reviews, carry_reviews_over
from pincite.store.saved import Saved
from pincite.store.texts import Texts, drop_idle_sketches, keep_former_editions, purge_former_editions

_PAGES_KEPT = 1500
_PAGES_AHEAD = 500
_SHORT_DOCUMENT = 32
Paged = TypeVar("Paged", Document, Edition)


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self.reviews = Reviews(self._database)
        self.texts = Texts(self._database)
        self.ledgers = KeptLedgers(self._database)
        self.reconciliations = Reconciliations(self._database)
        self.saved = Saved(self._database)
        self._holdings: tuple[bytes, Holdings] | None = None
        self._pages: OrderedDict[tuple[str, int], Page] = OrderedDict()
        self._contents: dict[str, Contents] = {}
        self._cache_lock = threading.Lock()

    def holdings(self) -> Holdings:
        """The same object is returned until the library changes."""
        known = self._holdings
        if known is None or known[0] != self._database.stamp():
            with self._database.reading() as connection:
                known = self._database.stamp(), read_holdings(connection)
            with self._cache_lock:
                self._pages.clear()
                self._contents.clear()
            self._holdings = known
        return known[1]

    def documents(self) -> dict[str, Document]:
        return self.holdings().documents

    def holds(self) -> dict[str, Hold]:
        return self.holdings().holds

    @property
    def is_vouched_for(self) -> bool:
        return self._database.witness.path.exists()

    def vouch(self, former_names: Mapping[Named, bool], purges: Sequence[Purge]) -> None:
        """Take this database for the library from now on, and tell it of its past unless it knows."""
        with self._database.writing(vouched_for=True) as connection:
            if connection.execute("SELECT knows_past FROM state").fetchall() == [(False,)]:
                insert(connection, "former_names", [(*named, denied) for named, denied in former_names.items()])
                insert(connection, "purges", purges)
                connection.execute("UPDATE state SET knows_past = true")

    def contents_as_found(self) -> set[str]:
        """The hashes in a database that is missing or not trusted."""
        if not self._database.path.exists():
            return set()
        with self._database.reading_as_found() as connection:
            return {sha256 for (sha256,) in connection.execute("SELECT sha256 FROM documents").fetchall()}

    def accept_as_found(self) -> None:
        self._database.forget_witness()
        with self._database.writing() as connection:
            connection.execute("UPDATE state SET knows_past = false")

    def contents(self, document: Document) -> Contents:
        if (contents := self._contents.get(document.id)) is None:
            with self._database.reading() as connection:
                row = connection.execute("SELECT contents FROM documents WHERE id = ?", [document.id]).fetchone()
            contents = self._contents[document.id] = json.decode(row[0], type=Contents) if row else Contents()
        return contents

    def with_damaged_contents(self) -> set[str]:
        """The ids of the documents whose outline and list of tables cannot be read."""
        with self._database.reading() as connection:
            rows = connection.execute("SELECT id, contents FROM documents").fetchall()
        damaged = set()
        for identifier, contents in rows:
            try:
                json.decode(contents, type=Contents)
            except DecodeError:
                damaged.add(identifier)
        return damaged

    def pages(self, wanted: Mapping[str, Iterable[int]]) -> dict[tuple[str, int], Page]:
        """Pages by document id and number. A blank page, or one of a document just removed, may be absent."""
        keys = [(document, number) for document, numbers in wanted.items() for number in numbers]
        with self._cache_lock:
            found = {key: self._pages[key] for key in keys if key in self._pages}
        missing: dict[str, list[int]] = {}
        for document, number in keys:
            if (document, number) not in found:
                missing.setdefault(document, []).append(number)
        if missing:
            with self._database.reading() as connection:
                found |= read_pages(connection, missing)
        with self._cache_lock:
            for key, page in found.items():
                self._pages[key] = page
                self._pages.move_to_end(key)
            while len(self._pages) > _PAGES_KEPT:
                self._pages.popitem(last=False)
        return {key: found[key] for key in keys if key in found}

    def in_turn(self, documents: Iterable[Paged]) -> Iterator[Paged]:
        """The same documents, for a loop that reads each. One visit to the database fetches many short ones ahead."""
        batch: list[Paged] = []
        pages = 0
        for document in documents:
            if pages + document.pages > _PAGES_AHEAD:
                yield from self._fetched(batch)
                batch, pages = [], 0
            batch.append(document)
            pages += document.pages
        yield from self._fetched(batch)

    def _fetched(self, batch: list[Paged]) -> list[Paged]:
        with suppress(DecodeError):  # Only the reader of the damaged document must meet this.
            self.pages({each.id: range(1, each.pages + 1) for each in batch if each.pages <= _SHORT_DOCUMENT})
        return batch

    def all_pages(self, document: Document) -> list[Page]:
        return list(self.pages({document.id: range(1, document.pages + 1)}).values())

    def collections(self) -> dict[str, str]:
        with self._database.reading() as connection:
            return dict(connection.execute("SELECT name, folder FROM collections").fetchall())

    def failures(self) -> list[Failure]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT path, reason, document FROM failures ORDER BY document").fetchall()
        return [Failure(*row) for row in rows]

    def bind(self, collection: str, folder: str) -> None:
        with self._database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO collections VALUES (?, ?)", [collection, folder])

    def put(self, readings: Sequence[Reading], failures: Sequence[Failure], ruled: Ruled) -> None:
        """A file that has become unreadable takes its old text with it."""
        import pyarrow

        pages = pyarrow.table(
            {
                "document": pyarrow.array([r.document.id for r in readings for _ in r.pages], pyarrow.string()),
                "number": pyarrow.array([page.number for r in readings for page in r.pages], pyarrow.int32()),
                "page": pyarrow.array([page.json for r in readings for page in r.pages], pyarrow.string()),
            }
        )
        with self._database.writing() as connection:
            names = [r.document.name for r in readings] + [failure.document for failure in failures]
            read_again = carry_reviews_over(connection, [r.document for r in readings])
            _delete(connection, names, ruled, read_again)
            if subject_names := {r.document.name: r.subject_name for r in readings if r.subject_name}:
                connection.execute("DELETE FROM subject_names WHERE list_contains(?, name)", [list(subject_names)])
                insert(connection, "subject_names", list(subject_names.items()))
            connection.execute(
                "DELETE FROM purges WHERE finished AND list_contains(?, sha256)"
                " AND (everywhere OR list_contains(?, name))",
                [[r.document.sha256 for r in readings], names],
            )
            connection.register("incoming", pages)
            connection.execute("INSERT INTO pages SELECT * FROM incoming")
            insert(connection, "documents", [_row(reading) for reading in readings])
            for failure in failures:
                connection.execute(
                    "INSERT OR REPLACE INTO failures VALUES (?, ?, ?)", [failure.document, failure.path, failure.reason]
                )

    def remove(
        self,
        names: Sequence[str],
        ruled: Ruled,
        purges: Sequence[Purge] = (),
        moved: Mapping[str, str] | None = None,
    ) -> None:
        """What people entered stays for the file's return, or goes with it to where it has `moved`.

        A purge takes that too. It is noted in the transaction that unlists its documents, so it cannot be forgotten.
        """
        with self._database.writing() as connection:
            if moved:
                renaming.move_entries(connection, moved)
            _delete(connection, names, ruled)
            if purges:
                _purge(connection, purges)
            drop_idle_sketches(connection)
            connection.execute(
                "DELETE FROM collections WHERE name NOT IN (SELECT split_part(name, '/', 1) FROM documents"
                " UNION SELECT split_part(document, '/', 1) FROM failures)"
            )

    def correct(self, document: Document, card: Card) -> None:
        """The correction holds for as long as the file's content is the same."""
        with self._database.writing() as connection:
            row = [document.name, document.sha256, json.encode(card).decode()]
            connection.execute("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?)", row)

    def release(self, releases: Iterable[tuple[str, str, str]]) -> None:
        with self._database.writing() as connection:
            insert(connection, "releases", list(releases))

    def finish_purges(self) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE purges SET finished = true")

    def hold(self, holds: Sequence[Hold], on_scopes: Sequence[Hold] = ()) -> None:
        def facts(hold: Hold) -> list[object]:
            return [hold.reason, hold.user, hold.since.astimezone(UTC).replace(tzinfo=None)]

        with self._database.writing() as connection:
            rows = [[hold.document, *facts(hold)] for hold in holds]
            connection.executemany("INSERT OR IGNORE INTO holds VALUES (?, ?, ?, ?)", rows)
            for hold in on_scopes:
                connection.execute("INSERT INTO scope_holds VALUES (?, ?, ?, ?, [])", [hold.scope, *facts(hold)])

    def lift_holds(self, names: Sequence[str], scopes: Sequence[str] = (), exempt: Sequence[str] = ()) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM holds WHERE list_contains(?::VARCHAR[], name)", [list(names)])
            connection.execute("DELETE FROM scope_holds WHERE list_contains(?::VARCHAR[], scope)", [list(scopes)])
            connection.execute("UPDATE scope_holds SET exempt = exempt || ?::VARCHAR[]", [list(exempt)])

    def rename_messages(self, new_names: Mapping[str, str], subject_names: Mapping[str, str]) -> None:
        with self._database.writing() as connection:
            renaming.rename_messages(connection, new_names, subject_names)

    def shed_deleted(self) -> None:
        self._database.rewrite()

    def set_vectors(self, document_ids: Sequence[str], fingerprint: str) -> None:
        with self._database.writing() as connection:
            query = "UPDATE documents SET vectors = ? WHERE list_contains(?, id)"
            connection.execute(query, [fingerprint, list(document_ids)])


def _delete(connection: Connection, names: Sequence[str], ruled: Ruled, read_again: Collection[str] = ()) -> None:
    named = [list(names)]
    connection.execute(
        "INSERT INTO former_names SELECT name, sha256, list_contains(?::VARCHAR[], name) FROM documents"
        " WHERE list_contains(?, name)",
        [list(ruled.denied), *named],
    )
    keep_former_editions(connection, ruled.closed)
    for table, doomed in (("pages", set(names) - ruled.closed.keys()), ("ledgers", names)):
        connection.execute(
            f"DELETE FROM {table} WHERE document IN (SELECT id FROM documents WHERE list_contains(?::VARCHAR[], name))",
            [list(doomed)],
        )
    connection.execute("DELETE FROM documents WHERE list_contains(?, name)", named)
    connection.execute("DELETE FROM review_cells WHERE list_has_any(?, sources)", [list(set(names) - set(read_again))])
    connection.execute("DELETE FROM failures WHERE list_contains(?, document)", named)


def _purge(connection: Connection, purges: Sequence[Purge]) -> None:
    insert(connection, "purges", purges)
    purge_former_editions(connection, purges)
    contents = [purge.sha256 for purge in purges if purge.everywhere]
    former = connection.execute(
        "SELECT name FROM former_names WHERE list_contains(?::VARCHAR[], sha256)"
        " AND name NOT IN (SELECT name FROM documents)",
        [contents],
    )
    names = [*(purge.name for purge in purges), *(name for (name,) in former.fetchall())]
    connection.execute(
        "DELETE FROM corrections WHERE list_contains(?, name) OR list_contains(?::VARCHAR[], sha256)", [names, contents]
    )
    connection.execute("DELETE FROM review_decisions WHERE list_has_any(?, sources)", [names])
    connection.execute("DELETE FROM subject_names WHERE list_contains(?, name)", [names])
    connection.execute("DELETE FROM reconciliations WHERE list_has_any(?, sources)", [names])


def _row(reading: Reading) -> list[object]:
    document = reading.document
    card, notices, contents = (
        json.encode(part).decode() for part in (document.card, document.notices, reading.contents)
    )
    identity = [document.id, document.name, document.pages, card, document.sha256, document.reader_version]
    source = reading.source.decode(errors="replace")
    added, card_pages = datetime.now(UTC).replace(tzinfo=None), json.encode(document.card_pages).decode()
    period_pages = json.encode(document.period_pages).decode()
    return [
        *identity,
        document.vectors,
        notices,
        contents,
        source,
        added,
        document.title_page,
        card_pages,
        period_pages,
    ]
