"""One user's calls. Each is one traced run through the gate."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pincite.domain.answers import Answer, Event, Moved, Request, Routed, Usage
from pincite.domain.documents import Box, Card, Page
from pincite.domain.errors import CancelledError, NotFoundError
from pincite.domain.library import AddReport, Denial, Document, Failure, Hit, Location, Match, Overview, Progress
from pincite.gate.curation import Curator
from pincite.gate.history import History
from pincite.gate.images import page_image
from pincite.gate.task import RightsWithdrawnError, Task
from pincite.gate.tools import Tools
from pincite.service.agents import Agents
from pincite.service.care import Care
from pincite.service.forgetting import forget_cases
from pincite.service.oversight import Oversight
from pincite.service.reviewing import Reviewing
from pincite.service.term_reports import TermReporting

if TYPE_CHECKING:
    from pincite.answering.ask import Released
    from pincite.evaluation.cases import Case
    from pincite.evaluation.scoring import Scored
    from pincite.ingest.discovery import AddOrder
    from pincite.ingest.handover import Files

T = TypeVar("T")


def _ignore(*_: object) -> None:
    pass


def _withdrawn(task: Task, question: str, reason: str, events: Sequence[Event]) -> Answer:
    """Nothing that was found is handed over, since any of it may rest on the text now closed."""
    route = next((e for e in reversed(events) if isinstance(e, Routed)), Routed("fast", "Stopped before routing."))
    usage = next((event.usage for event in reversed(events) if isinstance(event, Moved)), Usage())
    task.end("denied", {"lane": route.lane, "stop_reason": reason})
    text = f"Not answered. {reason} Ask again."
    return Answer(task.id, route.lane, route.reason, "denied", reason, text, usage=usage, question=question)


class Site(Struct, frozen=True):
    """What a user should know of the installation before asking. It holds nothing from a document."""

    notices: list[str]
    model_server: str
    """The llama.cpp server that answers in place of the built-in model, if there is one."""


class Pincite(Oversight, Reviewing, TermReporting, Care, Agents):
    is_remote = False
    """Whether the work is done by the service, in another process."""

    @property
    def site(self) -> Site:
        from pincite.service import readiness

        return Site(readiness.model_notices(self.workspace), self.workspace.settings.models.server)

    def _use(self, command: str, tool: Callable[[Tools], T], scope: Sequence[str] = (), question: str = "") -> T:
        with self._task(command, scope, question) as task:
            result = tool(Tools(task))
            task.end("denied" if isinstance(result, Denial) else "done")
            return result

    def add(
        self,
        paths: Sequence[Path],
        *,
        collection: str | None = None,
        text_only: bool = False,
        password: str | None = None,
        force_ocr: bool = False,
        on_progress: Callable[[Progress], None] = _ignore,
        on_wait: Callable[[], None] = _ignore,
    ) -> AddReport:
        """To stop early, raise `CancelledError` from `on_progress`. What is stored by then stays."""
        from pincite.ingest.discovery import AddOrder, survey
        from pincite.ingest.handover import OwnFiles

        order = AddOrder([survey(path) for path in paths], collection, text_only, password, force_ocr)
        return self._add(order, OwnFiles(), on_progress, on_wait)

    def _add(
        self, order: "AddOrder", files: "Files", on_progress: Callable[[Progress], None], on_wait: Callable[[], None]
    ) -> AddReport:
        from pincite.ingest.adding import Adding

        with self._task("add") as task, (curator := Curator(task)).changing(on_wait):
            adding = Adding(curator, files, on_progress, force_ocr=order.force_ocr)
            report = adding.run(order.listings, order.collection, order.password)
            if order.text_only or not adding.names:
                return report
            if (embedder := self.workspace.embedder()) is None:
                advice = "No embedder: search goes by keywords. Run `pincite models fetch`, then add again."
                return replace(report, notices=(*report.notices, advice))
            for progress in curator.embed(embedder, adding.names):
                on_progress(progress)
            return report

    def remove(
        self,
        patterns: Sequence[str],
        *,
        confirm: Callable[[list[str]], bool],
        on_wait: Callable[[], None] = _ignore,
        should_stop: Callable[[], bool] = bool,
        purge: bool = False,
    ) -> list[str]:
        """Remove the documents, folders or globs named, if `confirm` agrees. `purge` also erases their text."""
        with self._task("remove") as task:
            curator = Curator(task)
            matches = {pattern: curator.resolve(pattern, removed_too=purge) for pattern in patterns}
            if unknown := [pattern for pattern, names in matches.items() if not names]:
                raise NotFoundError(f"There is no document named {unknown[0]}. `pincite list` shows the names.")
            names = sorted({name for names in matches.values() for name in names})
            if not confirm(names):
                task.end("cancelled")
                return []
            with curator.changing(on_wait):
                if should_stop():  # The wait may have been long.
                    raise CancelledError("Stopped. Nothing was removed.")
                if purge:
                    forget_cases(self.workspace.home, curator.purge(names))
                else:
                    curator.remove(names)
                    curator.tidy()
            return names

    def documents(self, scope: Sequence[str] = ()) -> list[Document]:
        return self._use("list", Tools.documents, scope)

    def unreadable_files(self, scope: Sequence[str] = ()) -> list[Failure]:
        return self._use("list", Tools.unreadable_files, scope)

    def search(
        self, query: str, *, scope: Sequence[str] = (), limit: int = 10, seen: Sequence[tuple[str, int]] = ()
    ) -> list[Hit]:
        return self._use("search", lambda tools: tools.search(query, limit=limit, seen=set(seen)), scope, query)

    def open(self, document: str) -> Overview | Denial:
        return self._use("open", lambda tools: tools.open(document))

    def navigate(self, document: str, target: str, position: int = 0) -> Location | Denial:
        return self._use("navigate", lambda tools: tools.navigate(document, target, position))

    def read(
        self, document: str, page: int | None = None, *, section: str | None = None
    ) -> tuple[str, list[Page]] | Denial:
        """The document's full name, and one page, one section or all."""

        def read(tools: Tools) -> tuple[str, list[Page]] | Denial:
            numbers = None if page is None else [page]
            if section is not None:
                location = tools.navigate(document, section)
                if isinstance(location, Denial):
                    return location
                numbers = list(range(location.page, location.last_page + 1))
            pages = tools.read(document, numbers)
            return pages if isinstance(pages, Denial) else (tools.full_name(document), pages)

        return self._use("read", read)

    def grep(
        self,
        pattern: str,
        document: str | None = None,
        *,
        scope: Sequence[str] = (),
        regex: bool | None = None,
        context: int = 80,
    ) -> list[Match] | Denial:
        return self._use(
            "grep", lambda tools: tools.grep(pattern, document, regex=regex, context=context), scope, pattern
        )

    def ask(
        self, request: Request, *, on_event: Callable[[Event], None] = _ignore, should_stop: Callable[[], bool] = bool
    ) -> Answer:
        return self._ask(request, on_event, should_stop)[0]

    def _ask(
        self, request: Request, on_event: Callable[[Event], None], should_stop: Callable[[], bool]
    ) -> tuple[Answer, "Released"]:
        from pincite.answering.ask import Asking

        events: list[Event] = []

        def noted(event: Event) -> None:
            events.append(event)
            on_event(event)

        with self._task("ask", request.scope, request.question) as task:
            asking = Asking(task, request, self._resources(), noted, should_stop)
            try:
                return asking.answer(), asking.released()
            except RightsWithdrawnError as error:
                return _withdrawn(task, request.question, str(error), events), asking.released()

    def evaluate(
        self,
        cases: Sequence["Case"],
        lanes: Sequence[str],
        results: Path | None = None,
        should_stop: Callable[[], bool] = bool,
    ) -> Iterator["Scored"]:
        from pincite.evaluation.running import run_cases

        return run_cases(cases, lanes, lambda request, user: self._try_case(request, user, should_stop), results)

    def _try_case(
        self, request: Request, user: str | None, should_stop: Callable[[], bool]
    ) -> tuple[Answer, "Released"]:
        asker = copy(self)
        asker._acting_as = user or self._acting_as
        return asker._ask(request, _ignore, should_stop)

    def whole_question(self, text: str, previous: str) -> str:
        """A follow-up such as "and in 2024?", completed from the question before it."""
        from pincite.service.follow_ups import whole_question

        return whole_question(text, previous, self.documents(), self.workspace.glossary)

    def mark_wrong(self, run: str, right_answer: str | None) -> str:
        """Keep a question as an evaluation case. Returns the file of cases, which `pincite eval` runs."""
        from pincite.service.feedback import keep_case

        return str(keep_case(self.workspace.home, self.records(run), right_answer))

    def page_image(
        self, document: str, page: int, highlight: Sequence[Box] = (), quote: str | None = None
    ) -> bytes | Denial:
        """A PNG of the kept original, redacted like the text. Raises `UnreadableFileError` if it has no images."""
        with self._task("page image") as task:
            image = page_image(task, document, page, highlight, quote)
            task.end("denied" if isinstance(image, Denial) else "done")
            return image

    def correct_card(self, document: str, card: Card) -> None:
        with self._task("correct card") as task:
            Curator(task).correct_card(document, card)

    def collections(self) -> dict[str, Path]:
        """The folder of each collection that the user may add to."""
        with self._task("collections") as task:
            return Curator(task).collections()

    def history(self, limit: int = 50) -> list[Answer]:
        """The user's own answers, newest first, without those that rest on text now closed, changed or removed."""
        with self._task("history") as task:
            return History(task).answers(limit)

    def authorise_export(self, answer: Answer, destination: str) -> None:
        """Call before an answer is copied or saved. Raises `DeniedError`."""
        with self._task("export") as task:
            History(task).authorise_export(answer, destination)
