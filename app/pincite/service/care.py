"""Looking after the data folder. No call takes a path: the caller opens its own files, with its own rights."""

from collections.abc import Callable

from pincite.domain.care import Backup, Diagnosis, Restored
from pincite.domain.errors import PolicyError, TraceError
from pincite.domain.library import Progress
from pincite.gate.backups import Backups
from pincite.gate.health import Health
from pincite.service.session import Session


def _ignore(*_: object) -> None:
    pass


class Care(Session):
    def examine(self, *, quick: bool = False) -> list[Diagnosis]:
        """`quick` leaves out whatever reads every byte. A closed gate is a finding here, not an error."""
        from pincite.service.care_checks import closed_gate, examine_machine

        try:
            with self._task("doctor") as task:
                inside = Health(task, self.workspace.home).examine(quick=quick)
        except (PolicyError, TraceError) as error:
            inside = closed_gate(error)
        return [*examine_machine(self.workspace.home, quick=quick), *inside]

    def rebuild_index(
        self,
        *,
        text_only: bool = False,
        on_progress: Callable[[Progress], None] = _ignore,
        on_wait: Callable[[], None] = _ignore,
    ) -> int:
        """Returns the number of documents. To stop early, raise `CancelledError` from `on_progress`."""
        with self._task("rebuild index") as task:
            return Health(task, self.workspace.home).rebuild_index(text_only, on_progress, on_wait)

    def backup(self, write: Callable[[bytes], None], *, on_wait: Callable[[], None] = _ignore) -> Backup:
        """Hand the archive to `write`, piece by piece. It is whole only if this returns."""
        with self._task("backup") as task:
            return Backups(task, self.workspace.home).write(write, on_wait)

    def restore(self, read: Callable[[], bytes], *, on_wait: Callable[[], None] = _ignore) -> Restored:
        """`read` gives the archive's next piece, and no bytes at its end."""
        with self._task("restore") as task:
            return Backups(task, self.workspace.home).restore(read, on_wait)
