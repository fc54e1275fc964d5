"""What a PDF shows, where its bare text says something else."""

import pymupdf
import pytest

from pincite.domain.errors import UnreadableFileError
from pincite.readers.files import read_file
from tests.readers.samples import STATEMENT, pdf, scanned, statement, tables_of, text_of, write

GRID = [list(row) for row in STATEMENT]


def lines(*texts, left=30, step=16):
    def draw(page):
        for place, text in enumerate(texts):
            page.insert_text((left, 30 + step * place), text, fontsize=10)

    return draw


def read(tmp_path, *drawings, size=(420, 200)):
    def draw(page):
        for drawing in drawings:
            drawing(page)

    return read_file(write(tmp_path / "a.pdf", pdf(draw, size=size)))


def figures(content):
    return {row.label: [cell.number for cell in row.cells] for row in content.pages[0].tables[0].rows}


def in_one_path(page, box):
    shape = page.new_shape()
    shape.draw_line((box.x0, box.y0 + 7.6), (box.x1, box.y0 + 7.6))
    shape.draw_line((30, 150), (90, 150))
    shape.finish(width=0.6, closePath=False)
    shape.commit()


STRIKES = {
    "path": in_one_path,
    "line": lambda page, box: page.draw_line((box.x0, box.y0 + 7.6), (box.x1, box.y0 + 7.6), width=0.6),
    "bar": lambda page, box: page.draw_rect((box.x0, box.y0 + 7.3, box.x1, box.y0 + 7.9), color=None, fill=(1, 0, 0)),
    "annotation": lambda page, box: page.add_strikeout_annot(box),
}


@pytest.mark.parametrize("strike", STRIKES.values(), ids=STRIKES)
def test_struck_text_is_left_out_with_a_notice(tmp_path, strike):
    def mark(page):
        for words in ("not ", "100,000"):
            strike(page, page.search_for(words)[0])
        under = page.search_for("refund")[0]
        page.draw_line((under.x0, under.y1 - 1.5), (under.x1, under.y1 - 1.5))

    content = read(tmp_path, lines("The Seller shall not refund up to $100,000400,000 a year."), mark)
    assert content.pages[0].text == "The Seller shall refund up to $400,000 a year."
    assert content.notices == ("Struck-through text is left out on page 1.",)


def test_words_typed_across_the_line_of_a_form_are_not_struck(tmp_path):
    content = read(tmp_path, lines("Jo Tenant", left=100), lambda page: page.draw_line((30, 27), (400, 27)))
    assert (content.pages[0].text, content.notices) == ("Jo Tenant", ())


@pytest.mark.parametrize("gap", [0, 2.5])
def test_a_raised_mark_is_not_a_digit(tmp_path, gap):
    content = read(tmp_path, statement, lambda page: page.insert_text((300 + gap, 84), "2", fontsize=6))
    assert content.pages[0].tables[0].grid()[1] == ["Revenue", "48,210(2)", "44,975"]
    assert figures(content)["Revenue"] == [48210, 44975]


def test_marks_in_prose_and_on_labels(tmp_path):
    html = "<p>Fees rose to $47<sup>3</sup> for 900 m<sup>2</sup> on the 1<sup>st</sup> floor.</p>"
    content = read(tmp_path, lambda page: page.insert_htmlbox(page.rect, html))
    assert content.pages[0].text == "Fees rose to $47(3) for 900 m² on the 1st floor."


OVERLAYS = {
    "diagonal": lambda page: page.insert_text(
        (200, 170), "COPY 7", fontsize=40, morph=(pymupdf.Point(200, 170), pymupdf.Matrix(35)), fill_opacity=0.3
    ),
    "level": lambda page: page.insert_text((200, 120), "COPY 7", fontsize=48, color=(0.8, 0.8, 0.8)),
    "stamp": lambda page: page.insert_text((170, 106), "COPY 7", fontsize=17, color=(0.9, 0, 0)),
    "sideways": lambda page: page.insert_text((405, 120), "COPY 7", fontsize=9, rotate=90),
    "text box": lambda page: page.add_freetext_annot((262, 95, 340, 112), "COPY 7", fontsize=10),
}


@pytest.mark.parametrize("overlay", OVERLAYS.values(), ids=OVERLAYS)
def test_what_is_printed_over_a_table_stays_out_of_it(tmp_path, overlay):
    (page,) = read(tmp_path, statement, overlay).pages
    assert page.tables[0].grid() == GRID
    assert (page.blocks[-1].text, page.blocks[-1].kind) == ("COPY 7", "margin")


def test_a_sideways_page_number_is_no_cell(tmp_path):
    content = read(tmp_path, statement, lambda page: page.insert_text((405, 104), "17", fontsize=9, rotate=270))
    assert content.pages[0].tables[0].grid() == GRID


PLEADING = [
    "The Claimant delivered the goods on time and",
    "the Defendant accepted them without making any",
    "complaint, but it has paid only the sum of",
    "$4,100 and refuses to pay the rest within",
    "thirty days as the parties had agreed in",
    "writing before the first of the deliveries was",
    "made to the warehouse of the Defendant at",
    "the port, where the goods have remained since",
    "the spring of that year and are now of",
    "little value to anyone who might wish to",
    "buy them from the Defendant or from any",
    "receiver who may be appointed over all of",
    "its assets and undertaking by this court or",
    "by any other court that has the power",
    "to do so.",
]


@pytest.mark.parametrize(("left", "every"), [(10, 1), (400, 1), (10, 5)])
def test_line_numbers_stay_out_of_sentences(tmp_path, left, every):
    numbers = [str(number) * (number % every == 0) for number in range(1, 16)]
    content = read(tmp_path, lines(*PLEADING, left=50), lines(*numbers, left=left), size=(420, 300))
    assert content.pages[0].text == " ".join(PLEADING)


def test_line_numbers_in_plain_text_go_but_numbered_rows_and_items_stay(tmp_path):
    numbered = "\n".join(f"{number:2}   {line}" for number, line in enumerate(PLEADING, 1))
    assert text_of(write(tmp_path / "a.txt", numbered)) == " ".join(PLEADING)
    rows = "\n".join(f"{number}    box of {number} large brass screws    {number}0.50" for number in range(1, 9))
    assert [row.label for row in tables_of(write(tmp_path / "b.txt", rows))[0].rows] == list("12345678")
    items = "\n".join(f"{number}   The Tenant shall keep clause {number}." for number in range(1, 9))
    assert "7 The Tenant" in text_of(write(tmp_path / "c.txt", items))


def test_words_cut_by_a_line_break(tmp_path):
    broken = [
        "A royalty-",
        "free and non-",
        "transferable right, with pre-",
        "and post-sale reim-",
        "bursement by Zorv-",
    ]
    text = read(tmp_path, lines(*broken, "ath, meaning Zorvath.")).pages[0].text
    assert text == (
        "A royalty-free and non-transferable right, with pre- and post-sale reimbursement by Zorvath, meaning Zorvath."
    )


def test_a_figure_set_in_pieces_is_one_figure(tmp_path):
    def total(page):
        page.insert_text((30, 168), "Total", fontsize=10)
        page.insert_text((258, 168), "11,062. 6", fontsize=10, fontname="hebo")
        page.insert_text((345, 168), "980. 25", fontsize=10, fontname="hebo")

    assert [str(number) for number in figures(read(tmp_path, statement, total))["Total"]] == ["11062.6", "980.25"]
    assert "2024. 6 staff" in read(tmp_path, lines("It closed in 2024. 6 staff left.")).pages[0].text


@pytest.mark.parametrize("text", ["הדייר ישלם 4,200 שקלים לחברת Acme Holdings בכל חודש.", "يدفع سعيد 500 دينار"])
def test_right_to_left_text_is_in_reading_order(tmp_path, text):
    content = read(tmp_path, lambda page: page.insert_htmlbox(page.rect, f'<p dir="rtl">{text}</p>'))
    assert content.pages[0].text == text


def test_a_right_to_left_table_has_its_labels_first(tmp_path):
    rows = [["", "2024", "2023"], ["סך הכנסות", "1,200", "900"], ["רווח נקי", "300", "250"]]

    def draw(page):
        for line, row in enumerate(rows):
            for column, text in enumerate(row):
                box = pymupdf.Rect(300 - 110 * column, 30 + 18 * line, 400 - 110 * column, 60 + 18 * line)
                page.insert_htmlbox(box, f'<div style="text-align:right">{text}</div>')

    assert read(tmp_path, draw).pages[0].tables[0].grid() == rows


def test_symbol_fonts(tmp_path):
    def draw(page):
        page.insert_text((30, 50), "Floor")
        page.insert_text((60, 50), "\xa3 -", fontname="symb")
        page.insert_text((75, 50), "0.25%")
        page.insert_text((30, 80), "4", fontname="zadb")
        page.insert_text((44, 80), "Agreed")

    assert read(tmp_path, draw).pages[0].text.replace(" ", "") == "Floor≤−0.25%\n✓Agreed"


def test_tick_boxes_choices_and_comments(tmp_path):
    def add(page, kind, area, value, **more):
        field = pymupdf.Widget()
        field.field_type, field.field_name, field.field_value, field.rect = kind, str(area), value, pymupdf.Rect(area)
        vars(field).update(more)
        page.add_widget(field)

    def draw(page):
        add(page, pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (30, 21, 41, 32), False)
        add(page, pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (30, 51, 41, 62), True)
        add(page, pymupdf.PDF_WIDGET_TYPE_LISTBOX, (30, 100, 120, 150), "High", choice_values=["Low", "High"])
        page.add_text_annot((300, 50), "Ask about the deposit.").set_info(title="Ann")

    text = read(tmp_path, lines("Owner", "Tenant", left=48, step=30), draw).pages[0].text
    assert text.split("\n") == ["☐ Owner", "☒ Tenant", "Comment by Ann: Ask about the deposit.", "High"]


def test_the_tick_boxes_of_a_flattened_form(tmp_path):
    def draw(page):
        page.draw_rect((30, 21, 40, 31))
        page.draw_rect((30, 51, 40, 61))
        page.draw_polyline([(32, 56), (34, 59), (38, 53)])

    assert read(tmp_path, lines("Owner", "Tenant", left=48, step=30), draw).pages[0].text == "☐ Owner\n☒ Tenant"


def test_a_scan_under_a_long_legend_is_read_too(tmp_path):
    def body(page):
        page.insert_text((30, 100), "The borrower owes 5,300 dollars.")

    def legend(page):
        for line in range(3):
            page.insert_text(
                (20, 175 + 8 * line), "Confidential and subject to the order in this action " * 2, fontsize=6
            )

    text = read(tmp_path, scanned(body), legend).pages[0].text
    assert text.startswith("The borrower owes 5,300 dollars.\nConfidential and subject")


def test_a_file_that_lost_only_its_index_is_read(tmp_path):
    whole = pdf("First page.", "Second page.")
    content = read_file(write(tmp_path / "a.pdf", whole[: whole.rindex(b"\nxref") + 40]))
    assert [page.text for page in content.pages] == ["First page.", "Second page."]
    assert "repaired" in content.notices[0]
    for end in (whole.rindex(b"endstream") - 20, whole.rindex(b"endobj", 0, whole.rindex(b"stream")) + 6):
        with pytest.raises(UnreadableFileError, match="cut short"):
            read_file(write(tmp_path / "b.pdf", whole[:end]))
