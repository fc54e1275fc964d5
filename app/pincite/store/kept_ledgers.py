"""Long ledgers, kept by column beside their pages. They only save time: the pages can always give them again."""

from collections.abc import Sequence

from msgspec import json

from pincite.domain.ledgers import Ledger
from pincite.domain.library import Document
from pincite.store.database import Database
from pincite.store.ledger_cells import LedgerCells, Origin


class KeptLedgers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, document: Document, version: int, ledgers: Sequence[LedgerCells]) -> None:
        rows = [[document.id, version, json.encode(cells[:2]).decode(), _packed(cells)] for cells in ledgers]
        with self._database.writing() as connection:
            for row in rows:
                # A file that could not be stored must leave nothing behind.
                connection.execute("INSERT INTO ledgers SELECT id, $2, $3, $4 FROM documents WHERE id = $1", row)

    def of(self, document: Document, version: int) -> list[LedgerCells]:
        import pyarrow.ipc

        query = "SELECT head, cells FROM ledgers WHERE document = ? AND version = ?"
        with self._database.reading() as connection:
            rows = connection.execute(query, [document.id, version]).fetchall()
        found = (
            LedgerCells(
                *json.decode(head, type=tuple[Ledger, tuple[Origin, ...]]), pyarrow.ipc.open_stream(cells).read_all()
            )
            for head, cells in rows
        )
        return sorted(found, key=lambda cells: cells.ledger.position)


def _packed(cells: LedgerCells) -> bytes:
    import pyarrow.ipc

    sink, options = pyarrow.BufferOutputStream(), pyarrow.ipc.IpcWriteOptions(compression="lz4")
    with pyarrow.ipc.new_stream(sink, cells.table.schema, options=options) as writer:
        writer.write_table(cells.table)
    return bytes(sink.getvalue())
