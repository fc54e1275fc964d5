"""What the model is shown of a contract, and what is cited for it."""

from types import SimpleNamespace

from pincite.answering.text.clauses import split_provisions
from pincite.domain.documents import Page
from pincite.readers.layout.paragraphs import text_block


def provisions(*pages):
    numbered = [Page(number, tuple(map(text_block, blocks))) for number, blocks in enumerate(pages, 1)]
    return split_provisions(SimpleNamespace(name="a.pdf"), numbered)


def test_a_caption_holds_until_a_clause_is_numbered_outside_it():
    found = provisions(
        [
            "7. Payment",
            "7.1 Late Fees. Overdue sums bear interest at four percent a year.",
            "7.2 The Buyer pays by transfer to the account on the invoice.",
            "8. Either party may publish the fact of this agreement.",
        ]
    )
    assert [provision.caption for provision in found] == ["Late Fees", "Payment", ""]


def test_an_item_is_read_and_cited_with_its_lead_in():
    lead_in = "The Landlord may end this lease at once if the Tenant:"
    _, first, second, after = provisions(
        [lead_in, "(a) stops trading; or"], ["(b) sublets the shop.", "The deposit is then returned within ten days."]
    )
    assert first.for_model == f"{lead_in} stops trading; or"
    assert [(c.page, c.quote) for c in second.citations()] == [(2, "(b) sublets the shop."), (1, lead_in)]
    assert after.lead_in is None


def test_a_sentence_is_joined_across_a_page_break():
    start = "Neither party may assign or transfer any of its rights under this agreement without the"
    _, rest = provisions([start], ["written consent of the other."])
    assert rest.for_model == f"{start} written consent of the other."


def test_capitals_are_lowered_for_the_model_but_quoted_as_they_stand():
    text = "IN NO EVENT SHALL EITHER PARTY BE LIABLE FOR LOST PROFITS OR ANY OTHER INDIRECT DAMAGES."
    (provision,) = provisions([text])
    assert (provision.for_model, provision.citations()[0].quote) == (text.capitalize(), text)


def test_a_long_sentence_is_read_in_parts_and_cited_whole():
    text = "The Supplier shall " + ", ".join(f"keep record number {n} in good order" for n in range(30)) + "."
    parts = provisions([text])
    assert len(parts) > 1 and all(part.for_model.startswith("The Supplier shall") for part in parts)
    assert {part.citations()[0].quote for part in parts} == {text}
