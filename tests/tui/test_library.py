import pytest

from tests.conftest import open_pincite
from tests.tui.answers import QUOTED, REPORT
from tests.tui.driver import WIDE, workspace

pytestmark = pytest.mark.asyncio


async def filter_library(user, words):
    await user.press("f3")
    await user.sees("handbook.md")
    await user.press("f")
    await user.enter(words)
    await user.sees("1 of 6 files")


async def test_a_document_is_found_read_and_asked_within(pincite):
    requests = []
    pincite.ask = lambda request, **_: requests.append(request) or QUOTED
    async with workspace(pincite) as user:
        await user.press("f3")
        await user.matches("library-small")
        await filter_library(user, "hblm annual")
        await user.press("enter")
        await user.sees("navigation lights")
        await user.press("escape", "q")
        await user.sees("In annual-report-2025.pdf")
        await user.ask("How many employees?")
    assert requests[0].scope == (REPORT,)


async def test_a_wrong_card_is_corrected(pincite):
    async with workspace(pincite, WIDE) as user:
        await filter_library(user, "annual-report")
        await user.press("c")
        await user.sees("Correct the card")
        await user.press("tab", "tab")
        user.app.focused.value = "Quayside Ltd"
        await user.press("tab", "tab", "tab")
        await user.enter("soon")
        await user.sees("The fiscal year must look like 2025")
        await user.enter("2024")
        await user.sees("annual report · Quayside Ltd · HBLM · FY2024")
    card = pincite.documents([REPORT])[0].card
    assert (card.parties, card.fiscal_year) == (("Quayside Ltd",), 2024)


async def test_removing_asks_first_and_a_rescan_finds_new_files(tmp_path):
    papers = tmp_path / "papers"
    papers.mkdir()
    for name in ("a[1].md", "a1.md"):
        (papers / name).write_text(f"# Note {name}\n\nThe rent is due monthly.")
    pincite = open_pincite(tmp_path / "home")
    pincite.add([papers], text_only=True)
    async with workspace(pincite) as user:
        await user.press("f3")
        await user.sees("2 files")
        await user.press("down", "x")
        await user.sees("Remove papers/a[1].md")
        await user.press("enter")
        assert len(pincite.documents()) == 2
        await user.press("x")
        await user.sees("Remove papers/a[1].md")
        await user.press("y")
        await user.sees("1 file")
        assert [document.name for document in pincite.documents()] == ["papers/a1.md"]
        (papers / "b.md").write_text("# New\n\nA new note.")
        await user.press("r")
        await user.sees("Added 2 documents", "1 unchanged", "b.md")
        await user.press("X")
        await user.sees("the 3 files of papers")
        await user.press("y")
        await user.sees("The library is empty")
