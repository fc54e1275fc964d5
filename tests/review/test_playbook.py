"""Positions under a playbook, and the markup of a Word file."""

import csv

import docx
import pytest
from docx.oxml.ns import qn

from pincite.domain.answers import Citation
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.reviews import Column, ReviewCell
from pincite.review.checklists import checked, checklist_text, load_checklist
from pincite.review.playbook import positioned
from pincite.service.exports.markup import Markup, export_markup
from pincite.service.exports.tracking import paragraphs, text_of
from tests.review.papers import SERVICES
from tests.review.test_review import as_ann

NAME = "theirs/services.docx"
SIGNED = "IN WITNESS WHEREOF the parties have signed this Agreement by their duly authorised officers."


@pytest.mark.parametrize(
    ("kind", "rule", "value", "position"),
    [
        ("duration", {"at_most": "1 year"}, "12 months", "acceptable"),
        ("duration", {"at_most": "1 year"}, "365 days", "acceptable"),
        ("duration", {"at_most": "60 days"}, "3 months", "deviates"),
        ("duration", {"at_least": "30 days"}, "1 month", "unsure"),
        ("duration", {"at_least": "30 days"}, "10 business days", "deviates"),
        ("duration", {"at_least": "30 days"}, "30 business days", "acceptable"),
        ("duration", {"at_least": "2 years", "at_most": "5 years"}, "6 years", "deviates"),
        ("duration", {"at_most": "60 days"}, None, "missing"),
        ("duration", {"at_most": "60 days", "optional": True}, None, "acceptable"),
        ("amount", {"at_least": "$1,000,000"}, "$1.5 million", "acceptable"),
        ("amount", {"at_least": "$1 million"}, "€2,000,000", "unsure"),
        ("amount", {"at_most": "5%"}, "$3", "unsure"),
        ("amount", {"at_most": "5000"}, "£5,000.01", "deviates"),
        ("date", {"at_most": "31 March 2025"}, "2025-04-01", "deviates"),
        ("text", {"accept": ("English law", "New York")}, "England and Wales", "acceptable"),
        ("text", {"accept": "Virginia"}, "West Virginia", "deviates"),
        ("text", {"accept": "bank transfer"}, "not by bank transfer", "unsure"),
        ("yes_no", {"accept": "Yes"}, None, "missing"),
        ("yes_no", {"accept": "no"}, None, "acceptable"),
        ("yes_no", {"accept": "No"}, "Yes", "deviates"),
        ("yes_no", {}, "Yes", None),
    ],
)
def test_a_position_follows_from_the_value(kind, rule, value, position):
    cell = ReviewCell("a", "c", "found" if value else "not_found", bool(value), value)
    assert positioned(checked([Column("c", kind, "?", **rule)])[0], cell).position == position


def test_a_clause_that_says_no_deviates_and_a_closed_one_is_not_missing():
    column = Column("c", "yes_no", "?", accept="Yes")
    refused = ReviewCell("a", "c", "not_found", False, "No", (Citation("a", 1, "No copies."),))
    assert [positioned(column, c).position for c in (refused, ReviewCell("a", "c", "denied"))] == ["deviates", "unsure"]


@pytest.mark.parametrize(
    ("kind", "rule", "cause"),
    [
        ("yes_no", {"accept": "Maybe"}, '"Yes"'),
        ("text", {"at_most": "3"}, "at_least or at_most"),
        ("duration", {"at_most": "soon"}, "90 days"),
        ("date", {"at_least": "03/04/2020"}, "2025-03-31"),
        ("duration", {"at_least": "1 year", "at_most": "30 days"}, "above"),
        ("text", {"fallback": "Words."}, "what is acceptable"),
    ],
)
def test_a_bad_rule_names_the_cause(kind, rule, cause):
    with pytest.raises(UsageError, match=cause):
        checked([Column("c", kind, "?", **rule)])


def test_a_shipped_playbook_is_copied_to_be_edited_but_never_over_a_file(cli, tmp_path):
    path = tmp_path / "mine.toml"
    assert cli("review", "nda-playbook", "--copy", path)[0] == 0
    assert load_checklist(str(path)) == load_checklist("nda-playbook")
    assert cli("review", "nda", "--copy", path)[0] == 2


@pytest.fixture
def theirs(pincite, tmp_path):
    (tmp_path / "theirs").mkdir()
    document = docx.Document()
    document.add_heading("Services Agreement")
    for number, clause in enumerate(SERVICES):
        caption, _, rest = clause.partition(". ")
        paragraph = document.add_paragraph(f"{number}. " if number else clause)
        if number:
            paragraph.add_run(f"{caption}.").bold = True
            paragraph.add_run(f" {rest}")
    document.add_paragraph(SIGNED)
    document.save(tmp_path / NAME)
    pincite.add([tmp_path / "theirs"], text_only=True)
    return [paragraph.text for paragraph in document.paragraphs]


def rejected(paragraph):
    kept = paragraph.xpath(".//w:t[not(ancestor::w:ins)] | .//w:delText")
    return "".join(element.text for element in kept)


def test_the_markup_proposes_the_playbook_s_terms_in_their_file(cli, theirs, tmp_path):
    out, grid = tmp_path / "marked.docx", tmp_path / "grid.csv"
    status, cells, _ = cli("review", "services-playbook", "--in", NAME, "--markup", out, "--out", grid, "--json")
    positions = {cell["column"]: cell["position"] for cell in cells}
    wanted = {"payment_period": "deviates", "insurance": "missing", "assignment_needs_consent": "acceptable"}
    assert status == 0 and positions.items() >= wanted.items()
    marked = docx.Document(out)
    assert [text for text in map(rejected, paragraphs(marked)) if text] == theirs
    accepted = "\n".join(map(text_of, paragraphs(marked)))
    assert (
        "Payment. The Customer shall pay each undisputed invoice within thirty (30) days of receiving it. Late"
        in accepted
    )
    assert "successive terms of 12 months unless either party gives notice of non-renewal at least 60 days" in accepted
    assert accepted.index("laws of England") < accepted.index("shall maintain professional") < accepted.index(SIGNED)
    assert len(list(marked.comments)) == sum(position != "acceptable" for position in positions.values())
    assert any(run.find(qn("w:rPr")) is not None for run in paragraphs(marked)[4].r_lst)
    rows = csv.DictReader(grid.read_text("utf-8-sig").splitlines())
    assert {row["Column"]: row["Position"] for row in rows} == positions
    assert "Missing clauses: " in cli("review", "services-playbook", "--in", NAME)[1]


def test_a_missing_clause_follows_the_last_and_takes_the_next_typed_number():
    document = docx.Document()
    for text in ("4. Law", "4.1 Scots law governs.", "Signed by Al Ito"):
        document.add_paragraph(text)
    columns = [Column(name, "yes_no", "Is it?", accept="Yes", fallback=f"{name}.") for name in ("Insure", "Audit")]
    Markup(document).mark([(one, ReviewCell("a", one.name, "not_found", position="missing")) for one in columns])
    assert list(map(text_of, paragraphs(document)))[2:] == ["4.2 Insure.", "4.3 Audit.", "Signed by Al Ito"]


def test_a_changed_rule_and_a_correction_move_the_position(pincite, theirs):
    question = "Within how many days must an invoice be paid?"
    strict, lax = (Column("pay", "duration", question, at_least=least) for least in ("30 days", "10 days"))
    assert pincite.review([strict], scope=[NAME])[0].position == "deviates"
    assert pincite.review([lax], scope=[NAME], saved_only=True)[0].position == "acceptable"
    assert pincite.decide(strict, NAME, "corrected", value="45 days").position == "acceptable"


@pytest.mark.parametrize(
    ("checklist", "scope", "cause"),
    [("commercial", NAME, "needs a playbook"), ("services-playbook", "library/contracts", "0 are in scope")],
)
def test_a_markup_that_cannot_be_made_is_refused_before_the_work(cli, theirs, tmp_path, checklist, scope, cause):
    status, out, errors = cli("review", checklist, "--in", scope, "--markup", tmp_path / "marked.docx")
    assert (status, out) == (2, "") and cause in errors


@pytest.mark.parametrize("action", ["export", "quote", "see:amount"])
def test_a_markup_needs_every_right_on_the_whole_file(demo_home, chat, theirs, tmp_path, action):
    rules = "p, ann, theirs/**, *, allow", "p, ann, theirs/**, export, allow", f"p, ann, theirs/**, {action}, deny"
    ann, columns = as_ann(demo_home, chat, *rules), load_checklist("services-playbook")
    with pytest.raises(DeniedError):
        export_markup(ann, columns, ann.review(columns, scope=[NAME]), NAME, tmp_path / "marked.docx")
    assert not (tmp_path / "marked.docx").exists()


def test_a_checklist_without_rules_is_saved_as_it_always_was():
    assert checklist_text([Column("a", "text", "b")]) == '[[column]]\nname = "a"\ntype = "text"\nquestion = "b"\n'
