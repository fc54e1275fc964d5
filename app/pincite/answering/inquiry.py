"""The looks at the library that a lane can take, each announced, counted and put on the desk."""

from collections.abc import Mapping, Sequence

from pincite.answering.desk import Desk
from pincite.answering.model_calls import Model
from pincite.answering.run import Run
from pincite.answering.sources import Sources
from pincite.domain.documents import Statement
from pincite.domain.errors import NotFoundError
from pincite.domain.library import Denial, Hit, Location, Match, Overview
from pincite.retrieval.statements import primary_pages

STATEMENT_NAMES = {"income": "income statement", "balance": "balance sheet", "cash_flow": "cash flow statement"}
_MOST_MATCHES = 40


class Inquiry:
    def __init__(self, run: Run, sources: Sources) -> None:
        self.run = run
        self.sources = sources
        self.question = sources.question
        self.desk = Desk(sources.documents, run.resources.settings.chunking.passage_characters)
        self.model = Model(run)
        self.deep = False
        self.ranks: dict[tuple[str, int, int], int] = {}
        """The best place that each passage has had in a search."""
        self.section_openings: set[tuple[str, int, int]] = set()
        """Passages that answer by where they stand, whatever their words."""
        self._overviews: dict[str, Overview | None] = {}
        self._queries: set[tuple[str, tuple[str, ...]]] = set()

    @property
    def all_tools(self) -> bool:
        return self.deep and not self.run.request.search_only

    def has_read_all(self, names: Mapping[str, float]) -> bool:
        documents = [self.sources.documents[name] for name in names]
        return all((d.name, page) in self.desk.pages_read for d in documents for page in range(1, d.pages + 1))

    def search(
        self,
        query: str,
        reason: str,
        within: Mapping[str, float] | None = None,
        *,
        limit: int = 8,
        unseen: bool = False,
    ) -> list[Hit]:
        key = query, tuple(within or ())
        if key in self._queries and not unseen:
            return []
        self._queries.add(key)
        self.run.move("find source", "search", reason)
        seen = self.desk.pages_seen if unseen else ()
        hits = self.run.tools.search(query, limit=limit, within=within, seen=seen, per_page=3)
        self.desk.take_hits(hits)
        for rank, hit in enumerate(hits):
            if hit.passage:
                place = hit.document, hit.passage.page, hit.passage.position
                self.ranks[place] = min(rank, self.ranks.get(place, rank))
        return hits

    def open(self, name: str, reason: str) -> Overview | None:
        if name not in self._overviews:
            self.run.move("inspect", "open", reason)
            opened = self.run.tools.open(name)
            self._overviews[name] = None if isinstance(opened, Denial) else opened
            if not isinstance(opened, Denial):
                tables = opened.contents.tables
                primary = {
                    page for table in tables if table.statement for page in primary_pages(tables, table.statement)
                }
                self.desk.secondary_statements |= {
                    (name, t.page) for t in tables if t.statement and t.page not in primary
                }
        return self._overviews[name]

    def read(self, name: str, pages: Sequence[int], reason: str) -> int:
        """Returns how many passages were new."""
        unread = [page for page in dict.fromkeys(pages) if (name, page) not in self.desk.pages_read]
        if not unread:
            return 0
        self.run.move("read", "read", reason)
        return self.desk.take_pages(name, self.run.tools.read(name, unread))

    def read_statement(self, name: str, kind: Statement, purpose: str) -> bool:
        """Whether the document has such a statement."""
        overview = self.open(name, f"Find the {STATEMENT_NAMES[kind]} of {name}, for {purpose}.")
        pages = primary_pages(overview.contents.tables, kind) if overview else []
        self.read(name, pages, f"Read the {STATEMENT_NAMES[kind]} of {name}, for {purpose}.")
        return bool(pages)

    def grep(self, pattern: str, name: str, reason: str, *, regex: bool = False) -> list[Match]:
        self.run.move("locate", "grep", reason)
        matches = self.run.tools.grep(pattern, name, regex=regex, limit=_MOST_MATCHES)
        return [] if isinstance(matches, Denial) else matches

    def navigate(self, name: str, target: str, reason: str) -> Location | None:
        self.run.move("locate", "navigate", reason)
        try:
            location = self.run.tools.navigate(name, target)
        except NotFoundError:
            return None
        return None if isinstance(location, Denial) else location
