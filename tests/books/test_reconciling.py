import pytest
from openpyxl import load_workbook

from pincite.domain.answers import Request
from pincite.domain.books import MatchKey
from pincite.domain.errors import UsageError
from tests.books.firm import ENTRIES

CASH_BOOK = """Day,Ref,Narrative,Debit,Credit
2024-05-01,,Rent,,900.00
2024-05-02,R-7710,Oak,4200.00,
2024-05-03,B-1001,Acme part,,700.00
2024-05-03,B-1001,Acme rest,,500.00
2024-05-09,B-1002,Birch,,81.00
2024-05-30,,Cheque,,55.00
"""
BANK = """Posted,Text,Amount
2024-05-03,LANDLORD,900.00
2024-05-03,OAK HOMES R7710,-4200.00
2024-05-04,ACME B1001,1200.00
2024-05-09,BIRCH b-1002,18.00
2024-05-12,CHARGES,55.00
"""


def test_a_folder_of_invoices_against_a_ledger(cli, demo_home, tmp_path):
    status, items, notes = cli("reconcile", "books/invoices", "payables.csv", "--json", "--out", tmp_path / "r.xlsx")
    assert status == 0 and "reference Invoice number = Invoice; amount Total = Gross" in notes
    own = {item["left"]["reference"]: (item["status"], item["difference"]) for item in items if item["left"]}
    gaps = {ENTRIES[0].invoice: ("matched", 0), ENTRIES[1].invoice: ("differs", 432), "X-9": ("left_only", 60)}
    assert own == gaps and len(items) == len(ENTRIES) + 1
    assert [citation["document"] for citation in items[0]["citations"]] == [
        "books/invoices/1.pdf",
        "books/payables.csv",
    ]
    summary = [row[2] for row in load_workbook(tmp_path / "r.xlsx")["Summary"].iter_rows(values_only=True)]
    assert summary[2] == float(sum(entry.gross for entry in ENTRIES))
    assert summary[1] - summary[2] == pytest.approx(summary[3]) == pytest.approx(sum(summary[4:8]))


def test_references_among_words_parts_opposite_signs_and_dates(alone):
    pincite = alone(cash_csv=CASH_BOOK, bank_csv=BANK)
    result = pincite.reconcile("cash.csv", "bank.csv")
    assert result.key == MatchKey(("Ref", "Text"), ("Debit - Credit", "Amount"), ("Day", "Posted"), 5, True)
    assert [(one.status, one.items, one.difference) for one in result.subtotals] == [
        ("matched", 4, 0),
        ("differs", 1, -63),
        ("left_only", 1, -55),
        ("right_only", 1, 55),
    ]
    assert result.difference == result.left.total - result.right.total == -63
    wider = pincite.reconcile("cash.csv", "bank.csv", MatchKey(days=20))
    assert [one.items for one in wider.subtotals] == [5, 1, 0, 0]


def test_what_cannot_be_matched_is_refused_with_its_cause(alone):
    odd = "Ref,Amount\nB-1001,tbc\nB-1002,81.00\nB-1003,5.00\n"
    pincite = alone(
        cash_csv=CASH_BOOK, odd_csv=odd, note_md="Only words.", names_csv="Name,Town\nAcme,York\nOak,Hull\n"
    )
    for right, key, cause in [
        ("odd.csv", MatchKey(), "Amount at odd!A2:B2 of own/odd.csv is not a number"),
        ("note.md", MatchKey(), "neither a list of rows"),
        ("names.csv", MatchKey(), "no column of amounts"),
        ("odd.csv#May", MatchKey(), "is no sheet with a list. Name one of: own/odd.csv#odd"),
        ("odd.csv", MatchKey(reference=("Cheque", "Ref")), "no such column as “Cheque”. It can be: Ref, Narrative"),
        ("cash.csv", MatchKey(), "Both sides"),
    ]:
        with pytest.raises(UsageError, match=cause):
            pincite.reconcile("cash.csv", right, key)


def test_a_question_whether_an_invoice_agrees(pincite, chat):
    chat.replies["books"] = "match"
    first, second = (pincite.ask(Request(f"Does invoice {e.invoice} agree to payables?")) for e in ENTRIES[:2])
    assert first.answer.startswith("Yes") and second.answer.startswith("No")
    assert f"{ENTRIES[1].gross + 432:,.2f}" in second.answer and f"{ENTRIES[1].gross:,.2f}" in second.answer
