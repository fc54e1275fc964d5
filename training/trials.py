"""Opens a library and puts a question to it in this process, for recipes that learn from real candidates."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pincite.answering.investigation import Investigation
from pincite.answering.limits import Run
from pincite.domain.answers import Request
from pincite.service.api import Pincite
from pincite.service.session import Session, ignore
from pincite.service.workspace import Workspace
from pincite.system import host


def library(home: Path, folders: Sequence[Path] = ()) -> Session:
    workspace = Workspace(home)
    if folders:
        Pincite(workspace).add(folders, text_only=True)
    return Session(workspace, host.current_account())


@contextmanager
def investigating(session: Session, request: Request) -> Iterator[Investigation]:
    with session.task("ask", request.scope, request.question) as task:
        yield Investigation(Run(task, request, session.resources(), ignore, bool, session.workspace.settings.fast))
