"""Reading again what an earlier version stored."""

import shutil

import duckdb
import pymupdf
import pytest

from pincite.domain.documents import Card
from pincite.domain.reviews import Column
from tests.conftest import open_pincite
from tests.readers.samples import pdf, write, zipped

MADE = Column("made", "date", "On what date was the agreement made?")


def as_if_older(home, misreading=("", "")):
    with duckdb.connect(home / "library.duckdb") as connection:
        connection.execute("UPDATE documents SET reader_version = 1")
        connection.execute("UPDATE pages SET page = replace(page, ?, ?)", misreading)
    return open_pincite(home)


def finding(library):
    return next((each for each in library.examine(quick=True) if each.check == "reading"), None)


def test_the_kept_originals_are_read_again_and_peoples_work_stays(library, docs, tmp_path):
    write(docs / "a.md", "# Agreement\n\nThis Agreement is made on May 1, 2020. Pay in 45 days.")
    write(docs / "b.zip", zipped({"kept.txt": "Kept.", "removed.txt": "Removed."}))
    library.add([docs], text_only=True)
    library.remove(["docs/b.zip/removed.txt"], confirm=bool)
    library = as_if_older(tmp_path / "home", ("45 days", "9045 days"))
    library.correct_card("docs/a.md", Card("Our lease", "contract"))
    library.workspace.chat().replies["column"] = "made"
    library.review([MADE], scope=["docs/a.md"])
    library.decide(MADE, "docs/a.md", "confirmed")
    library.place_hold(["docs/a.md"], "Dispute")
    shutil.rmtree(docs)

    assert "add --reread" in finding(library).remedy
    (offer,) = library.add([write(tmp_path / "new/c.txt", "New.")], text_only=True).notices
    assert ": 3. `pincite add --reread`" in offer
    report = library.add([], text_only=True, reread=True)
    assert (report.added, report.removed, report.failed, finding(library)) == (3, 0, (), None)
    assert [d.name for d in library.documents()] == ["docs/a.md", "docs/b.zip", "docs/b.zip/kept.txt", "new/c.txt"]
    assert "in 45 days" in library.read("docs/a.md")[1][0].text
    assert (library.documents()[0].card.title, library.holds()[0].reason) == ("Our lease", "Dispute")
    (cell,) = library.review([MADE], scope=["docs/a.md"], saved_only=True)
    assert (cell.value, cell.decision.action) == ("2020-05-01", "confirmed") and "read again" in cell.note


@pytest.fixture
def locked(library, docs, tmp_path):
    write(docs / "a.pdf", pdf("Secret terms.", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame"))
    library.add([docs], text_only=True, password="sesame")
    return as_if_older(tmp_path / "home")


def test_a_file_that_cannot_be_read_again_keeps_its_text(locked, docs):
    report = locked.add([docs], text_only=True)
    assert not report.failed and "its earlier reading is kept" in report.notices[0]
    (failure,) = locked.add([], text_only=True, reread=True).failed
    assert failure.reason.startswith("it needs a password")
    assert locked.read("docs/a.pdf")[1][0].text == "Secret terms."
    assert locked.add([], text_only=True, reread=True, password="sesame").added == 1


def test_an_altered_original_is_not_read(locked, tmp_path):
    write(next((tmp_path / "home/originals").iterdir()), pdf("Other terms."))
    (failure,) = locked.add([], text_only=True, reread=True).failed
    assert failure.reason == "its kept original has been altered; its earlier reading is kept"
    assert locked.read("docs/a.pdf")[1][0].text == "Secret terms."


def test_add_needs_a_path_or_the_flag(demo_home, cli):
    assert cli("add")[0] == 2
    assert cli("add", "--reread", "--text-only", "--json")[1]["added"] == 0
