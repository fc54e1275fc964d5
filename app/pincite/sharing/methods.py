"""The calls that a client may make, and their types, read from the signatures of `Served`."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from pincite.sharing.served import Served

STOP = "should_stop"
# No call here takes a `Path`: the service would open it with its own rights.
METHODS = frozenset(
    """
    documents unreadable_files search open navigate read grep page_image term_report
    ask whole_question history mark_wrong review decide authorise_export authorise_review_export
    remove correct_card collections
    runs records search_trace verify_trace checkpoint public_key recheck
    check_policy explain viewers grant revoke holds place_hold lift_hold
    examine rebuild_index backup restore admit_agent call_tool
    add_sent send_trace try_case describe
    """.split()
)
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
    """Without `self`."""
    values: dict[str, Any]
    callbacks: dict[str, Signature]
    """These run in the client. `should_stop` is not among them."""
    gives: Any

    @property
    def is_stoppable(self) -> bool:
        return STOP in self.parameters.parameters


@cache
def method_named(name: str) -> Method:
    function = getattr(Served, name)
    values = get_type_hints(function)
    gives = values.pop("return")
    values.pop(STOP, None)
    called = [key for key, kind in values.items() if get_origin(kind) is Callable]
    callbacks = {key: Signature(*get_args(values.pop(key))) for key in called}
    _, *parameters = inspect.signature(function).parameters.values()
    return Method(inspect.Signature(parameters), values, callbacks, gives)
