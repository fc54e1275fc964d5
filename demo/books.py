"""One month-end of the same invented company, with a few faults for docs/month-end.md to find."""

from pathlib import Path

PAYABLES = """\
Invoice,Date,Supplier,Category,Amount (USD)
PI-2041,2026-01-08,Tidewater Optics,Materials,18420.50
PI-2042,2026-01-14,Kestrel Haulage,Freight,3180.40
PI-2043,2026-01-22,Norland Steel,Materials,26975.25
PI-2044,2026-01-29,Bayside Power,Utilities,4412.18
PI-2045,2026-02-05,Tidewater Optics,Materials,21305.75
PI-2046,2026-02-12,Kestrel Haulage,Freight,2940.60
PI-2047,2026-02-19,Norland Steel,Materials,24118.90
PI-2048,2026-02-26,Bayside Power,Utilities,4096.33
PI-2049,2026-03-04,Tidewater Optics,Materials,19764.20
PI-2050,2026-03-10,Kestrel Haulage,Freight,3615.80
PI-2050,2026-03-12,Kestrel Haulage,Freight,3615.80
PI-2051,2026-03-14,Osprey Advisers,Consulting,15000.00
PI-2052,2026-03-19,Norland Steel,Materials,28540.10
PI-2053,2026-03-26,Bayside Power,Utilities,3877.45
"""
CASH_BOOK = """\
Date,Reference,Name,Amount (USD),Balance
2026-03-02,R-7712,Port of Calder,64200.00,184200.00
2026-03-05,PI-2045,Tidewater Optics,-21305.75,162894.25
2026-03-11,PI-2046,Kestrel Haulage,-2940.60,159953.65
2026-03-17,R-7713,Skerry Ferries,18950.00,178903.65
2026-03-18,PI-2047,Norland Steel,-24118.90,154784.75
2026-03-24,PI-2048,Bayside Power,-4069.33,150715.42
2026-03-31,PI-2051,Osprey Advisers,-15000.00,135715.42
"""
BANK_STATEMENT = """\
Date,Description,Amount (USD),Balance
2026-03-02,PORT OF CALDER R-7712,64200.00,184200.00
2026-03-06,TIDEWATER OPT PI-2045,-21305.75,162894.25
2026-03-12,KESTREL HAULAGE,-2940.60,159953.65
2026-03-17,SKERRY FERRIES R-7713,18950.00,178903.65
2026-03-19,NORLAND STEEL PI-2047,-24118.90,154784.75
2026-03-25,BAYSIDE POWER PI-2048,-4096.33,150688.42
2026-03-31,ACCOUNT FEE,-45.00,150643.42
"""
BOARD_NOTE = """\
# Draft note for the board

Net sales were $2,480 million in 2025, and net income was $279 million.

Invoices from Norland Steel totalled $28,540.10 in March 2026.
"""


def write_books(library: Path) -> None:
    files = {
        "payables.csv": PAYABLES,
        "cash-book-2026-03.csv": CASH_BOOK,
        "bank-statement-2026-03.csv": BANK_STATEMENT,
        "board-note.md": BOARD_NOTE,
    }
    (folder := library / "books").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
