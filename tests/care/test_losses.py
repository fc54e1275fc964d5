"""A database that is missing, older or another folder's is a failure, and nothing is swept."""

import io
import shutil
from pathlib import Path

import pytest

from pincite.domain.errors import DeniedError, StoreLostError, UsageError
from pincite.domain.system import Account
from pincite.service.api import Pincite
from tests.conftest import open_pincite

HELD = "firm/held.txt"


class Folder:
    """A library with a held document whose file is gone, and copies of the data folder from before and after."""

    def __init__(self, root):
        self.home, self.files, self.earlier = root / "home", root / "firm", root / "earlier"
        self.files.mkdir()
        self.running = open_pincite(self.home)
        (self.files / "first.txt").write_text("First.")
        self.add(self.running)
        shutil.copytree(self.home, self.earlier)
        (self.files / "held.txt").write_text("Evidence.")
        self.add(self.running)
        self.running.place_hold([HELD], "Dispute")
        (self.files / "held.txt").unlink()
        self.running.backup((backup := io.BytesIO()).write)
        self.backup, self.database = backup.getvalue(), (self.home / "library.duckdb").read_bytes()

    def add(self, pincite):
        return pincite.add([self.files], text_only=True)

    def originals(self):
        return {path.read_text() for path in self.home.glob("originals/*")}


def deleted(folder):
    (folder.home / "library.duckdb").unlink()


def deleted_with_its_notes(folder):
    for path in (*folder.home.glob("library.*"), folder.home / ".generation"):
        path.unlink()


def older(folder):
    shutil.copy(folder.earlier / "library.duckdb", folder.home)


def older_with_its_notes(folder):
    for path in (*folder.earlier.glob("library.*"), folder.earlier / ".generation"):
        shutil.copy(path, folder.home)


def foreign(folder):
    open_pincite(other := folder.home.with_name("other")).documents()
    shutil.copy(other / "library.duckdb", folder.home)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.mark.parametrize("loss", [deleted, deleted_with_its_notes, older, older_with_its_notes, foreign])
def test_a_lost_database_is_a_failure_that_says_to_restore_and_nothing_is_swept(folder, loss):
    loss(folder)
    for pincite in (folder.running, open_pincite(folder.home)):
        store = next(each for each in pincite.examine(quick=True) if each.check == "store")
        assert store.status == "failed" and "restore" in store.message and "pincite restore" in store.remedy
        changes = [lambda p: folder.add(p), lambda p: p.backup(len), Pincite.rebuild_index]
        changes.append(lambda p: p.remove(["firm"], confirm=bool, purge=True))
        # With its notes it passes for whole until it is held against the trace, which only changes and `doctor` do.
        for call in changes + [Pincite.documents, Pincite.holds] * (loss is not older_with_its_notes):
            with pytest.raises(StoreLostError, match="restore"):
                call(pincite)
        assert pincite.verify_trace().ok and pincite.runs()
    assert folder.originals() == {"First.", "Evidence."}

    (folder.home / "library.duckdb").write_bytes(folder.database)
    assert [hold.document for hold in folder.running.holds()] == [HELD]


def test_the_trace_shows_no_text_while_the_denies_that_follow_content_are_unknown(folder):
    folder.running.read(HELD)
    run = folder.running.runs()[0].id
    assert "Evidence" in repr(folder.running.records(run))
    deleted(folder)
    assert (records := folder.running.records(run)) and "Evidence" not in repr(records)


def test_a_backup_restores_over_a_missing_database_and_keeps_what_was_left(folder):
    deleted(folder)
    restored = folder.running.restore(io.BytesIO(folder.backup).read)
    assert [hold.document for hold in folder.running.holds()] == [HELD]
    assert len(list(Path(restored.kept).glob("originals/*"))) == 2
    folder.add(folder.running)
    assert folder.originals() == {"First.", "Evidence."}


@pytest.mark.parametrize("loss", [deleted, older, older_with_its_notes])
def test_without_a_backup_an_administrator_accepts_the_loss_and_keeps_the_originals(folder, loss):
    pincite = folder.running
    with pytest.raises(UsageError, match="no loss"):
        pincite.accept_loss()
    loss(folder)
    with pytest.raises(DeniedError):
        Pincite(pincite.workspace, account=Account("bob")).accept_loss()

    accepted = pincite.accept_loss()

    assert accepted.holds == (HELD,) and HELD in accepted.documents
    folder.add(pincite)
    assert [document.name for document in pincite.documents()] == ["firm/first.txt"]
    assert "Evidence." in {path.read_text() for path in Path(accepted.kept).iterdir()}
    assert next(each.status for each in pincite.examine() if each.check == "store") == "ok"
