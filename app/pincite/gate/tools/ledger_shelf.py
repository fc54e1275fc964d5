"""The ledgers that one user may see, made of exactly the rows and cells that `read` would show that user."""

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from msgspec import json
from msgspec.structs import replace

from pincite.domain.errors import UsageError
from pincite.domain.ledgers import NoPeriodsError, Source
from pincite.domain.library import Document
from pincite.gate.access import Access
from pincite.gate.tools.ledger_tables import VERSION, Layouts, is_long, ledgers_in
from pincite.gate.vault import View
from pincite.store.catalogue import Catalogue
from pincite.store.ledger_cells import LedgerCells

ROLES = "roles"
"""The kind under which roles are saved, for each collection."""

_MOST_KEPT = 2000
_MOST_PAGES_KEPT = 40_000

T = TypeVar("T")


def collection_of(document: Document) -> str:
    return document.name.partition("/")[0]


def layouts_for(catalogue: Catalogue, document: Document) -> Layouts:
    saved = catalogue.saved.of(ROLES, collection_of(document))
    return {layout: json.decode(roles, type=dict[int, str]) for layout, roles in saved.items()}


class Shelf:
    """Nothing that it gives has been recorded as released."""

    def __init__(self, access: Access, view: View) -> None:
        self._access, self._view = access, view
        self._catalogue = access.vault.library.catalogue
        self._keys: dict[str, object] = {}

    def is_open(self, document: Document) -> bool:
        return len(self._access.readable(document, "read", self._view.rights)) == document.pages

    def kept(self, what: object, names: Sequence[str], make: Callable[[], T]) -> T:
        """An id is new for each version of a file, and the rights and roles are in the key, so nothing goes stale."""
        kept, key = self._access.vault.ledgers, (what, *map(self._key, names))
        if (found := kept.get(key)) is None:
            found = sum(self._view.documents[name].pages for name in set(names)), make()
            if len(kept) >= _MOST_KEPT or sum(pages for pages, _ in list(kept.values())) > _MOST_PAGES_KEPT:
                kept.clear()
            kept[key] = found
        return cast(T, found[1])

    def _key(self, name: str) -> object:
        if name not in self._keys:
            document = self._view.documents[name]
            roles = tuple(self._catalogue.saved.of(ROLES, collection_of(document)).items())
            self._keys[name] = document.id, name, self._view.rights.on(name), roles
        return self._keys[name]

    def tables(self, document: Document) -> list[LedgerCells]:
        def named(cells: LedgerCells) -> LedgerCells:
            origins = tuple(origin._replace(document=document.name) for origin in cells.origins)
            return LedgerCells(replace(cells.ledger, document=document.name), origins, cells.table)

        return self.kept("tables", [document.name], lambda: [*map(named, self._as_shown(document))])

    def turned(self, cells: LedgerCells) -> LedgerCells | None:
        from pincite.store.ledger_shapes import by_period

        return self.kept(("turned", cells.ledger.position), [cells.ledger.document], lambda: by_period(cells))

    def ledger(self, sources: Sequence[Source], *, by_period: bool) -> LedgerCells:
        """The sources have their documents' full names."""
        from pincite.store.ledger_shapes import combined, source_of

        def table(source: Source) -> LedgerCells:
            own = self.tables(self._view.documents[source.document])
            if not 0 <= source.position < len(own):
                raise UsageError(f"{source.document} no longer has that table. Ask again.")
            if cells := self.turned(own[source.position]) if by_period else own[source.position]:
                return cells
            raise NoPeriodsError(f"{source.document} has no columns of periods.")

        if len(sources) > 1:
            what = by_period, *(source.position for source in sources)
            return self.kept(what, [source.document for source in sources], lambda: combined([*map(table, sources)]))
        cells = table(sources[0])
        return cells._replace(ledger=replace(cells.ledger, sources=(source_of(cells.ledger),)))

    def _as_shown(self, document: Document) -> list[LedgerCells]:
        """The stored columns hide nothing, so they serve only a user from whom nothing is hidden."""
        access, rights, layouts = self._access, self._view.rights, layouts_for(self._catalogue, document)
        if self.is_open(document) and rights.on(document.name).is_unaltered and is_long(document):
            stored = self._catalogue.ledgers.of(document, VERSION)
            if stored and all(dict(cells.ledger.given) == layouts.get(cells.ledger.layout, {}) for cells in stored):
                return stored
        pages = (page for _, page in access.fetch({document: access.readable(document, "read", rights)}, rights))
        return ledgers_in(sorted(pages, key=lambda page: page.number), document.reader_version, layouts)
