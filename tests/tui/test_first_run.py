import subprocess
import sys
import threading

import pytest

from pincite.domain.library import Progress
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.tui.app import PinciteApp
from tests.conftest import only_the_trained_models, open_pincite
from tests.tui.driver import PATIENCE, User, workspace

pytestmark = pytest.mark.asyncio


async def test_the_first_frame_waits_for_no_heavy_library():
    heavy = "{'duckdb', 'lancedb', 'llama_cpp', 'onnxruntime', 'pymupdf', 'numpy', 'docx', 'openpyxl', 'PIL', 'casbin'}"
    script = f"import sys, pincite.tui.app; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


async def test_calls_made_together_in_a_new_process_do_not_trip_over_each_others_imports():
    script = """
import asyncio, importlib, types
from pincite.tui.session import Session

async def main(session):
    modules = ("lancedb", "lancedb.query", "lancedb.index")
    await asyncio.gather(*(session.call(lambda _, name=name: importlib.import_module(name)) for name in modules))

asyncio.run(main(Session(lambda: types.SimpleNamespace(is_remote=False))))
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


async def test_a_question_can_be_typed_while_the_library_opens(pincite):
    opened = threading.Event()
    app = PinciteApp(lambda: opened.wait(PATIENCE) and pincite)
    async with app.run_test() as pilot:
        user = User(pilot)
        await user.press(*"Hi")
        await user.sees("Opening the library", "│ Hi")
        opened.set()
        await user.sees("6 documents", "│ Hi")
    app.session.close()


async def test_an_empty_library_invites_a_folder_and_adding_lists_what_failed(tmp_path, user_folder):
    papers = user_folder / "papers"
    papers.mkdir()
    (papers / "note.md").write_text("# Note\n\nThe rent is due monthly.")
    (papers / "broken [sic].pdf").write_text("not a PDF")
    async with workspace(open_pincite(tmp_path / "home")) as user:
        await user.matches("first-run")
        await user.press("enter")
        await user.sees("▸ papers")
        await user.press("enter")
        await user.until(lambda: "▸ papers" not in user.screen)
        await user.press("enter")
        await user.sees("Added 1 document", "1 could not be read", "broken [sic].pdf: ", "1 document, 1 page")
        await user.press("f7")
        await user.sees("What adding found")
        await user.press("escape", "f8", "f3")
        await user.sees("✕ failed", "note.md", "It could not be read")


async def test_a_folder_that_does_not_exist_keeps_the_dialog_open(pincite):
    async with workspace(pincite) as user:
        await user.press("ctrl+n")
        await user.sees("Add this folder, with")
        await user.enter("/no/such/folder")
        await user.sees("There is no such folder or file.")


async def test_questions_are_answered_while_adding_and_adding_can_be_stopped(pincite):
    def endless_add(paths, on_progress, **_):
        while True:
            on_progress(Progress("reading", 1, 4, "papers/lease.pdf"))
            threading.Event().wait(0.05)

    pincite.add = endless_add
    async with workspace(pincite) as user:
        await user.press("ctrl+n")
        await user.click("Add this folder, with")
        await user.sees("Reading lease.pdf", "25%")
        assert (await user.ask("What was Harbourlight's capital expenditure in 2025?")).value == 187
        await user.press("f8")
        await user.sees("Stopped. What was read is kept")


async def test_a_missing_model_says_what_to_do(demo_home, no_models):
    async with workspace(Pincite(Workspace(demo_home))) as user:
        await user.sees("is missing", "models fetch")
        await user.enter("How many days of leave do I get?")
        await user.sees("Not answered", "is not installed")


async def test_only_the_trained_models_are_needed_for_an_answer(demo_home, tmp_path, monkeypatch):
    monkeypatch.setenv("PINCITE_MODELS", str(only_the_trained_models(tmp_path / "models")))
    async with workspace(Pincite(Workspace(demo_home))) as user:
        assert (await user.ask("What was Harbourlight's capital expenditure in 2025?")).value == 187


async def test_a_data_folder_that_cannot_be_opened_is_a_message(demo_home):
    (demo_home / "settings.toml").write_text("colour = 1")
    async with workspace(lambda: open_pincite(demo_home)) as user:
        await user.sees("`colour`")


async def test_a_broken_installation_points_to_the_doctor(pincite, demo_home):
    (demo_home / "policy.csv").unlink()
    async with workspace(pincite) as user:
        await user.until(lambda: "`pincite doctor`" in " ".join(user.screen.split()))
