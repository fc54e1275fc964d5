"""Choose the reader for a file and finish what it read."""

from collections.abc import Callable
from pathlib import Path

from pincite.domain.documents import Content
from pincite.domain.errors import UnreadableFileError
from pincite.readers.cards import make_card
from pincite.readers.plain import decode, read_plain
from pincite.readers.structure import mark_margins, outline_from_headings
from pincite.readers.table_context import with_context

READER_VERSION = 1
"""Raise this when reading improves: `add` then reads unchanged files again."""

Reader = Callable[[Path, str | None], Content]


def _pdf(path: Path, password: str | None) -> Content:
    from pincite.readers.pdf import read_pdf

    return read_pdf(path, password)


def _html(path: Path, _password: str | None) -> Content:
    from pincite.readers.markup import read_html

    return read_html(decode(path.read_bytes()))


def _markdown(path: Path, _password: str | None) -> Content:
    from pincite.readers.markup import read_markdown

    return read_markdown(decode(path.read_bytes()))


def _text(path: Path, _password: str | None) -> Content:
    return read_plain(decode(path.read_bytes()))


READERS: dict[str, Reader] = {
    ".pdf": _pdf,
    ".html": _html,
    ".htm": _html,
    ".xhtml": _html,
    ".md": _markdown,
    ".markdown": _markdown,
    ".txt": _text,
    ".text": _text,
}


def read_file(path: Path, password: str | None = None) -> Content:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise UnreadableFileError(f"{path.suffix or 'a file with no extension'} is not a supported format")
    if path.stat().st_size == 0:
        raise UnreadableFileError("it is empty")
    content = reader(path, password)
    if not any(page.blocks for page in content.pages):
        raise UnreadableFileError("it holds no text; a scan needs OCR first")
    pages = with_context(mark_margins(content.pages))
    # A handful of bookmarks in a long document is a list of attachments, not an outline.
    has_outline = len(content.outline) > len(pages) / 25
    outline = content.outline if has_outline else outline_from_headings(pages)
    return Content(tuple(pages), outline, make_card(pages, path.stem), content.notices)
