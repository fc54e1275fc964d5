import re

import pytest
from msgspec.structs import replace
from PIL import ImageFilter

from pincite.domain.answers import CellReference, Citation, Request
from pincite.domain.documents import Card
from pincite.domain.library import Document
from pincite.readers.files import read_file
from pincite.readers.options import Options
from pincite.readers.provenance import with_provenance
from tests.conftest import open_pincite
from tests.readers.samples import STATEMENT, pdf, picture, scanned, statement, write
from tests.scripted import ScriptedChat

GRID = [list(row) for row in STATEMENT]


def test_a_skewed_scan_gives_the_same_answer_and_says_that_it_is_ocr(tmp_path):
    write(tmp_path / "docs/text.pdf", pdf(statement))
    write(tmp_path / "docs/scan.pdf", pdf(scanned(statement, 3)))
    pincite = open_pincite(tmp_path / "home", ScriptedChat())
    pincite.add([tmp_path / "docs"], text_only=True)
    text, scan = (pincite.ask(Request("What was gross profit in 2024?", scope=(n,))) for n in ("text.pdf", "scan.pdf"))
    assert (scan.value, scan.unit) == (text.value, text.unit) == (16606, "USD thousands")
    assert "OCR" in " ".join(scan.assumptions) and "OCR" not in " ".join(text.assumptions)
    assert pincite.read("scan.pdf")[1][0].tables[0].grid() == GRID


def test_a_tiff_has_pages_and_each_is_turned_upright(tmp_path):
    first, *others = (picture(statement, degrees, dpi=130) for degrees in (90, 178))
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    pages = read_file(tmp_path / "a.tif").pages
    assert [(page.number, page.tables[0].grid()) for page in pages] == [(1, GRID), (2, GRID)]


def test_one_scanned_page_among_text_pages_is_found_with_its_boxes(tmp_path):
    content = read_file(write(tmp_path / "a.pdf", pdf("Before", scanned("The deposit is 4,750 euros."), "After")))
    assert [(page.text, page.ocr) for page in content.pages] == [
        ("Before", False),
        ("The deposit is 4,750 euros.", True),
        ("After", False),
    ]
    assert content.pages[1].blocks[0].box == pytest.approx((30, 40, 166, 53), abs=5)
    assert content.notices == ("Read by OCR: page 2.",)


def test_a_poor_text_layer_is_read_again_and_a_plausible_one_when_forced(tmp_path):
    def with_layer(words):
        def draw(page):
            scanned("Signed in 2015 for 9,500")(page)
            page.insert_text((30, 50), words, render_mode=3)

        return write(tmp_path / "a.pdf", pdf(draw))

    assert read_file(with_layer("Signed in 20I5 for 9,500")).pages[0].text == "Signed in 2015 for 9,500"
    forced = read_file(with_layer("Signed in 2015 for 3,500"), Options(force_ocr=True))
    assert forced.pages[0].text == "Signed in 2015 for 9,500"


def test_chinese_in_a_photograph(tmp_path):
    picture(lambda page: page.insert_text((30, 50), "乙方应当支付违约金", fontname="china-s")).save(tmp_path / "a.jpg")
    assert read_file(tmp_path / "a.jpg").pages[0].text == "乙方应当支付违约金"


def test_a_smudged_digit_is_flagged_in_its_own_cell_only(tmp_path):
    def smudged(page):
        statement(page)
        page.insert_text((283.3, 88), "6", fontsize=10)

    image = picture(smudged)
    spot = tuple(round(edge * 200 / 72) for edge in (283, 78, 289.5, 90))
    image.paste(image.crop(spot).filter(ImageFilter.GaussianBlur(2)), spot)
    image.save(tmp_path / "a.png")
    content = read_file(tmp_path / "a.png")
    rows = content.pages[0].tables[0].rows
    assert [(row.label, i) for row in rows for i, cell in enumerate(row.cells) if cell.doubtful] == [("Revenue", 0)]

    documents = {"a.png": Document("a.png", 1, Card(), "", notices=content.notices)}
    quote = content.pages[0].tables[0].as_text().split("\n")[1]
    clear = Citation("a.png", 1, quote, CellReference("Revenue", "2023"), rows[0].cells[1].box)
    unclear = replace(clear, cell=CellReference("Revenue", "2024"), box=rows[0].cells[0].box)
    assert with_provenance([clear, unclear], documents, lambda *_: list(content.pages), lambda *_: True)[1] == [
        "Page 1 of a.png was read by OCR, which can misread.",
        "In the table on page 1 of a.png, a printed total is not the sum of its rows. "
        "It may be misprinted or misread: check it against the original.",
        "OCR was doubtful of a digit in [2]. Check it against the page.",
    ]


def test_the_figures_of_closely_set_rows_stay_apart(tmp_path):
    figures = [str(37 + 173 * index % 900) for index in range(48)]

    def tight_table(page):
        for row in range(24):
            page.insert_text((60, 100 + 7.8 * row), "Employee benefits", fontsize=7.5, fontname="tiro")
            for column, figure in enumerate(figures[2 * row :][:2]):
                page.insert_text((450 + 80 * column, 100 + 7.8 * row), figure, fontsize=7.5, fontname="tibo")

    picture(tight_table, size=(612, 792)).save(tmp_path / "a.png")
    assert re.findall(r"\d+", read_file(tmp_path / "a.png").pages[0].text) == figures


@pytest.mark.parametrize(("size", "dpi"), [(2, 300), (2.2, 120)])
def test_small_print_is_read_or_named(tmp_path, size, dpi):
    small = "Late payment bears interest at eight per cent above the base rate"

    def draw(page):
        page.insert_text((60, 100), "The goods remain ours until they are paid for.")
        page.insert_text((60, 130), "Signed " + "." * 60)
        page.draw_line((60, 160), (500, 160))
        page.insert_text((60, 760), small, fontsize=size)

    picture(draw, dpi=dpi, size=(595, 842)).save(tmp_path / "a.png")
    content = read_file(tmp_path / "a.png")
    is_named = "Some print is too small or faint for OCR on page 1." in content.notices
    assert (small in content.pages[0].text) == (dpi == 300) == (not is_named)


def test_leaders_and_rules_cost_no_letters_and_are_not_small_print(tmp_path):
    labels = ["Goodwill", "Other assets", "Total assets", "Trade payables", "Deferred revenue"]

    def draw(page):
        for row, label in enumerate(labels):
            page.insert_text((60, 100 + 24 * row), label + "." * 8, fontsize=10, fontname="tiro")
            page.insert_text((400, 100 + 24 * row), "11,100", fontsize=10, fontname="tiro")
            page.draw_line((380, 103 + 24 * row), (470, 103 + 24 * row))

    picture(draw, degrees=1, size=(595, 300)).filter(ImageFilter.GaussianBlur(0.8)).save(tmp_path / "a.png")
    (page,) = read_file(tmp_path / "a.png").pages
    assert all(label in page.text for label in labels) and page.text.count("11,100") == 5
    assert not page.has_unread_print
