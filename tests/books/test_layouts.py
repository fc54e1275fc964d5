"""Ledgers as banks and accounting programs export them."""

from datetime import date

import pytest
from openpyxl import Workbook

from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.pivots import Pivot
from pincite.service.api import Pincite
from tests.books.asking import likeliest
from tests.conftest import open_pincite
from tests.readers.samples import pdf, write

COVER = "Harrow Bank\nAccount,12345678,Sort code,20-00-00\nOpening balance,1000.00\nClosing balance,1175.50\n"
# Each holds a payment of 84.50 to Oak and one of 40 to Elm, both on 3 March 2025, and a receipt of 300 on the 14th.
EXPORTS = {
    "packed": "Posting_Date,Name,Amount\n20250303,Oak,-84.50\n20250303,Elm,-40.00\n20250314,Ash,300.00",
    "sas": "Date,Name,Amount\n03MAR2025,Oak,-84.50\n03MAR2025,Elm,-40.00\n14MAR2025,Ash,300.00",
    "yearless": "Statement 1 March 2025 to 31 March 2025\nDate,Name,Amount\n"
    "3 Mar,Oak,-84.50\n3 Mar,Elm,-40\n14 Mar,Ash,300",
    "once": "Date,Name,Amount\n2025-03-03,Oak,-84.50\n,Elm,-40.00\n2025-03-14,Ash,300.00",
    "wrapped": "Date,Name,Amount\n2025-03-03,Oak,-84.50\n,Ref 1,\n2025-03-03,Elm,-40\n,Ref 2,\n"
    "2025-03-14,Ash,300\n,Ref 3,",
    "below": "Date,Name,Amount\n2025-03-03,Oak,\n,Card,-84.50\n2025-03-03,Elm,\n,Card,-40\n2025-03-14,Ash,\n,Cash,300",
    "sides": "Date,Name,Debit,Credit\n2025-03-03,Oak,84.50,\n2025-03-03,Elm,40,\n2025-03-14,Ash,,300",
    "signed": "Date,Name,Debit,Credit\n2025-03-03,Oak,-84.50,\n2025-03-03,Elm,-40,\n2025-03-14,Ash,,300",
    "marked": "Date,Name,Amount,Dr/Cr\n2025-03-03,Oak,84.50,D\n2025-03-03,Elm,40,D\n2025-03-14,Ash,300,C",
    "german": "Datum;Name;Umsatz;S/H\n03.03.2025;Oak;84,50;S\n03.03.2025;Elm;40,00;S\n14.03.2025;Ash;300,00;H",
    "reverted": "Date,Name,Amount,State\n2025-03-03,Oak,-84.50,COMPLETED\n2025-03-03,Elm,-40,COMPLETED\n"
    "2025-03-04,Oak,-7,REVERTED\n2025-03-05,Oak,-9,DECLINED\n2025-03-14,Ash,300,COMPLETED",
    "covered": COVER + "Date,Type,Name,Ref,Amount\n2025-03-03,DD,Oak,a,-84.50\n2025-03-03,DD,Elm,b,-40\n"
    "2025-03-14,CR,Ash,c,300\n,,Turnover,,175.50",
    "restated": "Date,Name,Amount,Balance\n2025-03-01,Opening balance,1000,1000\n2025-03-03,Oak,-84.50,915.50\n"
    "2025-03-03,Elm,-40,875.50\n2025-03-14,Ash,300,1175.50\n2025-03-31,Closing balance,1175.50,1175.50",
    "headerless": "03/03/2025,-84.50,Oak\n03/03/2025,-40.00,Elm\n03/14/2025,300.00,Ash",
}
HEADINGS = """Date,Memo,Debit,Credit,Balance
1000 Cash,,,,
,Beginning balance,,,50
2025-01-04,Sale,100,,150
2025-01-09,Rent,,30,120
2025-02-02,Sale,15,,135
Total for 1000 Cash,,115,30,
6100 Rent,,,,
2025-01-09,Rent,30,,30
Total for 6100 Rent,,30,,
"""


def table(pincite, *tables, **parts):
    return [row[:2] for row in pincite.query(Pivot(tables, **parts)).table.rows]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    for name, text in EXPORTS.items():
        write(root / f"bank/{name}.csv", text)
    pincite = open_pincite(root / "home")
    assert not pincite.add([root / "bank"], text_only=True).failed
    return pincite


@pytest.mark.parametrize("name", EXPORTS)
def test_every_layout_gives_the_same_entries(exports, name):
    result = exports.query(Pivot((f"{name}.csv",), by=("day",)))
    assert (result.rows, result.table.rows) == (3, (("2025-03-03", -124.5), ("2025-03-14", 300)))


def test_a_void_row_counts_only_when_its_status_is_named(exports):
    assert exports.query(Pivot(("reverted.csv",), where=("State = declined",))).value == -9
    assert "reverted, declined or cancelled" in " ".join(exports.query(Pivot(("reverted.csv",))).notes)


def test_a_column_with_a_mark_is_given_as_printed_and_by_its_sides(exports):
    printed = exports.query(Pivot(("marked.csv",), measure="Amount"))
    assert printed.value == 424.5 and "has no sign" in printed.notes[0]
    assert exports.query(Pivot(("marked.csv",), measure="Debits")).value == 124.5


def test_headings_above_their_rows_are_a_column_with_a_balance_each(alone):
    pincite = alone(gl_csv=HEADINGS)
    assert table(pincite, "gl.csv", by=("Section",)) == [("1000 Cash", 85), ("6100 Rent", 30)]
    assert pincite.query(Pivot(("gl.csv",), "closing", where=("Section ~ cash", "Date = 2025-01"))).value == 120
    with pytest.raises(UsageError, match="no one closing balance"):
        pincite.query(Pivot(("gl.csv",), "closing"))


def test_a_posting_with_the_memo_of_a_balance_is_a_posting(alone):
    rows = "".join(
        f"2025-01-0{n},Deposit,{'Opening Balance' if n == 3 else ''},{'Oak' * (n != 3)},Cash,{2**n}\n"
        for n in range(1, 7)
    )
    assert alone(a_csv=f"Date,Type,Memo,Name,Account,Amount\n{rows}").query(Pivot(("a.csv",))).value == 126


def test_periods_as_columns_are_queried_as_printed_or_as_rows(alone):
    pincite = alone(
        pl_csv="Year to 31 March 2025\nLine,Dec,Jan,Feb,Mar,Total\n"
        "Rent,1,2,3,4,10\nWages,10,20,30,40,100\nTotal,11,22,33,44,110",
        bs_csv="Balance sheet\nLine,Jan 2025,Feb 2025\nCash,5,7\nStock,1,2",
    )
    assert pincite.query(Pivot(("pl.csv",), measure="Jan")).value == 22
    assert table(pincite, "pl.csv", by=("quarter",)) == [("FY2025 Q3", 11), ("FY2025 Q4", 99)]
    assert pincite.query(Pivot(("pl.csv",), where=("Period = 2024-12", "Line = Total"))).citations[0].place == "pl!B5"
    assert pincite.query(Pivot(("bs.csv",), where=("Period = 2025",))).value == 9


def test_files_with_the_same_columns_are_one_ledger_and_an_overlap_counts_once(alone):
    pincite = alone(
        jan_csv="Date,Payee,Amount\n2025-01-05,Oak,1\n2025-01-31,Elm,20\n2025-01-31,Elm,20",
        feb_csv="Payee,Date,Amount\nElm,2025-01-31,20\nElm,2025-01-31,20\nAsh,2025-01-31,300\nOak,2025-02-09,4000",
        other_csv="Code,Name\n1,Oak\n2,Elm",
    )
    result = pincite.query(Pivot(("jan.csv", "feb.csv")))
    assert (result.value, result.rows) == (4341, 5) and "The files overlap" in result.notes[0]
    assert [citation.place for citation in result.citations] == ["jan!C2:C4", "feb!C4:C5"]
    assert pincite.query(Pivot(("jan.csv", "feb.csv"), where=("File = own/feb.csv",))).value == 4340
    with pytest.raises(UsageError, match="other columns"):
        pincite.query(Pivot(("own/*",)))


def test_a_return_that_gains_a_column_and_another_name_is_still_one_ledger(alone):
    body = "London Borough of Barnet"
    pincite = alone(**{
        "Barnet spend April 2024_csv": f"Body,Date,Payee,Amount\n{body},2024-04-05,Oak,1\n{body},2024-04-16,Elm,20",
        "Barnet payments May 2024_csv": "Body,Date,Payee,Purpose,Amount\n"
        f"{body},2024-05-05,Oak,Rent,300\n{body},2024-05-16,Elm,Fuel,4000",
    })  # fmt: skip
    answer = likeliest(pincite, "How much did Barnet pay Oak in total?")
    assert answer.value == 301 and "there is no column Purpose" in " ".join(answer.assumptions)


def test_a_cover_is_no_ledger_and_odd_headers_and_dates_are_read(alone):
    rows = "".join(f"{45_300 + day},{day + 1}25000,{day + 1},GBP,{'USD' if day % 2 else 'EUR'}\n" for day in range(12))
    header = "Date,Agency Request,Billing Amount,Billing Currency,Currency\n"
    pincite = alone(a_csv=f'Organisation,Oakhollow\nPrepared by,Finance\nThreshold,"£25,000"\n\n{header}{rows}')
    assert pincite.query(Pivot(("a.csv",), measure="Billing Amount", where=("Date <= 2024-01-10",))).value == 3
    assert pincite.query(Pivot(("a.csv",), measure="Agency Request", where=("Date = 2024-01-09",))).value == 125_000


ENTRIES = "Date,Supplier,Amount\n2025-03-03,Oak,84.50\n2025-03-04,Elm,40\n2025-03-14,Ash,300"


def test_a_small_table_above_a_dated_one_can_be_queried_and_asked_about(alone):
    pincite = alone(a_csv=f"Department,Budget\nSales,5000\nMarketing,3000\nIT,2000\n\n{ENTRIES}")
    assert pincite.query(Pivot(("a.csv",), measure="Budget")).value == 10_000
    assert pincite.query(Pivot(("a.csv",), measure="Amount")).value == 424.5
    answer = likeliest(pincite, "What is the total budget of all departments?")
    assert answer.value == 10_000


def test_a_small_list_above_a_ledger_filters_it(alone):
    pincite = alone(a_csv=f"Supplier,Country\nOak,France\nElm,Ireland\nAsh,Ireland\n\n{ENTRIES}")
    assert likeliest(pincite, "How much did we pay suppliers in Ireland?").value == 340


def test_what_is_taken_for_a_cover_is_no_rival_but_is_still_there_by_its_number_or_its_columns(alone):
    pincite = alone(a_csv=f"Office,Manager\nHull,Ann Lee\nYork,Raj Rao\n\n{ENTRIES}")
    assert [pincite.query(Pivot((name,), operation="count")).value for name in ("a.csv", "a.csv#1")] == [3, 2]
    assert pincite.query(Pivot(("a.csv",), operation="count", where=("Office = Hull",))).value == 1


def test_a_financial_year_is_that_of_a_ledger_that_runs_over_new_year(alone):
    rows = "".join(
        f"{day},Oak,{amount}\n" for day, amount in (("2022-04-13", 1), ("2022-11-13", 20), ("2023-03-13", 300))
    )
    answer = likeliest(alone(spend_csv=f"Date,Supplier,Amount\n{rows}"), "How much did we pay Oak in 2022-23?")
    assert answer.value == 321


def test_a_workbook_s_months_are_one_ledger_and_its_other_tables_have_names(tmp_path):
    book = Workbook()
    for name, rows in (("Jan", [[date(2025, 1, 5), "Oak", 1]] * 2), ("Feb", [[date(2025, 2, 5), "Oak", 20]] * 2)):
        sheet = book.create_sheet(name)
        for row in (["Date", "Payee", "Amount"], *rows):
            sheet.append(row)
    for row in (["Payee", "Town", "Limit"], ["Oak", "Hull", 500], ["Elm", "York", 700]):
        book.worksheets[0].append(row)
    (tmp_path / "own").mkdir()
    book.save(tmp_path / "own/book.xlsx")
    pincite = open_pincite(tmp_path / "home")
    pincite.add([tmp_path / "own"], text_only=True)
    assert pincite.query(Pivot(("book.xlsx",), measure="Amount")).value == 42
    assert pincite.query(Pivot(("book.xlsx#Feb",))).value == 40
    with pytest.raises(UsageError, match=r"own/book.xlsx#Sheet \(2 rows.*#Jan"):
        pincite.query(Pivot(("book.xlsx",), "count"))


def test_a_printed_card_statement_with_wrapped_entries_and_no_year(tmp_path):
    def page(rows, has_header):
        def draw(page):
            lines = [("Date", "Description", "Amount")] if has_header else []
            if has_header:
                page.insert_text((30, 20), "Card statement 20 December 2024 to 19 January 2025", fontsize=9)
            for at, row in enumerate([*lines, *rows]):
                for x, text in zip((30, 90, 300), row, strict=True):
                    page.insert_text((x, 50 + 11 * at), text, fontsize=8)

        return draw

    first = [("28 Dec", "OAK STORES", "84.50"), ("", "LEEDS GB", ""), ("30 Dec", "PAYMENT", "500.00 CR")]
    second = [("02 Jan", "ELM FUEL", "40.00"), ("05 Jan", "ASH CAFE", "3.20"), ("09 Jan", "OAK STORES", "1.00")]
    write(tmp_path / "own/card.pdf", pdf(page(first, True), page(second, False)))
    pincite = open_pincite(tmp_path / "home")
    pincite.add([tmp_path / "own"], text_only=True)
    assert table(pincite, "card.pdf", by=("month",)) == [("2024-12", -415.5), ("2025-01", 44.2)]
    assert pincite.query(Pivot(("card.pdf",), where=("Description ~ leeds",))).value == 84.5


def test_a_balance_that_does_not_follow_is_a_warning(alone):
    rows = [(1, 10, 10), (2, 20, 30), (3, 30, 60), (4, 40, 100), (6, 60, 210), (7, 70, 280)]
    text = "Date,Payee,Amount,Balance\n" + "".join(f"2025-01-0{day},Oak,{a}.00,{b}.00\n" for day, a, b in rows)
    assert "rows may be missing" in alone(a_csv=text).query(Pivot(("a.csv",))).notes[0]


def test_roles_are_set_once_for_like_files_by_who_may_add_and_outlive_a_rescan(alone, tmp_path):
    pincite = alone(a_csv="Tag,Wer,Soll alt,Wert\n01/02/2025,Oak,1,20\n03/04/2025,Elm,2,30")
    with pytest.raises(UsageError, match=r"a!A2 .* ambiguous"):
        table(pincite, "a.csv", by=("month",))
    with (tmp_path / "own-home/policy.csv").open("a") as policy:
        policy.write("p, reader, **, *, allow\n")
    with pytest.raises(DeniedError, match="`add` right"):
        Pincite(pincite.workspace, acting_as="reader").column_roles(["a.csv"], {"Wert": "amount"})
    with pytest.raises(UsageError, match="is no role"):
        pincite.column_roles(["a.csv"], {"Wert": "money"})
    pincite.column_roles(["a.csv"], {"Tag": "date:dmy", "Wert": "amount"})
    write(tmp_path / "own/a.csv", "Tag,Wer,Soll alt,Wert\n01/02/2025,Oak,1,25\n03/04/2025,Elm,2,30")
    write(tmp_path / "own/b.csv", "Tag,Wer,Soll alt,Wert\n05/06/2025,Oak,1,7\n07/06/2025,Elm,2,1")
    pincite.add([tmp_path / "own"], text_only=True)
    assert table(pincite, "own/*", by=("month",)) == [("2025-02", 25), ("2025-04", 30), ("2025-06", 8)]


@pytest.mark.parametrize(
    ("setting", "source", "value"),
    [('[firm]\nyear_end = "30 June"', "June, from the settings", 300), ("", "March, from own/report.md", 320)],
)
def test_years_and_quarters_follow_the_year_end(alone, tmp_path, setting, source, value):
    (tmp_path / "own-home").mkdir()
    write(tmp_path / "own-home/settings.toml", setting)
    pincite = alone(
        norvik_csv="Date,Payee,Amount\n2024-03-05,Oak,1\n2024-05-05,Oak,20\n2025-02-05,Elm,300",
        report_md="# Norvik Ltd Annual Report 2024\n\nAccounts for the year ended 31 March 2024\n",
    )
    result = pincite.query(Pivot(("norvik.csv",), where=("Date in FY2025",)))
    assert result.value == value and f"Years and quarters follow a year end in {source}." in result.notes
    assert pincite.query(Pivot(("norvik.csv",), where=("Date in 2025",))).value == 300
