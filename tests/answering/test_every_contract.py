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


def test_every_contract_is_reviewed_with_a_question_about_one(tmp_path):
    (papers := tmp_path / "papers").mkdir()
    for name, term in TERMS.items():
        (papers / f"{name}.md").write_text(AGREEMENT.format(name, term))
    pincite = open_pincite(tmp_path / "home", ScriptedChat(each="Does the contract renew automatically?"))
    pincite.add([papers], text_only=True)
    answer = pincite.ask(Request("Which of our contracts renew automatically?", may_review=True))
    assert answer.answer.startswith("Found in 1 of 2 contracts")
    assert answer.citations[0].document == "papers/Marlowe.md"
