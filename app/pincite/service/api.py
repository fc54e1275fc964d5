"""The Python API: one user's calls, made in this process. Each is one traced run through the gate."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from pincite.domain.system import Account
from pincite.service import admin, agents, audit, books, care, library, matters, reading, reviews, terms
from pincite.service.asking import questions
from pincite.service.protocol import Site
from pincite.service.session import Session
from pincite.service.workspace import Workspace
from pincite.system import host

__all__ = ["Pincite", "Site"]

P = ParamSpec("P")
R = TypeVar("R")


def _method(job: Callable[Concatenate[Session, P], R]) -> Callable[Concatenate["Pincite", P], R]:
    @wraps(job)
    def method(self: "Pincite", /, *positional: P.args, **named: P.kwargs) -> R:
        return job(Session(self.workspace, self._account, self._acting_as), *positional, **named)

    return method


class Pincite:
    """The `Client` for a process that can open the data folder."""

    is_remote = False

    def __init__(
        self, workspace: Workspace | None = None, *, account: Account | None = None, acting_as: str | None = None
    ) -> None:
        self.workspace = workspace or Workspace()
        self._account = account or host.current_account()
        self._acting_as = acting_as

    @property
    def site(self) -> Site:
        from pincite.service import readiness

        return readiness.site(self.workspace)

    add = _method(library.add)
    remove = _method(library.remove)
    correct_card = _method(library.correct_card)
    collections = _method(library.collections)

    documents = _method(reading.documents)
    unreadable_files = _method(reading.unreadable_files)
    search = _method(reading.search)
    open = _method(reading.open)
    navigate = _method(reading.navigate)
    read = _method(reading.read)
    grep = _method(reading.grep)
    page_image = _method(reading.page_image)

    ask = _method(questions.ask)
    evaluate = _method(questions.evaluate)
    whole_question = _method(questions.whole_question)
    mark_wrong = _method(questions.mark_wrong)
    history = _method(questions.history)
    authorise_export = _method(questions.authorise_export)

    review = _method(reviews.review)
    decide = _method(reviews.decide)
    authorise_review_export = _method(reviews.authorise_review_export)

    term_report = _method(terms.term_report)

    amendments = _method(matters.amendments)
    compare = _method(matters.compare)
    timeline = _method(matters.timeline)
    key_dates = _method(matters.key_dates)

    ledger_rows = _method(books.ledger_rows)
    reconcile = _method(books.reconcile)
    tie_out = _method(books.tie_out)

    runs = _method(audit.runs)
    records = _method(audit.records)
    search_trace = _method(audit.search_trace)
    verify_trace = _method(audit.verify_trace)
    export_trace = _method(audit.export_trace)
    checkpoint = _method(audit.checkpoint)
    public_key = _method(audit.public_key)
    recheck = _method(audit.recheck)

    check_policy = _method(admin.check_policy)
    explain = _method(admin.explain)
    viewers = _method(admin.viewers)
    grant = _method(admin.grant)
    revoke = _method(admin.revoke)
    release_copies = _method(admin.release_copies)
    recover_policy = _method(admin.recover_policy)
    holds = _method(admin.holds)
    place_hold = _method(admin.place_hold)
    lift_hold = _method(admin.lift_hold)

    examine = _method(care.examine)
    rebuild_index = _method(care.rebuild_index)
    accept_loss = _method(care.accept_loss)
    backup = _method(care.backup)
    restore = _method(care.restore)

    admit_agent = _method(agents.admit_agent)
    call_tool = _method(agents.call_tool)
