"""Runs cases through some proposers in this process, for developing them and for calibration."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pincite.answering.investigation import Investigation
from pincite.answering.limits import Run
from pincite.answering.loop.planned import Proposer, best_of
from pincite.answering.result.numbers import plain_number
from pincite.answering.result.render import render
from pincite.domain.answers import Answer, Request, Turn
from pincite.evaluation.cases import Case, globs
from pincite.service.session import Session, ignore
from pincite.service.workspace import Workspace
from pincite.system import host


def best_answers(home: Path, cases: Sequence[Case], proposers: Sequence[Proposer]) -> Iterator[tuple[Case, Answer]]:
    """The likeliest reading's answer to each, however low its `confidence`."""
    session, threads = Session(Workspace(home), host.current_account()), dict[str, list[Answer]]()
    for case in cases:
        earlier = threads.setdefault(case.thread, []) if case.thread else []
        request = Request(case.question, "fast", globs(case.scope), earlier=tuple(earlier))
        with session.task("ask", request.scope, request.question) as task:
            run = Run(task, request, session.resources(), ignore, bool, session.workspace.settings.fast)
            investigation = Investigation(run)
            finding, reading = best_of(investigation, proposers)
            rendered = render(finding, investigation.evidence, run.tools.may_quote)
        parties = tuple(mention.name for mention in investigation.question.mentions)
        kind, remembered = (reading.kind, reading.remembered()) if reading else ("", "")
        answer = Answer(
            task.id,
            "fast",
            "",
            finding.outcome,
            finding.stop_reason,
            rendered.text,
            value=None if finding.value is None else plain_number(finding.value),
            unit=finding.unit,
            calculation=rendered.calculation,
            citations=tuple(rendered.citations),
            usage=run.usage,
            question=case.question,
            understood_as=reading.describe() if reading else "",
            table=finding.table,
            turn=Turn(case.question, parties=parties, kind=kind, reading=remembered),
            query=finding.query,
            confidence=finding.confidence,
        )
        earlier.append(answer)
        yield case, answer
