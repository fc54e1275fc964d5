"""What a file shows by other means than its characters."""

from datetime import timedelta

import pymupdf
import pytest

from pincite.readers.files import read_file
from pincite.readers.sheets.cell_formats import shown
from pincite.readers.sheets.xls import _value
from tests.readers.samples import docx, paragraph, run, tables_of, text_of, word_table, write


def test_a_style_sheet_hides_text_unless_a_stronger_rule_shows_it(tmp_path):
    style = "<style>.copy{display:none} p .copy.on{display:inline} @media print{p{display:none}}</style>"
    page = f"{style}<p>846<span class=copy>846</span> and <span class='copy on'>791</span></p>"
    assert text_of(write(tmp_path / "a.html", page)) == "846 and 791"


@pytest.mark.parametrize(("sign", "read"), [("-", "-1,512"), ("+", "\ufffd1,512")])
def test_a_sign_without_a_character_is_read_by_its_shape_or_reported(tmp_path, sign, read):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_font("own", fontbuffer=pymupdf.Font("helv").buffer)
    page.insert_text((50, 50), f"Net income for the year was {sign}1,512 in all", fontname="own")
    glyph = pymupdf.Font("helv").has_glyph(ord(sign))
    characters = int(document.xref_get_key(page.get_fonts()[0][0], "ToUnicode")[1].split()[0])
    known = "".join(
        f"<{pymupdf.Font('helv').has_glyph(ord(c)):04x}> <{ord(c):04x}>\n"
        for c in set("Net income for the year was 1,512 in all")
    )
    table = (
        f"1 begincodespacerange <0000> <FFFF> endcodespacerange {known.count(chr(10)) + 1} beginbfchar "
        f"{known}<{glyph:04x}> <fffd> endbfchar"
    )
    document.update_stream(characters, f"begincmap {table} endcmap".encode())
    document.save(tmp_path / "a.pdf")
    content = read_file(tmp_path / "a.pdf")
    assert f"was {read} in" in content.pages[0].text and bool(content.notices) == (sign == "+")


@pytest.mark.parametrize("outer_rows", [1, 5])
def test_a_table_inside_a_word_table_keeps_its_columns(tmp_path, outer_rows):
    inner = word_table([["", "2025", "2024"], ["Revenue", "7,480", "6,915"], ["Costs", "5,120", "4,860"]])
    cells = f"<w:tc>{paragraph(run('Trading'))}</w:tc>"
    rows = f"<w:tr>{cells}<w:tc>{inner}<w:p/></w:tc></w:tr>" + f"<w:tr>{cells}{cells}</w:tr>" * (outer_rows - 1)
    *_, table = tables_of(write(tmp_path / "a.docx", docx(f"<w:tbl>{rows}</w:tbl>")))
    assert table.grid()[:2] == [["", "2025", "2024"], ["Revenue", "7,480", "6,915"]]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (timedelta(hours=37.5), "[h]:mm", "37:30"),
        (timedelta(hours=37.5), "[h]:mm:ss", "37:30:00"),
        (40012, "00\\-00\\-00", "04-00-12"),
        (40012, "00-00-00", "04-00-12"),
        (40012, '00"-"00"-"00', "04-00-12"),
        (40012, "# ##0", "40012"),
    ],
)
def test_hours_and_codes_are_shown_as_formatted(value, code, text):
    assert shown(value, code).text == text


def test_elapsed_hours_in_xls_are_no_date():
    import xlrd

    assert _value(xlrd.sheet.Cell(xlrd.XL_CELL_DATE, 1.5625), 0, "[h]:mm") == timedelta(hours=37.5)
