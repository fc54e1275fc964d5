import threading

import pytest
from msgspec.structs import replace

from pincite.domain.answers import Citation, EvidenceFound, Moved, Routed, Usage
from pincite.domain.library import Hit, Passage
from pincite.tui import themes
from tests.tui.answers import AGREEMENT, CALCULATED, DECLINED, QUOTED, answering
from tests.tui.driver import SMALL, WIDE, workspace

pytestmark = pytest.mark.asyncio
CAPEX = "What was Harbourlight's capital expenditure in 2025?"


async def test_a_question_goes_on_from_the_last_is_shown_as_understood_and_one_key_goes_deeper(pincite):
    requests, ask = [], pincite.ask
    pincite.ask = lambda request, **options: requests.append(request) or ask(request, **options)
    async with workspace(pincite, WIDE) as user:
        first = await user.ask(CAPEX)
        await user.until(lambda: user.highlighted == "(187)")
        answer = await user.ask(CAPEX.replace("2025", "2024"))
        assert (requests[-1].earlier, answer.value, answer.lane) == ((first,), 143, "fast")
        await user.sees(f"Understood as: {answer.understood_as[:20]}")
        await user.until(lambda: user.highlighted == "(143)")
        await user.press("ctrl+d")
        await user.until(lambda: len(requests) == 3 and user.app.ask.conversation.turn.answer)
        assert user.app.ask.conversation.turn.answer.lane == "deep"
        await user.until(lambda: user.highlighted == "(143)")  # The source has opened, so the link stays in place.
        await user.click("How it investigated")
        await user.sees("The deep lane was asked for.")
        assert user.app.ask.conversation.turn.answer.value == 143


async def test_the_end_of_a_question_longer_than_the_box_stays_in_view(pincite):
    async with workspace(pincite) as user:
        user.app.focused.insert_text_at_cursor("word " * 40 + "end")
        await user.press("?")
        await user.sees("word end?")


async def test_the_scope_and_the_lane_chosen_reach_the_service(pincite):
    requests = []
    pincite.ask = lambda request, **_: requests.append(request) or QUOTED
    async with workspace(pincite) as user:
        await user.click("All documents")
        await user.click("library/contracts")
        await user.click("Automatic")
        await user.click("Deep")
        await user.ask(QUOTED.question)
    assert (requests[0].scope, requests[0].lane) == (("library/contracts",), "deep")


async def test_an_investigation_shows_its_work_and_escape_stops_it(pincite):
    def investigate(request, on_event, should_stop):
        clause = "The Buyer shall pay each invoice"
        on_event(EvidenceFound((Hit(AGREEMENT, Passage(1, 0, clause), clause),)))
        on_event(Routed("deep", "Two sources are needed."))
        on_event(Moved("read", "read", "Read the amendment.", ("the term",), ("its change",), Usage(1, 3, 90, 9), 30))
        while not should_stop():
            threading.Event().wait(0.02)
        return replace(QUOTED, outcome="cancelled", stop_reason="Stopped by the user.")

    pincite.ask = investigate
    async with workspace(pincite) as user:
        await user.enter(QUOTED.question)
        await user.sees("supply-agreement.pdf, page 1", "Investigating", "Two sources are needed.", "esc Stop")
        await user.sees("Read the amendment.", "✓ covered the term", "○ open    its change", "step 3 of 30 · 99 tokens")
        await user.enter("Another question")
        await user.is_told("One question at a time")
        await user.press("escape")
        await user.sees("■ Stopped", "│ Another question")


async def test_each_way_of_declining_has_its_own_look(pincite):
    colours = set()
    for outcome, answer in DECLINED.items():
        async with workspace(answering(pincite, answer)) as user:
            await user.ask(answer.question)
            await user.matches(outcome)
            colours.add(user.styled("▌")[0].color.name)
    assert len(colours) == len(DECLINED)


@pytest.mark.parametrize("theme", [themes.DARK.name, themes.LIGHT.name])
async def test_each_operand_is_one_key_from_its_cell(pincite, theme):
    async with workspace(answering(pincite, CALCULATED), WIDE, theme=theme) as user:
        await user.ask(CALCULATED.question)
        await user.matches("calculation-wide")
        assert user.highlighted == "$297"
        await user.press("up", "2")
        await user.until(lambda: user.highlighted == "$2,407")
        await user.press("3")
        await user.until(lambda: user.highlighted == "$2,590")
        await user.press("escape", "up", *"and")
        await user.sees("│ and")
        await user.press("ctrl+o")
        await user.pilot.click("#question")
        await user.pilot.resize_terminal(*SMALL)
        await user.until(lambda: user.app.focused is not None and "│ and" in user.screen and not user.highlighted)


async def test_history_outlives_the_app_and_obeys_todays_policy(pincite, deny):
    async with workspace(pincite) as user:
        await user.ask(CAPEX)
    async with workspace(pincite) as user:
        await user.press("ctrl+r")
        await user.sees("Earlier answers", CAPEX)
        await user.press("enter")
        await user.sees("✓ Answered", "$187 million")
    async with workspace(pincite) as user:
        await user.press("ctrl+r")
        await user.sees(CAPEX)
        deny("library/finance/**", "read")
        await user.press("enter")
        await user.is_told("no longer")
        await user.press("ctrl+r")
        await user.is_told("no earlier answers")
        assert "187" not in user.screen


async def test_answers_and_names_are_shown_literally(pincite):
    nasty = "[sic] [/b] [@click=app.quit]x[/] [REDACTED]\x1b[31m\u202e\x9b end"
    shown = "[sic] [/b] [@click=app.quit]x[/] [REDACTED][31m end"
    answer = replace(QUOTED, answer=nasty, assumptions=(nasty,), citations=(Citation(f"c/{nasty}"[:9], 1, nasty[1:]),))
    async with workspace(answering(pincite, answer)) as user:
        await user.ask(nasty)
        await user.until(lambda: user.screen.count(shown) == 3)
        assert not set(user.screen) & set("\x1b\u202e\x9b")


async def test_an_unexpected_error_is_a_message_without_its_text(pincite):
    def fail(request, **_):
        raise KeyError("a secret clause")

    pincite.ask = fail
    async with workspace(pincite) as user:
        await user.enter(CAPEX)
        await user.sees("✕ Not answered", "KeyError")
        assert "secret" not in user.screen
        del pincite.ask
        assert (await user.ask(CAPEX)).value == 187


async def test_a_crash_prints_no_traceback(pincite, capsys):
    def crash():
        raise ValueError("a secret clause")

    with pytest.raises(ValueError):
        async with workspace(pincite) as user:
            user.app.call_later(crash)
            await user.app._exception_event.wait()
    printed = "".join(capsys.readouterr())
    assert "pincite: Something went wrong" in printed
    assert "secret" not in printed and "Traceback" not in printed


async def test_the_palette_runs_commands_and_offers_no_screenshot(pincite):
    async with workspace(pincite) as user:
        titles = [command.title for command in user.app.get_system_commands(user.app.screen)]
        assert not any("creenshot" in title for title in titles)
        await user.press("ctrl+p", *"dark")
        await user.until(lambda: "Light or dark" in user.screen and "Add a folder" not in user.screen)
        await user.press("enter")
        await user.until(lambda: user.app.theme == themes.LIGHT.name)
        await user.press("f1")
        await user.matches("help")
