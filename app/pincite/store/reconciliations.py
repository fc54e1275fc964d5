"""What people have decided about reconciliations. Entries are only added, and name rows by their ids."""

from collections.abc import Mapping, Sequence

from msgspec import json

from pincite.domain.books import Decided
from pincite.store.database import Connection, Database

Kept = tuple[Sequence[str], Sequence[str], Decided]
"""The documents on the left, those on the right, and the entry."""

_ADD = "INSERT INTO reconciliations SELECT coalesce(max(number), 0) + 1, ?, ?, ?, ? FROM reconciliations"


class Reconciliations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def entries(self) -> list[Kept]:
        """The oldest first."""
        with self._database.reading() as connection:
            rows = connection.execute("SELECT lefts, rights, entry FROM reconciliations ORDER BY number").fetchall()
        return [(lefts, rights, json.decode(entry, type=Decided)) for lefts, rights, entry in rows]

    def add(self, lefts: Sequence[str], rights: Sequence[str], entry: Decided) -> None:
        sources = sorted({*lefts, *rights, *(part.document for part in entry.open_parts)})
        with self._database.writing() as connection:
            connection.execute(_ADD, [list(lefts), list(rights), sources, json.encode(entry).decode()])


def move_reconciliations(connection: Connection, new_names: Mapping[str, str]) -> None:
    query = "SELECT number, lefts, rights, sources, entry FROM reconciliations WHERE list_has_any(?, sources)"
    for number, *lists, entry in connection.execute(query, [list(new_names)]).fetchall():
        for old in new_names.keys() & lists[-1]:
            entry = entry.replace(json.encode(old).decode(), json.encode(new_names[old]).decode())
        connection.execute(
            "UPDATE reconciliations SET lefts = ?, rights = ?, sources = ?, entry = ? WHERE number = ?",
            [*([new_names.get(name, name) for name in names] for names in lists), entry, number],
        )
