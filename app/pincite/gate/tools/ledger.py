"""Queries over whole tables, made of exactly the rows and cells that `read` would show this user."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import json, to_builtins
from msgspec.structs import replace

from pincite.domain.ledgers import Entry, Ledger, LedgerQuery, LedgerRows, Match, Source, Tally
from pincite.domain.library import Denial
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.gate.tools.ledger_finding import matches
from pincite.gate.tools.ledger_shelf import ROLES, Shelf, collection_of
from pincite.gate.vault import View
from pincite.store.ledger_cells import LedgerCells
from pincite.store.ledger_queries import Engine

_QUERIES = "query"


class Ledgers:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)

    def describe(self, name: str) -> list[Ledger]:
        """The tables on the pages that the user may read, each as it is printed."""
        view = self._access.view()
        document = self._access.find("read", name, view)
        readable = self._access.readable(document, "read", view.rights)
        self._access.decided("ledger", view.rights, bool(readable), [document.name])
        if not readable:
            return []
        ledgers = [cells.ledger for cells in Shelf(self._access, view).tables(document)]
        self._release(view, ledgers, ledgers)
        return ledgers

    def find(self, question: str, among: Collection[str], wanted: Collection[str] = ()) -> list[Match]:
        """The ledgers that a question may be about, the likeliest first. Files with the same columns are one."""
        view = self._access.view()
        self._access.decided("ledger", view.rights, True, request={"request": question})
        documents = [document for name, document in view.documents.items() if name in among]
        found = matches(Shelf(self._access, view), documents, question, wanted)
        self._release(view, [match.ledger for match in found], found)
        return found

    def ledger(self, query: LedgerQuery) -> Ledger | Denial:
        """The ledger that a query is put to: its tables as one, with periods made into rows if it says so."""
        view = self._access.view()
        opened = self._open(view, query, query)
        if isinstance(opened, Denial):
            return opened
        self._release(view, [opened.ledger], opened.ledger)
        return opened.ledger

    def matching(self, query: LedgerQuery) -> list[int] | Denial:
        """The ordinary rows, and then those that pass each of the conditions by itself, as the bits of a number."""
        view = self._access.view()
        opened = self._open(view, query, {"conditions": len(query.conditions)})
        if isinstance(opened, Denial):
            return opened
        with Engine() as engine:
            engine.load(query, opened)
            passing = engine.matching()
        self._release(view, [opened.ledger], [rows.bit_count() for rows in passing])
        return passing

    def tally(self, query: LedgerQuery, entries: int, *, skips_errors: bool = False) -> Tally | Denial:
        view = self._access.view()
        opened = self._open(view, query, query)
        if isinstance(opened, Denial):
            return opened
        with Engine() as engine:
            engine.load(query, opened)
            tally = engine.tally(entries, skips_errors=skips_errors)
        self._release(view, [opened.ledger], tally)
        return replace(tally, entries=self._quotable(view, tally.entries))

    def rows(self, query: LedgerQuery, group: Sequence[str] = (), limit: int | None = None) -> LedgerRows | Denial:
        """The rows that a query covers, or that one of its groups does."""
        view = self._access.view()
        opened = self._open(view, query, [query, group])
        if isinstance(opened, Denial):
            return opened
        with Engine() as engine:
            engine.load(query, opened)
            entries, count = engine.entries(limit, group), engine.count(group)
        self._release(view, [opened.ledger], [entry.cells for entry in entries])
        return LedgerRows(
            tuple(dict.fromkeys(source.document for source in opened.ledger.sources)),
            opened.ledger.columns,
            self._quotable(view, entries),
            count,
        )

    def set_roles(self, ledger: Ledger, roles: Mapping[int, str]) -> None:
        """For every table of its collection that has the same headers. They replace those set before."""
        document = self._access.find("add", ledger.document, self._access.view())
        self._access.require("add", document.name, reason="The roles of its columns cannot be set")
        self._access.record("change", {"tool": "roles", "roles": to_builtins(roles)}, pages={document.name: ()})
        saved = self._access.vault.library.catalogue.saved
        saved.put(ROLES, collection_of(document), ledger.layout, json.encode(roles).decode() if roles else None)

    def saved_queries(self) -> dict[str, str]:
        """The user's own, in JSON, by name."""
        access, rights = self._access, self._access.rights()
        access.decided("saved queries", rights, True)
        saved = access.vault.library.catalogue.saved.of(_QUERIES, access.user.name)
        access.release("saved queries", rights, {}, count=len(saved))
        return saved

    def save_query(self, name: str, query: str | None) -> None:
        self._access.decided("saved queries", self._access.rights(), True)
        self._access.record("change", {"tool": "saved query"}, text={"name": name, "query": query})
        self._access.vault.library.catalogue.saved.put(_QUERIES, self._access.user.name, name, query)

    def _open(self, view: View, query: LedgerQuery, request: object) -> LedgerCells | Denial:
        """A sum over only the pages that the user may read would pass for the whole, so all are needed."""
        access, shelf = self._access, Shelf(self._access, view)
        named = [Source(query.document, query.position), *query.others]
        documents = [access.find("read", one.document, view) for one in named]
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
        sources = [Source(name, one.position) for name, one in zip(names, named, strict=True)]
        return shelf.ledger(sources, by_period=query.by_period)

    def _quotable(self, view: View, entries: Sequence[Entry]) -> tuple[Entry, ...]:
        names = {entry.document for entry in entries}
        pages = {name: set(view.rights.on(name).pages("quote", view.documents[name].pages)) for name in names}
        return tuple(entry if entry.page in pages[entry.document] else replace(entry, quote=None) for entry in entries)

    def _release(self, view: View, ledgers: Sequence[Ledger], released: object) -> None:
        names = [source.document for ledger in ledgers for source in ledger.sources or [ledger]]
        pages = {name: self._access.readable(view.documents[name], "read", view.rights) for name in names}
        hashes = {name: view.documents[name].sha256 for name in pages}
        self._access.release("ledger", view.rights, pages, {"ledger": to_builtins(released)}, sha256=hashes)
