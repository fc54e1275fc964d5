"""A reconciliation or a tie-out, as a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

from pincite.domain.answers import Answer, Citation
from pincite.domain.books import Item, Reconciliation, TieOut
from pincite.service.display.books import STATUS_NAMES, where
from pincite.service.exports.grids import Grid, Value, check_destination, write_grids
from pincite.service.protocol import Client

_ITEM = ("reference", "name", "date", "amount", "source")


def export_reconciliation(pincite: Client, result: Reconciliation, path: Path) -> None:
    _authorise(pincite, result.trace, (c for pairing in result.pairings for c in pairing.citations), path)
    header = ["Status", *(f"{side} {name}" for side in ("Left", "Right") for name in _ITEM), "Difference", "Note"]
    rows: list[list[Value]] = [
        [STATUS_NAMES[one.status], *_item(one.left), *_item(one.right), one.difference, one.note]
        for one in result.pairings
    ]
    summary: list[list[Value]] = [
        [f"Left: {result.left.name}", result.left.items, result.left.total],
        [f"Right: {result.right.name}", result.right.items, result.right.total],
        ["Left less right", None, result.difference],
    ]
    summary += [[STATUS_NAMES[one.status], one.items, one.difference] for one in result.subtotals]
    notes = f"Matched by {result.key}", *result.left.left_out, *result.right.left_out, f"Trace {result.trace}"
    summary += [[note] for note in notes]
    sheets = [Grid("Summary", ["", "Items", f"Amount {result.unit}".strip()], summary)]
    sheets += [
        Grid(STATUS_NAMES[status], header, [row for row in rows if row[0] == STATUS_NAMES[status]])
        for status in ("differs", "left_only", "right_only", "matched")
    ]
    write_grids(path, sheets, Grid("Items", header, rows))


def export_tie_out(pincite: Client, result: TieOut, path: Path) -> None:
    cited = (citation for one in result.figures for citation in (one.at, *one.citations))
    _authorise(pincite, result.trace, [Citation(result.document, 1), *cited], path)
    header = ["Result", "Figure", "Read as", "Source figure", "Source value", "Source", "Note", "In the draft", "Text"]
    rows: list[list[Value]] = [
        [
            *(STATUS_NAMES[one.status], one.figure, one.read_as, one.source_text, one.source_value),
            *("; ".join(map(where, one.citations)), one.note, where(one.at), one.text),
        ]
        for one in result.figures
    ]
    grid = Grid("Tie-out", header, rows)
    write_grids(
        path, [grid, Grid("Notes", ["Note"], [[note] for note in (*result.notes, f"Trace {result.trace}")])], grid
    )


def _authorise(pincite: Client, trace: str, citations: Iterable[Citation], path: Path) -> None:
    """The gate judges an export by the pages that it cites, and by whether all that its run read is still open."""
    check_destination(path)
    pages = {(c.document, c.page): Citation(c.document, c.page, c.quote and "…") for c in citations}
    pincite.authorise_export(Answer(trace, "fast", "", "answered", "", "", citations=tuple(pages.values())), str(path))


def _item(item: Item | None) -> list[Value]:
    if item is None:
        return [None] * len(_ITEM)
    return [
        item.reference,
        item.name,
        item.date,
        item.amount,
        where(Citation(item.document, item.page, place=item.place)),
    ]
