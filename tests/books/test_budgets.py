import pytest

from pincite.domain.answers import Request


@pytest.fixture
def budget(query, chat):
    chat.replies["books"] = "budget"
    return lambda question, written: query(question, written, prompt="budget", scope=("plan.xlsx",))


def test_a_figure_is_given_with_its_basis(budget):
    actual, planned = (
        budget("Sales in March 2024?", "actual [Sales]"),
        budget("Budgeted sales, Q1 2024", "budget [Sales]"),
    )
    assert (actual.value, planned.value, planned.calculation.expression) == (1102, 3003, "1000 + 1001 + 1002")
    assert actual.answer.startswith("Actual Sales") and planned.answer.startswith("Budget Sales")
    assert budget("Budgeted sales in March 2024?", "actual [Sales]").value != 1102


def test_a_part_year_is_not_the_year(budget):
    answer = budget("What was revenue in 2024?", "actual [Sales]")
    assert (answer.outcome, answer.value) == ("insufficient", None)
    assert "part year" in answer.answer and "£11,045" in answer.answer and "budget for 2024 is £12,066" in answer.answer


def test_a_variance_is_in_amount_and_percent_over_the_same_months(budget):
    answer = budget("Freight variance for 2024", "variance [Freight]")
    assert answer.value == 300
    assert "January to October 2024, a part year, is £300 (28.7%) over budget, adverse" in answer.answer
    assert budget("Were wages over budget in May?", "check over [Wages]").answer.startswith("No")
    over = budget("Which costs were more than 5% over budget in January?", "over costs by 5%")
    assert over.table.rows == (("Freight", 130, 100, 30, 30.0),)


def test_a_line_that_the_budget_lacks_is_not_replaced_by_another(budget):
    assert budget("Budget for insurance in May 2024", "budget [Wages]").outcome == "insufficient"


def test_a_budget_from_april_has_its_own_quarters(alone, chat):
    months = "Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Jan,Feb,Mar"
    pincite = alone(a_csv=f"Budget 2024/25\nLine,{months}\nRent,{','.join(str(101 + n) for n in range(12))}\n")
    chat.replies |= {"books": "budget", "budget": "budget [Rent]"}
    assert pincite.ask(Request("Budgeted rent for February 2025")).value == 111
    assert pincite.ask(Request("Budgeted rent for Q1")).value == 101 + 102 + 103
    assert pincite.ask(Request("Budgeted rent for FY25")).value == 1278
    assert pincite.ask(Request("Budgeted rent for FY24")).value is None


def test_a_formula_takes_no_budget_figure_for_an_actual_one(pincite, chat):
    chat.replies |= {"books": "words", "kind": "figure", "figure": "[sales|Dec 2024]"}
    assert pincite.ask(Request("What were sales in December 2024?", scope=("plan.xlsx",))).value is None
    assert pincite.ask(Request("What were sales in March 2024?", scope=("plan.xlsx",))).value == 1102


def test_a_variance_is_no_reason(budget, chat):
    chat.replies["kind"] = "why"
    assert budget("Why was freight over budget in January?", "variance [Freight]").value is None
