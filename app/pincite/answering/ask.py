"""Answer one question: understand, route, investigate, conclude, check and word."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from pincite.answering.inquiry import Inquiry
from pincite.answering.investigation import Investigation
from pincite.answering.legal.sourcing import sourced
from pincite.answering.limits import OutOfBudgetError, Resources, Run
from pincite.answering.loop.agent import investigate
from pincite.answering.loop.declines import explain
from pincite.answering.result.checks import checked
from pincite.answering.result.finding import Finding
from pincite.answering.result.numbers import plain_number
from pincite.answering.result.render import render
from pincite.answering.result.stopping import Standing, ended
from pincite.domain.answers import Answer, Citation, Event, Request
from pincite.domain.errors import CancelledError, UsageError
from pincite.domain.text import scrub, shorten
from pincite.gate.task import Task
from pincite.readers.provenance import with_provenance

_HITS_CITED = 3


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
        self._inquiry = Inquiry(self.run, (only,) if only else request.choice.documents if request.choice else ())
        self._investigation = self._inquiry.investigation
        self._is_led = self.run.profile.calls_tools and request.lane != "fast" and not only

    def conclusion(self) -> Finding:
        """Checked, but with its quotations not yet put to the policy."""
        investigation = self._investigation
        try:
            finding = self._led() if self._is_led else sourced(self._inquiry.conclude(), investigation)
            finding = checked(finding, investigation.evidence, self._inquiry.asked)
        except OutOfBudgetError as limit:
            finding = self._unfinished(ended(Standing(1, budget_left=False), str(limit)))
        except (CancelledError, KeyboardInterrupt):
            finding = self._unfinished(ended(Standing(1, cancelled=True)))
        investigation.router.finish(is_answered=finding.outcome == "answered", is_settled=finding.settled)
        if finding.outcome == "insufficient":
            explain(finding, investigation, self._inquiry.hits)
        return finding

    def _led(self) -> Finding:
        old, new = self._investigation, Investigation(self.run, self._investigation.sources.documents)
        new.evidence, new.lanes = old.evidence, old.router
        old.router.begin()
        return investigate(new)

    def placed(self, citations: list[Citation]) -> tuple[list[Citation], list[str]]:
        """With the cell or clause that each is at, and any doubts about how its page was read."""
        return with_provenance(
            citations, self._investigation.sources.documents, self.run.tools.read, self.run.tools.may_quote
        )

    def answer(self) -> Answer:
        run, investigation, finding = self.run, self._investigation, self.conclusion()
        located, caveats = self.placed(finding.citations)
        rendered = render(finding, investigation.evidence, run.tools.may_quote)
        citations = tuple(
            replace(shown, place=own.place if shown.quote or not own.quote else None)
            for shown, own in zip(rendered.citations, located, strict=True)
        )
        answer = Answer(
            trace=run.task.id,
            lane=investigation.router.lane,
            route_reason=investigation.router.reason,
            outcome=finding.outcome,
            stop_reason=finding.stop_reason,
            answer=rendered.text,
            value=None if finding.value is None else plain_number(finding.value),
            unit=finding.unit,
            calculation=rendered.calculation,
            citations=citations,
            gaps=tuple(finding.gaps),
            usage=run.usage,
            assumptions=tuple(dict.fromkeys([*finding.assumptions, *caveats, *rendered.warnings])),
            question=run.request.question,
            understood_as=scrub(" ".join(self._inquiry.understood)),
            table=finding.table,
            choices=tuple(replace(c, cell=c.cell and replace(c.cell, quote=None)) for c in finding.choices),
            turn=self._inquiry.turn(finding),
            beyond_scope=tuple(investigation.papers.beyond_scope),
            query=finding.query,
        )
        self._record(answer)
        return answer

    def released(self) -> Released:
        evidence = self._investigation.evidence
        texts = [passage.text for passage in evidence.passages.values()] + [h.excerpt for h in self._inquiry.hits]
        counts = {name: document.pages for name, document in evidence.documents.items()}
        return Released(evidence.pages_seen, set(evidence.pages_read), texts, counts)

    def _unfinished(self, finding: Finding) -> Finding:
        finding.gaps = [f"Still open: {need}" for need in self.run.open]
        finding.background = [
            Citation(hit.document, hit.passage.page, None if hit.passage.table else _opening(hit.excerpt))
            for hit in self._inquiry.hits[:_HITS_CITED]
            if hit.passage
        ]
        return finding

    def _record(self, answer: Answer) -> None:
        task, pages = self.run.task, dict[str, list[int]]()
        for citation in answer.citations:
            pages[citation.document] = sorted({*pages.get(citation.document, ()), citation.page})
        hashes = {name: self._investigation.sources.documents[name].sha256 for name in pages}
        task.record("answer", {"sha256": hashes}, pages=pages, text={"answer": to_builtins(answer)})
        task.end(answer.outcome, {"lane": answer.lane, "stop_reason": answer.stop_reason, **to_builtins(answer.usage)})


def _opening(text: str) -> str:
    return shorten(text, 300).removesuffix(" …")
