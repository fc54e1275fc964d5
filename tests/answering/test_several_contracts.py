import pytest

from pincite.domain.answers import Request
from tests.conftest import open_pincite
from tests.scripted import ScriptedChat

AGREEMENT = """\
# {0} Services Agreement

This Agreement is made on 1 March 2025 between Quillon Estates Ltd (the "Customer") and {0} Ltd (the "Supplier").

1. Services. The Supplier shall provide the services with reasonable care.

2. Term. {1}

3. Governing law. This Agreement is governed by the laws of England.
"""
TERMS = {
    "Marlowe": "This Agreement lasts for one year, and shall automatically renew for successive one-year terms.",
    "Tarnwick": "This Agreement ends on 28 February 2026.",
}


@pytest.fixture
def chat():
    return ScriptedChat(each="Does the contract renew automatically?", point="Which law governs the agreement?")


@pytest.fixture
def pincite(tmp_path, chat):
    (papers := tmp_path / "papers").mkdir()
    for name, term in TERMS.items():
        (papers / f"{name}.md").write_text(AGREEMENT.format(name, term))
    pincite = open_pincite(tmp_path / "home", chat)
    pincite.add([papers], text_only=True)
    return pincite


def test_every_contract_is_reviewed_with_a_question_about_one(pincite):
    answer = pincite.ask(Request("Which of our contracts renew automatically?", may_review=True))
    assert answer.answer.startswith("Found in 1 of 2 contracts")
    assert answer.citations[0].document == "papers/Marlowe.md"


def test_a_doubtful_comparison_is_worded_for_one_contract_in_the_deep_lane(pincite, chat):
    question = "jurisdiction-wise, Marlowe versus Tarnwick?"
    assert pincite.ask(Request(question, "fast")).outcome == "insufficient" and not chat.prompts
    answer = pincite.ask(Request(question))
    assert answer.lane == "deep" and answer.answer.count("England") >= 2
    assert answer.understood_as.startswith("“Which law governs the agreement?” side by side")
