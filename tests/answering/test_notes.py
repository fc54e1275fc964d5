"""Figures in the notes and the commentary of a report: their tables, and their sentences."""

import pytest

from tests.answering.test_figures import table

EXTRA = ("extra",)
BRIDGE = table("|Amount", "2021 net revenue|$500", "Pricing|36", "Weather|-6", "2022 net revenue|$530")


def test_a_table_takes_the_sentence_that_introduces_it(add, planned):
    prose = "The following table shows dredging provisions (in millions). " + "Nothing else has changed much. " * 5
    add(
        note=table(
            "|2022|2021", "Balance at January 1|$40|$31", "Added|9|9", "Balance at December 31|$49|$40", note=prose
        )
    )
    answer = planned("How big were dredging provisions in 2022?", "[dredging provisions|2022]", scope=EXTRA)
    assert (answer.value, answer.unit) == (49, "USD millions")


def test_a_row_that_explains_a_change_is_that_change(add, planned):
    add(note=BRIDGE)
    answer = planned("How did weather move it from 2021 to 2022?", "change([weather|2021, 2022])", scope=EXTRA)
    assert answer.value == -6
    other = planned("How did weather move it from 2020 to 2022?", "change([weather|2020, 2022])", scope=EXTRA)
    assert other.outcome == "insufficient"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("In 2022 towage rose from $4 million to $7 million.", 4),
        ("Towage was $7 million (9 percent of sales) in 2022 and $4 million (6 percent of sales) in 2021.", 4),
        ("rates were flat . towage was $ 7 million and $ 4 million in 2022 and 2021 . pilotage was $ 9 million .", 4),
        ("Towage in 2021 was $4 million to $7 million.", None),
        ("Higher rates would increase towage in 2021 by about $4 million.", None),
    ],
)
def test_a_sentence_gives_a_figure_its_own_year(add, planned, text, value):
    add(note=text)
    assert planned("How much towage in 2021?", "[towage|2021]", scope=EXTRA).value == value


def test_a_name_that_the_model_made_up_gives_way_to_the_question_s(add, planned):
    add(note=table("|2022", "Towage|$12"))
    answer = planned("Tell me the towage in 2022", "[towage income earned abroad|2022]", "[towage|2022]", scope=EXTRA)
    assert answer.value == 12 and "abroad" not in answer.understood_as


def test_years_that_lead_a_name_are_its_periods(add, planned):
    add(note=table("|2022|2021", "Towage|$12|$5"))
    assert planned("Take 2021 towage off 2022 towage", "[2022 towage] - [2021 towage]", scope=EXTRA).value == 7


def test_a_formula_takes_a_note_s_row_only_if_the_note_adds_up_to_the_statement(add, planned):
    def accounts(prepaid):
        trading = "Turnover|3,650|3,000", "Cost of sales|(2,000)|(1,800)", "Gross profit|1,650|1,200", "Tax|(50)|(40)"
        income = table(header, *trading, "Profit for the financial year|1,600|1,160", note="")
        rows = "Stocks|50|40", "Debtors|120|110", "Cash at bank|30|20", "Total assets|200|170", "Net assets|200|170"
        debtors = "Trade debtors|100|100", f"Prepayments|{prepaid}|{prepaid - 10}", f"|{100 + prepaid}|{90 + prepaid}"
        return (
            "# Wrenfield Ltd\n\nAnnual report and financial statements for the year ended 31 December 2024\n\n"
            f"## Profit and loss account\n{income}\n## Balance sheet\n{table(header, *rows, note='')}\n"
            f"## 9. Debtors\n{table(header, *debtors, note='')}"
        )

    header = "|2024 £'000|2023 £'000"
    add(accounts=accounts(20))
    assert planned("debtor days 2024", scope=EXTRA).value == 10
    add(accounts=accounts(25))
    assert planned("debtor days 2024", scope=EXTRA).outcome == "insufficient"


def test_a_row_is_not_the_thing_that_it_leaves_out(add, planned):
    add(note=table("|2022|2021", "Surplus before levies|$40|$31", "Wages|$9|$8"))
    assert planned("How big were the levies in 2022?", "[levies|2022]", scope=EXTRA).value is None
    assert planned("And the surplus before levies in 2022?", "[surplus before levies|2022]", scope=EXTRA).value == 40


def test_a_sum_that_the_next_sentence_denies_is_not_given(add, planned):
    add(minutes="# Minutes\n\nIn 2022 a bonus of $4,000 was proposed. It was not granted.")
    assert planned("What bonus was proposed in 2022?", "[bonus proposed|2022]", scope=EXTRA).value == 4000
    assert planned("What bonus was granted in 2022?", "[bonus granted|2022]", scope=EXTRA).value is None
