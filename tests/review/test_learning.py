"""Decisions teach a column, for those who may see them."""

import pytest

from pincite.domain.answers import Citation
from pincite.domain.errors import UsageError
from pincite.domain.reviews import Column, ReviewCell
from pincite.review.learning import most_instructive
from tests.review.test_review import as_ann, review

PALLETS = Column("pallets", "yes_no", "Is there a pallet exchange?")
FILLER = [
    "The Carrier shall deliver each load to the address on the order within the agreed window, and obtain a signature.",
    "Each party shall comply with all laws on road transport, and keep the licences that those laws require of it.",
    "Notices must be in writing and be sent to the registered office of the other party by hand or by recorded post.",
]
SWAPS = [
    "The Carrier shall return an equal number of empty pallets for the loaded pallets that it collects at each depot.",
    "For all loaded pallets collected, the Haulier must hand back an equal number of sound empty pallets on the day.",
    "Empty pallets equal in number to the loaded pallets shall be left by the driver whenever a load is collected.",
    "Whenever it collects loaded pallets the Contractor will return the same number of empty pallets to the Shipper.",
]


def values(pincite, scope="deals", **options):
    return [cell.value for cell in review(pincite, PALLETS, scope=(scope,), **options)]


@pytest.fixture
def taught(pincite, deals, in_doubt):
    deals(**{f"a{at}": [swap, *FILLER] for at, swap in enumerate(SWAPS[:3])}, b=FILLER, y=FILLER[::-1])
    deals(x=[*FILLER[1:], SWAPS[3]])
    assert values(pincite) == [None] * 6
    for name, value in (("a0", "Yes"), ("a1", "Yes"), ("a2", "Yes"), ("b", "No")):
        pincite.decide(PALLETS, f"deals/{name}.md", "corrected", value=value)
    in_doubt.clear()


def test_a_few_decisions_settle_other_wordings_without_a_new_reading(pincite, taught, in_doubt):
    *_, x, y = review(pincite, PALLETS, scope=("deals",))
    assert (x.value, y.value, in_doubt) == ("Yes", "No", []) and "decided cells" in x.note
    assert SWAPS[3] in x.citations[0].quote


def test_decisions_outside_the_scope_teach_too(pincite, taught):
    assert values(pincite, "deals/x.md") == ["Yes"]


def test_what_was_shown_is_what_is_confirmed_after_further_decisions(pincite, taught):
    values(pincite)
    assert pincite.decide(PALLETS, "deals/y.md", "confirmed").value == "No"
    assert pincite.decide(PALLETS, "deals/x.md", "confirmed").value == "Yes"


def test_an_answer_that_has_changed_since_it_was_shown_is_not_confirmed(pincite, taught):
    values(pincite)
    with pytest.raises(UsageError, match="another answer"):
        pincite.decide(PALLETS, "deals/x.md", "confirmed", value="No")


def test_nobody_learns_from_a_decision_that_they_may_not_see(pincite, taught, demo_home, chat):
    values(pincite)
    ann = as_ann(demo_home, chat, "p, ann, deals/**, *, allow", "p, ann, deals/a*, read, deny")
    assert values(ann, "deals/x.md") == values(ann, "deals/x.md", saved_only=True) == [None]


def test_what_a_purged_document_taught_is_forgotten(pincite, taught):
    values(pincite)
    pincite.remove([f"deals/a{at}.md" for at in range(3)], confirm=bool, purge=True)
    assert values(pincite, "deals/x.md", saved_only=True) == values(pincite, "deals/x.md") == [None]


def test_a_correction_carries_to_the_same_clause_but_not_to_its_negation(pincite, deals):
    column = Column("consent", "yes_no", "Does a party need the other's consent to assign the agreement?")
    clause = "Neither party may assign this Agreement without the prior written consent of the other party{}."
    deals(a=[clause.format("")], b=[clause.format(" hereto")], c=[clause.format(", not even to an affiliate")])
    assert [cell.value for cell in review(pincite, column, scope=("deals",))] == ["Yes"] * 3
    pincite.decide(column, "deals/a.md", "corrected", value="No")
    assert [cell.value for cell in review(pincite, column, scope=("deals",))] == ["No", "No", "Yes"]


def test_a_correction_teaches_which_of_a_clause_s_values_is_meant(pincite, deals, in_doubt):
    column = Column("wait", "duration", "How long may goods wait at the dock?")
    clause = "Loads are booked {} days ahead by the Shipper, and may stand on the quay for {} days free of charge."
    deals(a=[clause.format(3, 8)], b=[clause.format(5, 12)])
    review(pincite, column, scope=("deals",))
    pincite.decide(column, "deals/a.md", "corrected", value="8 days")
    assert review(pincite, column, scope=("deals",))[1].value == "12 days"


def test_the_cell_whose_clause_is_like_most_others_is_asked_about_first():
    def unsure(name, quote, chance=0.5):
        return ReviewCell(name, "pallets", "unsure", citations=(Citation(name, 1, quote),), chance=chance)

    cells = [unsure("odd", FILLER[2]), unsure("leaning", SWAPS[0], 0.68), unsure("torn", SWAPS[0])]
    cells.append(ReviewCell("done", "pallets", "found", True))
    assert [cell.document for cell in most_instructive(cells)] == ["torn", "leaning", "odd"]
