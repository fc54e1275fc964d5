"""Say where in a file a citation points when a page number will not do, and what to know before relying on it."""

import re
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page, Table, row_text
from pincite.domain.library import Denial, Document
from pincite.domain.text import shorten
from pincite.readers.footnotes import marks_in, note_for
from pincite.readers.formats import has_fixed_pages

_CLAUSE = re.compile(r"(?:(?i:section|article|clause) [\dIVX]+|§ ?\d+|\d{1,2}(?=\.))(?:\.\d+)*(?=\.? )|第.{1,5}条")
_SUBCLAUSE = re.compile(r"\([a-z]{1,4}\)(?= )")


def with_provenance(
    citations: Sequence[Citation],
    documents: Mapping[str, Document],
    read: Callable[[str, Sequence[int]], list[Page] | Denial],
    may_quote: Callable[[str, int], bool],
) -> tuple[list[Citation], list[str]]:
    """The citations with their places, and the caveats that an answer resting on them must carry."""
    placed, caveats = [], []
    pages: dict[tuple[str, int], Page] = {}
    for mark, citation in enumerate(citations, 1):
        name, number = key = citation.document, citation.page
        is_scan = any("OCR" in notice for notice in documents[name].notices)
        if key not in pages and (is_scan or citation.cell or not has_fixed_pages(name)):
            found = read(name, [number])
            pages[key] = Page(number) if isinstance(found, Denial) else found[0]
        page = pages.get(key, Page(number))
        index = _block_cited(page, citation)
        if page.ocr:
            caveats.append(f"Page {number} of {name} was read by OCR, which can misread.")
        if index is not None and _is_doubtful(page.blocks[index], citation):
            caveats.append(f"OCR was doubtful of a digit in [{mark}]. Check it against the page.")
        if index is not None and (table := page.blocks[index].table):
            if not table.adds_up:
                caveats.append(
                    f"In the table on page {number} of {name}, a printed total is not the sum of its rows. "
                    "It may be misprinted or misread: check it against the original."
                )
            notes = _footnotes(page.blocks[index:], table, citation)
            if notes and may_quote(name, number):
                caveats += [f"The figure in [{mark}] has a footnote: “{note}”" for note in notes]
            elif notes:
                caveats.append(f"The figure in [{mark}] has a footnote.")
        if index is not None and not citation.place and not has_fixed_pages(name):
            citation = replace(citation, place=_place(page.blocks[: index + 1], citation))
        placed.append(citation)
    return placed, list(dict.fromkeys(caveats))


def _block_cited(page: Page, citation: Citation) -> int | None:
    """A quotation may open with the heading above its paragraph, so its last line decides."""
    if citation.address and citation.address[0] < len(page.blocks):
        return citation.address[0]
    line = (citation.quote or "").strip().rpartition("\n")[2]
    holding = [index for index, block in enumerate(page.blocks) if line and line in block.text]
    with_cell = (i for i in holding if (table := page.blocks[i].table) and _cell_cited(table, citation))
    return next(with_cell, holding[0] if holding else None)


def _footnotes(blocks: Sequence[Block], table: Table, citation: Citation) -> list[str]:
    """Those of the cell and of its row's label, from the blocks that start with its table."""
    if (cell := _cell_cited(table, citation)) is None:
        return []
    row = table.rows[cell[0]]
    marks = dict.fromkeys([*marks_in(row.cells[cell[1]].text), *row.marks])
    return [note for mark in marks if (note := note_for(mark, blocks))]


def _cell_cited(table: Table, citation: Citation) -> tuple[int, int] | None:
    if citation.address:
        _, line, column = citation.address
        if line < len(table.rows) and 0 <= column < len(table.rows[line].cells):
            return line, column
    for index, row in enumerate(table.rows if citation.cell else ()):
        if citation.cell and row.cells and row_text([row.label, *(c.text for c in row.cells)]) == citation.quote:
            columns = [i for i, name in enumerate(table.columns) if name == citation.cell.column]
            chosen = [i for i in columns if row.cells[i].number is not None and row.cells[i].box == citation.box]
            return (index, chosen[0]) if len(chosen) == 1 else None
    return None


def _is_doubtful(block: Block, citation: Citation) -> bool:
    if block.table and (cell := _cell_cited(block.table, citation)):
        return block.table.rows[cell[0]].cells[cell[1]].doubtful
    return block.doubtful and any(map(str.isdigit, citation.quote or ""))


def _place(blocks: Sequence[Block], citation: Citation) -> str | None:
    """For the last of these blocks: its cell or row, else the clause or heading that it stands under."""
    if (table := blocks[-1].table) and table.lines:
        if cell := _cell_cited(table, citation):
            return table.address(*cell)
        texts = (row_text([row.label, *(cell.text for cell in row.cells)]) for row in table.rows)
        lines = [line for line, text in zip(table.lines, texts, strict=True) if text in (citation.quote or "")]
        lines = lines or list(table.lines)
        return f"{table.sheet}!{table.letters[0]}{lines[0]}:{table.letters[-1]}{lines[-1]}"
    subclause = _SUBCLAUSE.match(blocks[-1].text)
    for block in reversed(blocks):
        if not block.table and (clause := _CLAUSE.match(block.text)):
            # Roman letters may be a level further down, and half an address is worse than the clause alone.
            letter = subclause[0] if subclause and not set(subclause[0]) & set("ivx") else ""
            return f"{'clause ' * clause[0][0].isdigit()}{clause[0]}{letter}"
        if block.kind == "heading" and not _SUBCLAUSE.match(block.text):
            return shorten(block.text, 60)
    return None
