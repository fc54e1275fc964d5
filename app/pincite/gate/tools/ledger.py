"""Queries over whole tables, made of exactly the rows and cells that `read` would show this user."""

import re
from collections.abc import Iterable, Sequence

from msgspec import to_builtins
from msgspec.structs import replace

from pincite.domain.errors import UsageError
from pincite.domain.ledgers import Entry, Join, Ledger, LedgerQuery, LedgerRows, Named, Tally
from pincite.domain.library import Denial, Document
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.gate.tools.ledger_tables import VERSION, is_long, ledgers_in
from pincite.gate.vault import View
from pincite.retrieval.terms import STOPWORDS
from pincite.retrieval.values import folded, named_in
from pincite.store.ledger_cells import LedgerCells
from pincite.store.ledger_queries import Engine

_DOCUMENTS_KEPT = 16
_SHARED = 0.8


class Ledgers:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)

    def describe(self, name: str, question: str = "") -> list[Ledger]:
        """The ledgers on the pages that the user may read, with the values that the question names."""
        view = self._access.view()
        document = self._access.find("read", name, view)
        readable = self._access.readable(document, "read", view.rights)
        self._access.decided("ledger", view.rights, bool(readable), [document.name], {"request": question})
        if not readable:
            return []
        ledgers = [_with_named(cells, question) for cells in self._cells(document, view)]
        self._release(view, ledgers, ledgers)
        return ledgers

    def join(self, ledger: Ledger, other: Ledger) -> Join | None:
        """The column of `other` that has each value once, and most of the values of a column of `ledger`."""
        view = self._access.view()
        opened = self._open(view, [(one.document, one.position) for one in (ledger, other)], "join")
        if isinstance(opened, Denial):
            return None
        found = max(_keys(*opened), default=None)
        join = Join(other.document, other.position, *found[1:]) if found else None
        self._release(view, [ledger, other], join)
        return join

    def tally(self, query: LedgerQuery, entries: int) -> Tally | Denial:
        view = self._access.view()
        opened = self._open(view, _tables(query), query)
        if isinstance(opened, Denial):
            return opened
        with Engine() as engine:
            engine.load(query, *opened)
            tally = engine.tally(entries)
        self._release(view, [cells.ledger for cells in opened], tally)
        return tally

    def rows(self, query: LedgerQuery, group: Sequence[str] = (), limit: int | None = None) -> LedgerRows | Denial:
        """The rows that a query covers, or that one of its groups does."""
        view = self._access.view()
        opened = self._open(view, _tables(query), [query, group])
        if isinstance(opened, Denial):
            return opened
        with Engine() as engine:
            engine.load(query, *opened)
            entries, count = engine.entries(limit, group), engine.count(group)
        ledgers = [cells.ledger for cells in opened]
        self._release(view, ledgers, [entry.cells for entry in entries])
        quotable = set(view.rights.on(ledgers[0].document).pages("quote", ledgers[0].pages[1]))
        return LedgerRows(
            tuple(dict.fromkeys(ledger.document for ledger in ledgers)),
            tuple(column for ledger in ledgers for column in ledger.columns),
            tuple(entry if entry.page in quotable else _unquoted(entry) for entry in entries),
            count,
        )

    def _open(self, view: View, tables: Sequence[tuple[str, int]], request: object) -> list[LedgerCells] | Denial:
        """A sum over only the pages that the user may read would pass for the whole, so all are needed."""
        access = self._access
        documents = [access.find("read", name, view) for name, _ in tables]
        denials = []
        for document in documents:
            readable = access.readable(document, "read", view.rights)
            if len(readable) < document.pages:
                closed = min(set(range(1, document.pages + 1)) - set(readable))
                denials.append(Denial("read", document.name, closed if readable else None))
        names = [document.name for document in documents]
        access.decided("ledger", view.rights, not denials, names, {"request": to_builtins(request)})
        if denials:
            return denials[0]
        held = [self._cells(document, view) for document in documents]
        if not all(0 <= position < len(own) for own, (_, position) in zip(held, tables, strict=True)):
            raise UsageError(f"{names[0]} no longer has that table. Ask again.")
        return [own[position] for own, (_, position) in zip(held, tables, strict=True)]

    def _cells(self, document: Document, view: View) -> list[LedgerCells]:
        kept = self._access.vault.ledgers
        # An id is new for each version of a file, and the rights are in the key, so nothing here can go stale.
        key = document.id, view.rights.on(document.name)
        if (found := kept.get(key)) is None:
            found = self._as_shown(document, view)
            if len(kept) >= _DOCUMENTS_KEPT:
                kept.clear()
            kept[key] = found
        return [cells._replace(ledger=replace(cells.ledger, document=document.name)) for cells in found]

    def _as_shown(self, document: Document, view: View) -> list[LedgerCells]:
        """The stored columns hide nothing, so they serve only a user from whom nothing is hidden."""
        access = self._access
        readable = access.readable(document, "read", view.rights)
        is_open = len(readable) == document.pages and view.rights.on(document.name).is_unaltered
        if is_open and is_long(document) and (stored := access.vault.library.catalogue.ledgers.of(document, VERSION)):
            return stored
        pages = (page for _, page in access.fetch({document: readable}, view.rights))
        return ledgers_in(sorted(pages, key=lambda page: page.number), document.reader_version)

    def _release(self, view: View, ledgers: Sequence[Ledger], released: object) -> None:
        pages: dict[str, list[int]] = {}
        for ledger in ledgers:
            readable = self._access.readable(view.documents[ledger.document], "read", view.rights)
            own = {page for page in readable if ledger.pages[0] <= page <= ledger.pages[1]}
            pages[ledger.document] = sorted(own.union(pages.get(ledger.document, ())))
        hashes = {name: view.documents[name].sha256 for name in pages}
        self._access.release("ledger", view.rights, pages, {"ledger": to_builtins(released)}, sha256=hashes)


def _tables(query: LedgerQuery) -> list[tuple[str, int]]:
    return [(one.document, one.position) for one in (query, query.join) if one]


def _unquoted(entry: Entry) -> Entry:
    return replace(entry, quote=None)


def _with_named(cells: LedgerCells, question: str) -> Ledger:
    ledger = cells.ledger
    own = [ledger.document.rpartition("/")[2], *(column.name for column in ledger.columns)]
    headers = {word.removesuffix("s") for word in folded(" ".join(own)).split()}
    words = [w for w in re.findall(r"\w(?:\S*\w)?", re.sub("['’]s\\b", "", question)) if w.lower() not in STOPWORDS]
    named: dict[int, list[Named]] = {}
    for index in (index for index, column in enumerate(ledger.columns) if column.kind == "text" and words):
        if (values := cells.values(index)) is None:
            if not (sought := [w.removesuffix("s") or w for w in words if w.lower().removesuffix("s") not in headers]):
                continue
            with Engine() as engine:
                values = engine.values_with(cells, index, sought)
        named[index] = named_in(question, values, headers)
    every = [one for own in named.values() for one in own]

    def is_inside_another(one: Named) -> bool:
        size = one.end - one.start
        return any(o.start <= one.start and one.end <= o.end and o.end - o.start > size and o.values for o in every)

    columns = (
        replace(column, named=tuple(one for one in named.get(index, ()) if not is_inside_another(one)))
        for index, column in enumerate(ledger.columns)
    )
    return replace(ledger, columns=tuple(columns))


def _keys(ledger: LedgerCells, other: LedgerCells) -> Iterable[tuple[float, int, int]]:
    def values(cells: LedgerCells, index: int) -> set[str]:
        is_text = cells.ledger.columns[index].kind == "text"
        return {value.lower() for value in cells.values(index) or ()} if is_text else set()

    own = [values(ledger, index) for index in range(len(ledger.ledger.columns))]
    for key, column in enumerate(other.ledger.columns):
        if len(keys := values(other, key)) == column.filled > 1:
            shares = ((len(one & keys) / len(one), index) for index, one in enumerate(own) if len(one) > 1)
            yield from ((share, index, key) for share, index in shares if share >= _SHARED)
