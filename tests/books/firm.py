"""The books of a fictional firm, with the entries that they were made from."""

import random
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from openpyxl import Workbook

from tests.readers.samples import pdf, write

VENDORS = {"Acme Ltd": "Live", "Acme Freight": "Live", "Total Energies": "Blocked", "Birch & Co": "Live"}
VENDORS |= {"Müller": "Blocked", "Müller GmbH": "Live", "Yarrow plc": "Live"}
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
BANK = [("Rent", -900), ("Oak Homes 7710", 4200), ("Acme B-1001", -1200), ("Fee", -15), ("Elm Ltd 7711", 310)] * 2


class Entry(NamedTuple):
    day: date
    invoice: str
    vendor: str
    account: int
    region: str
    net: Decimal
    paid: date | None

    @property
    def gross(self):
        return self.net * Decimal("1.2")


def _entries():
    chance = random.Random(6)
    for number in range(450):
        day = date(2023, 1, 1) + timedelta(number * 600 // 450)
        who = chance.choice([*VENDORS]), chance.choice([4000, 4100, 6200]), chance.choice(["North", "South", "East"])
        paid = day + timedelta(25) if chance.random() < 0.8 else None
        yield Entry(day, f"INV-2024-{number:04}", *who, Decimal(chance.randrange(-500, 90000)) / 10, paid)


ENTRIES = [*_entries()]
ENTRIES.append(ENTRIES[-3]._replace(day=ENTRIES[-1].day))


def invoice(number, net, supplier="Acme Ltd"):
    """Some labels stand above their values, and some beside them."""

    def draw(page):
        page.insert_text((30, 30), supplier, fontname="hebo", fontsize=14)
        page.insert_text((300, 30), "INVOICE", fontname="hebo", fontsize=14)
        for x, label, value in (
            (30, "Invoice No", number),
            (150, "Date", "3 January 2023"),
            (270, "Bill To", "Us Ltd"),
        ):
            page.insert_text((x, 60), label, fontname="hebo", fontsize=8)
            page.insert_text((x, 72), value, fontsize=10)
        for y, label, share in ((120, "Subtotal", "1"), (136, "VAT 20%", "0.2"), (152, "Total due", "1.2")):
            page.insert_text((220, y), label, fontname="hebo", fontsize=9)
            page.insert_text((320, y), f"£{net * Decimal(share):,.2f}", fontsize=10)
        page.insert_text((30, 185), "Total due £1.00", color=(1, 1, 1))

    return pdf(draw)


def _statement_page(first, last):
    def draw(page):
        balance = 1000 + sum(amount for _, amount in BANK[:first])
        rows = [
            ("Date", "Details", "Out", "In", "Balance"),
            (f"0{first + 1} May 2024", "Brought forward", 0, 0, balance),
        ]
        for day, (details, amount) in enumerate(BANK[first:last], first + 1):
            rows.append((f"{day:02} May 2024", details, max(-amount, 0), max(amount, 0), balance := balance + amount))
        page.insert_text((30, 20), "Bank statement, 1 May 2024 to 31 May 2024", fontsize=11)
        for line, row in enumerate(rows):
            for x, cell in zip((30, 105, 230, 290, 350), row, strict=True):
                text = cell if isinstance(cell, str) else f"{cell:8,.2f}" * bool(cell)
                page.insert_text((x, 70 + 14 * line), text, fontname="cour", fontsize=8)

    return draw


def _budget(path):
    workbook = Workbook()
    sheets = {"Budget": (12, 1000, 100, 300), "Actual": (10, 1100, 130, 290)}
    for name, (count, sales, freight, wages) in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.append([f"{name} 2024 (£)"])
        sheet.append(["Line", *(f"{month}-24" for month in MONTHS[:count])])
        for line, base in (("Sales", sales), ("Freight", freight), ("Wages", wages)):
            sheet.append([line, *(base + month for month in range(count))])
    workbook.remove(workbook.worksheets[0])
    workbook.save(path)


def write_books(folder):
    lines = ["Date;Invoice;Vendor;Account;Region;Net;VAT;Gross;Status;Paid on"]
    for e in ENTRIES:
        amounts = ";".join(f"{amount:.2f}".replace(".", ",") for amount in (e.net, e.gross - e.net, e.gross))
        status = f"Paid;{e.paid:%d.%m.%Y}" if e.paid else "Open;"
        lines.append(f"{e.day:%d.%m.%Y};{e.invoice};{e.vendor};{e.account};{e.region};{amounts};{status}")
    write(folder / "payables.csv", "\n".join([*lines, "Total;;;;;999999,00;;;;"]))
    write(folder / "vendors.csv", "\n".join(["Name,Standing", *(",".join(pair) for pair in VENDORS.items())]))
    write(folder / "statement.pdf", pdf(_statement_page(0, 6), _statement_page(6, 10)))
    _budget(folder / "plan.xlsx")
    for number, extra in ((0, 0), (1, 360)):
        entry = ENTRIES[number]
        write(folder / f"invoices/{number}.pdf", invoice(entry.invoice, entry.net + extra, entry.vendor))
    write(folder / "invoices/2.pdf", invoice("X-9", Decimal(50)))
    memo = """# Memo to the board

Sales in March 2024 were £1.1k and freight was £123. Wages in April 2024 were £303. We have 250 vans.

| Line | May 2024 |
|---|---|
| Freight | 134 |
| Wages | 294 |
| Total | 482 |
"""
    write(folder / "memo.md", memo)
    write(folder / "memo-copy.md", memo + "\nAgreed.\n")
