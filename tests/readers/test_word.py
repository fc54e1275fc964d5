import shutil

import pytest

from pincite.domain.answers import Citation
from pincite.domain.errors import UnreadableFileError
from pincite.readers.files import read_file
from pincite.readers.provenance import with_provenance
from tests.conftest import open_pincite
from tests.readers.samples import compound_file, docx, paragraph, run, section, tables_of, text_of, word_table, write


def level(depth, style, pattern, start=1, extra=""):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>{extra}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
    )


def numbered(depth, number=1):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + level(0, "upperRoman", "Article %1", 8)
    + level(1, "decimal", "%1.%2", extra='<w:pStyle w:val="Clause"/><w:isLgl/>')
    + level(2, "lowerLetter", "(%3)")
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    + '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    + '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
STYLES = (
    '<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    '<w:style w:styleId="Firm"><w:basedOn w:val="Clause"/></w:style>'
)
CLAUSE = '<w:pStyle w:val="Firm"/>'


def contract():
    body = [
        paragraph("Termination", numbered(0)),
        paragraph("The term is five years.", CLAUSE),
        paragraph(
            "<w:del><w:r><w:delText>A struck clause.</w:delText></w:r></w:del>", CLAUSE + "<w:rPr><w:del/></w:rPr>"
        ),
        paragraph('<w:r><w:br w:type="page"/></w:r>'),
        paragraph("Either party may terminate:", CLAUSE),
        paragraph("for breach; or", numbered(2)),
        paragraph("on ninety days' notice.", numbered(2)),
        paragraph("Notices", numbered(0)),
        paragraph("Notices are written.", CLAUSE),
        paragraph("Prices", numbered(0, 2)),
    ]
    return docx("".join(body), numbering=NUMBERING, styles=STYLES)


def test_clause_numbers_are_as_displayed(tmp_path):
    assert text_of(write(tmp_path / "a.docx", contract())).split("\n") == [
        "Article VIII Termination",
        "8.1 The term is five years.",
        "8.2 Either party may terminate:",
        "(a) for breach; or",
        "(b) on ninety days' notice.",
        "Article IX Notices",
        "9.1 Notices are written.",
        "Article I Prices",
    ]


def test_a_clause_is_found_and_cited_by_its_number(tmp_path):
    pincite = open_pincite(tmp_path / "home")
    pincite.add([write(tmp_path / "docs/a.docx", contract())], text_only=True)
    assert pincite.navigate("a.docx", "Section 8.2").page == 2
    documents = {document.name: document for document in pincite.documents()}
    cited = [Citation("docs/a.docx", 2, "on ninety days' notice.")]
    placed, _ = with_provenance(cited, documents, lambda name, pages: pincite.read(name, pages[0])[1], lambda *_: True)
    assert placed[0].place == "clause 8.2(b)"


def test_changes_are_accepted_and_hidden_text_is_left_out(tmp_path):
    deleted = "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
    hidden = run(" or never", "<w:vanish/>") + run(" or later", '<w:color w:val="FFFFFF"/>')
    body = paragraph(f"{run('Pay in ')}{deleted}<w:ins>{run('45')}</w:ins>{run(' days')}{hidden}{run('.')}")
    content = read_file(write(tmp_path / "a.docx", docx(body)))
    assert content.pages[0].text == "Pay in 45 days."
    assert content.notices == (
        "It has tracked changes, which are read as accepted.",
        "It has hidden text, which is left out.",
    )


def test_headers_footnotes_and_comments(tmp_path):
    marks = '<w:r><w:footnoteReference w:id="7"/></w:r><w:r><w:commentReference w:id="1"/></w:r>'
    data = docx(
        paragraph(run("The cap is 500") + marks) + section("default"),
        header=paragraph("Privileged draft"),
        footnotes=f'<w:footnote w:id="7">{paragraph("In euros.")}</w:footnote>',
        comments=f'<w:comment w:id="1" w:author="Ana">{paragraph("Too low?")}</w:comment>',
    )
    assert text_of(write(tmp_path / "a.docx", data)).split("\n") == [
        "Privileged draft",
        "The cap is 500(1)",
        "Footnote 1: In euros.",
        "Comment by Ana: Too low?",
    ]


def test_equal_cells_stay_three_cells(tmp_path):
    assert tables_of(write(tmp_path / "a.docx", docx(word_table([["100"] * 3]))))[0].grid() == [["100"] * 3]


def test_blank_cells_and_columns_keep_their_places(tmp_path):
    rows = [list("ABCDEFGHIJKL"), ["x", "", "2", *[""] * 8, "11"], ["y", "1", *[""] * 8, "10", ""]]
    assert tables_of(write(tmp_path / "a.docx", docx(word_table(rows))))[0].grid() == rows


def test_merged_headers_stand_over_their_columns_and_a_merged_figure_counts_once(tmp_path):
    wide = '<w:gridSpan w:val="2"/>'
    rows = [
        [("Item", '<w:vMerge w:val="restart"/>'), ("2024", wide)],
        [("", "<w:vMerge/>"), "Plan", "Actual"],
        ["Rent", "10", "12"],
        ["Fees", ("7", wide)],
    ]
    assert tables_of(write(tmp_path / "a.docx", docx(word_table(rows))))[0].grid() == [
        ["Item", "2024 Plan", "2024 Actual"],
        ["Rent", "10", "12"],
        ["Fees", "7", ""],
    ]


RTF = (
    rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset134 SimSun;}}{\*\generator Tool;}"
    rb"{\listtext 8.2\tab}Caf\'e9 \u8364? 5{\v  secret}{\deleted  old} {\f1 \'ce\'a5\'d4\'bc}.{\footnote A note.}\par"
    rb"\trowd\cellx1\cellx2\cellx3\intbl Item\cell 2024\cell 2023\cell\row"
    rb"\trowd\cellx1\cellx2\cellx3\intbl Rent\cell\cell 12\cell\row\pard\page Last\par}"
)


@pytest.mark.parametrize("name", ["a.rtf", "saved-as.doc"])
def test_rtf(tmp_path, name):
    content = read_file(write(tmp_path / name, RTF))
    assert [page.text for page in content.pages] == [
        "8.2 Café € 5 违约.\nFootnote: A note.\nItem | 2024 | 2023\nRent |  | 12",
        "Last",
    ]
    assert len(content.notices) == 2


def test_without_libreoffice_a_legacy_file_is_refused_with_advice(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(UnreadableFileError, match=r"needs LibreOffice; install it, or save the file as \.docx"):
        read_file(write(tmp_path / "a.doc", compound_file({"WordDocument": b"x"})))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_with_libreoffice_a_legacy_file_is_converted(tmp_path):
    from pincite.readers.office.libreoffice import converted

    with converted(write(tmp_path / "a.rtf", rb"{\rtf1 The old lease.\par}"), "doc") as legacy:
        assert legacy.read_bytes().startswith(b"\xd0\xcf")
        assert text_of(legacy) == "The old lease."


def test_slides_with_a_table_a_chart_and_notes(tmp_path):
    import pptx
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Results"
    table = slide.shapes.add_table(2, 2, 0, 100, 900, 900).table
    for index, text in enumerate(["Unit", "Staff", "Tax", "14"]):
        table.cell(*divmod(index, 2)).text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["East", "West"]
    data.add_series("Margin", [0.25, 0.4])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 2000, 900, 900, data)
    slide.notes_slide.notes_text_frame.text = "Pause here."
    deck.save(tmp_path / "a.pptx")
    assert read_file(tmp_path / "a.pptx").pages[1].text.split("\n") == [
        *["Results", "Unit | Staff", "Tax | 14"],
        *[" | Margin", "East | 25%", "West | 40%", "Speaker notes: Pause here."],
    ]
