import pytest
from msgspec.structs import replace

from pincite.domain.answers import Request
from tests.books.firm import ENTRIES
from tests.sharing.conftest import address, remote, serve  # noqa: F401
from tests.tui.conftest import models_seem_installed, user_folder  # noqa: F401
from tests.tui.driver import workspace


def test_the_service_gives_the_same(remote, pincite, chat):  # noqa: F811
    chat.replies |= {"ledger": "sum [Net] by month of [Date]", "stated_figure": "vans"}
    answer = remote.ask(Request("Net by month", scope=("payables.csv",)))
    assert remote.ledger_rows(answer.query, ["2023-02"]) == pincite.ledger_rows(answer.query, ["2023-02"])
    for call in (lambda p: p.reconcile("books/invoices", "payables.csv"), lambda p: p.tie_out("memo.md", scope=["v*"])):
        assert replace(call(remote), trace="") == replace(call(pincite), trace="")


@pytest.mark.asyncio
async def test_reconciling_and_tying_out_in_the_workspace(pincite, chat, user_folder):  # noqa: F811
    chat.replies |= {"stated_figure": "freight|March 2024", "budget": "actual [Freight]"}
    async with workspace(pincite) as user:
        await user.until(lambda: user.app.books.is_mounted and user.app.books._documents)
        await user.press("f9", "r")
        await user.enter("books/invoices/*.pdf")
        await user.sees("Against what?")
        await user.enter("payables")
        await user.sees("Differs 1: 432.00", "amount Total = Gross", ENTRIES[1].invoice)
        await user.press("k")
        await user.sees("Match by which columns")
        for select in user.app.screen.query("Select")[2:4]:
            select.value = "Net"
        await user.click("Match again")
        await user.sees("Differs 1: 360.00")
        await user.press("x")
        await user.enter(str(user_folder / "r.xlsx"))
        await user.is_told("Saved")
        await user.press("t")
        await user.enter("memo.md")
        await user.sees("Differ:", "£123", "£132")
        await user.press("enter")
        await user.sees("plan.xlsx")
        assert "132" in user.highlighted


@pytest.mark.asyncio
async def test_an_answer_opens_down_to_its_rows(pincite, chat):
    chat.replies["ledger"] = "sum [Net] by [Region]"
    async with workspace(pincite) as user:
        await user.ask("Net by region")
        await user.press("ctrl+l")
        await user.enter("South")
        south = [entry for entry in ENTRIES if entry.region == "South"]
        await user.sees(f"South · {len(south)} rows", south[0].invoice)
        await user.press("enter")
        await user.sees("payables!A4:J4", "page 1")
