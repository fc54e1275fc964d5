"""Comparisons lead with what matters, and a redline of two Word files can be accepted or rejected."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from pincite.domain.documents import Block, Page
from pincite.matter.comparison import compare, compared_paragraphs
from pincite.service.exports.tracking import Tracker, open_word, paragraphs, saved
from pincite.service.exports.word_redlines import redlined
from tests.matter.revisions import edit, looks, resolved, texts


def agreement(insurer=1, header="Draft"):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = header
    document.add_heading("Works Agreement", 0)
    document.add_paragraph('It is between Wren Limited (the "Builder") and Kite Limited (the "Owner").')
    for topic in ("roof", "floor", "stairs", "garden"):
        document.add_heading(topic.title(), 1)
        paragraph = document.add_paragraph(f"The Builder shall finish the {topic} ", "List Number")
        paragraph.add_run("within 30 days").bold = True
        paragraph.add_run(f", and the Owner shall pay £{len(topic)},000 for the {topic}.")
    table = document.add_table(3, 3, "Table Grid")
    marks = ["X" if column == insurer else "" for column in (1, 2)]
    for row, words in zip(
        table.rows, [["Cost", "Builder", "Owner"], ["Insurance", *marks], ["Water", "", "X"]], strict=True
    ):
        for cell, text in zip(row.cells, words, strict=True):
            cell.text = text
    document.add_paragraph("Signed for both.")
    return document


@pytest.mark.parametrize("seed", range(12))
def test_accepting_gives_the_newer_file_and_rejecting_the_older(seed):
    old, new = agreement(), edit(agreement(), seed)
    for first, second in ((old, new), (new, old)):
        redline = redlined(open_word(saved(first)), open_word(saved(second)))
        accepted, rejected = (resolved(io.BytesIO(redline), accept=accept) for accept in (True, False))
        assert texts(accepted) == texts(second) and looks(accepted) == looks(second)
        assert texts(rejected) == texts(first)


def test_a_redline_of_word_files_keeps_their_look_unless_something_in_them_is_closed(cli, pincite, deny, tmp_path):
    (tmp_path / "works").mkdir()
    agreement().save(tmp_path / "works/v1.docx")
    agreement(insurer=2, header="Final").save(tmp_path / "works/v2.docx")
    pincite.add([tmp_path / "works"], text_only=True)
    _, text, _ = cli("compare", "works/v1.docx", "works/v2.docx", "--out", tmp_path / "r.docx")
    assert text.startswith("What matters:\n  column: Insurance | Owner: X") and "Water" not in text
    redline = docx.Document(tmp_path / "r.docx")
    assert redline.tables[0].style.name == "Table Grid" and len(redline.element.xpath("//w:tc//w:ins")) == 1
    assert redline.sections[0].header._element.xpath("string(.//w:del)") == "Draft"
    deny("works/v1.docx", "see:amount")
    assert pincite.word_original("works/v1.docx") is None
    _, _, notes = cli("compare", "works/v1.docx", "works/v2.docx", "--out", tmp_path / "plain.docx")
    assert "plain text" in notes and not docx.Document(tmp_path / "plain.docx").tables


def test_a_clause_is_rewritten_added_and_commented_on_in_place():
    document = agreement()
    tracker, (*_, last) = Tracker(document), paragraphs(document)
    tracker.rewrite(paragraphs(document)[3], "The Builder shall finish the roof within 60 days.")
    tracker.comment(tracker.insert_after(last, "Ohio law governs."), "It was missing.")
    accepted, rejected = (resolved(io.BytesIO(saved(document)), accept=accept) for accept in (True, False))
    assert texts(rejected) == texts(agreement()) and texts(accepted)[-1][0] == "Ohio law governs."
    assert "".join(run.text for run in accepted.paragraphs[3].runs if run.bold) == "within 60 days"
    assert [comment.text for comment in accepted.comments] == ["It was missing."]


def differences(old, new, headers=("", "")):
    sides = (
        compared_paragraphs(
            "a", [Page(n, (Block(f"{head} Page {n}", "margin"), Block(line))) for n, line in enumerate(lines, 1)]
        )
        for lines, head in zip((old, new), headers, strict=True)
    )
    return compare(*sides)[0]


@pytest.mark.parametrize(
    ("new", "matters"),
    [
        ("The Seller shall pay £6 by 1 May 2030.", ("amount: £5 → £6",)),
        ("The Seller may not pay £5 by 1 May 2030.", ("negation: not added", "obligation: shall → may")),
        ("The Buyer shall pay £5 by 2 May 2030.", ("date: 2030-05-01 → 2030-05-02", "party: Seller → Buyer")),
        ("The Seller shall remit £5 by 1 May 2030.", ()),
    ],
)
def test_what_matters_in_a_change(new, matters):
    parties = 'Between Wren (the "Seller") and Kite (the "Buyer").'
    (one,) = differences([parties, "1.1 The Seller shall pay £5 by 1 May 2030."], [parties, f"1.1 {new}"])
    assert one.matters == matters


def test_a_reworded_clause_is_paired_with_its_former_self():
    old = ["1. The Supplier bears the risk of loss of the goods until delivery.", "2. Notices. Use the post."]
    new = ["1. Until the goods are delivered, any loss is at the risk of the Supplier.", "2. Notices. Email will do."]
    assert [one.change for one in differences(old, new)] == ["changed", "changed"]


def test_a_running_header_is_compared_and_a_page_number_is_not():
    text = ["1. Keep it dry.", "2. Pay on time."]
    (one,) = differences(text, text, ("Subject to contract", "Binding"))
    assert (one.clause, one.old, one.new) == ("header or footer", "Subject to contract", "Binding")
    assert differences(text, [" ".join(text)], ("Draft", "Draft")) == []


def test_a_change_in_a_text_box_is_tracked():
    def with_box(words):
        document = docx.Document()
        box = (
            f'<w:pict {nsdecls("w")} xmlns:v="urn:schemas-microsoft-com:vml"><v:shape><v:textbox><w:txbxContent>'
            f"<w:p><w:r><w:t>{words}</w:t></w:r></w:p></w:txbxContent></v:textbox></v:shape></w:pict>"
        )
        document.add_paragraph("Key terms").add_run()._r.append(parse_xml(box))
        return document

    redline = redlined(with_box("The cap is £5."), with_box("The cap is £9."))
    outcomes = [texts(resolved(io.BytesIO(redline), accept=accept))[1][0] for accept in (False, True)]
    assert outcomes == ["The cap is £5.", "The cap is £9."]
