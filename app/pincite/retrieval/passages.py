"""Cut a page into the passages that are ranked, embedded and quoted."""

from pincite.domain.documents import Block, Page
from pincite.domain.library import Passage
from pincite.domain.text import sentences

CHUNKER_VERSION = 1


def split_page(page: Page, size: int) -> list[Passage]:
    passages: list[Passage] = []
    headings: list[str] = []
    pending: list[tuple[str, Block]] = []
    heading_used = False

    def flush() -> None:
        if pending:
            text = "\n".join(piece for piece, _ in pending)
            passages.append(Passage(page.number, len(passages), text, " ".join(headings[-2:]), box=pending[0][1].box))
            pending.clear()

    for index, block in enumerate(page.blocks):
        if block.kind == "margin":
            continue
        if block.kind == "heading":
            # Headings with nothing between them, as on a cover page, are text in their own right.
            if heading_used or sum(len(piece) for piece, _ in pending) > size:
                flush()
                headings, heading_used = [], False
            headings.append(block.text)
            pending.append((block.text, block))
        elif block.table:
            flush()
            heading = block.table.title or " ".join(headings[-2:])
            position = len(passages)
            passages.append(Passage(page.number, position, block.text, heading, block.table, block.box, block=index))
            heading_used = True
        else:
            for piece in _pieces(block.text, size):
                if heading_used and sum(len(held) for held, _ in pending) + len(piece) > size:
                    flush()
                pending.append((piece, block))
                heading_used = True
    flush()
    return passages


def _pieces(text: str, size: int) -> list[str]:
    if len(text) <= size * 1.3:
        return [text]
    pieces = [""]
    for sentence in sentences(text, size):
        if pieces[-1] and len(pieces[-1]) + len(sentence) > size:
            pieces.append(sentence)
        else:
            joined = f"{pieces[-1]} {sentence}".strip()
            pieces[-1] = joined if joined in text else pieces[-1] + sentence
    return pieces


def embedding_text(passage: Passage) -> str:
    """Figures say nothing of what a table is about, and cost most of its tokens."""
    if passage.table:
        return f"{passage.heading} {'; '.join(row.label for row in passage.table.rows)}"
    return passage.text if passage.text.startswith(passage.heading[:20]) else f"{passage.heading} {passage.text}"
