import gc
import sys

import pymupdf
import pytest

from pincite.domain.errors import UnreadableFileError
from pincite.readers.files import read_file
from pincite.readers.options import Options
from pincite.readers.pdf.document import read_pdf
from pincite.readers.pdf.scans import is_garbage
from tests.readers.samples import STATEMENT, pdf, scanned, statement, tables_of, text_of, write

GRID = [list(row) for row in STATEMENT]
SECRET = "Zebra 9,999"


def covered(colour):
    def draw(page):
        page.insert_text((30, 100), SECRET)
        page.draw_rect((28, 88, 100, 104), fill=colour, color=None)

    return draw


def black_on_black(page):
    page.draw_rect((28, 88, 100, 104), fill=(0, 0, 0))
    page.insert_text((30, 100), SECRET)


def under_an_annotation(page):
    page.insert_text((30, 100), SECRET)
    box = page.add_rect_annot((26, 86, 102, 106))
    box.set_colors(stroke=(0, 0, 0), fill=(0, 0, 0))
    box.update()


def marked_for_redaction(page):
    page.insert_text((30, 100), SECRET)
    page.add_redact_annot((28, 88, 100, 104))


def under_a_picture(page):
    page.insert_text((30, 100), SECRET)
    black = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 4, 4))
    black.clear_with(0)
    page.insert_image((28, 88, 100, 104), pixmap=black, keep_proportion=False)


HIDING = {
    "white": lambda page: page.insert_text((30, 100), SECRET, color=(1, 1, 1)),
    "nearly white": lambda page: page.insert_text((30, 100), SECRET, color=(0.98, 0.98, 0.98)),
    "invisible": lambda page: page.insert_text((30, 100), SECRET, render_mode=3),
    "invisible over other text": lambda page: page.insert_text((30, 50), SECRET, render_mode=3),
    "transparent": lambda page: page.insert_text((30, 100), SECRET, fill_opacity=0),
    "tiny": lambda page: page.insert_text((30, 100), SECRET, fontsize=0.8),
    "under a black box": covered((0, 0, 0)),
    "under a white box": covered((1, 1, 1)),
    "black on black": black_on_black,
    "under an annotation": under_an_annotation,
    "marked for redaction": marked_for_redaction,
    "under a picture": under_a_picture,
}


@pytest.mark.parametrize("hide", HIDING.values(), ids=HIDING)
def test_hidden_text_is_left_out_and_reported(tmp_path, hide):
    def draw(page):
        page.insert_text((30, 50), "The fee is 1,200 dollars, payable monthly.")
        hide(page)

    content = read_file(write(tmp_path / "a.pdf", pdf("A first page.", draw)))
    text = content.pages[1].text
    assert "The fee is 1,200 dollars, payable monthly." in text
    assert "Zebra" not in text and "999" not in text
    assert content.notices == ("Hidden text (white, invisible, tiny or blacked out) is left out on page 2.",)


def test_a_box_over_part_of_unspaced_text_hides_only_that_part(tmp_path):
    def draw(page):
        page.insert_text((30, 50), "违约金为伍佰万元整并立即支付", fontname="china-s", fontsize=12)
        page.draw_rect((78, 36, 126, 55), fill=(0, 0, 0), color=None)

    assert text_of(write(tmp_path / "a.pdf", pdf(draw))).replace(" ", "") == "违约金为█████整并立即支付"


def test_white_on_a_dark_fill_and_shaded_rows_are_ordinary_text(tmp_path):
    def draw(page):
        page.draw_rect((20, 20, 400, 40), fill=(0, 0, 0.2))
        page.insert_text((30, 34), "Illinois 1 results", color=(1, 1, 1))
        page.draw_rect((20, 60, 400, 80), fill=(0.8, 0.9, 1), color=None)
        page.insert_text((30, 74), "Grey words on a shaded row.", color=(0.65, 0.65, 0.65))

    content = read_file(write(tmp_path / "a.pdf", pdf(draw)))
    assert content.pages[0].text == "Illinois 1 results\nGrey words on a shaded row."
    assert not content.notices


def test_the_text_layer_of_a_scan_is_used_and_is_not_hidden_text(tmp_path):
    def draw(page):
        scanned("The fee is 1,200 dollars.")(page)
        page.insert_text((30, 50), "The fee is 1,200 dollars. Layer", render_mode=3)

    content = read_file(write(tmp_path / "a.pdf", pdf(draw)))
    assert content.pages[0].text == "The fee is 1,200 dollars. Layer"
    assert content.notices == ("Read by OCR: page 1.",)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotated_page_keeps_its_table(tmp_path, degrees):
    document = pymupdf.open(stream=pdf(statement))
    document[0].set_rotation(degrees)
    assert tables_of(write(tmp_path / "a.pdf", document.tobytes()))[0].grid() == GRID


def test_a_table_printed_sideways_is_turned(tmp_path):
    upright = pymupdf.open(stream=pdf(statement))
    sideways = pdf(lambda page: page.show_pdf_page(page.rect, upright, rotate=90), size=(200, 420))
    assert tables_of(write(tmp_path / "a.pdf", sideways))[0].grid() == GRID


def test_labels_form_values_ligatures_and_overprinted_bold(tmp_path):
    def draw(page):
        for shift in (0, 0.3):
            page.insert_text((30 + shift, 30), "Bold heading")
        page.insert_font("serif", fontbuffer=pymupdf.Font("tiro").buffer)
        page.insert_text((30, 70), "The ﬁnal ofﬁce.", fontname="serif")
        field = pymupdf.Widget()
        field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "name", "Jo Tenant"
        field.rect = pymupdf.Rect(30, 110, 200, 130)
        page.add_widget(field)

    document = pymupdf.open(stream=pdf(draw, "Second"))
    document.set_page_labels([{"startpage": 0, "style": "r", "firstpagenum": 3}])
    pages = read_file(write(tmp_path / "a.pdf", document.tobytes())).pages
    assert pages[0].text.split("\n") == ["Bold heading", "The final office.", "Jo Tenant"]
    assert [page.label for page in pages] == ["iii", "iv"]


def test_only_a_user_password_blocks(tmp_path):
    locking = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner", "permissions": 0}
    assert text_of(write(tmp_path / "a.pdf", pdf("Open words", **locking))) == "Open words"
    locked = write(tmp_path / "b.pdf", pdf("Locked words", user_pw="user", **locking))
    assert read_file(locked, Options("user")).pages[0].text == "Locked words"
    for password, reason in ((None, "needs a password"), ("guess", "is wrong")):
        with pytest.raises(UnreadableFileError, match=reason):
            read_file(locked, Options(password))


def test_a_ruled_table_keeps_its_spans_and_goes_on_over_the_page(tmp_path):
    def boxes(*cells):
        def draw(page):
            for column, row, across, down, text in cells:
                box = pymupdf.Rect(column, row, column + across, row + down) * pymupdf.Matrix(90, 0, 0, 30, 20, 20)
                page.draw_rect(box)
                assert page.insert_textbox(box + (3, 3, -3, 0), text, fontsize=8) >= 0  # noqa: RUF005

        return draw

    first = boxes(
        *[(0, 0, 1, 2, "Region"), (1, 0, 1, 2, "Office"), (2, 0, 2, 1, "Staff"), (2, 1, 1, 1, "Lawyers")],
        *[(3, 1, 1, 1, "Others"), (0, 2, 1, 2, "North"), (1, 2, 1, 1, "Leeds and the surrounding towns")],
        *[(2, 2, 1, 1, "12"), (3, 2, 1, 1, ""), (1, 3, 1, 1, "York"), (2, 3, 1, 1, "7"), (3, 3, 1, 1, "31")],
    )
    rest = [["South", "Bath", "5", "9"], ["West", "Truro", "", "4"]]
    second = boxes(*[(c, r, 1, 1, text) for r, row in enumerate(rest) for c, text in enumerate(row)])
    start, end = tables_of(write(tmp_path / "a.pdf", pdf(first, second)))
    assert start.grid() == [
        ["Region", "Office", "Staff Lawyers", "Staff Others"],
        ["North", "Leeds and the surrounding towns", "12", ""],
        ["North", "York", "7", "31"],
    ]
    assert (end.columns, end.grid()[1:]) == (start.columns, rest)


def test_no_value_of_a_sparse_twelve_column_table_shifts(tmp_path):
    header = ["Item", *"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()]
    rows = [
        [f"Line {'ABC'[r]}", *(str(100 * r + c + 10) if (c + r) % 3 == 0 else "" for c in range(12))] for r in range(3)
    ]

    def draw(page):
        for line, row in enumerate([header, *rows]):
            for column, text in enumerate(row):
                left = 120 + 45 * column - pymupdf.get_text_length(text, fontsize=9) if column else 30
                page.insert_text((left, 50 + 14 * line), text, fontsize=9)

    assert tables_of(write(tmp_path / "a.pdf", pdf(draw, size=(720, 200))))[0].grid() == [header, *rows]


def test_a_statement_with_decimal_commas(tmp_path):
    def draw(page):
        for line, row in enumerate(
            [("", "2024", "2023"), ("Umsatz", "1.234,56", "1.100"), ("Kosten", "234,50", "99,00")]
        ):
            for left, text in zip((30, 250, 330), row, strict=True):
                page.insert_text((left, 50 + 16 * line), text)

    (table,) = tables_of(write(tmp_path / "a.pdf", pdf(draw)))
    assert [str(cell.number) for row in table.rows for cell in row.cells] == ["1234.56", "1100", "234.50", "99.00"]


def test_one_misprinted_number_is_not_read_and_changes_no_other(tmp_path):
    path = write(tmp_path / "a.md", "Item | 2024 | 2023\n-|-|-\nSales | 48,10 | 44,975\nCosts | 31,604 | 29,118")
    assert [cell.number for row in tables_of(path)[0].rows for cell in row.cells] == [None, 44975, 31604, 29118]


def test_garbage_is_told_from_text():
    prose = "The Company shall indemnify the Purchaser against all losses arising from any breach of warranty. " * 3
    assert not is_garbage(prose)
    assert not is_garbage("Annex A: Specification of the Product, with limits " + "1 [***] [***] " * 30)
    assert not is_garbage("Total ........................ $ 1,204 (3.5)% ______ " * 9)
    assert is_garbage("".join(chr(ord(letter) - 29) if letter.isalpha() else letter for letter in prose))
    assert is_garbage("\ufffd\ufffd\ufffd\ufffd " * 20)


def test_reading_a_page_leaves_nothing_behind(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        for row in range(300):
            page.draw_rect((50, 2 * row, 200, 2 * row + 1), fill=(0, 0, 0))
        page.insert_text((250, 72), "Rent is due monthly.")
        document.save(tmp_path / "rules.pdf")

    def blocks_after_reading():
        read_pdf(tmp_path / "rules.pdf", Options())
        gc.collect()
        return sys.getallocatedblocks()

    counts = [blocks_after_reading() for _ in range(3)]
    assert counts[2] - counts[1] < 300


def typewritten(*lines):
    def draw(page):
        for at, line in enumerate(lines):
            page.insert_text((20, 30 + 11 * at), line, fontname="cour", fontsize=9)

    return pdf(draw)


def test_typewritten_prose_that_is_justified_with_spaces_is_no_table(tmp_path):
    lines = (
        "7.  Notice  -  The  hirer  shall  give  the owner  written",
        "notice of any  defect in the  equipment,  at the depot and",
        "within  14  days  of  delivery,  or  within  30  days if it",
        "could not have been found sooner.",
    )
    path = write(tmp_path / "hire.pdf", typewritten(*lines))
    assert not tables_of(path) and text_of(path).split() == " ".join(lines).split()


def test_a_typewritten_table_with_narrow_gaps_is_still_one(tmp_path):
    lines = ("Item     Amount    Note", "Rent     1,200.00  paid in full", "Rates      310.50  due next month")
    (table,) = tables_of(write(tmp_path / "costs.pdf", typewritten(*lines)))
    assert [row.cells[0].number for row in table.rows] == [1200, 310.5]


def test_the_sentence_above_a_table_with_short_labels_is_not_part_of_its_header(tmp_path):
    sentence = "The table below gives the floor space that we used in each of the two years:"

    def draw(page):
        page.insert_text((30, 40), sentence, fontsize=10)
        for at, row in enumerate((("", "2025", "2024"), ("Owned", "1,200", "1,100"), ("Leased", "300", "450"))):
            for left, text in zip((30, 110, 190), row, strict=True):
                page.insert_text((left, 56 + 14 * at), text, fontsize=10)

    path = write(tmp_path / "space.pdf", pdf(draw))
    assert sentence in text_of(path) and [tuple(table.columns) for table in tables_of(path)] == [("2025", "2024")]
