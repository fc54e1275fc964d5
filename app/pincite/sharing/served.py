"""The service's workspace as one job sees it, and a form that needs no path for each call that takes one."""

import tempfile
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Literal

from pincite.domain.answers import Answer, Request
from pincite.domain.audit import TraceQuery, Verification
from pincite.domain.library import AddReport, Progress
from pincite.domain.system import Site
from pincite.gate.oversight.audit import Auditor
from pincite.inference.chat import ChatModel
from pincite.ingest.discovery import AddOrder
from pincite.ingest.handover import PIECE_BYTES, Piece, SentFiles
from pincite.service import library, readiness
from pincite.service.asking import questions
from pincite.service.session import Session
from pincite.service.workspace import Workspace
from pincite.sharing.turns import Job, QueuedChat

TraceFormat = Literal[".zip", ".html", ".csv"]
Pages = set[tuple[str, int]]


class QueuedWorkspace(Workspace):
    """The service's one workspace as a job sees it: all is shared, and the model is reached through the queue."""

    def __init__(self, shared: Workspace, job: Job) -> None:
        vars(self).update(vars(shared))
        self._shared, self._job = shared, job

    def chat(self) -> ChatModel:
        return QueuedChat(self._shared.chat(), self._job)

    def seconds_queued(self) -> float:
        return self._job.seconds_queued


def describe(session: Session) -> Site:
    return readiness.site(session.workspace)


def add_sent(
    session: Session,
    order: AddOrder,
    purged_too: bool,
    size: Callable[[PurePath], int],
    sha256: Callable[[PurePath], str],
    piece: Callable[[PurePath, int], Piece],
    on_progress: Callable[[Progress], None],
    on_wait: Callable[[], None],
) -> AddReport:
    def files(spool: Path) -> SentFiles:
        return SentFiles(spool, size, sha256, piece)

    return library.add_ordered(session, order, purged_too, files, on_progress, on_wait)


def send_trace(
    session: Session, ending: TraceFormat, destination: str, query: TraceQuery | None, write: Callable[[bytes], None]
) -> Verification:
    """`destination` is only recorded. The client writes there."""
    with session.task("trace export") as task, tempfile.TemporaryDirectory(prefix="pincite-") as spool:
        draft = Path(spool, f"export{ending}")
        verification = Auditor(task).export(draft, query)
        task.record("release", {"tool": "trace export"}, text={"destination": destination})
        with draft.open("rb") as file:
            while data := file.read(PIECE_BYTES):
                write(data)
        return verification


def try_case(
    session: Session, request: Request, user: str | None, should_stop: Callable[[], bool]
) -> tuple[Answer, tuple[Pages, Pages, list[str], dict[str, int]]]:
    """The client scores it, so that a case's patterns and its file of results stay with the client."""
    return questions.try_case(session, request, user, should_stop)
