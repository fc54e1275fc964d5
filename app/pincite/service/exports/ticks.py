"""A draft in Word, with a numbered tick mark after each figure, and an index of the marks at its end."""

import re
from collections.abc import Sequence
from typing import Any, cast

import docx
from docx.oxml import OxmlElement
from docx.oxml.text.run import CT_R
from docx.shared import RGBColor
from docx.text.run import Run

from pincite.domain.books import TiedFigure, TieOut
from pincite.domain.documents import Page
from pincite.domain.text import squeeze
from pincite.service.display.books import STATUS_NAMES, TICKS, tally, where
from pincite.service.exports import tracking
from pincite.service.exports.memos import storable
from pincite.service.exports.snips import Snips, add_to_word

_COLOURS = {"agrees": "1B7F3B", "differs": "C62828", "not_found": "B26A00"}


def ticked_draft(result: TieOut, original: bytes | None, pages: Sequence[Page], snips: Snips) -> bytes:
    """A Word original keeps its look. Any other draft is set again from the text that the user may see."""
    document = tracking.open_word(original) or _set_again(pages)
    paragraphs = tracking.paragraphs(document)
    places = _places([tracking.text_of(paragraph) for paragraph in paragraphs], result.figures)
    # From the last to the first, so that a mark moves no figure that is still to be marked.
    for (at, end), number in sorted(((place, number) for number, place in places.items()), reverse=True):
        mark = Run(cast(CT_R, OxmlElement("w:r")), document)
        tracking.cut(paragraphs[at], [end])[0][-1].addnext(mark.element)
        _write_mark(mark, number, result.figures[number - 1])
        mark.font.superscript = True
    heading = document.add_paragraph()
    heading.add_run("Tick marks").bold, heading.paragraph_format.page_break_before = True, True
    key = ", ".join(f"{tick} {STATUS_NAMES[status].lower()}" for status, tick in TICKS.items())
    document.add_paragraph(storable(f"{key}. {tally(result)} Trace {result.trace}."))
    for number, one in enumerate(result.figures, 1):
        entry = document.add_paragraph()
        _write_mark(entry.add_run(), number, one)
        source = f"{one.source_text} in {where(one.citations[0])}." if one.citations else ""
        unplaced = "" if number in places else f"It is at {where(one.at)}."
        what = ", ".join(filter(None, [one.figure, one.read_as]))
        entry.add_run(" " + storable(squeeze(f"{what}: {STATUS_NAMES[one.status]}. {source} {one.note} {unplaced}")))
        if one.citations and (png := snips.get(one.citations[0])):
            add_to_word(document, png)
    return tracking.saved(document)


def _write_mark(run: Any, number: int, one: TiedFigure) -> None:
    run.text, run.bold = f"{TICKS[one.status]}{number}", True
    run.font.color.rgb = RGBColor.from_string(_COLOURS[one.status])


def _set_again(pages: Sequence[Page]) -> Any:
    document = docx.Document()
    document.core_properties.author = "Pincite"
    for block in (block for page in pages for block in page.blocks if block.kind != "margin"):
        if block.table:
            rows = block.table.grid()
            table = document.add_table(0, max(map(len, rows)), "Table Grid")
            for row in rows:
                for cell, text in zip(table.add_row().cells, row, strict=False):
                    cell.text = storable(text)
            document.add_paragraph()
        else:
            document.add_paragraph(storable(block.text), "Heading 2" if block.kind == "heading" else None)
    return document


def _places(texts: Sequence[str], figures: Sequence[TiedFigure]) -> dict[int, tuple[int, int]]:
    """For each figure by its number, its paragraph and where it ends. The figures come in the draft's order."""
    places, last = dict[int, tuple[int, int]](), (0, 0)
    for number, one in enumerate(figures, 1):
        words = one.figure if one.at.cell else one.text[: one.offset + len(one.figure)]
        # Word's own numbering is not in a paragraph's text, so only the last few words are sought.
        pattern = rf"[\s{tracking.NOTE}]*".join(map(re.escape, words.split()[-4:]))
        sought = re.compile(rf"^\s*{pattern}(?=\s*$)" if one.at.cell else pattern)
        ends = ((at, found.end()) for at in range(last[0], len(texts)) for found in sought.finditer(texts[at]))
        if place := next((end for end in ends if end > last), None):
            places[number] = last = place
    return places
