"""Queries that a person writes, by the names of columns."""

import json
from collections import Counter
from datetime import date
from decimal import Decimal
from statistics import median

import pytest
from openpyxl import load_workbook

from pincite.cli.main import main
from pincite.domain.errors import NotFoundError, UsageError
from pincite.domain.ledgers import Condition, LedgerQuery
from pincite.domain.pivots import Pivot
from pincite.service.api import Pincite
from tests.books.firm import BANK, ENTRIES

PAYABLES = ("payables.csv",)
FILTERS = {
    "Vendor = acme ltd": lambda e: e.vendor == "Acme Ltd",
    "vendor ~ muller": lambda e: "Müller" in e.vendor,
    "Region != North | East": lambda e: e.region == "South",
    "Net>=5k": lambda e: e.net >= 5000,
    "Net = 100..2,000": lambda e: 100 <= e.net <= 2000,
    "Account > 4000": lambda e: e.account > 4000,
    "Date in Q2 2023": lambda e: date(2023, 4, 1) <= e.day <= date(2023, 6, 30),
    "Date <= 2023-02": lambda e: e.day < date(2023, 3, 1),
    "month != 2023-02": lambda e: f"{e.day:%Y%m}" != "202302",
    "Date = 2023-02-10..2023-03": lambda e: date(2023, 2, 10) <= e.day <= date(2023, 3, 31),
    "Date is weekend": lambda e: e.day.weekday() > 4,
    "Paid on is blank": lambda e: not e.paid,
    "Paid on > Date": lambda e: e.paid,
}


def test_a_filtered_sum_is_exact_and_cites_every_row(pincite):
    for text, is_meant in FILTERS.items():
        chosen = {line: entry for line, entry in enumerate(ENTRIES, 2) if is_meant(entry)}
        result = pincite.query(Pivot(PAYABLES, measure="Net", where=(text,)))
        assert (result.value, result.rows) == (float(sum(e.net for e in chosen.values())), len(chosen)), text
        areas = [a.replace("F", "").split(":") for a in result.citations[0].place.removeprefix("payables!").split(",")]
        assert [line for area in areas for line in range(int(area[0]), int(area[-1]) + 1)] == list(chosen)


def test_measures(pincite):
    def value(operation, measure, table="payables.csv"):
        return pincite.query(Pivot((table,), operation, measure)).value

    assert value("sum", "") == value("sum", "Net + VAT") == float(sum(entry.gross for entry in ENTRIES))
    assert value("sum", "VAT / Net") == 20
    assert value("median", "Net") == float(median(entry.net for entry in ENTRIES))
    assert value("distinct", "Region") == 3
    assert value("average", "Paid on - Date") == pytest.approx(25, abs=0.1)
    assert (value("opening", "", "statement.pdf"), value("closing", "", "statement.pdf")) == (
        1000,
        1000 + sum(n for _, n in BANK),
    )


def test_groups_are_ranked_shared_compared_and_opened_down_to_their_rows(pincite):
    vendors, months = Counter(), Counter()
    for entry in ENTRIES:
        vendors[entry.vendor] += entry.net
        months[f"{entry.day:%Y-%m}"] += entry.net
    top = pincite.query(Pivot(PAYABLES, measure="Net", by=("Vendor",), top=2, show="share"))
    assert top.table.rows == tuple(
        (name, float(net), float(round(100 * net / vendors.total(), 4))) for name, net in vendors.most_common(2)
    )
    rows = pincite.ledger_rows(top.query, top.table.rows[1][:1])
    assert sum(Decimal(entry.values[5]) for entry in rows.entries) == vendors.most_common(2)[1][1]
    moved = float(months["2023-02"] - months["2023-01"])
    assert pincite.query(Pivot(PAYABLES, measure="Net", by=("month",), show="change")).table.rows[1][2] == moved
    assert (
        pincite.query(Pivot(PAYABLES, measure="Net", where=("Date = 2023-02",), against=("Date = 2023-01",))).value
        == moved
    )
    aged = pincite.query(Pivot(PAYABLES, where=("Status = Open",), by=("Date:age at 2024-06-30",)))
    second = sum(e.gross for e in ENTRIES if not e.paid and 31 <= (date(2024, 6, 30) - e.day).days <= 60)
    assert aged.table.rows[2] == ("31 to 60 days", float(second))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"measure": "Nett"}, "no column Nett. It has: Date, Invoice"),
        ({"measure": "Vendor"}, "does not hold numbers"),
        ({"where": ("Net",)}, "is no filter"),
        ({"where": ("Net > lots",)}, "lots is not a number"),
        ({"where": ("Date = 01/02/2024",)}, "either day and month"),
        ({"where": ("Date = March",)}, "no date or period"),
        ({"by": ("Vendor:month",)}, "does not hold dates"),
        ({"show": "change"}, "needs groups"),
    ],
)
def test_a_query_that_does_not_fit_names_the_cause(pincite, parts, cause):
    with pytest.raises(UsageError, match=cause):
        pincite.query(Pivot(PAYABLES, **parts))


def test_what_cannot_be_added_up_is_refused_and_an_error_cell_is_named(alone):
    pincite = alone(
        a_csv="Vendor,Currency,Amount\nAcme,EUR,10\nAcme,EUR,#REF!\nBirch,EUR,5\nBirch,USD,7\n"
        "Oak,EUR,1 or 2\nOak,EUR,2\n",
        b_csv="Line,Scenario,Amount\nTravel,Budget,70\nTravel,Actual,90\nRent,Budget,9\nRent,Actual,8\n",
    )
    acme = pincite.query(Pivot(("a.csv",), where=("Vendor = Acme",)))
    assert (acme.value, acme.unit) == (10, "EUR") and "a!C3" in acme.notes[0]
    for table, where, cause in (
        ("a", "Vendor = Birch", "EUR and USD"),
        ("a", "Vendor = Oak", "a!C6"),
        ("b", "Line = Rent", "never added"),
    ):
        with pytest.raises(UsageError, match=cause):
            pincite.query(Pivot((f"{table}.csv",), where=(where,)))


def test_a_query_made_by_hand_cannot_become_sql(pincite):
    assert pincite.query(Pivot(PAYABLES, where=("Vendor = '); DROP TABLE ledger; --",))).rows == 0
    for wrong in (Condition(99, "is", ("a",)), Condition(5, ">", ("1 OR true",)), Condition(5, "; --", ("1",))):
        with pytest.raises(UsageError):
            pincite.ledger_rows(LedgerQuery("payables.csv", 0, "rows", (0,), (wrong,)))


def test_a_saved_query_is_its_user_s_own_and_runs_on_next_month_s_file(alone, tmp_path, monkeypatch, capsys):
    pincite = alone(
        jan_csv="Date,Payee,Amount\n2025-01-05,=Oak,1\n2025-01-06,Elm,2",
        feb_csv="Amount,Payee,Date\n30,=Oak,2025-02-05\n4,Elm,2025-02-06",
    )
    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "own-home"))
    assert (
        main(["query", "jan.csv", "--sum", "Amount", "--where", "Payee ~ oak", "--by", "month", "--save", "Oak"]) == 0
    )
    assert "2025-01" in capsys.readouterr().out
    assert main(["query", "feb.csv", "--run", "Oak", "--json", "--out", str(tmp_path / "q.xlsx")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["value"], printed["rows"], printed["table"]["rows"]) == (30, 1, [["2025-02", 30]])
    amount, payee, day, source = load_workbook(tmp_path / "q.xlsx")["Rows"][2]
    assert (amount.value, payee.data_type, day.value.date(), source.value) == (30, "s", date(2025, 2, 5), "feb!A2:C2")
    assert not Pincite(pincite.workspace, acting_as="ann").saved_queries()
    pincite.save_query("Oak", None)
    with pytest.raises(NotFoundError):
        pincite.save_query("Oak", None)
