"""Reading the trace, which is itself gated and traced."""

from collections.abc import Mapping, Sequence

from msgspec import to_builtins

from pincite.domain.audit import Record, Run
from pincite.domain.errors import NotFoundError
from pincite.domain.history import RunSummary, ShownRecord
from pincite.gate.task import Task
from pincite.trace.log import pages_of


class Auditor:
    """With `audit`, everybody's runs; without it, one's own. Text shows only where its pages may be read today."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._trace = task._vault.trace

    def runs(self, limit: int) -> list[RunSummary]:
        rights = self._task._rights()
        everybody = rights.allows("audit")
        self._task._decided("trace list", rights, True)
        runs = self._trace.runs(limit + 1, user=None if everybody else self._task._user.name)
        shown = [self._summary(run) for run in runs if run.id != self._task.id][:limit]
        self._task.record("release", {"tool": "trace list", "runs": [run.id for run in shown]})
        return shown

    def records(self, run: str) -> list[ShownRecord]:
        rights, records = self._task._rights(), self._trace.records(run)
        touched = pages_of(records)
        is_own = (records[0].acting_as or records[0].user) == self._task._user.name
        allowed = rights.allows("audit") or (is_own and self._may_read(touched))
        self._task._decided("trace show", rights, allowed)
        if not allowed:
            raise NotFoundError(f"The trace has no run '{run}'.")
        with_text = self._may_read(touched)
        self._task.record(
            "release", {"tool": "trace show", "runs": [records[0].run]}, pages=touched if with_text else {}
        )
        return [self._shown(record, with_text) for record in records]

    def _may_read(self, pages: Mapping[str, Sequence[int]]) -> bool:
        rights = self._task._rights()
        return all(
            rights.allows("read", name, page) and not rights.on(name).hidden_classes(page)
            for name, numbers in pages.items()
            for page in numbers or [1]
        )

    def _summary(self, run: Run) -> RunSummary:
        text = self._trace.text_of(run.first) if self._may_read(run.pages) else None
        question = (text or {}).get("question")
        return RunSummary(run.id, run.started, run.user, run.acting_as, run.command, run.outcome, run.seconds, question)

    def _shown(self, record: Record, with_text: bool) -> ShownRecord:
        text = self._trace.text_of(record) if with_text or not record.text else None
        pages = to_builtins(record.pages)
        return ShownRecord(
            record.seq, record.time, record.run, record.event, record.user, record.acting_as, record.facts, pages, text
        )
