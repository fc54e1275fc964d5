"""Adding files: a bar that shows progress while the user carries on, then the report."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import ProgressBar, Static

from pincite.domain.errors import CancelledError, PinciteError
from pincite.domain.library import AddReport, Progress
from pincite.domain.settings import Watch
from pincite.tui.controls import Link
from pincite.tui.dialogs import Notice
from pincite.tui.forms import Addition
from pincite.tui.literal import MUTED, counted, file_name, lines, one_line, tell
from pincite.tui.session import Session, explain

if TYPE_CHECKING:
    from pincite.service.protocol import Client

_STAGES = {"reading": "Reading", "indexing": "Indexing", "embedding": "Ready to ask. Adding vectors"}
_FAILURES_SHOWN = 3


class AddingBar(Vertical):
    class Advanced(Message):
        def __init__(self, progress: Progress) -> None:
            super().__init__()
            self.progress = progress

    class Stored(Message):
        """The library holds something new."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.is_busy = False
        self._session = session
        self._stop = threading.Event()
        self._stage = ""
        self._details = Content()
        self._headline, self._failures = Static(id="adding-headline"), Static(id="adding-failures")
        self._bar = ProgressBar(show_eta=False)

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._headline
            yield self._bar
            yield Link("Stop", "close", self, key="f8", id="stop-adding")
            yield Link("Details", "details", self, key="f7", id="adding-details")
            yield Link("Close", "close", self, key="f8", id="close-adding")
        yield self._failures

    def start(self, additions: Sequence[Addition]) -> None:
        if self.is_busy:
            tell(self, "Files are still being added. Wait for them, or press F8 to stop.")
            return
        self.is_busy, self._stop, self._stage, self._details = True, threading.Event(), "", Content()
        self.set_classes("-busy")
        self._headline.update("Looking for files…")
        self._bar.update(total=None)
        self._add_all(additions)

    @work
    async def _add_all(self, additions: Sequence[Addition]) -> None:
        reports, problem = [], ""
        for addition in additions:
            try:
                reports.append(await self._session.call(partial(self._add, addition)))
            except CancelledError:
                problem = "Stopped. What was read is kept, and a re-scan carries on."
                break
            except Exception as error:
                problem = explain(error)
        self.is_busy = False
        self._report(reports, problem)
        self.post_message(self.Stored())

    def _add(self, addition: Addition, pincite: "Client") -> AddReport:
        def on_progress(progress: Progress) -> None:
            if self._stop.is_set() or self._session.closing.is_set():
                raise CancelledError
            self.post_message(self.Advanced(progress))

        return pincite.add(
            [addition.path], collection=addition.collection, password=addition.password, on_progress=on_progress
        )

    def follow_folders(self, pincite: "Client") -> None:
        """Until the workspace closes. A service watches its own."""
        from pincite.service.api import Pincite

        if isinstance(pincite, Pincite) and pincite.workspace.settings.adding.watch:
            from pincite.service.rescans import Rescans, describe

            def report(watch: Watch, outcome: AddReport | PinciteError) -> None:
                tell(self, describe(watch, outcome))
                self.post_message(self.Stored())

            Rescans(self._session.closing, report).run(lambda: pincite.workspace)

    def on_adding_bar_advanced(self, advanced: Advanced) -> None:
        progress = advanced.progress
        if not self.is_busy or self._stop.is_set():
            return
        if progress.stage != self._stage and self._stage:
            self.post_message(self.Stored())
        self._stage = progress.stage
        self._headline.update(one_line(f"{_STAGES[progress.stage]} {file_name(progress.current)}"))
        self._bar.update(total=progress.total or None, progress=progress.done)

    def _report(self, reports: Sequence[AddReport], problem: str) -> None:
        failed = [failure for report in reports for failure in report.failed]
        added, pages = sum(report.added for report in reports), sum(report.pages for report in reports)
        counts = {"unchanged": sum(r.unchanged for r in reports), "removed": sum(r.removed for r in reports)}
        summary = f"Added {counted(added, 'document')}, {counted(pages, 'page')}"
        summary += "".join(f"; {count:,} {what}" for what, count in counts.items() if count) + "."
        headline = Content.styled(summary if reports else "Adding did not finish.", "bold")
        if failed:
            headline += Content.styled(f" {len(failed):,} could not be read.", "bold $text-error")
        short = [one_line(problem, "$text-warning")] if problem else []
        notices = [one_line(notice, MUTED) for report in reports for notice in report.notices]
        self._details = lines(*short, *(one_line(f.path, "bold") + one_line(f": {f.reason}") for f in failed), *notices)
        short += [
            one_line(f"{file_name(f.path)}: {f.reason}").truncate(76, ellipsis=True) for f in failed[:_FAILURES_SHOWN]
        ]
        if len(failed) > _FAILURES_SHOWN:
            short.append(Content.styled(f"and {len(failed) - _FAILURES_SHOWN} more; F7 lists them all", MUTED))
        self._headline.update(headline)
        self._failures.update(lines(*short))
        self.set_classes(["-done", *(["-trouble"] if short else []), *(["-detailed"] if self._details else [])])

    def fold(self) -> None:
        """Down to one line, to leave the room to an answer."""
        self.remove_class("-trouble")

    def action_details(self) -> None:
        if self._details:
            self.app.push_screen(Notice("What adding found", self._details))

    def action_close(self) -> None:
        if self.is_busy:
            self._stop.set()
            self._headline.update("Stopping…")
        else:
            self.set_classes("")
