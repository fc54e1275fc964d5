"""The documents that examples are about, read as the product reads them, and searched as the gate searches them."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from pincite.domain.documents import Card, Content
from pincite.domain.library import Document, LineSearch, Passage
from pincite.domain.settings import Settings
from pincite.figures.lines import Line, lines_of
from pincite.readers.files import read_file
from pincite.retrieval.figure_lines import LineIndex, search_lines

_PASSAGE = Settings().chunking.passage_characters


class Shelf:
    def __init__(self, work: Path) -> None:
        self._folder = work / "read"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._indexes: dict[str, LineIndex] = {}
        self._lines: dict[str, dict[int, list[Line]]] = {}
        self._passages: dict[tuple[str, int, int], dict[int, Line]] = {}
        self._contents: dict[str, Content] = {}

    def read(self, path: Path) -> Content:
        kept = self._folder / f"{path.stem}.json"
        if not kept.exists():
            kept.write_bytes(msgspec.json.encode(read_file(path)))
        return msgspec.json.decode(kept.read_bytes(), type=Content)

    def read_text(self, text: str, suffix: str) -> Content:
        path = self._folder / f"page_{hashlib.sha256(text.encode()).hexdigest()[:12]}{suffix}"
        if not path.exists():
            path.write_text(text, encoding="utf-8")
        return self.read(path)

    def add(self, name: str, content: Content, card: Card | None = None) -> Document:
        self._contents.setdefault(name, content)
        return Document(name, len(content.pages), card or content.card, "")

    def texts(self) -> list[str]:
        """Those of the lines that have been read."""
        return [line.text for lines in self._passages.values() for line in lines.values()]

    def search(self, sought: Mapping[str, float], shares: Mapping[str, float]) -> LineSearch:
        return search_lines({name: self._index(name) for name in shares}, sought, shares)

    def lines(self, document: Document, pages: Sequence[int]) -> list[Line]:
        index, known = self._index(document.name), self._lines.setdefault(document.name, {})
        for page in set(pages) - known.keys():
            hits = (index.hit(document.name, at) for at, (p, _) in enumerate(index.passages) if p.page == page)
            known[page] = [
                line for h in hits for line in self.lines_of(document, h.passage, h.context, h.is_primary).values()
            ]
        return [line for page in pages for line in known[page]]

    def lines_of(self, document: Document, passage: Passage, context: str, is_primary: bool) -> dict[int, Line]:
        """Kept for good, so that a reference answer and a candidate share their lines."""
        if (key := (document.name, passage.page, passage.position)) not in self._passages:
            self._passages[key] = lines_of.__wrapped__(document, passage, context, is_primary)
        return self._passages[key]

    def _index(self, name: str) -> LineIndex:
        if name not in self._indexes:
            self._indexes[name] = LineIndex(self._contents[name].pages, _PASSAGE)
        return self._indexes[name]
