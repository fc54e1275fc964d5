"""Reading, checking and exporting the trace."""

from collections.abc import Sequence
from pathlib import Path

from pincite.domain.audit import TraceQuery, Verification
from pincite.domain.history import Recheck, RunSummary, ShownRecord
from pincite.gate.oversight.audit import Auditor
from pincite.gate.oversight.audit import verify_pack as verify_pack
from pincite.service.session import Session
from pincite.system.outputs import exporting


def runs(session: Session, limit: int = 20) -> list[RunSummary]:
    with session.task("trace list") as task:
        return Auditor(task).runs(limit)


def records(session: Session, run: str) -> list[ShownRecord]:
    with session.task("trace show") as task:
        return Auditor(task).records(run)


def search_trace(session: Session, query: TraceQuery) -> list[ShownRecord]:
    with session.task("trace search") as task:
        return Auditor(task).search(query)


def verify_trace(session: Session, checkpoints: Sequence[bytes] = (), public_key: bytes | None = None) -> Verification:
    with session.task("trace verify") as task:
        return Auditor(task).verify(checkpoints, public_key)


def export_trace(session: Session, path: Path, query: TraceQuery | None = None) -> Verification:
    """A signed pack, or one report if `path` ends in .html or .csv."""
    with exporting(Path(path)), session.task("trace export") as task:
        return Auditor(task).export(Path(path), query)


def checkpoint(session: Session) -> bytes:
    with session.task("trace checkpoint") as task:
        return Auditor(task).checkpoint()


def public_key(session: Session) -> bytes:
    with session.task("trace key") as task:
        return Auditor(task).public_key()


def recheck(session: Session, run: str) -> Recheck:
    from pincite.service.rechecking import recheck

    with session.task("trace recheck") as task:
        return recheck(task, run, session.workspace.chat)
