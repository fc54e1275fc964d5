"""Purging, legal holds, and attachments that go with their parents."""

from zipfile import ZipFile

import duckdb
import lancedb
import pytest

from pincite.domain.answers import Request
from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from tests.conftest import open_pincite

SECRET = "zqvexillum"
FILES = {"deal.txt": f"The codeword is {SECRET}.", **{f"note{n}.txt": f"The codeword is old{n}." for n in range(14)}}


def files_holding(home, word):
    return [path for path in home.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower()]


@pytest.mark.parametrize("removed_before", [False, True])
def test_a_purge_leaves_the_text_nowhere_and_the_chain_whole(office_with, removed_before):
    office = office_with(FILES)
    admin, elsewhere = office.admin, open_pincite(office.home)
    admin.read("deal.txt")
    admin.search(SECRET)
    admin.mark_wrong(admin.ask(Request("What is the codeword?", scope=("deal.txt",))).trace, SECRET)
    kept = admin.ask(Request("What is the codeword?", scope=("note1.txt",)))
    vault = elsewhere.workspace.gate._vault
    everything = {document.id: None for document in elsewhere.documents()}
    assert vault.library.index.score_text(SECRET, everything, 5)
    places = {path.relative_to(office.home).parts[0] for path in files_holding(office.home, SECRET)}
    assert places >= {"library.duckdb", "index", "originals", "trace"}
    if removed_before:
        admin.remove(["deal.txt"], confirm=bool)

    assert admin.remove(["deal.txt"], confirm=bool, purge=True) == ["firm/deal.txt"]

    assert files_holding(office.home, SECRET) == []
    # Compression could hide it from a search of the bytes, so each store is asked as well.
    with duckdb.connect(office.home / "library.duckdb", read_only=True) as database:
        assert database.execute("SELECT count(*) FROM pages").fetchone() == (14,)
    table = lancedb.connect(office.home / "index").open_table(next(office.home.glob("index/text-*.lance")).stem)
    assert len(table.list_versions()) == 1
    assert len([folder for folder in office.home.glob("index/text-*.lance/_indices/*") if any(folder.iterdir())]) == 1
    verification = admin.verify_trace()
    assert verification.ok and verification.erased
    assert admin.history() == [kept]
    assert len(vault.library.index.score_text("codeword", everything, 50)) == 14


def test_a_held_document_is_not_removed_replaced_or_dropped_with_its_file(office_with):
    office = office_with({"a.txt": "First draft.", "b.txt": "Other.", "c.txt": "Third."})
    admin = office.admin
    with pytest.raises(DeniedError):
        office.user.place_hold(["a.txt"], "Dispute")
    assert admin.place_hold(["a.txt", "b.txt"], "Dispute") == ["firm/a.txt", "firm/b.txt"]
    for purge in (False, True):
        with pytest.raises(DeniedError, match="legal hold"):
            admin.remove(["firm"], confirm=bool, purge=purge)
    (office.folder / "a.txt").write_text("Second draft.")
    (office.folder / "b.txt").unlink()
    report = admin.add([office.folder], text_only=True)
    assert (report.added, report.removed) == (0, 0) and "legal hold" in report.failed[0].reason
    assert admin.read("a.txt")[1][0].text == "First draft." and len(admin.documents()) == 3
    admin.lift_hold(["firm"])
    assert admin.holds() == [] and admin.remove(["a.txt"], confirm=bool)


def test_members_are_held_removed_and_purged_with_their_archive(office_with, tmp_path):
    (tmp_path / "firm").mkdir()
    with ZipFile(tmp_path / "firm" / "box.zip", "w") as archive:
        archive.writestr("deal.txt", FILES["deal.txt"])
    office = office_with({"other.txt": "Other."})
    admin, member = office.admin, "firm/box.zip/deal.txt"
    admin.read(member)
    with pytest.raises(UsageError, match="Purge that instead"):
        admin.remove([member], confirm=bool, purge=True)
    office.policy("p, mallory, **, remove, allow", f"p, mallory, {member}, *, deny")
    with pytest.raises(DeniedError, match=r"on all of firm/box\.zip\.$"):
        office.user.remove(["box.zip"], confirm=bool)
    with pytest.raises(NotFoundError):
        office.user.records(office.user.runs()[0].id)
    admin.place_hold([member], "Dispute")
    with pytest.raises(DeniedError, match="legal hold"):
        admin.remove(["box.zip"], confirm=bool)
    admin.lift_hold([member])
    admin.remove(["box.zip"], confirm=bool, purge=True)
    assert [document.name for document in admin.documents()] == ["firm/other.txt"]
    assert files_holding(office.home, SECRET) == []
