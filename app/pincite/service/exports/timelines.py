"""A chronology as a spreadsheet or a Word table."""

import io
from pathlib import Path

from pincite.domain.matter import Timeline
from pincite.service.display.outcomes import place
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import Grid, Value, check_destination, write_grids
from pincite.service.exports.memos import storable
from pincite.service.protocol import Client

FORMATS = {".xlsx": "Excel workbook", ".docx": "Word table", ".csv": "Comma-separated values"}
_HEADER = ("Date", "Who", "To", "What", "Thread", "Source")


def export_timeline(pincite: Client, timeline: Timeline, path: Path) -> None:
    check_destination(path, FORMATS)
    pincite.authorise_review_export([c.document for entry in timeline.entries for c in entry.citations], str(path))
    rows: list[list[Value]] = [
        [
            e.date if e.precision == "day" else e.when,
            e.who,
            e.to,
            e.what,
            e.thread,
            "; ".join(dict.fromkeys(map(place, e.citations))),
        ]
        for e in timeline.entries
    ]
    grid = Grid("Timeline", _HEADER, rows)
    if path.suffix.lower() == ".docx":
        write_file(path, _word_table(grid, timeline.warnings))
    else:
        notes = [Grid("Left out", ["Note"], [[warning] for warning in timeline.warnings])] * bool(timeline.warnings)
        write_grids(path, [grid, *notes], grid)


def _word_table(grid: Grid, warnings: tuple[str, ...]) -> bytes:
    import docx

    document = docx.Document()
    document.core_properties.author = "Pincite"
    section = document.sections[0]
    section.page_width, section.page_height = section.page_height, section.page_width
    document.add_paragraph("Chronology", "Title")
    table = document.add_table(0, len(grid.header), "Light List")
    for row in (grid.header, *grid.rows):
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = storable(str(value))
    for warning in warnings:
        document.add_paragraph(storable(warning))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
