import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from pincite.domain.errors import StoreError
from pincite.store.catalogue import Catalogue
from pincite.store.database import Database

WRITE_AND_DIE = """
import os, sys, duckdb
database = duckdb.connect(sys.argv[1])
database.execute("INSERT INTO collections VALUES ('late', '/late')")
os._exit(0)
"""


def test_a_reader_lets_another_process_write_and_sees_what_it_left_in_the_log(tmp_path):
    catalogue = Catalogue(tmp_path)
    assert catalogue.collections() == {}
    subprocess.run([sys.executable, "-c", WRITE_AND_DIE, tmp_path / "library.duckdb"], check=True)
    assert (tmp_path / "library.duckdb.wal").exists()
    assert catalogue.collections() == {"late": "/late"}


def test_a_kept_reader_reaches_no_other_file_and_the_next_one_works(tmp_path):
    database, other = Database(tmp_path), tmp_path / "other.txt"
    other.write_text("outside")
    for statement in (f"SELECT * FROM read_text('{other}')", "SET enable_external_access = true", "DELETE FROM pages"):
        with database.reading() as connection:
            assert connection.execute("SELECT count(*) FROM pages").fetchone() == (0,)
        with pytest.raises(StoreError), database.reading() as connection:
            connection.execute(statement)


def test_threads_read_and_write_through_a_linked_folder(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    catalogue = Catalogue(tmp_path / "link")

    def bind_and_read(name):
        catalogue.bind(name, "/" + name)
        return all(name in catalogue.collections() for _ in range(10))

    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(bind_and_read, "abcdef"))


def test_long_pages_can_be_read_one_at_a_time_even_after_a_rewrite(tmp_path):
    database = Database(tmp_path)
    with database.writing() as connection:
        connection.execute("INSERT INTO pages SELECT 'a', range, repeat(range || ' words ', 3000) FROM range(100)")
    for step in (lambda: None, database.rewrite):
        step()
        with database.reading() as connection:
            methods = connection.execute("SELECT compression FROM pragma_storage_info('pages')").fetchall()
        assert methods
        assert ("ZSTD",) not in methods


def test_a_file_with_the_larger_row_groups_of_earlier_releases_takes_writes(tmp_path):
    database, rows = Database(tmp_path), "INSERT INTO pages SELECT ?, range, 'page ' || range FROM range(5000)"
    with database.writing():
        pass
    with duckdb.connect(database.path) as earlier:
        earlier.execute(rows, ["old"])
    for statement, values in ((rows, ["new"]), ("DELETE FROM pages WHERE number % 2 = ?", [1]), (rows, ["newer"])):
        with database.writing() as connection:
            connection.execute(statement, values)
    assert not database.path.with_suffix(".duckdb.wal").exists()
    with database.reading() as connection:
        counts = "SELECT document, count(*) FROM pages WHERE page = 'page ' || number GROUP BY ALL ORDER BY ALL"
        assert connection.execute(counts).fetchall() == [("new", 2500), ("newer", 5000), ("old", 2500)]
