"""The library's format, as ordered steps. A released step never changes: add a new one after it."""

import duckdb

from pincite.domain.errors import StoreError

_STORED_BY_USERS = (
    "documents",
    "pages",
    "corrections",
    "holds",
    "review_decisions",
    "reconciliations",
    "releases",
    "purges",
)

MIGRATIONS: tuple[tuple[str, str], ...] = (
    (
        "documents and pages",
        """
        CREATE TABLE collections (name VARCHAR PRIMARY KEY, folder VARCHAR NOT NULL);
        CREATE TABLE documents (
            id VARCHAR NOT NULL, name VARCHAR NOT NULL, pages INTEGER NOT NULL, card VARCHAR NOT NULL,
            sha256 VARCHAR NOT NULL, reader_version INTEGER NOT NULL, vectors VARCHAR NOT NULL,
            notices VARCHAR NOT NULL, contents VARCHAR NOT NULL, source VARCHAR NOT NULL,
            added TIMESTAMP NOT NULL
        );
        CREATE TABLE pages (document VARCHAR NOT NULL, number INTEGER NOT NULL, page VARCHAR NOT NULL);
        CREATE TABLE failures (document VARCHAR PRIMARY KEY, path VARCHAR NOT NULL, reason VARCHAR NOT NULL);
        """,
    ),
    (
        "card sources, corrections and legal holds",
        """
        ALTER TABLE documents ADD COLUMN title_page INTEGER DEFAULT 1;
        ALTER TABLE documents ADD COLUMN card_pages VARCHAR DEFAULT '[]';
        CREATE TABLE corrections (name VARCHAR PRIMARY KEY, sha256 VARCHAR NOT NULL, card VARCHAR NOT NULL);
        CREATE TABLE holds (
            name VARCHAR PRIMARY KEY, reason VARCHAR NOT NULL, account VARCHAR NOT NULL, since TIMESTAMP NOT NULL
        );
        """,
    ),
    (
        "reviews",
        """
        CREATE TABLE review_cells (
            document VARCHAR NOT NULL, question VARCHAR NOT NULL, basis VARCHAR NOT NULL, sources VARCHAR[] NOT NULL,
            cell VARCHAR NOT NULL
        );
        CREATE TABLE review_decisions (
            document VARCHAR NOT NULL, question VARCHAR NOT NULL, basis VARCHAR NOT NULL, sources VARCHAR[] NOT NULL,
            cell VARCHAR NOT NULL, number INTEGER NOT NULL
        );
        """,
    ),
    (
        "generations, former names, released copies and purges",
        """
        CREATE TABLE state (id VARCHAR NOT NULL, generation BIGINT NOT NULL, knows_past BOOLEAN NOT NULL);
        INSERT INTO state VALUES (uuid(), 0, false);
        CREATE TABLE former_names (name VARCHAR NOT NULL, sha256 VARCHAR NOT NULL, denied BOOLEAN NOT NULL);
        CREATE TABLE releases (name VARCHAR NOT NULL, sha256 VARCHAR NOT NULL, rule VARCHAR NOT NULL);
        CREATE TABLE purges (
            name VARCHAR NOT NULL, sha256 VARCHAR NOT NULL, everywhere BOOLEAN NOT NULL, finished BOOLEAN NOT NULL
        );
        """,
    ),
    (
        "long ledgers by column",
        """
        CREATE TABLE ledgers (
            document VARCHAR NOT NULL, version INTEGER NOT NULL, head VARCHAR NOT NULL, cells BLOB NOT NULL
        );
        """,
    ),
    (
        "copies by their text, former editions, holds on folders and messages' second names",
        """
        CREATE TABLE texts (
            id VARCHAR NOT NULL, name VARCHAR NOT NULL, sha256 VARCHAR NOT NULL, digest VARCHAR NOT NULL
        );
        CREATE TABLE sketches (
            digest VARCHAR NOT NULL, phrases BLOB NOT NULL, particulars BLOB NOT NULL, watched BOOLEAN NOT NULL
        );
        CREATE TABLE likenesses (source VARCHAR NOT NULL, other VARCHAR NOT NULL, kind VARCHAR NOT NULL);
        CREATE TABLE former_editions (
            id VARCHAR NOT NULL, name VARCHAR NOT NULL, sha256 VARCHAR NOT NULL, pages INTEGER NOT NULL,
            closed VARCHAR NOT NULL, has_text BOOLEAN NOT NULL, generation BIGINT NOT NULL
        );
        CREATE TABLE scope_holds (
            scope VARCHAR NOT NULL, reason VARCHAR NOT NULL, account VARCHAR NOT NULL, since TIMESTAMP NOT NULL,
            exempt VARCHAR[] NOT NULL
        );
        CREATE TABLE subject_names (name VARCHAR NOT NULL, subject_name VARCHAR NOT NULL);
        CREATE TABLE pending AS SELECT DISTINCT 'rename messages' AS job FROM documents WHERE name ILIKE '%.%/%.eml';
        ALTER TABLE corrections RENAME TO corrections_by_name;
        CREATE TABLE corrections (name VARCHAR, sha256 VARCHAR, card VARCHAR NOT NULL, PRIMARY KEY (name, sha256));
        INSERT INTO corrections FROM corrections_by_name;
        DROP TABLE corrections_by_name;
        ALTER TABLE documents ADD COLUMN period_pages VARCHAR DEFAULT '[]';
        """,
    ),
    (
        "saved roles and queries",
        """
        CREATE TABLE saved (
            kind VARCHAR NOT NULL, owner VARCHAR NOT NULL, name VARCHAR NOT NULL, value VARCHAR NOT NULL
        );
        """,
    ),
    (
        "decisions on reconciliations",
        """
        CREATE TABLE reconciliations (
            number BIGINT NOT NULL, lefts VARCHAR[] NOT NULL, rights VARCHAR[] NOT NULL, sources VARCHAR[] NOT NULL,
            entry VARCHAR NOT NULL
        );
        """,
    ),
)


def format_version(connection: duckdb.DuckDBPyConnection) -> int:
    try:
        row = connection.execute("SELECT max(version) FROM migrations").fetchone()
    except duckdb.CatalogException:
        return 0
    version = int(row[0] or 0) if row else 0
    if version > len(MIGRATIONS):
        raise StoreError(
            f"The library has format {version} and this Pincite reads up to {len(MIGRATIONS)}. Upgrade Pincite."
        )
    return version


def migrate(connection: duckdb.DuckDBPyConnection) -> None:
    done = format_version(connection)
    for version, (name, statements) in enumerate(MIGRATIONS[done:], done + 1):
        connection.begin()
        connection.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, name VARCHAR)")
        connection.execute(statements)
        connection.execute("INSERT INTO migrations VALUES (?, ?)", [version, name])
        connection.commit()


def row_counts(connection: duckdb.DuckDBPyConnection) -> dict[str, int]:
    """Of the tables that hold what users stored. No step may lose a row of them."""
    tables = {name for (name,) in connection.execute("SHOW TABLES").fetchall()}.intersection(_STORED_BY_USERS)
    return {table: connection.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0] for table in tables}
