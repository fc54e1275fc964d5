import random
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

import pytest

from pincite.domain.answers import Request
from pincite.service.api import Pincite
from tests.conftest import open_pincite
from tests.readers.samples import write


class Entry(NamedTuple):
    day: date
    invoice: str
    vendor: str
    account: int
    region: str
    amount: Decimal


def entries(count):
    chance = random.Random(6)
    vendors = ["Acme Ltd", "Acme Freight", "Total Energies", "Birch & Co", "Müller GmbH"]
    return [
        Entry(
            date(2023, 1, 1) + timedelta(chance.randrange(730)),
            f"INV-2024-{number:06}",
            chance.choice(vendors),
            chance.choice([4000, 4100, 6200]),
            chance.choice(["North", "South", "East"]),
            Decimal(chance.randrange(-5000, 900000)) / 100,
        )
        for number in range(count)
    ]


def as_csv(rows):
    lines = [f"{e.day:%d.%m.%Y};{e.invoice};{e.vendor};{e.account};{e.region};{e.amount:.2f}" for e in rows]
    lines = [line[:-3] + "," + line[-2:] for line in lines]
    return "\n".join(["Date;Invoice;Vendor;Account;Region;Amount", *lines, "Total;;;;;999999,00"])


ENTRIES = entries(900)


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ledger")
    pincite = open_pincite(folder / "home")
    pincite.add([write(folder / "books/payables.csv", as_csv(ENTRIES))], text_only=True)
    with (folder / "home/policy.csv").open("a") as policy:
        policy.write("p, part, books/**, *, allow\np, part, books/payables.csv#3, read, deny\n")
        policy.write("p, blind, books/**, *, allow\np, blind, books/**, see:amount, deny\n")
    return pincite


SUMS = {
    "What is the total amount for Acme Ltd?": lambda e: e.vendor == "Acme Ltd",
    "How much did we pay Müller in March 2024?": lambda e: "Mü" in e.vendor and f"{e.day:%Y%m}" == "202403",
    "Total spend with Total Energies in Q2 2023": lambda e: (
        "Tot" in e.vendor and 202304 <= int(f"{e.day:%Y%m}") <= 202306
    ),
    "Sum of amounts on account 4100 in the North region": lambda e: (e.account, e.region) == (4100, "North"),
    "What is the total for North and East, excluding Birch & Co?": lambda e: (
        e.region != "South" and "Bir" not in e.vendor
    ),
    "What is the total of invoices over 5,000 before 2024?": lambda e: e.amount > 5000 and e.day.year < 2024,
    "Total amount between 2023-02-10 and 2023-03-05": lambda e: date(2023, 2, 10) <= e.day <= date(2023, 3, 5),
    "What is the total amount?": lambda e: True,
}


@pytest.mark.parametrize("question", SUMS)
def test_a_filtered_sum_is_exact_and_cites_every_row(ledger, question):
    chosen = {line: entry for line, entry in enumerate(ENTRIES, 2) if SUMS[question](entry)}
    answer = ledger.ask(Request(question))
    assert answer.value == float(sum(entry.amount for entry in chosen.values())), answer.answer
    areas = [
        area.replace("F", "").split(":") for area in answer.citations[0].place.removeprefix("payables!").split(",")
    ]
    assert [line for area in areas for line in range(int(area[0]), int(area[-1]) + 1)] == list(chosen)
    assert next(iter(chosen.values())).invoice in answer.citations[1].quote


def test_counts_and_averages(ledger):
    south = [entry.amount for entry in ENTRIES if entry.region == "South"]
    assert ledger.ask(Request("How many invoices are there in the South?")).value == len(south)
    assert ledger.ask(Request("How many vendors are there?")).value == 5
    assert ledger.ask(Request("What is the average amount in the South?")).value == pytest.approx(
        float(sum(south)) / len(south)
    )


@pytest.mark.parametrize(
    "question",
    [
        "What is the total amount for Acme Ltd on weekends?",
        "What is the total amount for Zenith?",
        "What is the total amount by region?",
        "What is the total amount for Acme Ltd in 2019?",
        "What is the total amount on 01/02/2024?",
    ],
)
def test_what_is_not_understood_is_declined(ledger, question):
    answer = ledger.ask(Request(question))
    assert (answer.outcome, answer.value) == ("insufficient", None)


@pytest.mark.parametrize(("user", "outcome"), [("part", "denied"), ("blind", "insufficient")])
def test_no_sum_is_made_of_what_the_user_may_not_see(ledger, user, outcome):
    answer = Pincite(ledger.workspace, acting_as=user).ask(Request("What is the total amount for Acme Ltd?"))
    assert (answer.outcome, answer.value) == (outcome, None)


def test_a_missing_value_or_mixed_currencies_stop_a_sum(library, docs):
    rows = "Vendor,Currency,Amount\nAcme,EUR,10\nAcme,EUR,tbc\nBirch,EUR,5\nBirch,USD,7\nCedar,EUR,1\nCedar,EUR,2\n"
    library.add([write(docs / "a.csv", rows)], text_only=True)
    acme, birch, cedar = (library.ask(Request(f"Total amount for {name}?")) for name in ("Acme", "Birch", "Cedar"))
    assert (acme.value, birch.value, cedar.value, cedar.unit) == (None, None, 3, "EUR")
    assert "a!C3" in acme.answer and "EUR and USD" in birch.answer


def test_a_plural_is_a_filter_and_a_statement_is_not_added_up(library, docs):
    write(docs / "bank.csv", "Party,Type,Amount\nAcme,Payment,10\nAcme,Refund,4\nBirch,Payment,5\n")
    write(docs / "plan.csv", "Item,Euros\nBudget,\nTravel,70\nRent,9\nActual,\nTravel,90\nRent,8\n")
    library.add([docs], text_only=True)
    assert library.ask(Request("What is the total of the payments?")).value == 15
    assert library.ask(Request("How much was travel in total?")).value != 160
