import pytest

from pincite.tui.amendments import Changes
from tests.matter.papers import LICENCE
from tests.tui.driver import workspace

pytestmark = pytest.mark.asyncio


async def choose(user, title, typed):
    await user.sees(title)
    await user.enter(typed)


async def test_two_drafts_are_compared_and_the_timeline_opens_a_source(pincite, tmp_path):
    async with workspace(pincite) as user:
        await user.press("f10")
        await user.sees("Press c")
        await user.press("c")
        await choose(user, "The old version", "v1")
        await choose(user, "The new version", "v2")
        await user.sees("3 changes")
        await user.press("down")
        await user.sees("£90,000→20,000")
        assert any(style.strike for style in user.styled("90,000"))
        await user.press("x")
        await choose(user, "Save the redline", str(tmp_path / "redline.docx"))
        await user.until((tmp_path / "redline.docx").exists)
        await user.press("f12")
        await user.enter("pallets")
        await user.sees("3 events", "2020-03-06  Bo Finch")
        await user.press("enter")
        await user.until(lambda: user.highlighted == "We offer £4,000 for the lost pallets.")


async def test_the_source_marks_an_amended_clause_and_shows_its_history(pincite, chat, tmp_path):
    chat.replies["kind"] = "clause"
    async with workspace(pincite) as user:
        answer = await user.ask("What does clause 3.1 of the licence say?")
        await user.app.ask.conversation.run_action("save_thread")
        await choose(user, "A memo of this thread", "Orla licence")
        await choose(user, "Save the thread", str(tmp_path / "memo.md"))
        await user.until((tmp_path / "memo.md").exists)
        assert "Matter: Orla licence" in (tmp_path / "memo.md").read_text() and answer.citations[1].document == LICENCE
        await user.press("ctrl+o", "2")
        await user.sees("▼ 3.1: words replaced, from 2018-01-09, by first.md")
        await user.press("h")
        await user.sees("How this page was amended", "£10,000→12,500")


async def test_a_link_is_undone_in_the_library_and_key_dates_are_saved(pincite, tmp_path):
    async with workspace(pincite) as user:
        await user.press("f3")
        await user.sees("first.md")
        await user.press("l")
        await choose(user, "What does first.md amend?", "nothing")
        await user.is_told("The link is saved.")
        await user.press("f12", "down", "k")
        await user.sees("2090-05-31, in ", " days: the last day for notice under clause 3.1", "2016-06-01 the start")
        await user.press("escape")
        await choose(user, "Save them for a calendar", str(tmp_path / "dates.ics"))
        await user.until((tmp_path / "dates.ics").exists)


async def test_a_change_is_rejected_and_the_conformed_copy_saved(pincite, tmp_path):
    async with workspace(pincite) as user:
        await user.press("f3")
        await user.sees("first.md")
        await user.press("m")
        await user.sees("How licence.md was amended", "three→six")
        await user.press("r")
        await user.sees("rejected it.")
        await user.press("c")
        await user.sees("How the whole clause reads")
        await user.press("tab", "enter")
        await user.until(lambda: pincite.amendments(LICENCE).changes[0].decision.ruling == "corrected")
        await user.sees("corrected by")
        await user.press("x")
        await choose(user, "Save the conformed copy", str(tmp_path / "copy.docx"))
        await user.until((tmp_path / "copy.docx").exists)


async def test_the_chat_model_s_suggestion_becomes_a_person_s_correction(pincite, chat, tmp_path):
    (tmp_path / "yard").mkdir()
    made = "is made on 1 May {} between Wren Limited and Kite Limited."
    (tmp_path / "yard/a.md").write_text(
        f"# Haulage Deed\n\nIt {made.format(2020)}\n\n1.1 Wren may leave on 5 days' notice."
    )
    (tmp_path / "yard/b.md").write_text(
        f"# Amendment to Haulage Deed\n\nThis Amendment {made.format(2021)}\n\n"
        "1. Clause 1.1 of the agreement is amended so that Wren must give 9 days' notice."
    )
    pincite.add([tmp_path / "yard"], text_only=True)
    chat.replies["change"] = "A"
    async with workspace(pincite) as user:
        user.app.push_screen(Changes(user.app.session, pincite.amendments("yard/a.md")))
        await user.sees("not applied")
        await user.press("s")
        await user.sees("The chat model suggests this", "5→9 days", "Save")
        await user.press("tab", "enter")
        await user.sees("corrected by")
    assert pincite.amendments("yard/a.md").text[-1] == "1.1 Wren may leave on 9 days' notice."
