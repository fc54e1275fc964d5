"""The five outcomes, and what is handed over with each."""

import pytest

from pincite.answering.limits import Resources, Run
from pincite.answering.result.stopping import Standing, ended
from pincite.domain.answers import Moved, Request
from pincite.domain.settings import Settings
from pincite.inference.chat import Reply
from pincite.system import host
from tests.conftest import open_pincite
from tests.scripted import NEEDS_THE_MODEL

RETURN_ON_ASSETS = "What was Harbourlight's return on assets in 2025?"


@pytest.mark.parametrize(
    ("standing", "outcome"),
    [
        (Standing(0), "answered"),
        (Standing(0, disagreement=True), "conflict"),
        (Standing(1, barren_rounds=2), "insufficient"),
        (Standing(1), "insufficient"),
        (Standing(1, barren_rounds=2, closed_source=True), "denied"),
        (Standing(1, budget_left=False), "budget"),
    ],
)
def test_stopping_rule(standing, outcome):
    assert ended(standing).outcome == outcome


def as_user(home, *rules):
    with (home / "policy.csv").open("a") as policy:
        policy.write("\n" + "\n".join(rules) + "\n")
    return open_pincite(home, acting_as="ann")


def test_a_restricted_document_is_denied(demo_home):
    answer = as_user(demo_home, "p, ann, library/**, search, allow").ask(Request(RETURN_ON_ASSETS))
    assert (answer.outcome, answer.citations) == ("denied", ())
    assert "annual-report-2025.pdf" in answer.answer


def test_a_restricted_page_is_denied_with_what_was_found(demo_home):
    rules = "p, ann, library/**, *, allow", "p, ann, library/finance/annual-report-2025.pdf#3, read, deny"
    answer = as_user(demo_home, *rules).ask(Request(RETURN_ON_ASSETS))
    assert answer.outcome == "denied" and answer.citations and 3 not in {c.page for c in answer.citations}


def test_an_invisible_document_is_as_if_absent(demo_home):
    answer = as_user(demo_home, "p, ann, library/people/**, *, allow").ask(Request(RETURN_ON_ASSETS))
    assert answer.outcome == "insufficient" and "annual-report" not in str(answer)


def test_without_quote_the_page_is_cited_and_nothing_quoted(demo_home):
    rules = "p, ann, library/**, *, allow", "p, ann, library/**, quote, deny"
    answer = as_user(demo_home, *rules).ask(Request("What was Harbourlight's revenue in 2025?"))
    assert (answer.value, answer.citations[0].page, answer.citations[0].quote) == (2480, 2, None)


def test_two_figures_that_disagree(ask, add):
    add(**{name: f"||2025|\n|-|-|\n|Dredging costs|${cost}|" for name, cost in (("budget", 500), ("memo", 560))})
    answer = ask("What were dredging costs in 2025?")
    assert (answer.outcome, answer.value) == ("conflict", None)
    assert {citation.document for citation in answer.citations} == {"extra/budget.md", "extra/memo.md"}


def test_two_texts_that_disagree(ask, add):
    add(memo="# Leave\n\nFull-time staff get 25 days of paid leave a year.")
    answer = ask("How many days of leave do I get?")
    assert answer.outcome == "conflict" and "25 days" in answer.answer and "27 days" in answer.answer


@pytest.mark.parametrize(
    "question",
    [
        "What was Gannet's revenue in 2025?",
        "What was Harbourlight's revenue in 2012?",
        "What was Harbourlight's submarine revenue in 2025?",
    ],
)
def test_what_is_not_in_the_library(ask, question):
    answer = ask(question)
    assert (answer.outcome, answer.value) == ("insufficient", None) and answer.gaps


def test_an_unreadable_file_is_named_only_if_it_could_matter(ask, add):
    add(dredging="", canteen="")
    named = [gap for gap in ask("What were dredging costs in 2025?").gaps if "could not be read" in gap]
    assert named == ["extra/dredging.md could not be read: it is empty."]


def test_steps_run_out(ask):
    answer = ask("Why did Harbourlight's submarine division close?", lane="deep", max_steps=1)
    assert (answer.outcome, answer.usage.steps, answer.value) == ("budget", 1, None)
    assert "1 step" in answer.stop_reason and any("submarine" in gap for gap in answer.gaps) and answer.citations


def test_time_runs_out(ask):
    assert ask(RETURN_ON_ASSETS, lane="deep", max_seconds=1e-6).outcome == "budget"


def test_tokens_run_out(demo_home, chat):
    (demo_home / "settings.toml").write_text("[deep]\nmax_tokens = 5")
    answer = open_pincite(demo_home, chat=chat).ask(Request(NEEDS_THE_MODEL))
    assert answer.outcome == "budget" and "5 tokens" in answer.stop_reason


def test_cancelling_is_traced(pincite):
    moves = []
    answer = pincite.ask(Request(RETURN_ON_ASSETS), on_event=moves.append, should_stop=lambda: len(moves) > 1)
    assert answer.outcome == "cancelled"
    assert pincite.records(answer.trace)[-1].facts["outcome"] == "cancelled"


def test_the_trace_holds_every_move_and_model_call(pincite, chat):
    events = []
    answer = pincite.ask(Request(NEEDS_THE_MODEL), on_event=events.append)
    records = pincite.records(answer.trace)
    moves = [record.text["reason"] for record in records if record.event == "move"]
    assert moves == [event.reason for event in events if isinstance(event, Moved)]
    calls = [record for record in records if record.event == "model"]
    assert calls and [call.text["user"] for call in calls] == [prompt.user for prompt in chat.prompts]
    assert sum(call.facts["prompt_tokens"] for call in calls) == answer.usage.prompt_tokens
    assert any(record.event == "route" and record.facts["reason"] == answer.route_reason for record in records)
    assert records[-1].facts["stop_reason"] == answer.stop_reason


@pytest.mark.parametrize(("chosen", "limit"), [(None, 270), (50, 50)])
def test_a_slow_model_stretches_the_default_time_limit_but_not_a_chosen_one(pincite, chosen, limit):
    settings = Settings()
    with pincite.workspace.gate.task(host.current_account(), "test") as task:
        run = Run(task, Request("?", max_seconds=chosen), Resources(settings, *[None] * 3), print, bool, settings.fast)
    run.pace.note(Reply("", prompt_tokens=200, output_tokens=0, seconds=30))
    assert run.max_seconds == limit


@pytest.mark.parametrize("may_quote", [True, False])
def test_a_summary_keeps_within_the_right_to_quote(demo_home, may_quote):
    rules = ["p, ann, library/**, *, allow", *["p, ann, library/**, quote, deny"] * (not may_quote)]
    answer = as_user(demo_home, *rules).ask(Request("Sum up the handbook", scope=("library/people",)))
    assert answer.outcome == "answered" and ("paid leave a year" in answer.answer) == may_quote
    assert ("does not let you quote" in answer.answer) != may_quote
