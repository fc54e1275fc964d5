"""Reads pages from the database. The table has no index, so each query passes over all of its keys."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import json

from pincite.domain.documents import Page
from pincite.store.database import Connection

# Up to here a query for each is the quicker, since DuckDB then unpacks only the rows that match.
_FEW_DOCUMENTS = 6
_decode_page = json.Decoder(Page).decode


def read_pages(connection: Connection, wanted: Mapping[str, Sequence[int]]) -> dict[tuple[str, int], Page]:
    if len(wanted) <= _FEW_DOCUMENTS:
        filters = [(f"document = ? AND number IN ({_integers(numbers)})", [key]) for key, numbers in wanted.items()]
    else:
        places = ",".join(f"{key} {number}" for key, numbers in wanted.items() for number in numbers)
        query = "SELECT rowid FROM pages WHERE document || ' ' || number IN (SELECT unnest(string_split(?, ',')))"
        rows = [row for (row,) in connection.execute(query, [places]).fetchall()]
        filters = [(f"rowid IN ({_integers(rows)})", [])] if rows else []
    return {
        (document, number): _decode_page(page)
        for condition, values in filters
        for document, number, page in connection.execute(
            f"SELECT document, number, page FROM pages WHERE {condition}", values
        ).fetchall()
    }


def _integers(numbers: Iterable[int]) -> str:
    return ", ".join(str(int(number)) for number in numbers)
