import pytest
from msgspec.structs import replace

from pincite.domain.answers import Citation, Request
from pincite.domain.books import Mark
from tests.books.firm import ENTRIES
from tests.books.test_reconciling import BANK, CASH_BOOK
from tests.sharing.conftest import address, remote, serve  # noqa: F401
from tests.tui.conftest import models_seem_installed, user_folder  # noqa: F401
from tests.tui.driver import workspace


def test_the_service_gives_the_same(remote, pincite):  # noqa: F811
    answer = remote.ask(Request("Net by month", scope=("payables.csv",)))
    assert remote.ledger_rows(answer.query, ["2023-02"]) == pincite.ledger_rows(answer.query, ["2023-02"])
    for call in (
        lambda p: p.reconcile("books/invoices", "payables.csv"),
        lambda p: p.tie_out("memo.md", scope=["v*"]),
        lambda p: p.audit_tests("payables.csv"),
        lambda p: p.sample("payables.csv", 5, 7, "monetary"),
    ):
        assert replace(call(remote), trace="") == replace(call(pincite), trace="")
    signed = remote.mark_reconciliation("books/invoices", "payables.csv", Mark("prepare"))
    assert signed.sign_offs == pincite.reconcile("books/invoices", "payables.csv").sign_offs != ()
    assert remote.snip(Citation("memo.md", 1, "250 vans")).startswith(b"\x89PNG")


@pytest.mark.asyncio
async def test_deciding_and_signing_in_the_workspace(alone):
    async with workspace(alone(cash_csv=CASH_BOOK, bank_csv=BANK)) as user:
        await user.until(lambda: user.app.books.is_mounted and user.app.books._documents)
        await user.press("f9", "r")
        await user.enter("cash")
        await user.sees("Against what?")
        await user.enter("bank")
        await user.sees("of which 1 suggested", "Left only 1")
        await user.press("down", "space", "down", "m")
        await user.sees("Left only 0")
        await user.press("g")
        await user.enter("Done")
        await user.is_told("Suggested matches must be accepted")
        await user.press("a", "y")
        await user.until(lambda: "suggested" not in user.screen and "Matched 5" in user.screen)
        await user.press("f")
        await user.enter("birch")
        await user.sees("Only rows with")
        await user.press("c")
        await user.enter("Ask Birch")
        await user.sees("Ask Birch (")
        await user.press("g")
        await user.enter("Done")
        await user.sees("Prepared by")
        await user.press("b")
        await user.sees("Differences (1)", "63.00")


@pytest.mark.asyncio
async def test_examining_and_sampling_in_the_workspace(pincite, user_folder):  # noqa: F811
    async with workspace(pincite) as user:
        await user.until(lambda: user.app.books.is_mounted and user.app.books._documents)
        await user.press("f9", "e")
        await user.enter("payables")
        await user.click("Run")
        await user.sees("duplicates 1 found", ENTRIES[-1].invoice)
        await user.press("b")
        await user.sees("What was tested", "A Saturday or a Sunday in Date")
        await user.press("escape", "d")
        await user.enter("payables")
        await user.sees("Seed")
        await user.enter("3")
        await user.sees(f"3 of {len(ENTRIES)} rows, drawn at random with seed 1")
        await user.press("x")
        await user.enter(str(user_folder / "s.xlsx"))
        await user.is_told("Saved")
        await user.press("enter")
        at = pincite.sample("payables.csv", 3).items[0].row - 1
        await user.sees(f"payables!A{at + 2}", ENTRIES[at - 1].invoice)
        drawn, above = (user.styled(ENTRIES[row].invoice)[0].bgcolor for row in (at, at - 1))
        assert drawn != above


@pytest.mark.asyncio
async def test_reconciling_and_tying_out_in_the_workspace(pincite, user_folder):  # noqa: F811
    async with workspace(pincite) as user:
        await user.until(lambda: user.app.books.is_mounted and user.app.books._documents)
        await user.press("f9", "r")
        await user.enter("books/invoices/*.pdf")
        await user.sees("Against what?")
        await user.enter("payables")
        await user.sees("Left less right: 432.00", "amount Total = Gross", ENTRIES[1].invoice)
        await user.press("k")
        await user.sees("Match by which columns")
        for select in user.app.screen.query("Select")[4:6]:
            select.value = "Net"
        await user.click("Match again")
        await user.sees("Left less right: 360.00")
        await user.press("x")
        await user.enter(str(user_folder / "r.xlsx"))
        await user.is_told("Saved")
        await user.press("t")
        await user.enter("memo.md")
        await user.sees("Differ:", "£123", "£132")
        await user.press("down", "enter")
        await user.until(lambda: user.highlighted == "132")
