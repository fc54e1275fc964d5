"""Move or drop the boxes of a block that was laid out in other coordinates than its page's."""

from collections.abc import Callable

from msgspec.structs import replace

from pincite.domain.documents import Block, Box


def with_boxes(block: Block, move: Callable[[Box], Box | None]) -> Block:
    box = block.box and move(block.box)
    if block.table is None:
        return replace(block, box=box)
    rows = tuple(
        replace(row, cells=tuple(replace(cell, box=cell.box and move(cell.box)) for cell in row.cells))
        for row in block.table.rows
    )
    return replace(block, box=box, table=replace(block.table, rows=rows))
