"""Everything that the gate has released for this question."""

from collections.abc import Iterable

from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page
from pincite.domain.library import Denial, Document, Hit, Passage
from pincite.domain.text import squeeze
from pincite.figures.cells import Figure, table_figures
from pincite.figures.sentences import sentence_figures
from pincite.retrieval.passages import split_page

Place = tuple[str, int]


class Evidence:
    def __init__(self, documents: dict[str, Document], passage_characters: int) -> None:
        self.documents = documents
        self.passages: dict[tuple[str, int, int], Passage] = {}
        self.pages_read: dict[Place, Page] = {}
        self.views: dict[str, list[Page]] = {}
        """Papers that read otherwise than they are written, such as a contract as amended."""
        self.ranks: dict[Place, int] = {}
        """The best place that each page has had in a search."""
        self.secondary_statements: set[Place] = set()
        """Pages that look like a financial statement but are a summary of one, or a subsidiary's."""
        self._figures: list[Figure] = []
        self._passages_read = 0
        self._passage_characters = passage_characters

    @property
    def pages_seen(self) -> set[Place]:
        return {key[:2] for key in self.passages}

    @property
    def figures(self) -> list[Figure]:
        """Read on first use, since a question about text needs none."""
        for key in list(self.passages)[self._passages_read :]:
            document, passage = self.documents[key[0]], self.passages[key]
            self._figures += [*table_figures(document, passage), *sentence_figures(document, passage)]
            self._passages_read += 1
        return self._figures

    def pages_of(self, name: str) -> list[Page]:
        """A page that was only searched holds the passages that were hit."""
        if name in self.views:
            return self.views[name]
        pages = {number: page for (document, number), page in self.pages_read.items() if document == name}
        hit: dict[int, list[Block]] = {}
        for (document, number, _), passage in sorted(self.passages.items(), key=lambda item: item[0]):
            if document == name and number not in pages:
                hit.setdefault(number, []).extend(_blocks(passage))
        pages |= {number: Page(number, tuple(blocks)) for number, blocks in hit.items()}
        return [pages[number] for number in sorted(pages)]

    def take_hits(self, hits: Iterable[Hit]) -> None:
        for rank, hit in enumerate(hits):
            if hit.passage:
                self._take(hit.document, hit.passage)
                place = hit.document, hit.passage.page
                self.ranks[place] = min(rank, self.ranks.get(place, rank))

    def take_pages(self, document: str, pages: list[Page] | Denial) -> None:
        for page in () if isinstance(pages, Denial) else pages:
            self.pages_read[document, page.number] = page
            for passage in split_page(page, self._passage_characters):
                self._take(document, passage)

    def holding(self, citation: Citation) -> list[str]:
        """The released passages that hold a citation's quotation, or its page if it runs over several."""
        place, quote = (citation.document, citation.page), squeeze(citation.quote or "")
        on_page = [p.text for key, p in self.passages.items() if key[:2] == place]
        whole = [self.pages_read[place].text] if place in self.pages_read else []
        return [text for text in on_page if quote in squeeze(text)] or [t for t in whole if quote in squeeze(t)]

    def _take(self, name: str, passage: Passage) -> None:
        key = name, passage.page, passage.position
        if key not in self.passages and name in self.documents:
            self.passages[key] = passage


def _blocks(passage: Passage) -> list[Block]:
    if passage.table:
        return [Block(passage.text, "table", passage.box, passage.table)]
    return [Block(line, box=passage.box) for line in passage.text.splitlines()]
