"""One question with all that has been found for it. Each look at the library is announced, counted and kept."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from pincite.answering.evidence.released import Evidence
from pincite.answering.limits import Run
from pincite.answering.question.linking import link
from pincite.answering.question.thread import Thread
from pincite.answering.router import Router
from pincite.domain.answers import EvidenceFound
from pincite.domain.documents import Page
from pincite.domain.library import Denial, Hit, Overview
from pincite.domain.text import scrub, squeeze
from pincite.retrieval.choice import choose_documents

_FIRST_HITS = 12
_HITS_A_PAGE = 3
_OFF_THE_THREAD = 0.6


class Investigation:
    def __init__(self, run: Run, only: Collection[str] = ()) -> None:
        """`only` narrows the task's scope to some documents."""
        self.run = run
        self.lanes = Router(run)
        self.asked = squeeze(scrub(run.request.question))
        self.documents = {d.name: d for d in run.tools.documents() if not only or d.name in only}
        self.thread = Thread(run.request.earlier, self.documents)
        settings = run.resources.settings
        self.question = link(self.asked, list(self.documents.values()), settings.firm.name, self.thread.parties)
        self.evidence = Evidence(self.documents, settings.chunking.passage_characters)
        self._overviews: dict[str, Overview | None] = {}

    @property
    def is_deep(self) -> bool:
        """There is time to look further and to ask the chat model."""
        return self.lanes.lane == "deep"

    @cached_property
    def sources(self) -> dict[str, float]:
        """How well each document fits the names and periods asked about, best first. The best has 1."""
        fits = {d.name: fit for d, fit in choose_documents(self.question, list(self.documents.values()))}
        if not self.question.mentions and self.thread.documents:
            fits = {name: fit if name in self.thread.documents else fit * _OFF_THE_THREAD for name, fit in fits.items()}
        best = max(fits.values(), default=1.0)
        return {name: fits[name] / best for name in sorted(fits, key=lambda name: -fits[name])}

    @cached_property
    def hits(self) -> list[Hit]:
        """The first retrieval, for the question as it was asked."""
        hits = self.search(self.question.text, self.sources, reason="Retrieve the best passages for the question.")
        self.run.on_event(EvidenceFound(tuple(hits)))
        return hits

    def search(self, query: str, within: Mapping[str, float], *, reason: str, limit: int = _FIRST_HITS) -> list[Hit]:
        self.run.move("find source", "search", reason, counts=self.is_deep or not self.run.steps)
        hits = self.run.tools.search(query, limit=limit, within=within, per_page=_HITS_A_PAGE)
        self.evidence.take_hits(hits)
        return hits

    def open(self, name: str, *, reason: str) -> Overview | None:
        if name not in self._overviews:
            self.run.move("inspect", "open", reason, counts=self.is_deep)
            opened = self.run.tools.open(name)
            self._overviews[name] = None if isinstance(opened, Denial) else opened
        return self._overviews[name]

    def read(self, name: str, numbers: Iterable[int] | None = None, *, reason: str) -> list[Page]:
        """Those of the pages, or of all, that the user may read."""
        existing, known = range(1, self.documents[name].pages + 1), self.evidence.pages_read
        wanted = [number for number in dict.fromkeys(existing if numbers is None else numbers) if number in existing]
        if unread := [number for number in wanted if (name, number) not in known]:
            self.run.move("read", "read", reason, counts=self.is_deep)
            self.evidence.take_pages(name, self.run.tools.read(name, unread))
        return [known[name, number] for number in wanted if (name, number) in known]
