"""How many misprints the casting of accounts finds, and how much it reports in accounts as they were published.

    python benchmarks/casting.py [--show]

It reads every annual report in the library of PINCITE_HOME. In each, one figure at a time is misprinted in a primary
statement, by exchanging two digits. --show lists what is reported in the accounts as published.
"""

import random
import sys
from decimal import Decimal

from msgspec.structs import replace

from pincite import Pincite
from pincite.books.examine.accounts import casting
from pincite.books.examine.casting import figure_columns
from pincite.books.examine.postings import NotTestableError

MISPRINTS = 20


def misprinted(page, at, row, column, chance):
    """The page with two digits of one cell exchanged, or None if that would change it by less than 9 steps."""
    block = page.blocks[at]
    rows, cells = list(block.table.rows), list(block.table.rows[row].cells)
    digits = list(f"{cells[column].number:f}")
    if not (places := [n for n in range(len(digits) - 1) if len({*digits[n : n + 2]} - {*".-0"}) == 2]):
        return None
    n = chance.choice(places)
    digits[n : n + 2] = digits[n + 1], digits[n]
    cells[column] = replace(cells[column], number=Decimal("".join(digits)), text="".join(digits))
    rows[row] = replace(rows[row], cells=tuple(cells))
    block = replace(block, table=replace(block.table, rows=tuple(rows)))
    return replace(page, blocks=(*page.blocks[:at], block, *page.blocks[at + 1 :]))


def faults(pages):
    return {one.what for one in casting("", pages, is_whole=True)[1]}


def main(shows):
    pincite, chance = Pincite(), random.Random(0)
    reports = reported = tried = found = 0
    for document in (one for one in pincite.documents() if one.card.kind == "annual report"):
        pages = pincite.read(document.name)[1]
        how, findings = casting(document.name, pages, is_whole=True)
        cells = [
            (page, at, row, column)
            for page in pages
            for at, block in enumerate(page.blocks)
            if block.table and block.table.statement
            for column in figure_columns(block.table)
            for row, own in enumerate(block.table.rows)
            if own.cells and abs(own.cells[column].number or 0) >= 100
        ]
        changed = [(cell[0], misprinted(*cell, chance)) for cell in chance.sample(cells, min(MISPRINTS, len(cells)))]
        caught = [quietly(new) - quietly(old) for old, new in changed if new]
        print(f"{document.name}: {how} Reported: {len(findings)}. Found: {sum(map(bool, caught))}/{len(caught)}")
        for one in findings if shows else ():
            print("   ", one.what)
        reports, reported = reports + 1, reported + len(findings)
        tried, found = tried + len(caught), found + sum(map(bool, caught))
    print(f"{reports} reports: {reported} findings as published; {found} of {tried} misprints found on their own page.")


def quietly(page):
    try:
        return faults([page])
    except NotTestableError:
        return set()


if __name__ == "__main__":
    main("--show" in sys.argv)
