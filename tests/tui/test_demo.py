"""A bundle's first run offers the fictional library."""

import pytest

from pincite.service import demo
from tests.conftest import open_pincite
from tests.tui.driver import workspace


@pytest.fixture
def bundled(monkeypatch, demo_folder):
    monkeypatch.setattr(demo, "SOURCE", demo_folder)


@pytest.mark.asyncio
async def test_one_key_leads_from_an_empty_workspace_to_a_cited_answer(bundled, tmp_path):
    async with workspace(open_pincite(tmp_path / "home")) as user:
        await user.sees("Try a fictional library")
        await user.press("f9")
        await user.sees("$187 million", "annual-report-2025.pdf")


def test_the_command_answers_and_leaves_the_users_changes_alone(bundled, cli, tmp_path, user_folder, monkeypatch):
    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "home"))
    (edited := user_folder / "Pincite demo/people/handbook.md").parent.mkdir(parents=True)
    edited.write_text("My own notes.")
    assert "pincite demo" in cli("list")[2]
    status, answer, _ = cli("demo", "--json")
    assert (status, answer["value"], edited.read_text()) == (0, 187, "My own notes.")
    assert answer["usage"]["prompt_tokens"] == 0  # A bundle may have no chat model.
    assert answer["citations"][0]["document"] == "Pincite demo/finance/annual-report-2025.pdf"
    assert cli("remove", "Pincite demo", "--yes")[0] == 0 and cli("list", "--json")[1] == []


def test_a_checkout_is_pointed_to_make_demo(cli, demo_home):
    status, _, error = cli("demo")
    assert status == 1 and "make demo" in error
