"""Whatever the model writes is validated, written once more with the reason, and shown as it was understood."""

import pytest

from demo.library import write_annual_report
from pincite.answering.chat.prefixes import prompt
from pincite.answering.plan.grammar import plan_grammar
from pincite.answering.plan.question import link
from pincite.answering.plan.written import read_formula, write_formula
from pincite.domain.answers import Request


@pytest.mark.parametrize(
    ("question", "bad", "reason"),
    [
        ("How did Harbourlight's revenue move from 2023 to 2025?", "change([revenue|2024, 2025])", "leaves out: 2023"),
        ("How did Harbourlight's revenue move in 2025?", "[revenue|2025] - [revenue|2025]", "same figure twice"),
        (
            "What is left of Harbourlight's 2025 revenue?",
            "[revenue|2025] - [gross margin|2025]",
            "an amount and a ratio",
        ),
        ("What is Harbourlight's 2025 revenue with $20 million more?", "[revenue|2025]", "leaves out: 20"),
        ("What did Harbourlight sell in 2025?", "[revenue|2025] +", "not a whole formula"),
    ],
)
def test_a_faulty_plan_is_written_once_more_and_then_refused(planned, chat, question, bad, reason):
    answer = planned(question, bad, bad)
    assert (answer.outcome, answer.stop_reason) == ("insufficient", "The question was not understood.")
    assert reason in chat.asked("figure")[1].user and reason in answer.answer


def test_a_dropped_qualifier_is_never_answered_for_the_whole(planned, chat):
    chat.replies["narrows"] = "Yes"
    question = "How much submarine revenue did Harbourlight make in 2025?"
    assert planned(question, "[revenue|2025]", "[revenue|2025]").outcome == "insufficient"
    assert "submarine" in chat.asked("narrows")[0].user.splitlines()[-1]
    assert (
        planned(
            "How much revenue came from Harbourlight's Buoys in 2025?", "[revenue|2025]", "[buoys revenue|2025]"
        ).value
        == 745
    )


def test_a_dropped_negation_is_put_right(planned):
    answer = planned(
        "Did Harbourlight's revenue not rise in 2025?", "rose([revenue|2025])", "not rose([revenue|2025])", kind="yes"
    )
    assert answer.answer.startswith("No.") and "not rise" in answer.understood_as


def test_a_dropped_company_is_refused(planned, pincite, tmp_path):
    write_annual_report(tmp_path / "more" / "scan0042.pdf", "Gannet Freight", "GNFR")
    pincite.add([tmp_path / "more"], text_only=True)
    answer = planned("What did Harbourlight pay for Gannet's goodwill?", "[gannet goodwill]", "[gannet goodwill]")
    assert answer.outcome == "insufficient" and "leaves out: Harbourlight" in answer.answer
    assert planned("hbl revenue thanks", "[revenue]").outcome == "insufficient"


def test_the_plan_is_shown_in_plain_words(planned):
    answer = planned("hblm r&d as % of sales fy24", "percent([r&d|2024], [sales|2024])")
    assert answer.understood_as == "R&d 2024 as a percentage of sales 2024 for Harbourlight Marine, Inc."


def test_two_questions_in_one_are_both_answered(ask, chat):
    chat.replies |= {
        "kind": ["two", "why"],
        "split": "What was Harbourlight's operating margin in 2025?\nWhy did the operating margin improve?",
        "account": "It improved due to lower steel prices.",
    }
    answer = ask("What was Harbourlight's operating margin in 2025, and why did it improve?")
    assert answer.outcome == "answered" and answer.answer.index("16.9%") < answer.answer.index("lower steel prices")


def test_the_first_of_two_answers_is_shown_before_the_second_is_sought(pincite, chat):
    events = []
    chat.replies |= {
        "kind": ["two", "why"],
        "split": "What was Harbourlight's operating margin in 2025?\nWhy did the operating margin improve?",
        "account": lambda _: events.append("second") or "It improved due to lower steel prices.",
    }
    pincite.ask(Request("What was Harbourlight's operating margin in 2025, and why?"), on_event=events.append)
    (shown,) = [event for event in events if getattr(event, "tool", "") == "checked"]
    assert "16.9%" in shown.reason and events.index(shown) < events.index("second")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("sales fy22 vs FY2021", "sales 2022 vs 2021"),
        ("cash at December 31, 2019 and 2018", "cash at 2019 and 2018"),
        ("sales in the second half of fiscal 2023", "sales in the H2 2023"),
        ("Q2 and first-half sales for 2024", "Q2 2024 and H1 2024 sales for"),
        ("rent over the three years to 2020", "rent over the 2018 to 2020"),
    ],
)
def test_periods_are_given_one_spelling(typed, shown):
    assert link(typed, []).shown == shown


def test_every_example_of_a_formula_survives_being_kept_for_a_thread():
    for _, written in prompt("figure").examples:
        for part in written.partition(" as of ")[0].split("; "):
            formula = read_formula(part, {})
            assert read_formula(write_formula(formula), {}) == formula


def test_a_grammar_offers_only_the_periods_and_numbers_of_the_question():
    linked = link("Was rent over $1,200.50 in FY21?", [])
    grammar = plan_grammar("claim", linked, linked.periods)
    assert 'period ::= ("2021")' in grammar and '("1200.50" | "0")' in grammar


def test_a_word_left_out_is_weighed_when_the_plan_names_the_company(planned, chat):
    chat.replies["narrows"] = "Yes"
    answer = planned("harbourlight offshore ebitda 2025", *["[harbourlight ebitda|2025]"] * 2)
    assert answer.outcome == "insufficient" and "offshore" in answer.answer


def test_no_item_of_a_list_of_figures_is_dropped(planned):
    question = "harbourlight in short for 2025: revenue, gross margin"
    answer = planned(question, "[revenue|2025]")
    assert "2,480" in answer.answer and "39" in answer.answer
