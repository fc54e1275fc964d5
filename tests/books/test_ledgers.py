from collections import Counter
from datetime import date
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from pincite.domain.answers import Request
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import Condition, LedgerQuery
from pincite.gate.tools import ledger_tables
from pincite.service.api import Pincite
from pincite.store.catalogue import Catalogue
from tests.books.firm import BANK, ENTRIES, VENDORS

SUMS = {
    "What is the net for Acme Ltd?": ('[Vendor] = "Acme Ltd"', lambda e: e.vendor == "Acme Ltd"),
    "Spend with Total Enrgies in Q2 2023": (
        '[Vendor] = "Total Energies" and [Date] in Q2 2023',
        lambda e: "Tot" in e.vendor and date(2023, 4, 1) <= e.day <= date(2023, 6, 30),
    ),
    "Net on account 4100 in North and East": (
        '[Account] = "4100" and [Region] = "North" and [Region] = "East"',
        lambda e: e.account == 4100 and e.region != "South",
    ),
    "Net over 5k before 2024, excluding Birch": (
        '[Net] > 5000 and [Date] < 2024 and [Vendor] != "Birch & Co"',
        lambda e: e.net > 5000 and e.day.year < 2024 and "Bir" not in e.vendor,
    ),
    "Net between 2023-02-10 and March 2023": (
        "[Date] from 10 February 2023 to March 2023",
        lambda e: date(2023, 2, 10) <= e.day <= date(2023, 3, 31),
    ),
    "Net for blocked vendors": ('[Standing] = "Blocked"', lambda e: VENDORS[e.vendor] == "Blocked"),
    "Net last month with no paid on date": (
        "[Date] in July 2024 and [Paid on] is blank",
        lambda e: f"{e.day:%Y%m}" == "202407" and not e.paid,
    ),
}


def test_a_filtered_sum_is_exact_and_cites_every_row(query):
    for question, (conditions, is_meant) in SUMS.items():
        chosen = {line: entry for line, entry in enumerate(ENTRIES, 2) if is_meant(entry)}
        answer = query(question, f"sum [Net] where {conditions}")
        assert answer.value == float(sum(entry.net for entry in chosen.values())), answer.answer
        assert f"over {len(chosen)} of the {len(ENTRIES)} rows" in answer.answer
        areas = [a.replace("F", "").split(":") for a in answer.citations[0].place.removeprefix("payables!").split(",")]
        assert [line for area in areas for line in range(int(area[0]), int(area[-1]) + 1)] == list(chosen)
        assert next(iter(chosen.values())).invoice in answer.citations[1].quote


def test_counts_and_averages(query):
    south = [entry.net for entry in ENTRIES if entry.region == "South"]
    assert query("How many are in the South?", 'count [Invoice] where [Region] = "South"').value == len(south)
    assert query("How many vendors are there?", "distinct [Vendor]").value == len(VENDORS)
    assert query("How many vendors are there?", "count [Vendor]").value == len(VENDORS)
    assert query("How many were paid?", "count [Paid on]").value == sum(bool(entry.paid) for entry in ENTRIES)
    average = query("The average net in the South?", 'average [Net] where [Region] = "South"')
    assert average.value == pytest.approx(float(sum(south)) / len(south))


def test_a_payment_is_with_tax_and_on_its_own_date(query, chat):
    chat.replies["cash"] = "paid"
    answer = query("What did we pay in May 2023?", "sum [Net] where [Date] in May 2023")
    assert answer.value == float(sum(e.gross for e in ENTRIES if e.paid and f"{e.paid:%Y%m}" == "202305"))
    assert "Gross" in answer.answer and "Paid on is in May 2023" in answer.answer


def test_a_near_identical_name_and_a_part_year_are_mentioned(query):
    answer = query("Spend with Müller in 2024", 'sum [Net] where [Vendor] = "Müller" and [Date] in 2024')
    assert answer.value == float(sum(e.net for e in ENTRIES if e.vendor == "Müller" and e.day.year == 2024))
    assert "“Müller” is not taken to include “Müller GmbH”." in answer.assumptions
    assert "a part year" in answer.answer


def test_a_ranking_covers_every_page_and_opens_down_to_its_rows(query, pincite):
    totals = Counter()
    for entry in ENTRIES:
        totals[entry.vendor] += entry.net
    answer = query("Top 2 vendors", "top 2 [Vendor] by sum [Net]")
    assert [row[:2] for row in answer.table.rows] == [(name, float(total)) for name, total in totals.most_common(2)]
    rows = pincite.ledger_rows(answer.query, answer.table.rows[1][:1])
    assert sum(Decimal(entry.values[5]) for entry in rows.entries) == totals.most_common(2)[1][1]
    largest = max(ENTRIES, key=lambda entry: entry.gross)
    answer = query("What is the largest invoice?", "top 1 rows by [Gross]")
    assert answer.value == float(largest.gross) and largest.invoice in answer.answer and len(answer.citations) == 2


def test_ageing_duplicates_and_one_row(query):
    aged = query(
        "Aged open items at 30 June 2024", 'sum [Gross] by age of [Date] at 30 June 2024 where [Status] = "Open"'
    )
    second = sum(e.gross for e in ENTRIES if not e.paid and 31 <= (date(2024, 6, 30) - e.day).days <= 60)
    assert [row[0] for row in aged.table.rows][::2] == ["Not yet", "31 to 60 days", "Over 90 days"]
    assert aged.table.rows[2][1] == float(second)
    twice = query("Any duplicate invoices?", "duplicates [Invoice]")
    assert twice.answer.startswith("Yes. 2 of") and {row[0] for row in twice.table.rows} == {ENTRIES[-1].invoice}
    for entry in (next(e for e in ENTRIES if e.paid), next(e for e in ENTRIES if not e.paid)):
        answer = query(f"Is {entry.invoice} paid?", f'check [Status] = "Paid" where [Invoice] = "{entry.invoice}"')
        assert answer.answer.startswith("Yes" if entry.paid else "No")


def test_what_a_query_drops_or_invents_is_declined(query, chat):
    chat.replies["query_words"] = "Yes"
    for question, written, cause in [
        ("Net for Acme Ltd on weekends?", 'sum [Net] where [Vendor] = "Acme Ltd"', "leaves out: weekends"),
        ("Net for Zenith?", "sum [Net]", "leaves out: Zenith"),
        ("Net for Zenith?", 'sum [Net] where [Vendor] = "Zenith"', "a value that Vendor does not"),
        ("net in the south", "sum [Net]", "leaves out: south"),
        ("Net by region", "sum [Net]", "leaves out: region"),
        ("Net in May 2023", "sum [Net]", "leaves out: May 2023"),
        ("Net over 700", "sum [Net] where [Net] > 70", "not in the question"),
        ("Net of overdue invoices", "sum [Net]", "leaves out: overdue"),
        ("Net for Birch in 2019", 'sum [Net] where [Vendor] = "Birch & Co" and [Date] in 2019', "dates run from"),
        ("Net on 01/02/2024", "sum [Net]", "not one certain date"),
        ("Net please", "sum [Net]; DROP TABLE pages", "not a whole query"),
    ]:
        answer = query(question, written, written)
        assert (answer.outcome, answer.value) == ("insufficient", None) and cause in answer.answer, question


def test_a_refused_query_is_written_once_more_with_the_reason(query, chat):
    answer = query("Net in the South", "sum [Net]", 'sum [Net] where [Region] = "South"')
    assert answer.outcome == "answered" and chat.asked("ledger")[1].user.endswith("leaves out: South")


def test_a_page_of_a_ledger_never_passes_for_all_of_it(query, chat):
    chat.replies |= {"fact": f"The largest invoice is {ENTRIES[0].invoice}."}
    assert query(f"Is the largest invoice {ENTRIES[0].invoice}, or which?", "none").outcome == "insufficient"


def test_a_printed_statement_is_one_ledger_with_a_running_balance(query):
    def ask(question, written):
        return query(question, written, written, scope=("statement.pdf",))

    assert ask("Paid to Acme?", 'sum [Out] where [Details] = "Acme B-1001"').value == 2400
    assert ask("Balance at the end of May?", "closing [Balance] where [Date] in May 2024").value == 1000 + sum(
        amount for _, amount in BANK
    )
    assert ask("Opening balance?", "opening [Balance]").value == 1000
    assert ask("Total balance?", "sum [Balance]").value is None


def test_a_missing_value_or_mixed_currencies_stop_a_sum(alone, chat):
    rows = "Vendor,Currency,Amount\nAcme,EUR,10\nAcme,EUR,tbc\nBirch,EUR,5\nBirch,USD,7\nO'Neil,EUR,1\nO'Neil,EUR,2\n"
    pincite, names = alone(a_csv=rows), ("Acme", "Birch", "O'Neil")
    chat.replies["ledger"] = [f'sum [Amount] where [Vendor] = "{name}"' for name in names]
    acme, birch, neil = (pincite.ask(Request(f"Total amount for {name}?")) for name in names)
    assert (acme.value, birch.value, neil.value, neil.unit) == (None, None, 3, "EUR")
    assert "a!C3" in acme.answer and "EUR and USD" in birch.answer


def test_budget_and_actual_rows_of_one_list_are_not_added_together(alone, chat):
    pincite = alone(a_csv="Line,Scenario,Amount\nTravel,Budget,70\nTravel,Actual,90\nRent,Budget,9\nRent,Actual,8\n")
    chat.replies["ledger"] = 'sum [Amount] where [Line] = "Travel"'
    answer = pincite.ask(Request("How much was travel in total?"))
    assert answer.value == 90 and "Scenario is Actual" in answer.answer


def test_two_ledgers_alike_are_told_apart_by_their_dates_or_by_the_user(alone, chat):
    pincite = alone(
        **{
            f"{n}_csv": f"Date,Payee,Amount\n{y}-01-05,Oak,{y}\n{y}-02-05,Elm,5\n"
            for n, y in (("p", 2023), ("q", 2024))
        }
    )
    chat.replies["ledger"] = ["sum [Amount] where [Date] in 2024", "sum [Amount]"]
    assert pincite.ask(Request("Total amount in 2024")).value == 2029
    assert [choice.label for choice in pincite.ask(Request("Total amount")).choices] == ["own/p.csv", "own/q.csv"]


def test_a_library_without_books_pays_nothing(alone, chat):
    alone(a_md="# Lease\n\nThe rent is 900 a month.").ask(Request("What is the total rent?"))
    assert chat.prompts and not {"books", "ledger", "budget"} & {prompt.name for prompt in chat.prompts}


def test_a_query_made_by_hand_cannot_become_sql(pincite):
    hostile = Condition(2, "has", ("'); DROP TABLE ledger; --",))
    assert pincite.ledger_rows(LedgerQuery("payables.csv", 0, "rows", (0,), (hostile,))).count == 0
    for wrong in (Condition(99, "is", ("a",)), Condition(5, ">", ("1 OR true",)), Condition(5, "; --", ("1",))):
        with pytest.raises(UsageError):
            pincite.ledger_rows(LedgerQuery("payables.csv", 0, "rows", (0,), (wrong,)))


def test_the_rows_are_exported_as_numbers_dates_and_inert_text(alone, chat, tmp_path):
    from pincite.service.exports.queries import export_rows

    pincite = alone(a_csv="Date,Payee,Amount\n2024-01-05,=HYPERLINK(1),12.50\n2024-02-05,Elm,5\n")
    chat.replies["ledger"] = "sum [Amount]"
    export_rows(pincite, pincite.ask(Request("Total amount")), tmp_path / "rows.xlsx")
    day, payee, amount, source = load_workbook(tmp_path / "rows.xlsx")["Rows"][2]
    assert (day.value.date(), payee.data_type, amount.value, source.value) == (date(2024, 1, 5), "s", 12.5, "a!A2:C2")


def test_cards_know_the_books_and_a_list_is_not_its_first_entry_s(pincite):
    cards = {document.name.removeprefix("books/"): document.card for document in pincite.documents()}
    kinds = [cards[name].kind for name in ("payables.csv", "statement.pdf", "plan.xlsx", "invoices/2.pdf", "memo.md")]
    assert kinds == ["ledger", "statement", "budget", "invoice", "document"]
    assert cards["vendors.csv"].parties == cards["payables.csv"].parties == ()
    assert cards["statement.pdf"].period_end == date(2024, 5, 31)
    assert (cards["invoices/2.pdf"].parties, cards["invoices/2.pdf"].fiscal_year) == (("Acme Ltd",), 2023)


def test_a_long_ledger_is_kept_by_column_but_only_for_those_who_may_see_all_of_it(alone, chat, monkeypatch, tmp_path):
    monkeypatch.setattr(ledger_tables, "_LONG", 2)
    pincite = alone(a_csv="Date,Payee,Amount\n" + "".join(f"2024-01-05,Zqx{n % 7},{n}.50\n" for n in range(300)))
    chat.replies["ledger"] = "sum [Amount]"
    (document,), kept = pincite.documents(), Catalogue(tmp_path / "own-home").ledgers
    assert kept.of(document, ledger_tables.VERSION) and not kept.of(document, ledger_tables.VERSION + 1)
    with monkeypatch.context() as patched:
        patched.setattr("pincite.gate.tools.ledger_shelf.ledgers_in", None)
        assert pincite.ask(Request("Total amount")).value == 45000
    with (tmp_path / "own-home/policy.csv").open("a") as policy:
        policy.write("p, blind, **, *, allow\np, blind, **, see:amount, deny\n")
    assert Pincite(pincite.workspace, acting_as="blind").ask(Request("Total amount")).value is None
    pincite.remove(["own/a.csv"], confirm=bool)
    assert not kept.of(document, ledger_tables.VERSION)


def test_two_accounts_that_share_a_word_are_not_added_together(alone, chat):
    pincite = alone(tb_csv="Code,Account,Debit,Credit\n1200,Bank current,970,\n2300,Bank loan,,750\n9998,Suspense,4,\n")
    chat.replies["ledger"] = 'sum [Debit] - [Credit] where [Account] = "Bank current" or "Bank loan"'
    assert pincite.ask(Request("What is the bank balance?")).value is None
    chat.replies["row"] = lambda prompt: prompt.user.endswith("Found: Bank current")
    answer = pincite.ask(Request("What is the bank balance?"))
    assert answer.value == 970 and "“Bank current” is not taken to include “Bank loan”." in answer.assumptions


def test_a_superlative_is_used_up_by_a_ranking(query, chat):
    chat.replies["query_words"] = "Yes"
    assert query("Which vendor has the greatest net?", "top 1 [Vendor] by sum [Net]").outcome == "answered"
    assert query("Which vendor has the greatest net?", "sum [Net] by [Vendor]").outcome == "insufficient"


def test_a_query_is_tried_when_the_text_has_no_answer(query, chat):
    chat.replies |= {"books": "words", "kind": "list", "states": "No"}
    answer = query("Who are our top 2 vendors?", "top 2 [Vendor] by sum [Net]")
    assert len(answer.table.rows) == 2 and "Vendor" in answer.understood_as


def test_a_balance_takes_both_sides_whatever_the_model_adds(alone, chat):
    pincite = alone(a_csv="Date,Account,Debit,Credit\n" + "2024-01-05,Bank,90,\n2024-01-09,Bank,,30\n" * 20)
    chat.replies["ledger"] = 'sum [Debit] - [Credit] where [Account] = "Bank" and [Debit] > 0 and [Credit] > 0'
    assert pincite.ask(Request("what is in the bank account")).value == 1200


def test_a_ranking_is_read_from_the_end_that_is_asked_for(query, chat):
    lowest = query("Which vendor has the least net?", "bottom 1 [Vendor] by sum [Net]")
    assert query("Which vendor has the most net?", "top 1 [Vendor] by sum [Net]").answer != lowest.answer
    chat.replies["extreme"] = "low"
    assert query("Which vendor has the least net?", "top 1 [Vendor] by sum [Net]").answer == lowest.answer


def test_a_query_is_not_confined_to_a_day_that_nobody_named(alone, chat):
    pincite = alone(a_csv="Date,Account,Amount\n" + "2024-01-05,Bank,90\n2024-01-09,Till,30\n" * 20)
    chat.replies["ledger"] = [f'sum [Amount] where [Account] = "Bank"{day}' for day in (" and [Date] in today", "")]
    assert pincite.ask(Request("what is in the bank account")).value == 1800
