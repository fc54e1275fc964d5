import random
from collections import Counter
from datetime import date, timedelta

import pytest
from openpyxl import load_workbook

from pincite.domain.errors import UsageError
from pincite.domain.examinations import Thresholds
from tests.books.firm import ENTRIES
from tests.conftest import open_pincite
from tests.readers.samples import pdf, write


def journal():
    """Clean but for one fault of each kind."""
    chance, rows = random.Random(3), ["Journal,Posting date,Entered on,Account,Description,Debit,Credit"]
    weekdays = [day for n in range(200) if (day := date(2024, 1, 1) + timedelta(n)).weekday() < 5]
    amounts = {40: (5000, 5000), 50: (123.45, 132.45), 60: (777.1, 777.1), 61: (777.1, 777.1)}
    days = {20: [date(2024, 1, 27)] * 2, 30: (weekdays[30], weekdays[50]), 61: [weekdays[60]] * 2}
    for number in range(1, 131):
        day = made = weekdays[number]
        debit = credit = round(10 ** (1 + 3 * (number * 0.618 % 1)) + chance.random(), 2)
        debit, credit = amounts.get(number, (debit, credit))
        day, made = days.get(number, (day, made))
        if number != 70:
            rows += [
                f"JE-{number:04},{day},{made},Costs,Work,{debit:.2f},",
                f"JE-{number:04},{day},{made},Bank,Work,,{credit:.2f}",
            ]
    return "\n".join(rows)


def test_each_fault_of_a_journal_is_found_once_with_its_rows(alone, cli, monkeypatch, tmp_path):
    pincite = alone(journal_csv=journal())
    monkeypatch.setenv("PINCITE_HOME", str(pincite.workspace.home))
    status, found, _ = cli("examine", "journal.csv", "--json", "--out", tmp_path / "e.xlsx")
    assert status == 0 and [(one["test"], one["amount"], len(one["citations"])) for one in found[:1] + found[2:]] == [
        ("duplicates", 777.1, 4),
        ("round", 5000, 2),
        ("late", found[3]["amount"], 2),
        ("gaps", None, 2),
        ("unbalanced", 9, 2),
    ]
    for one, number in zip(found, (60, 20, 40, 30, 70, 50), strict=True):
        assert f"JE-{number:04}" in one["what"]
    assert found[-1]["citations"][0]["place"] == "journal!A100:G100"
    assert load_workbook(tmp_path / "e.xlsx")["Unbalanced"]["C2"].value == 9
    limits = Thresholds(round_to=7000, late_days=40, period_end=date(2024, 6, 28))
    assert [one.what[:15] for one in pincite.audit_tests("journal.csv", ["round", "late"], limits).findings] == [
        "Journal JE-0130"
    ]


def test_a_list_of_bills_is_not_taken_for_a_journal(pincite):
    result = pincite.audit_tests("payables.csv")
    counts = {one.test: one.findings for one in result.tests}
    assert counts["unbalanced"] is None and counts["gaps"] == 0 and counts["duplicates"] == 1
    assert counts["weekend"] == sum(entry.day.weekday() > 4 for entry in ENTRIES)
    # Its amounts were drawn evenly, and so are far from Benford's law.
    assert counts["benford"] == 1 and sum(one.share for one in result.digits) == pytest.approx(1)
    for tests, cause in ((["unbalanced"], "No column numbers journals"), (["fraud"], "fraud is no test")):
        with pytest.raises(UsageError, match=cause):
            pincite.audit_tests("payables.csv", tests)


def test_void_numbers_are_no_gaps_and_reversals_no_duplicates(alone):
    rows = [
        f"{n},2024-05-0{n - 100},Oak,{n}.50,{'Void' if n == 103 else 'Cleared'}" for n in (101, 102, 103, 104, 105, 107)
    ]
    rows += ["107,2024-05-07,Oak,-107.50,Cleared", rows[-1]]
    pincite = alone(cheques_csv="\n".join(["Cheque no,Date,Payee,Amount,Status", *rows]))
    findings = pincite.audit_tests("cheques.csv", ["gaps", "duplicates"]).findings
    assert [one.what for one in findings] == ["106 is missing from Cheque no."]


PAGES = [
    """Profit and loss account for the year ended 31 December 2024
|Note|2024|2023
Turnover||12,940|11,615
Cost of sales||(8,540)|(7,782)
Gross profit||4,400|3,833
Administrative expenses||(3,125)|(2,868)
Operating profit||1,275|965""",
    """Balance sheet as at 31 December 2024
|Note|2024|2023
Stocks||1,140|1,020
Debtors|1|2,105|1,830
Cash at bank||540|395
Total assets||3,785|3,245
Creditors|2|(620)|(735)
Net assets||3,165|2,510
Share capital||100|100
Retained earnings||3,065|2,410
Total equity||3,165|2,510""",
    """1. Debtors
||2024|2023
Trade debtors||1,960|1,702
Prepayments||145|128
Total||2,105|1,830""",
    """2. Creditors
||2024|2023
Trade creditors||455|594
Accruals||165|141
Total||620|735""",
]


def cast(tmp_path, *changes):
    def page(text):
        def draw(page):
            title, *rows = text.split("\n")
            page.insert_text((30, 20), title, fontname="hebo", fontsize=11)
            for line, row in enumerate(rows):
                label, *cells = row.split("|")
                page.insert_text((30, 45 + 14 * line), label, fontname="cour", fontsize=8)
                for x, cell in zip((200, 260, 330), cells, strict=True):
                    page.insert_text((x, 45 + 14 * line), f"{cell:>8}", fontname="cour", fontsize=8)

        return draw

    text = "\f".join(PAGES)
    for old, new in changes:
        text = text.replace(old, new)
    pincite = open_pincite(tmp_path / "cast")
    pincite.add([write(tmp_path / "own/accounts.pdf", pdf(*map(page, text.split("\f"))))], text_only=True)
    return [(one.what, one.amount) for one in pincite.audit_tests("accounts.pdf").findings]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([], []),
        ([("3,125", "3,126")], []),
        ([("4,400", "4,040")], [("“Gross profit” (2024) on page 1 is 4,040, but its figures add down to 4,400.", 360)]),
        (
            [("1,960", "1,690"), ("Total||2,105", "Total||1,835")],
            [("“Debtors” (2024) on page 2 is 2,105, but note 1 on page 3 has 1,835.", 270)],
        ),
        (
            [("3,065", "3,015"), ("equity||3,165", "equity||3,115")],
            [("“Net assets” (2024) on page 2 is 3,165, but “Total equity” has 3,115.", 50)],
        ),
    ],
    ids=["right", "rounding", "total", "note", "sides"],
)
def test_casting_and_cross_references(tmp_path, changes, expected):
    assert cast(tmp_path, *changes) == expected


def test_the_subtotal_of_a_single_row_is_not_added_again(alone):
    table = """| | Capital | Premium | Earnings |
|---|---|---|---|
| At 1 January | 613 | 7,876 | 14,657 |
| Shares issued | 468 | 5,789 | - |
| Transactions with owners | 468 | 5,789 | - |
| Profit | - | - | 648 |
| At 31 December | 1,081 | 13,665 | 15,305 |"""
    pincite = alone(right_md=table, wrong_md=table.replace("13,665", "13,656"))
    assert not pincite.audit_tests("right.md").findings
    assert [one.amount for one in pincite.audit_tests("wrong.md").findings] == [9]


def test_a_trial_balance_by_month_is_balanced_month_by_month(alone):
    rows = ["Account,May Debit,May Credit,June Debit,June Credit", "Bank,150.00,,210.00,", "Debtors,70.00,,45.00,"]
    pincite = alone(balances_csv="\n".join([*rows, "Sales,,220.00,,265.00"]))
    (finding,) = pincite.audit_tests("balances.csv", ["unbalanced"]).findings
    assert finding.amount == 10 and finding.what.startswith("June Debit against June Credit")


def test_a_column_of_row_numbers_is_not_cast(alone):
    rows = ["Line,2024,2023,Position"]
    for n in range(1, 6):
        rows += [f"Wages {n},{n}107,{n}215,{n}1", f"Rent {n},{n}311,{n}422,{n}2"]
        rows.append(f"Total {n},{2 * n}{481 if n == 3 else 418},{2 * n}637,{n}3")
    findings = alone(costs_csv="\n".join(rows)).audit_tests("costs.csv", ["casting"]).findings
    assert [one.amount for one in findings] == [63]


def test_a_table_is_cast_across_too(alone):
    rows = [
        "| Region | Goods | Services | Total |",
        "|---|---|---|---|",
        "| North | 120 | 35 | 155 |",
        "| South | 410 | 22 | 423 |",
    ]
    pincite = alone(note_md="\n".join([*rows, "| East | 77 | 18 | 95 |", "| West | 301 | 44 | 345 |"]))
    ((finding),) = pincite.audit_tests("note.md").findings
    assert "add across to 432" in finding.what and [c.cell.column for c in finding.citations] == [
        "Total",
        "Goods",
        "Services",
    ]


def test_a_sample_is_repeatable_and_grows_with_its_size(pincite, cli, tmp_path):
    def rows(size, seed):
        return [item.row for item in pincite.sample("payables.csv", size, seed).items]

    assert rows(10, 4) == rows(10, 4) != rows(10, 5) and set(rows(10, 4)) < set(rows(25, 4))
    assert len(rows(9999, 1)) == len(ENTRIES)
    status, items, _ = cli("sample", "payables.csv", "--size", 10, "--seed", 4, "--json", "--out", tmp_path / "s.xlsx")
    assert status == 0 and [item["row"] for item in items] == rows(10, 4)
    assert all(ENTRIES[item["row"] - 1].invoice in item["citations"][0]["quote"] for item in items)
    assert load_workbook(tmp_path / "s.xlsx")["Sample"].max_row == 11


def test_a_monetary_sample_takes_rows_in_proportion_to_their_size(alone):
    amounts = [9000, 0, 10, -30, 20, 40, 300, 100]
    pincite = alone(bills_csv="Payee,Amount\n" + "".join(f"P{n},{amount}.00\n" for n, amount in enumerate(amounts)))
    samples = [pincite.sample("bills.csv", 3, seed, "monetary") for seed in range(40)]
    counts = Counter(item.amount for one in samples for item in one.items)
    assert counts[9000] == counts[300] == 40 and counts.total() == 120 and not counts[0]
    assert counts[100] > counts[-30] > 0 and (samples[0].interval, samples[0].total) == (200, 9500)
