"""Answer one question: plan, retrieve once, investigate if that is not enough, check, and hand over."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from msgspec import to_builtins

from pincite.answering import router
from pincite.answering.checks import checked, with_quotations
from pincite.answering.figure_answers import answer_with_figures, metric_does_not_apply
from pincite.answering.findings import Finding, UnsettledError
from pincite.answering.inquiry import Inquiry
from pincite.answering.ledger_answers import ledger_answer
from pincite.answering.plans import Plan, make_plan
from pincite.answering.run import OutOfBudgetError, Resources, Run
from pincite.answering.sources import Sources, rivals, which_one
from pincite.answering.stopping import Standing, stop
from pincite.answering.text_answers import TextReader
from pincite.domain.answers import Answer, Citation, Event, EvidenceFound, LaneName, Request, Routed
from pincite.domain.errors import CancelledError, UsageError
from pincite.domain.library import Hit
from pincite.domain.text import listed, scrub, shorten
from pincite.gate.task import Task
from pincite.readers.provenance import with_provenance
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.names import Directory
from pincite.retrieval.question import parse_question

_OPENINGS = {
    "insufficient": "Not enough evidence.",
    "denied": "Not answered: the policy closes a likely source.",
    "budget": "Not answered within the budget.",
    "cancelled": "Stopped before an answer.",
}
_ABOUT_EVERY_DOCUMENT = re.compile(
    r"\b(?:(?:which|how many|any|all|each|every)(?: of)?(?: (?:our|the|my|these))?|list(?: all)?(?: (?:our|the))?|what)"
    r"(?: \w+)? (?:contracts|agreements|leases|NDAs)\b(?= (?:\w+ )?(?:have|has|contain|include|allow|let|are"
    r"|can|expire|renew|require|with|that|where|lack|mention|do))"
    r"|\b(?:of|in|across) (?:all )?our (?:\w+ )?(?:contracts|agreements|leases|NDAs|documents)\b",
    re.I,
)
_OFFER_OF_A_REVIEW = (
    "A few search hits cannot answer for every document. A review reads each one: run `pincite review --ask`"
    " with the question as you would put it to a single document."
)
_LIKELY = 0.75
_NAMED = 5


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
        self._only = {only: 1.0} if only else None
        if not request.question.strip():
            raise UsageError("The question is empty.")
        self.run = Run(task, request, resources, on_event, should_stop, resources.settings.fast)
        self._lane: LaneName = "fast"
        self._route_reason = "One retrieval was enough."
        self._hits: list[Hit] = []
        documents = [document for document in self.run.tools.documents() if only in (None, document.name)]
        question = parse_question(scrub(request.question), Directory(documents))
        self._inquiry = Inquiry(self.run, Sources(question, documents, resources.glossary))

    def answer(self) -> Answer:
        return self._hand_over(with_quotations(self.conclusion(), self._inquiry))

    def conclusion(self) -> Finding:
        """Checked, but with its quotations not yet put to the policy."""
        try:
            finding = checked(self._conclude(), self._inquiry)
        except UnsettledError as unsettled:
            finding = unsettled.finding
        except OutOfBudgetError as limit:
            finding = self._unfinished(Finding("budget", stop_reason=str(limit)))
        except (CancelledError, KeyboardInterrupt):
            finding = self._unfinished(Finding("cancelled", stop_reason="Stopped by the user."))
        if finding.outcome == "insufficient":
            self._explain(finding)
        finding.citations, caveats = with_provenance(
            finding.citations, self._inquiry.sources.documents, self.run.tools.read
        )
        finding.assumptions += caveats
        return finding

    def released(self) -> Released:
        desk = self._inquiry.desk
        texts = [passage.text for passage in desk.passages.values()] + [hit.excerpt for hit in self._hits]
        return Released(desk.pages_seen, desk.pages_read, texts, {name: d.pages for name, d in desk.documents.items()})

    def _conclude(self) -> Finding:
        run, inquiry = self.run, self._inquiry
        plan = make_plan(inquiry.question, run.glossary, from_statements=inquiry.sources.has_statements)
        run.open = [str(need) for need in plan.needs]
        if run.request.lane == "deep":
            self._take("deep", "The deep lane was asked for.")
        elif run.request.lane == "fast":
            self._take("fast", "The fast lane was asked for.")
        run.move(
            "plan",
            "plan",
            f"A question for {plan.kind}: {listed(run.open) or 'a passage that answers it'}.",
            counts=False,
        )
        if finding := self._without_a_source(plan):
            self._route_reason = self._route_reason if run.request.lane != "auto" else "No source fits the question."
            return finding
        self._hits = inquiry.search(inquiry.question.text, "Retrieve the best passages for the question.", self._only)
        run.on_event(EvidenceFound(tuple(self._hits)))
        if finding := ledger_answer(inquiry, self._hits):
            return finding
        if run.request.lane != "auto":
            return self._in_lane(plan)
        reason = router.reason_to_investigate_at_once(inquiry, plan)
        obstacle = router.may_escalate(inquiry)
        if reason is None or obstacle:
            finding = self._in_lane(plan)
            reason = reason or router.reason_to_escalate(inquiry, finding)
            if reason is None or obstacle:
                kept = (
                    self._route_reason
                    if finding.outcome == "answered"
                    else "An investigation would not change the outcome."
                )
                self._take("fast", f"{reason[:-1]}, but {obstacle}." if reason else kept)
                return finding
        self._take("deep", reason)
        return self._in_lane(plan)

    def _take(self, lane: LaneName, reason: str) -> None:
        self._lane, self._route_reason = lane, reason
        self._inquiry.deep = lane == "deep"
        self.run.limits = getattr(self.run.resources.settings, lane)
        self.run.task.record("route", {"lane": lane, "reason": reason})
        self.run.on_event(Routed(lane, reason))

    def _in_lane(self, plan: Plan) -> Finding:
        inquiry = self._inquiry
        try:
            if plan.kind == "text":
                return metric_does_not_apply(inquiry, plan) or TextReader(inquiry, plan).answer()
            finding = answer_with_figures(inquiry, plan)
            if finding.outcome == "answered" or finding.settled or finding.citations or not self._may_try_text(plan):
                return finding
            from_text = TextReader(inquiry, plan).answer()
            is_better = from_text.outcome != "insufficient" or from_text.settled or not inquiry.sources.has_statements
            return from_text if is_better else finding
        except UnsettledError as unsettled:
            return unsettled.finding

    def _may_try_text(self, plan: Plan) -> bool:
        """Prose cannot do arithmetic, and a report's tables are worth an investigation before its prose is trusted."""
        inquiry = self._inquiry
        if plan.kind == "figure" and len(plan.needs) > 1:
            return False
        will_escalate = not inquiry.deep and self.run.request.lane == "auto" and not router.is_everyday(inquiry)
        return not (will_escalate and inquiry.sources.has_statements and not router.may_escalate(inquiry))

    def _without_a_source(self, plan: Plan) -> Finding | None:
        """What the cards alone can tell: nothing in scope, an unknown company, a period out of reach, or a choice."""
        sources, question = self._inquiry.sources, self._inquiry.question
        gap = None
        if not sources.documents:
            gap = (
                "No document matches the scope given."
                if self.run.task.scope
                else "The library has no documents that you may see."
            )
        elif _ABOUT_EVERY_DOCUMENT.search(question.core) and len(sources.documents) > 1 and not sources.has_statements:
            gap = _OFFER_OF_A_REVIEW
        elif missing := [
            str(period) for period in question.periods if question.mentions and not sources.covers(period)
        ]:
            gap = f"The library has no report of {question.mentions[0].name} that covers {listed(missing)}."
        elif not question.mentions and sources.has_statements and plan.kind != "text":
            companies = rivals([d for d in sources.documents.values() if d.card.kind in REPORTS])
            if sources.unknown_names and len(companies) > 1:
                gap = f"The library has no documents of {listed(sources.unknown_names)}."
            elif len(companies) > 1 and all(need.item for need in plan.needs) and plan.needs:
                gap = which_one(companies)
        return (
            Finding("insufficient", gaps=[gap], stop_reason="No source fits the question.", settled=True)
            if gap
            else None
        )

    def _unfinished(self, finding: Finding) -> Finding:
        finding.gaps = [f"Still open: {need}" for need in self.run.open]
        for hit in self._hits[:3]:
            if hit.passage:
                finding.cite(
                    Citation(
                        hit.document,
                        hit.passage.page,
                        shorten(hit.excerpt, 300).removesuffix(" …") if not hit.passage.table else None,
                    )
                )
        return finding

    def _explain(self, finding: Finding) -> None:
        """Say what else could hold the answer: text closed to this user, and files that could not be read."""
        tools, sources = self.run.tools, self._inquiry.sources
        on_topic = {hit.document for hit in self._hits}
        is_narrow = bool(sources.question.mentions or self.run.task.scope)
        likely = [name for name, fit in sources.fits.items() if fit >= _LIKELY and (is_narrow or name in on_topic)]
        denials = [] if finding.stop_reason == "No source fits the question." else tools.restrictions(likely)
        if denials and (verdict := stop(Standing(1, moves_left=False, closed_source=True))):
            finding.outcome, finding.stop_reason = verdict
            finding.gaps += [str(denial) for denial in denials[:_NAMED]]
        seen = " ".join(passage.text for passage in self._inquiry.desk.passages.values()).lower()
        if (absent := [name for name in sources.unknown_names if name.lower() not in seen]) and not finding.settled:
            finding.gaps.append(f"Nothing relevant mentions {listed(absent)}.")
        unreadable = tools.unreadable_files()
        finding.gaps += [f"{failure.document} could not be read: {failure.reason}." for failure in unreadable[:_NAMED]]
        if len(unreadable) > _NAMED:
            finding.gaps.append(f"{len(unreadable) - _NAMED} more files could not be read.")

    def _hand_over(self, finding: Finding) -> Answer:
        run = self.run
        standing = Standing(
            int(finding.outcome != "answered"), moves_left=False, disagreement=finding.outcome == "conflict"
        )
        stop_reason = finding.stop_reason or (stop(standing) or ("", ""))[1]
        text = finding.text or " ".join([_OPENINGS[finding.outcome], *finding.gaps])
        answer = Answer(
            trace=run.task.id,
            lane=self._lane,
            route_reason=self._route_reason,
            outcome=finding.outcome,
            stop_reason=stop_reason,
            answer=scrub(text),
            value=_plain_number(finding.value),
            unit=finding.unit,
            calculation=finding.calculation,
            citations=tuple(finding.citations),
            gaps=tuple(finding.gaps),
            usage=run.usage,
            assumptions=tuple(finding.assumptions),
            question=run.request.question,
        )
        pages: dict[str, list[int]] = {}
        for citation in answer.citations:
            pages[citation.document] = sorted({*pages.get(citation.document, ()), citation.page})
        hashes = {name: self._inquiry.sources.documents[name].sha256 for name in pages}
        run.task.record("answer", {"sha256": hashes}, pages=pages, text={"answer": to_builtins(answer)})
        run.task.end(answer.outcome, {"lane": self._lane, "stop_reason": stop_reason, **to_builtins(answer.usage)})
        return answer


def _plain_number(value: Decimal | None) -> int | float | None:
    if value is None:
        return None
    return int(value) if value == value.to_integral_value() else float(value)
