"""A budget and its actuals, which end two months sooner."""

import pytest

from pincite.domain.answers import Request
from pincite.domain.errors import UsageError
from pincite.domain.pivots import Pivot
from tests.books.asking import likeliest


@pytest.fixture
def budget(pincite):
    return lambda question: likeliest(pincite, question, ("plan.xlsx",))


def test_a_figure_is_given_with_its_basis(budget):
    actual, planned = budget("Sales in March 2024?"), budget("Budgeted sales, Q1 2024")
    assert (actual.value, planned.value) == (1102, 3003)
    assert "is Actual" in actual.answer and "is Budget" in planned.answer
    assert budget("Budgeted sales in March 2024?").value == 1002


def test_a_part_year_is_not_the_year(budget):
    answer = budget("What were actual sales in 2024?")
    assert answer.value == 11045 and "only a part of the period" in answer.answer
    assert "January 2024 to October 2024" in answer.answer
    assert budget("What were actual sales in December 2024?").value is None


def test_a_variance_is_in_amount_and_percent_over_the_same_months(budget, pincite):
    answer = budget("Freight variance for 2024")
    assert answer.value == pincite.query(pincite.pivot_of(answer)).value == 300
    assert "£300, or 28.71%, more" in answer.answer and "January 2024 to October 2024" in answer.answer
    assert budget("Were wages over budget in May?").answer.startswith("No")
    over = budget("Which costs were more than 20% over budget in January?")
    assert over.table.rows == (("Freight", 130, 100, 30, 30.0),)


def test_columns_of_budget_and_actual_are_compared_over_the_months_that_both_have(alone):
    months = ",".join(f"{month} 2025 {basis}" for month in ("Jan", "Feb", "Mar") for basis in ("Budget", "Actual"))
    pincite = alone(a_csv=f"Line,{months}\nRent,10,11,20,23,40,\nFuel,1,2,3,4,5,\n")
    result = pincite.query(Pivot(("a.csv",), measure="Actual - Budget", where=("Line = Rent",)))
    assert result.value == 4 and "January 2025 to February 2025" in result.notes[0]
    with pytest.raises(UsageError, match="lacks some of these figures"):
        pincite.query(Pivot(("a.csv",), measure="Actual - Budget", where=("Period = 2025-03",)))


def test_a_year_s_request_is_not_given_as_its_actual(alone):
    pincite = alone(
        state_csv="Agency,FY2019 Actual,FY2020 Estimate,FY2021 Request\nParks,101,202,303\nPolice,404,505,606\n"
    )
    assert likeliest(pincite, "How much in total is the FY21 request for Police?").value == 606
    assert pincite.ask(Request("What did Police actually spend in FY2021?", "fast")).value is None


def test_a_line_that_the_budget_lacks_is_not_replaced_by_another(pincite):
    assert pincite.ask(Request("Budget for insurance in May 2024", "fast", ("plan.xlsx",))).outcome == "insufficient"


def test_a_budget_from_april_has_its_own_quarters(alone):
    months = "Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Jan,Feb,Mar"
    rows = "".join(
        f"{line},{','.join(str(base + n) for n in range(12))}\n" for line, base in (("Rent", 101), ("Fuel", 7))
    )
    pincite = alone(a_csv=f"Budget 2024/25\nLine,{months}\n{rows}")
    assert likeliest(pincite, "Budgeted rent for February 2025").value == 111
    assert likeliest(pincite, "Budgeted rent for Q1").value == 101 + 102 + 103
    assert likeliest(pincite, "Budgeted rent for FY25").value == 1278
    assert pincite.ask(Request("Budgeted rent for FY24", "fast")).value is None
    assert pincite.ask(Request("What was rent in January 2024?", "fast")).value is None


def test_a_variance_is_no_reason(pincite):
    assert pincite.ask(Request("Why was freight over budget in January?", "fast", ("plan.xlsx",))).value is None
