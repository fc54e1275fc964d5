"""Find the amendments that are bound into one file with their agreement, or with one another."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pincite.domain.documents import Page
from pincite.matter.amending.vocabulary import SIGNATURE
from pincite.readers.cards.letters import is_amendment_title

_INTRODUCES_ITSELF = re.compile(r"(?i)\b(?:between|among|parties|amends?|amended|dated|made|entered into)\b")
_PREAMBLE_BLOCKS = 8
_SHORTEST_PROSE = 100


def unbound(pages: Sequence[Page]) -> list[list[Page]]:
    """The first paper, then each amendment that begins after the signatures of the one before."""
    blocks = [(at, position, block) for at, page in enumerate(pages) for position, block in enumerate(page.blocks)]
    starts, has_text, is_signed = [0], False, False
    for index, (_, _, block) in enumerate(blocks):
        has_text = has_text or len(block.text) > _SHORTEST_PROSE
        is_signed = is_signed or (has_text and bool(SIGNATURE.match(block.text)))
        if is_signed and block.kind != "margin" and is_amendment_title(block.text):
            preamble = " ".join(later.text for _, _, later in blocks[index + 1 : index + _PREAMBLE_BLOCKS])
            if _INTRODUCES_ITSELF.search(preamble) and re.search(
                r"(?i)\bamend|\bmodif|\bvar(?:y|ied|iation)", preamble
            ):
                starts.append(index)
                has_text = is_signed = False
    if len(starts) == 1:
        return [list(pages)]
    papers = []
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        own = {(at, position) for at, position, _ in blocks[start:end]}
        papers.append([_only(pages[at], at, own) for at in sorted({at for at, _ in own})])
    return papers


def _only(page: Page, at: int, own: set[tuple[int, int]]) -> Page:
    """The other paper's blocks become margins, so that each block keeps its position."""
    blocks = (
        b if (at, position) in own else replace(b, kind="margin", text="", table=None)
        for position, b in enumerate(page.blocks)
    )
    return replace(page, blocks=tuple(blocks))
