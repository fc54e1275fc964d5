from datetime import date

import pytest

from pincite.domain.documents import Block, Page
from pincite.readers.cards.card import make_card
from pincite.readers.files import read_file
from pincite.readers.layout.paragraphs import text_block
from pincite.readers.tables.context import with_context
from pincite.readers.tables.grids import grid_blocks


def cover(*lines):
    return Page(1, tuple(map(text_block, lines)))


def test_a_filing_is_carded_from_its_cover_whatever_its_file_name():
    page = cover(
        "FORM 10-K",
        "For the fiscal year ended January 2, 2021",
        "Commission File No. 1-234",
        "KESTREL & FINCH, INC.",
        "(Exact name of registrant as specified in its charter)",
        "Ohio 12-3456789",
        "Common Stock, $1 par value KNF New York Stock Exchange",
    )
    card = make_card([page], "scan0042")
    assert (card.kind, card.parties, card.aliases) == ("annual report", ("KESTREL & FINCH, INC.",), ("KNF",))
    assert (card.period_end, card.fiscal_year, card.registration) == (date(2021, 1, 2), 2020, "12-3456789")


def test_a_quarter_is_placed_in_its_fiscal_year():
    rows = [
        ["", "July 29, 2023", "January 28, 2023"],
        *([f"Line {n}", "1", "2"] for n in "abcde"),
        ["Total assets", "5", "10"],
    ]
    balance = Page(2, (Block("Balance Sheets", "heading"), *grid_blocks(rows)))
    page = cover(
        "FORM 10-Q", "For the quarterly period ended July 29, 2023", "Wren Stores Inc.", "(Exact name of registrant)"
    )
    card = make_card(with_context([page, balance]), "x")
    assert (card.fiscal_year, card.quarter) == (2024, 2)


def test_an_earnings_release():
    page = cover(
        "Wren Announces Third Quarter 2024 Results",
        "DAYTON, Ohio -- Wren Stores, Inc. (NYSE: WRN) today gave results for the quarter ended September 30, 2024.",
    )
    card = make_card([page], "x")
    assert (card.kind, card.parties, card.fiscal_year, card.quarter) == (
        "earnings release",
        ("Wren Stores, Inc.",),
        2024,
        3,
    )


def test_a_contract_and_its_amendment(demo_folder):
    contract = read_file(demo_folder / "contracts" / "supply-agreement.pdf").card
    amendment = read_file(demo_folder / "contracts" / "supply-amendment-1.pdf").card
    assert contract.parties == ("Harbourlight Marine, Inc.", "Tidewater Optics Ltd")
    assert (contract.kind, contract.period_end, contract.amends) == ("contract", date(2024, 3, 3), False)
    assert (amendment.period_end, amendment.amends) == (date(2025, 6, 9), True)


def test_junk_is_no_name_and_no_title():
    page = cover("FORM 10-K", "Wren Stores Inc.", "(Mark One)", "(Exact name of registrant)")
    assert make_card([page], "x").parties == ("Wren Stores Inc.",)
    page = cover("ARTICLE 1.", "Under this agreement Oak Ltd, a Nevada Corporation, sells timber.")
    assert (make_card([page], "oak").title, make_card([page], "oak").parties) == ("oak", ("Oak Ltd",))
    page = cover("RECITALS", 'This Timber Supply Agreement (the "Agreement") is made by Oak Ltd.')
    assert make_card([page], "x").title == "Timber Supply Agreement"


def test_a_british_report_with_a_logo_for_a_name():
    rows = [["", "Note", "2024 £000", "2023 £000"], *([label, "4", "90", "80"] for label in "abcd")]
    rows.append(["Loss before taxation", "", "(5)", "(4)"])
    titles = ["Consolidated statement of", "comprehensive income for the year ended 30 June 2024"]
    pages = with_context(
        [
            cover("Annual Report 2024"),
            Page(2),
            Page(3),
            Page(4, (Block("Independent auditor's report to the members of wrenfield Group plc"),)),
            Page(5, (*map(text_block, titles), *grid_blocks(rows))),
        ]
    )
    card, table = make_card(pages, "x"), pages[4].tables[0]
    assert (card.kind, card.parties, card.period_end) == ("annual report", ("wrenfield Group plc",), date(2024, 6, 30))
    assert (table.statement, table.units, table.currency) == ("income", "£000", "GBP")
    assert [cell.number for cell in table.rows[0].cells] == [None, 90, 80]


def statement(titles, labels):
    rows = [["", "2024 £000", "2023 £000"], *([label, "90", "80"] for label in labels)]
    return Page(5, (*map(text_block, titles), *grid_blocks(rows)))


BALANCE = ["Investments", "Debtors", "Creditors", "Net assets", "Share capital"]
TRADING = ["Turnover", "Administrative expenses", "Loss for the year", "Exchange differences", "Total"]
CASH = ["Loss", "Net cash used in operating activities", "Loans", "Opening cash", "Closing cash"]


@pytest.mark.parametrize(
    ("titles", "labels", "kind"),
    [
        (["Parent company balance sheet"], BALANCE, "balance"),
        (["Group and Parent Company statements of financial position"], BALANCE, "balance"),
        (["Attributable to owners of the parent", "Group cash flow statement"], CASH, "cash_flow"),
        (["Company statement of comprehensive income"], TRADING, "income"),
        (["Income and expenditure account"], ["Fees", "Wages", "Rent", "Heat", "Surplus for the year"], "income"),
        (["Statement of comprehensive income"], ["Profit for the year", "Hedges", "Pensions", "Tax", "Total"], ""),
        (["Parent Company Only Condensed Balance Sheets"], BALANCE, ""),
        (["Notes to the consolidated cash flow statement"], CASH, ""),
        ([], ["Plant", *"abcdefgh", "Total current assets", *BALANCE], "balance"),
    ],
)
def test_british_statements_are_known(titles, labels, kind):
    assert with_context([statement(titles, labels)])[0].tables[0].statement == kind


@pytest.mark.parametrize("front", ["Delivering for tomorrow", "Our report on a year of record results"])
def test_audited_statements_make_an_annual_report_whatever_the_cover(front):
    audit = ("Independent Auditors’ Report", "to the shareholders of Wren.com Holdings", "p.l.c.", "Leeds 9 May 2025")
    balance = statement(["Consolidated statement", "of financial position at 31 December 2024"], BALANCE)
    pages = with_context([cover(front), Page(2), Page(3), Page(4, tuple(map(Block, audit))), balance])
    card = make_card(pages, "x")
    assert (card.title, card.kind) == ("Wren.com Holdings p.l.c Annual Report 2024", "annual report")
    assert card.period_end == date(2024, 12, 31)
    assert pages[4].tables[0].title.startswith("Consolidated statement")
