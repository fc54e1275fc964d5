"""Reviews: fill a grid, decide on a cell, and ask leave to export."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pincite.domain.errors import CancelledError, DeniedError, UsageError
from pincite.domain.reviews import Action, Column, ReviewCell, ReviewProgress
from pincite.domain.text import require_short
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.review.checklists import checked
from pincite.review.playbook import positioned
from pincite.service.session import Session, ignore

if TYPE_CHECKING:
    from pincite.review.grid import Grid


def _grid(session: Session, task: Task, columns: Sequence[Column], should_stop: Callable[[], bool] = bool) -> "Grid":
    from pincite.review.grid import Grid

    return Grid(task, checked(columns), session.resources(), should_stop)


def review(
    session: Session,
    columns: Sequence[Column],
    *,
    scope: Sequence[str] = (),
    on_progress: Callable[[ReviewProgress], None] = ignore,
    should_stop: Callable[[], bool] = bool,
    saved_only: bool = False,
) -> list[ReviewCell]:
    """The cells row by row, or those done so far if stopped. `saved_only` reopens a grid and works on nothing."""
    cells = []
    for column in columns:
        require_short(column.question, f"Column {column.name}: ")
    with session.task("review", scope) as task:
        grid, outcome = _grid(session, task, columns, should_stop), "done"
        try:
            for progress in grid.fill(saved_only=saved_only):
                cells.append(progress.cell)
                on_progress(progress)
        except CancelledError:
            outcome = "cancelled"
        task.end(outcome, {"cells": len(cells), **grid.facts})
    return cells


def decide(
    session: Session,
    column: Column,
    document: str,
    action: Action,
    *,
    value: str | None = None,
    comment: str = "",
    scope: Sequence[str] = (),
) -> ReviewCell:
    """`scope` is the review's, which settles the amendments that the row is read with.

    A confirmation that gives the `value` that was shown is refused if the cell now has another.
    """
    value = _typed(column, (value or "").strip()) if action == "corrected" else value
    with session.task("review decision", scope) as task:
        grid, tools = _grid(session, task, [column]), Tools(task)
        name = tools.full_name(document)
        row = grid.row(next(known for known in tools.documents() if known.name == name))
        return positioned(column, row.decide(column, action, value, comment))


def authorise_review_export(session: Session, documents: Sequence[str], destination: str) -> None:
    with session.task("export") as task:
        tools = Tools(task)
        for name in dict.fromkeys(documents):
            task.require("export", tools.full_name(name), reason="Exporting is not allowed")
        if not documents:
            raise DeniedError("There is nothing that you may export.")
        task.record(
            "release", {"tool": "export"}, pages=dict.fromkeys(documents, ()), text={"destination": destination}
        )


def _typed(column: Column, value: str) -> str:
    """A person's correction in the form that the column's other cells have."""
    from pincite.matter.values import READERS

    if column.type == "yes_no":
        if value.lower() not in ("yes", "no", ""):
            raise UsageError("The answer to a yes/no question is Yes or No.")
        return value.capitalize() or "No"
    if not value or column.type not in ("date", "duration"):
        return value
    parsed = [found.text for found in READERS[column.type](value)]
    if len(parsed) != 1 or parsed[0] is None:
        raise UsageError(
            f"{value!r} is not a {column.type}. Write it like {'2025-03-31' if column.type == 'date' else '90 days'}."
        )
    return parsed[0]
