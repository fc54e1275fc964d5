"""The five reading tools. Each decides, records, fetches, redacts, and records what it releases."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from pincite.domain.documents import Page
from pincite.domain.errors import NotFoundError, UsageError
from pincite.domain.library import (
    Contents,
    Denial,
    Document,
    Failure,
    Hit,
    LineSearch,
    Location,
    Match,
    Overview,
    TableEntry,
)
from pincite.gate.access import Access
from pincite.gate.release.cards import readable_sources
from pincite.gate.release.injection import gives_orders
from pincite.gate.release.pages import closed_before
from pincite.gate.scopes import in_scope
from pincite.gate.task import Task
from pincite.gate.tools.search import Search
from pincite.gate.vault import View
from pincite.retrieval.figure_lines import line_index, search_lines
from pincite.retrieval.navigation import Place, cut_to, find_place, page_number, whole_page
from pincite.retrieval.patterns import Pattern


class Section(NamedTuple):
    location: Location
    pages: list[Page]
    """Without the text before and after it."""
    first_block: int
    """How many blocks of its first page are left out."""


class Tools:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._vault = self._access.vault
        self._started = 0.0

    def documents(self) -> list[Document]:
        """Every document in scope that the user may know of."""
        view = self._access.view()
        self._decide("list", view, True)
        self._release("list", view, [], {}, count=len(view.documents))
        self._access.note_listed(view)
        return list(view.documents.values())

    def in_turn(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The same documents, for a loop that reads each. The store fetches ahead, and nothing is released."""
        return self._vault.library.catalogue.in_turn(documents)

    def unreadable_files(self) -> list[Failure]:
        """Files in scope that `add` could not read."""
        view = self._access.view()
        self._decide("failures", view, True)
        failures = [
            failure
            for failure in self._vault.library.catalogue.failures()
            if in_scope(failure.document, self._access.scope) and view.rights.on(failure.document).visible
        ]
        self._release("failures", view, [(failure.document, None) for failure in failures], {}, count=len(failures))
        return failures

    def restrictions(self, names: Iterable[str]) -> list[Denial]:
        """Which of these visible documents the user may not read in full."""
        view = self._access.view()
        self._decide("restrictions", view, True)
        denials = []
        for document in (view.documents[name] for name in names if name in view.documents):
            readable = set(self._access.readable(document, "read", view.rights))
            if len(readable) < document.pages:
                first_closed = min(set(range(1, document.pages + 1)) - readable)
                denials.append(Denial("read", document.name, first_closed if readable else None))
        self._release("restrictions", view, [(denial.document, None) for denial in denials], {}, count=len(denials))
        return denials

    def full_name(self, name: str) -> str:
        view = self._access.view()
        document = self._access.find("name", name, view)
        if document.name not in self._access.released.documents:
            self._decide("name", view, True, document.name)
        return document.name

    def may_quote(self, name: str, page: int) -> bool:
        view = self._access.view()
        allowed = name in view.documents and view.rights.on(name).allows("quote", page)
        self._decide("quote", view, allowed, name, page=page)
        return allowed

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        within: Mapping[str, float] | None = None,
        seen: Collection[tuple[str, int]] = (),
        per_page: int = 1,
        by_meaning: bool = True,
    ) -> list[Hit]:
        """`within` narrows the task's scope to some documents, each with a weight; `seen` pages are left out.

        `by_meaning` has the clause finder order the best passages, for a caller that will not do so itself.
        """
        if not query.strip():
            raise UsageError("Give some words to search for.")
        view = self._access.view()
        self._decide("search", view, True, query=query, left_out=len(seen))
        search = Search(self._access, view, query, within)
        hits = [_marked(hit) for hit in search.hits(limit, per_page, seen, by_meaning=by_meaning)]
        released = [
            {"document": h.document, "page": h.page, "text": h.passage.text if h.passage else h.excerpt} for h in hits
        ]
        orders = {"gives_orders": count} if (count := sum(hit.gives_orders for hit in hits)) else {}
        self._release("search", view, [(hit.document, hit.page) for hit in hits], {"hits": released}, **orders)
        return hits

    def search_figures(self, sought: Mapping[str, float], shares: Mapping[str, float]) -> LineSearch:
        """The rows and sentences that best fit some weighted terms. Each document gets its share of the places."""
        view = self._access.view()
        self._decide("search", view, True, query=" ".join(sought), left_out=0)
        size, indexes = self._vault.settings.chunking.passage_characters, {}
        for document in (view.documents[name] for name in shares if name in view.documents):
            wanted = {document: self._access.readable(document, "search", view.rights)}
            pages = sorted((page for _, page in self._access.fetch(wanted, view.rights)), key=lambda p: p.number)
            indexes[document.name] = line_index(tuple(pages), size)
        found = search_lines(indexes, sought, shares)
        # Only code reads these, so the trace lists their pages and leaves their text out.
        places = [(hit.document, hit.passage.page) for hit in (*found.hits, *found.statements)]
        self._release("search", view, places, {}, scanned=True)
        return found

    def open(self, name: str) -> Overview | Denial:
        view = self._access.view()
        document = self._access.find("open", name, view)
        if not self._decide("open", view, "open" in view.rights.on(document.name).actions, document.name):
            return Denial("open", document.name)
        contents = self._contents(document, "open", view)
        numbers = set(readable_sources(document, view.rights.on(document.name)))
        numbers |= {entry.page for entry in contents.outline} | {table.page for table in contents.tables}
        places = [(document.name, number) for number in (None, *sorted(numbers))]
        self._release("open", view, places, {"card": to_builtins(document.card)})
        return Overview(document, contents)

    def navigate(self, name: str, target: str, position: int = 0) -> Location | Denial:
        found = self.section(name, target, position)
        return found if isinstance(found, Denial) else found.location

    def section(self, name: str, target: str, position: int = 0) -> Section | Denial:
        view = self._access.view()
        document = self._access.find("navigate", name, view)
        readable = self._access.readable(document, "navigate", view.rights)
        number = page_number(target)
        exists = number is not None and 1 <= number <= document.pages
        allowed = number in readable if exists else bool(readable)
        if not self._decide("navigate", view, allowed, document.name, target=target, position=position):
            return Denial("navigate", document.name, number if exists else None)
        wanted = [number] if number is not None and exists else readable
        stored = {page.number: page for _, page in self._access.fetch({document: wanted}, view.rights)}
        pages = [stored.get(number, Page(number)) for number in wanted]
        if number is not None and exists:
            place: Place | None = whole_page(number)
        else:
            place = find_place(target, pages, self._contents(document, "navigate", view).outline, position)
        if place is None:
            self._release("navigate", view, [(document.name, None)], {})
            raise NotFoundError(
                f"{document.name} has no {target!r}. It has {document.pages} pages; `open` lists its outline."
            )
        pages = cut_to(place, pages)
        texts = [{"document": document.name, "page": page.number, "text": page.text} for page in pages]
        self._release(
            "navigate", view, [(document.name, p.number) for p in pages], {"title": place.title, "pages": texts}
        )
        text = "\n".join(page.text for page in pages)
        location = Location(document.name, pages[0].number, pages[-1].number, place.title, pages[0].label, text)
        return Section(location, pages, place.start.block)

    def read(self, name: str, numbers: Sequence[int] | None = None) -> list[Page] | Denial:
        """The pages asked for, or all, leaving out those that the user may not read."""
        view = self._access.view()
        document = self._access.find("read", name, view)
        readable = self._access.readable(document, "read", view.rights)
        if readable and (outside := [n for n in numbers or () if not 1 <= n <= document.pages]):
            raise NotFoundError(f"{document.name} has pages 1 to {document.pages}; there is no page {outside[0]}.")
        wanted = readable if numbers is None else [number for number in numbers if number in readable]
        if not self._decide("read", view, bool(wanted), document.name, pages=list(numbers or ())):
            return Denial("read", document.name, numbers[0] if numbers and readable else None)
        stored = {page.number: page for _, page in self._access.fetch({document: wanted}, view.rights)}
        pages = [stored.get(number, Page(number)) for number in wanted]
        places = [(document.name, number) for number in wanted]
        if self._access.reads_for_code:
            self._release("read", view, places, {}, scanned=True)
        else:
            texts = [{"document": document.name, "page": page.number, "text": page.text} for page in pages]
            self._release("read", view, places, {"pages": texts})
        return pages

    def searchable(self, name: str) -> list[Page]:
        """The pages that the user may grep, for code that searches them itself."""
        view = self._access.view()
        document = self._access.find("grep", name, view)
        numbers = self._access.readable(document, "grep", view.rights)
        if not self._decide("grep", view, bool(numbers), document.name):
            return []
        stored = {page.number: page for _, page in self._access.fetch({document: numbers}, view.rights)}
        self._release("grep", view, [(document.name, number) for number in numbers], {}, scanned=True)
        return [stored.get(number, Page(number)) for number in numbers]

    def grep(
        self,
        pattern: str,
        name: str | None = None,
        *,
        regex: bool | None = None,
        context: int = 80,
        limit: int | None = None,
    ) -> list[Match] | Denial:
        compiled = Pattern(pattern, regex=regex)
        view = self._access.view()
        documents = [self._access.find("grep", name, view)] if name else list(view.documents.values())
        wanted = {document: self._access.readable(document, "grep", view.rights) for document in documents}
        named = documents[0].name if name else None
        if not self._decide("grep", view, not name or any(wanted.values()), named, pattern=pattern):
            return Denial("grep", documents[0].name)
        matches: list[Match] = []
        for document in self.in_turn(document for document, numbers in wanted.items() if numbers):
            for _, page in self._access.fetch({document: wanted[document]}, view.rights):
                matches += [Match(document.name, page.number, text) for text in compiled.snippets(page.text, context)]
            if limit and len(matches) >= limit:
                break
        matches = matches[:limit]
        self._release("grep", view, [(m.document, m.page) for m in matches], {"matches": to_builtins(matches)})
        return matches

    def _contents(self, document: Document, action: str, view: View) -> Contents:
        stored = self._vault.library.catalogue.contents(document)
        readable = set(self._access.readable(document, action, view.rights))
        allowed = view.rights.on(document.name)
        hidden, redact = allowed.hidden_classes, self._vault.redactor.text
        # A table after a closed page may have its title from there, so it is listed as its own page is shown.
        borrowing = {t.page for t in stored.tables if t.page in readable and closed_before(t.page, allowed)}
        tables = [replace(t, title=redact(t.title, hidden(t.page))) for t in stored.tables if t.page in readable]
        tables = [table for table in tables if table.page not in borrowing]
        for _, page in self._access.fetch({document: sorted(borrowing)}, view.rights):
            tables += [TableEntry(page.number, t.title, len(t.rows), t.statement) for t in page.tables]
        return Contents(
            tuple(replace(e, title=redact(e.title, hidden(e.page))) for e in stored.outline if e.page in readable),
            tuple(sorted(tables, key=lambda table: table.page)),
        )

    def _decide(self, tool: str, view: View, allowed: bool, document: str | None = None, **request: Any) -> bool:
        self._started = time.monotonic()
        self._access.decided(tool, view.rights, allowed, [document] if document else [], request)
        return allowed

    def _release(
        self, tool: str, view: View, places: Sequence[tuple[str, int | None]], text: Mapping[str, Any], **facts: Any
    ) -> None:
        pages: dict[str, list[int]] = {name: [] for name, _ in places}
        for name, number in dict.fromkeys(places):
            pages[name] += [number] if number else []
        if hashes := {name: view.documents[name].sha256 for name, numbers in pages.items() if numbers}:
            facts["sha256"] = hashes
        seconds = round(time.monotonic() - self._started, 3)
        self._access.release(tool, view.rights, pages, text, seconds=seconds, **facts)


def _marked(hit: Hit) -> Hit:
    if hit.passage and gives_orders(hit.passage.text):
        return replace(hit, passage=replace(hit.passage, gives_orders=True))
    return hit
