"""Number formats, struck cells, and the rows of a ledger that are no entries."""

import zipfile
from decimal import Decimal

import pytest
import xlsxwriter

from pincite.readers.files import read_file
from pincite.readers.notices import STRUCK_TEXT
from pincite.readers.sheets.cell_formats import shown
from tests.readers.samples import tables_of, write, zipped


@pytest.mark.parametrize(
    ("value", "code", "text", "unit"),
    [
        (2480000, "#,##0,", "2480", ""),
        (2480000, '0.0,,"m"', "2.48 million", ""),
        (2026, '0"F"', "2026F", ""),
        (4.2, '0.0"x"', "4.2x", ""),
        (90, "[$R$-416] #,##0.00", "90", "BRL"),
        (90, "[$$-1009]#,##0", "90", "CAD"),
        (90, '"CA$"#,##0', "90", "CAD"),
        (-90, "#,##0;(#,##0)", "-90", ""),
        (42, "00000", "00042", ""),
    ],
)
def test_a_format_changes_what_a_number_says(value, code, text, unit):
    cell = shown(value, code)
    assert (cell.text, cell.unit) == (text, unit)


@pytest.fixture
def budget(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet, struck = book.add_worksheet("Plan"), book.add_format({"font_strikeout": True})
        sheet.write_column(0, 0, ["Item", "Rent", "Fees", "Travel"])
        sheet.write_row(0, 1, [2024, 2025])
        sheet.write(1, 1, 2480000, book.add_format({"num_format": "#,##0,"}))
        sheet.write(1, 2, 77, struck)
        sheet.write_rich_string(2, 1, "62", book.add_format({"font_script": 1}), "1")
        sheet.write_rich_string(2, 2, struck, "30", "45")
        sheet.write_row(3, 1, [8, 9])
        sheet.write_comment(3, 1, "Rail only", {"author": "Ana"})
    return tmp_path / "a.xlsx"


def test_struck_raised_and_scaled_cells(budget):
    content = read_file(budget)
    rows = content.pages[0].tables[0].grid()[1:3]
    assert rows == [["Rent", "2480 thousand", ""], ["Fees", "62(1)", "45"]]
    assert content.notices == (STRUCK_TEXT,)
    assert content.pages[0].text.endswith("Comment on B4 by Ana: Rail only")


def test_a_strict_workbook_reads_like_the_usual_one(budget):
    def strict(xml):
        for name in (b"spreadsheetml", b"officeDocument"):
            xml = xml.replace(b"schemas.openxmlformats.org/%s/2006" % name, b"purl.oclc.org/ooxml/%s" % name)
        return xml

    with zipfile.ZipFile(budget) as usual:
        data = zipped({name: strict(usual.read(name)) for name in usual.namelist()})
    assert tables_of(write(budget.with_name("strict.xlsx"), data)) == tables_of(budget)


MARCH = ["2024-03-04,Oak,120.50", "2024-03-09,Elm,75.25", "2024-03-20,Ash,310.00"]
APRIL = ["2024-04-02,Elm,44.10", "2024-04-11,Oak,19.90", "2024-04-25,Ash,230.00"]
LEDGERS = {
    "no label": [*MARCH, *APRIL, ",,799.75"],
    "an unknown word": [*MARCH, "2024-03-31,Yhteensä,505.75", *APRIL, "2024-04-30,Yhteensä,294.00"],
    "carried forward": [*MARCH, ",Übertrag,505.75", ",Übertrag,505.75", *APRIL, ",Endbetrag,799.75"],
    "subtotals and a total": [*MARCH, ",,505.75", *APRIL, ",,294.00", ",,799.75"],
    "totals above their rows": [",March,505.75", *MARCH, ",April,294.00", *APRIL],
    "equal entries in turn": [*["2024-03-01,Oak,100", "2024-03-02,Elm,100"] * 3, "2024-03-03,Ash,199.75", ",,799.75"],
    "a supplier called Total": [*MARCH, "2024-04-01,Total Energies,294.00"],
    "an entry that equals those before it": [
        "2024-03-01,Oak,10",
        "2024-03-02,Elm,20",
        "2024-03-03,Ash,30",
        "2024-03-04,Oak,739.75",
    ],
}


@pytest.mark.parametrize("kind", LEDGERS)
def test_totals_are_told_from_entries(tmp_path, kind):
    (table,) = tables_of(write(tmp_path / "a.csv", "\n".join(["Date,Vendor,Amount", *LEDGERS[kind]])))
    assert sum(row.cells[1].number for row in table.rows if not row.is_total) == Decimal("799.75")
    assert table.adds_up


def test_a_formula_makes_a_total(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([["Vendor", "Amount"], ["Oak", 5], ["Elm", 7], ["All", 0], ["Ash", 12]]):
            sheet.write_row(line, 0, row)
        sheet.write_formula("B4", "=SUM(B2:B3)", None, 12)
    assert [row.label for row in tables_of(tmp_path / "a.xlsx")[0].rows if row.is_total] == ["All"]


def test_a_name_given_once_covers_its_group_but_a_remark_does_not(tmp_path):
    lines = [
        "Vendor,Date,Memo,Amount",
        "Oak,2024-03-01,Late,5",
        ",2024-03-02,,7",
        "Elm,2024-03-03,,9",
        ",2024-03-04,,4",
    ]
    content = read_file(write(tmp_path / "a.csv", "\n".join(lines)))
    rows = content.pages[0].tables[0].rows
    assert [(row.label, row.cells[1].text) for row in rows] == [("Oak", "Late"), ("Oak", ""), ("Elm", ""), ("Elm", "")]
    assert content.notices == ("Sheet 1: blank cells in column A take the name given above them.",)


@pytest.mark.parametrize("count", [6, 9, 14])
def test_equal_entries_under_one_total_are_all_counted(tmp_path, count):
    lines = [f"2024-03-{day + 10},{('Oak', 'Elm')[day % 2]},40" for day in range(count)]
    (table,) = tables_of(write(tmp_path / "a.csv", "\n".join(["Date,Vendor,Amount", *lines, f",,{40 * count}"])))
    assert [row.is_total for row in table.rows] == [False] * count + [True]


def test_dates_that_lost_their_format_get_a_notice(tmp_path):
    (notice,) = read_file(write(tmp_path / "a.csv", "Date,Paid to date\n45355,45000\n45370,46000")).notices
    assert notice.startswith("Column A shows its dates as numbers")


def test_struck_and_raised_text_in_ods(tmp_path):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    looks = ['text-line-through-type="single"', 'text-line-through-style="solid"', 'text-position="33% 58%"']
    styles = "".join(
        f'<style:style style:name="T{n}"><style:text-properties style:{look}/></style:style>'
        for n, look in enumerate(looks)
    )
    spans = [f'<text:span text:style-name="T{n}">{n}</text:span>' for n in range(3)]
    cell = f"<table:table-cell><text:p>Pay {spans[0]}{spans[1]}45{spans[2]}</text:p></table:table-cell>"
    table = f'<table:table table:name="A"><table:table-row>{cell}</table:table-row></table:table>'
    body = f"<office:automatic-styles>{styles}</office:automatic-styles>{table}"
    xml = f"<office:document {spaces}>{body}</office:document>"
    content = read_file(write(tmp_path / "a.ods", zipped({"content.xml": xml})))
    assert (content.pages[0].text, content.notices) == ("A\nPay 45(2)", (STRUCK_TEXT,))
