"""Questions to ledgers, read by the trained ranker."""

from collections import Counter
from datetime import date
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from pincite.answering.propose import queries
from pincite.answering.question.ledger_terms import Terms
from pincite.domain.answers import Moved, Request
from pincite.domain.errors import UsageError
from pincite.domain.pivots import Pivot
from pincite.gate.tools import ledger_tables
from pincite.service.api import Pincite
from pincite.service.exports.queries import export_rows
from pincite.store.catalogue import Catalogue
from tests.books.asking import likeliest
from tests.books.firm import BANK, ENTRIES, VENDORS


def total(is_meant, column="net"):
    return float(sum(getattr(entry, column) for entry in ENTRIES if is_meant(entry)))


def in_month(entry, year, month):
    return (entry.day.year, entry.day.month) == (year, month)


BY_VENDOR = Counter()
for one in ENTRIES:
    BY_VENDOR[one.vendor] += one.gross
# The firm of these tests is not among those that the ranker was trained on. None is a question to decline.
QUESTIONS = {
    "What is the total net for Birch & Co in the payables?": total(lambda e: e.vendor == "Birch & Co"),
    "payables: gross for yarrow in March 2023": total(lambda e: "Yar" in e.vendor and in_month(e, 2023, 3), "gross"),
    "Net invoiced by Acme Freight in the South region": total(
        lambda e: (e.vendor, e.region) == ("Acme Freight", "South")
    ),
    "How many invoices are there in the East region?": sum(e.region == "East" for e in ENTRIES),
    "How many invoices have a net of over 8,000?": sum(e.net > 8000 for e in ENTRIES),
    "How many different vendors are in the payables?": len(BY_VENDOR),
    "How many invoices were dated at the weekend?": sum(e.day.weekday() > 4 for e in ENTRIES),
    "What is the average net per invoice in the payables?": total(bool) / len(ENTRIES),
    "What was the largest single invoice, gross?": float(max(e.gross for e in ENTRIES)),
    "Which vendor had the highest gross in the payables?": float(max(BY_VENDOR.values())),
    "What percentage of net payables is in the North region?": 100 * total(lambda e: e.region == "North") / total(bool),
    "Total net from April to June 2023": total(lambda e: date(2023, 4, 1) <= e.day <= date(2023, 6, 30)),
    "How much did the net total change from January 2023 to February 2023?": total(lambda e: in_month(e, 2023, 2))
    - total(lambda e: in_month(e, 2023, 1)),
    "What was the closing balance on the bank statement?": 1000 + sum(amount for _, amount in BANK),
    "What was the freight budget for March 2024?": 102,
    "What were actual wages in Q1 2024?": 290 + 291 + 292,
    "What was the total net for Birch & Co in 2019?": None,
    "How much did we pay Zenith Aerospace?": None,
    "Who approved the Yarrow invoices?": None,
    "What is the credit limit with Birch & Co?": None,
}


def test_most_questions_are_answered_rightly_and_hardly_any_wrongly(pincite, chat):
    answers = {question: pincite.ask(Request(question, "fast")) for question in QUESTIONS}
    missed = {q: a for q, a in answers.items() if a.value != (QUESTIONS[q] and pytest.approx(QUESTIONS[q], abs=0.01))}
    wrong = {question: answer.answer for question, answer in missed.items() if answer.outcome == "answered"}
    assert len(missed) <= 5 and len(wrong) <= 1, (list(missed), wrong)
    assert not chat.prompts


def test_an_answer_says_what_was_computed_and_cites_every_row(pincite):
    answer = pincite.ask(Request("What is the total net for Müller in 2024?", "fast"))
    chosen = {line: e for line, e in enumerate(ENTRIES, 2) if "Müller" in e.vendor and e.day.year == 2024}
    assert answer.value == float(sum(entry.net for entry in chosen.values())) and 0.5 < answer.confidence < 1
    assert f"over {len(chosen)} of the {len(ENTRIES)} rows" in answer.answer and "only part of 2024" in answer.answer
    assert "Müller GmbH" in answer.understood_as and "Net is before tax." in answer.assumptions
    areas = [a.replace("F", "").split(":") for a in answer.citations[0].place.removeprefix("payables!").split(",")]
    assert [line for area in areas for line in range(int(area[0]), int(area[-1]) + 1)] == list(chosen)
    assert next(iter(chosen.values())).invoice in answer.citations[1].quote


def test_a_follow_up_keeps_its_ledger_and_filters_and_each_answer_opens_as_a_query(pincite):
    march, april = (total(lambda e, month=month: "Birch" in e.vendor and in_month(e, 2023, month)) for month in (3, 4))
    thread = ()
    for question, value in (
        ("What is the total net for Birch & Co in March 2023?", march),
        ("and April?", april),
        ("what's the difference?", april - march),
    ):
        thread += (likeliest(pincite, question, earlier=thread),)
        assert thread[-1].value == pytest.approx(value), thread[-1].answer
        assert pincite.query(pincite.pivot_of(thread[-1])).value == pytest.approx(value)


def test_a_ranking_opens_down_to_its_rows_and_they_are_exported(pincite, tmp_path):
    answer = pincite.ask(Request("Top 2 vendors by gross", "fast", ("payables.csv",)))
    assert answer.table.rows == tuple((name, float(gross)) for name, gross in BY_VENDOR.most_common(2))
    rows = pincite.ledger_rows(answer.query, answer.table.rows[1][:1])
    assert sum(Decimal(entry.values[7]) for entry in rows.entries) == BY_VENDOR.most_common(2)[1][1]
    export_rows(pincite, answer, tmp_path / "rows.xlsx")
    assert load_workbook(tmp_path / "rows.xlsx")["Rows"].max_row == 1 + len(ENTRIES)


def test_monthly_files_are_one_ledger_and_a_closed_month_denies_only_what_needs_it(alone, tmp_path):
    months = {"January": 1, "February": 2, "March": 3}
    pincite = alone(**{
        f"spend {name} 2025_csv": f"Date,Supplier,Amount\n2025-0{n}-05,Oakhollow,{n}00\n2025-0{n}-16,Elmfield,{n}.50"
        for name, n in months.items()
    })  # fmt: skip
    assert pincite.ask(Request("How much did we pay Oakhollow in total?", "fast")).value == 600
    with (tmp_path / "own-home/policy.csv").open("a") as policy:
        policy.write("p, ann, **, *, allow\np, ann, own/spend March 2025.csv, read, deny\n")
    ann = Pincite(pincite.workspace, acting_as="ann")
    assert ann.ask(Request("How much did we pay Oakhollow in total?", "fast")).outcome == "denied"
    assert likeliest(ann, "How much did we pay Oakhollow in January 2025?").value == 100


def test_a_value_is_looked_up_in_a_list_of_the_ledger_s_names(pincite):
    question = "What is the total net in the payables for vendors that are blocked?"
    answer = likeliest(pincite, question, ("payables.csv", "vendors.csv"))
    assert answer.value == pytest.approx(total(lambda entry: VENDORS[entry.vendor] == "Blocked"))
    assert "whose Standing in books/vendors.csv is Blocked" in " ".join(answer.assumptions)


def picked(pincite, question, wanted):
    """The answer, which is given or else offered, that is understood with these words."""
    answer = pincite.ask(Request(question, "fast"))
    for choice in [choice for choice in answer.choices if wanted in choice.label][:1]:
        answer = pincite.ask(Request(question, "fast", choice=choice))
    assert wanted in answer.understood_as, answer.choices
    return answer


@pytest.mark.parametrize(
    ("question", "column"),
    [
        ("how much did we pay vendors that are blocked", "gross"),
        ("What were sales to vendors that are blocked?", "gross"),
        ("What is the total net for vendors that are blocked?", "net"),
        ("What was the gross total for vendors which have been blocked?", "gross"),
    ],
)
def test_a_filter_through_another_list_is_offered_beside_a_memo(pincite, question, column):
    answer = picked(pincite, question, "Vendor is Total Energies or Müller")
    assert answer.value == pytest.approx(total(lambda entry: VENDORS[entry.vendor] == "Blocked", column))


def test_it_is_offered_even_if_the_search_for_readings_passed_it_over(pincite, monkeypatch):
    monkeypatch.setattr(queries, "_MOST_FILTERS", 1)
    question = "how much did we pay in March 2023 to vendors that are blocked"
    answer = picked(pincite, question, "Vendor is Total Energies or Müller")
    assert answer.confidence < 0.05


def test_a_list_of_parties_filters_a_ledger_though_it_has_dates(alone):
    paid = "".join(f"2025-0{month}-05,Oak,1\n2025-0{month}-06,Elm,10\n2025-0{month}-07,Ash,100\n" for month in (1, 2))
    pincite = alone(
        spend_csv=f"Date,Supplier,Amount\n{paid}",
        list_csv="Supplier,Standing,Since\nOak,Active,2019-05-14\nElm,On Hold,2020-01-20\nAsh,On Hold,2021-07-30",
    )
    answer = picked(pincite, "How much did we pay suppliers that are on hold?", "Supplier is Elm or Ash")
    assert answer.value == 220


SPEND = "Date,Supplier,Region,Amount\n2025-01-05,Oak,Kent,1\n2025-01-06,Elm,Devon,10\n2025-02-07,Ash,Essex,100\n"


@pytest.mark.parametrize("question", ["total spend that isn't in Kent", "total spend not for the Kent region"])
def test_a_value_that_is_left_out_is_never_the_one_that_is_kept(alone, question):
    answer = alone(spend_csv=SPEND).ask(Request(question, "fast"))
    assert answer.value in (None, 110) and not any("is Kent" in choice.label for choice in answer.choices)


def test_a_period_that_is_left_out_is_not_answered_for(alone):
    assert alone(spend_csv=SPEND).ask(Request("total spend not in January 2025", "fast")).value != 11


def test_a_question_that_opens_with_a_negative_leaves_nothing_out():
    assert [Terms(text).is_negated(2) for text in ("Isn't Oak the largest?", "all, not Oak")] == [False, True]


def test_a_common_word_does_not_name_the_file_that_starts_with_it(alone):
    pincite = alone(
        payables_csv="Invoice,Date,Supplier,Amount\nA1,2025-03-04,Oakhollow,70\nA2,2025-03-09,Elmfield,10\n",
        bank_csv="Date,Name,Amount,Balance\n2025-03-05,Oakhollow,-25,975\n2025-03-11,Ashgrove,300,1275\n",
    )
    assert pincite.ask(Request("How much did we pay Oakhollow in March 2025?", "fast")).value != 70
    assert pincite.ask(Request("Oakhollow payables in March 2025", "fast")).value == 70


def test_a_closed_list_offers_no_filter(pincite, demo_home):
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("p, ann, **, *, allow\np, ann, books/vendors.csv, read, deny\n")
    ann = Pincite(pincite.workspace, acting_as="ann")
    answer = ann.ask(Request("how much did we pay vendors that are blocked", "fast"))
    assert answer.outcome != "answered" and not any("Müller" in choice.label for choice in answer.choices)


def test_money_out_of_an_account_is_ranked_by_its_size_and_opens_as_a_query(alone):
    moves = [("Oakhollow", -40), ("Elmfield", -700), ("Ashgrove", 900), ("Oakhollow", -60), ("Yewtree", -5)]
    rows = "".join(f"2025-03-1{day},{name},{amount}.00\n" for day, (name, amount) in enumerate(moves))
    pincite = alone(bank_csv=f"Date,Description,Amount\n{rows}")
    largest, spent = (
        pincite.ask(Request(question, "fast"))
        for question in ("What was the largest payment out?", "How much went out in March 2025?")
    )
    assert (largest.value, spent.value) == (700, 805) and "Elmfield" in largest.answer
    assert pincite.query(pincite.pivot_of(spent)).value == 805


def test_rows_in_two_currencies_give_no_answer(alone):
    pincite = alone(
        bills_csv="Date,Vendor,Currency,Amount\n2025-01-15,Birch,EUR,5\n2025-01-16,Birch,USD,7\n2025-01-17,Oak,EUR,1"
    )
    answer = pincite.ask(Request("What is the total amount for Birch?", "fast"))
    assert answer.value is None and "EUR and USD" in answer.answer


def test_cards_know_the_books_and_a_list_is_not_its_first_entry_s(pincite):
    cards = {document.name.removeprefix("books/"): document.card for document in pincite.documents()}
    kinds = [cards[name].kind for name in ("payables.csv", "statement.pdf", "plan.xlsx", "invoices/2.pdf", "memo.md")]
    assert kinds == ["ledger", "statement", "budget", "invoice", "document"]
    assert cards["vendors.csv"].parties == cards["payables.csv"].parties == ()
    assert cards["statement.pdf"].period_end == date(2024, 5, 31)
    assert (cards["invoices/2.pdf"].parties, cards["invoices/2.pdf"].fiscal_year) == (("Acme Ltd",), 2023)


def test_a_long_ledger_is_kept_by_column_but_only_for_those_who_may_see_all_of_it(alone, monkeypatch, tmp_path):
    monkeypatch.setattr(ledger_tables, "_LONG", 2)
    pincite = alone(a_csv="Date,Payee,Amount\n" + "".join(f"2024-01-05,Zqx{n % 7},{n}.50\n" for n in range(300)))
    (document,), kept = pincite.documents(), Catalogue(tmp_path / "own-home").ledgers
    assert kept.of(document, ledger_tables.VERSION) and not kept.of(document, ledger_tables.VERSION + 1)
    with monkeypatch.context() as patched:
        patched.setattr("pincite.gate.tools.ledger_shelf.ledgers_in", None)
        assert pincite.query(Pivot(("a.csv",))).value == 45000
    with (tmp_path / "own-home/policy.csv").open("a") as policy:
        policy.write("p, blind, **, *, allow\np, blind, **, see:amount, deny\n")
    with pytest.raises(UsageError, match="hidden"):
        Pincite(pincite.workspace, acting_as="blind").query(Pivot(("a.csv",), measure="Amount"))
    pincite.remove(["own/a.csv"], confirm=bool)
    assert not kept.of(document, ledger_tables.VERSION)


def test_a_sure_query_does_not_wait_for_a_search(pincite):
    events = []
    answer = pincite.ask(Request("How many invoices are there in the East region?"), on_event=events.append)
    assert answer.query and {event.tool for event in events if isinstance(event, Moved)} == {"ledger", "reading"}
