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
NAMES = ("Narrative", "Text")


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
    workbook = load_workbook(tmp_path / "r.xlsx")
    start, *steps, end = (row[0] for row in workbook["Summary"]["B7:B11"])
    assert end.value == float(sum(entry.gross for entry in ENTRIES)) and end.number_format.startswith("#,##0.00")
    assert start.value + sum(step.value for step in steps) == pytest.approx(end.value)
    differs = [cell.value for cell in workbook["Differs"][2]]
    assert differs[1] == differs[6] == ENTRIES[1].invoice and differs[11] == 432


def test_references_among_words_parts_opposite_signs_and_dates(alone):
    pincite = alone(cash_csv=CASH_BOOK, bank_csv=BANK)
    result = pincite.reconcile("cash.csv", "bank.csv")
    assert result.key == MatchKey(("Ref", "Text"), ("Debit - Credit", "Amount"), ("Day", "Posted"), 5, True, NAMES)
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
        ("odd.csv#May", MatchKey(), "has no table May. Name one of: own/odd.csv#odd"),
        ("odd.csv", MatchKey(reference=("Cheque", "Ref")), "no such column as “Cheque”. It can be: Ref, Narrative"),
        ("cash.csv", MatchKey(), "Both sides"),
    ]:
        with pytest.raises(UsageError, match=cause):
            pincite.reconcile("cash.csv", right, key)


def reconciled(alone, left, right, headers=("Date,Payee,Amount", "Date,Description,Amount")):
    """Each line as its status, its two names, and whether it is only suggested. Days are of May 2024."""

    def text(header, rows):
        return "\n".join([header, *(f"2024-05-{day:02},{rest}" for day, rest in rows)])

    result = alone(left_csv=text(headers[0], left), right_csv=text(headers[1], right)).reconcile(
        "left.csv", "right.csv"
    )
    assert sum(one.difference for one in result.pairings) == pytest.approx(result.left.total - result.right.total)
    return {(one.left and one.left.name, one.right and one.right.name): one for one in result.pairings}


def test_names_decide_among_equal_amounts(alone):
    left = [(1, "Alder Ltd,30000.00"), (1, "Rowan Works,30000.00"), (2, "Hazel & Sons,512.10"), (3, "Yew plc,77.70")]
    left += [(6, "Larch Joinery,640.00"), (8, "University of Leeds,910.00"), (9, "University of York,15.50")]
    right = [(2, "FPO ROWAN WORKS,30000.00"), (2, "FPO WILLOW LTD,30000.00"), (3, "BACS HAZEL SONS 8812,512.10")]
    right += [(4, "CHEQUE 100231,77.70"), (28, "LARCH JOIN,640.00"), (8, "UNIVERSITY OF YORK,910.00")]
    found = reconciled(alone, left, right)
    assert {pair: one.suggested for pair, one in found.items() if one.status == "matched"} == {
        ("Rowan Works", "FPO ROWAN WORKS"): False,
        ("Hazel & Sons", "BACS HAZEL SONS 8812"): False,
        ("Yew plc", "CHEQUE 100231"): True,
        ("Larch Joinery", "LARCH JOIN"): True,
    }
    assert "FPO WILLOW LTD" in found["Alder Ltd", None].note and "22 days" in found["Larch Joinery", "LARCH JOIN"].note


def test_two_suppliers_with_one_invoice_number(alone):
    left = [(2, "Gorse Cleaning,1042,600.00"), (6, "Pember Joinery,1042,600.00"), (7, "Sel Water,77,92.10")]
    right = [(3, "Pember Joinery,1042,600.00"), (9, "Sel Water,77,92.10"), (9, "Fen Couriers,1042,61.75")]
    found = reconciled(alone, left, right, ["Date,Supplier,Invoice no,Amount"] * 2)
    assert set(found) == {("Gorse Cleaning", None), ("Pember Joinery",) * 2, ("Sel Water",) * 2, (None, "Fen Couriers")}


def test_a_name_that_is_cut_to_fit_several_parties_is_only_suggested(alone):
    left = [(1, "County Police North,500.00"), (1, "County Police South,720.00"), (2, "Alder Ltd,31.10")]
    found = reconciled(alone, left, [(2, "COUNTY POLICE,500.00"), (2, "ALDER,31.10")])
    assert found["County Police North", "COUNTY POLICE"].suggested and not found["Alder Ltd", "ALDER"].suggested


def test_an_initial_stands_for_a_name_but_a_whole_company_name_for_no_longer_one(alone):
    pairs = [("John Oakes", "MR J OAKES"), ("Smithson Ltd", "SMITH LTD"), ("Acme Ltd", "ACME FREIGHT LTD")]
    pairs += [("Birch Engineering Ltd", "BIRCH ENG LTD"), ("Jane Elms", "P ELMS")]
    cash, bank = (
        "\n".join([header, *(f"2024-05-02,{names[side]},{n}01.50" for n, names in enumerate(pairs, 1))])
        for side, header in enumerate(("Date,Payee,Amount", "Date,Description,Amount"))
    )
    pairings = alone(cash_csv=cash, bank_csv=bank).reconcile("cash.csv", "bank.csv").pairings
    found = {one.left.name: (one.status, one.suggested) for one in pairings if one.left}
    sure, unsure = ("matched", False), ("matched", True)
    assert [found[name] for name, _ in pairs] == [sure, unsure, unsure, sure, ("left_only", False)]


def test_batches_slips_fees_and_double_postings(alone):
    left = [(2, "Alder Ltd,100.10"), (2, "Alder Ltd,250.25"), (3, "Rowan Works,1254.00"), (4, "Hazel Inc,2000.00")]
    left += [(7, "Yew plc,77.70"), (7, "Yew plc,77.70"), (20, "Ash,11.11"), (20, "Beech,22.22"), (20, "Cedar,33.34")]
    left += [(24, "Fir Tools,48.00"), (25, "Fir Tools,-48.00")]
    right = [(3, "ALDER LTD,350.35"), (3, "ROWAN WORKS,1245.00"), (6, "HAZEL,1985.00"), (8, "YEW PLC,77.70")]
    found = reconciled(alone, left, [*right, (21, "BACS RUN 0520,66.67")])
    assert {pair: (one.status, one.cause or one.basis) for pair, one in found.items()} == {
        ("Alder Ltd", "ALDER LTD"): ("matched", "batch"),
        ("Alder Ltd", None): ("matched", "batch"),
        ("Rowan Works", "ROWAN WORKS"): ("differs", "transposed"),
        ("Hazel Inc", "HAZEL"): ("differs", "fee"),
        ("Yew plc", "YEW PLC"): ("matched", "name"),
        ("Yew plc", None): ("left_only", "double"),
        ("Ash", "BACS RUN 0520"): ("matched", "batch"),
        ("Beech", None): ("matched", "batch"),
        ("Cedar", None): ("matched", "batch"),
        ("Fir Tools", None): ("left_only", "reversed"),
    }
    assert found["Beech", None].group == found["Cedar", None].group != found["Alder Ltd", None].group


def test_a_late_payment_does_not_take_its_twin_out_of_a_run(alone):
    left = [(2, "Alder Ltd,750.00"), (9, "Alder Ltd,750.00"), (9, "Rowan Works,277.96"), (9, "Yew plc,26.32")]
    found = reconciled(alone, left, [(9, "BACS RUN,1054.28"), (14, "ALDER LTD,750.00")])
    assert {one.status for one in found.values()} == {"matched"}
    assert found["Alder Ltd", "ALDER LTD"].left.date.day == 2 and found["Alder Ltd", "ALDER LTD"].suggested


def test_a_payment_that_recurs_clears_in_its_order(alone):
    rows = [(1, "Alder Ltd,50.00"), (4, "Alder Ltd,50.00"), (10, "Rowan,7.10")]
    pincite = alone(
        left_csv="Date,Payee,Amount\n" + "".join(f"2024-05-{day:02},{rest}\n" for day, rest in rows),
        right_csv="Date,Payee,Amount\n2024-05-04,ALDER,50.00\n2024-05-09,ALDER,50.00\n9999-12-31,Elm,1.00\n",
    )
    matched = [one for one in pincite.reconcile("left.csv", "right.csv").pairings if one.status == "matched"]
    assert [(one.left.date.day, one.right.date.day, one.suggested) for one in matched] == [(1, 4, False), (4, 9, False)]


def test_many_rows_of_one_amount_find_their_own_names(alone):
    names = [
        f"{first} {last}" for first in ("Ann", "Bob", "Cyril", "Dora") for last in "Oak Elm Yew Fir Ash Box".split()
    ]
    found = reconciled(alone, [(1, f"{n},9.99") for n in names], [(2, f"DD {n.upper()},9.99") for n in names[:0:-1]])
    assert set(found) == {("Ann Oak", None), *((name, f"DD {name.upper()}") for name in names[1:])}
    assert not any(one.suggested for one in found.values())


def test_a_question_whether_an_invoice_agrees(pincite):
    first, second = (
        pincite.ask(Request(f"Reconcile invoice {e.invoice} with the payables ledger")) for e in ENTRIES[:2]
    )
    assert first.answer.startswith("Yes") and second.answer.startswith("No")
    assert f"{ENTRIES[1].gross + 432:,.2f}" in second.answer and f"{ENTRIES[1].gross:,.2f}" in second.answer


def test_a_question_can_ask_for_a_reconciliation_or_for_one_balance(alone):
    balances = "Trial balance\nAccount,Debit,Credit\nBank account,150.00,\nDebtors,70.00,\nSales,,220.00\n"
    statement = "Date,Details,Amount,Balance\n2024-05-01,Oak,100.00,110.00\n2024-05-02,Elm,50.00,160.00\n"
    statement += "2024-05-03,Fee,-2.00,158.00\n"
    pincite = alone(cash_book_csv=CASH_BOOK, bank_csv=BANK, trial_balance_csv=balances, savings_statement_csv=statement)
    answer = pincite.ask(Request("Reconcile the cash book with the bank"))
    assert answer.value == -63 and "B-1002 is -81.00 in own/cash_book.csv against" in answer.answer
    answer = pincite.ask(Request("Reconcile the bank account in the trial balance to the savings statement"))
    assert answer.answer.startswith("No") and answer.value == 8
    unnamed = pincite.ask(Request("Reconcile the two lists"))
    assert unnamed.outcome == "insufficient" and unnamed.choices
