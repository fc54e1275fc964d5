"""Mend words that a line break cut in two, keeping the hyphens that belong to them."""

import gzip
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib.resources import files

from msgspec.structs import replace

from pincite.domain.documents import Block, Page

BREAK = "\u00ad"
"""Stands for a hyphen at the end of a line, until the whole document can say whether the word has one."""

_BROKEN = re.compile(rf"{BREAK}(\w*)")
_HEAD = re.compile(r"[\w-]*$")
_KEEP_THEIR_HYPHEN = frozenset("non self co ex all half cross well post".split())


@cache
def _dictionary() -> bytes:
    """Searched as it is stored. Loading it through its library takes as long as reading forty pages."""
    return gzip.decompress(files("spellchecker").joinpath("resources/en.json.gz").read_bytes())


@lru_cache(maxsize=4096)
def _is_english(word: str) -> bool:
    return f'"{word}"'.encode() in _dictionary()


def with_whole_words(pages: Sequence[Page]) -> list[Page]:
    everything = cache(lambda: "\n".join(page.text for page in pages).lower())

    has_hyphen = cache(lambda head, tail: _has_hyphen(head, tail, everything))

    def mended(text: str) -> str:
        def joint(found: re.Match[str]) -> str:
            head = _HEAD.findall(text[max(0, found.start() - 40) : found.start()])[0]
            return "-" * has_hyphen(head.lower(), found[1].lower()) + found[1]

        return _BROKEN.sub(joint, text) if BREAK in text else text

    return [
        replace(page, blocks=tuple(_reworded(block, mended) if BREAK in block.text else block for block in page.blocks))
        for page in pages
    ]


def _has_hyphen(before: str, tail: str, everything: Callable[[], str]) -> bool:
    """The document's own spelling decides, and then the dictionary's."""
    head = before.rpartition("-")[2]
    if f"{head}-{tail}" in everything():
        return True
    if head + tail in everything():
        return False
    if _is_english(head + tail):
        return head in ("non", "self")
    is_compound = _is_english(tail) and len(tail) > (2 if _is_english(head) else 4)
    return is_compound or "-" in before or head in _KEEP_THEIR_HYPHEN


def _reworded(block: Block, change: Callable[[str], str]) -> Block:
    if (table := block.table) is None:
        return replace(block, text=change(block.text))
    rows = tuple(
        replace(
            row,
            label=change(row.label),
            parents=tuple(map(change, row.parents)),
            cells=tuple(replace(cell, text=change(cell.text)) for cell in row.cells),
        )
        for row in table.rows
    )
    table = replace(table, rows=rows, corner=change(table.corner), columns=tuple(map(change, table.columns)))
    return replace(block, text=table.as_text(), table=table)
