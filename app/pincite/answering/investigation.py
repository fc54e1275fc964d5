"""One question with all that has been found for it. Each look at the library is announced, counted and kept."""

from collections.abc import Collection, Iterable, Mapping
from copy import copy
from functools import cached_property

from pincite.answering.evidence.released import Evidence
from pincite.answering.limits import Run
from pincite.answering.question.kinds import QUESTION_KINDS, Kinds, kinds_of
from pincite.answering.question.linking import link
from pincite.answering.question.thread import Thread
from pincite.answering.router import Router
from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.library import Denial, Hit, Overview
from pincite.domain.text import scrub, squeeze
from pincite.matter.files import Files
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
        self.is_narrowed = bool(only or run.task.scope)
        self.thread = Thread(run.request.earlier, self.documents)
        settings = run.resources.settings
        self.question = link(self.asked, list(self.documents.values()), settings.firm.name, self.thread.parties)
        self.evidence = Evidence(self.documents, settings.chunking.passage_characters)
        self.files = Files(run.task, list(self.documents.values()))
        self._overviews: dict[str, Overview | None] = {}

    @property
    def is_deep(self) -> bool:
        """There is time to look further and to ask the chat model."""
        return self.lanes.lane == "deep"

    def for_part(self, asked: str) -> "Investigation":
        """For one of the questions that this one holds. It shares the evidence, and is about the same parties."""
        part, parties = copy(self), [mention.name for mention in self.question.mentions]
        for derived in ("kinds", "sources", "hits"):
            vars(part).pop(derived, None)
        part.asked = asked
        part.question = link(asked, list(self.documents.values()), self.run.resources.settings.firm.name, parties)
        return part

    @cached_property
    def kinds(self) -> Kinds:
        self.run.relies_on(QUESTION_KINDS)
        return kinds_of(self.asked, self.thread.question)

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
        return self.search(self.question.text, self.sources, reason="Retrieve the best passages for the question.")

    def search(self, query: str, within: Mapping[str, float], *, reason: str, limit: int = _FIRST_HITS) -> list[Hit]:
        self.run.move("find source", "search", reason, counts=self.is_deep or not self.run.steps)
        hits = self.run.tools.search(query, limit=limit, within=within, per_page=_HITS_A_PAGE, by_meaning=False)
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

    def keep_cited(self, citations: Iterable[Citation]) -> None:
        """A paper is read whole, but only the pages that are cited need to be kept as evidence."""
        for name, number in {(c.document, c.page) for c in citations if not self.evidence.holding(c)}:
            pages = self.files.pages(self.documents[name]) if name in self.documents else []
            self.evidence.take_pages(name, [page for page in pages if page.number == number])
