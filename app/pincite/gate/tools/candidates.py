"""Ask the index for pages without letting hidden words choose them.

The index holds unredacted text. If a guess at a hidden value lifted its page into the candidates, the page would turn
up in the results for the query's other words, and so confirm the guess.
"""

from collections.abc import Mapping, Sequence

from pincite.domain.library import Document
from pincite.domain.text import unaccented
from pincite.gate.vault import Vault
from pincite.policy.policy import Rights
from pincite.retrieval.terms import stems
from pincite.retrieval.terms import words as words_in
from pincite.store.index import Allowed

_ROUNDS = 3
_Place = tuple[Document, int]


def index_filter(allowed: Mapping[Document, Sequence[int]]) -> Allowed:
    return {d.id: None if len(pages) == d.pages else pages for d, pages in allowed.items() if pages}


class Candidates:
    def __init__(self, vault: Vault, rights: Rights) -> None:
        self._vault = vault
        self._rights = rights

    def best(self, words: Sequence[str], allowed: Mapping[Document, Sequence[int]], limit: int) -> list[_Place]:
        """BM25 is a sum over words, so a page that hides some is scored again without them and takes its true place."""
        self._vault.library.ensure_index()
        rescored: dict[_Place, float] = {}
        remaining = dict(allowed)
        ever_hidden: set[str] = set()
        for _ in range(_ROUNDS):
            scores = self._scores(words, remaining, limit)
            groups = self._by_hidden_words(words, list(scores))
            if not groups:
                scores |= rescored
                return sorted(scores, key=lambda place: -scores[place])[:limit]
            for hidden, places in groups.items():
                ever_hidden |= hidden
                rescored |= self._scores([word for word in words if word not in hidden], _by_document(places), limit)
                for document, number in places:
                    remaining[document] = [page for page in remaining[document] if page != number]
        # A word hidden on that many pages, as "million" is with amounts, is left out altogether.
        return self.best([word for word in words if word not in ever_hidden], allowed, limit)

    def _scores(
        self, words: Sequence[str], allowed: Mapping[Document, Sequence[int]], limit: int
    ) -> dict[_Place, float]:
        by_id = {document.id: document for document in allowed}
        found = self._vault.library.index.score_text(" ".join(words), index_filter(allowed), limit)
        return {(by_id[identifier], number): score for (identifier, number), score in found.items()}

    def _by_hidden_words(self, words: Sequence[str], places: list[_Place]) -> dict[frozenset[str], list[_Place]]:
        """The pages whose stored text has some of the words but whose shown text does not."""
        wanted = _by_document([place for place in places if not self._rights.on(place[0].name).is_unaltered])
        stored = self._vault.library.catalogue.pages({document.id: pages for document, pages in wanted.items()})
        groups: dict[frozenset[str], list[_Place]] = {}
        for document, shown in self._vault.pages.fetch(wanted, self._rights):
            lost = _parts(stored.get((document.id, shown.number), shown).text) - _parts(shown.text)
            if hidden := frozenset(word for word in words if lost & _parts(word)):
                groups.setdefault(hidden, []).append((document, shown.number))
        return groups


def _parts(text: str) -> set[str]:
    """Terms as the index has them: without accents, and cut at points and ampersands."""
    return set(stems(words_in(unaccented(text).replace(".", " ").replace("&", " "))))


def _by_document(places: Sequence[_Place]) -> dict[Document, list[int]]:
    pages: dict[Document, list[int]] = {}
    for document, number in places:
        pages.setdefault(document, []).append(number)
    return pages
