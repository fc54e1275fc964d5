"""How often statements are said not to add up, as printed and with a fault: python benchmarks/table_totals.py FOLDER...

The fault is a footnote mark read as a last digit, in one whole figure chosen at random. Each statement gets two trials.
"""

import random
import sys
from pathlib import Path

from msgspec.structs import replace

from pincite.domain.documents import Table
from pincite.readers.files import read_file
from pincite.readers.tables.totals import with_totals


def misread(table: Table, chance: random.Random) -> Table | None:
    rows = [replace(row, is_total=False) for row in table.rows]
    places = [
        (line, column)
        for line, row in enumerate(rows)
        for column, cell in enumerate(row.cells)
        if cell.number and abs(cell.number) > 20 and cell.number == int(cell.number)
    ]
    if not places:
        return None
    line, column = chance.choice(places)
    cells = list(rows[line].cells)
    cells[column] = replace(cells[column], number=cells[column].number * 10 + 1)
    rows[line] = replace(rows[line], cells=tuple(cells))
    return with_totals(replace(table, rows=tuple(rows)))


def main() -> None:
    files = [file for folder in sys.argv[1:] for file in sorted(Path(folder).glob("*.pdf"))]
    tables = [table for file in files for page in read_file(file).pages for table in page.tables]
    statements, chance = [table for table in tables if table.statement], random.Random(1)
    faulty = [found for table in statements if table.adds_up for _ in range(2) if (found := misread(table, chance))]
    for name, group in (("All tables", tables), ("Statements", statements), ("Statements with a fault", faulty)):
        print(f"{name}: {sum(not table.adds_up for table in group):,} of {len(group):,} do not add up")


if __name__ == "__main__":
    main()
