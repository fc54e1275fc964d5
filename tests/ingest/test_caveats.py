"""What an answer says about the table that it comes from."""

import pytest

from pincite.domain.answers import Request
from pincite.service.api import Pincite
from tests.readers.samples import tables_of, write

INCOME = """# Wren Stores Inc.

## Statement of income

(in thousands of dollars)

| | 2024 | 2023 |
|---|---|---|
| Revenue | 48,210<sup>1</sup> | 44,975 |
| Cost of sales | {cost} | 29,118 |
| Gross profit | 16,606 | 15,857 |
| Selling | 2,390 | 2,147 |
| Administration | 1,100 | 1,050 |
| Total expenses | {expenses} | 3,197 |
| Net income | 13,116 | 12,660 |

<sup>1</sup> Includes a rebate from a supplier.
"""
REVENUE = Request("What was revenue in 2024?")
FOOTNOTE = "The figure in [1] has a footnote: “Includes a rebate from a supplier.”"


def income(folder, cost="31,604", expenses="3,490"):
    return write(folder / "income.md", INCOME.format(cost=cost, expenses=expenses))


@pytest.mark.parametrize(
    ("changes", "adds_up"),
    [({}, True), ({"expenses": "3,491"}, True), ({"cost": "316,041"}, False), ({"expenses": "3,940"}, False)],
    ids=["right", "rounded", "a wrong part of an unlabelled total", "a wrong total"],
)
def test_printed_totals_are_checked(tmp_path, changes, adds_up):
    assert tables_of(income(tmp_path, **changes))[0].adds_up == adds_up


def test_an_answer_says_when_its_table_does_not_add_up(library, docs):
    library.add([income(docs, cost="316,041")], text_only=True)
    answer = library.ask(REVENUE)
    assert answer.value == 48210
    assert any("a printed total is not the sum of its rows" in caveat for caveat in answer.assumptions)


def test_so_does_a_sum_over_a_ledger(library, docs):
    lines = ["Date,Vendor,Amount", "2024-03-01,Oak,120", "2024-03-02,Elm,75", "2024-03-03,Ash,310", "Total,,555"]
    library.add([write(docs / "a.csv", "\n".join(lines))], text_only=True)
    answer = library.ask(Request("What is the total amount?"))
    assert answer.value == 505
    assert any("a printed total is not the sum of its rows" in caveat for caveat in answer.assumptions)


def test_a_footnote_comes_with_its_cell_for_those_who_may_quote(library, docs, tmp_path):
    library.add([income(docs)], text_only=True)
    assert [caveat for caveat in library.ask(REVENUE).assumptions if "total" in caveat or "foot" in caveat] == [
        FOOTNOTE
    ]
    assert FOOTNOTE not in library.ask(Request("What was revenue in 2023?")).assumptions
    with (tmp_path / "home/policy.csv").open("a") as policy:
        policy.write("p, al, docs/**, *, allow\np, al, docs/**, quote, deny\n")
    assumptions = Pincite(library.workspace, acting_as="al").ask(REVENUE).assumptions
    assert "The figure in [1] has a footnote." in assumptions and "rebate" not in " ".join(assumptions)
