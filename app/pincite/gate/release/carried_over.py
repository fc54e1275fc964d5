"""A table takes its title, units and header from earlier pages. It must give back what came from a closed one."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pincite.domain.documents import Block, Page, Table

_SCALE = re.compile(r"thousand|million|billion|(?<![a-z])(?:m|bn)\b|['’]?000|[千万百亿]+元", re.I)


def without_borrowed_text(page: Page, closed: Sequence[Page]) -> Page:
    closed_headers = {(table.title, table.columns) for other in closed for table in other.tables}
    blocks = [_without_header(block, closed_headers) for block in page.blocks]
    closed_words = _words(block.text for other in closed for block in other.blocks)
    foreign = closed_words - _words(block.text for block in blocks)
    return replace(page, blocks=tuple(replace(b, table=_captioned(b.table, foreign)) if b.table else b for b in blocks))


def _without_header(block: Block, closed_headers: set[tuple[str, tuple[str, ...]]]) -> Block:
    """A header that is printed again cannot be told from one that was carried over, so both go."""
    if not block.table or (block.table.title, block.table.columns) not in closed_headers:
        return block
    table = replace(block.table, columns=("",) * len(block.table.columns), corner="")
    return replace(block, table=table, text=table.as_text())


def _captioned(table: Table, foreign: set[str]) -> Table:
    if _words([table.title]) & foreign:
        table = replace(table, title="")
    if _words([table.units]) & foreign:
        table = replace(table, units=_scale_alone(table.units))
    return table


def _scale_alone(units: str) -> str:
    """The scale stays: without it the page's own figures would be wrong a thousandfold."""
    found = _SCALE.search(units)
    if not found:
        return ""
    word = found[0].lower().lstrip("'’")
    english = {"m": "million", "bn": "billion", "000": "thousand"}.get(word, word)
    return f"in {english}s" if english.isascii() else f"单位：{word}"


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}
