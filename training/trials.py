"""Runs cases through the proposers in this process, for developing them and for calibration."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pincite.answering.investigation import Investigation
from pincite.answering.limits import Run
from pincite.answering.readings.types import Proposal, execute
from pincite.answering.release import as_answer
from pincite.answering.result.stopping import declined
from pincite.domain.answers import Answer, Request
from pincite.evaluation.cases import Case, globs
from pincite.service.api import Pincite
from pincite.service.session import Session, ignore
from pincite.service.workspace import Workspace
from pincite.system import host

Proposer = Callable[[Investigation], Sequence[Proposal]]


def library(home: Path, folders: Sequence[Path] = ()) -> Session:
    workspace = Workspace(home)
    if folders:
        Pincite(workspace).add(folders, text_only=True)
    return Session(workspace, host.current_account())


@contextmanager
def investigating(session: Session, request: Request) -> Iterator[Investigation]:
    with session.task("ask", request.scope, request.question) as task:
        yield Investigation(Run(task, request, session.resources(), ignore, bool, session.workspace.settings.fast))


def best_answers(home: Path, cases: Sequence[Case], proposers: Sequence[Proposer]) -> Iterator[tuple[Case, Answer]]:
    """The likeliest reading's answer to each, however low its `confidence`."""
    session, threads = library(home), dict[str | int, list[Answer]]()
    for case in cases:
        earlier = threads.setdefault(case.thread, []) if case.thread else []
        request = Request(case.question, "fast", globs(case.scope), earlier=tuple(earlier))
        with investigating(session, request) as investigation:
            proposals = [proposal for propose in proposers for proposal in propose(investigation)]
            best = max(proposals, key=lambda proposal: proposal.chance, default=None)
            finding = execute(best.reading, investigation) if best else declined("Nothing was proposed.")
            finding.confidence = best.chance if best else None
            earlier.append(as_answer(finding, investigation))
        yield case, earlier[-1]
