"""The calls that a client may make, and their types, read from their signatures."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from pincite.service.protocol import JOBS
from pincite.sharing import served

STOP = "should_stop"
# These take a `Path`, which the service would open with its own rights. `served` has a form of each that takes none.
_WITH_CALLERS_FILES = ("add", "export_trace", "evaluate")
_SERVED = (served.add_sent, served.send_trace, served.try_case, served.describe)
METHODS: dict[str, Callable[..., Any]] = {
    **{name: job for name, job in JOBS.items() if name not in _WITH_CALLERS_FILES},
    **{job.__name__: job for job in _SERVED},
}
QUESTIONS = frozenset({"ask", "call_tool", "use_tool"})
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
