"""A sum, a ranking or a match must not reveal a hidden value: two libraries that differ only there look the same."""

import re
from decimal import Decimal

import pytest

from pincite.domain.answers import Citation, Request
from pincite.domain.books import Mark
from pincite.domain.errors import DeniedError, PinciteError
from pincite.domain.ledgers import Condition, LedgerQuery
from pincite.domain.pivots import Pivot
from pincite.domain.reviews import Column
from pincite.service.api import Pincite
from pincite.service.exports.reconciliations import export_reconciliation
from tests.books.firm import invoice
from tests.conftest import open_pincite
from tests.readers.samples import write
from tests.scripted import ScriptedChat

QUESTIONS = (
    "Total amount",
    "Top payee",
    "Largest bill",
    "How many are over 5000?",
    "Duplicate amounts",
    "Is the amount of B-1150 over 5000?",
    "How many bills have the contact ann@example.com?",
    "Count by contact",
)
JOBS = ("Reconcile the bills with the bank", "Check the figures in the memo")
DENIALS = {"amount": "**, see:amount", "email": "**, see:email", "page": "firm/bills.csv#2, read"}


def what_is_seen(root, hidden, is_other):
    amount = 9731 if is_other and hidden != "email" else 840
    contact = "ann@example.com" if is_other and hidden != "amount" else "bob@example.com"
    rows = [f"B-{1000 + n},{'Oak' if n % 2 else 'Elm'},cy@example.com,{100 + n}.25" for n in range(210)]
    rows[150] = f"B-1150,Elm,{contact},{amount}.00"
    write(root / "firm/bills.csv", "\n".join(["Bill,Payee,Contact,Amount", *rows]))
    write(root / "firm/bank.csv", "Ref,Paid\nB-1150,840.00\nB-1001,101.25\n")
    write(root / "firm/bill.pdf", invoice("B-1150", Decimal(amount if hidden == "amount" else 700)))
    write(root / "firm/memo.md", "# Memo\n\nThe amount of B-1150 was £840.")
    chat = ScriptedChat()
    admin = open_pincite(root / "home", chat)
    admin.add([root / "firm"], text_only=True)
    first = (
        admin.reconcile("bills.csv", "bank.csv").pairings[0].left
    )  # What is kept between calls now holds everything.
    admin.mark_reconciliation("bills.csv", "bank.csv", Mark("note", (first.id,), f"See {contact} and {amount}"))
    with (root / "home/policy.csv").open("a") as policy:
        policy.write(f"p, mallory, **, *, allow\np, mallory, {DENIALS[hidden]}, deny\n")
    user, over = Pincite(admin.workspace, acting_as="mallory"), (Condition(3, ">", ("5000",)),)

    def asked(question, scope=("bills.csv",)):
        answer = user.ask(Request(question, scope=scope))
        return answer.outcome, answer.answer, answer.value, answer.table, answer.citations, answer.assumptions

    calls = [lambda question=question: asked(question) for question in QUESTIONS]
    calls += [lambda question=question: asked(question, ()) for question in JOBS]
    calls += [
        lambda: user.ledger_rows(LedgerQuery("bills.csv", 0, "rows", (3,), over)),
        lambda: user.ledger_rows(LedgerQuery("bills.csv", 0, "rows", (3,), order="top"), limit=3),
        lambda: user.query(Pivot(("bills.csv",), measure="Amount", by=("Payee",), top=1)).table,
        lambda: user.query(Pivot(("bills.csv",), "count", where=("Amount > 5000",))).rows,
        lambda: user.query(Pivot(("bills.csv",), "count", where=("Amount is unreadable",))).rows,
        lambda: user.query(Pivot(("bills.csv",), "count", by=("Contact",))).table,
        lambda: user.column_roles(["bills.csv"]).columns,
        lambda: user.reconcile("bills.csv", "bank.csv").pairings,
        lambda: user.reconcile("bill.pdf", "bank.csv").pairings,
        lambda: user.audit_tests("bills.csv").findings,
        lambda: user.audit_tests("bills.csv", ["benford"]).digits,
        lambda: user.audit_tests("bills.csv", ["casting"]).findings,
        lambda: user.sample("bills.csv", 210).items,
        lambda: user.sample("bills.csv", 9, method="monetary").items,
        lambda: user.snip(Citation("bills.csv", 2, "B-1150 | Elm")),
        lambda: user.snip(Citation("bill.pdf", 1, "Total due")) if hidden != "amount" else None,
        lambda: user.tie_out("memo.md").figures,
        lambda: [
            (cell.status, cell.value) for cell in user.review([Column("t", "amount", "Total due?")], scope=["bill.pdf"])
        ],
    ]
    seen = []
    for call in calls:
        try:
            seen.append(repr(call()))
        except PinciteError as error:
            seen.append(repr(error))
    return [re.sub(r"box=\(.*?\)", "", text) for text in seen] + [prompt.user for prompt in chat.prompts]


@pytest.mark.parametrize("hidden", DENIALS)
def test_a_hidden_value_changes_nothing_that_is_seen(tmp_path, hidden):
    first, second = (what_is_seen(tmp_path / str(is_other), hidden, is_other) for is_other in (False, True))
    assert first == second
    outcome = {"amount": "insufficient", "email": "answered", "page": "denied"}[hidden]
    assert first[0].startswith(f"('{outcome}'")


def test_quoting_and_exporting_need_their_rights(pincite, demo_home, tmp_path):
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("p, ann, **, *, allow\np, ann, **, quote, deny\n")
    ann = Pincite(pincite.workspace, acting_as="ann")
    result = ann.reconcile("books/invoices", "payables.csv")
    assert not any(citation.quote for pairing in result.pairings for citation in pairing.citations)
    assert {(one.text, one.at.quote) for one in ann.tie_out("memo.md").figures} == {("", None)}
    with pytest.raises(DeniedError, match="export"):
        export_reconciliation(ann, result, tmp_path / "r.xlsx")
    assert not (tmp_path / "r.xlsx").exists()
