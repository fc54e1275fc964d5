"""A scope is the user's own narrowing, not a right. An amendment outside it must still be noticed."""

from collections.abc import Iterator
from contextlib import contextmanager

from pincite.gate.task import Task


@contextmanager
def beyond_scope(task: Task) -> Iterator[None]:
    """The tools reach the whole library meanwhile. The policy decides and the trace records as ever."""
    scope, task.scope = task.scope, ()
    try:
        yield
    finally:
        task.scope = scope
