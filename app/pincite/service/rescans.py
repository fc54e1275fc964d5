"""Adds the folders in `adding.watch` again when they change, with the rights of each one's owner."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pincite.domain.errors import CancelledError, PinciteError
from pincite.domain.library import AddReport
from pincite.domain.settings import Watch
from pincite.ingest.discovery import AddOrder
from pincite.ingest.handover import SentFiles
from pincite.ingest.watching import State, WatchedFolder
from pincite.service.library import add_ordered
from pincite.service.session import Session
from pincite.service.workspace import Workspace
from pincite.system import host

Outcome = AddReport | PinciteError


@dataclass
class _Watched:
    folder: WatchedFolder
    seen: State | None = None
    added: State | None = None
    problem: str = ""


class Rescans:
    def __init__(self, stop: threading.Event, on_outcome: Callable[[Watch, Outcome], None]) -> None:
        self._stop, self._on_outcome = stop, on_outcome
        self._watched: dict[Watch, _Watched] = {}

    def run(self, workspace: Callable[[], Workspace]) -> None:
        """Until it is stopped. The service may be given new settings meanwhile."""
        seconds = 0.0
        while not self._stop.wait(seconds):
            try:
                current = workspace()
            except (PinciteError, OSError):  # Every call reports that the settings are broken.
                seconds = max(seconds, 1)
            else:
                self.look(current)
                seconds = current.settings.adding.watch_seconds

    def look(self, workspace: Workspace) -> None:
        """A folder is added once it looks the same twice running, so that nothing is read while it is being copied."""
        for watch in workspace.settings.adding.watch:
            path = host.plain_path(Path(os.path.realpath(watch.folder)))
            watched = self._watched.setdefault(watch, _Watched(WatchedFolder(path)))
            try:
                _require_apart(path, workspace.home)
                self._rescan(workspace, watch, watched)
                watched.problem = ""
            except CancelledError:
                return
            except Exception as error:  # Only our own messages are known not to quote a document.
                problem = str(error) if isinstance(error, PinciteError) else f"It failed with {type(error).__name__}."
                if problem != watched.problem:
                    self._on_outcome(watch, PinciteError(problem))
                watched.problem = problem

    def _rescan(self, workspace: Workspace, watch: Watch, watched: _Watched) -> None:
        folder = watched.folder
        listing, state = folder.look()
        if not listing.is_folder:
            raise PinciteError("It is not a folder that can be reached.")
        is_settled, watched.seen = state == watched.seen, state
        if not is_settled or state == watched.added:
            return
        owner = host.account_named(watch.owner) if watch.owner else host.current_account()
        report = add_ordered(
            Session(workspace, owner),
            AddOrder([listing], watch.collection),
            False,
            lambda spool: SentFiles(spool, folder.size, folder.sha256, folder.piece),
            self._check_stop,
            self._check_stop,
            command="rescan",
        )
        watched.added = state
        if report.added or report.removed or report.failed:
            self._on_outcome(watch, report)

    def _check_stop(self, *_: object) -> None:
        if self._stop.is_set():
            raise CancelledError("Stopped.")


def describe(watch: Watch, outcome: Outcome) -> str:
    """It names no file, so it may go in a log."""
    if isinstance(outcome, PinciteError):
        return f"{watch.folder} cannot be re-scanned. {outcome}"
    return f"{watch.folder}: {outcome.added} added, {outcome.removed} removed, {len(outcome.failed)} failed."


def _require_apart(folder: Path, home: Path) -> None:
    if home.resolve().is_relative_to(folder) or folder.is_relative_to(home.resolve()):
        raise PinciteError("It overlaps the data folder.")
