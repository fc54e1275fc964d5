"""Writes the demo library, and a scanned page that only OCR can read, into the folder named."""

import sys
from pathlib import Path

import pymupdf

from demo.library import write_library

folder = Path(sys.argv[1])
write_library(folder)
with pymupdf.open() as letter:
    page = letter.new_page()
    page.insert_text((72, 100), "The lighthouse keeper inspected the breakwater on Tuesday.", fontsize=14)
    page.get_pixmap(dpi=150).save(folder / "scan.png")
