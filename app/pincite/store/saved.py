"""What people save for the books: the roles of columns, and queries. It is kept by name, so it outlives a re-scan."""

from pincite.store.database import Database


class Saved:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: tuple[bytes, dict[tuple[str, str], dict[str, str]]] | None = None

    def of(self, kind: str, owner: str) -> dict[str, str]:
        """Values in JSON, by name."""
        known = self._known
        if known is None or known[0] != self._database.stamp():
            with self._database.reading() as connection:
                known = self._database.stamp(), {}
                for *key, name, value in connection.execute("SELECT kind, owner, name, value FROM saved").fetchall():
                    known[1].setdefault((key[0], key[1]), {})[name] = value
            self._known = known
        return known[1].get((kind, owner), {})

    def put(self, kind: str, owner: str, name: str, value: str | None) -> None:
        """None removes it."""
        with self._database.writing() as connection:
            connection.execute("DELETE FROM saved WHERE kind = ? AND owner = ? AND name = ?", [kind, owner, name])
            if value is not None:
                connection.execute("INSERT INTO saved VALUES (?, ?, ?, ?)", [kind, owner, name, value])
