"""Properties of the number, date and table parsers. The seed is fixed, so a failure repeats."""

import csv
import io
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from pincite.domain.dates import parse_date
from pincite.domain.numbers import decimal_marks, own_scale, parse_cell, parse_local_cell
from pincite.readers.sheets.cell_formats import day_is_first, shown
from pincite.readers.sheets.delimited import read_delimited
from pincite.readers.tables.cells import cell_blocks

AMOUNTS = st.decimals(-(10**12), 10**12, places=2)
DAYS = st.dates(date(1970, 1, 1), date(2069, 12, 31))
CELLS = st.none() | st.decimals(-99999, 99999, places=2)
ROWS = st.integers(1, 12).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width).filter(any), min_size=1, max_size=6)
)


def prop(*strategies):
    return lambda test: seed(20240305)(
        settings(max_examples=120, deadline=None, database=None)(given(*strategies)(test))
    )


def written(number, group, mark, negative="-{}"):
    digits = f"{abs(number):,f}".translate({ord(","): group, ord("."): mark})
    return negative.format(digits) if number < 0 else digits


@prop(
    AMOUNTS,
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("", ","), ("", ".")]),
    st.sampled_from(["-{}", "({})", "{}-", "−{}"]),
    st.sampled_from(["{}", "€{}", "{} €", "CHF {}", "{}%"]),
)
def test_any_way_of_writing_an_amount_reads_back(number, marks, negative, frame):
    text = frame.format(written(number, *marks, negative))
    assert decimal_marks(text) == marks[1]
    assert parse_local_cell(text, marks[1]).number == number


@prop(AMOUNTS, st.sampled_from(["-{}", "({})"]))
def test_english_numbers_read_the_same_either_way(number, negative):
    text = written(number, ",", ".", negative)
    assert parse_cell(text) == parse_local_cell(text, ".")


@prop(st.text("0123456789.,'-() %€万eE+", max_size=14) | st.text(max_size=10))
def test_no_text_crashes_a_parser_or_is_changed_by_it(text):
    assert {parse_cell(text).text, parse_local_cell(text, ",").text, parse_local_cell(text, ".").text} == {text}
    assert parse_date(text) in (None, parse_date(text, True), parse_date(text, False))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 234", 1234),
        ("１２．５", 12.5),
        ("12-", -12),
        ("3.5万", 35_000),
        ("1.57亿元", 157_000_000),
        ("12,34,567", 1234567),
    ],
)
def test_particular_forms(text, value):
    assert parse_local_cell(text, ".").number * (own_scale(text) or 1) == value


@pytest.mark.parametrize("text", ["2024-03-05", "05.03.2024", "1,2,3", "12 34", "8.2.1", "5)", "555-1234"])
def test_what_is_no_number(text):
    assert parse_local_cell(text, ".").number is parse_local_cell(text, ",").number is parse_cell(text).number is None


@prop(
    DAYS,
    st.sampled_from(["yyyy-mm-dd", "dd/mm/yyyy", "m/d/yyyy", "dd.mm.yy", "d-mmm-yy", "mmmm d, yyyy", "yyyy年m月d日"]),
)
def test_a_displayed_date_reads_back(day, code):
    assert parse_date(shown(day, code).text, day_is_first(code)) == day


@prop(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_a_date_of_unknown_order_is_right_or_not_read(day, pattern):
    assert parse_date(day.strftime(pattern)) == (day if day.day > 12 or day.day == day.month else None)


def grid_of(rows, mark):
    header = ["Item", *(f"Column {chr(65 + index)}" for index in range(len(rows[0])))]
    group = "," if mark == "." else "."
    return [
        header,
        *(
            [f"Row {chr(65 + i)}", *("" if n is None else written(n, group, mark) for n in row)]
            for i, row in enumerate(rows)
        ),
    ]


@prop(ROWS, st.sampled_from(",;\t|"), st.sampled_from(".,"))
def test_every_value_of_a_csv_file_keeps_its_cell(rows, separator, mark):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(grid_of(rows, mark))
    (table,) = read_delimited(text.getvalue(), "S").pages[0].tables
    assert [[cell.number for cell in row.cells] for row in table.rows] == rows
    assert table.address(len(rows) - 1, len(rows[0]) - 1) == f"S!{chr(65 + len(rows[0]))}{len(rows) + 1}"


@prop(ROWS)
def test_a_table_with_known_edges_keeps_its_grid(rows):
    (block,) = cell_blocks(grid := grid_of(rows, "."))
    assert block.table.grid() == grid
    assert sum(cell.number or 0 for row in block.table.rows for cell in row.cells) == sum(
        (number for row in rows for number in row if number), Decimal(0)
    )
