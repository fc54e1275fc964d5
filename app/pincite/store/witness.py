"""A note beside the database of how far it has come, so that a missing or older one cannot pass for the library."""

from contextlib import suppress
from pathlib import Path

import duckdb

from pincite.domain.errors import StoreLostError
from pincite.system.files import write_atomically

# Not library.*, which someone who puts back an old database would be likely to put back with it.
WITNESS = ".generation"


def lost(folder: Path, cause: str) -> StoreLostError:
    return StoreLostError(
        f"The library's database {folder / 'library.duckdb'} {cause}, so documents and legal holds may be lost. "
        "Nothing is shown, changed or swept. Put the right file back, or restore the last backup into a new data "
        "folder. With neither, `pincite doctor --accept-loss` goes on with what is left."
    )


class Witness:
    """It may lag behind the database but never leads it. Call with the database locked."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / WITNESS

    def check(self, connection: duckdb.DuckDBPyConnection) -> None:
        try:
            library, _, generation = self.path.read_text("ascii", "replace").strip().partition(" ")
        except FileNotFoundError:
            return
        if not generation.isdecimal():  # The gate then holds the database against the trace, and makes a new note.
            self.path.unlink(missing_ok=True)
            return
        found, reached = _state(connection)
        if found and found != library:
            raise lost(self.path.parent, "is another data folder's")
        if not found or reached < int(generation):
            raise lost(self.path.parent, "is an older copy")

    def note(self, connection: duckdb.DuckDBPyConnection) -> None:
        library, generation = _state(connection)
        with suppress(OSError):  # The change has been made, and must not be reported as failed.
            write_atomically(self.path, f"{library} {generation}\n".encode())


def _state(connection: duckdb.DuckDBPyConnection) -> tuple[str, int]:
    try:
        return connection.execute("SELECT id, generation FROM state").fetchall()[0]
    except duckdb.CatalogException:
        return "", 0
