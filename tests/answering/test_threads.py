"""Follow-ups on figures."""

import json

import pytest
from msgspec.structs import replace

from pincite.domain.answers import Request
from tests.conftest import open_pincite

UNSURE = pytest.mark.xfail(strict=True, raises=AssertionError, reason="A change of scale alone is declined.")


@pytest.fixture
def thread(ask):
    def thread(*questions):
        answers = []
        for question in questions:
            answers.append(ask(question, earlier=tuple(answers)))
        return answers

    return thread


@pytest.mark.parametrize(
    ("questions", "values"),
    [
        (["Harbourlight net sales in 2025?", "and in 2024?", "so what is the change?"], [2480, 2215, 265]),
        (["Harbourlight R&D in 2024?", "as a % of sales?"], [109, 4.92]),
        (["Harbourlight net sales in 2024?", "and cost of sales?"], [2215, 1395]),
        pytest.param(["Harbourlight net sales in 2025?", "what is that in billions?"], [2480, 2.48], marks=UNSURE),
        (["Harbourlight net sales in 2023?", "What was Harbourlight's goodwill in 2025?"], [2090, 310]),
    ],
)
def test_a_follow_up_builds_on_the_turns_before(thread, chat, questions, values):
    assert [answer.value for answer in thread(*questions)] == values and not chat.prompts


def test_a_follow_up_builds_on_a_picked_reading(ask, ask_and_pick, chat):
    first = ask("Harbourlight net income in 2025?")
    second = ask_and_pick("and the year before?", "Net income, 2024", earlier=(first,))
    third = ask_and_pick("percentage change?", "Growth in Net income, 2024 to 2025", earlier=(first, second))
    assert [first.value, second.value, third.value] == [297, 188, 57.98] and not chat.prompts


def test_a_follow_up_shares_the_doubt_of_its_thread_unless_it_stands_alone(ask):
    first = ask("What was Harbourlight's goodwill in 2025?")
    doubtful = replace(
        first, turn=replace(first.turn, reading=json.dumps(json.loads(first.turn.reading) | {"chance": 0.1}))
    )
    assert ask("and in 2024?", earlier=(doubtful,), lane="fast").outcome == "insufficient"
    assert ask(first.question, earlier=(doubtful,), lane="fast").value == 310


def test_an_earlier_result_is_read_again_under_today_s_policy(demo_home, ask, chat):
    first = ask("What was Harbourlight's revenue in 2025?")
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("\np, ann, library/**, *, allow\np, ann, library/finance/annual-report-2025.pdf#2-5, read, deny\n")
    answer = open_pincite(demo_home, chat, acting_as="ann").ask(Request("that times 2?", earlier=(first,)))
    assert answer.outcome != "answered" and "2,480" not in repr((answer, chat.prompts))


@pytest.mark.parametrize("reading", ["", "[1]", '{"name": "value", "arguments": [{"address": ["x", 9, [0, 0, 0]]}]}'])
def test_a_turn_that_cannot_be_followed_is_left_out(ask, reading):
    first = ask("What was Harbourlight's revenue in 2025?")
    damaged = replace(first, turn=replace(first.turn, reading=reading))
    assert ask("What was Harbourlight's goodwill in 2025?", earlier=(damaged,)).value == 310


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
