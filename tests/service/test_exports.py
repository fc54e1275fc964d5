import io
from datetime import date
from decimal import Decimal

import docx
import openpyxl
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.documents import Cell, Row, Table
from pincite.domain.errors import DeniedError, UsageError
from pincite.service.exports import answers as exports
from pincite.service.exports.memos import Memo, markdown_memo, word_memo
from pincite.service.exports.sheets import answer_workbook, tables_workbook
from tests.tui.answers import CALCULATED, DECLINED, QUOTED, REPORT


def memo_of(answer):
    return Memo([answer], "Ann Lee", "Audit", date(2025, 3, 1))


def test_a_memo_holds_the_quotations_the_calculation_and_the_trace():
    paragraphs = [paragraph.text for paragraph in docx.Document(io.BytesIO(word_memo(memo_of(CALCULATED)))).paragraphs]
    assert "Total assets | $2,590 | $2,407" in paragraphs
    assert "percent(297, avg(2407, 2590)) = 11.887132" in paragraphs
    assert "total assets 2024: 2,407 USD millions [2]" in paragraphs
    assert CALCULATED.trace in paragraphs[-1]


def test_a_memo_of_a_declined_answer_says_so():
    memo = markdown_memo(memo_of(DECLINED["budget"])).decode()
    assert "## Out of budget" in memo and "## Missing\n\n- Still open: the payment term" in memo


@pytest.mark.parametrize(
    "quote", ["![x](y.png) [1](z) <img src=x> *a* `b` &amp;", "# Heading", "12. A clause", "[1]: elsewhere", "- item"]
)
def test_a_quotation_stays_plain_text_in_markdown(quote):
    memo = markdown_memo(memo_of(replace(QUOTED, citations=(Citation("a.pdf", 1, quote + "\x1b\u202e"),)))).decode()
    tokens = MarkdownIt().parse(memo)
    start = next(index for index, token in enumerate(tokens) if token.type == "blockquote_open")
    assert tokens[start + 1].type == "paragraph_open"
    assert [(child.type, child.content) for child in tokens[start + 2].children] == [("text", quote)]


def test_text_in_a_workbook_is_never_a_formula_and_figures_are_numbers():
    cells = (Cell("(12)", Decimal(-12)), Cell("4.5%", Decimal("4.5"), "%"), Cell("=1+1\x00"))
    table = Table(("=A1", "b", "c"), (Row("@SUM(A1)", cells),))
    sheet = openpyxl.load_workbook(io.BytesIO(tables_workbook("a.pdf", 3, [table]))).active
    assert [cell.value for cell in sheet[4]] == ["@SUM(A1)", -12, 0.045, "=1+1"]
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    assert sheet["D4"].quotePrefix


def test_a_calculation_is_saved_with_its_operands_and_their_cells():
    workbook = openpyxl.load_workbook(io.BytesIO(answer_workbook(CALCULATED, {})))
    assert ("total assets 2024", 2407, "USD millions", "[2]") in workbook["Answer"].values
    assert list(workbook["Sources"].values)[2][:5] == ("[2]", REPORT, 3, "Total assets", "December 31, 2024")


def test_every_kind_of_export_needs_the_right(pincite, demo_home, tmp_path):
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("\np, admin, library/finance/**, export, deny\n")
    out = tmp_path / "out"
    out.mkdir()
    with pytest.raises(DeniedError):
        exports.save_answer(pincite, CALCULATED, out / "a.docx")
    with pytest.raises(DeniedError):
        exports.save_tables(pincite, REPORT, 2, out / "a.xlsx")
    with pytest.raises(DeniedError):
        exports.save_page_image(pincite, CALCULATED.citations[0], out / "a.png")
    with pytest.raises(DeniedError):
        exports.for_clipboard(pincite, CALCULATED)
    assert not list(out.iterdir())


@pytest.mark.parametrize(("name", "message"), [("a.pdf", "must end in"), ("gone/a.md", "cannot be written")])
def test_a_bad_destination_is_explained(pincite, tmp_path, name, message):
    with pytest.raises(UsageError, match=message):
        exports.save_answer(pincite, QUOTED, tmp_path / name)
