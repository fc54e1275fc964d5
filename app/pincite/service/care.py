"""Looking after the data folder. No call takes a path: the caller opens its own files, with its own rights."""

from collections.abc import Callable

from pincite.domain.care import AcceptedLoss, Backup, Diagnosis, Restored
from pincite.domain.errors import DeniedError, PolicyError, TraceError
from pincite.domain.library import Progress
from pincite.service.session import Session, ignore
from pincite.system import host


def examine(session: Session, *, quick: bool = False) -> list[Diagnosis]:
    """`quick` leaves out whatever reads every byte. A closed gate is a finding here, not an error."""
    from pincite.gate.oversight.health import Health
    from pincite.service.care_checks import closed_gate, examine_machine

    try:
        with session.task("doctor") as task:
            inside = Health(task).examine(quick=quick)
    except (PolicyError, TraceError) as error:
        inside = closed_gate(error)
    except DeniedError as error:
        if session.acting_as or session.account.name != host.current_account().name:
            raise
        inside = closed_gate(PolicyError(f"{error} The policy gives you neither, though you own the data folder."))
    return [*examine_machine(session.workspace.home, quick=quick), *inside]


def rebuild_index(
    session: Session,
    *,
    text_only: bool = False,
    on_progress: Callable[[Progress], None] = ignore,
    on_wait: Callable[[], None] = ignore,
) -> int:
    """Returns the number of documents. To stop early, raise `CancelledError` from `on_progress`."""
    from pincite.gate.oversight.health import Health

    with session.task("rebuild index") as task:
        return Health(task).rebuild_index(text_only, on_progress, on_wait)


def accept_loss(session: Session) -> AcceptedLoss:
    """Go on with a database that is missing or older, when no backup can replace it."""
    from pincite.gate.oversight.health import Health

    with session.task("accept loss") as task:
        return Health(task).accept_loss()


def backup(session: Session, write: Callable[[bytes], None], *, on_wait: Callable[[], None] = ignore) -> Backup:
    """Hand the archive to `write`, piece by piece. It is whole only if this returns."""
    from pincite.gate.oversight.backups import Backups

    with session.task("backup") as task:
        return Backups(task).write(write, on_wait)


def restore(session: Session, read: Callable[[], bytes], *, on_wait: Callable[[], None] = ignore) -> Restored:
    """`read` gives the archive's next piece, and no bytes at its end."""
    from pincite.gate.oversight.backups import Backups

    with session.task("restore") as task:
        return Backups(task).restore(read, on_wait)
