import duckdb
import pytest

from pincite.domain.errors import StoreError
from pincite.store.catalogue import Catalogue
from pincite.store.migrations import MIGRATIONS


def library_of_format_1(home, version=1):
    with duckdb.connect(home / "library.duckdb") as database:
        database.execute("CREATE TABLE migrations (version INTEGER PRIMARY KEY, name VARCHAR)")
        database.execute(MIGRATIONS[0][1])
        database.execute("INSERT INTO migrations VALUES (?, 'first')", [version])
        database.execute(
            "INSERT INTO documents VALUES"
            " ('01', 'a/b.pdf', 1, '{\"title\": \"Lease\"}', 'ab', 1, '', '[]', '{}', '', now())"
        )
    return Catalogue(home)


def test_a_library_of_the_first_format_opens_and_survives_being_rewritten(tmp_path):
    home = tmp_path / "o'brien"
    home.mkdir()
    catalogue = library_of_format_1(home)
    before = catalogue.documents()
    assert (before["a/b.pdf"].card.title, catalogue.holds()) == ("Lease", {})
    (home / "library.new").write_bytes(b"left by a crash")
    catalogue.shed_deleted()
    assert Catalogue(home).documents() == before
    assert not list(home.glob("library.new*"))


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(StoreError, match="Upgrade"):
        library_of_format_1(tmp_path, len(MIGRATIONS) + 1).documents()


@pytest.mark.parametrize("step", ["DELETE FROM documents", "ALTER TABLE documents DROP card; SELECT no_such_column"])
def test_an_upgrade_that_fails_or_loses_rows_leaves_the_old_library(tmp_path, monkeypatch, step):
    catalogue = library_of_format_1(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr("pincite.store.migrations.MIGRATIONS", (*MIGRATIONS, ("faulty", step)))
        catalogue.documents()
    with duckdb.connect(tmp_path / "library.duckdb") as database:
        assert database.execute("SELECT max(version) FROM migrations").fetchone() == (1,)
    assert list(catalogue.documents()) == ["a/b.pdf"] and not list(tmp_path.glob("library.new*"))
