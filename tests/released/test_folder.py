"""`0cf2152.home.tar.xz` is a whole data folder as that commit left it, with what it got wrong.

Its administrator alice denied bob `firm/merger.txt`, which then became `notes.txt`. She held `lease.txt`, purged
`draft.txt`, and began a purge of `leak.txt` that was cut short after the document had been unlisted.
"""

import tarfile
from pathlib import Path

import pytest

from pincite import Account, Pincite, StoreLostError
from tests.conftest import open_pincite
from tests.gate.test_removal import files_holding


@pytest.fixture
def home(tmp_path):
    with tarfile.open(Path(__file__).with_name("0cf2152.home.tar.xz")) as tar:
        tar.extractall(tmp_path, filter="data")
    return tmp_path / "home"


def test_it_opens_whole_and_what_it_left_open_is_closed(home, tmp_path):
    assert files_holding(home, "zqleak")
    alice = open_pincite(home, account=Account("alice"))
    bob = Pincite(alice.workspace, account=Account("bob"))

    assert [document.name for document in alice.documents()] == ["firm/lease.txt", "firm/notes.txt"]
    assert [document.name for document in bob.documents()] == ["firm/lease.txt"]
    assert [hit.document for hit in alice.search("zqmerger")] == ["firm/notes.txt"]
    assert [(hold.document, hold.reason) for hold in alice.holds()] == [("firm/lease.txt", "Dispute")]
    assert files_holding(home, "zqleak") == [] and alice.verify_trace().ok
    found = {each.check: each.status for each in alice.examine()}
    assert {found[check] for check in ("store", "originals", "index", "trace")} == {"ok"}

    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "again.txt").write_text("The draft says zqdraft.")
    assert "purged" in alice.add([tmp_path / "more"], text_only=True).notices[-1]


def test_the_loss_of_its_database_is_noticed_before_it_was_ever_opened_here(home):
    for path in home.glob("library.*"):
        path.unlink()
    with pytest.raises(StoreLostError, match="documents missing: 2, holds missing: 1"):
        open_pincite(home, account=Account("alice")).documents()
