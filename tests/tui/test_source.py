import pytest
from msgspec.structs import replace

from pincite.tui import page_images
from tests.tui.answers import AGREEMENT, CALCULATED, QUOTED, answering
from tests.tui.driver import workspace

pytestmark = pytest.mark.asyncio


async def test_a_click_on_a_mark_opens_its_cell_and_escape_returns(pincite):
    async with workspace(answering(pincite, CALCULATED)) as user:
        await user.ask(CALCULATED.question)
        await user.matches("calculation-small")
        await user.click("[2] [3]")
        await user.until(lambda: user.highlighted == "$2,407")
        await user.matches("source-small")
        await user.press("escape")
        await user.sees("✓ Answered")
        assert user.app.focused.id == "question"


async def test_a_citation_with_a_place_shows_it_in_the_answer_and_over_the_source(pincite):
    answer = replace(QUOTED, citations=(replace(QUOTED.citations[0], place="Clause 4.1"),))
    async with workspace(answering(pincite, answer)) as user:
        await user.ask(answer.question)
        await user.sees("supply-agreement.pdf, Clause 4.1")
        await user.press("ctrl+o")
        await user.sees(f"Clause 4.1 · {AGREEMENT}")


async def test_the_page_outline_go_to_and_find_keys(pincite):
    async with workspace(answering(pincite, QUOTED)) as user:
        await user.ask(QUOTED.question)
        await user.press("ctrl+o")
        await user.until(lambda: user.highlighted == QUOTED.citations[0].quote)
        await user.press("p")
        await user.is_told("There is no previous page.")
        await user.press("n")
        await user.sees("page 2", "8. Termination")
        assert not user.highlighted
        await user.press("o")
        await user.sees("Outline")
        await user.enter("schedule")
        await user.sees("page 3", "1.5% a month")
        await user.press("g")
        await user.enter("Section 9.2")
        await user.sees("page 2")
        await user.press("f")
        await user.enter("schedule a")
        await user.sees("2 places")
        await user.press("enter")
        await user.until(lambda: "page 3  ›" in user.screen and user.highlighted == "Schedule A")


async def test_a_page_closed_since_the_answer_shows_the_denial(pincite, deny):
    async with workspace(answering(pincite, QUOTED)) as user:
        await user.ask(QUOTED.question)
        deny(f"{AGREEMENT}#1", "read")
        await user.press("ctrl+o")
        await user.sees("The policy does not let you read page 1")
        assert "Warranty" not in user.screen


async def test_the_page_image_is_saved_where_the_terminal_cannot_draw(pincite, user_folder):
    async with workspace(answering(pincite, QUOTED)) as user:
        await user.ask(QUOTED.question)
        await user.press("ctrl+o")
        await user.until(lambda: user.highlighted)
        await user.press("i")
        await user.sees("This terminal cannot draw pictures")
        await user.press("enter")
        await user.is_told("Saved")
    assert (user_folder / "supply-agreement-page-1.png").read_bytes().startswith(b"\x89PNG")


async def test_the_page_image_is_drawn_where_the_terminal_can(pincite, monkeypatch):
    monkeypatch.setattr(page_images, "terminal_draws", lambda app: True)
    async with workspace(answering(pincite, QUOTED)) as user:
        await user.ask(QUOTED.question)
        await user.press("ctrl+o")
        await user.until(lambda: user.highlighted)
        await user.press("i")
        await user.sees("Zoom")
        picture = user.app.screen.query_one("#picture")
        assert picture.size.height == 23
        await user.press("z")
        await user.until(lambda: picture.size.height > 23)
        await user.press("escape")
        await user.sees("2. Payment")


async def test_a_tables_header_stays_in_view_as_it_scrolls(pincite):
    async with workspace(answering(pincite, CALCULATED), (80, 14)) as user:
        await user.ask(CALCULATED.question)
        await user.press("ctrl+o")
        await user.until(lambda: user.highlighted == "$297" and "Net sales" not in user.screen)
        assert user.screen.splitlines()[4].split()[:3] == ["2025", "2024", "2023"]
