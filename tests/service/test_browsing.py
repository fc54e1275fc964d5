import pytest

from pincite.domain.documents import Card
from pincite.domain.errors import UsageError
from pincite.domain.library import Document, Failure
from pincite.service.display import browsing

CARD = Card("Report", "annual report", ("Acme, Inc.",), ("ACM",), "12-345", fiscal_year=2025)
SHELF = browsing.entries(
    [Document("a/new.pdf", 1, CARD, ""), Document("b/scan.pdf", 1, Card(), "", vectors="x", notices=("Read by OCR.",))],
    [Failure("/a/locked.pdf", "it needs a password", "a/locked.pdf")],
)


def test_each_file_has_a_state_and_failures_come_first():
    assert [entry.state for entry in SHELF] == ["failed", "text ready", "ready, OCR"]


@pytest.mark.parametrize(
    ("words", "collection", "name"),
    [
        ("ACME 2025", "", "a/new.pdf"),
        ("pending", "", "a/new.pdf"),
        ("failed", "", "a/locked.pdf"),
        ("", "b", "b/scan.pdf"),
    ],
)
def test_filters(words, collection, name):
    assert [entry.name for entry in browsing.filtered(SHELF, words, collection)] == [name]


def test_an_untouched_form_leaves_the_card_and_another_company_loses_the_registration():
    form = browsing.form_of(CARD)
    assert browsing.corrected(CARD, form) == CARD
    assert browsing.corrected(CARD, form._replace(parties="Globex; Initech")).registration == ""


@pytest.mark.parametrize("change", [{"quarter": "5"}, {"period_end": "2025-02-30"}, {"fiscal_year": "25"}])
def test_an_impossible_period_is_refused(change):
    with pytest.raises(UsageError):
        browsing.corrected(CARD, browsing.form_of(CARD)._replace(**change))
