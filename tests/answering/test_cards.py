"""A card that the rules could not fill is checked by the model once, when a question comes across it."""

import pytest

from pincite.domain.answers import Request
from tests.conftest import open_pincite

QUESTION = "What was tern air's berthing in 2025?"


@pytest.fixture(autouse=True)
def nameless(add):
    add(report="# Annual Report 2025\n\nA good year for tern air.\n\n||2025|\n|-|-|\n|Berthing|$40|")


def card_of(pincite):
    return pincite.documents(["extra"])[0].card


def test_the_name_is_filled_in_once(pincite, ask, chat):
    assert card_of(pincite).parties == () and not chat.prompts
    chat.replies["card"] = "Title: none\nNames: tern air"
    assert [ask(QUESTION).value for _ in range(2)] == [40, 40]
    assert card_of(pincite).parties == ("tern air",) and len(chat.asked("card")) == 1


def test_a_name_that_is_not_on_the_page_is_not_stored(pincite, ask, chat):
    chat.replies["card"] = "Title: none\nNames: Harbourlight Marine"
    ask(QUESTION)
    ask(QUESTION)
    assert card_of(pincite).parties == () and len(chat.asked("card")) == 1


def test_a_user_who_sees_only_part_changes_no_card(demo_home, chat):
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("\np, ann, **, *, allow\np, ann, extra/**, see:amount, deny\n")
    open_pincite(demo_home, chat, acting_as="ann").ask(Request(QUESTION))
    assert not chat.asked("card")


def test_a_change_to_a_card_is_traced(pincite, ask, chat):
    chat.replies["card"] = "Title: none\nNames: tern air"
    records = pincite.records(ask(QUESTION).trace)
    events = [record.event for record in records if record.facts.get("tool") == "check card"]
    assert events == ["decision", "release", "change"]
