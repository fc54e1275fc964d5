"""Answer one question, with whichever driver suits the model, and record the answer."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import to_builtins

from pincite.answering.investigation import Investigation
from pincite.answering.limits import OutOfBudgetError, Resources, Run
from pincite.answering.loop.closest import explain
from pincite.answering.loop.planned import conclude
from pincite.answering.release import as_answer
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import Standing, declined, ended
from pincite.domain.answers import Answer, Citation, Event, Request
from pincite.domain.errors import CancelledError, UsageError
from pincite.domain.text import scrub, shorten
from pincite.gate.task import Task

_HITS_CITED = 3
_LONGEST_OPENING = 300


class Released(NamedTuple):
    """What the gate handed to one question, for explaining a failure."""

    retrieved: set[tuple[str, int]]
    read: set[tuple[str, int]]
    texts: list[str]
    page_counts: dict[str, int]


class Asking:
    def __init__(
        self,
        task: Task,
        request: Request,
        resources: Resources,
        on_event: Callable[[Event], None],
        should_stop: Callable[[], bool],
        *,
        only: str | None = None,
    ) -> None:
        """`only` narrows the task's scope to one document, for a cell of a review."""
        if not scrub(request.question).strip():
            raise UsageError("The question is empty.")
        self.run = Run(task, request, resources, on_event, should_stop, resources.settings.fast)
        self.investigation = Investigation(
            self.run, (only,) if only else request.choice.documents if request.choice else ()
        )
        may_lead = request.lane == "deep" or (request.lane == "auto" and resources.settings.routing.escalate)
        self._is_led = self.run.profile.calls_tools and may_lead and not only

    def conclusion(self) -> Finding:
        """Checked, but with its quotations not yet put to the policy."""
        investigation = self.investigation
        investigation.lanes.begin()
        self.run.open = [investigation.asked]
        try:
            finding = self._driven()
        except OutOfBudgetError as limit:
            finding = self._unfinished(ended(Standing(1, budget_left=False), str(limit)))
        except (CancelledError, KeyboardInterrupt):
            finding = self._unfinished(ended(Standing(1, cancelled=True)))
        investigation.lanes.finish(is_answered=finding.outcome == "answered", is_settled=finding.settled)
        return finding

    def answer(self) -> Answer:
        answer = as_answer(self.conclusion(), self.investigation)
        task, pages = self.run.task, dict[str, list[int]]()
        for citation in answer.citations:
            pages[citation.document] = sorted({*pages.get(citation.document, ()), citation.page})
        facts = {
            "sha256": {name: self.investigation.documents[name].sha256 for name in pages},
            "trained": self.run.trained,
        }
        task.record("answer", facts, pages=pages, text={"answer": to_builtins(answer)})
        task.end(answer.outcome, {"lane": answer.lane, "stop_reason": answer.stop_reason, **to_builtins(answer.usage)})
        return answer

    def released(self) -> Released:
        evidence, whole = self.investigation.evidence, self.investigation.files.pages_read
        texts = [*(passage.text for passage in evidence.passages.values()), *(page.text for _, page in whole)]
        read = {*evidence.pages_read, *((name, page.number) for name, page in whole)}
        counts = {name: document.pages for name, document in evidence.documents.items()}
        return Released(evidence.pages_seen | read, read, texts, counts)

    def _driven(self) -> Finding:
        investigation = self.investigation
        if not investigation.documents:
            scoped = "No document matches the scope given."
            gap = scoped if self.run.task.scope else "The library has no documents that you may see."
            finding = declined(gap, reason="No source fits the question.", settled=True)
        elif self._is_led:
            from pincite.answering.loop.agent import investigate  # Its tools are slow to import.

            finding = investigate(investigation)
        else:
            finding = conclude(investigation)
        if finding.outcome == "insufficient":
            explain(finding, investigation)
        return finding

    def _unfinished(self, finding: Finding) -> Finding:
        evidence = self.investigation.evidence
        finding.gaps = [f"Still open: {need}" for need in self.run.open]
        finding.background = [
            Citation(name, page, None if passage.table else shorten(passage.text, _LONGEST_OPENING).removesuffix(" …"))
            for (name, page, _), passage in list(evidence.passages.items())[:_HITS_CITED]
        ]
        return finding
