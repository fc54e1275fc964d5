"""From what a person names (documents, sheets, folders or globs) to one ledger."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from pincite.domain.ledgers import Ledger, Source
from pincite.domain.library import Denial, Document
from pincite.gate.task import Task
from pincite.gate.tools import Tools, in_scope
from pincite.gate.tools.ledger import Ledgers
from pincite.retrieval.ledgers import aligned, are_one

_DWARFS = 4
_NAMES_SHOWN = 8


def matching(wanted: str, documents: Sequence[Document]) -> tuple[list[Document], str]:
    """The documents that a name, a folder or a glob stands for, and the sheet or table named after a #."""

    def found(pattern: str) -> list[Document]:
        ways = ([pattern], [f"*/{pattern}", f"*/{pattern.rstrip('/')}/*"])
        exact = [one for one in documents if pattern == one.name]
        ending = [one for one in documents if one.name.endswith(f"/{pattern}")]
        if not exact and len(ending) > 1:
            raise NotFoundError(f"{pattern} could be {' or '.join(one.name for one in ending[:_NAMES_SHOWN])}.")
        scoped = ([one for one in documents if in_scope(one.name, way)] for way in ways)
        return exact or ending or next(filter(None, scoped), [])

    if own := found(wanted):
        return own, ""
    if (parts := re.fullmatch(r"(.+)[#!](.+)", wanted)) and (own := found(parts[1])):
        return own, parts[2]
    raise NotFoundError(f"No document matches {wanted}. `pincite list` shows the names.")


def ledger_named(
    task: Task, wanted: Sequence[str], fits: Callable[[Ledger], bool] = bool, *, by_period: bool = False
) -> Ledger:
    """Tables with the same columns are one ledger. In a file of several others, `fits` says which is meant."""
    tools, gate, documents = Tools(task), Ledgers(task), Tools(task).documents()
    chosen: dict[tuple[str, int], Ledger] = {}
    if not wanted:
        raise UsageError("Name a table: a document, DOCUMENT#SHEET, a folder or a glob.")
    for name in wanted:
        found, sheet = matching(name, documents)
        if denials := tools.restrictions(document.name for document in found):
            raise DeniedError(f"{denials[0]} A query needs every row.")
        for document in found:
            own = _meant(document.name, gate.describe(document.name), sheet, fits)
            chosen |= {(ledger.document, ledger.position): ledger for ledger in own}
    first, *others = chosen.values()
    sources = tuple(Source(other.document, other.position) for other in others)
    ledger = gate.ledger(replace(first.query("rows", (0,)), others=sources, by_period=by_period))
    if isinstance(ledger, Denial):
        raise DeniedError(str(ledger))
    return ledger


def _meant(document: str, tables: Sequence[Ledger], sheet: str, fits: Callable[[Ledger], bool]) -> list[Ledger]:
    if not tables:
        raise UsageError(f"{document} has no table of rows under a header.")
    on_sheet = [table for table in tables if not sheet or table.sheet.strip("'").lower() == sheet.lower()]
    numbered = [table for table in tables if sheet == str(table.position + 1)]
    candidates = on_sheet or numbered
    candidates = [table for table in candidates if fits(table)] or candidates
    candidates = [table for table in candidates if not table.is_cover] or candidates
    if candidates:
        largest = max(candidates, key=lambda table: table.rows)
        alike = [
            table for table in candidates if table is largest or (aligned(largest, table) and are_one(largest, table))
        ]
        # A summary may stand beside the entries.
        if all(
            table in alike or (_DWARFS * table.rows < largest.rows and not aligned(largest, table))
            for table in candidates
        ):
            return alike
    sheets = [table.sheet.strip("'") for table in tables]
    names = [
        f"{document}#{name if name and sheets.count(name) == 1 else table.position + 1} ({table.rows:,} rows: "
        f"{', '.join(column.name for column in table.columns[:3])}…)"
        for table, name in zip(tables[:_NAMES_SHOWN], sheets, strict=False)
    ]
    cause = "holds several tables" if candidates else f"has no table {sheet}"
    raise UsageError(f"{document} {cause}. Name one of: {'; '.join(names)}.")


def table_names(ledger: Ledger) -> tuple[str, ...]:
    """Names that `ledger_named` reads as this ledger again."""
    return tuple(
        source.document
        if source.document.lower().endswith(".csv") and not source.position
        else f"{source.document}#{source.position + 1}"
        for source in ledger.sources
    )
