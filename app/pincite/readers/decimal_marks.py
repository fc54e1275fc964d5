"""Tell from a table's own numbers whether 1.234 is a little over one or over a thousand."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from pincite.domain.documents import Block, Page
from pincite.domain.numbers import decimal_marks, parse_local_cell

_HAS_MARK = re.compile(r"\d[.,]\d")
_MAY_SHOW_COMMA = re.compile(r"\d,\d\d?(?![\d,])|\d\.\d{3}\.\d{3}")


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks proved by cells that can be read in one way only."""
    return {decimal_marks(text) for text in texts if _HAS_MARK.search(text)} & {".", ","}


def is_ambiguous_number(text: str) -> bool:
    return bool(_HAS_MARK.search(text)) and decimal_marks(text) == ".,"


def with_decimal_commas(pages: list[Page]) -> list[Page]:
    """Type again the tables of a document whose cells show a decimal comma and never a decimal point."""
    blocks = [block for page in pages for block in page.blocks if block.table and not block.table.lines]
    if not any(_MAY_SHOW_COMMA.search(block.text) for block in blocks):
        return pages
    shown = [marks_shown(_cell_texts(block)) for block in blocks]
    everywhere = set().union(*shown) == {","}
    chosen = {
        id(block) for block, marks in zip(blocks, shown, strict=True) if everywhere or _proves_comma(block, marks)
    }
    return [replace(page, blocks=tuple(_retyped(b) if id(b) in chosen else b for b in page.blocks)) for page in pages]


def _cell_texts(block: Block) -> list[str]:
    return [cell.text for row in block.table.rows for cell in row.cells] if block.table else []


def _proves_comma(block: Block, marks: set[str]) -> bool:
    """In a document that also has decimal points, one "1,2" is more likely a list of notes."""
    return marks == {","} and any(re.search(r"\d\.\d{3},\d", text) for text in _cell_texts(block))


def _retyped(block: Block) -> Block:
    assert block.table
    rows = tuple(
        replace(row, cells=tuple(replace(parse_local_cell(c.text, ",", c.box), doubtful=c.doubtful) for c in row.cells))
        for row in block.table.rows
    )
    return replace(block, table=replace(block.table, rows=rows))
