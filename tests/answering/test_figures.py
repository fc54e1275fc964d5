"""Questions about figures, end to end. The model only plans: code finds the cells and computes."""

import pytest

from demo.library import write_annual_report
from pincite.answering.plan.calculator import calculate
from pincite.domain.answers import Request
from tests.conftest import open_pincite

BOTH = "[towage|2025] + [pilotage|2025]"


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
        ("harbourlight r&d last year", 118, "USD millions"),
        ("hblm d&a 25", 105, "USD millions"),
        ("harbourlght capex fy24 in $m", 143, "USD millions"),
        ("What was Harbourlight's gross margin in 2025?", 39.03, "%"),
        ("What was Harbourlight's total debt in 2025?", 670, "USD millions"),
        ("What were Harbourlight's accrued liabilities in 2024?", 161, "USD millions"),
    ],
)
def test_a_figure_named_exactly_takes_no_model_call(ask, chat, question, value, unit):
    answer = ask(question)
    assert (answer.outcome, answer.value, answer.unit, chat.prompts) == ("answered", value, unit, [])


@pytest.mark.parametrize(
    ("question", "plan", "value", "unit"),
    [
        ("What did Harbourlight's labs cost in 2025?", "[research and development|2025]", 118, "USD millions"),
        ("Harbourlight's 2025 EBITDA margin, to one decimal place", "[ebitda margin|2025]", 21.1, "%"),
        (
            "Harbourlight's mean capex share of revenue, 2023 - 2025",
            "average(percent([capex|2023 to 2025], [revenue|2023 to 2025]))",
            6.75,
            "%",
        ),
        ("How fast did Harbourlight's revenue grow in 2025?", "growth([revenue|2025])", 11.96, "%"),
        ("Harbourlight's revenue change in 2025, in percent", "change([revenue|2025])", 11.96, "%"),
        ("Harbourlight's revenue CAGR from 2023 to 2025", "cagr([revenue|2023 to 2025])", 8.93, "%"),
        (
            "How did Harbourlight's operating margin move in 2025 from 2024?",
            "change([operating margin|2025, 2024])",
            4.03,
            "percentage points",
        ),
        (
            "How far apart were Harbourlight's buoys and lights in 2025?",
            "gap([buoys|2025], [lights|2025])",
            565,
            "USD millions",
        ),
        ("How far did Harbourlight's inventory fall in 2025?", "drop([inventory|2025])", 36, "USD millions"),
        ("How did Harbourlight's severance costs move in 2025?", "change([severance costs|2025])", 5.3, "USD millions"),
        ("How big was Harbourlight's workforce?", "[employees]", 3140, None),
    ],
)
def test_a_planned_figure(planned, question, plan, value, unit):
    answer = planned(question, plan)
    assert (answer.outcome, answer.value, answer.unit) == ("answered", value, unit)


def test_a_formula_in_symbols_is_read_by_code_and_its_words_by_the_model(ask, chat):
    chat.replies["figure"] = ["average([accounts payable|2024, 2025])", "change([inventory|2024, 2025])"]
    answer = ask(
        "What is Harbourlight's FY2025 DPO? For DPO we use: 365 * (mean payables of FY2024 and FY2025)"
        " / (FY2025 COGS + inventory build over FY2024 and FY2025)."
    )
    assert (answer.value, answer.unit) == (50.94, "days") and len(chat.prompts) == 2


def test_a_calculation_shows_its_work_and_can_be_redone(ask):
    answer = ask("What was Harbourlight's return on assets in 2025?")
    assert answer.lane == "deep" and "3 figures" in answer.route_reason
    assert [operand.value for operand in answer.calculation.operands] == [297, 2407, 2590]
    assert [answer.citations[operand.citation - 1].page for operand in answer.calculation.operands] == [2, 3, 3]
    assert float(calculate(answer.calculation.expression)) == answer.calculation.result
    assert "mean(total assets)" in answer.assumptions[0]


@pytest.mark.parametrize(
    ("question", "plan", "opening"),
    [
        (
            "Did Harbourlight's operating margin improve in 2025?",
            "improved([operating margin|2025])",
            "Yes. Operating margin",
        ),
        ("Did Harbourlight's inventory increase in 2025?", "rose([inventory|2025])", "No. Inventory"),
        ("Was Harbourlight's revenue higher in 2024 than in 2025?", "[revenue|2024] > [revenue|2025]", "No. Revenue"),
        ("Was Harbourlight's 2025 revenue at least $2,480 million?", "[revenue|2025] >= 2480", "Yes."),
        ("Was Harbourlight's 2025 revenue above $2.48 billion?", "[revenue|2025] > 2.48", "No."),
        ("Is Harbourlight not profitable?", "not is([profitable])", "No. Net income"),
        ("Did Harbourlight make an operating loss in 2025?", "[operating loss|2025] > 0", "No."),
        ("Is Harbourlight a capital-intensive business?", "is([capital-intensive])", "No."),
        ("Is Harbourlight's current ratio sound?", "healthy([current ratio])", "Yes."),
        ("Has Harbourlight's gross margin held within 3%?", "steady([gross margin], 3)", "Yes."),
    ],
)
def test_verdict(planned, question, plan, opening):
    assert planned(question, plan, kind="yes").answer.startswith(opening)


@pytest.mark.parametrize(
    ("plan", "opening"),
    [
        ("lowest [sales|2025] among segment", "Services is the lowest, at $425 million"),
        ("highest growth([sales|2025]) among segment", "Services is the highest, at 37.1%"),
        ("highest [buoys|2025]; [lights|2025]", "Lights is the highest"),
    ],
)
def test_ranking(planned, chat, plan, opening):
    chat.replies["lineup"] = lambda prompt: next(line[0] for line in prompt.user.splitlines() if "Buoys" in line)
    answer = planned("Which Harbourlight segment stood out in 2025?", plan, kind="rank")
    assert answer.answer.startswith(opening) and answer.table


def test_a_ranking_says_when_its_rows_may_not_be_all(planned, add, chat):
    add(ports="# Tolls by port\n\n" + table("|2025", "Leith|$40", "Wick|$15"))
    chat.replies["lineup"] = "a"
    answer = planned("Which port had the lowest tolls?", "lowest [tolls] among port", kind="rank", scope=("extra",))
    assert "Wick is the lowest of those in the table" in answer.answer and "every port" in answer.assumptions[0]


def test_metrics_by_years_are_a_table(ask, chat):
    answer = ask("Harbourlight revenue and diluted EPS, last 3 years")
    assert answer.table.columns == ("", "2023", "2024", "2025") and not chat.prompts
    assert answer.table.rows == (("Revenue (USD millions)", 2090, 2215, 2480), ("Diluted EPS (USD)", 2.16, 2.32, 3.66))
    assert "$2,090 million in 2023" in answer.answer and len(answer.citations) == 6


def test_a_table_with_a_hole_is_not_an_answer(ask):
    answer = ask("Harbourlight goodwill, 2023 to 2025")
    assert answer.outcome == "insufficient" and answer.table.rows[0][1:] == (None, 310, 310)


def test_companies_are_compared_and_never_guessed(ask, pincite, tmp_path):
    write_annual_report(tmp_path / "more" / "scan0042.pdf", "Gannet Freight", "GNFR")
    pincite.add([tmp_path / "more"], text_only=True)
    compared = ask("Gannet and Harbourlight revenue in 2025")
    assert len({citation.document for citation in compared.citations}) == 2 and compared.value == 0
    assert compared.table.columns == ("", "Gannet Freight, Inc.", "Harbourlight Marine, Inc.")
    unclear = ask("What was revenue in 2025?", scope=("more", "library/finance"))
    assert unclear.outcome == "insufficient" and "Gannet Freight" in unclear.answer and "Harbourlight" in unclear.answer
    gannet = next(choice for choice in unclear.choices if "Gannet" in choice.label)
    assert ask("What was revenue in 2025?", choice=gannet).citations[0].document == "more/scan0042.pdf"


def test_a_setting_names_the_firm_that_we_means(demo_home, pincite, tmp_path):
    write_annual_report(tmp_path / "more" / "scan0042.pdf", "Gannet Freight", "GNFR")
    pincite.add([tmp_path / "more"], text_only=True)
    (demo_home / "settings.toml").write_text('[firm]\nname = "Gannet Freight"')
    answer = open_pincite(demo_home).ask(Request("What was our revenue in 2025?"))
    assert (answer.value, answer.citations[0].document) == (2480, "more/scan0042.pdf")


def test_two_rows_of_one_name_are_offered_to_the_user(ask, add):
    add(fees="# North\n\n" + table("|2025", "Pilotage|$40") + "\n# South\n\n" + table("|2025", "Pilotage|$75"))
    unclear = ask("What was pilotage in 2025?")
    assert unclear.outcome == "insufficient" and len(unclear.choices) == 2
    assert [ask(unclear.question, choice=choice).value for choice in unclear.choices] == [40, 75]


def test_the_model_is_shown_the_rows_that_exist_but_not_their_values(planned, chat):
    chat.replies["row"] = lambda prompt: "Repayment of debt" in prompt.user
    answer = planned("How much debt did Harbourlight pay off in 2025?", "[debt repayment instalments|2025]")
    assert answer.value == 50 and "Repayment of debt" in answer.assumptions[0]
    assert not any("50" in prompt.user for prompt in chat.asked("row"))


def test_a_missing_line_is_looked_for_in_the_notes_and_is_never_zero(planned, ask, chat):
    assert ask("Harbourlight short-term investments 2025").outcome == "insufficient"
    chat.replies["row"] = lambda prompt: "> Severance" in prompt.user
    answer = planned(
        "Harbourlight's severance restructuring costs for 2025, or 0?", "[severance restructuring costs|2025]"
    )
    assert (answer.value, answer.citations[0].page) == (6.5, 5)


def test_a_maturity_may_lie_after_the_report(planned, add):
    text = "# Annual Report 2025\n\nPlover Docks, Inc. (NYSE: PLV)\n\n## Loan maturities\n\n"
    add(report=text + table("|December 31, 2025", "2026|$10", "2027|$20", "2028|$35"))
    assert (
        planned("In Plover's 2025 report, which loans mature in 2028?", "[loan maturities|2028] as of 2025").value == 35
    )


@pytest.mark.parametrize(
    ("period", "value"), [("Q1 2025", 35), ("H2 2024", 90), ("the twelve months ended June 30, 2025", 165)]
)
def test_other_periods_are_derived_from_the_year_to_date(ask, add, period, value):
    columns = "|Three months ended June 30, 2025|Six months ended June 30, 2025|Six months ended June 30, 2024"
    heading = "# {}\n\nPlover Docks, Inc. (NYSE: PLV) reports on the {} ended {}.\n\n"
    add(
        half=heading.format("Quarterly Report Q2 2025", "quarter", "June 30, 2025")
        + table(columns, "Berthing|$40|$75|$60"),
        year=heading.format("Annual Report 2024", "year", "December 31, 2024") + table("|2024", "Berthing|$150"),
    )
    answer = ask(f"What was Plover's berthing in {period}?")
    assert answer.value == value and answer.calculation and "worked out" in " ".join(answer.assumptions)


def test_a_reported_metric_is_preferred_to_a_recomputed_one(ask, add):
    rows = ["Revenue|$900", "Cost of sales|700", "Income before income taxes|200", "Income taxes|50", "Net income|$150"]
    text = "# Annual Report 2025\n\nPlover Docks, Inc. (NYSE: PLV)\n\n## Statements of Income\n\n"
    add(report=text + table("|2025", *rows) + "\n## Tax\n\n" + table("|2025", "Effective tax rate|24.6%", note=""))
    answer = ask("What was Plover's effective tax rate in 2025?")
    assert (answer.value, answer.calculation) == (24.6, None)


def test_a_year_is_assembled_from_two_bulletins(ask):
    answer = ask("What were mooring fees in 2025?", lane="deep")
    assert (answer.value, answer.unit, len(answer.citations)) == (5617, "USD thousands", 12)
    assert len({citation.document for citation in answer.citations}) == 2


def test_the_loop_searches_again_for_the_missing_months(add, pincite, chat):
    halves = "January February March April May June", "July August September October November December"
    first, second = (table("Month|Tolls", *(f"{month} 2025|$10" for month in half.split())) for half in halves)
    # Enough pages on the same subject that one retrieval cannot hold both halves.
    others = {
        f"note{n}": f"# Tolls\n\nTotal tolls in 2025 were discussed at meeting {n}. Tolls matter." for n in range(7)
    }
    add(july=f"# Total tolls 2025\n\n{first}", february=f"# Bulletin\n\n{'Other news. ' * 20}\n\n{second}", **others)
    chat.replies |= {"kind": "figure", "figure": "[tolls|2025]"}
    events = []
    answer = pincite.ask(Request("What were tolls in 2025?"), on_event=events.append)
    assert (answer.value, len(answer.citations)) == (120, 12)
    assert sum(getattr(event, "tool", "") == "search" for event in events) > 1


def test_a_year_with_months_missing_is_not_added_up(ask):
    answer = ask("What were mooring fees in 2025?", scope=("*2025-07*",))
    assert answer.outcome == "insufficient" and "Jul 2025" in answer.gaps[0] and len(answer.citations) == 6


def test_a_restated_figure_supersedes_the_first(ask, add):
    add(
        first="# Accounts\n\nIssued March 1, 2025.\n\n" + table("|2024", "Dredging costs|$500"),
        second="# Accounts\n\nIssued March 1, 2026.\n\n" + table("|2025|2024 (restated)", "Dredging costs|$700|$540"),
    )
    answer = ask("What were dredging costs in 2024?")
    assert answer.value == 540 and "supersedes" in answer.assumptions[0]


def test_thousands_and_millions_are_converted(planned, add):
    add(
        costs=table("|2025", "Towage|$1,500")
        + "\nOther matters.\n\n"
        + table("|2025", "Pilotage|$2.5", note="(in millions)")
    )
    assert planned("What is the sum of towage and pilotage in 2025, in millions?", BOTH).value == 4


def test_currencies_are_never_mixed(planned, add):
    add(costs=table("|2025", "Towage|$1,500", "Pilotage|€900"))
    answer = planned("What is the sum of towage and pilotage in 2025?", BOTH)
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


def test_a_definition_that_does_not_apply_is_not_ignored(planned):
    question = "What was Harbourlight's 2025 current ratio? Liquidity is defined as: cash / total assets."
    answer = planned(question, "[current ratio|2025]")
    assert answer.outcome == "insufficient" and "Liquidity" in answer.answer


def test_a_site_extends_the_glossary(demo_home):
    (demo_home / "glossary.toml").write_text(
        '[metrics.x]\nnames = ["lab load"]\nformula = "research / revenue"\nunit = "%"'
    )
    assert open_pincite(demo_home).ask(Request("What was Harbourlight's lab load in 2025?")).value == 4.76


@pytest.mark.parametrize(
    ("question", "plan", "value"),
    [
        ("How did Harbourlight's sales move in 2025?", "change([sales])", 265),
        ("How much less did Harbourlight sell in 2024 than in 2025?", "drop([sales|2024, 2025])", 265),
        ("Harbourlight's sales growth, 2024 to 2025?", "change(percent([sales|2024], [sales|2025]))", 11.96),
        ("Harbourlight's sales against 2024 in 2025?", "percent([sales|2024], [sales|2025])", 265),
    ],
)
def test_a_plan_that_is_nearly_right_is_mended(planned, question, plan, value):
    assert planned(question, plan).value == value


def test_a_bound_in_percent_is_not_put_against_an_amount(planned):
    answer = planned("Were Harbourlight's sales over 20% in 2025?", "[sales|2025] > 20", kind="yes")
    assert answer.outcome == "insufficient" and "percentage" in answer.answer


COSTS = table("|2025", "Harbour dues|$10", "Harbour dues paid abroad|$4", "Night pilotage|$6", "Total|$20", "Other|$9")


def test_a_label_that_the_question_spells_out_is_not_shortened(planned, add):
    add(costs=COSTS)
    answer = planned("Tell me harbour dues paid abroad for 2025", "[harbour dues|2025]", scope=("extra",))
    assert answer.value == 4


@pytest.mark.parametrize(("second", "value"), [("night pilotage", 16), ("other", None)])
def test_parts_of_one_total_are_added_up_as_well_as_listed(ask, add, second, value):
    add(costs=COSTS)
    answer = ask(f"What were harbour dues and {second} in 2025?", scope=("extra",))
    assert (answer.outcome, answer.value) == ("answered", value)


def test_an_average_that_the_plan_left_out_is_still_taken(planned):
    answer = planned("Give Harbourlight's average revenue over 2024 and 2025", "[revenue|2024, 2025]")
    assert answer.understood_as.startswith("Average") and answer.calculation


@pytest.mark.parametrize(("narrows", "value"), [("No", 2480), ("Yes", None)])
def test_a_word_is_dropped_from_a_name_only_if_the_model_finds_it_idle(planned, chat, narrows, value):
    chat.replies["narrows"] = narrows
    assert planned("Give Harbourlight's headline revenue for 2025", "[headline revenue|2025]").value == value


@pytest.mark.parametrize(("relation", "value"), [("difference", 1), ("within", 4)])
def test_two_things_are_subtracted_only_if_a_second_reading_agrees(planned, add, chat, relation, value):
    add(costs=table("|2025", "Harbour dues|$10", "Ferries|$9", "Harbour dues of ferries|$4"))
    chat.replies["subtracts"] = relation
    plan = "[harbour dues|2025] - [ferries|2025]"
    assert planned("Which harbour dues arose with ferries in 2025", plan, scope=("extra",)).value == value


def test_the_size_of_a_fall_has_no_minus_sign(planned, add, chat):
    add(dues=table("|2025|Harbour Board 2024", "Dues|$10|$14", "Tolls|$1|$2"))
    chat.replies["direction"] = "down"
    assert planned("How far did dues sink from 2024 to 2025?", "change([dues|2024, 2025])", scope=("extra",)).value == 4


def test_a_label_with_an_and_in_it_is_one_figure(planned, add):
    add(costs=table("|2025|2024", "Wages, rent and rates|$10|$7", "Fuel|$1|$2"))
    plans = "change([wages|2024, 2025]); change([rates|2024, 2025])", "change([wages|2024, 2025])"
    assert planned("Give the change in wages, rent and rates from 2024 to 2025", *plans, scope=("extra",)).value == 3


@pytest.mark.parametrize(("measure", "value"), [("amount", 2), ("rate", 25)])
def test_growth_stands_only_if_a_rate_is_wanted(planned, add, chat, measure, value):
    add(dues=table("|2025|2024", "Dues|$10|$8", "Tolls|$1|$2"))
    chat.replies["measure"] = measure
    assert (
        planned("How did dues climb from 2024 to 2025?", "growth([dues|2024, 2025])", scope=("extra",)).value == value
    )


@pytest.mark.parametrize("plan", ["change(#2, #1)", "growth(#1, #2)", "growth(#2, #1) / #2"])
def test_a_change_set_against_its_own_base_is_divided_by_it(planned, add, plan):
    add(dues=table("|2025|2024", "Dues|$10|$8", "Tolls|$1|$2"))
    change = planned("Give the change in dues from 2024 to 2025", "change([dues|2024, 2025])", scope=("extra",))
    base = planned("What were dues in 2024?", "[dues|2024]", scope=("extra",), earlier=(change,))
    assert planned("Set the one against the other", plan, scope=("extra",), earlier=(change, base)).value == 0.25


def test_one_undated_cell_does_not_stand_for_two_years(planned, add):
    add(bridge=table("|Amount", "Dues|$10", "Tolls|$1"))
    answer = planned("Give the change in dues from 2024 to 2025", "change([dues|2024, 2025])", scope=("extra",))
    assert answer.outcome == "insufficient"
    assert "names no year" in answer.answer


def test_a_year_that_the_model_made_up_is_dropped(planned, add):
    add(dues=table("|2025|2024", "Harbour dues|$10|$8", "Tolls|$1|$2"))
    assert planned("Tell me our harbour dues, please", "[harbour dues as of 2011]", scope=("extra",)).value == 10


def test_a_row_that_the_plan_forgot_is_tried_before_declining(planned, add, chat):
    add(index=table("|2025|2024", "Kittiwake|116.5|100.0", "Peers|112.0|100.0"))
    chat.replies["row"] = lambda prompt: prompt.user.count("ittiwake") == 2
    assert planned("how did kittiwake stand in 2025?", "[standing|2025]", scope=("extra",)).value == 116.5
