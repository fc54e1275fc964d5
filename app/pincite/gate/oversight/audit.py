"""Reading the trace, which is itself gated and traced."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from msgspec import to_builtins

from pincite.domain.audit import Record, TraceQuery, Verification
from pincite.domain.errors import DeniedError, NotFoundError, StoreError
from pincite.domain.history import RecordedAnswer, RunSummary, ShownRecord
from pincite.gate.access import Access
from pincite.gate.oversight.history import recorded_answer
from pincite.gate.release.released import Released, kept_back
from pincite.gate.task import Task
from pincite.policy.policy import Rights
from pincite.policy.targets import is_plain_name
from pincite.trace import pack, verification
from pincite.trace.log import pages_of, summarise
from pincite.trace.search import search

verify_pack = pack.verify_pack
_GLOBS = frozenset({"scope", "added", "removed"})
"""Facts that may name documents which the record does not concern."""


class Auditor:
    """With `audit`, everybody's runs; without it, one's own. Text shows only where its pages may be read today."""

    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._trace = self._access.vault.trace

    @cached_property
    def _text_rights(self) -> Rights | None:
        """None when the store is lost. Records can then still be read, but not their text, which denies may follow."""
        try:
            return self._access.rights_in_trace()
        except StoreError:
            return None

    @cached_property
    def _rights(self) -> Rights:
        return self._text_rights or self._access.home_rights()

    def runs(self, limit: int) -> list[RunSummary]:
        everybody = self._rights.allows("audit")
        self._access.decided("trace list", self._rights, True)
        shown: list[RunSummary] = []
        for records in self._trace.runs_with("start", None if everybody else self._access.user.name):
            if len(shown) >= limit:
                break
            if records[0].run != self._access.id and (everybody or self._access.owns(records[0])):
                shown.append(self._summary(records))
        self._access.release("trace list", self._rights, {}, runs=[run.id for run in shown])
        return shown

    def records(self, run: str) -> list[ShownRecord]:
        records = self._run("trace show", run)
        with_text = self._shows_text(records)
        pages = Released.by(records).pages if with_text else {}
        self._access.release("trace show", self._rights, pages, runs=[records[0].run])
        return [self._shown(record, with_text) for record in records if self._is_auditable(record)]

    def answer(self, run: str) -> RecordedAnswer:
        """What a run answered, and the hashes of all that it depended on."""
        records = self._run("trace recheck", run)
        if all(record.event != "answer" for record in records):
            raise NotFoundError(f"Run {records[0].run} gave no answer, so there is nothing to check again.")
        if not self._shows_text(records):
            self._access.decided("trace recheck", self._rights, False)
            raise DeniedError("Checking a run again needs the `read` right on every page that it was given.")
        if not (found := recorded_answer(self._trace, self._access.standing().holdings, records)):
            raise NotFoundError(f"The text of run {records[0].run} was erased by a purge.")
        self._access.release("trace recheck", self._rights, Released.by(records).pages, runs=[records[0].run])
        policies = {record.facts["policy"] for record in records if record.event == "decision"}
        models = {r.facts["model"]: r.facts["model_sha256"] for r in records if "model_sha256" in r.facts}
        answer, hashes = found
        return RecordedAnswer(answer, hashes, models, policies != {self._rights.policy_sha256})

    def search(self, query: TraceQuery) -> list[ShownRecord]:
        self._require("trace search", query)
        found = search(
            self._trace, query, self._may_read, keep=lambda r: r.run != self._access.id and self._is_auditable(r)
        )
        runs = self._trace.records_of({record.run for record in found if record.text})
        readable = {run for run, records in runs.items() if self._may_read(pages_of(records))}
        shown = [self._shown(record, record.run in readable) for record in found]
        with_text = [record for record, seen in zip(found, shown, strict=True) if seen.text]
        quoted = {name: () for run in readable for name in pages_of(runs[run])} | pages_of(with_text)
        self._access.release("trace search", self._rights, quoted, count=len(shown))
        return shown

    def verify(self, checkpoints: Sequence[bytes] = (), public_key: bytes | None = None) -> Verification:
        self._require("trace verify")
        result = verification.verify(self._trace, checkpoints, public_key)
        self._access.release("trace verify", self._rights, {}, records=result.records, sound=result.ok)
        return result

    def checkpoint(self) -> bytes:
        self._require("trace checkpoint")
        self._access.release("trace checkpoint", self._rights, {})
        return verification.checkpoint(self._trace)

    def public_key(self) -> bytes:
        self._require("trace key")
        self._access.release("trace key", self._rights, {})
        return self._trace.public_key()

    def export(self, path: Path, query: TraceQuery | None = None) -> Verification:
        """Text goes out only where the exporter may both read and export it."""
        self._require("trace export", query)
        if self._is_behind_a_wall:
            self._access.decided("trace export", self._rights, False)
            raise DeniedError("An export names every document in the trace, so no deny on `audit` may bind you.")
        self._access.release("trace export", self._rights, {}, {"destination": str(path.absolute())})
        return pack.export(self._trace, path, partial(self._may_read, action="export"), query)

    def _require(self, tool: str, query: TraceQuery | None = None) -> None:
        allowed = self._rights.allows("audit")
        asked = {key: value for key, value in to_builtins(query).items() if value is not None} if query else None
        self._access.decided(tool, self._rights, allowed, request=asked)
        if not allowed:
            raise DeniedError(f"`{tool}` needs the `audit` right.")

    def _run(self, tool: str, run: str) -> list[Record]:
        audits = self._rights.allows("audit")
        try:
            records = self._trace.records(run, user=None if audits else self._access.user.name)
        except NotFoundError:
            records = []
        allowed = bool(records) and (audits or self._shows_text(records))
        self._access.decided(tool, self._rights, allowed)
        if not allowed:
            raise NotFoundError(f"The trace has no run '{run.strip()}'.")
        return records

    def _shows_text(self, records: Sequence[Record]) -> bool:
        if not self._text_rights:
            return False
        if self._rights.allows("audit") and self._may_read(pages_of(records)):
            return True
        # A removal names the attachments that went with a document, which its user may never have seen.
        removals = (record for record in records if record.facts.get("tool") in ("remove", "purge"))
        is_known = all(self._rights.on(name).actions for record in removals for name in record.pages)
        return self._access.owns(records[0]) and is_known and Released.by(records).is_open(self._rights)

    def _may_read(self, pages: Mapping[str, Sequence[int]], action: str = "read") -> bool:
        """Whether somebody else's run may be read. One that found nothing needs the right on the whole home."""
        if not self._text_rights:
            return False
        named = {name: numbers for name, numbers in pages.items() if is_plain_name(name)}
        if not named:
            return self._rights.allows("read") and self._rights.allows(action)
        for name, numbers in named.items():
            allowed = self._rights.on(name)
            # Without pages it was the card, which may come from any page.
            for page in numbers or [zone.first_page for zone in allowed.zones]:
                if kept_back(allowed, page) or not (allowed.allows("read", page) and allowed.allows(action, page)):
                    return False
        return True

    def _is_walled_off(self, name: str) -> bool:
        return self._rights.allows("audit") and is_plain_name(name) and not self._rights.allows("audit", name)

    @cached_property
    def _is_behind_a_wall(self) -> bool:
        return any(map(self._is_walled_off, self._trace.documents()))

    def _is_auditable(self, record: Record) -> bool:
        return not any(map(self._is_walled_off, record.pages))

    def _summary(self, records: Sequence[Record]) -> RunSummary:
        run = summarise(records)
        text = self._trace.text_of(run.first) if self._shows_text(records) else None
        question = (text or {}).get("question")
        return RunSummary(run.id, run.started, run.user, run.acting_as, run.command, run.outcome, run.seconds, question)

    def _shown(self, record: Record, with_text: bool) -> ShownRecord:
        text = self._trace.text_of(record) if with_text or not record.text else None
        pages = {name: list(numbers) for name, numbers in record.pages.items()}
        facts = record.facts
        if not _GLOBS.isdisjoint(facts) and self._is_behind_a_wall and not (with_text and self._access.owns(record)):
            facts = {key: value for key, value in facts.items() if key not in _GLOBS}
        return ShownRecord(
            record.seq, record.time, record.run, record.event, record.user, record.acting_as, facts, pages, text
        )
