import pytest
from openpyxl import load_workbook

from tests.books.firm import ENTRIES
from tests.tui.conftest import models_seem_installed, user_folder  # noqa: F401
from tests.tui.driver import workspace

SOUTH = [entry for entry in ENTRIES if entry.region == "South"]


async def fill(user, **boxes):
    await user.until(lambda: user.app.screen.query("Pivoting"))
    own = user.app.screen.query_one("Pivoting")._boxes
    for name, text in boxes.items():
        own[name].value = text
    own["By"].focus()
    await user.press("enter")


@pytest.mark.asyncio
async def test_a_query_is_written_opened_down_to_a_page_saved_and_exported(pincite, user_folder):  # noqa: F811
    async with workspace(pincite) as user:
        await user.until(lambda: user.app._tables)
        await user.press("ctrl+l")
        await fill(user, Table="payables.csv", of="Nett", By="Region")
        await user.sees("has no column Nett")
        await fill(user, of="Net", Where="Region = South; Net > -1000")
        await user.sees(f"{sum(entry.net for entry in SOUTH):,.2f}, over {len(SOUTH)} rows")
        await user.press("ctrl+s")
        await user.enter("Southern")
        await user.is_told("Saved the query")
        assert pincite.saved_queries()["Southern"].where == ("Region = South", "Net > -1000")
        await user.press("ctrl+e")
        await user.enter(str(user_folder / "q.xlsx"))
        await user.is_told("q.xlsx")
        assert load_workbook(user_folder / "q.xlsx")["Rows"].max_row == 1 + len(SOUTH)
        await user.press("ctrl+g")
        await user.sees("The role of each column", "auto: party")
        user.app.screen.query("Select")[3].value = "category"
        await user.click("Keep")
        await user.until(lambda: pincite.column_roles(["payables.csv"]).given == ((3, "category"),))
        await user.sees("Sum of Net by Region")
        user.app.screen.query_one("DataTable").focus()
        await user.press("enter")
        await user.sees(f"South: {len(SOUTH)} rows", SOUTH[0].invoice)
        await user.press("enter")
        await user.sees("payables!A4:J4", "page 1")


@pytest.mark.asyncio
async def test_an_answer_opens_as_its_query_and_one_edit_changes_it(pincite):
    async with workspace(pincite) as user:
        await user.ask("What is the total net in the North region?")
        await user.press("ctrl+l")
        await user.sees("Region = North")
        await fill(user, Where="Region = South")
        await user.sees(f"over {len(SOUTH)} rows")
        await user.press("escape")
        await user.sees("What is the total net in the North region?")
