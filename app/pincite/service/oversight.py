"""The calls of auditors and administrators: the trace, the policy and legal holds."""

from collections.abc import Sequence
from pathlib import Path

from pincite.domain.audit import Hold, TraceQuery, Verification
from pincite.domain.history import Recheck, RunSummary, ShownRecord
from pincite.domain.rights import Explanation, PolicyChange, PolicyReport, Viewer
from pincite.gate.administration import Administrator
from pincite.gate.audit import Auditor, verify_pack
from pincite.gate.holds import Holds
from pincite.service.session import Session

__all__ = ["Oversight", "verify_pack"]


class Oversight(Session):
    def runs(self, limit: int = 20) -> list[RunSummary]:
        with self._task("trace list") as task:
            return Auditor(task).runs(limit)

    def records(self, run: str) -> list[ShownRecord]:
        with self._task("trace show") as task:
            return Auditor(task).records(run)

    def search_trace(self, query: TraceQuery) -> list[ShownRecord]:
        with self._task("trace search") as task:
            return Auditor(task).search(query)

    def verify_trace(self, checkpoints: Sequence[bytes] = (), public_key: bytes | None = None) -> Verification:
        with self._task("trace verify") as task:
            return Auditor(task).verify(checkpoints, public_key)

    def export_trace(self, path: Path, query: TraceQuery | None = None) -> Verification:
        """A signed pack, or one report if `path` ends in .html or .csv."""
        with self._task("trace export") as task:
            return Auditor(task).export(Path(path), query)

    def checkpoint(self) -> bytes:
        with self._task("trace checkpoint") as task:
            return Auditor(task).checkpoint()

    def public_key(self) -> bytes:
        with self._task("trace key") as task:
            return Auditor(task).public_key()

    def recheck(self, run: str) -> Recheck:
        from pincite.service.rechecking import recheck

        with self._task("trace recheck") as task:
            return recheck(task, run, self.workspace.chat)

    def check_policy(self) -> PolicyReport:
        with self._task("policy check") as task:
            return Administrator(task).check()

    def explain(self, user: str, action: str, document: str | None = None, page: int | None = None) -> Explanation:
        with self._task("policy explain") as task:
            return Administrator(task).explain(user, action, document, page)

    def viewers(self, document: str) -> tuple[str, list[Viewer]]:
        """The document's full name, and who can see it."""
        with self._task("policy who") as task:
            return Administrator(task).viewers(document)

    def grant(self, fields: Sequence[str]) -> PolicyChange | None:
        """Add a policy line, given as its fields. None if the policy has it already."""
        with self._task("policy grant") as task:
            return Administrator(task).grant(fields)

    def revoke(self, fields: Sequence[str]) -> PolicyChange:
        with self._task("policy revoke") as task:
            return Administrator(task).revoke(fields)

    def holds(self) -> list[Hold]:
        with self._task("hold list") as task:
            return Holds(task).current()

    def place_hold(self, patterns: Sequence[str], reason: str) -> list[str]:
        with self._task("hold place") as task:
            return Holds(task).place(patterns, reason)

    def lift_hold(self, patterns: Sequence[str]) -> list[str]:
        with self._task("hold lift") as task:
            return Holds(task).lift(patterns)
