"""Floors under the trained models of a review."""

import pytest

from pincite.domain.reviews import Column
from pincite.review.checklists import load_checklist
from pincite.review.matching import trained_topic
from tests.review.papers import ANSWERS, PAPERS


@pytest.mark.parametrize("checklist", ["nda", "commercial", "nda-playbook", "services-playbook"])
def test_every_shipped_column_is_trained(checklist):
    assert [column.name for column in load_checklist(checklist) if not trained_topic(column)] == []


def test_the_trained_columns_are_right_without_a_chat_model(pincite, deals, chat):
    deals(**PAPERS)
    pairs = []
    for checklist, rows in ANSWERS.items():
        for name, answers in rows.items():
            cells = pincite.review(load_checklist(checklist), scope=[f"deals/{name}.md"])
            pairs += zip(cells, answers.split("|"), strict=True)
    decided = [(cell, answer) for cell, answer in pairs if cell.status != "unsure"]
    wrong = [(cell.document, cell.column, cell.value) for cell, answer in decided if (cell.value or "") != answer]
    assert len(decided) >= 0.8 * len(pairs) and len(wrong) <= 0.08 * len(decided), wrong
    assert all(cell.citations for cell, _ in decided if cell.present) and chat.prompts == []


@pytest.mark.parametrize(
    ("kind", "question", "topic"),
    [
        ("yes_no", "Is the recipient banned from decompiling our products?", "Reverse engineering is forbidden"),
        ("yes_no", "Do we have a right to audit their records?", "A party may audit the other"),
        ("yes_no", "Can a party cancel the agreement without cause?", "A party may terminate without cause"),
        ("text", "What law is this contract governed by?", "Governing law"),
        ("duration", "How long is every renewal?", "Renewal term"),
        ("yes_no", "Is the recipient allowed to decompile our products?", None),
        ("yes_no", "Can the supplier assign the agreement without our consent?", None),
        ("yes_no", "Must the haulier wash its lorries?", None),
        ("duration", "How long may goods wait at the dock?", None),
        ("amount", "What is the cap on liability?", None),
        ("date", "Which law governs the agreement?", None),
    ],
)
def test_a_column_gets_a_trained_model_only_if_it_means_the_same(kind, question, topic):
    found = trained_topic(Column("any", kind, question))
    assert (found and found.name) == topic
