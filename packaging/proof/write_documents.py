"""Writes the demo library, a Word file, a workbook, and a scan that only OCR can read, into the folder named."""

import sys
from pathlib import Path

import docx
import openpyxl
import pymupdf

from demo.library import write_library

folder = Path(sys.argv[1])
write_library(folder)
with pymupdf.open() as letter:
    page = letter.new_page()
    page.insert_text((72, 100), "The lighthouse keeper inspected the breakwater on Tuesday.", fontsize=14)
    page.get_pixmap(dpi=150).save(folder / "scan.png")

memo = docx.Document()
memo.add_paragraph("Zoë Müller repainted the harbour office in März.")
memo.save(folder / "memo.docx")

workbook = openpyxl.Workbook()
for row in (("Vendor", "Debit"), ("Quayside Chandlery", 120), ("Northern Ropes", 75)):
    workbook.active.append(row)
workbook.save(folder / "ledger.xlsx")
