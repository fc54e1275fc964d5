"""What a front end may call, whether the work is done in its own process or by the service.

A call is a function in `service/` that takes a `Session`. Its one line in `Client` puts it in the Python API and on the
service's socket, with the function's own types and description.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from pincite.domain.system import Site
from pincite.service import (
    admin,
    agents,
    audit,
    books,
    care,
    examinations,
    library,
    matters,
    queries,
    reading,
    reviews,
    snips,
    terms,
)
from pincite.service.asking import questions
from pincite.service.session import Session

P = ParamSpec("P")
R = TypeVar("R")
Job = Callable[Concatenate[Session, P], R]

JOBS: dict[str, Callable[..., Any]] = {}
"""The function behind each call of `Client`, by its name."""


def _call(job: Job[P, R]) -> Callable[Concatenate["Client", P], R]:
    @wraps(job)
    def method(self: "Client", /, *positional: P.args, **named: P.kwargs) -> R:
        return self._run(job, *positional, **named)

    if JOBS.setdefault(job.__name__, job) is not job:
        raise TypeError(f"Two calls are named {job.__name__}.")
    return method


class Client(ABC):
    is_remote: bool
    """Whether the work is done by the service, in another process."""

    @property
    @abstractmethod
    def site(self) -> Site: ...

    @abstractmethod
    def _run(self, job: Job[P, R], /, *positional: P.args, **named: P.kwargs) -> R: ...

    add = _call(library.add)
    remove = _call(library.remove)
    correct_card = _call(library.correct_card)
    collections = _call(library.collections)

    documents = _call(reading.documents)
    unreadable_files = _call(reading.unreadable_files)
    search = _call(reading.search)
    open = _call(reading.open)
    navigate = _call(reading.navigate)
    read = _call(reading.read)
    grep = _call(reading.grep)
    page_image = _call(reading.page_image)
    snip = _call(snips.snip)

    ask = _call(questions.ask)
    evaluate = _call(questions.evaluate)
    whole_question = _call(questions.whole_question)
    mark_wrong = _call(questions.mark_wrong)
    history = _call(questions.history)
    authorise_export = _call(questions.authorise_export)

    review = _call(reviews.review)
    decide = _call(reviews.decide)
    authorise_review_export = _call(reviews.authorise_review_export)

    term_report = _call(terms.term_report)

    amendments = _call(matters.amendments)
    decide_change = _call(matters.decide_change)
    suggest_changes = _call(matters.suggest_changes)
    compare = _call(matters.compare)
    word_original = _call(matters.word_original)
    timeline = _call(matters.timeline)
    key_dates = _call(matters.key_dates)

    ledger_rows = _call(books.ledger_rows)
    query = _call(queries.query)
    pivot_of = _call(queries.pivot_of)
    saved_queries = _call(queries.saved_queries)
    save_query = _call(queries.save_query)
    column_roles = _call(queries.column_roles)
    reconcile = _call(books.reconcile)
    mark_reconciliation = _call(books.mark_reconciliation)
    audit_tests = _call(examinations.audit_tests)
    sample = _call(examinations.sample)
    tie_out = _call(books.tie_out)

    runs = _call(audit.runs)
    records = _call(audit.records)
    search_trace = _call(audit.search_trace)
    verify_trace = _call(audit.verify_trace)
    export_trace = _call(audit.export_trace)
    checkpoint = _call(audit.checkpoint)
    public_key = _call(audit.public_key)
    recheck = _call(audit.recheck)

    check_policy = _call(admin.check_policy)
    explain = _call(admin.explain)
    viewers = _call(admin.viewers)
    grant = _call(admin.grant)
    revoke = _call(admin.revoke)
    release_copies = _call(admin.release_copies)
    recover_policy = _call(admin.recover_policy)
    holds = _call(admin.holds)
    place_hold = _call(admin.place_hold)
    lift_hold = _call(admin.lift_hold)

    examine = _call(care.examine)
    rebuild_index = _call(care.rebuild_index)
    accept_loss = _call(care.accept_loss)
    backup = _call(care.backup)
    restore = _call(care.restore)

    admit_agent = _call(agents.admit_agent)
    call_tool = _call(agents.call_tool)
    use_tool = _call(agents.use_tool)
