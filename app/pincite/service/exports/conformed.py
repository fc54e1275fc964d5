"""A contract as amended, in Word. A comment on each changed paragraph gives its source."""

import io
from pathlib import Path
from typing import Any

from pincite.domain.errors import DeniedError
from pincite.domain.matter import NOT_QUOTABLE, AmendedContract, Amendment
from pincite.service.display.changes import amendment_heading
from pincite.service.display.outcomes import place
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import check_destination
from pincite.service.exports.memos import storable
from pincite.service.protocol import Client

FORMATS = {".docx": "Word conformed copy"}


def export_conformed(pincite: Client, contract: AmendedContract, path: Path) -> None:
    check_destination(path, FORMATS)
    pincite.authorise_review_export([contract.document, *contract.amended_by], str(path))
    if NOT_QUOTABLE in contract.text:
        raise DeniedError("A conformed copy holds the contract whole, so it needs the `quote` right on every part.")
    write_file(path, _conformed(contract))


def _conformed(contract: AmendedContract) -> bytes:
    import docx

    document = docx.Document()
    document.core_properties.author = "Pincite"
    document.core_properties.title = storable(f"{contract.document}, conformed")[:255]
    document.sections[0].header.paragraphs[
        0
    ].text = f"Conformed copy as of {contract.as_of}. It is not a signed document."
    amended = f", as amended by {'; '.join(contract.amended_by)}" if contract.amended_by else ""
    for line in (f"{contract.document}{amended}.", *contract.warnings):
        document.add_paragraph(storable(line), "Intense Quote")
    for at, (text, kind) in enumerate(zip(contract.text, contract.layout, strict=True)):
        run = _table(document, text) if kind == "table" else _paragraph(document, text, kind)
        for change in (change for change in contract.changes if at in change.paragraphs):
            document.add_comment(run, storable(_source(change)), "Pincite", "P")
    if contract.changes:
        document.add_heading("Changes", 1).paragraph_format.page_break_before = True
        rows = [f"{amendment_heading(c)} | {_where(c)} | {c.reason}" for c in contract.changes]
        _table(document, "\n".join(["Change | Source | Why it was not applied", *rows]))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _paragraph(document: Any, text: str, kind: str) -> Any:
    from docx.enum.text import WD_COLOR_INDEX

    run = document.add_paragraph(style="Heading 2" if kind == "heading" else None).add_run(storable(text))
    if kind == "margin":
        run.italic, run.font.highlight_color = True, WD_COLOR_INDEX.YELLOW
    return run


def _table(document: Any, text: str) -> Any:
    """Returns its first run."""
    rows = [line.split(" | ") for line in text.splitlines()]
    table = document.add_table(0, max(map(len, rows)), "Table Grid")
    for row in rows:
        for cell, words in zip(table.add_row().cells, row, strict=False):
            cell.text = storable(words)
    document.add_paragraph()
    return table.cell(0, 0).paragraphs[0].runs[0]


def _where(change: Amendment) -> str:
    return place(change.citations[0])


def _source(change: Amendment) -> str:
    was = f"It read: {change.old}" if change.old and change.status == "applied" else ""
    return "\n".join(filter(None, [amendment_heading(change), _where(change), change.reason, was]))
