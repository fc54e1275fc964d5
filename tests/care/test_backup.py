import gzip
import io
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite.domain.answers import Request
from pincite.domain.audit import TraceQuery
from pincite.domain.errors import DeniedError, StoreError
from pincite.domain.reviews import Column
from pincite.domain.system import Account
from pincite.gate.library.restoring import is_backed_up
from pincite.service.api import Pincite
from pincite.system import host
from pincite.trace import writer
from tests.conftest import open_pincite

CAPEX = Request("What was Harbourlight's capital expenditure in 2025?")
CONTRACT = "library/contracts/supply-agreement.pdf"
MADE = Column("made", "date", "On what date was the agreement made?")


def backup_of(pincite):
    pieces = []
    pincite.backup(pieces.append)
    return b"".join(pieces)


def restore(pincite, data):
    file = io.BytesIO(data)
    return pincite.restore(lambda: file.read(5000))


def repacked(data, change):
    """The same archive, with `change` applied to its files by name."""
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        files = {member.name: tar.extractfile(member).read() for member in tar}
    change(files)
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return out.getvalue()


def test_a_restored_folder_gives_the_same_answers_and_a_trace_that_verifies(pincite, demo_home, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 4000)
    (demo_home / "settings.toml").write_text("[ranking]\ncandidate_pages = 2\n")
    pincite.grant(["p", "bob", "library/people/**", "*", "allow"])
    pincite.decide(MADE, CONTRACT, "corrected", value="2024-03-04")
    pincite.place_hold([CONTRACT], "Dispute")
    before, pin = pincite.ask(CAPEX), pincite.checkpoint()
    # Neither of these is restarted: each stands for a process that was running during the restore.
    restorer, bystander = open_pincite(tmp_path / "new"), open_pincite(tmp_path / "new")
    assert bystander.documents() == []

    restored = restore(restorer, backup_of(pincite))

    assert (restored.backup.documents, restored.warnings) == (6, ())
    assert bystander.documents() == pincite.documents()
    after = open_pincite(tmp_path / "new")
    assert after.workspace.settings.ranking.candidate_pages == 2
    answer = after.ask(CAPEX)
    assert (answer.answer, answer.citations, answer.value) == (before.answer, before.citations, 187)
    assert after.history()[1] == before
    assert after.review([MADE], scope=[CONTRACT])[0].value == "2024-03-04"
    assert after.holds() == pincite.holds()
    assert after.page_image(CONTRACT, 1) == pincite.page_image(CONTRACT, 1)
    assert len(open_pincite(tmp_path / "new", acting_as="bob").documents()) == 1
    assert after.verify_trace([pin], pincite.public_key()).ok
    assert [run.outcome for run in after.runs(100) if run.command == "restore"] == ["done"]


def test_the_library_stays_in_use_while_a_backup_is_written(pincite, demo_home, tmp_path):
    other, pieces, waits = open_pincite(demo_home), [], []
    with ThreadPoolExecutor() as pool:

        def write(piece):
            if not pieces:
                assert other.ask(CAPEX).value == 187
                other.decide(MADE, CONTRACT, "corrected", value="2024-03-04")
                waits.append(pool.submit(other.remove, ["handbook.md"], confirm=bool))
            pieces.append(piece)

        pincite.backup(write)
        assert waits[0].result() == ["library/people/handbook.md"]
    copy = open_pincite(tmp_path / "new")
    restore(copy, b"".join(pieces))
    assert "27 days" in copy.read("handbook.md")[1][0].text
    found = {each.check: each.status for each in copy.examine(quick=True)}
    assert found["originals"] == found["index"] == "ok"
    assert copy.verify_trace().ok


def test_a_backup_needs_admin_and_every_page_and_is_traced(pincite):
    me, pieces = host.current_account().name, []
    pincite.grant(["p", "bob", "**", "*", "allow"])
    bob = Pincite(pincite.workspace, account=Account("bob"))
    for call in (lambda: bob.backup(pieces.append), lambda: bob.restore(bytes), bob.rebuild_index, bob.examine):
        with pytest.raises(DeniedError, match="admin"):
            call()
    for target, action in ((f"{CONTRACT}#2", "read"), (CONTRACT, "see:amount"), (CONTRACT, "export"), (CONTRACT, "*")):
        pincite.grant(["p", me, target, action, "deny"])
        with pytest.raises(DeniedError, match="every page") as refusal:
            pincite.backup(pieces.append)
        assert "supply" not in str(refusal.value)
        pincite.revoke(["p", me, target, action, "deny"])
    assert not pieces
    backup_of(pincite)
    (found,) = pincite.search_trace(TraceQuery(document=CONTRACT, page=2, tool="backup"))
    assert (found.event, found.user) == ("release", me)


def test_a_damaged_backup_is_refused_and_changes_nothing(pincite, tmp_path):
    data = backup_of(pincite)
    damaged = [
        (b"", "not a Pincite backup"),
        (b"%PDF-1.7" * 100, "not a Pincite backup"),
        (gzip.compress(b"notes" * 500), "not a Pincite backup"),
        (data[: len(data) // 2], "cut short"),
        (data[:-3], "cut short"),
        (data[:-6] + bytes([data[-6] ^ 1]) + data[-5:], "damaged"),
        (data[:9000] + b"spoilt!!" * 64 + data[9512:], "damaged"),
        (repacked(data, lambda files: files.update({"policy.csv": b"g, eve, admin"})), "policy.csv is altered"),
        (repacked(data, lambda files: files.pop("library.duckdb")), "library.duckdb is missing"),
        (repacked(data, lambda files: files.pop("pincite-checksums.json")), "before its checksums"),
        (repacked(data, lambda files: files.update({"index/../../x": b""})), "no part of a data folder"),
        (repacked(data, lambda files: files.update({"pincite-backup.json": b'{"format": 9}'})), "Upgrade"),
    ]
    new = open_pincite(tmp_path / "new")
    key = new.public_key()
    for archive, cause in damaged:
        with pytest.raises(StoreError, match=cause):
            restore(new, archive)
    assert (new.documents(), new.public_key()) == ([], key)
    assert not [*tmp_path.glob("new/.restoring"), *tmp_path.glob("new/before-*"), *tmp_path.glob("**/x")]


def test_a_restore_keeps_what_it_replaces_and_warns_of_a_policy_without_the_caller(pincite, demo_home, tmp_path):
    (demo_home / "policy.csv").write_text("g, carol, admin\n")
    data = backup_of(Pincite(pincite.workspace, account=Account("carol")))
    home = tmp_path / "new"
    new = open_pincite(home)
    new.grant(["g", "dave", "staff"])
    (home / "glossary.toml").write_text("# ours\n")
    chain = (home / "trace/000000000001.jsonl").read_bytes()

    restored = restore(new, data)

    kept = home / restored.kept
    assert "dave" in (kept / "policy.csv").read_text()
    assert (kept / "glossary.toml").exists() and not (home / "glossary.toml").exists()
    assert (kept / "trace/000000000001.jsonl").read_bytes().startswith(chain)
    assert "does not make" in restored.warnings[0]
    assert new.documents() == []


def test_every_file_of_a_used_folder_is_backed_up_or_known_to_be_disposable(pincite, demo_home):
    pincite.ask(CAPEX)
    pincite.runs()
    names = [path.relative_to(demo_home).as_posix() for path in demo_home.rglob("*") if path.is_file()]
    left_out = {name for name in names if not is_backed_up(name) and not name.endswith(".lock")}
    assert left_out == {".generation", "library.stamp", "trace/index-1.sqlite"}


def test_the_commands(cli, demo_home, tmp_path, monkeypatch):
    file, notes = tmp_path / "monday.backup", tmp_path / "notes.txt"
    notes.write_text("Mine.")
    for place, cause in ((notes, "not a backup"), (tmp_path, "not a file"), (demo_home / "b", "inside the data")):
        status, _, error = cli("backup", place, "--unencrypted")
        assert status == 2 and cause in error
    assert cli("backup", file, "--unencrypted", "--as", "bob")[0] == 4
    assert not file.exists() and not list(tmp_path.glob(".*"))
    assert cli("backup", file, "--unencrypted")[0] == 0
    status, report, _ = cli("backup", file, "--unencrypted", "--json")
    assert (status, report["documents"], report["bytes"]) == (0, 6, file.stat().st_size)
    assert (file.stat().st_mode & 0o777, notes.read_text()) == (0o600, "Mine.")
    listing = cli("list", "--json")[1]
    status, _, error = cli("restore", file)
    assert status == 1 and "already holds documents" in error

    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "new"))
    assert "No such file" in cli("restore", tmp_path / "absent")[2]
    assert cli("restore", file, "--json")[1]["documents"] == 6
    assert cli("list", "--json")[1] == listing
    assert cli("trace", "verify")[0] == 0
