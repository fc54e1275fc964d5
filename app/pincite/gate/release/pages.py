"""The one place where pages leave the store: checked, cut loose from closed pages, and redacted."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping

from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.rights import DocumentRights
from pincite.gate.release.carried_over import without_borrowed_text
from pincite.policy.policy import Rights
from pincite.policy.redaction import Redactor
from pincite.store.catalogue import Catalogue

_PAGES_KEPT = 1500


class Pages:
    def __init__(self, catalogue: Catalogue, redactor: Redactor) -> None:
        self._catalogue = catalogue
        self._redactor = redactor
        # An id is new for each version of a file, and the rights are in the key, so nothing here can go stale.
        self._prepared: OrderedDict[tuple[str, int, DocumentRights], Page] = OrderedDict()
        self._lock = threading.Lock()

    def fetch(self, wanted: Mapping[Document, Iterable[int]], rights: Rights) -> list[tuple[Document, Page]]:
        by_id = {document.id: document for document in wanted}
        stored = self._catalogue.pages({document.id: numbers for document, numbers in wanted.items()})
        return [
            (by_id[identifier], self._as_shown(identifier, page, allowed))
            for (identifier, number), page in stored.items()
            if (allowed := rights.on(by_id[identifier].name)).allows("read", number)
        ]

    def _as_shown(self, identifier: str, page: Page, allowed: DocumentRights) -> Page:
        if allowed.is_unaltered:
            return page
        key = identifier, page.number, allowed
        with self._lock:
            if key in self._prepared:
                self._prepared.move_to_end(key)
                return self._prepared[key]
        shown = self._prepare(identifier, page, allowed)
        with self._lock:
            self._prepared[key] = shown
            if len(self._prepared) > _PAGES_KEPT:
                self._prepared.popitem(last=False)
        return shown

    def _prepare(self, identifier: str, page: Page, allowed: DocumentRights) -> Page:
        hidden = allowed.hidden_classes(page.number)
        if page.tables and (closed := closed_before(page.number, allowed)):
            page = without_borrowed_text(page, list(self._catalogue.pages({identifier: closed}).values()))
        if not hidden:
            return page
        beside = self._catalogue.pages({identifier: [page.number - 1, page.number + 1]})
        before, after = (_body(beside.get((identifier, page.number + step))) for step in (-1, 1))
        return self._redactor.page(page, hidden, before=before, after=after)


def closed_before(number: int, allowed: DocumentRights) -> list[int]:
    """The earlier pages that are unreadable, or that hide more than this one."""
    if len(allowed.zones) == 1:
        return []
    hidden = allowed.hidden_classes(number)
    return [n for n in range(1, number) if not allowed.allows("read", n) or allowed.hidden_classes(n) - hidden]


def _body(page: Page | None) -> str:
    return "\n".join(block.text for block in page.blocks if block.kind != "margin") if page else ""
