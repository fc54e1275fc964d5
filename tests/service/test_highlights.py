from pincite.domain.answers import CellReference, Citation
from pincite.domain.documents import Block, Cell, Page, Row, Table
from pincite.service.highlights import of_citation

ROWS = (Row("Total", (Cell("5", box=(1, 1, 2, 2)),)), Row("Total", (Cell("9", box=(1, 3, 2, 4)),)))
PAGE = Page(
    1,
    (
        Block("Leave", "heading"),
        Block("Staff get  27 days. Leave may be carried over.", box=(0, 0, 9, 9)),
        Block("", "table", table=Table(("2025",), ROWS)),
    ),
)
TOTAL = CellReference("Total", "2025")


def test_of_two_rows_with_one_label_the_box_or_the_quotation_decides():
    assert of_citation(PAGE, Citation("a", 1, None, TOTAL, (1, 3, 2, 4))).cell == (2, 1, 0)
    assert of_citation(PAGE, Citation("a", 1, "Total | 9", TOTAL)).boxes(PAGE) == [(1, 3, 2, 4)]


def test_a_quotation_is_found_across_blocks_whatever_its_spacing():
    assert of_citation(PAGE, Citation("a", 1, "Leave\nStaff get 27 days.")).spans == {0: [(0, 5)], 1: [(0, 19)]}


def test_a_quoted_row_is_marked_whole():
    assert of_citation(PAGE, Citation("a", 1, "Total | 9")).rows == {2: {1}}


def test_without_a_quotation_the_box_marks_its_paragraph():
    assert list(of_citation(PAGE, Citation("a", 1, box=(0, 0, 9, 9))).spans) == [1]


def test_words_that_are_not_on_the_page_mark_nothing():
    assert not of_citation(PAGE, Citation("a", 1, "Staff get 30 days of leave."))
