"""What a run that was cut short leaves behind, and the way back in after the policy is lost."""

import errno
import subprocess
import sys
from email.message import EmailMessage

import pytest

from pincite.domain.audit import TraceQuery
from pincite.domain.errors import DeniedError, PolicyError, StoreError
from pincite.store.library import Library
from pincite.system import host
from tests.conftest import open_pincite
from tests.gate.test_removal import SECRET, files_holding

DIE_AT = """
import os, signal, sys
from pincite.cli.main import main
from pincite.store.library import Library
setattr(Library, sys.argv[1], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[2:])
"""


@pytest.fixture
def office(office_with, monkeypatch):
    office = office_with({"deal.txt": f"The codeword is {SECRET}.", "menu.txt": "Soup."})
    office.admin.read("deal.txt")
    monkeypatch.setenv("PINCITE_HOME", str(office.home))
    return office


def killed(method, *arguments):
    assert subprocess.run([sys.executable, "-c", DIE_AT, method, *map(str, arguments)]).returncode == -9


def findings(pincite):
    return {each.check: each for each in pincite.examine(quick=True) if each.status == "failed"}


def test_a_killed_purge_is_finished_by_the_next_run_of_any_user(office):
    killed("shed_deleted", "remove", "deal.txt", "--purge", "--yes")
    assert files_holding(office.home, SECRET)

    assert office.user.documents() == []

    assert files_holding(office.home, SECRET) == []
    assert [run.outcome for run in office.admin.runs() if run.command == "finish purge"] == ["done"]
    assert office.admin.verify_trace().ok


def test_a_purge_on_a_full_disk_says_so_until_it_is_finished(office, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Library, "shed_deleted", full)
        with pytest.raises(StoreError, match=r"purge is unfinished.*No space left"):
            office.admin.remove(["deal.txt"], confirm=bool, purge=True)
        assert "still on disk" in findings(office.admin)["purge"].message
        assert [document.name for document in office.admin.documents()] == ["firm/menu.txt"]
        with pytest.raises(StoreError, match="purge is unfinished"):
            office.admin.backup(len)
    assert "purge" not in findings(open_pincite(office.home))
    assert files_holding(office.home, SECRET) == []


def test_a_killed_add_leaves_no_attachment_past_the_next_run(office, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    message = EmailMessage()
    message.add_attachment(b"The plan is zqcolophon.", maintype="text", subtype="plain", filename="plan.txt")
    (office.folder / "mail.eml").write_bytes(bytes(message))

    killed("put", "add", office.folder, "--text-only")

    assert files_holding(office.home, "zqcolophon") and not list(temporary.iterdir())
    office.admin.documents()
    assert files_holding(office.home, "zqcolophon") == []


@pytest.mark.parametrize("left", [b"", b"# nothing\r\n", None], ids=["empty", "comments", "missing"])
def test_the_owner_recovers_a_lost_policy_with_its_denies(office, cli, left):
    office.admin.grant(["p", "mallory", "**", "*", "allow"])
    office.admin.grant(["p", "mallory", "deal.txt", "*", "deny"])
    policy = office.home / "policy.csv"
    before = policy.read_bytes()
    policy.unlink() if left is None else policy.write_bytes(left)

    status, _, error = cli("list")
    assert status == 1 and "policy recover" in error and "No documents" not in error
    assert "policy recover" in findings(office.admin)["policy"].remedy
    with pytest.raises(DeniedError, match="owns the data folder"):
        office.user.recover_policy()

    assert cli("policy", "recover")[0] == 0

    assert policy.read_bytes() == before
    assert [document.name for document in office.user.documents()] == ["firm/menu.txt"]
    (record,) = office.admin.search_trace(TraceQuery(tool="policy recover", event="policy"))
    assert record.user == host.current_account().name and "p, mallory, firm/deal.txt, *, deny" in record.facts["added"]
    assert cli("policy", "recover", "--json")[1] == {"added": []}


def test_the_owner_gets_back_into_a_policy_that_has_no_administrator(office):
    (office.home / "policy.csv").write_text("p, mallory, **, *, allow\n")
    assert "policy recover" in findings(office.admin)["policy"].remedy
    assert office.admin.recover_policy().added == (f"g, user:{host.current_account().name}, admin",)
    assert len(office.admin.documents()) == len(office.user.documents()) == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [("p, mallory, firm/deal.txt, raed, deny", "line 1"), ("p, *, **, admin, deny", "Denied by line 1")],
)
def test_recovery_drops_no_line_that_may_close_something(office, line, cause):
    (office.home / "policy.csv").write_text(line)
    with pytest.raises(PolicyError, match=cause):
        office.admin.recover_policy()
    assert (office.home / "policy.csv").read_text() == line
