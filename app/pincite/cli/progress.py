"""A progress bar with the time left, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from pincite.domain.library import Progress

_STAGES = {"reading": "Reading", "indexing": "Indexing", "embedding": "Embedding (search already works)"}


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    parts = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*parts, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        tasks: dict[str, progress.TaskID] = {}

        def update(event: Progress) -> None:
            if event.stage not in tasks:
                for finished in tasks.values():
                    bar.update(finished, visible=False)
                tasks[event.stage] = bar.add_task(_STAGES[event.stage], total=event.total or None)
            bar.update(tasks[event.stage], completed=event.done)

        yield update
