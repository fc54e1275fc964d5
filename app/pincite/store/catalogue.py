"""Documents, their pages and their typed cells, in DuckDB."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import json

from pincite.domain.audit import Hold
from pincite.domain.documents import Card, Page
from pincite.domain.library import Contents, Document, Failure, Reading
from pincite.store.database import Connection, Database
from pincite.store.reviews import Reviews

_PAGES_KEPT = 1500
_decode_page = json.Decoder(Page).decode


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self.reviews = Reviews(self._database)
        self._listing: tuple[bytes, dict[str, Document]] | None = None
        self._pages: OrderedDict[tuple[str, int], Page] = OrderedDict()
        self._contents: dict[str, Contents] = {}
        self._cache_lock = threading.Lock()

    def documents(self) -> dict[str, Document]:
        """By name. The same object is returned until the library changes."""
        if self._listing is None or self._listing[0] != self._database.stamp():
            with self._database.reading() as connection:
                stamp = self._database.stamp()
                rows = connection.execute(
                    "SELECT name, pages, coalesce(corrections.card, documents.card), sha256, id, reader_version,"
                    " vectors, notices, title_page, card_pages"
                    " FROM documents LEFT JOIN corrections USING (name, sha256) ORDER BY name"
                ).fetchall()
            with self._cache_lock:
                self._pages.clear()
                self._contents.clear()
            self._listing = stamp, {row[0]: _document(*row) for row in rows}
        return self._listing[1]

    def contents(self, document: Document) -> Contents:
        if (contents := self._contents.get(document.id)) is None:
            with self._database.reading() as connection:
                row = connection.execute("SELECT contents FROM documents WHERE id = ?", [document.id]).fetchone()
            contents = self._contents[document.id] = json.decode(row[0], type=Contents) if row else Contents()
        return contents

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
                for document, numbers in missing.items():
                    query = f"SELECT number, page FROM pages WHERE document = ? AND number IN ({_integers(numbers)})"
                    rows = connection.execute(query, [document]).fetchall()
                    found |= {(document, number): _decode_page(page) for number, page in rows}
        with self._cache_lock:
            for key, page in found.items():
                self._pages[key] = page
                self._pages.move_to_end(key)
            while len(self._pages) > _PAGES_KEPT:
                self._pages.popitem(last=False)
        return {key: found[key] for key in keys if key in found}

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

    def put(self, readings: Sequence[Reading], failures: Sequence[Failure]) -> None:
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
            _delete(connection, [r.document.name for r in readings] + [failure.document for failure in failures])
            connection.register("incoming", pages)
            connection.execute("INSERT INTO pages SELECT * FROM incoming")
            for reading in readings:
                connection.execute(f"INSERT INTO documents VALUES ({', '.join('?' * 13)})", _row(reading))
            for failure in failures:
                connection.execute(
                    "INSERT OR REPLACE INTO failures VALUES (?, ?, ?)", [failure.document, failure.path, failure.reason]
                )

    def remove(self, names: Sequence[str]) -> None:
        with self._database.writing() as connection:
            _delete(connection, names)
            connection.execute("DELETE FROM corrections WHERE list_contains(?, name)", [list(names)])
            connection.execute("DELETE FROM review_decisions WHERE list_has_any(?, sources)", [list(names)])
            connection.execute(
                "DELETE FROM collections WHERE name NOT IN (SELECT split_part(name, '/', 1) FROM documents"
                " UNION SELECT split_part(document, '/', 1) FROM failures)"
            )

    def correct(self, document: Document, card: Card) -> None:
        """The correction holds for as long as the file's content is the same."""
        with self._database.writing() as connection:
            row = [document.name, document.sha256, json.encode(card).decode()]
            connection.execute("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?)", row)

    def holds(self) -> dict[str, Hold]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT name, reason, account, since FROM holds ORDER BY name").fetchall()
        return {name: Hold(name, reason, user, since.replace(tzinfo=UTC)) for name, reason, user, since in rows}

    def hold(self, holds: Sequence[Hold]) -> None:
        with self._database.writing() as connection:
            rows = [[h.document, h.reason, h.user, h.since.astimezone(UTC).replace(tzinfo=None)] for h in holds]
            connection.executemany("INSERT OR IGNORE INTO holds VALUES (?, ?, ?, ?)", rows)

    def lift_holds(self, names: Sequence[str]) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM holds WHERE list_contains(?, name)", [list(names)])

    def shed_deleted(self) -> None:
        self._database.rewrite()

    def set_vectors(self, document_ids: Sequence[str], fingerprint: str) -> None:
        with self._database.writing() as connection:
            query = "UPDATE documents SET vectors = ? WHERE list_contains(?, id)"
            connection.execute(query, [fingerprint, list(document_ids)])


def _integers(numbers: Iterable[int]) -> str:
    return ", ".join(str(int(number)) for number in numbers)


def _delete(connection: Connection, names: Sequence[str]) -> None:
    named = [list(names)]
    connection.execute(
        "DELETE FROM pages WHERE document IN (SELECT id FROM documents WHERE list_contains(?, name))", named
    )
    connection.execute("DELETE FROM documents WHERE list_contains(?, name)", named)
    connection.execute("DELETE FROM review_cells WHERE list_has_any(?, sources)", named)
    connection.execute("DELETE FROM failures WHERE list_contains(?, document)", named)


def _document(
    name: str,
    pages: int,
    card: str,
    sha256: str,
    identifier: str,
    version: int,
    vectors: str,
    notices: str,
    title_page: int,
    card_pages: str,
) -> Document:
    decoded, noted, sources = json.decode(card, type=Card), tuple(json.decode(notices)), tuple(json.decode(card_pages))
    return Document(name, pages, decoded, sha256, identifier, version, vectors, noted, title_page, sources)


def _row(reading: Reading) -> list[object]:
    document = reading.document
    card, notices, contents = (
        json.encode(part).decode() for part in (document.card, document.notices, reading.contents)
    )
    identity = [document.id, document.name, document.pages, card, document.sha256, document.reader_version]
    source = reading.source.decode(errors="replace")
    added, card_pages = datetime.now(UTC).replace(tzinfo=None), json.encode(document.card_pages).decode()
    return [*identity, document.vectors, notices, contents, source, added, document.title_page, card_pages]
