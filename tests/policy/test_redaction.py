import re

import pytest

from pincite.domain.documents import Block, Card, OutlineEntry, Page, Row, Table
from pincite.domain.errors import PolicyError
from pincite.domain.numbers import parse_cell
from pincite.policy.redaction import Redactor

REDACTOR = Redactor({"Matter": r"MTR-\d{4}"})
VALUES = {
    "email": ["jane.doe@example.com", "o'neil+tax@mail.example.co.uk", "zoë@bücher.example"],
    "phone": ["(212) 555-0187", "212.555.0187", "+44 20 7946 0958", "020 7946 0958", "+49 30 901820", "13812345678"],
    "account": ["4111 1111 1111 1111", "378282246310005", "GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"],
    "national_id": ["123-45-6789", "AB 12 34 56 C", "11010519491231002X", "12345678Z"],
    "amount": ["$1,577", "$4.2 million", "EUR 1.234,56", "£5m", "250 dollars", "Fifty Thousand Dollars", "３００万元"],
    "matter": ["MTR-2291"],
}
CASES = [(name, value) for name, values in VALUES.items() for value in values]


def table_page(columns, *rows, **details):
    typed = tuple(Row(label, tuple(parse_cell(text, (0, 0, 1, 1)) for text in cells)) for label, *cells in rows)
    table = Table(columns, typed, **details)
    return Page(1, (Block(table.as_text(), "table", table=table),))


@pytest.mark.parametrize(("name", "value"), CASES)
def test_a_value_is_hidden_and_its_sentence_kept(name, value):
    assert REDACTOR.text(f"Use {value}, then sign.", {name}) == "Use [REDACTED], then sign."
    assert REDACTOR.text(f"Use {value}.", {"*"}) == "Use [REDACTED]."


@pytest.mark.parametrize(("name", "value"), CASES)
def test_a_value_is_hidden_wherever_it_wraps(name, value):
    for cut in range(1, len(value)):
        if value[cut] != " ":
            head, tail = f"Use {value[:cut].rstrip()}", f"{value[cut:]}, then sign."
            blocks = (Block(head), Block("Page 1", "margin"), Block(tail))
            for shown in (REDACTOR.text(f"{head}\n{tail}", {name}), REDACTOR.page(Page(1, blocks), {name}).text):
                assert re.sub(r"\[REDACTED\]|Page 1|Use|\s", "", shown) == ",thensign.", (cut, shown)


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("email", "Write to jane.doe@ example.com today", "Write to [REDACTED] today"),
        ("email", "Write to jane. doe@example. com today", "Write to [REDACTED] today"),
        ("email", "Ask a@b.org. Then wait", "Ask [REDACTED]. Then wait"),
        ("phone", "Tel: 6123 4567 or 212-555- 0187", "Tel: [REDACTED] or [REDACTED]"),
        ("account", "Account no. 31926819, sort code 60-16-13", "Account no. [REDACTED], sort code [REDACTED]"),
        ("account", "Item 12 4111\u00a01111\u00a01111\u00a01111 2024", "Item 12 [REDACTED] 2024"),
        ("national_id", "Passport number: X1234567.", "Passport number: [REDACTED]."),
        ("amount", "A salary of 85000 and a bonus of 12,500.", "A salary of [REDACTED] and a bonus of [REDACTED]."),
        ("amount", "It lost $(1,577) in 2018", "It lost [REDACTED] in 2018"),
        ("amount", "It paid $500, 2019 aside", "It paid [REDACTED], 2019 aside"),
        ("matter", "See MTR- 2291", "See [REDACTED]"),
    ],
)
def test_labels_and_joined_lines(name, text, shown):
    assert REDACTOR.text(text, {name}) == shown


def test_ordinary_numbers_stay():
    text = (
        "Section 8.2(a) gives 90 days from 2024-03-01 or 01.03.2024. In 2018 2019 2020 2021 sales rose 12.5% "
        "with 1,200 employees and 3.5 million shares. See the accounts 2023, pages 100-120, Form 10-K. "
        "Per share: 0.08 0.18 0.08 2018"
    )
    assert REDACTOR.text(text, {"*"}) == text


def test_only_the_hidden_classes_go():
    assert REDACTOR.text("a@b.org owes $5", {"amount"}) == "a@b.org owes [REDACTED]"
    assert REDACTOR.spans("a@b.org  owes $5", {"amount", "email"}) == [(0, 7), (14, 16)]
    page = table_page(("2018",), ("Sales", "$5"))
    assert REDACTOR.page(page, frozenset()) is page


@pytest.mark.parametrize(("name", "wrapped"), [("national_id", "123-4\n5-6789"), ("phone", "212-555-01\n87")])
def test_a_wrapped_value_may_fill_its_lines(name, wrapped):
    assert REDACTOR.text(f"use\n{wrapped}\nand sign", {name}) == "use\n[REDACTED]\nand sign"


def test_the_neighbours_of_a_value_stay():
    table = table_page(("Email",), ("ann", "a@b.org"), ("ben", "b@b.org"))
    page = Page(1, (Block("Contacts", "heading"), Block("c@b.org"), Block("Staff:"), *table.blocks))
    expected = "Contacts\n[REDACTED]\nStaff:\n | Email\nann | [REDACTED]\nben | [REDACTED]"
    assert REDACTOR.page(page, {"email"}).text == expected


def test_a_value_that_wraps_over_a_page():
    first, second = Page(1, (Block("Pay 4111 1111"),)), Page(2, (Block("1111 1111 today"),))
    assert REDACTOR.page(first, {"account"}, after=second.text).text == "Pay [REDACTED]"
    assert REDACTOR.page(second, {"account"}, before=first.text).text == "[REDACTED] today"


def test_a_money_table_loses_its_bare_numbers():
    page = table_page(("2018", "2017"), ("Capex", "(157)", "—"), ("Margin", "12.5%", "11%"), units="in millions")
    shown = REDACTOR.page(page, {"amount"})
    assert shown.text == " | 2018 | 2017\nCapex | [REDACTED] | [REDACTED]\nMargin | 12.5% | 11%"
    assert [cell.number for cell in shown.tables[0].rows[0].cells] == [None, None]
    assert len(REDACTOR.cell_boxes(page, {"amount"})) == 2
    counts = table_page(("Headcount",), ("Leeds", "157"))
    assert REDACTOR.page(counts, {"amount"}) == counts


def test_a_header_says_what_its_column_holds():
    page = table_page(("Desk", "Account no."), ("Ann", "14", "31926819"), ("Ben", "15", "55779911"))
    assert REDACTOR.page(page, {"account"}).text.endswith("Ann | 14 | [REDACTED]\nBen | 15 | [REDACTED]")


def test_no_field_keeps_a_value():
    mail = "a@secret.org"
    table = Table((mail,), (Row(mail, (parse_cell(mail),), (mail,)),), title=mail, corner=mail, units=mail)
    page = Page(1, (Block(mail, "margin"), Block(table.as_text(), "table", table=table)), mail)
    card = Card(mail, parties=(mail,), aliases=(mail,), registration=mail)
    hidden = {"email"}
    shown = REDACTOR.page(page, hidden), REDACTOR.card(card, hidden), REDACTOR.outline([OutlineEntry(mail, 1)], hidden)
    assert "secret" not in repr(shown)


def test_an_unknown_class_or_a_bad_pattern_closes_the_gate():
    with pytest.raises(PolicyError, match="see:emial"):
        REDACTOR.page(Page(1), {"emial"})
    with pytest.raises(PolicyError, match="see:code is not valid RE2"):
        Redactor({"code": "(?=x)"})


@pytest.mark.parametrize(
    "heading", ["Debit", "Net", "Gross", "VAT", "Saldo", "借方", "", "Desks", "Fee per year", "Amount no"]
)
@pytest.mark.parametrize(
    "figure", ["125", "2019", "1.250,00", "1 250", "(75)", "75-", "75 CR", "1'250.5", "12k", "125 net"]
)
def test_a_figure_is_hidden_whatever_its_heading(heading, figure):
    page = table_page((heading,), ("Acme", figure), ("Bolt", "7"), ("Crane", "8"))
    body = REDACTOR.page(page, {"amount"}).tables[0].grid()[-3:]
    assert not any(letter.isdigit() for row in body for cell in row for letter in cell)


@pytest.mark.parametrize(
    ("heading", "value", "is_shown"),
    [
        ("Invoice no.", "10442", True),
        ("Year", "2024", True),
        ("Qty", "12.50", True),
        ("VAT %", "19", True),
        ("Rate", "19%", True),
        ("Booked", "05.01.2024", True),
        ("Booked", "2024-01-05 10:30", True),
        ("Memo", "Order 66 of May", True),
        ("Memo", "Paid 120.50 in May", False),
        ("Notes", "120.50", False),
        ("Year", "4500,00", False),
    ],
)
def test_only_what_is_clearly_not_money_stays(heading, value, is_shown):
    page = table_page((heading,), ("Acme", value))
    assert (value in REDACTOR.page(page, {"amount"}).text) == is_shown


@pytest.mark.parametrize(
    "text",
    [
        *("Amount due: {950.00}", "Total: {95}", "Total (incl. VAT): {1.250,00}", "VAT 20%: {19.50}", "Due: {2024}"),
        *("Balance carried forward {12.50}", "Subtotal ........ {80,00}", "Net amount payable = {(75)}", "合计：{950}"),
        *("Please send {417.50} today", "Gesamt: {1 250,00}", "Amount due:\n{950}", "AMOUNT NOW DUE:  {7}"),
        *("Due: 1 March 2024", "Due: 01.03.2024", "Paid: 2024-03-01", "Payment terms: 30", "VAT number: 123456"),
        *("Total pages: 3", "Interest: 4.25%", "Section 409.10 and clause 12.10 apply at 10.30", "Total: 40 hours"),
    ],
)
def test_a_figure_without_a_currency_is_money_by_its_label_or_its_cents(text):
    assert REDACTOR.text(re.sub("[{}]", "", text), {"amount"}) == re.sub(r"\{.*\}", "[REDACTED]", text)
