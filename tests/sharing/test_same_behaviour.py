"""A command cannot tell the service from a data folder of its own."""

import inspect
import json
import os
import zipfile

import pytest
from msgspec.structs import replace

from pincite.domain.answers import Request, Routed
from pincite.domain.errors import CancelledError, UsageError
from pincite.domain.reviews import Column
from pincite.service.api import Pincite
from pincite.service.protocol import Client
from pincite.sharing.client import RemotePincite, open_pincite
from pincite.sharing.methods import METHODS
from tests.tui.driver import workspace

FIGURE = "What was Harbourlight's net income in 2024?"


def test_both_clients_have_every_call_of_the_protocol_and_no_other():
    def calls(kind):
        return {name for name, _ in inspect.getmembers(kind, inspect.isfunction) if not name.startswith("_")}

    assert calls(Pincite) == calls(RemotePincite) == calls(Client)
    assert calls(Client) - METHODS.keys() == {"add", "evaluate", "export_trace"}  # These open the caller's files.
    for name in calls(Client):
        declared, remote = (list(inspect.signature(getattr(k, name)).parameters) for k in (Client, RemotePincite))
        assert declared[1:] == remote[1:], name


def test_commands_print_the_same_and_end_with_the_same_status(cli, remote, monkeypatch):
    name = next(document.name for document in remote.documents() if document.pages > 2)
    remote.grant(["p", "ann", "**", "search", "allow"])
    remote.place_hold([name], "Dispute")
    run = remote.ask(Request(FIGURE)).trace
    commands = [
        (0, "list", "--json"),
        (0, "list", "--failed"),
        (0, "search", "net income", "--limit", 3, "--skip", f"{name}#1", "--json"),
        (0, "open", name, "--json"),
        (0, "navigate", name, "2"),
        (0, "read", name, "--json"),
        (0, "grep", "income", "--json"),
        (0, "terms", "income", "--json"),
        (0, "amendments", "supply-agreement.pdf", "--as-of", "2025-12-31", "--json"),
        (0, "compare", "supply-agreement.pdf", "supply-amendment-1.pdf", "--json"),
        (0, "timeline", "--json"),
        (0, "dates", "--json"),
        (0, "policy", "check", "--json"),
        (0, "policy", "explain", "ann", "read", name),
        (0, "policy", "who", name, "--json"),
        (0, "policy", "grant", "ann", "search", "**"),
        (0, "hold", "list"),
        (0, "trace", "show", run),
        (0, "trace", "recheck", run),
        (0, "trace", "key"),
        (1, "read", "nothing.pdf"),
        (1, "read", name, "--page", 10**30),
        (2, "grep", "(?<=a)b", "--regex"),
        (2, "remove", name),
        (4, "remove", name, "--yes"),
        (4, "read", name, "--as", "ann", "--json"),
        (4, "trace", "verify", "--as", "ann"),
    ]
    served = [cli(*command) for _, *command in commands]
    assert [status for status, *_ in served] == [status for status, *_ in commands]
    monkeypatch.delenv("PINCITE_SOCKET")
    assert not open_pincite().is_remote
    assert served == [cli(*command) for _, *command in commands]


def test_an_answer_and_its_events_arrive_whole(remote, pincite, chat):
    theirs, ours = [], []
    answer = remote.ask(Request(FIGURE), on_event=theirs.append)
    local = pincite.ask(Request(FIGURE), on_event=ours.append)
    assert answer.outcome == "answered" and replace(answer, trace=local.trace, usage=local.usage) == local
    assert list(map(type, theirs)) == list(map(type, ours)) and Routed in map(type, theirs)
    assert remote.history() == [local, answer]
    cited = answer.citations[0]
    assert remote.page_image(cited.document, cited.page) == pincite.page_image(cited.document, cited.page)
    chat.replies["whole_question"] = FIGURE.replace("2024", "2023")
    assert "2023" in remote.whole_question("and in 2023?", FIGURE)


def test_a_review_reports_progress_and_takes_decisions(remote):
    column, seen = Column("law", "yes_no", "Is there a governing law?"), []
    scope = [document.name for document in remote.documents()[:2]]
    cells = remote.review([column], scope=scope, on_progress=seen.append)
    assert [progress.cell for progress in seen] == cells and len(cells) == 2
    assert remote.decide(column, cells[0].document, "flagged", comment="Check").decision.comment == "Check"


def test_adding_sends_only_what_changed_and_reports_the_callers_paths(cli, remote, tmp_path, monkeypatch):
    folder = tmp_path / "notes"
    folder.mkdir()
    monkeypatch.setattr("pincite.ingest.handover.PIECE_BYTES", 64)
    (folder / "kept.txt").write_text("Lantern. " * 20 + "Wick.")
    (folder / "gone.txt").write_text("Anchor.")
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("Espresso.")
    (folder / "bad.pdf").write_bytes(b"%PDF-1.7 nothing")
    with zipfile.ZipFile(folder / "box.zip", "w") as archive:
        archive.writestr("inner.txt", "Compass.")
    status, report, _ = cli("add", folder, tmp_path / "missing", "--text-only", "--json")
    assert (status, report["added"]) == (1, 5)
    assert {failure["path"] for failure in report["failed"]} == {str(folder / "bad.pdf"), str(tmp_path / "missing")}
    assert len(remote.grep("Wick|Espresso|Compass", scope=["notes"])) == 3

    for name in ("gone.txt", "bad.pdf", "box.zip"):
        (folder / name).unlink()
    monkeypatch.delattr("pincite.ingest.handover.OwnFiles.fetch")
    monkeypatch.setattr("pincite.ingest.handover.OwnFiles.piece", lambda *_: pytest.fail("Sent again"))
    stages = []
    again = remote.add([folder], text_only=True, on_progress=lambda progress: stages.append(progress.stage))
    assert (again.added, again.unchanged, again.removed, stages) == (0, 2, 4, ["reading", "indexing"])


def test_a_callback_that_raises_stops_the_work_and_is_raised_to_the_caller(remote, tmp_path):
    def refuse(_):
        raise UsageError("Not now.")

    def stop(_):
        raise CancelledError

    before = remote.documents()
    with pytest.raises(UsageError, match="Not now"):
        remote.remove(["library"], confirm=refuse)
    assert remote.remove(["library"], confirm=lambda names: False) == []
    (tmp_path / "new.txt").write_text("New.")
    with pytest.raises(CancelledError):
        remote.add([tmp_path / "new.txt"], on_progress=stop)
    assert [run.outcome for run in remote.runs(3)] == ["cancelled"] * 3
    # The service does not wait for a report of progress to be taken, so the stop may come after the file is in.
    assert [document for document in remote.documents() if not document.name.endswith("new.txt")] == before
    assert remote.remove([before[0].name], confirm=bool) == [before[0].name]


def test_the_client_writes_exports_and_results(cli, remote, tmp_path):
    assert cli("trace", "export", tmp_path / "pack.zip")[0] == cli("trace", "verify", tmp_path / "pack.zip")[0] == 0
    assert cli("trace", "export", tmp_path / "report.CSV", "--tool", "add")[0] == 0
    assert "add" in (tmp_path / "report.CSV").read_text()
    assert cli("trace", "search", "report.CSV", "--json")[1]
    status, _, errors = cli("trace", "export", tmp_path / "nowhere" / "pack.zip")
    assert status == 1 and "No such file" in errors

    answer = remote.ask(Request(FIGURE))
    cases = remote.mark_wrong(answer.trace, str(answer.value))
    assert cli("eval", cases, "--out", tmp_path / "results.jsonl")[0] == 0
    assert json.loads((tmp_path / "results.jsonl").read_text())["verdict"] == "right"


def test_a_backup_leaves_and_returns_through_the_socket(cli, demo_home, address, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("PINCITE_SOCKET", str(address))
    with serve(demo_home):
        listed = cli("list", "--json")
        assert cli("backup", tmp_path / "backup.tar.gz", "--unencrypted")[0] == 0
    with serve(tmp_path / "new-home"):
        assert cli("list", "--json")[1] == []
        assert cli("restore", tmp_path / "backup.tar.gz")[0] == 0
        assert cli("list", "--json") == listed
        checks = cli("doctor", "--rebuild-index", "--text-only", "--quick", "--json")[1]["checks"]
        assert {check["check"]: check["status"] for check in checks}["index"] == "ok"
        assert cli("trace", "verify")[0] == 0


def test_an_agent_has_its_tools(remote):
    remote.admit_agent()
    assert json.loads(remote.call_tool("ask", {"question": FIGURE}))["outcome"] == "answered"


def test_changed_settings_apply_to_the_next_call(cli, remote, demo_home):
    (demo_home / "settings.toml").write_text("[models]\nchatt = 'x'\n")
    status, _, errors = cli("list")
    assert status == 1 and "chatt" in errors
    (demo_home / "settings.toml").write_text(f"[models]\nserver = 'unix:{demo_home.parent}/m'\n")
    assert remote.site.model_server == f"unix:{demo_home.parent}/m"


@pytest.mark.asyncio
async def test_the_workspace_answers_and_names_the_model_server(remote, demo_home):
    async with workspace(open_pincite) as user:
        assert "Model server" not in user.screen
        (demo_home / "settings.toml").write_text(f"[models]\nserver = 'unix:{demo_home.parent}/m'\n")
        assert (await user.ask(FIGURE)).outcome == "answered"
        await user.sees("Model server: unix:/")
