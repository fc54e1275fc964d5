"""Which texts are copies of which, and the former versions of documents that a rule still follows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

from msgspec import json

from pincite.domain.library import Likeness
from pincite.store.database import Connection, Database, insert
from pincite.store.holdings import ClosedPages, Edition, Purge
from pincite.system.files import file_lock

_FORMER_EDITIONS_KEPT = 3


class Texts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def comparing(self) -> AbstractContextManager[None]:
        """One process at a time, or two texts that arrive together would never be compared."""
        return file_lock(self._database.path.with_name("texts.lock"))

    def sketches(self) -> dict[str, tuple[bytes, bytes]]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT digest, phrases, particulars FROM sketches").fetchall()
        return {digest: (phrases, particulars) for digest, phrases, particulars in rows}

    def note(
        self,
        digests: Mapping[Edition, str],
        sketches: Mapping[str, tuple[bytes, bytes]],
        watched: Collection[str],
        likenesses: Mapping[tuple[str, str], Likeness],
    ) -> None:
        with self._database.writing() as connection:
            insert(connection, "texts", [(e.id, e.name, e.sha256, digest) for e, digest in digests.items()])
            insert(connection, "sketches", [(digest, *sketch, False) for digest, sketch in sketches.items()])
            connection.execute("UPDATE sketches SET watched = true WHERE digest IN (SELECT unnest(?))", [list(watched)])
            insert(connection, "likenesses", [(*pair, kind) for pair, kind in likenesses.items()])


def keep_former_editions(connection: Connection, closed: Mapping[str, ClosedPages]) -> None:
    """For documents that are about to be replaced or removed. The last few of each name keep their pages."""
    if not closed:
        return
    connection.execute(
        "INSERT INTO former_editions SELECT id, name, sha256, pages, closed, true, (SELECT generation FROM state)"
        " FROM documents JOIN (SELECT unnest(?) AS name, unnest(?) AS closed) USING (name)",
        [list(closed), [json.encode(pages).decode() for pages in closed.values()]],
    )
    older = connection.execute(
        "SELECT id FROM former_editions WHERE has_text"
        " QUALIFY row_number() OVER (PARTITION BY name ORDER BY generation DESC) > ?",
        [_FORMER_EDITIONS_KEPT],
    )
    _drop_text(connection, older.fetchall())


def purge_former_editions(connection: Connection, purges: Sequence[Purge]) -> None:
    doomed = connection.execute(
        "SELECT id FROM former_editions WHERE list_contains(?, name) OR list_contains(?::VARCHAR[], sha256)",
        [[purge.name for purge in purges], [purge.sha256 for purge in purges if purge.everywhere]],
    )
    _drop_text(connection, doomed.fetchall())


def drop_idle_sketches(connection: Connection) -> None:
    connection.execute(
        "DELETE FROM sketches WHERE digest NOT IN (SELECT digest FROM texts WHERE id IN"
        " (SELECT id FROM documents UNION ALL SELECT id FROM former_editions WHERE has_text))"
    )


def _drop_text(connection: Connection, rows: Iterable[tuple[str]]) -> None:
    if ids := [identifier for (identifier,) in rows]:
        connection.execute("DELETE FROM pages WHERE list_contains(?, document)", [ids])
        connection.execute("UPDATE former_editions SET has_text = false WHERE list_contains(?, id)", [ids])
