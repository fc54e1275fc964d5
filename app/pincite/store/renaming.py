"""What people entered about a document goes with it to a new name."""

from collections.abc import Mapping

from msgspec import json

from pincite.store.database import Connection, insert
from pincite.store.reconciliations import move_reconciliations
from pincite.store.reviews import ADD_DECISION

_NAMED_IN = (
    ("documents", "name"),
    ("failures", "document"),
    ("holds", "name"),
    ("releases", "name"),
    ("texts", "name"),
)


def move_entries(connection: Connection, new_names: Mapping[str, str]) -> None:
    """Copy corrected cards and reviewers' decisions. Call it while the documents are listed under the old names."""
    pairs = [list(new_names), list(new_names.values())]
    connection.execute(
        "INSERT INTO corrections SELECT new, sha256, card FROM corrections"
        " JOIN (SELECT unnest(?) AS name, unnest(?) AS new) USING (name) ON CONFLICT DO NOTHING",
        pairs,
    )
    move_reconciliations(connection, new_names)
    decisions = connection.execute(
        "SELECT number, document, question, basis, sources, cell,"
        " CASE WHEN (cell ->> '$.decision.time')::TIMESTAMP >= added THEN sha256 END"
        " FROM review_decisions LEFT JOIN documents ON name = document WHERE list_has_any(?, sources) ORDER BY number",
        pairs[:1],
    )
    for number, document, question, basis, sources, cell, sha256 in decisions.fetchall():
        for old in new_names.keys() & sources:
            cell = cell.replace(json.encode(old).decode(), json.encode(new_names[old]).decode())
        if document not in new_names:  # Only one of its amendments has moved.
            connection.execute("DELETE FROM review_decisions WHERE number = ?", [number])
        row = [
            new_names.get(document, document),
            question,
            f"{basis} {sha256}" if sha256 and " " not in basis else basis,  # As when a file is read again.
            [new_names.get(source, source) for source in sources],
            cell,
        ]
        connection.execute(ADD_DECISION, row)


def rename_messages(connection: Connection, new_names: Mapping[str, str], subject_names: Mapping[str, str]) -> None:
    """`new_names` has every document that is renamed, and `subject_names` the former last part of each message's."""
    connection.execute("DELETE FROM pending WHERE job = 'rename messages'")
    if not new_names:
        return
    pairs = [list(new_names), list(new_names.values())]
    move_entries(connection, new_names)
    connection.execute(
        "INSERT INTO former_names SELECT name, sha256, false FROM documents WHERE list_contains(?, name)", pairs[:1]
    )
    connection.execute("DELETE FROM review_cells WHERE list_has_any(?, sources)", pairs[:1])
    for table, column in _NAMED_IN:
        path = ", path = new" if table == "failures" else ""
        connection.execute(
            f"UPDATE {table} SET {column} = new{path} FROM (SELECT unnest(?) AS old, unnest(?) AS new)"
            f" WHERE {column} = old",
            pairs,
        )
    insert(connection, "subject_names", list(subject_names.items()))
