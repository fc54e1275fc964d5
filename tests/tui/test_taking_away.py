import docx
import openpyxl
import pytest

from pincite.evaluation.cases import read_cases
from tests.tui.driver import workspace

pytestmark = pytest.mark.asyncio
CAPEX = "What was Harbourlight's capital expenditure in 2025?"


async def test_an_answer_is_saved_as_a_memo_and_its_table_for_excel(pincite, user_folder):
    async with workspace(pincite) as user:
        answer = await user.ask(CAPEX)
        await user.press("ctrl+y")
        await user.until(lambda: answer.trace in user.app.clipboard)
        await user.press("ctrl+s")
        await user.sees("Save this answer")
        await user.press("enter")
        await user.is_told(".docx")
        await user.click("Save  ")
        await user.sees("Save this answer")
        await user.press("down", "enter")
        await user.is_told(".md")
        await user.press("ctrl+o")
        await user.until(lambda: user.highlighted)
        await user.press("x")
        await user.sees("Save this page's tables")
        await user.press("enter")
        await user.is_told(".xlsx")
    (memo,), (markdown,), (workbook,) = (user_folder.glob(f"*.{ending}") for ending in ("docx", "md", "xlsx"))
    for text in ("\n".join(paragraph.text for paragraph in docx.Document(memo).paragraphs), markdown.read_text()):
        assert answer.trace in text and "Purchases of property" in text
    assert ("Dividends paid", -107, -64, -60) in openpyxl.load_workbook(workbook).active.values


async def test_a_file_is_replaced_only_when_asked_twice_and_only_with_the_export_right(pincite, user_folder, deny):
    memo = user_folder / "memo.md"
    memo.write_text("mine")
    async with workspace(pincite) as user:
        await user.ask(CAPEX)
        deny("library/**", "export")
        await user.press("ctrl+s")
        await user.sees("Save this answer")
        await user.enter(str(memo))
        await user.sees("memo.md exists")
        await user.press("enter")
        await user.is_told("needs the `export` right")
    assert memo.read_text() == "mine"


async def test_an_answer_marked_wrong_becomes_a_case(pincite, demo_home):
    async with workspace(pincite) as user:
        await user.ask(CAPEX)
        await user.press("ctrl+g")
        await user.sees("Give a figure in USD millions")
        await user.enter("$1,187.5")
        await user.is_told("Kept as a test case")
    (case,) = read_cases(demo_home / "marked-wrong.jsonl")
    assert (case.question, case.expect.value, case.expect.tolerance) == (CAPEX, 1187.5, 0.05)
