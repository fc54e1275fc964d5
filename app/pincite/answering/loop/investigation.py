"""One question's use of the tools: each move is routed, announced, counted, and its result kept as evidence."""

from collections.abc import Iterable, Mapping, Sequence

from pincite.answering.chat.calls import Model
from pincite.answering.evidence.released import Evidence
from pincite.answering.limits import Run
from pincite.answering.loop.moves import Grep, Move, Navigate, Open, Read, Search
from pincite.answering.loop.sources import Sources
from pincite.answering.papers import Papers
from pincite.answering.router import Router
from pincite.domain.documents import Statement
from pincite.domain.errors import NotFoundError
from pincite.domain.library import Denial, Hit, Location, Match, Overview
from pincite.retrieval.question import Question
from pincite.retrieval.statements import primary_pages

STATEMENT_NAMES = {"income": "income statement", "balance": "balance sheet", "cash_flow": "cash flow statement"}
_MOST_MATCHES = 60


class Investigation:
    def __init__(self, run: Run, sources: Sources) -> None:
        self.run = run
        self.sources = sources
        """Those of the part that is being answered."""
        self.evidence = Evidence(sources.documents, run.resources.settings.chunking.passage_characters)
        self.model = Model(run)
        self.papers = Papers(run, self.evidence, self.model)
        self.router = Router(run)
        self.rewordings: list[str] = []
        """The model's own words for what is wanted, which may be nearer to the document's than the question's are."""
        self._overviews: dict[str, Overview | None] = {}
        self._made: set[object] = set()

    @property
    def question(self) -> Question:
        return self.sources.question

    @property
    def all_tools(self) -> bool:
        return self.router.may_investigate and not self.run.request.search_only

    def allows(self, move: Move) -> bool:
        return self.all_tools or (self.router.may_investigate and isinstance(move, Search))

    def has_read_all(self, names: Iterable[str]) -> bool:
        documents = (self.sources.documents[name] for name in names)
        return all((d.name, page) in self.evidence.pages_read for d in documents for page in range(1, d.pages + 1))

    def retrieve(self, query: str, within: Mapping[str, float] | None) -> list[Hit]:
        """The fast lane's one look."""
        return self._search(Search("Retrieve the best passages for the question.", query, within))

    def take(self, move: Move) -> list[Hit] | Overview | Location | list[Match] | None:
        """A move that the lane does not allow, or that was made before, comes to nothing."""
        if isinstance(move, Search):
            return self.search(move)
        if isinstance(move, Open):
            return self.open(move)
        if isinstance(move, Navigate):
            return self.navigate(move)
        if isinstance(move, Grep):
            return self.grep(move)
        self.read(move)
        return None

    def search(self, move: Search) -> list[Hit]:
        is_new = move.unseen or (move.query, tuple(move.within or ()), move.limit) not in self._made
        return self._search(move) if is_new and self._begin(move) else []

    def open(self, move: Open) -> Overview | None:
        name = move.document
        if name not in self._overviews and self._begin(move):
            self.run.move("inspect", "open", move.reason)
            opened = self.run.tools.open(name)
            self._overviews[name] = None if isinstance(opened, Denial) else opened
            tables = [] if isinstance(opened, Denial) else [t for t in opened.contents.tables if t.statement]
            primary = {page for kind in {t.statement for t in tables} for page in primary_pages(tables, kind)}
            self.evidence.secondary_statements |= {(name, t.page) for t in tables if t.page not in primary}
        return self._overviews.get(name)

    def read(self, move: Read) -> None:
        if self._unread(move.document, move.pages) and self._begin(move):
            self.reread(move)

    def reread(self, move: Read) -> None:
        """Reads in any lane: for pages that an answer has to quote, or that an earlier answer cited."""
        if unread := self._unread(move.document, move.pages):
            self.run.move("read", "read", move.reason, counts=self.router.lane == "deep")
            self.evidence.take_pages(move.document, self.run.tools.read(move.document, unread))

    def read_statement(self, name: str, kind: Statement, purpose: str, *, every: bool = False) -> bool:
        """Whether the document has such a statement. `every` reads those of the parent company too."""
        what = f"the {STATEMENT_NAMES[kind]} of {name}, for {purpose}."
        overview = self.open(Open(f"Find {what}", name))
        tables = overview.contents.tables if overview else ()
        pages = [table.page for table in tables if table.statement == kind] if every else primary_pages(tables, kind)
        self.read(Read(f"Read {what}", name, tuple(pages)))
        return bool(pages)

    def grep(self, move: Grep) -> list[Match]:
        if move[1:] in self._made or not self._begin(move):
            return []
        self._made.add(move[1:])
        self.run.move("locate", "grep", move.reason)
        matches = self.run.tools.grep(move.pattern, move.document, regex=move.regex, limit=_MOST_MATCHES)
        if isinstance(matches, Denial):
            return []
        unread = self._unread(move.document, [m.page for m in sorted(matches, key=lambda m: "|" not in m.text)])
        self.read(Read("Read the pages that have those words.", move.document, tuple(unread[: move.pages])))
        return matches

    def navigate(self, move: Navigate) -> Location | None:
        if not self._begin(move):
            return None
        self.run.move("locate", "navigate", move.reason)
        try:
            location = self.run.tools.navigate(move.document, move.target)
        except NotFoundError:
            return None
        if isinstance(location, Denial):
            return None
        last = min(location.page + move.pages - 1, self.sources.documents[move.document].pages)
        self.read(Read(f"Read {move.target}.", move.document, tuple(range(location.page, last + 1))))
        return location

    def _begin(self, move: Move) -> bool:
        if self.allows(move):
            self.router.escalate()
        return self.allows(move)

    def _search(self, move: Search) -> list[Hit]:
        self._made.add((move.query, tuple(move.within or ()), move.limit))
        self.run.move("find source", "search", move.reason)
        seen = self.evidence.pages_seen if move.unseen else ()
        hits = self.run.tools.search(move.query, limit=move.limit, within=move.within, seen=seen, per_page=3)
        self.evidence.take_hits(hits)
        return hits

    def _unread(self, name: str, pages: Sequence[int]) -> list[int]:
        last = self.sources.documents[name].pages
        return [n for n in dict.fromkeys(pages) if 1 <= n <= last and (name, n) not in self.evidence.pages_read]
