from decimal import Decimal

import pytest

from demo.typesetting import Pdf
from pincite.domain.numbers import parse_cell
from pincite.readers.files import read_file
from pincite.readers.tables.grids import grid_blocks


def tables_of(path):
    return [table for page in read_file(path).pages for table in page.tables]


def row(table, label):
    return next(row for row in table.rows if row.label == label)


def numbers(table, label):
    return [cell.number for cell in row(table, label).cells]


@pytest.fixture(scope="module")
def report(demo_folder):
    return tables_of(demo_folder / "finance" / "annual-report-2025.pdf")


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("(1,577)", "-1577", ""),
        ("$(1,577.5)", "-1577.5", "USD"),
        ("($12)", "-12", "USD"),
        ("−4", "-4", ""),
        ("(3.2)%", "-3.2", "%"),
        ("—", "0", ""),
        ("€ 12 (a)", "12", "EUR"),
        ("1,200*", "1200", ""),
    ],
)
def test_a_cell_is_typed(text, number, unit):
    assert (parse_cell(text).number, parse_cell(text).unit) == (Decimal(number), unit)


@pytest.mark.parametrize("text", ["Q4 2019", "F19", "n/a", "5 - 40", "12)", "2021-2022"])
def test_what_is_not_one_number_has_none(text):
    assert parse_cell(text).number is None


def test_statements_are_recognised_with_their_scale(report):
    assert [table.statement for table in report] == ["income", "balance", "cash_flow", ""]
    assert report[0].units == "In millions, except per share amounts"
    assert report[0].currency == "USD"


def test_a_spanning_header_reaches_each_column(report):
    assert report[0].columns == tuple(f"Years ended December 31, {year}" for year in (2025, 2024, 2023))


def test_signs_brackets_and_dashes_stay_in_their_columns(report):
    assert numbers(report[0], "Net sales") == [2480, 2215, 2090]
    assert numbers(report[0], "Interest expense") == [-38, -41, -44]
    assert numbers(report[0], "Impairment of goodwill") == [0, 24, 0]


def test_a_wrapped_label_is_one_row(report):
    assert numbers(report[2], "Purchases of property, plant and equipment") == [-187, -143, -131]


def test_a_row_knows_its_heading_until_the_indent_ends(report):
    assert row(report[0], "Diluted").parents == ("Earnings per share",)
    assert row(report[0], "Operating income").parents == ()


def test_a_footnote_mark_is_not_part_of_the_label(report):
    assert numbers(report[3], "Services") == [425, 310]


def test_a_cell_knows_its_box(report):
    left, top, right, bottom = row(report[0], "Net sales").cells[2].box
    assert right == pytest.approx(552, abs=1) and left < right and top < bottom


def test_a_table_continues_on_the_next_page(tmp_path):
    pdf = Pdf()
    pdf.heading("Fees by port")
    pdf.paragraph("(in thousands)")
    pdf.table([["", "2025", "2024"], ["Arden", "$10", "$9"], ["Brill", "20", "19"]])
    pdf.new_page()
    pdf.table([["Corve", "30", "29"], ["Dunlin", "", "39"], ["Total", "$60", "$96"]])
    pdf.save(tmp_path / "fees.pdf")
    second = tables_of(tmp_path / "fees.pdf")[1]
    assert (second.columns, second.units) == (("2025", "2024"), "in thousands")
    assert numbers(second, "Dunlin") == [None, 39]


def test_prose_with_numbers_is_not_a_table(demo_folder):
    assert tables_of(demo_folder / "contracts" / "supply-agreement.pdf") == []


def test_html_spans_and_split_signs(tmp_path):
    path = tmp_path / "t.html"
    path.write_text(
        "<table><tr><td></td><td colspan=3>2025</td><td colspan=3>2024</td></tr>"
        "<tr><td>Loss<sup>1</sup></td><td>$</td><td>(12</td><td>)</td><td>$</td><td>7<sup>2</sup></td><td></td></tr></table>"
    )
    (table,) = tables_of(path)
    assert table.columns == ("2025", "2024")
    assert numbers(table, "Loss") == [-12, 7]


def test_a_grid_whose_spans_were_lost_shares_its_headers_out():
    grid = [["", "2025", "", "2024", ""], ["", "Sales", "Share", "Sales", "Share"], ["East", "5", "50%", "4", "40%"]]
    assert grid_blocks(grid)[0].table.columns == ("2025 Sales", "2025 Share", "2024 Sales", "2024 Share")
