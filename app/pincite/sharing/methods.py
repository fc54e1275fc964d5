"""The calls that a client may make, and their types, read from their signatures."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from pincite.service import admin, agents, audit, books, care, library, matters, reading, reviews, terms
from pincite.service.asking import questions
from pincite.sharing import served

STOP = "should_stop"
# No call here takes a `Path`: the service would open it with its own rights.
_JOBS: tuple[Callable[..., Any], ...] = (
    *(library.remove, library.correct_card, library.collections),
    *(reading.documents, reading.unreadable_files, reading.search, reading.open),
    *(reading.navigate, reading.read, reading.grep, reading.page_image),
    *(questions.ask, questions.whole_question, questions.mark_wrong),
    *(questions.history, questions.authorise_export),
    *(reviews.review, reviews.decide, reviews.authorise_review_export),
    terms.term_report,
    *(matters.amendments, matters.compare, matters.timeline, matters.key_dates),
    *(books.ledger_rows, books.reconcile, books.tie_out),
    *(audit.runs, audit.records, audit.search_trace, audit.verify_trace),
    *(audit.checkpoint, audit.public_key, audit.recheck),
    *(admin.check_policy, admin.explain, admin.viewers, admin.grant),
    *(admin.revoke, admin.release_copies, admin.recover_policy),
    *(admin.holds, admin.place_hold, admin.lift_hold),
    *(care.examine, care.rebuild_index, care.accept_loss, care.backup, care.restore),
    *(agents.admit_agent, agents.call_tool),
    *(served.add_sent, served.send_trace, served.try_case, served.describe),
)
METHODS = {job.__name__: job for job in _JOBS}
QUESTIONS = frozenset({"ask", "call_tool"})
"""Somebody is waiting for these, so they have the model before reviews and evaluations."""


class Signature(NamedTuple):
    takes: list[Any]
    gives: Any

    @property
    def is_answered(self) -> bool:
        return self.gives not in (None, type(None))


class Method(NamedTuple):
    parameters: inspect.Signature
    """Without `session`."""
    values: dict[str, Any]
    callbacks: dict[str, Signature]
    """These run in the client. `should_stop` is not among them."""
    gives: Any

    @property
    def is_stoppable(self) -> bool:
        return STOP in self.parameters.parameters


@cache
def method_named(name: str) -> Method:
    function = METHODS[name]
    values = get_type_hints(function)
    gives = values.pop("return")
    values.pop("session")
    values.pop(STOP, None)
    called = [key for key, kind in values.items() if get_origin(kind) is Callable]
    callbacks = {key: Signature(*get_args(values.pop(key))) for key in called}
    _, *parameters = inspect.signature(function).parameters.values()
    return Method(inspect.Signature(parameters), values, callbacks, gives)
