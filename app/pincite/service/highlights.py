"""Where on its page a citation points."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pincite.domain.answers import Citation
from pincite.domain.documents import Box, Page, row_text
from pincite.domain.text import scrub, squeeze

_SHORTEST_PIECE = 12


@dataclass
class Highlights:
    """Keyed by the block's position on the page. Offsets count in the block's scrubbed text."""

    spans: dict[int, list[tuple[int, int]]] = field(default_factory=dict)
    rows: dict[int, set[int]] = field(default_factory=dict)
    cell: tuple[int, int, int] | None = None
    """Block, row and column."""

    def __bool__(self) -> bool:
        return bool(self.spans or self.rows)

    def boxes(self, page: Page) -> list[Box]:
        """The marked cells of tables. Running text is found on the page image by its quotation."""
        return [
            cell.box
            for block, rows in self.rows.items()
            if (table := page.blocks[block].table)
            for row in sorted(rows)
            for column, cell in enumerate(table.rows[row].cells)
            if cell.box and self.cell in (None, (block, row, column))
        ]


def of_citation(page: Page, citation: Citation) -> Highlights:
    if cell := _cell(page, citation):
        return Highlights(rows={cell[0]: {cell[1]}}, cell=cell)
    quote = citation.quote or ""
    found = _matching(page, [quote], every=False)
    pieces = [piece for piece in re.split(r"\n|…", quote) if len(piece.strip()) >= _SHORTEST_PIECE]
    return found or _matching(page, pieces, every=False) or _boxed(page, citation.box)


def of_phrase(page: Page, phrase: str) -> Highlights:
    return _matching(page, [phrase], every=True)


def _cell(page: Page, citation: Citation) -> tuple[int, int, int] | None:
    """An answer stored without an address is looked up by its box, then by its quoted row."""
    if not citation.cell:
        return None
    if citation.address:
        block, line, place = citation.address
        cited = page.blocks[block].table if block < len(page.blocks) else None
        labels = (
            [(r.label, c) for r in cited.rows[line : line + 1] for c in cited.columns[place : place + 1]]
            if cited
            else []
        )
        # The document may have changed since the answer was given.
        if labels in ([(citation.cell.row, citation.cell.column)], [("", citation.cell.column)]):
            return citation.address
    fits: dict[tuple[int, int, int], tuple[bool, bool, bool]] = {}
    for b, table in ((b, block.table) for b, block in enumerate(page.blocks) if block.table):
        for r, row in enumerate(table.rows):
            quoted = squeeze(row_text([row.label, *(cell.text for cell in row.cells)])) == squeeze(citation.quote or "")
            labelled = bool(row.label) and citation.cell.row.endswith(row.label)
            for c, (column, cell) in enumerate(zip(table.columns, row.cells, strict=False)):
                headed = column == citation.cell.column
                boxed = cell.box is not None and cell.box == citation.box
                fits[b, r, c] = (boxed, headed and quoted, headed and labelled)
    best = max(fits, key=lambda where: fits[where], default=None)
    return best if best and any(fits[best]) else None


def _units(page: Page) -> Iterator[tuple[int, int | None, str]]:
    for index, block in enumerate(page.blocks):
        if block.table:
            for number, row in enumerate(block.table.rows):
                yield index, number, scrub(row_text([row.label, *(cell.text for cell in row.cells)]))
        else:
            yield index, None, scrub(block.text)


def _matching(page: Page, phrases: list[str], *, every: bool) -> Highlights:
    units = list(_units(page))
    text = "\n".join(unit for _, _, unit in units)
    spans: list[tuple[int, int]] = []
    for words in filter(None, (scrub(phrase).split() for phrase in phrases)):
        found = [match.span() for match in re.finditer(r"\s+".join(map(re.escape, words)), text, re.I)]
        spans += found if every else found[:1]
    highlights, offset = Highlights(), 0
    for block, row, unit in units:
        for start, end in ((max(a - offset, 0), min(b - offset, len(unit))) for a, b in spans):
            if start < end and row is None:
                highlights.spans.setdefault(block, []).append((start, end))
            elif start < end and row is not None:
                highlights.rows.setdefault(block, set()).add(row)
        offset += len(unit) + 1
    return highlights


def _boxed(page: Page, box: Box | None) -> Highlights:
    for index, block in enumerate(page.blocks):
        if box and block.box == box:
            if block.table:
                return Highlights(rows={index: set(range(len(block.table.rows)))})
            return Highlights(spans={index: [(0, len(scrub(block.text)))]})
    return Highlights()
