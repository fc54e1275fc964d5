"""Tell a ledger, whose rows are things of one kind, from a statement, whose rows each mean something else."""

import re

from pincite.domain.basis import bases_named
from pincite.domain.dates import MONTH
from pincite.domain.documents import Table
from pincite.domain.periods import parse_period

_DAY = re.compile(rf"\d\d?[-/.]\d\d?[-/.]\d\d|\d{{4}}-\d\d-\d\d|\d\d?[ -]{MONTH}|{MONTH} \d\d?\b", re.I)
_LONGEST_HEADER = 30
_FEWEST_PRINTED, _FEWEST_UNDATED = 5, 12


def header_of(printed: str) -> str:
    """A letterhead that stands right above a printed table is read into its headers. Theirs are the last words."""
    own = re.split(r"\S*\d\S* |: ", printed)[-1] if len(printed) > _LONGEST_HEADER else printed
    return own or printed


def is_ledger(table: Table) -> bool:
    headers = [header_of(header) for header in (table.corner, *table.columns)]
    rows = [[row.label, *(cell.text for cell in row.cells)] for row in table.rows if row.cells]
    if table.statement or not rows or not any(table.columns) or sum(bool(parse_period(h)) for h in headers[1:]) > 1:
        return False
    has_dates = any(
        2 * sum(bool(_DAY.match(text)) for text in column) > len(rows) for column in zip(*rows, strict=True)
    )
    cells = zip(*(row.cells for row in table.rows if row.cells), strict=True)
    texts = 1 + sum(2 * sum(bool(c.text) and c.number is None for c in column) > len(rows) for column in cells)
    if not table.lines:
        is_register = len(rows) >= _FEWEST_UNDATED and texts > 2 and all(headers)
        return is_register or (has_dates and len(rows) >= _FEWEST_PRINTED and texts > 1)
    has_sections = len(rows) < len(table.rows)
    is_budget = sum(bool(bases_named(header)) for header in headers[1:]) > 1
    is_one_period = any(parse_period(header).year for header in headers[1:])
    return has_dates or texts > 1 or not (has_sections or is_budget or is_one_period)
