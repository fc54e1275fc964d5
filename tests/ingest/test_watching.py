import tempfile
import threading
import time
from pathlib import Path

import pytest

from pincite.domain.errors import PinciteError
from pincite.ingest.watching import WatchedFolder
from pincite.service.rescans import Rescans
from pincite.system import host
from tests.conftest import open_pincite


@pytest.fixture
def watching(tmp_path, docs):
    def start(folder=docs, owner="ann"):
        (tmp_path / "home").mkdir(mode=0o700, exist_ok=True)
        settings = f"[adding]\nwatch_seconds = 0.1\n[[adding.watch]]\nfolder = '{folder}'\nowner = '{owner}'\n"
        (tmp_path / "home/settings.toml").write_text(settings)
        pincite, outcomes = open_pincite(tmp_path / "home"), []
        rescans = Rescans(threading.Event(), lambda _, outcome: outcomes.append(outcome))
        return pincite, outcomes, lambda times=2: [rescans.look(pincite.workspace) for _ in range(times)]

    return start


def names(pincite):
    return [document.name for document in pincite.documents()]


def test_a_settled_change_is_added_with_the_owners_rights_and_no_more(watching, docs):
    pincite, outcomes, look = watching()
    (docs / "a.txt").write_text("Rent is due monthly.")
    look(3)
    assert names(pincite) == [] and ["`add` right" in str(outcome) for outcome in outcomes] == [True]
    pincite.grant(["p", "ann", "docs/**", "add", "allow"])
    look(1)
    run = pincite.runs(1)[0]
    assert (names(pincite), run.user, run.command) == (["docs/a.txt"], "ann", "rescan")
    (docs / "a.txt").unlink()
    (docs / "b.txt").write_text("Rent is due weekly.")
    look(1)
    assert names(pincite) == ["docs/a.txt"]
    look(1)
    assert names(pincite) == ["docs/a.txt", "docs/b.txt"]
    (docs / "b.txt").write_text("Rent is due yearly.")
    look()
    assert pincite.search("yearly")
    rescans = sum(run.command == "rescan" for run in pincite.runs(100))
    look()
    assert sum(run.command == "rescan" for run in pincite.runs(100)) == rescans


def test_no_link_leads_out_of_a_watched_folder(watching, docs, tmp_path):
    (private := tmp_path / "private").mkdir()
    (private / "salaries.txt").write_text("Secret.")
    (docs / "own.txt").write_text("Open.")
    (docs / "file.txt").symlink_to(private / "salaries.txt")
    (docs / "folder").symlink_to(private)
    pincite, outcomes, look = watching(owner="")
    look()
    assert names(pincite) == ["docs/own.txt"]
    assert [failure.path for failure in outcomes[0].failed] == [str(docs / "file.txt"), str(docs / "folder")]
    (folder := WatchedFolder(docs)).look()
    (docs / "file.txt").replace(docs / "own.txt")
    assert (folder.piece(docs / "own.txt", 0).data, folder.sha256(docs / "own.txt")) == (b"", "")


def test_a_folder_that_cannot_be_watched_is_named(watching, tmp_path):
    for folder, cause in ((tmp_path, "overlaps the data folder"), (tmp_path / "unplugged", "not a folder")):
        _, outcomes, look = watching(folder)
        look()
        assert [cause in str(outcome) for outcome in outcomes] == [True]
    with pytest.raises(PinciteError, match="full path"):
        watching("relative")


@pytest.mark.asyncio
async def test_the_workspace_watches(watching, docs):
    from pincite.tui.app import PinciteApp

    pincite, *_ = watching(owner="")
    (docs / "a.txt").write_text("Rent is due monthly.")
    async with (app := PinciteApp(lambda: pincite)).run_test() as pilot:
        for _ in range(600):
            if told := [note.message for note in app._notifications]:
                break
            await pilot.pause(0.1)
    app.session.close()
    assert (told, names(pincite)) == ([f"{docs}: 1 added, 0 removed, 0 failed."], ["docs/a.txt"])


@pytest.mark.skipif(not host.can_serve, reason="There is no service here")
def test_the_service_watches(watching, docs, tmp_path):
    from pincite.sharing.server import Service

    pincite, *_ = watching(owner="")
    with (
        tempfile.TemporaryDirectory() as short,
        Service(tmp_path / "home", Path(short, "s"), lambda _: pincite.workspace).running(),
    ):
        (docs / "a.txt").write_text("Rent is due monthly.")
        deadline = time.monotonic() + 60
        while not names(pincite) and time.monotonic() < deadline:
            time.sleep(0.2)
    assert names(pincite) == ["docs/a.txt"]
