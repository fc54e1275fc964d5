import pytest
from openpyxl import load_workbook

from pincite.domain.answers import Request
from pincite.domain.errors import CancelledError

READINGS = {"£1.1k": "sales|March 2024", "£123": "freight|March 2024", "£303": "wages|April 2024", "250": "vans"}


@pytest.fixture(autouse=True)
def reader(chat):
    chat.replies |= {
        "stated_figure": lambda prompt: next(name for text, name in READINGS.items() if f"[{text}]" in prompt.user),
        "budget": lambda prompt: f"actual [{prompt.user.splitlines()[-1].split()[2].capitalize()}]",
        "row": "Yes",
    }


def test_each_figure_is_held_against_the_same_thing_for_the_same_period(pincite, tmp_path):
    from pincite.service.exports.books import export_tie_out

    result = pincite.tie_out("memo.md")
    assert [(one.figure, one.status, one.source_value) for one in result.figures] == [
        ("£1.1k", "agrees", 1.102),
        ("£123", "differs", 132),
        ("£303", "differs", 293),  # That is the budget's figure for April.
        ("250", "not_found", None),  # Only a copy of the memo has it.
        ("134", "agrees", 134),
        ("294", "agrees", 294),
        ("482", "differs", 428),
    ]
    assert result.figures[1].citations[0].place == "Actual!D4" and "freight was £123" in result.figures[1].text
    export_tie_out(pincite, result, tmp_path / "t.xlsx")
    assert [cell.value for cell in load_workbook(tmp_path / "t.xlsx")["Tie-out"][3]][:2] == ["Differs", "£123"]


def test_the_sources_can_be_narrowed_and_the_work_stopped(pincite):
    narrowed = pincite.tie_out("memo.md", scope=["memo*", "vendors.csv"])
    assert {one.status for one in narrowed.figures[:-1]} == {"not_found"}
    with pytest.raises(CancelledError):
        pincite.tie_out("memo.md", should_stop=lambda: True)


def test_a_question_can_ask_for_it(pincite, chat):
    chat.replies["books"] = lambda prompt: "tieout" if "Check" in prompt.user else "rows"
    answer = pincite.ask(Request("Check the figures in the memo", scope=("memo.md", "plan.xlsx")))
    assert "3 agree with their sources and 3 differ" in answer.answer and "the source has £132" in answer.answer
