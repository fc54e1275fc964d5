import struct
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter

from pincite.domain.answers import Request
from pincite.domain.errors import UnreadableFileError
from pincite.readers.files import read_file
from pincite.readers.sheets.cell_formats import shown
from tests.conftest import open_pincite
from tests.readers.samples import compound_file, tables_of, write, zipped


def workbook(path, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for area in merged:
        book.worksheets[0].merge_cells(area)
    path.parent.mkdir(exist_ok=True)
    book.save(path)
    return path


def numbers(table):
    return [[cell.number for cell in row.cells] for row in table.rows]


def test_titles_merged_headers_and_several_tables_on_every_sheet(tmp_path):
    budget = [
        *[["Budget (in thousands)"], [], ["Item", 2024, None, 2023], [None, "Plan", "Actual", "Plan", "Actual"]],
        *[["Rent", 10, 12, 9, 8], [], ["Fees", 5, None, None, 4], []],
        *[["Headcount"], ["Team", "Staff", None, "Site", "Desks"], ["Tax", 14, None, "Leeds", 30]],
    ]
    sites = [["Team", "Staff", None, "Site", "Desks"], ["Tax", 14, None, "Leeds", 30], ["Law", 9, None, "York", 12]]
    path = workbook(tmp_path / "a.xlsx", ["A1:E1", "A3:A4", "B3:C3", "D3:E3"], Budget=budget, Empty=[], Sites=sites)
    pages = read_file(path).pages
    first, second = pages[0].tables
    assert first.grid() == [
        ["Item", "2024 Plan", "2024 Actual", "2023 Plan", "2023 Actual"],
        ["Rent", "10", "12", "9", "8"],
        ["Fees", "5", "", "", "4"],
    ]
    assert (first.units, first.address(1, 3), second.title) == ("in thousands", "Budget!E7", "Budget: Headcount")
    assert [(table.corner, table.address(1, 0)) for table in pages[2].tables] == [
        ("Team", "Sites!B3"),
        ("Site", "Sites!E3"),
    ]


def test_a_formula_reads_as_its_saved_value_or_as_missing(tmp_path):
    rows = [["Item", "Cost"], ["Rent", 10], ["Fees", 5], ["Total", "=SUM(B2:B3)"]]
    with xlsxwriter.Workbook(tmp_path / "saved.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
        sheet.write_formula("B4", "=SUM(B2:B3)", None, 15)
    assert numbers(tables_of(tmp_path / "saved.xlsx")[0]) == [[10], [5], [15]]
    content = read_file(workbook(tmp_path / "never.xlsx", Costs=rows))
    assert numbers(content.pages[0].tables[0]) == [[10], [5], [None]]
    assert "no saved value are read as missing: B4 of sheet 1" in content.notices[0]


def test_formulas_that_a_script_saved_as_zero_are_missing(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([["Item", "Cost"], ["Rent", 10], ["Fees", 0], ["Total", "=SUM(B2:B3)"]]):
            sheet.write_row(index, 0, row)
    assert numbers(tables_of(tmp_path / "a.xlsx")[0]) == [[10], [0], [None]]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1256, "0.0%", "12.6%"),
        (0.5, '0" %"', "0.5 %"),
        (0.1 + 0.2, "General", "0.3"),
        (42, "00000", "00042"),
        (date(2024, 3, 5), "dd/mm/yyyy", "05/03/2024"),
        (date(2024, 3, 5), "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 5, 2024"),
        (date(2024, 3, 5), "mmm-yy", "Mar-24"),
        (date(2024, 3, 5), 'yyyy"年"m"月"d"日"', "2024年3月5日"),
        (datetime(2024, 3, 5, 14, 7), "m/d/yyyy h:mm AM/PM", "3/5/2024 2:07 PM"),
        (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
    ],
)
def test_values_as_displayed(value, code, text):
    assert shown(value, code).text == text


def test_an_answer_cites_the_cell(tmp_path):
    rows = [["Costs"], [], ["Item", 2023, 2024], ["Rent", 900, 950], ["Travel", 410, 385], ["Total", 1310, 1335]]
    pincite = open_pincite(tmp_path / "home")
    pincite.add([workbook(tmp_path / "docs/a.xlsx", **{"Head office": rows})], text_only=True)
    answer = pincite.ask(Request("How much was travel in 2024?"))
    assert (answer.value, answer.citations[0].place) == (385, "'Head office'!C5")


def test_xls(tmp_path):
    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def label(row, column, text):
        return record(0x204, struct.pack("<4HB", row, column, 0, len(text), 0) + text.encode())

    def start(kind):
        return record(0x809, struct.pack("<4H2I", 0x600, kind, 0, 1997, 0, 0))

    styles = b"".join(record(0xE0, struct.pack("<3H14x", 0, code, 0)) for code in (0, 10, 14))
    cells = b"".join(label(0, column, text) for column, text in enumerate(["Loan", "Rate", "Due"])) + label(1, 0, "A")
    cells += b"".join(record(0x203, struct.pack("<3Hd", 1, n, n, value)) for n, value in ((1, 0.0425), (2, 45356)))
    head = start(5) + styles
    listing = record(0x85, struct.pack("<IHBB", len(head) + 21, 0, 5, 0) + b"Loans") + record(0x0A)
    (table,) = tables_of(write(tmp_path / "a.xls", head + listing + start(0x10) + cells + record(0x0A)))
    assert (table.grid()[1], table.address(0, 0)) == (["A", "4.25%", "2024-03-05"], "Loans!B2")


def test_ods(tmp_path):
    def cell(text, attributes=""):
        return f"<table:table-cell {attributes}>{text and f'<text:p>{text}</text:p>'}</table:table-cell>"

    rows = [
        cell("Loan") + cell("Sum") + cell("Rate") + cell("Fee") + cell("", 'table:number-columns-repeated="16000"'),
        cell("A")
        + cell("1.234,50", 'office:value-type="float" office:value="1234.5"')
        + cell("4,25 %", 'office:value-type="percentage" office:value="0.0425"')
        + cell("", 'table:formula="of:=SUM([.B2])"'),
    ]
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body += f'<table:table-row table:number-rows-repeated="1000000">{cell("")}</table:table-row>'
    table = f'<table:table table:name="Loans">{body}</table:table>'
    xml = f"<office:document-content {spaces}>{table}</office:document-content>"
    content = read_file(write(tmp_path / "a.ods", zipped({"content.xml": xml})))
    assert numbers(content.pages[0].tables[0]) == [[Decimal("1234.5"), Decimal("4.25"), None]]
    assert "D2" in content.notices[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('Name,Sum\nMüller,"1,234.56"\nCafé,(12)\n', "utf-8-sig"),
        ("Name;Sum\r\nMüller;1.234,56\r\nCafé;12-\r\n", "cp1252"),
        ("Name\tSum\rMüller\t1 234,56\rCafé\t-12\r", "utf-16"),
        ("Name\tSum\nMüller\t1234.56\nCafé\t-12", "utf-16-le"),
        ("sep=|\nExport of 3 May\n\nName|Sum\nMüller|1'234.56\n\nCafé|−12\n", "utf-8"),
    ],
)
def test_encodings_separators_and_decimal_marks(tmp_path, text, encoding):
    (table,) = tables_of(write(tmp_path / "a.csv", text.encode(encoding)))
    assert (table.columns, [row.label for row in table.rows]) == (("Sum",), ["Müller", "Café"])
    assert numbers(table) == [[Decimal("1234.56")], [-12]]


def test_chinese_in_its_windows_encoding(tmp_path):
    (table,) = tables_of(write(tmp_path / "a.csv", "项目,金额\n违约金,3.5万\n合同总价,2亿\n".encode("gbk")))
    assert (table.rows[0].label, numbers(table)) == ("违约金", [[Decimal("3.5")], [2]])


def test_true_ambiguity_gets_a_message_and_no_guess(tmp_path):
    content = read_file(write(tmp_path / "a.csv", "Day;Sum\n01/02/2024;1.234\n03/04/2024;15\n"))
    assert numbers(content.pages[0].tables[0]) == [[None], [15]]
    assert [notice[:31] for notice in content.notices] == [
        "Column B has ambiguous numbers:",
        "Column A has ambiguous dates: d",
    ]
    content = read_file(write(tmp_path / "a.csv", "Day;Sum\n01/02/2024;1.234\n13/04/2024;1,5\n"))
    assert (numbers(content.pages[0].tables[0]), content.notices) == ([[1234], [Decimal("1.5")]], ())


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.csv", 'a,b\n1,"2\n3,4\n', "quotation mark in row 2 is never closed"),
        ("a.xlsx", compound_file({"EncryptedPackage": b"x"}), "it is encrypted"),
        ("a.xlsx", "not a workbook", "damaged"),
    ],
)
def test_refusals_name_the_cause(tmp_path, name, data, reason):
    with pytest.raises(UnreadableFileError, match=reason):
        read_file(write(tmp_path / name, data))


def test_a_lone_period_above_the_header_belongs_to_the_whole_table(tmp_path):
    rows = [[None, None, "June 2023"], ["In millions of CHF", "Sales", "Profit"], ["Europe", 9467, 1570]]
    (table,) = tables_of(workbook(tmp_path / "a.xlsx", Zones=rows))
    assert (table.title, table.columns) == ("Zones: June 2023", ("Sales", "Profit"))
    assert (table.units, table.currency) == ("In millions of CHF", "CHF")
