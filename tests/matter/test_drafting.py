"""Instructions as British and American lawyers draft them, and periods as they count them."""

from datetime import date

import pytest

from pincite.domain.documents import Block, Page
from pincite.matter.amending.reading import read_instructions
from pincite.matter.comparison import compare
from pincite.matter.counting import Period, count, last_day
from pincite.matter.in_force import InForce
from pincite.matter.messages import distinct, split_messages
from pincite.matter.structure import label, split_paragraphs
from tests.matter.drafting import outcomes

AGREEMENT = """ARTICLE I DEFINITIONS
Section 1.01. Terms.
“Maturity Date” means June 30, 2024.
“Territory” means Ohio.
ARTICLE II PAYMENT
Section 2.01. Fees. Buyer shall pay a fee of $5,000 per month (the “Monthly Fee”). Late sums bear interest at 2%.
Section 2.02. Invoices. Buyer shall pay within thirty (30) days of receipt.
Section 2.03. Audit. Seller may: (a) inspect the books; (b) copy the books; and (c) question the staff.
Section 2.04. Notice. Buyer has 10 days to object and Seller has 10 days to reply.
Exhibit A
Prices are fixed."""
MADE = date(2021, 2, 1)


def pages(text):
    return [Page(1, tuple(Block(line) for line in text.splitlines()))]


def amended(text, as_of=date(2022, 1, 1)):
    return InForce(split_paragraphs("a", pages(AGREEMENT)), read_instructions("b", pages(text), MADE), as_of)


def in_force(text, **options):
    return " ".join(clause.shown for clause in amended(text, **options).clauses)


@pytest.mark.parametrize(
    ("instruction", "present", "absent"),
    [
        (
            "Section 2.02 is hereby amended by deleting “thirty (30)” and inserting “sixty (60)” in lieu thereof.",
            "within sixty (60) days",
            "thirty",
        ),
        ("In clause 2.02, for ‘thirty (30) days’ substitute ‘two weeks’.", "within two weeks of", "thirty"),
        ('Section 2.02 is amended by substituting "delivery" for "receipt".', "days of delivery.", "receipt"),
        ("The reference to “$5,000” in Section 2.01 is hereby replaced with “$6,000.”", "$6,000 per month", "5,000"),
        (
            "In Section 2.02 the words “or delivery” are inserted after the word “receipt”.",
            "receipt or delivery.",
            "receipt.",
        ),
        ("The words “of receipt” in Section 2.02 shall be deleted.", "(30) days.", "receipt"),
        (
            "Each reference to “10 days” in Section 2.04 is changed to “5 days”.",
            "5 days to object and Seller has 5",
            "10 days",
        ),
        (
            "1. Amendment to Section 2.02. Section 2.02 of the Agreement is hereby amended and restated in its "
            "entirety to read as follows:\n“Section 2.02. Invoices. Buyer shall pay on demand.”\n2. "
            "Counterparts. Any number may be signed.",
            "pay on demand. Section 2.03",
            "thirty",
        ),
        (
            "1. Clause 2.03 shall be deleted and the following substituted:\nSeller may:\n(a) visit the plant; "
            "and\n(b) take samples.\n2. Nothing else changes.",
            "(b) take samples. Section 2.04",
            "books",
        ),
        (
            "The second sentence of Section 2.01 is replaced with the following: “No interest is due.”",
            "Fee”). No interest is due.",
            "2%",
        ),
        (
            "Section 2.02 is amended by adding the following sentence at the end thereof: “Checks are refused.”",
            "receipt. Checks are refused.",
            "“Checks",
        ),
        (
            "A new Section 2.05 is hereby added as follows: “Buyer shall insure the goods.”",
            "reply. 2.05 Buyer shall insure the goods. Exhibit",
            "“Buyer",
        ),
        ("Section 2.03(b) is hereby deleted in its entirety.", "(b) [deleted] (c) question", "copy"),
        ("Sections 2.02 through 2.04 (Notice) are deleted.", "Section 2.03. [deleted]", "books"),
        ("Sections 2.02 and 2.04 shall cease to apply.", "2.04. [deleted]", "receipt"),
        (
            "The definition of “Territory” in Section 1.01 is amended to read as follows:\n““Territory” means "
            "Ohio and Iowa.”",
            "2024. “Territory” means Ohio and Iowa. ARTICLE",
            "Ohio.",
        ),
        ("The Maturity Date is hereby extended to December 31, 2026.", "means December 31, 2026.", "2024"),
        ("The Monthly Fee is increased from $5,000 to $5,500 per month.", "fee of $5,500 per month", "5,000"),
        ("Exhibit A is replaced with the following: “Prices float.”", "Exhibit A Prices float.", "fixed"),
        (
            "1. Section 2.02 is amended as follows:\n(a) by replacing “receipt” with “dispatch”; and\n(b) by "
            "deleting “thirty (30)” and substituting “nine”.",
            "within nine days of dispatch",
            "thirty",
        ),
    ],
)
def test_a_change_is_applied(instruction, present, absent):
    text = in_force(instruction)
    assert present in text and absent not in text


@pytest.mark.parametrize(
    "instruction",
    [
        "In Section 2.04, “10 days” is replaced by “5 days”.",
        "In Section 2.02, “ninety days” is replaced by “5 days”.",
        "Section 9.09 is deleted.",
        "Sections 2.02 (Invoices) and 2.03 (Audit) are replaced by the following: “Buyer pays at once.”",
        "The Monthly Fee is increased by $500.",
        "The Monthly Fee is increased to $66,000 per year.",
        "If the merger closes, Section 2.02 is deleted.",
        "With effect from completion, Section 2.02 is deleted.",
        "The last paragraph of Section 2.03 is deleted.",
        "Exhibit A is deleted and replaced with Exhibit A attached hereto.",
        "A new Section 2.02 is inserted as follows: “Buyer may pay early.”",
    ],
)
def test_a_change_that_is_not_certain_is_reported_and_not_applied(instruction):
    assert {edit.status for edit in amended(instruction).edits} == {"not applied"}
    assert in_force(instruction) == in_force("")


@pytest.mark.parametrize(
    "instruction",
    [
        "Effective July 1, 2021, Section 2.02 is deleted.",
        "This Amendment is effective as of July 1, 2021.\n1. Section 2.02 is deleted.",
        "“Variation Date” means 1 July 2021.\n1. With effect from the Variation Date the parties agree the "
        "following amendments:\n(a) clause 2.02 is deleted.",
    ],
)
def test_a_change_waits_for_its_date(instruction):
    assert "receipt" in in_force(instruction, as_of=date(2021, 6, 30))
    assert "receipt" not in in_force(instruction, as_of=date(2021, 7, 1))


def test_a_numbered_list_inside_a_clause_belongs_to_it():
    text = (
        "8.1 Costs are shared.\n8.2 Defence a. It will defend claims:\n1. in tort; or\n2. in debt.\nb. It pays.\n9. Law"
    )
    labels = [label(paragraph.address) for paragraph in split_paragraphs("a", pages(text))]
    assert labels == ["8.1", "8.2", "8.2(a)", "8.2(a)(1)", "8.2(a)(2)", "8.2(b)", "9"]


@pytest.mark.parametrize(
    ("start", "period", "direction", "day"),
    [
        ("2028-03-31", Period(9, "month"), "before", "2027-06-30"),
        ("2024-01-31", Period(1, "month"), "after", "2024-02-29"),
        ("2024-03-01", Period(3, "business day"), "after", "2024-03-06"),
        ("2024-03-15", Period(14, "clear day"), "before", "2024-02-29"),
        ("2024-12-31", Period(90, "day"), "before", "2024-10-02"),
    ],
)
def test_periods_are_counted(start, period, direction, day):
    assert str(count(date.fromisoformat(start), period, direction).day) == day


def test_a_term_ends_on_the_eve_of_its_anniversary():
    assert last_day(date(2021, 4, 1), Period(10, "year")) == date(2031, 3, 31)
    assert last_day(date(2024, 2, 29), Period(1, "year")) == date(2025, 2, 28)


def changes(old, new):
    found, _ = compare(split_paragraphs("a", pages(old)), split_paragraphs("b", pages(new)))
    return [(one.clause, one.change) for one in found]


def test_layout_and_quotation_marks_are_not_changes():
    reset = (
        AGREEMENT.replace("“", '"').replace("”", '"').replace(": (a)", ":\n(a)").replace(" Late sums", "\nLate sums")
    )
    assert changes(AGREEMENT, reset) == []


def test_a_moved_clause_is_told_from_a_changed_one_and_or_from_and():
    old = "1. Keep it dry.\n2. Pay on time.\n3. Stop if:\n(a) it rains; or\n(b) it snows."
    new = "1. Pay on time.\n2. Stop if:\n(a) it rains; and\n(b) it snows.\n3. Keep it dry."
    assert changes(old, new) == [("2(a)", "changed"), ("3", "moved")]


def test_a_reply_between_quoted_lines_is_the_replier_s():
    text = """From: Ann Lee <ann@tern.example>
Date: Tue, 03 Mar 2020 09:00:00 +0000
On Mon, Mar 2, 2020 at 4:10 PM Bo Finch <bo@skua.co.uk> wrote:
> Will you pay?
Never.
> Why not?"""
    said = [(str(m.sender), str(m.day), m.text) for m in distinct(split_messages("a", pages(text)))]
    assert said == [
        ("Bo Finch (Skua)", "2020-03-02", "Will you pay? Why not?"),
        ("Ann Lee (Tern)", "2020-03-03", "Never."),
    ]


@pytest.mark.parametrize("items", ["A. Repair it.\nB. Refund it.\nC. Sue.", "7.A Repair it.\n7.B Refund it.\n7.C Sue."])
def test_a_lettered_section_is_found(items):
    from pincite.retrieval.navigation import cut_to, find_place

    document = pages(f"6. Price.\nB. Pay it.\n7. Remedies.\n{items}\n8. Law.")
    (page,) = cut_to(find_place("Section 7.B", document, [], 1), document)
    assert page.text.endswith("B. Refund it.") or page.text == "7.B Refund it."
    assert "Repair" not in page.text


def test_no_form_of_drafting_is_applied_wrongly_and_few_are_only_shown():
    found = list(outcomes())
    assert [words for words, outcome in found if outcome == "wrong"] == []
    assert sum(outcome == "right" for _, outcome in found) >= 0.9 * len(found) > 150


def test_a_number_is_not_trusted_after_a_renumbering_that_was_not_made():
    first = read_instructions("b", pages("Section 2.02 is deleted and the later sections are renumbered."), MADE)
    later = 'Section 2.03 is deleted.\nIn Section 2.01, "2%" is replaced by "3%".'
    second = read_instructions("c", pages(later), date(2021, 3, 1))
    edits = InForce(split_paragraphs("a", pages(AGREEMENT)), [*first, *second], date(2022, 1, 1)).edits
    assert [(edit.kind, edit.status) for edit in edits] == [
        ("deleted", "applied"),
        ("renumbered", "not applied"),
        ("deleted", "not applied"),
        ("words replaced", "applied"),
    ]
