"""Questions about figures, end to end. Code alone answers them: the scripted model would only decline."""

import pytest

from demo.library import write_annual_report
from pincite.answering.calculator import calculate
from pincite.domain.answers import Request
from tests.conftest import open_pincite


def table(header, *rows, note="(in thousands)"):
    lines = [header, "|".join(["---"] * (header.count("|") + 1)), *rows]
    return f"{note}\n\n" + "\n".join(f"|{line}|" for line in lines) + "\n"


def test_a_look_up_cites_its_cell_without_the_model(ask, chat):
    answer = ask("What was Harbourlight's capex in FY2025?")
    assert (answer.outcome, answer.lane, answer.value, answer.unit) == ("answered", "fast", 187, "USD millions")
    (citation,) = answer.citations
    assert (citation.page, citation.cell.row) == (4, "Purchases of property, plant and equipment")
    assert citation.cell.column.endswith("2025")
    assert chat.prompts == [] and answer.usage.steps == 1


@pytest.mark.parametrize(
    ("question", "value", "unit"),
    [
        ("Harbourlight inventories at the end of 2024", 438, "USD millions"),
        ("What was HBLM's 2025 revenue, in USD billions?", 2.48, "USD billions"),
        ("What was Harbourlight's diluted EPS in 2024?", 2.32, "USD"),
        ("how much did harbourlight spend on R&D last year", 118, "USD millions"),
        ("What was Harbourlight's gross margin in 2025?", 39.03, "%"),
        ("What was Harbourlight's EBITDA margin in 2025? Round to one decimal place.", 21.1, "%"),
        ("What was Harbourlight's total debt in 2025?", 670, "USD millions"),
        ("What was Harbourlight's 2023 - 2025 average capex as a % of revenue?", 6.75, "%"),
        ("How much did Harbourlight's revenue grow from 2024 to 2025?", 11.96, "%"),
        ("What is Harbourlight's revenue CAGR from 2023 to 2025?", 8.93, "%"),
        ("What was the change in Harbourlight's operating margin between 2024 and 2025?", 4.03, "percentage points"),
        ("What was the difference between Harbourlight's lights and buoys sales in 2025?", 565, "USD millions"),
        ("What was the change in Harbourlight's severance costs from 2024 to 2025?", 5.3, "USD millions"),
        (
            "What is Harbourlight's FY2025 days payable outstanding (DPO)? DPO is defined as: 365 * (average accounts"
            " payable between FY2024 and FY2025) / (FY2025 COGS + change in inventory between FY2024 and FY2025).",
            50.94,
            "days",
        ),
    ],
)
def test_figure(ask, question, value, unit):
    answer = ask(question)
    assert (answer.outcome, answer.value, answer.unit) == ("answered", value, unit)


def test_a_calculation_shows_its_work_and_can_be_redone(ask):
    answer = ask("What was Harbourlight's return on assets in 2025?")
    assert answer.lane == "deep" and "3 figures" in answer.route_reason
    assert [operand.value for operand in answer.calculation.operands] == [297, 2407, 2590]
    assert [answer.citations[operand.citation - 1].page for operand in answer.calculation.operands] == [2, 3, 3]
    assert float(calculate(answer.calculation.expression)) == answer.calculation.result
    assert "mean(total assets)" in answer.assumptions[0]


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Did Harbourlight's operating margin improve in 2025?", "Yes. Operating margin"),
        ("Did Harbourlight's inventory increase in 2025?", "No. Inventory"),
        ("Does Harbourlight have positive working capital in 2025?", "Yes."),
        ("Is Harbourlight a capital-intensive business?", "No."),
        ("Is Harbourlight a high growth company?", "Yes. Revenue growth (Harbourlight Marine, Inc.) was 12%"),
        ("Was Harbourlight's revenue above $3 billion in 2025?", "No."),
        ("Which of Harbourlight's segments had the lowest net sales in 2025?", "Services is the lowest"),
        ("What are Harbourlight's segments?", "2025: Lights $1,310 million"),
        ("Which Harbourlight segment grew the fastest in 2025?", "Services is the highest, at 37.1%"),
    ],
)
def test_verdict(ask, question, opening):
    assert ask(question).answer.startswith(opening)


def test_companies_are_compared_and_never_guessed(ask, pincite, tmp_path):
    write_annual_report(tmp_path / "more" / "scan0042.pdf", "Gannet Freight", "GNFR")
    pincite.add([tmp_path / "more"], text_only=True)
    compared = ask("Compare Gannet and Harbourlight revenue in 2025")
    assert len({citation.document for citation in compared.citations}) == 2 and compared.value == 0
    unclear = ask("What was revenue in 2025?", scope=("more", "library/finance"))
    assert unclear.outcome == "insufficient" and "Gannet Freight" in unclear.answer and "Harbourlight" in unclear.answer


def test_a_year_is_assembled_from_two_bulletins(ask):
    answer = ask("What were total mooring fees in 2025?", lane="deep")
    assert (answer.value, answer.unit, len(answer.citations)) == (5617, "USD thousands", 12)
    assert len({citation.document for citation in answer.citations}) == 2


def test_the_loop_searches_again_for_the_missing_months(add, pincite):
    halves = "January February March April May June", "July August September October November December"
    first, second = (table("Month|Tolls", *(f"{month} 2025|$10" for month in half.split())) for half in halves)
    # Enough pages on the same subject that one retrieval cannot hold both halves.
    others = {
        f"note{n}": f"# Tolls\n\nTotal tolls in 2025 were discussed at meeting {n}. Tolls matter." for n in range(7)
    }
    add(july=f"# Total tolls 2025\n\n{first}", february=f"# Bulletin\n\n{'Other news. ' * 20}\n\n{second}", **others)
    events = []
    answer = pincite.ask(Request("What were total tolls in 2025?"), on_event=events.append)
    assert (answer.value, len(answer.citations)) == (120, 12)
    assert any("6 of 12 parts" in getattr(event, "reason", "") for event in events)


def test_a_year_with_months_missing_is_not_added_up(ask):
    answer = ask("What were total mooring fees in 2025?", scope=("*2025-07*",))
    assert answer.outcome == "insufficient" and "Jul 2025" in answer.gaps[0] and len(answer.citations) == 6


def test_a_restated_figure_supersedes_the_first(ask, add):
    add(
        first="# Accounts\n\nIssued March 1, 2025.\n\n" + table("|2024", "Dredging costs|$500"),
        second="# Accounts\n\nIssued March 1, 2026.\n\n" + table("|2025|2024 (restated)", "Dredging costs|$700|$540"),
    )
    answer = ask("What were dredging costs in 2024?")
    assert answer.value == 540 and "supersedes" in answer.assumptions[0]


def test_thousands_and_millions_are_converted(ask, add):
    add(
        costs=table("|2025", "Towage|$1,500")
        + "\nOther matters.\n\n"
        + table("|2025", "Pilotage|$2.5", note="(in millions)")
    )
    assert ask("What is the sum of towage and pilotage in 2025, in millions?").value == 4


def test_currencies_are_never_mixed(ask, add):
    add(costs=table("|2025", "Towage|$1,500", "Pilotage|€900"))
    answer = ask("What is the sum of towage and pilotage in 2025?")
    assert answer.outcome == "insufficient" and "EUR and USD" in answer.gaps[0]


def test_a_quarter_is_not_the_year_to_date(ask, add):
    add(half=table("|Three months ended June 30, 2025|Six months ended June 30, 2025", "Berthing income|$40|$75"))
    assert ask("What was berthing income in Q2 2025?").value == 40
    assert ask("What was berthing income in the six months ended June 30, 2025?").value == 75
    assert ask("What was berthing income in 2025?").outcome == "insufficient"


def test_a_tax_printed_as_a_deduction_is_still_a_charge(ask, pincite, tmp_path):
    rows = [
        "Revenue|$900",
        "Cost of sales|(700)",
        "Income before income taxes|200",
        "Income taxes|(50)",
        "Net income|$150",
    ]
    (tmp_path / "a").mkdir()
    text = "# Annual Report 2025\n\nPlover Docks, Inc. (NYSE: PLV)\n\n## Statements of Income\n\n" + table(
        "|2025", *rows
    )
    (tmp_path / "a" / "r.md").write_text(text)
    pincite.add([tmp_path / "a"], text_only=True)
    assert ask("What was Plover's effective tax rate in 2025?").value == 25


def test_the_model_plans_what_the_rules_cannot_read(ask, chat):
    chat.replies = ["[net income|2025] / [dividends paid|2025]"]
    answer = ask("How many times bigger than dividends paid was Harbourlight's net income in 2025?", lane="deep")
    assert answer.value == 2.78 and "The model chose the formula." in answer.assumptions


def test_a_model_plan_that_drops_part_of_the_question_is_refused(ask, chat):
    chat.replies = ["[revenue|2025] - [revenue|2024]"]
    assert ask("How much more submarine revenue did Harbourlight make in 2025?", lane="deep").outcome == "insufficient"


def test_a_definition_that_does_not_apply_is_not_ignored(ask):
    answer = ask("What was Harbourlight's 2025 current ratio? Liquidity is defined as: cash / total assets.")
    assert answer.outcome == "insufficient" and "Liquidity" in answer.answer


def test_a_site_extends_the_glossary(demo_home):
    (demo_home / "glossary.toml").write_text(
        '[metrics.x]\nnames = ["lab load"]\nformula = "research / revenue"\nunit = "%"'
    )
    assert open_pincite(demo_home).ask(Request("What was Harbourlight's lab load in 2025?")).value == 4.76
