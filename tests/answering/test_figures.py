"""Questions about figures, end to end, with the trained models and no chat model."""

import pytest

from demo.library import write_annual_report
from pincite.domain.answers import Request
from pincite.figures.calculator import calculate
from tests.conftest import open_pincite

EXTRA = ("extra",)
PLOVER = "# Annual Report 2025\n\nPlover Docks, Inc. (NYSE: PLV)\n\n"


def table(header, *rows, note="(in thousands)"):
    lines = [header, "|".join(["---"] * (header.count("|") + 1)), *rows]
    return f"{note}\n\n" + "\n".join(f"|{line}|" for line in lines) + "\n"


def test_a_look_up_cites_its_cell_without_the_chat_model(ask, chat):
    answer = ask("What was Harbourlight's capex in FY2025?")
    assert (answer.outcome, answer.lane, answer.value, answer.unit) == ("answered", "fast", 187, "USD millions")
    (citation,) = answer.citations
    assert (citation.page, citation.cell.row) == (4, "Purchases of property, plant and equipment")
    assert citation.cell.column.endswith("2025") and "Purchases of property" in answer.understood_as
    assert chat.prompts == [] and answer.confidence > 0.5


@pytest.mark.parametrize(
    ("question", "value", "unit"),
    [
        ("What was HBLM's 2025 revenue, in USD billions?", 2.48, "USD billions"),
        ("What was Harbourlight's gross margin in 2025?", 39.03, "%"),
        ("Harbourlight's 2025 operating margin in %", 16.9, "%"),
        ("Harbourlight's 2025 EBITDA margin, to one decimal place", 21.1, "%"),
        ("How much did Harbourlight's revenue grow in 2025, in dollars, not percent?", 265, "USD millions"),
        ("How did Harbourlight's operating margin move in 2025 from 2024?", 4.03, "percentage points"),
        ("What is half of Harbourlight's 2025 net sales?", 1240, "USD millions"),
        ("What were mooring fees in January and February 2025 together?", 795, "USD thousands"),
    ],
)
def test_value_and_unit(ask, question, value, unit):
    answer = ask(question)
    assert (answer.outcome, answer.value, answer.unit) == ("answered", value, unit)


@pytest.mark.parametrize(
    ("question", "label", "value"),
    [
        (
            "How far did Harbourlight's net cash used in investing activities change from 2024 to 2025?",
            "Change in Net cash used in investing activities",
            -44,
        ),
        ("Harbourlight's 2025 net income / 12", "Net income divided by 12", 24.75),
    ],
)
def test_value_and_unit_of_a_picked_reading(ask_and_pick, question, label, value):
    answer = ask_and_pick(question, label)
    assert (answer.outcome, answer.value, answer.unit) == ("answered", value, "USD millions")


def test_a_calculation_shows_its_work_and_can_be_redone(ask):
    answer = ask("What was Harbourlight's return on assets in 2025?")
    assert sorted(operand.value for operand in answer.calculation.operands) == [297, 2407, 2590]
    assert {answer.citations[operand.citation - 1].page for operand in answer.calculation.operands} == {2, 3}
    assert float(calculate(answer.calculation.expression)) == answer.calculation.result


def test_a_user_s_own_formula_prevails(ask):
    answer = ask("What is Harbourlight's 2025 current ratio? Current ratio is: cash / (accounts payable + 26).")
    assert answer.value == 1.48 and "as you define it" in " ".join(answer.assumptions)


def test_one_definition_may_use_another(ask):
    defined = "Cover is defined as: cash / dues. Dues is defined as: accounts payable + 26."
    assert ask(f"What is Harbourlight's 2025 cover? {defined}").value == 1.48


def test_a_rule_of_thumb_is_stated(ask):
    answer = ask("Is Harbourlight capital-intensive, based on 2025 figures?")
    assert answer.answer.startswith("No.") and "10% is the glossary's rule of thumb" in " ".join(answer.assumptions)


def test_a_site_extends_the_glossary(demo_home):
    entry = '[metrics.x]\nnames = ["lab load"]\nformula = "research / revenue"\nunit = "%"'
    (demo_home / "glossary.toml").write_text(entry)
    assert open_pincite(demo_home).ask(Request("What was Harbourlight's lab load in 2025?")).value == 4.76


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Did Harbourlight's operating margin improve in 2025?", "Yes. Operating margin"),
        ("Wasn't Harbourlight's revenue higher in 2025 than in 2024?", "Yes. Net sales"),
        ("Was Harbourlight's revenue higher in 2024 than in 2025?", "No. Net sales"),
        ("Did Harbourlight fail to grow its net income in 2025?", "No."),
        ("Was Harbourlight's 2025 revenue at least $2,480 million?", "Yes."),
        ("Was Harbourlight's 2025 revenue above $2.48 billion?", "No."),
        ("Has Harbourlight's gross margin been steady, moving less than 3% a year?", "Yes."),
        ("Which Harbourlight segment grew fastest in 2025?", "Services is the highest"),
    ],
)
def test_verdicts_and_rankings(ask, question, opening):
    assert ask(question).answer.startswith(opening)


def test_a_picked_ranking_names_its_winner(ask_and_pick):
    answer = ask_and_pick("Which Harbourlight segment had the lowest sales in 2025?", "The lowest of")
    assert answer.answer.startswith("Services is the lowest")


def test_a_row_that_says_consolidated_is_ranked_like_any_other(ask, add):
    rows = "Cash|$40", "Loans of consolidated funds|900", "Premises|75", "Total assets|$1,015"
    add(assets="# Assets\n\n" + table("|2025", *rows))
    assert ask("What was the largest asset in 2025?", scope=EXTRA).answer.startswith("Loans of consolidated funds")


def test_things_by_years_are_a_table(ask):
    answer = ask("Harbourlight net sales and net income, 2024 and 2025")
    assert answer.table.columns == ("", "2024", "2025")
    assert set(answer.table.rows) == {("Net sales (USD millions)", 2215, 2480), ("Net income (USD millions)", 188, 297)}


def test_a_quarter_of_two_years(ask, ask_and_pick, add):
    months = ("Three months ended June 30", "Six months ended June 30")
    header = "".join(f"|{length}, {year}" for length in months for year in (2025, 2024))
    add(half=table(header, "Berthing income|$40|$33|$75|$61", "Towage|9|8|17|15"))
    quarters = ask_and_pick("What was berthing income in Q2 of 2025 and 2024?", "Berthing income", scope=EXTRA)
    assert quarters.table.rows[0][1:] == (33, 40)
    assert ask("What was berthing income in the six months ended June 30, 2025?", scope=EXTRA).value == 75


@pytest.fixture
def gannet_report(pincite, tmp_path):
    """Another company's report, with the same figures as Harbourlight's."""
    write_annual_report(tmp_path / "more" / "scan0042.pdf", "Gannet Freight", "GNFR")
    pincite.add([tmp_path / "more"], text_only=True)


def test_companies_are_compared(ask_and_pick, gannet_report):
    compared = ask_and_pick("Compare revenue at Gannet and Harbourlight in 2025", "Gannet Freight, Inc.: Net sales")
    assert len({citation.document for citation in compared.citations}) == 2
    assert set(compared.table.columns) == {"", "Gannet Freight, Inc.", "Harbourlight Marine, Inc."}


def test_a_company_is_not_guessed_where_the_figures_differ(ask, add):
    opening = "# Annual Report 2025\n\n{}, Inc. reports on the year ended December 31, 2025.\n\n## Income\n\n"
    add(
        plover=opening.format("Plover Docks") + table("|2025|2024", "Revenue|$900|$850", "Net income|200|180"),
        gannet=opening.format("Gannet Freight") + table("|2025|2024", "Revenue|$730|$680", "Net income|90|80"),
    )
    unclear = ask("What was revenue in 2025?", scope=EXTRA, lane="fast")
    assert unclear.outcome == "insufficient"
    assert {ask(unclear.question, scope=EXTRA, choice=choice).value for choice in unclear.choices} == {900, 730}


def test_a_company_is_not_guessed_where_the_figures_are_equal(ask, gannet_report):
    unclear = ask("What was revenue in 2025?", scope=("more", "library/finance"))
    assert unclear.outcome == "insufficient"
    gannet = next(choice for choice in unclear.choices if "scan0042" in choice.label)
    picked = ask(unclear.question, scope=("more", "library/finance"), choice=gannet)
    assert picked.citations[0].document == "more/scan0042.pdf"


def test_a_setting_names_the_firm_that_we_means(demo_home, gannet_report):
    (demo_home / "settings.toml").write_text('[firm]\nname = "Gannet Freight"')
    answer = open_pincite(demo_home).ask(Request("What was our revenue in 2025?"))
    assert (answer.value, answer.citations[0].document) == (2480, "more/scan0042.pdf")


@pytest.mark.parametrize(
    "question",
    [
        "What was Harbourlight's revenue in 2019?",
        "What was Harbourlight's revenue in 2027?",
        "What was Harbourlight's advertising expense in 2025?",
        "What was Marlin Shipping's revenue in 2025?",
    ],
)
def test_what_the_library_lacks_is_not_answered(ask, question):
    assert ask(question, lane="fast").outcome == "insufficient"


@pytest.mark.parametrize(
    ("period", "value"), [("Q1 2025", 35), ("H2 2024", 90), ("the twelve months ended June 30, 2025", 165)]
)
def test_other_periods_are_derived_from_the_year_to_date(ask, add, period, value):
    columns = "|Three months ended June 30, 2025|Six months ended June 30, 2025|Six months ended June 30, 2024"
    heading = "# {}\n\nPlover Docks, Inc. (NYSE: PLV) reports on the {} ended {}.\n\n## Income\n\n"
    add(
        half=heading.format("Quarterly Report Q2 2025", "quarter", "June 30, 2025")
        + table(columns, "Berthing income|$40|$75|$60"),
        year=heading.format("Annual Report 2024", "year", "December 31, 2024") + table("|2024", "Berthing income|$150"),
    )
    answer = ask(f"What was Plover's berthing income in {period}?")
    assert answer.value == value and answer.calculation and "worked out" in " ".join(answer.assumptions)


def test_a_year_is_assembled_from_two_bulletins_and_never_from_one(ask):
    answer = ask("What were mooring fees in 2025?")
    assert (answer.value, answer.unit, len(answer.citations)) == (5617, "USD thousands", 12)
    assert ask("What were mooring fees in 2025?", scope=("*2025-07*",), lane="fast").outcome == "insufficient"


@pytest.mark.parametrize("periods", [("January", "February"), ("Q1", "Q2")])
def test_equal_amounts_of_two_periods_in_two_tables_are_added(ask, add, periods):
    tables = (
        f"## {name}\n\n" + table(f"Item|{name} 2025", "Rent|1,275", f"Power|{power}", note="")
        for name, power in zip(periods, (310, 288), strict=True)
    )
    add(costs="# Costs\n\n" + "\n".join(tables))
    assert ask(f"What was the total rent in {' and '.join(periods)} 2025?", scope=EXTRA, lane="fast").value == 2550


def test_a_restated_figure_supersedes_the_first(ask, add):
    add(
        first="# Accounts\n\nIssued March 1, 2025.\n\n" + table("|2024", "Dredging costs|$500"),
        second="# Accounts\n\nIssued March 1, 2026.\n\n" + table("|2025|2024 (restated)", "Dredging costs|$700|$540"),
    )
    answer = ask("What were dredging costs in 2024?")
    assert answer.value == 540 and "supersedes" in " ".join(answer.assumptions)


def test_two_sources_that_differ_are_a_conflict(ask, add):
    add(**{name: f"# Depot {name}\n\n" + table("|2024", f"Fuel costs|${n}") for name, n in (("a", 612), ("b", 688))})
    answer = ask("What were fuel costs in 2024?")
    assert answer.outcome == "conflict" and "612" in answer.answer and "688" in answer.answer


def test_thousands_and_millions_are_converted_and_currencies_never(ask, add):
    question = "What is the sum of towage and pilotage in 2025, in millions?"
    in_millions = table("|2025", "Pilotage|$2.5", note="(in millions)")
    add(costs=table("|2025", "Towage|$1,500") + f"\nOther matters.\n\n{in_millions}")
    assert ask(question, scope=EXTRA).value == 4
    add(costs=table("|2025", "Towage|$1,500", "Pilotage|€900"))
    answer = ask(question, scope=EXTRA, lane="fast")
    assert answer.outcome == "insufficient" and "EUR and USD" in " ".join(answer.gaps)


def test_a_tax_printed_as_a_deduction_is_still_a_charge(ask_and_pick, add):
    rows = (
        "Revenue|$900",
        "Cost of sales|(700)",
        "Income before income taxes|200",
        "Income taxes|(50)",
        "Net income|150",
    )
    add(report=f"{PLOVER}## Statements of Income\n\n" + table("|2025", *rows))
    assert ask_and_pick("What was Plover's effective tax rate in 2025?", "Effective tax rate").value == 25


def test_an_amended_contract_s_first_figure_is_not_proposed(ask, add):
    parties = "between Pellam Cold Stores Ltd and Ottery Dairies Ltd"
    add(
        agreement=f"# Storage Agreement\n\nThis Storage Agreement is made on 1 March 2022 {parties}.\n\n"
        "1. Charges. The monthly storage fee is £4,000.\n\n2. Law. English law governs this Agreement.\n",
        amendment=f"# Amendment No. 1 to Storage Agreement\n\nThis Amendment is made on 1 May 2023 {parties}, and "
        'amends the Storage Agreement dated 1 March 2022.\n\n1. In clause 1, "£4,000" is replaced by "£4,750".\n',
    )
    answer = ask("What is the monthly storage fee?", scope=EXTRA, lane="fast")
    assert answer.turn.kind != "figures" and answer.value != 4000 and "4,750" in repr(answer.citations)
