"""Amendments as they are really drafted: each change is applied, or shown beside its clause."""

from datetime import date

import pytest

from pincite.domain.documents import Block, Page
from pincite.matter.amending.binding import unbound
from pincite.matter.amending.reading import read_instructions
from pincite.matter.amending.timing import day_made
from pincite.matter.in_force import InForce
from pincite.matter.structure import label, split_paragraphs
from pincite.readers.cards.card import make_card

AGREEMENT = """SUPPLY AGREEMENT
This Supply Agreement is made on May 1, 2019 between Wren, Inc. ("Seller") and Kite LLC ("Buyer"), who agree.
1. Definitions.
"Goods" means steel hinges.
"Territory" means Ohio.
2. Term. (a) This Agreement shall continue for three (3) years from its date, unless it is ended sooner. \
(b) Buyer may renew it once.
3. PRICES
3.1 Fees. Buyer shall pay $5,000 a month. Late sums bear interest at 2%. Seller bears all bank charges.
3.2 Invoices. Seller shall invoice monthly, and Buyer shall pay within thirty (30) days of receipt.
4. Warranty.
Seller warrants the Goods for one year.
Buyer must report each defect promptly and in writing to the address of Seller.
5. Remedies. Seller may:
A. repair the Goods; or
B. refund the price.
6. Law. The law of Ohio governs this Agreement.
IN WITNESS WHEREOF the parties have signed.
Exhibit A
Hinges cost $2 each."""
REST = (
    "\n9. Except as amended hereby, the Agreement remains in full force and effect.\nIN WITNESS WHEREOF\nBy: /s/ Al Ito"
)


def pages(text):
    return [Page(1, tuple(Block(line) for line in text.splitlines()))]


def amended(text):
    instructions = read_instructions("b", pages(text), date(2021, 2, 1), "Supply Agreement")
    return InForce(split_paragraphs("a", pages(AGREEMENT)), instructions, date(2022, 1, 1))


def conformed(text):
    return " ".join(shown.text for shown in amended(text).conformed())


APPLIED = [
    (
        '1. Section 2(b) previously read as follows:\n"Buyer may renew it once."\nSection 2(b) now reads as follows:\n'
        '"Buyer may not renew it."',
        "(b) Buyer may not renew it. 3.",
        "once",
    ),
    (
        '1. Section 6, "Law," is deleted and replaced with the following: "Iowa law governs."',
        "6. Law. Iowa law",
        "of Ohio",
    ),
    (
        "1. Section 6 is amended by the addition of the following sentence: No jury sits.",
        "Agreement. No jury sits.",
        "addition",
    ),
    (
        "1. Section 3 is amended as follows:\n3.2 Invoices. None are sent.\n3.3 Rebates. None are due.",
        "charges. 3.2 Invoices. None are sent. 3.3 Rebates. None are due. 4.",
        "monthly",
    ),
    (
        'Section 2(b), which previously read "Buyer may renew it once.", now reads "Buyer may renew it twice."',
        "(b) Buyer may renew it twice. 3.",
        "once",
    ),
    (
        "1. Section 2(b) of the Agreement, which previously read:\nBuyer may renew it once.\nis hereby "
        "amended to read:\n"
        "Buyer may not renew it.",
        "(b) Buyer may not renew it. 3.",
        "once",
    ),
    (
        "1. Section 2(a) currently reads: This Agreement shall continue for three years from its date, unless "
        "it is ended "
        "sooner. It shall now read: This Agreement ends on May 1, 2030.",
        "(a) This Agreement ends on May 1, 2030. (b)",
        "three",
    ),
    (
        "1. Section 3.2 of the Agreement is hereby amended to read in its entirety:\nBuyer shall pay on delivery.",
        "3.2 Invoices. Buyer shall pay on delivery. 4.",
        "thirty",
    ),
    (
        "1. Section 6 is amended by adding the following sentence to the end of such Section:\n"
        '"The courts of Dayton decide."',
        "this Agreement. The courts of Dayton decide. IN",
        '"The courts',
    ),
    (
        '1. Section 3.2 is amended by (i) deleting the word "monthly" and replacing it with "weekly" and '
        "(ii) adding the "
        'following sentence at the end thereof: "Checks are refused."',
        "invoice weekly, and Buyer shall pay within thirty (30) days of receipt. Checks are refused.",
        "monthly",
    ),
    (
        '1. Section 2(b) is deleted and Section 6 is amended by replacing "Ohio" with "Iowa".',
        "(b) [deleted] 3. PRICES",
        "law of Ohio",
    ),
    (
        '1. In Section 3.1, replace "$5,000" with "$6,000" and "2%" with "3%".',
        "$6,000 a month. Late sums bear interest at 3%.",
        "5,000",
    ),
    (
        "1. The first two sentences of Section 3.1 are deleted and the following is substituted therefor: "
        "Buyer pays cost.",
        "3.1 Fees. Buyer pays cost. Seller bears",
        "interest",
    ),
    ("1. The last sentence of Section 3.1 is hereby deleted in its entirety.", "at 2%. 3.2", "bank"),
    (
        '1. The following is inserted after the first sentence of Section 3.1: "Tax is extra."',
        "a month. Tax is extra. Late",
        '"Tax',
    ),
    (
        "1. The second paragraph of Section 4 shall be replaced with the following:\nBuyer has a week to complain.",
        "one year. Buyer has a week to complain. 5.",
        "promptly",
    ),
    (
        '1. Section 3.2: Delete "thirty (30)" and insert "ten (10)".',
        "within ten (10) days",
        "thirty",
    ),
    (
        "1. Section 3.2 (Invoices). This section is deleted in its entirety and replaced with the following:\n"
        "Buyer pays in advance.",
        "3.2 Invoices. Buyer pays in advance.",
        "thirty",
    ),
    (
        "The Agreement is amended as follows:\n1. Section 3 - Prices\n(a) Section 3.1 shall be cancelled and "
        "substituted "
        "as follow:\n“3.1 Fees\nBuyer shall pay:\n(a) $1 in May; and\n(b) $2 in June.\n(b) Any other provision "
        "of Section 3 "
        "shall remain in full force and effect.",
        "(a) $1 in May; and (b) $2 in June. 3.2",
        "5,000",
    ),
    (
        "1. Sections 3.1 and 3.2 are deleted and replaced with the following:\n3.1 Fees. Buyer pays $1.\n"
        "3.2 Invoices. None are sent.",
        "3.1 Fees. Buyer pays $1. 3.2 Invoices. None are sent. 4.",
        "thirty",
    ),
    (
        "1. Section 3 is amended as follows:\n3.2 Invoices. Seller shall invoice yearly.",
        "bank charges. 3.2 Invoices. Seller shall invoice yearly.",
        "monthly",
    ),
    (
        "1. Section 3.1 is modified as follows: Late sums bear interest at 9% a year.",
        "a month. Late sums bear interest at 9% a year. Seller",
        "2%",
    ),
    (
        '1. The following definitions are added to Section 1:\n"Hub" means the Dayton depot.\n"Week" means five days.',
        'hinges. "Hub" means the Dayton depot. "Territory" means Ohio. "Week" means five days. 2.',
        "following",
    ),
    (
        '1. The definition of "Territory" is hereby deleted and replaced with the following: "Territory" means Iowa.',
        'hinges. "Territory" means Iowa. 2.',
        "means Ohio",
    ),
    ('1. Section 5.B is amended to read "replace the Goods."', "B. replace the Goods. 6.", "refund"),
    ("1. Subsection (b) of Section 2 shall be of no further force or effect.", "(b) [deleted]", "renew"),
    (
        '1. The Section entitled "Law" is replaced by the following:\n"The law of Iowa governs."',
        "6. Law. The law of Iowa governs.",
        "law of Ohio",
    ),
    (
        "1. The Agreement is amended by adding a new Section 3.3 after Section 3.2, as follows:\nRebates. "
        "None are due.",
        "receipt. 3.3 Rebates. None are due. 4.",
        "new Section",
    ),
    (
        "1. Section 2 is amended by adding the following as subsection (c): Seller may not renew it.",
        "once. (c) Seller may not renew it. 3.",
        "subsection",
    ),
    (
        '1. All references in the Agreement to "Ohio" shall be deemed to be references to "Iowa".',
        "The law of Iowa",
        "Ohio",
    ),
    (
        'A. Section 6 is amended to add the following at the end of the Section:\n"No jury sits.\n'
        'B. New Section 7 is added as set forth below:\n"7. Notices. They must be written."',
        "No jury sits. 7. Notices. They must be written. IN",
        "New Section",
    ),
    (
        'The parties agree as follows: 1. Section 2(b) is deleted. 2. Section 6 is restated as follows: "Iowa '
        'law governs." '
        "3. All other terms remain the same.",
        "6. Law. Iowa law governs. IN",
        "renew",
    ),
    (
        "1. Delete the following from Section 3.1:\nSeller bears all bank charges.\nand replace it with the "
        "following:\n"
        "Buyer bears them.",
        "2%. Buyer bears them. 3.2",
        "bank",
    ),
    (
        '1. Section 4 of the Agreement is amended by inserting the words "and labor" immediately before '
        '"for one year".',
        "Goods and labor for one year.",
        "Goods for",
    ),
    (
        '1. The parties hereby agree to delete Section 2(b). Section 3.1 is changed from "$5,000" to "$7,000."',
        "pay $7,000 a month",
        "renew",
    ),
    (
        "1. Amendment to Section 4. Section 4 is hereby amended and restated in its entirety as follows:\n"
        '"4. Warranty.\n"(a) Faulty Goods shall be replaced under Section 5.\n"(b) Nothing else is warranted."\n'
        "2. Amendment to Section 6. Section 6 is deleted.",
        "under Section 5. (b) Nothing else is warranted. 5. Remedies",
        "law of Ohio",
    ),
]


@pytest.mark.parametrize(("amendment", "present", "absent"), APPLIED)
def test_a_change_is_applied(amendment, present, absent):
    text = conformed(amendment + REST)
    assert present in text and absent not in text and "[b:" not in text and "Not applied" not in text


def test_an_attachment_replaces_an_exhibit():
    text = conformed(
        f"1. Exhibit A is replaced by Exhibit A-1 attached hereto.{REST}\nExhibit A-1\nHinges cost $3 each."
    )
    assert text.endswith("Exhibit A Hinges cost $3 each.")


@pytest.mark.parametrize(
    ("amendment", "follows"),
    [
        ("Section 3.2 is hereby amended to allow Buyer to pay by card during 2021.", "days of receipt."),
        ("Section 2(z) is deleted.", "renew it once."),
        ("Upon the merger, and only then, Section 6 is deleted.", "governs this Agreement."),
        ('Section 3.1 is amended to read: "Buyer shall pay . . . weekly."', "bank charges."),
        ("The term of the Agreement is extended for two more years.", "$2 each."),
    ],
)
def test_what_is_not_applied_is_shown_beside_its_clause(amendment, follows):
    assert f"{follows} [Not applied. b: {amendment}]" in conformed(f"1. {amendment}{REST}")
    assert all(edit.reason for edit in amended(f"1. {amendment}{REST}").edits)


def test_an_amendment_s_own_terms_are_kept_and_its_formalities_are_not():
    text = conformed(
        "WHEREAS the parties wish to amend Section 4;\nNOW, THEREFORE, they agree as follows:\n"
        f"1. Rebate. Seller shall pay Buyer a rebate.\n2. This Amendment may be signed in counterparts.{REST}"
    )
    assert text.endswith("$2 each. [b: Seller shall pay Buyer a rebate.]")


def test_a_change_to_another_agreement_is_not_applied_to_this_one():
    edits = amended(
        f"1. Section 4 of the Supply Agreement is deleted.\n2. Section 6 of the Lease is deleted.{REST}"
    ).edits
    assert [(edit.clause, edit.status, edit.reason) for edit in edits] == [
        ("4", "applied", ""),
        ("", "not applied", "It changes the Lease."),
    ]


def test_a_deletion_that_names_no_clause_does_not_delete_the_agreement():
    (edit,) = amended(f"1. The supply terms in the earlier letter are hereby deleted in their entirety.{REST}").edits
    assert edit.status == "not applied" and "deleted" not in edit.history


def test_an_amendment_is_known_below_stray_headings_and_by_its_own_date():
    stray = "\n".join(f"EXHIBIT {letter}\nPrice List Agreement" for letter in "ABCDEFGHI")
    text = (
        f"{stray}\nAMENDMENT NO. 2\nWHEREAS Wren, Inc. and Kite LLC made an Agreement on May 1, 2019, as amended on "
        "June 1, 2020;\n1. Section 6 is deleted.\nBy: /s/ Al Ito Date: March 3, 2021"
    )
    card = make_card(pages(text), "scan")
    assert (card.title, card.amends) == ("AMENDMENT NO. 2", True)
    assert day_made(text.splitlines(), date(2019, 5, 1)) == date(2021, 3, 3)
    assert not make_card(pages(AGREEMENT + "\nAMENDMENT"), "scan").amends


def test_an_amendment_bound_behind_its_agreement_is_parted_from_it():
    bound = "\nFIRST AMENDMENT TO SUPPLY AGREEMENT\nThis Amendment is dated June 1, 2020.\n1. Section 6 is deleted."
    own, amendment = unbound(pages(AGREEMENT + bound))
    assert split_paragraphs("a", own) == split_paragraphs("a", pages(AGREEMENT))
    assert [one.target for one in read_instructions("a", amendment, date(2020, 6, 1))] == [("6",)]


def test_clauses_that_run_on_in_one_paragraph_are_parted_by_their_numbers():
    text = "1. TERM 1.1 It lasts a year, subject to Section 1.2 Below. 1.2 It may end. 2. Law. Ohio governs 2.5 Tons."
    assert [label(p.address) for p in split_paragraphs("a", pages(text))] == ["1", "1.1", "1.2", "2"]
