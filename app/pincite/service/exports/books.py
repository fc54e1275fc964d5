"""A tie-out, as a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

from pincite.domain.answers import Answer, Citation
from pincite.domain.books import TieOut
from pincite.service.display.books import STATUS_NAMES, where
from pincite.service.exports.grids import Grid, Value, check_destination, write_grids
from pincite.service.protocol import Client


def export_tie_out(pincite: Client, result: TieOut, path: Path) -> None:
    cited = (citation for one in result.figures for citation in (one.at, *one.citations))
    authorise(pincite, result.trace, [Citation(result.document, 1), *cited], path)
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


def authorise(pincite: Client, trace: str, citations: Iterable[Citation], path: Path) -> None:
    """The gate judges an export by the pages that it cites, and by whether all that its run read is still open."""
    check_destination(path)
    pages = {(c.document, c.page): Citation(c.document, c.page, c.quote and "…") for c in citations}
    pincite.authorise_export(Answer(trace, "fast", "", "answered", "", "", citations=tuple(pages.values())), str(path))
