"""The end of a term, the doubts about it, public holidays, the register, and who the parties are."""

from datetime import date

import openpyxl
import pytest

from pincite.domain.documents import Block, Card, Page
from pincite.domain.holidays import public_holidays
from pincite.domain.library import Document
from pincite.matter.amending.reading import read_instructions
from pincite.matter.counting import Period, count
from pincite.matter.files import Contract
from pincite.matter.in_force import InForce
from pincite.matter.key_dates import END, Calendar
from pincite.matter.structure import split_paragraphs
from pincite.readers.cards.preamble import contract_parties
from tests.matter.papers import LICENCE

OPENING = 'This Agreement is made as of May 1, 2020 (the "Effective Date") between Wren, Inc. and Kite LLC.'
TERM = "2. Term. The initial term of this Agreement shall commence on the Effective Date and"


def pages(*lines):
    return [Page(1, tuple(map(Block, lines)))]


def end_of(term, amendment=""):
    text = pages(OPENING, "1. Warranty. The goods are warranted for a period of nine (9) years.", term)
    instructions = read_instructions("b", pages(amendment), date(2021, 1, 4)) if amendment else ()
    in_force = InForce(split_paragraphs("a", text), instructions, date(2021, 6, 1))
    return Calendar(Contract(Document("a", 1, Card(), "", "", 1, ""), in_force, [], [], [])).anchors.get(END)


@pytest.mark.parametrize(
    ("words", "day", "is_doubtful"),
    [
        ("continue for three (3) years, and shall then renew for successive one (1) year terms.", "2023-04-30", False),
        ("end on the fifth (5th) anniversary of the Effective Date.", "2025-05-01", False),
        ("continue, unless ended on thirty (30) days' notice, through June 30, 2024.", "2024-06-30", False),
        ("continue for two (2) years from the Launch Date.", "2022-04-30", True),
        ("continue until the earlier of (i) March 31, 2026 and (ii) the sale of the plant.", "2026-03-31", True),
    ],
)
def test_the_end_of_the_term(words, day, is_doubtful):
    end = end_of(f"{TERM} {words}")
    assert (str(end.date), bool(end.doubt)) == (day, is_doubtful)


def test_a_contract_without_a_term_has_no_end():
    assert end_of("2. Law. Ohio law governs.") is None


def test_an_end_that_is_likelier_wrong_than_right_gives_way_to_the_clause(cli, pincite, deny, tmp_path):
    term = "This Agreement shall commence on the Effective Date and shall continue until either party terminates it."
    (tmp_path / "new").mkdir()
    (tmp_path / "new/a.md").write_text(
        f"# Supply Agreement\n\n{OPENING}\n\n"
        '1. "Trial Period" means the period commencing on the Effective Date and ending six (6) months thereafter.\n\n'
        f"2. Term. {term}"
    )
    pincite.add([tmp_path / "new"], text_only=True)
    _, text, _ = cli("dates", "--in", "new", "--out", tmp_path / "register.csv")
    assert "No end could be worked out. Its term may be in clause 2: " in text and term in text and END not in text
    assert term in (tmp_path / "register.csv").read_text()
    deny("new/a.md", "quote")
    assert "either party" not in repr(found := pincite.key_dates(["new"])) and "clause 2" in found.register[0].doubt


def test_nothing_is_counted_from_another_paper_s_date_when_its_own_is_blank():
    text = pages(
        "This Agreement is made as of ________, 2020 between Wren, Inc. and Kite LLC.",
        "WHEREAS, the parties entered into a Purchase Agreement dated as of March 10, 2016;",
        f"{TERM} continue for five (5) years.",
    )
    in_force = InForce(split_paragraphs("a", text), (), date(2021, 1, 4))
    entry = Calendar(Contract(Document("a", 1, Card(), "", "", 1, ""), in_force, [], [], [])).entry()
    assert (entry.starts, entry.ends) == (None, None) and "five (5) years" in entry.clause


def test_an_extension_that_was_not_worked_in_is_not_passed_over():
    term = f"{TERM} continue for one (1) year."
    stated = end_of(term, "1. The term of the Agreement is hereby extended through December 31, 2027.")
    assert str(stated.date) == "2027-12-31" and stated.doubt
    assert (
        "b may change it" in end_of(term, "1. The term of the Agreement is extended for as long as Kite wishes.").doubt
    )


def test_business_days_leave_out_public_holidays():
    day, conventions = count(date(2024, 3, 28), Period(1, "business day"), "after", "GB-ENG")
    assert day == date(2024, 4, 2) and "Good Friday" in conventions[1]
    assert count(date(2024, 3, 28), Period(1, "business day"), "after", "US").day == date(2024, 3, 29)
    for country in ("GB", "Narnia"):
        with pytest.raises(ValueError, match="GB-ENG"):
            public_holidays(country)


def test_the_register_says_what_falls_due_next_and_a_calendar_marks_a_doubt(cli, pincite, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/a.md").write_text(
        f"# Supply Agreement\n\n{OPENING}\n\n{TERM} continue for 60 years from the Launch Date."
    )
    pincite.add([tmp_path / "new"], text_only=True)
    scope = "--in", LICENCE, "--in", "new"
    _, text, _ = cli("dates", *scope, "--out", tmp_path / "register.xlsx")
    assert text.startswith("What falls due next:\n  new/a.md\n    2080-04-30, in ") and "To be checked" in text
    rows = list(openpyxl.load_workbook(tmp_path / "register.xlsx")["Register"].values)
    assert [(row[0], row[6]) for row in rows[1:]] == [
        ("new/a.md", END),
        (LICENCE, "the last day for notice under clause 3.1"),
    ]
    cli("dates", *scope, "--out", tmp_path / "dates.ics")
    assert (
        "SUMMARY:To be checked: The end of" in (calendar := (tmp_path / "dates.ics").read_text())
        and "TENTATIVE" in calendar
    )


@pytest.mark.parametrize(
    ("opening", "parties"),
    [
        (
            "CONFIDENTIAL TREATMENT REQUESTED BY TERN HOLDINGS, INC.\nThis Agreement is made by and between "
            "Wren, Inc., a "
            'Delaware Corporation and a subsidiary of Skua Corp., of Boulder, CO ("Wren"), and Dr. Al Ito (the '
            '"Adviser").\n'
            "WHEREAS, Finch LLC has sold the patents;",
            ("Wren, Inc.", "Dr. Al Ito"),
        ),
        (
            "LEASE\nPARTIES\n(1) Wren Limited, incorporated in England and Wales (Landlord);\n(2) Kite "
            "S.A.S. (Tenant).",
            ("Wren Limited", "Kite S.A.S."),
        ),
        (
            'This Agreement is entered into by and between wren.com, Inc., a Delaware corporation ("Wren"), and '
            'Tern (Africa) (Pty) Limited, whose offices are at Skua Plaza, Durban ("Tern").',
            ("wren.com, Inc.", "Tern (Africa) (Pty) Limited"),
        ),
    ],
)
def test_the_parties_are_those_that_the_preamble_introduces(opening, parties):
    assert contract_parties(opening)[0] == parties


UNSEEN = [
    ("The Landlord demises the Shop to the Tenant for fifteen years starting on 29 September 2019.", "2034-09-28"),
    ("This contract comes to an end on 30 June 2026.", "2026-06-30"),
    ("The parties enter into this Agreement for an initial period of 24 months.", "2022-04-30"),
    ("Unless renewed, this Agreement will expire on the third anniversary of the date hereof.", "2023-05-01"),
    ("The engagement begins on June 1, 2020 and runs through May 31, 2021.", "2021-05-31"),
    ("This Agreement remains in force for five (5) years and then renews annually.", "2025-04-30"),
    ('The "Lease Term" is sixty (60) months from the date of this lease.', "2025-04-30"),
    ("Term of Agreement: 1 July 2020 to 30 June 2023.", "2023-06-30"),
    ("This Agreement shall terminate on December 31, 2024, unless extended in writing.", "2024-12-31"),
    ("The licence period is one year from the date of this Agreement.", "2021-04-30"),
    (
        "The term of this Agreement shall end on the last day of the month in which the second anniversary of the "
        "date hereof falls.",
        "2022-05-31",
    ),
    ("This Agreement is effective for a period of eighteen (18) months from its execution.", "2021-10-31"),
]
DECOYS = [
    "The Buyer must keep the manuals secret for seven years after it receives them.",
    "Spare parts will be stocked until 31 December 2040.",
    "The machines carry a guarantee of four years from installation.",
]


def test_the_trained_model_finds_most_terms_and_is_never_sure_of_a_wrong_one():
    def end_among(*clauses):
        opening = "This Agreement is made on 1 May 2020 between Wren Limited and Kite Limited."
        text = pages(opening, *(f"{number}. {clause}" for number, clause in enumerate(clauses, 1)))
        in_force = InForce(split_paragraphs("a", text), (), date(2021, 1, 4))
        return Calendar(Contract(Document("a", 1, Card(), "", "", 1, ""), in_force, [], [], [])).anchors.get(END)

    ends = [(end_among(DECOYS[0], term, *DECOYS[1:]), day) for term, day in UNSEEN]
    right = [end for end, day in ends if end and str(end.date) == day]
    assert len(right) >= 10 and sum(not end.doubt for end in right) >= 8
    assert all(end.doubt for end, _ in ends if end and end not in right)
    assert not (end := end_among(*DECOYS)) or end.doubt
