"""Looking after the data folder. No call takes a path: the caller opens its own files, with its own rights."""

from collections.abc import Callable

from pincite.domain.care import Backup, Diagnosis, Restored
from pincite.domain.errors import PolicyError, TraceError
from pincite.domain.library import Progress
from pincite.gate.oversight.backups import Backups
from pincite.gate.oversight.health import Health
from pincite.service.session import Session, ignore


def examine(session: Session, *, quick: bool = False) -> list[Diagnosis]:
    """`quick` leaves out whatever reads every byte. A closed gate is a finding here, not an error."""
    from pincite.service.care_checks import closed_gate, examine_machine

    try:
        with session.task("doctor") as task:
            inside = Health(task, session.workspace.home).examine(quick=quick)
    except (PolicyError, TraceError) as error:
        inside = closed_gate(error)
    return [*examine_machine(session.workspace.home, quick=quick), *inside]


def rebuild_index(
    session: Session,
    *,
    text_only: bool = False,
    on_progress: Callable[[Progress], None] = ignore,
    on_wait: Callable[[], None] = ignore,
) -> int:
    """Returns the number of documents. To stop early, raise `CancelledError` from `on_progress`."""
    with session.task("rebuild index") as task:
        return Health(task, session.workspace.home).rebuild_index(text_only, on_progress, on_wait)


def backup(session: Session, write: Callable[[bytes], None], *, on_wait: Callable[[], None] = ignore) -> Backup:
    """Hand the archive to `write`, piece by piece. It is whole only if this returns."""
    with session.task("backup") as task:
        return Backups(task, session.workspace.home).write(write, on_wait)


def restore(session: Session, read: Callable[[], bytes], *, on_wait: Callable[[], None] = ignore) -> Restored:
    """`read` gives the archive's next piece, and no bytes at its end."""
    with session.task("restore") as task:
        return Backups(task, session.workspace.home).restore(read, on_wait)
