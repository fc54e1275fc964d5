"""Reads the library's holdings from the database."""

from datetime import UTC
from typing import Any

from msgspec import json

from pincite.domain.audit import Hold
from pincite.domain.documents import Card
from pincite.domain.library import Document, Likeness
from pincite.store.database import Connection
from pincite.store.holdings import Edition, Holdings, Named, Purge, ScopeHold

_decode_closed = json.Decoder(dict[str, tuple[tuple[int, int], ...]]).decode
_decode_card = json.Decoder(Card).decode
_decode_notices = json.Decoder(tuple[str, ...]).decode
_decode_numbers = json.Decoder(tuple[int, ...]).decode


def read_holdings(connection: Connection) -> Holdings:
    def rows(query: str) -> list[Any]:
        return connection.execute(query).fetchall()

    documents = rows(
        "SELECT name, pages, coalesce(corrections.card, documents.card), sha256, id, reader_version, vectors, notices,"
        " title_page, card_pages, corrections.card IS NOT NULL, period_pages"
        " FROM documents LEFT JOIN corrections USING (name, sha256) ORDER BY name"
    )
    holds = rows("SELECT name, reason, account, since FROM holds ORDER BY name")
    former_names: dict[Named, bool] = {}
    for name, sha256, denied in rows("FROM former_names"):
        former_names[name, sha256] = denied or former_names.get((name, sha256), False)
    former = rows("SELECT id, name, sha256, pages, closed, has_text FROM former_editions ORDER BY generation")
    page_counts = {row[4]: row[1] for row in documents} | {row[0]: row[3] for row in former}
    texts = {
        Edition(key, name, sha256, page_counts.get(key, 0)): digest for key, name, sha256, digest in rows("FROM texts")
    }
    likenesses: dict[str, dict[str, Likeness]] = {}
    for source, other, kind in rows("FROM likenesses") if texts else ():
        likenesses.setdefault(source, {})[other] = kind
    return Holdings(
        {row[0]: _document(*row) for row in documents},
        {name: Hold(name, reason, user, since.replace(tzinfo=UTC)) for name, reason, user, since in holds},
        former_names,
        frozenset(rows("FROM releases")),
        tuple(Purge(*row) for row in rows("FROM purges")),
        rows("SELECT knows_past FROM state")[0][0],
        tuple(
            ScopeHold(Hold(scope, reason, user, since.replace(tzinfo=UTC), scope=scope), frozenset(exempt))
            for scope, reason, user, since, exempt in rows("FROM scope_holds")
        ),
        {Edition(*row[:4]): _decode_closed(row[4]) for row in former},
        frozenset(row[0] for row in former if not row[5]),
        texts,
        frozenset(digest for (digest,) in (rows("SELECT digest FROM sketches WHERE watched") if texts else ())),
        likenesses,
        dict(rows("FROM subject_names")),
        frozenset(job for (job,) in rows("FROM pending")),
    )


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
    checked: bool,
    period_pages: str,
) -> Document:
    decoded, noted = _decode_card(card), _decode_notices(notices)
    card_facts = title_page, _decode_numbers(card_pages), checked, _decode_numbers(period_pages)
    return Document(name, pages, decoded, sha256, identifier, version, vectors, noted, *card_facts)
