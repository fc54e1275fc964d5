"""What shows only across pages: running headers, printed page numbers and the outline."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from pincite.domain.documents import Block, OutlineEntry, Page
from pincite.domain.text import shorten

_PAGE_LABEL = re.compile(r"(?:page )?[-– ]*((?:[A-Z]-)?\d{1,4}|[ivx]{1,5})[-– ]*(?:of \d+)?", re.I)
_LEVELS = (
    (1, re.compile(r"(?:part|article|exhibit|schedule|annex|appendix|chapter) [\dIVXA-Z]{1,5}\b|第.{1,4}[章节]", re.I)),
    (2, re.compile(r"(?:item|note|section) \d+|\d{1,2}\.? +\D", re.I)),
)
_RUN_IN_HEADING = re.compile(
    r"((?i:section |article |note |item )?\d{1,2}[A-C]?(?:\.\d{1,2})*\.? +[A-Z][\w'’-]*(?:[ ,;/&]+[\w'’-]+){0,7})[.:] "
)


def mark_margins(pages: Sequence[Page]) -> list[Page]:
    repeats = Counter(shape for page in pages for shape in {_shape(page.blocks[i]) for i in _edges(page)})
    threshold = max(3, len(pages) // 4)
    marked = []
    for page in pages:
        blocks, label = list(page.blocks), page.label
        edges = _edges(page)
        last = sum(block.kind != "margin" for block in blocks) - 1
        for index in edges:
            block = blocks[index]
            number = _PAGE_LABEL.fullmatch(block.text) if index in (0, last) and len(pages) > 1 else None
            if number or (repeats[_shape(block)] >= threshold and not block.text.endswith(".")):
                blocks[index] = replace(block, kind="margin")
            if number and not page.label:
                label = number[1]
        marked.append(replace(page, blocks=tuple(blocks), label=label))
    return marked


def _edges(page: Page) -> list[int]:
    """Watermarks and sideways margins come last, and are known already."""
    count = sum(block.kind != "margin" for block in page.blocks)
    edges = sorted({0, 1, count - 2, count - 1} & set(range(count)))
    return [index for index in edges if not page.blocks[index].table and len(page.blocks[index].text) < 140]


def _shape(block: Block) -> str:
    """Page numbers vary at either end of a running header; other digits make it a different text."""
    return re.sub(r"^\d+\b|(?<!Note )(?<!Section )(?<!Article )\b\d+(?: of \d+)?$", "#", block.text)


def outline_from_headings(pages: Sequence[Page]) -> tuple[OutlineEntry, ...]:
    entries = []
    for page in pages:
        for block in page.blocks:
            if block.kind == "heading" and not block.text.startswith("("):
                title = block.text
            elif block.kind == "paragraph" and (run_in := _RUN_IN_HEADING.match(block.text)):
                title = run_in[1]
            else:
                continue
            level = next((level for level, pattern in _LEVELS if pattern.match(title)), 3)
            entries.append(OutlineEntry(shorten(title, 120), page.number, level))
    return tuple(entries)
