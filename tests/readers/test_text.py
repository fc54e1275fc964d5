import pytest

from pincite.domain.errors import UnreadableFileError
from pincite.readers.files import read_file
from tests.readers.samples import tables_of, text_of, write


def test_a_sentence_above_a_table_is_not_its_header(tmp_path):
    path = write(
        tmp_path / "a.txt", "The rent is due each month for the shop.\n\nItem    2024    2023\nRent     120     110\n"
    )
    assert tables_of(path)[0].grid() == [["Item", "2024", "2023"], ["Rent", "120", "110"]]


def test_a_stray_zero_byte_does_not_make_text_binary(tmp_path):
    assert text_of(write(tmp_path / "a.txt", b"Net\0 thirty.")) == "Net thirty."
    with pytest.raises(UnreadableFileError, match="binary"):
        read_file(write(tmp_path / "b.txt", bytes(range(256)) * 8))


@pytest.mark.parametrize("style", ["display:none", "color: #FFF", "font-size:0px", "opacity:0"])
def test_hidden_html_is_left_out_and_reported(tmp_path, style):
    html = f'<p>Fee <span style="{style}">waived </span>due.</p><p style="background:navy;color:white">Banner.</p>'
    content = read_file(write(tmp_path / "a.html", html))
    assert (content.pages[0].text, content.notices) == (
        "Fee due.\nBanner.",
        ("It has hidden text, which is left out.",),
    )


def test_html_too_deep_to_read_whole_is_refused(tmp_path):
    with pytest.raises(UnreadableFileError, match="nested too deeply"):
        read_file(write(tmp_path / "a.html", "<p>Start</p>" + "<div>" * 5000 + "End"))


def test_text_that_a_style_sheet_hides_is_left_out(tmp_path):
    sheet = "#now {display: inline} .old, body {display: none} p::after {display: none}"
    sheet += "@media print {p {display: none}}"
    body = '<p>Pay in <b class="old">90</b><b class="old" id="now">45</b> '
    body += '<b class="old" style="display: inline">days</b>'
    content = read_file(write(tmp_path / "a.html", f"<html><style>{sheet}</style><body>{body}"))
    assert content.pages[0].text == "Pay in 45 days" and "hidden text" in content.notices[0]
