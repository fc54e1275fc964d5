"""Follow-ups keep the company, the documents, the row and the earlier results."""

import json

import pytest

from pincite.domain.answers import Request
from tests.conftest import open_pincite


def test_another_period_needs_no_model(ask, chat):
    first = ask("What was Harbourlight's revenue in 2025?")
    assert ask("and in 2023?", earlier=(first,)).value == 2090 and not chat.prompts


def test_a_formula_refers_to_earlier_results(ask, planned, chat):
    thread = (ask("What was Harbourlight's revenue in 2025?"),)
    thread += (ask("and the year before?", earlier=thread),)
    thread += (planned("so how much more is that?", "#1 - #2", earlier=thread),)
    share = planned("and against the earlier one, in percent?", "#3 / #2", earlier=thread)
    assert (thread[-1].value, share.value, share.unit) == (265, 11.96, "%")
    assert chat.asked("follow_up")[-1].user.startswith("#1 = [revenue|2025]\n#2 = [revenue|2024]\n#3 = #1 - #2\n")


def test_a_row_that_the_model_picked_is_kept(planned, chat):
    chat.replies["row"] = lambda prompt: "Dividends paid" in prompt.user
    first = planned("What did Harbourlight hand to its owners in 2025?", "[dividends handout|2025]")
    rows_shown = len(chat.asked("row"))
    second = planned("what was that in 2024, roughly?", "[dividends handout|2024]", earlier=(first,))
    assert (first.value, second.value, len(chat.asked("row"))) == (107, 64, rows_shown)


def test_why_is_written_out_and_keeps_the_company(ask, chat):
    first = ask("What was Harbourlight's operating margin in 2025?")
    chat.replies |= {
        "kind": "why",
        "whole_question": "Why did the operating margin improve in 2025?",
        "account": "It improved due to lower steel prices.",
    }
    answer = ask("why?", earlier=(first,))
    assert "lower steel prices" in answer.answer and answer.turn.parties == ("Harbourlight Marine, Inc.",)
    assert answer.question == "why?" and "Why did the operating margin" in answer.understood_as


def test_an_earlier_result_is_read_again_under_today_s_policy(demo_home, ask, chat):
    first = ask("What was Harbourlight's revenue in 2025?")
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("\np, ann, library/**, *, allow\np, ann, library/finance/annual-report-2025.pdf#2-5, read, deny\n")
    chat.replies |= {"kind": "figure", "follow_up": "#1 * 2"}
    answer = open_pincite(demo_home, chat, acting_as="ann").ask(Request("that times 2?", earlier=(first,)))
    assert answer.outcome == "denied" and "2,480" not in repr((answer, chat.prompts))


@pytest.mark.parametrize("command", ["ask", "eval"])
def test_lines_that_share_a_thread_are_one_conversation(demo_home, cli, tmp_path, command):
    lines = [
        {"question": "Harbourlight revenue 2025", "thread": "a", "expect": {"value": 2480}},
        {"question": "Harbourlight capex 2025", "thread": "b", "expect": {"value": 187}},
        {"question": "and 2024?", "thread": "a", "expect": {"value": 2215}},
    ]
    path = tmp_path / "lines.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    if command == "ask":
        answers = [json.loads(line) for line in cli("ask", "--batch", path)[1].splitlines()]
    else:
        answers = [case["answer"] for case in cli("eval", path, "--json")[1]["cases"]]
    assert [answer["value"] for answer in answers] == [2480, 187, 2215]


def test_another_figure_keeps_a_run_of_years(ask):
    first = ask("What was Harbourlight's revenue from 2023 to 2025?")
    assert ask("and net income?", earlier=(first,)).table.columns == ("", "2023", "2024", "2025")


def test_another_scale_needs_no_model_to_plan(ask, chat):
    chat.replies["kind"] = "figure"
    first = ask("What was Harbourlight's revenue in 2025?")
    assert ask("and what is that in billions?", earlier=(first,)).value == 2.48 and not chat.asked("follow_up")


def test_a_percentage_change_is_of_where_it_started(ask, planned):
    first = planned("How did Harbourlight's revenue move in 2025?", "change([revenue|2025])")
    assert planned("and the percent change?", "percent(#1, [revenue|2025])", earlier=(first,)).value == 11.96
