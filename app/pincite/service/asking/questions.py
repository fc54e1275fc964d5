"""Ask, evaluate, and come back to earlier answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.answers import Answer, Event, Moved, Request, Routed, Usage
from pincite.gate.oversight.history import History
from pincite.gate.task import RightsWithdrawnError, Task
from pincite.service import audit
from pincite.service.session import Session, ignore

if TYPE_CHECKING:
    from pincite.answering.ask import Released
    from pincite.evaluation.cases import Case
    from pincite.evaluation.scoring import Scored


def ask(
    session: Session,
    request: Request,
    *,
    on_event: Callable[[Event], None] = ignore,
    should_stop: Callable[[], bool] = bool,
) -> Answer:
    return _ask(session, request, on_event, should_stop)[0]


def _ask(
    session: Session, request: Request, on_event: Callable[[Event], None], should_stop: Callable[[], bool]
) -> tuple[Answer, "Released"]:
    from pincite.answering.ask import Asking

    events: list[Event] = []

    def noted(event: Event) -> None:
        events.append(event)
        on_event(event)

    with session.task("ask", request.scope, request.question) as task:
        asking = Asking(task, request, session.resources(), noted, should_stop)
        try:
            return asking.answer(), asking.released()
        except RightsWithdrawnError as error:
            return _withdrawn(task, request.question, str(error), events), asking.released()


def _withdrawn(task: Task, question: str, reason: str, events: Sequence[Event]) -> Answer:
    """Nothing that was found is handed over, since any of it may rest on the text now closed."""
    route = next((e for e in reversed(events) if isinstance(e, Routed)), Routed("fast", "Stopped before routing."))
    usage = next((event.usage for event in reversed(events) if isinstance(event, Moved)), Usage())
    task.end("denied", {"lane": route.lane, "stop_reason": reason})
    text = f"Not answered. {reason} Ask again."
    return Answer(task.id, route.lane, route.reason, "denied", reason, text, usage=usage, question=question)


def evaluate(
    session: Session,
    cases: Sequence["Case"],
    lanes: Sequence[str],
    results: Path | None = None,
    should_stop: Callable[[], bool] = bool,
) -> Iterator["Scored"]:
    from pincite.evaluation.running import run_cases

    return run_cases(cases, lanes, lambda request, user: try_case(session, request, user, should_stop), results)


def try_case(
    session: Session, request: Request, user: str | None, should_stop: Callable[[], bool]
) -> tuple[Answer, "Released"]:
    return _ask(replace(session, acting_as=user or session.acting_as), request, ignore, should_stop)


def whole_question(session: Session, text: str, previous: str) -> str:
    """A follow-up such as "and in 2024?", completed from the question before it."""
    from pincite.answering.chat.calls import Model
    from pincite.answering.limits import Run

    if not previous:
        return text
    with session.task("follow-up", question=text) as task:
        resources = session.resources()
        run = Run(task, Request(text), resources, ignore, bool, resources.settings.deep)
        if not run.tools.documents():  # Whoever may ask about nothing does not get the model either.
            return text
        return Model(run).write("whole_question", f"Earlier: {previous}\n{text}", 60)


def mark_wrong(session: Session, run: str, right_answer: str | None) -> str:
    """Keep a question as an evaluation case. Returns the file of cases, which `pincite eval` runs."""
    from pincite.service.asking.feedback import keep_case

    return str(keep_case(session.workspace.home, audit.records(session, run), right_answer))


def history(session: Session, limit: int = 50) -> list[Answer]:
    """The user's own answers, newest first, without those that rest on text now closed, changed or removed."""
    with session.task("history") as task:
        return History(task).answers(limit)


def authorise_export(session: Session, answer: Answer, destination: str) -> None:
    """Call before an answer is copied or saved. Raises `DeniedError`."""
    with session.task("export") as task:
        History(task).authorise_export(answer, destination)
