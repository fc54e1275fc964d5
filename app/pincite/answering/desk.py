"""Everything that the gate has released for this question."""

from collections.abc import Iterable

from pincite.answering.figures import Figure, table_figures
from pincite.answering.sentence_figures import sentence_figures
from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.library import Denial, Document, Hit, Passage
from pincite.retrieval.passages import split_page
from pincite.retrieval.terms import terms


class Desk:
    def __init__(self, documents: dict[str, Document], passage_characters: int) -> None:
        self.documents = documents
        self.passages: dict[tuple[str, int, int], Passage] = {}
        self.figures: list[Figure] = []
        self.pages_read: set[tuple[str, int]] = set()
        self.secondary_statements: set[tuple[str, int]] = set()
        """Pages that look like a financial statement but are a summary of one, or a subsidiary's."""
        self.denials: list[Denial] = []
        self._page_terms: dict[tuple[str, int], frozenset[str]] = {}
        self._passage_characters = passage_characters

    @property
    def pages_seen(self) -> set[tuple[str, int]]:
        return set(self._page_terms)

    def page_terms(self, figure: Figure) -> frozenset[str]:
        return self._page_terms[figure.document.name, figure.page]

    def table_of(self, figure: Figure) -> list[Figure]:
        place = figure.document.name, figure.page, figure.position[0]
        return [other for other in self.figures if (other.document.name, other.page, other.position[0]) == place]

    def take_hits(self, hits: Iterable[Hit]) -> int:
        """Returns how many passages were new."""
        return sum(self._take(hit.document, hit.passage) for hit in hits if hit.passage)

    def take_pages(self, document: str, pages: list[Page] | Denial) -> int:
        if isinstance(pages, Denial):
            self.denials.append(pages)
            return 0
        self.pages_read |= {(document, page.number) for page in pages}
        return sum(
            self._take(document, passage) for page in pages for passage in split_page(page, self._passage_characters)
        )

    def holding(self, citation: Citation) -> list[str]:
        """The released passages that hold a citation's quotation."""
        on_page = (p.text for key, p in self.passages.items() if key[:2] == (citation.document, citation.page))
        return [text for text in on_page if (citation.quote or "") in text]

    def _take(self, name: str, passage: Passage) -> bool:
        key = name, passage.page, passage.position
        if key in self.passages or name not in self.documents:
            return False
        self.passages[key] = passage
        words = frozenset(terms(f"{passage.heading} {passage.text}"))
        self._page_terms[key[:2]] = self._page_terms.get(key[:2], frozenset()) | words
        self.figures += [
            *table_figures(self.documents[name], passage),
            *sentence_figures(self.documents[name], passage),
        ]
        return True
