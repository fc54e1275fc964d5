"""Saved review cells, and what people decided about them."""

from collections.abc import Mapping, Sequence

from msgspec import json

from pincite.domain.library import Document
from pincite.domain.reviews import ReviewCell
from pincite.store.database import Connection, Database

_ADD_CELL = "INSERT INTO review_cells VALUES (?, ?, ?, ?, ?)"
ADD_DECISION = "INSERT INTO review_decisions SELECT ?, ?, ?, ?, ?, coalesce(max(number), 0) + 1 FROM review_decisions"


def carry_reviews_over(connection: Connection, incoming: Sequence[Document]) -> set[str]:
    """Returns the names whose file is the one stored. Its hash is added to the basis of each decision made on it."""
    hashes = {document.name: document.sha256 for document in incoming}
    stored = connection.execute("SELECT name, sha256 FROM documents WHERE list_contains(?, name)", [list(hashes)])
    same = {name for name, sha256 in stored.fetchall() if hashes[name] == sha256}
    if same:
        connection.execute(
            "UPDATE review_decisions SET basis = basis || ' ' || sha256 FROM documents WHERE name = document"
            " AND list_contains(?, name) AND (cell ->> '$.decision.time')::TIMESTAMP >= added",
            [list(same)],
        )
    return same


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def cells(self, document: str, text_hash: str) -> list[tuple[str, str, ReviewCell]]:
        """The cells made from exactly this text, the oldest first, each after its question and what made it."""
        with self._database.reading() as connection:
            query = "SELECT question, basis, cell FROM review_cells WHERE document = ? AND ends_with(basis, ?)"
            rows = connection.execute(f"{query} ORDER BY rowid", [document, f" {text_hash}"]).fetchall()
        return [(key, basis.rpartition(" ")[0], json.decode(cell, type=ReviewCell)) for key, basis, cell in rows]

    def answered(self, questions: Sequence[str]) -> set[str]:
        """The documents that have a cell for any of these questions. A key's second line is its lesson."""
        with self._database.reading() as connection:
            query = "SELECT document FROM review_cells WHERE list_contains(?, split_part(question, chr(10), 1))"
            return {document for (document,) in connection.execute(query, [list(questions)]).fetchall()}

    def decisions(self, document: str) -> dict[str, list[tuple[str, ReviewCell]]]:
        """By question, the oldest first, each with the text that it was made on."""
        with self._database.reading() as connection:
            query = "SELECT question, basis, cell FROM review_decisions WHERE document = ? ORDER BY number"
            rows = connection.execute(query, [document]).fetchall()
        decided: dict[str, list[tuple[str, ReviewCell]]] = {}
        for question, basis, cell in rows:
            decided.setdefault(question, []).append((basis, json.decode(cell, type=ReviewCell)))
        return decided

    def decided(self, questions: Sequence[str]) -> set[str]:
        """The documents that have a decision on any of these questions."""
        with self._database.reading() as connection:
            query = "SELECT DISTINCT document FROM review_decisions WHERE list_contains(?, question)"
            return {document for (document,) in connection.execute(query, [list(questions)]).fetchall()}

    def save(self, cells: Mapping[str, ReviewCell], basis: str, sources: Sequence[str]) -> None:
        """`cells` are by question."""
        with self._database.writing() as connection:
            for question, cell in cells.items():
                row = [cell.document, question, basis, list(sources), json.encode(cell).decode()]
                connection.execute(ADD_DECISION if cell.decision else _ADD_CELL, row)
