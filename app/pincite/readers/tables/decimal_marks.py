"""Tell from a table's own numbers whether 1.234 is a little over one or over a thousand."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from pincite.domain.documents import Block, Cell, Page
from pincite.domain.numbers import decimal_marks, parse_local_cell

_HAS_MARK = re.compile(r"\d[.,]\d")
_MAY_SHOW_COMMA = re.compile(r"\d,\d\d?(?![\d,])|\d\.\d{3}\.\d{3}")


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks proved by cells that can be read in one way only."""
    return {decimal_marks(text) for text in texts if _HAS_MARK.search(text)} & {".", ","}


def is_ambiguous_number(text: str) -> bool:
    return bool(_HAS_MARK.search(text)) and decimal_marks(text) == ".,"


def with_decimal_commas(pages: list[Page]) -> list[Page]:
    """Settle each table's decimal mark, by its own cells or else by those of the whole document."""
    blocks = [block for page in pages for block in page.blocks if block.table]
    if not any(_MAY_SHOW_COMMA.search(block.text) for block in blocks):
        return pages
    everywhere = _comma_lead(blocks) > 0

    def settled(block: Block) -> Block:
        if block.table is None or not (everywhere or _MAY_SHOW_COMMA.search(block.text)):
            return block
        lead = _comma_lead([block])
        is_strong = any(re.search(r"\d\.\d{3},\d", cell.text) for cell in _cells(block))
        has_commas = (everywhere and "." not in marks_shown(c.text for c in _cells(block))) or (lead > 0 and is_strong)
        rows = (replace(row, cells=tuple(_retyped(c, has_commas) for c in row.cells)) for row in block.table.rows)
        return replace(block, table=replace(block.table, rows=tuple(rows)))

    return [replace(page, blocks=tuple(map(settled, page.blocks))) for page in pages]


def _cells(block: Block) -> list[Cell]:
    return [cell for row in block.table.rows for cell in row.cells] if block.table else []


def _comma_lead(blocks: list[Block]) -> int:
    """Counted, so that one misprinted 48,10 cannot turn every 44,975 beside it into a fraction."""
    marks = [(cell.text, decimal_marks(cell.text)) for b in blocks for cell in _cells(b) if _HAS_MARK.search(cell.text)]
    return sum(1 if mark == "," else -(mark == "." or (mark == ".," and "," in text)) for text, mark in marks)


def _retyped(cell: Cell, has_commas: bool) -> Cell:
    if has_commas:
        return replace(parse_local_cell(cell.text, ",", cell.box), doubtful=cell.doubtful)
    is_stray = _MAY_SHOW_COMMA.search(cell.text) and "." not in cell.text and decimal_marks(cell.text) == ","
    return replace(cell, number=None) if is_stray else cell
