"""Tell a primary financial statement from the summaries and subsidiaries' copies of it."""

from collections.abc import Sequence

from pincite.domain.documents import Statement
from pincite.domain.library import TableEntry

_FULL_STATEMENT_ROWS = 12
_STATEMENTS_SPAN = 8


def primary_pages(tables: Sequence[TableEntry], kind: Statement) -> list[int]:
    """The primary statements are long, stand together, and come before any copies in the notes."""
    statements = [table for table in tables if table.statement]
    own = [table for table in statements if table.statement == kind]
    if not own:
        return []

    def standing(table: TableEntry) -> tuple[bool, int]:
        near = {
            other.statement
            for other in statements
            if abs(other.page - table.page) <= _STATEMENTS_SPAN and other.rows >= _FULL_STATEMENT_ROWS
        }
        return table.rows >= _FULL_STATEMENT_ROWS, len(near)

    first = max(own, key=standing).page
    return sorted({table.page for table in own if first <= table.page <= first + 1})
