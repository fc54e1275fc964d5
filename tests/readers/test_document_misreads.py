"""Word, RTF, slides and web pages read as they are shown."""

import pptx
import pytest
from lxml import etree

from pincite.readers.files import read_file
from pincite.readers.notices import STRUCK_TEXT
from tests.readers.samples import docx, paragraph, run, section, tables_of, text_of, word_table, write

RAISED = '<w:vertAlign w:val="superscript"/>'
FONTS = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}{\f2\fcharset204 Arial Cyr;}}"


def rtf(body, header=r"\ansi"):
    return rf"{{\rtf1{header}{FONTS}\f0 {body}\par}}"


def math(xml):
    return f'<oMath xmlns="urn:math">{xml}</oMath>'.replace("[", "<r><t>").replace("]", "</t></r>")


STRUCK = {
    "run.docx": docx(paragraph(run("Pay in ") + run("90", "<w:dstrike/>") + run("45 days.", '<w:strike w:val="0"/>'))),
    "style.docx": docx(
        paragraph(run("Pay in ") + run("90", '<w:rStyle w:val="Gone"/>') + run("45 days.")),
        styles='<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>',
    ),
    "a.rtf": rtf(r"Pay in {\strike 90}\striked1 60\striked0 45 days."),
    "tag.html": '<p>Pay in <del>90</del><s><b>60</b></s><i style="text-decoration: line-through">7</i>45 days.</p>',
    "class.html": "<style><!-- a:hover, p .x {color:red; text-decoration:line-through} @media print {p {top:0}} -->"
    '</style><p>Pay in <span class="x">90</span>45 days.</p>',
    "a.md": "Pay in ~~90~~ 45 days.",
    "a.eml": "Content-Type: text/html\n\nPay in <strike>90</strike>45 days.",
}


@pytest.mark.parametrize("name", STRUCK)
def test_struck_text_is_left_out_with_a_notice(tmp_path, name):
    content = read_file(write(tmp_path / name, STRUCK[name]))
    assert (content.pages[0].text, content.notices) == ("Pay in 45 days.", (STRUCK_TEXT,))


def test_a_struck_cell_keeps_its_place(tmp_path):
    html = "<table><tr><td><td>2023<td>2024<tr><td>Rent<td style='text-decoration:line-through'>5<td>6"
    html += "<tr><td>Tax<td>1<td>2"
    assert tables_of(write(tmp_path / "a.html", html))[0].grid()[1] == ["Rent", "", "6"]


MARKED = {
    "a.docx": docx(word_table([["", "2024"], ["Rent", run("62") + run("1", RAISED) + run(",2", RAISED)]])),
    "lifted.docx": docx(word_table([["", "2024"], ["Rent", run("62") + run("1,2", '<w:position w:val="7"/>')]])),
    "a.rtf": rtf(r"\trowd\cellx1\cellx2\intbl\cell 2024\cell\row\intbl Rent\cell 62{\super 1,2}\cell\row\pard"),
    "a.html": "<table><tr><td><td>2024<tr><td>Rent<td>62<sup><a>1</a>,2</sup>",
    "style.html": "<table><tr><td><td>2024<tr><td>Rent<td>62<span style='vertical-align:super'>1,2</span>",
}


@pytest.mark.parametrize("name", MARKED)
def test_a_footnote_mark_is_no_digit(tmp_path, name):
    cell = tables_of(write(tmp_path / name, MARKED[name]))[0].rows[0].cells[0]
    assert (cell.text, cell.number) == ("62(1)(2)", 62)


def drop_down(chosen):
    entries = '<w:listEntry w:val="Low"/><w:listEntry w:val="High"/>'
    return f"<w:r><w:fldChar><w:ffData><w:ddList>{chosen}{entries}</w:ddList></w:ffData></w:fldChar></w:r>"


SHOWN = [
    ("a.docx", docx(paragraph('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>' + run(" 2"))), "≥ 2"),
    ("a.docx", docx(paragraph(run("\uf0fe", '<w:rFonts w:ascii="Wingdings"/>') + run(" Yes"))), "☒ Yes"),
    ("a.docx", docx(paragraph(drop_down('<w:result w:val="1"/>') + run(", ") + drop_down(""))), "High, Low"),
    ("a.docx", docx(paragraph(math("[2]<f><num>[a+b]</num><den>[4]</den></f>"))), "2(a+b)/4"),
    ("a.docx", docx(paragraph(math("[2]<f><num>[1]</num><den>[4]</den></f>"))), "2 1/4"),
    ("a.docx", docx(paragraph(math("<sSup><e><d><e>[1+r]</e></d></e><sup>[12]</sup></sSup>"))), "(1+r)^12"),
    ("a.docx", docx(paragraph(math("<rad><deg/><e>[x]</e></rad>"))), "√x"),
    (
        "a.docx",
        docx(paragraph(run("40 m") + run("2", RAISED) + run(" on the 4") + run("th", RAISED))),
        "40 m² on the 4th",
    ),
    ("a.rtf", rtf(r"{\f1 \'b3 \'2d}2 {\f2 \'e4\'e0} \'a35", r"\ansi\ansicpg932"), "≥ −2 да £5"),
    ("a.rtf", rtf(r'{\field{\*\fldinst SYMBOL 163 \\f "Symbol" \\s 10}{\fldrslt\f1}} 4'), "≤ 4"),
    ("a.rtf", rtf(r"{\field{\*\fldinst HYPERLINK x}{\fldrslt Terms}}"), "Terms"),
    ("a.rtf", rtf(r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\ffres25\ffdefres1}}}{\fldrslt}}Paid"), "☒ Paid"),
    ("a.rtf", rtf(r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl Low}{\*\ffl High}}}}}"), "High"),
    ("a.rtf", rtf(r"{\mmath{\*\moMath{\mf{\mfPr}{\mnum{\mr\msty2 1}}{\mden{\mr 8}}}}{\mmathPict x}}"), "1/8"),
    ("a.rtf", rtf(r"Cap 50{\super\chftn}{\footnote{\super\chftn} Net.}"), "Cap 50(1)\nFootnote 1: Net."),
    ("a.html", '<font face="Wingdings">x</font> Yes <input type="checkbox"> No', "☒ Yes ☐ No"),
    ("a.html", "Risk <select><option>Low<option selected>High</select><input value=4>", "Risk High 4"),
    ("a.html", "<math><mfrac><mn>1</mn><mn>8</mn></mfrac></math>, 2<sup>1</sup>/<sub>2</sub>", "1/8, 2 1/2"),
    ("a.html", '<ol type="I" start="3"><li><p>Rent</p><li value="9">Law<li>End</ol>', "III. Rent\nIX. Law\nX. End"),
    ("a.html", '<ol reversed style="list-style: lower-alpha"><li>Rent<li>Law</ol>', "b. Rent\na. Law"),
    ("a.html", b'<meta charset="koi8-r"><p>\xc4\xc1</p>', "да"),
    ("a.html", b'<meta content="text/html; charset=ISO-8859-1"><p>\x965 \x80</p>', "–5 €"),
    ("a.html", b'<meta charset="utf-8"><p>The fee is \xa3500.</p>', "The fee is £500."),
    ("a.txt", b"Fee \xa3500 due.", "Fee £500 due."),
    ("a.txt", "Поставщик Ромашка, сумма 100".encode("cp1251"), "Поставщик Ромашка, сумма 100"),
    ("a.doc", "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n<p>Net thirty.</p>", "Net thirty."),
]


@pytest.mark.parametrize(("name", "data", "text"), SHOWN, ids=[f"{name} {text}" for name, _, text in SHOWN])
def test_the_text_is_what_is_shown(tmp_path, name, data, text):
    assert text_of(write(tmp_path / name, data)) == text


@pytest.mark.parametrize(
    ("kind", "switch", "is_shown"), [("first", "", False), ("first", "<w:titlePg/>", True), ("even", "", False)]
)
def test_a_header_that_is_switched_off_is_not_read(tmp_path, kind, switch, is_shown):
    data = docx(paragraph("Lease.") + section(kind, switch), header=paragraph("Project Wren"))
    assert ("Project Wren" in text_of(write(tmp_path / "a.docx", data))) == is_shown


@pytest.mark.parametrize("merged", ["<p>Net thirty.</p>", rtf("Net thirty."), docx(paragraph("Net thirty."))], ids=len)
def test_merged_text_stands_in_its_place(tmp_path, merged):
    body = paragraph("Before.") + '<w:altChunk w:id="chunk.dat"/><w:altChunk w:id="lost"/>' + paragraph("After.")
    content = read_file(write(tmp_path / "a.docx", docx(body, [("aFChunk", "chunk.dat", merged)])))
    assert content.pages[0].text == "Before.\nNet thirty.\nAfter."
    assert content.notices == ("Some text that was merged into it is not read: it is missing.",)


def test_a_slide_reads_as_it_is_shown(tmp_path):
    deck = pptx.Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame
    lines = [[("Sales ", {}), ("70", {"strike": "sngStrike"}), ("85", {}), ("2", {"baseline": "30000"})], [("Tax", {})]]
    for runs in lines:
        line = frame.add_paragraph()
        look = line._p.get_or_add_pPr()
        etree.SubElement(look, look.tag.replace("pPr", "buAutoNum"), type="alphaLcParenBoth", startAt="3")
        for text, attributes in runs:
            (added := line.add_run()).text = text
            added._r.get_or_add_rPr().attrib.update(attributes)
    comment = b'<cmLst><cm authorId="0"><text>Too high?</text></cm></cmLst>'
    slide = deck.slides[0].part
    name = pptx.opc.packuri.PackURI("/ppt/comments/comment1.xml")
    slide.relate_to(pptx.opc.package.Part(name, "application/xml", slide.package, comment), "office/comments")
    deck.save(tmp_path / "a.pptx")
    content = read_file(tmp_path / "a.pptx")
    assert content.pages[0].text == "(c) Sales 85(2)\n(d) Tax\nComment by an unnamed author: Too high?"
    assert content.notices == (STRUCK_TEXT,)
