from decimal import Decimal

from pincite.domain.documents import Block, Cell, Page, Row, Table
from pincite.service.highlights import Highlights, of_phrase
from pincite.tui.literal import MARKED
from pincite.tui.typesetting import set_page


def table_page(columns, rows):
    rows = tuple(Row(label, tuple(Cell(text, Decimal(1)) for text in cells)) for label, *cells in rows)
    return Page(1, (Block("", "table", table=Table(tuple(columns), rows)),))


def marked(setting):
    return [line.plain[s.start : s.end] for line in setting.lines for s in line.spans if s.style == MARKED]


def test_chinese_rows_align_with_latin_ones_even_when_wrapped():
    page = table_page(["2025年", "2024年"], [["营业收入" * 6, "1,200", "900"], ["Tax [/b]", "35", "1,020"]])
    lines = set_page(page, Highlights(), 37).lines
    assert {line.cell_length for line in lines} == {37}
    assert "".join(line.plain[:11] for line in lines).count("营") == 6
    assert lines[-2].plain.startswith("Tax [/b]") and lines[-2].plain.endswith("35   1,020")


def test_figures_never_wrap_and_the_marked_cell_is_located_in_a_table_wider_than_the_screen():
    page = table_page([str(year) for year in range(2010, 2020)], [["Sales", *(f"1,000,00{n}" for n in range(10))]])
    setting = set_page(page, Highlights(rows={0: {0}}, cell=(0, 0, 8)), 40)
    assert setting.lines[setting.mark.y].plain[setting.mark.x : setting.mark.right] == "1,000,008"
    assert marked(setting) == ["1,000,008"]
    assert setting.headers[0][1][0].plain.split()[8] == "2018"


def test_a_highlight_keeps_its_place_after_control_characters_and_across_lines():
    page = Page(1, (Block("\x1b[2J\u202e[sic]\tThe rent is due on the first day."),))
    setting = set_page(page, of_phrase(page, "rent is due on the"), 20)
    assert " ".join(marked(setting)).split() == "rent is due on the".split()
    assert setting.lines[0].plain.startswith("[2J[sic] The")
